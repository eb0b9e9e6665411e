// Each kind of work as the driver's calls.
#include "runtime/device/nvidia/queue.hpp"

#include <cstring>

#include "runtime/device/nvidia/driver_graph.hpp"
#include "runtime/device/nvidia/poll.hpp"

namespace rukh::device::nvidia {
namespace {

using namespace std::chrono_literals;

/// The driver's pitched copies and fills take no greater pitch.
constexpr std::size_t kMostPitch = INT32_MAX;

class EventMarker final : public Marker {
 public:
  EventMarker(Gpu& gpu, bool timed) : gpu_(gpu), timed_(timed), event_(gpu.take_event(timed)) {}

  // A stream that waits for the event is not affected when it is recorded again.
  ~EventMarker() override { gpu_.return_event(event_, timed_); }

  [[nodiscard]] CUevent event() const { return event_; }

  bool reached() override {
    gpu_.enter();
    return finished(cuEventQuery(event_));
  }

  // The driver sleeps only for events that were made for it, which are slower for all other uses.
  void sleep() override {
    poll([&] { return reached(); }, 0us, 1ms);
  }

  void wait() override {
    if (gpu_.sleeps()) return sleep();
    gpu_.enter();
    check_unless_exiting(cuEventSynchronize(event_));
  }

  float milliseconds_since(Marker& start) override {
    gpu_.enter();
    float milliseconds = 0;
    check(cuEventElapsedTime(&milliseconds, static_cast<EventMarker&>(start).event_, event_));
    return milliseconds;
  }

 private:
  Gpu& gpu_;
  bool timed_;
  CUevent event_;
};

}  // namespace

Markers mark_all_queues(Gpu& gpu) {
  Markers markers;
  if (!gpu.started()) return markers;
  gpu.primary().for_each_busy_stream([&](CUstream stream) {
    const auto marker = std::make_shared<EventMarker>(gpu, false);
    check(cuEventRecord(marker->event(), stream));
    markers.push_back(marker);
  });
  return markers;
}

// The primary context's streams wait for all that runs in a secondary context.
void wait_for_all_queues(Gpu& gpu) {
  if (!gpu.started()) return;
  gpu.synchronize([&] {
    if (!gpu.primary().has_many_streams()) return check_unless_exiting(cuCtxSynchronize());
    for (const auto& marker : mark_all_queues(gpu)) marker->wait();
  });
}

// The driver's lowest priority is 0, and lower numbers go first.
StreamQueue::StreamQueue(Gpu& gpu, int priority) : gpu_(gpu), stream_(gpu.primary().make_stream(priority - 1)) {}

StreamQueue::~StreamQueue() {
  for (const auto& [context, branch] : branches_) {
    if (branch.stream) context->destroy_stream(branch.stream);
    if (branch.done) cuEventDestroy(branch.done);
  }
  gpu_.primary().destroy_stream(stream_);
}

// What fails may have queued a part.
template <class Put>
void StreamQueue::admit(Put put) {
  const auto admission = gpu_.primary().admit();
  const auto note = [&] {
    gpu_.primary().note_work(stream_);
    gpu_.note_work();
  };
  or_undo(put, note);
  note();
}

void StreamQueue::submit(Work&& work) {
  std::visit(
      [&]<class Kind>(Kind& each) {
        if constexpr (std::is_same_v<Kind, Launch>) {
          put(each);  // which must first find its context
        } else {
          admit([&] { put(each); });
        }
      },
      work);
}

void StreamQueue::replay(const Bundle& bundle) {
  admit([&] { check(cuGraphLaunch(static_cast<const DriverGraph&>(bundle).executable(), stream_)); });
}

void StreamQueue::put(Launch& launch) {
  Kernel& kernel = Kernel::of(launch);
  const Kernel::Entry entry = kernel.place(launch.stack_limit);
  admit([&] {
    std::unique_lock lock(arguments_mutex_, std::defer_lock);
    Launch actual = launch;
    void* arguments = nullptr;
    if (kernel.has_arguments_in_memory()) {
      lock.lock();
      arguments = upload(launch.arguments);
      actual.arguments = std::as_bytes(std::span(&arguments, 1));
      actual.one_parameter = true;
    }
    if (!launch.cooperative) return start(kernel, entry, actual);
    // The kernels of a module share the counter behind their grid barrier.
    gpu_.one_at_a_time(stream_, [&] { start(kernel, entry, actual); });
  });
}

void* StreamQueue::upload(std::span<const std::byte> arguments) {
  if (arguments_.empty() || arguments_.back()->bytes < arguments.size())
    arguments_.push_back(gpu_.scratch().borrow(Space::device, arguments.size()));
  auto* buffer = static_cast<std::byte*>(arguments_.back()->start);
  for (std::size_t at = 0; at < arguments.size(); at += kMostStagedBytes)
    check(cuMemcpyAsync(buffer + at, &arguments[at], std::min(kMostStagedBytes, arguments.size() - at), stream_));
  return buffer;
}

void StreamQueue::start(const Kernel& kernel, const Kernel::Entry& entry, Launch& launch) {
  DriverContext& context = entry.code->context();
  if (&context == &gpu_.primary()) return kernel.start(entry, launch, stream_);

  const std::lock_guard lock(branches_mutex_);
  const EventMarker before(gpu_, false);
  check(cuEventRecord(before.event(), stream_));
  const auto admission = context.admit();
  Branch& branch = branches_[&context];
  if (!branch.stream) branch.stream = context.make_stream(0);
  if (!branch.done) check(cuEventCreate(&branch.done, kEventDisableTiming));
  check(cuStreamWaitEvent(branch.stream, before.event(), 0));
  launch.overlap = false;
  kernel.start(entry, launch, branch.stream);
  context.note_work(branch.stream);
  check(cuEventRecord(branch.done, branch.stream));
  gpu_.enter();
  check(cuStreamWaitEvent(stream_, branch.done, 0));
}

// To copy ordinary memory, the driver waits for the stream, and meanwhile holds up the calls of all other threads.
// Those may be what the stream waits for, so the waiting is done here.
void StreamQueue::put(const Copy& copy) {
  const auto& [dst, src, box] = copy;
  if (dst.ordinary && !src.ordinary && box.rows() == 1 && box.width <= kMostStagedBytes) {
    const Scratch::Loan pinned = gpu_.scratch().borrow(Space::pinned, kMostStagedBytes);
    check(cuMemcpyAsync(pinned->start, src.start, box.width, stream_));
    check(cuStreamSynchronize(stream_));
    std::memcpy(dst.start, pinned->start, box.width);
    return;
  }
  if (dst.ordinary || (src.ordinary && box.width * box.rows() > kMostStagedBytes)) check(cuStreamSynchronize(stream_));

  if (box.rows() == 1 || dst.pitch > kMostPitch || src.pitch > kMostPitch) {
    for (std::size_t row = 0; row < box.rows(); ++row)
      check(cuMemcpyAsync(dst.row(box, row), src.row(box, row), box.width, stream_));
    return;
  }
  const auto side = [&](const Pitched& at) {
    return Copy3D::Side{
        .address = at.start, .pitch = at.pitch, .height = box.depth == 1 ? box.height : at.slice / at.pitch};
  };
  const Copy3D parameters{side(src), side(dst), box.width, box.height, box.depth};
  check(cuMemcpy3DAsync(&parameters, stream_));
}

void StreamQueue::put(const Fill& fill) {
  const auto& [dst, box, value, element_bytes] = fill;
  const std::size_t count = box.width / element_bytes;
  const std::size_t height = dst.pitch > kMostPitch ? 1 : box.height;
  for (std::size_t row = 0; row < box.rows(); row += height) {
    void* start = dst.row(box, row);
    if (height == 1) {
      check(element_bytes == 1   ? cuMemsetD8Async(start, value, count, stream_)
            : element_bytes == 2 ? cuMemsetD16Async(start, value, count, stream_)
                                 : cuMemsetD32Async(start, value, count, stream_));
    } else {
      check(element_bytes == 1   ? cuMemsetD2D8Async(start, dst.pitch, value, count, height, stream_)
            : element_bytes == 2 ? cuMemsetD2D16Async(start, dst.pitch, value, count, height, stream_)
                                 : cuMemsetD2D32Async(start, dst.pitch, value, count, height, stream_));
    }
  }
}

std::shared_ptr<Marker> StreamQueue::mark(bool timed) {
  gpu_.enter();
  auto marker = std::make_shared<EventMarker>(gpu_, timed);
  check(cuEventRecord(marker->event(), stream_));
  gpu_.primary().note_work(stream_);
  return marker;
}

void StreamQueue::follow(Marker& marker) {
  admit([&] { check(cuStreamWaitEvent(stream_, static_cast<EventMarker&>(marker).event(), 0)); });
}

bool StreamQueue::idle() {
  gpu_.enter();
  return finished(cuStreamQuery(stream_));
}

void StreamQueue::synchronize() {
  gpu_.enter();
  check_unless_exiting(cuStreamSynchronize(stream_));
}

}  // namespace rukh::device::nvidia
