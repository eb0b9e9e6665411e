// Each kind of work as the driver's calls.
#include "device/nvidia/queue.hpp"

#include "device/error.hpp"
#include "device/nvidia/module.hpp"

namespace rukh::device::nvidia {
namespace {

/// The driver's pitched copies and fills take no greater pitch.
constexpr std::size_t kMostPitch = INT32_MAX;

bool finished(Result query) {
  if (query == kNotReady) return false;
  check_unless_exiting(query);
  return true;
}

class EventMarker final : public Marker {
 public:
  EventMarker(Context& context, bool timed) : context_(context), timed_(timed), event_(context.take_event(timed)) {}

  // A stream that waits for the event is not affected when it is recorded again.
  ~EventMarker() override { context_.return_event(event_, timed_); }

  [[nodiscard]] CUevent event() const { return event_; }

  bool reached() override {
    context_.enter();
    return finished(cuEventQuery(event_));
  }

  void wait() override {
    context_.enter();
    check_unless_exiting(cuEventSynchronize(event_));
  }

  float milliseconds_since(Marker& start) override {
    context_.enter();
    float milliseconds = 0;
    check(cuEventElapsedTime(&milliseconds, static_cast<EventMarker&>(start).event_, event_));
    return milliseconds;
  }

 private:
  Context& context_;
  bool timed_;
  CUevent event_;
};

struct Submit {
  CUstream stream;
  Words& words;

  void operator()(const Launch& launch) const { launch_kernel(launch, stream); }

  void operator()(const Copy& copy) const {
    const auto& [dst, src, box] = copy;
    if (box.rows() == 1 || dst.pitch > kMostPitch || src.pitch > kMostPitch) {
      for (std::size_t row = 0; row < box.rows(); ++row) {
        check(cuMemcpyAsync(dst.row(box, row), src.row(box, row), box.width, stream));
      }
      return;
    }
    const auto side = [&](const Pitched& at) {
      return Copy3D::Side{
          .address = at.start, .pitch = at.pitch, .height = box.depth == 1 ? box.height : at.slice / at.pitch};
    };
    const Copy3D parameters{side(src), side(dst), box.width, box.height, box.depth};
    check(cuMemcpy3DAsync(&parameters, stream));
  }

  void operator()(const Fill& fill) const {
    const auto& [dst, box, value, element_bytes] = fill;
    const std::size_t count = box.width / element_bytes;
    const std::size_t height = dst.pitch > kMostPitch ? 1 : box.height;
    for (std::size_t row = 0; row < box.rows(); row += height) {
      void* start = dst.row(box, row);
      if (height == 1) {
        check(element_bytes == 1   ? cuMemsetD8Async(start, value, count, stream)
              : element_bytes == 2 ? cuMemsetD16Async(start, value, count, stream)
                                   : cuMemsetD32Async(start, value, count, stream));
      } else {
        check(element_bytes == 1   ? cuMemsetD2D8Async(start, dst.pitch, value, count, height, stream)
              : element_bytes == 2 ? cuMemsetD2D16Async(start, dst.pitch, value, count, height, stream)
                                   : cuMemsetD2D32Async(start, dst.pitch, value, count, height, stream));
      }
    }
  }

  void operator()(Callback& callback) const {
    const auto call = [](void* data) { std::unique_ptr<Callback>(static_cast<Callback*>(data))->run(); };
    auto* owned = new Callback(std::move(callback));
    const Result result = cuLaunchHostFunc(stream, call, owned);
    if (result != kSuccess) delete owned;
    check(result);
  }

  void operator()(const Task&) const { fail(hipErrorNotSupported); }

  void operator()(const WriteValue& write) const { words.write(write, stream); }
  void operator()(const WaitValue& wait) const { words.wait(wait, stream); }
};

}  // namespace

StreamQueue::StreamQueue(Context& context, int priority) : context_(context) {
  context.enter();
  // The driver's lowest priority is 0, and lower numbers go first.
  check(cuStreamCreateWithPriority(&stream_, kStreamNonBlocking, priority - 1));
}

StreamQueue::~StreamQueue() {
  context_.enter();
  cuStreamDestroy(stream_);
}

void StreamQueue::submit(Work&& work) {
  context_.enter();
  std::visit(Submit{stream_, context_.words()}, work);
  context_.note_work();
}

std::shared_ptr<Marker> StreamQueue::mark(bool timed) {
  context_.enter();
  auto marker = std::make_shared<EventMarker>(context_, timed);
  check(cuEventRecord(marker->event(), stream_));
  return marker;
}

void StreamQueue::follow(Marker& marker) {
  context_.enter();
  check(cuStreamWaitEvent(stream_, static_cast<EventMarker&>(marker).event(), 0));
  context_.note_work();
}

bool StreamQueue::idle() {
  context_.enter();
  return finished(cuStreamQuery(stream_));
}

void StreamQueue::synchronize() {
  context_.enter();
  check_unless_exiting(cuStreamSynchronize(stream_));
}

}  // namespace rukh::device::nvidia
