// The null stream's order, the streams of threads, and events.
#include "runtime/core/stream.hpp"

#include <algorithm>
#include <map>

#include "runtime/core/deferred.hpp"
#include "runtime/core/observer.hpp"
#include "runtime/core/pool.hpp"
#include "runtime/core/shared_event.hpp"
#include "runtime/device/sanitizers.hpp"

namespace rukh::runtime {
namespace {

thread_local bool thread_streams_destroyed = false;

struct ThreadStreams {
  ~ThreadStreams() {
    thread_streams_destroyed = true;
    if (running()) {
      guard([&] {
        for (auto& [set, stream] : streams) set->destroy(*stream);
      });
    } else {
      new (std::nothrow) auto(std::move(streams));  // a forked child must not call the driver
    }
  }

  std::map<StreamSet*, StreamRef> streams;
};

thread_local ThreadStreams thread_streams;

void destroy(Stream& stream) { stream.device().streams().destroy(stream); }

}  // namespace

Stream::Stream(Device& device, Kind kind, int priority)
    : device_(device),
      set_(device.streams()),
      kind_(kind),
      priority_(priority),
      queue_(device.backend().make_queue(priority)) {}

void Stream::follow_queue(Stream& other) {
  const std::shared_ptr<device::Marker> marker = other.queue_->mark(false);
  queue_->follow(*marker);
  notify(&Observer::marked, other, marker.get());
  notify(&Observer::followed, *this, marker.get());
}

void Stream::forbid_in_capture() {
  if (capture::count == 0) return;
  kind_ == Kind::null ? capture::forbid_null_stream(device_) : capture::forbid_wait(*this);
}

// A count is read before the following and noted after it, so a thread that finds it noted may go straight on. A stream
// is marked as followed before the following, so work that comes too late for that lists it again.
void Stream::order() {
  if (kind_ == Kind::null) forbid_in_capture();
  if (kind_ == Kind::blocking && set_.has_null_) {
    Stream& null = *set_.null_;
    const std::uint64_t count = null.count_;
    if (count == followed_null_) return;
    follow_queue(null);
    followed_null_ = count;
  } else if (kind_ == Kind::null && set_.any_unfollowed_) {
    const std::lock_guard lock(set_.mutex_);
    while (!set_.unfollowed_.empty()) {
      Stream& other = *set_.unfollowed_.front();
      other.unfollowed_ = false;
      or_undo([&] { follow_queue(other); }, [&] { set_.conclude(other, false); });
      set_.conclude(other, true);
    }
  }
}

void Stream::count() {
  if (kind_ != Kind::non_blocking) ++count_;
  if (kind_ != Kind::blocking || unfollowed_) return;
  const std::lock_guard lock(set_.mutex_);
  if (unfollowed_) return;
  set_.unfollowed_.splice(set_.unfollowed_.end(), set_.followed_, entry_);
  set_.any_unfollowed_ = true;
  unfollowed_ = true;
}

void Stream::launch(const std::shared_ptr<Kernel>& kernel, const device::Launch& launch) {
  if (!capturing()) return submit(launch);
  capture::extend(*this, [&](auto& recording, auto latest) { return recording.add(kernel, launch, latest); });
}

void Stream::submit(device::Work&& work) {
  if (capturing()) {
    capture::extend(*this, [&](auto& recording, auto latest) { return recording.add(std::move(work), latest); });
    return;
  }
  order();
  observers().empty() ? queue_->submit(std::move(work)) : submit_observed(std::move(work));
  count();
}

void Stream::replay(const device::Bundle& bundle) {
  order();
  queue_->replay(bundle);
  count();
}

// The first observer is nearest to the work.
void Stream::submit_observed(device::Work&& work) {
  const std::lock_guard lock(observed_);
  const std::span<Observer* const> all = observers();
  std::array<Observer::AfterSubmit, kMostObservers> afterwards;
  for (std::size_t i = all.size(); i-- != 0;) afterwards[i] = all[i]->submitting(*this, work);
  queue_->submit(std::move(work));
  for (const Observer::AfterSubmit& after : afterwards) {
    if (after) after();
  }
}

std::shared_ptr<device::Marker> Stream::mark(bool timed) {
  order();
  std::shared_ptr<device::Marker> marker = queue_->mark(timed);
  notify(&Observer::marked, *this, marker.get());
  count();
  return marker;
}

void Stream::follow(device::Marker& marker) {
  order();
  queue_->follow(marker);
  notify(&Observer::followed, *this, &marker);
  count();
}

bool Stream::follows(FreePoint point) {
  if (point.stream == id_) return true;
  const std::lock_guard lock(followed_frees_mutex_);
  const FreePoint known = followed_frees_[point.stream % followed_frees_.size()];
  return known.stream == point.stream && known.frees >= point.frees;
}

void Stream::note_following(FreePoint point) {
  if (point.frees == 0 || follows(point)) return;
  const std::lock_guard lock(followed_frees_mutex_);
  followed_frees_[point.stream % followed_frees_.size()] = point;
}

// The null stream asks the blocking streams themselves. If it followed them, their later work would come to wait for
// one another.

bool Stream::idle() {
  forbid_in_capture();
  return (kind_ != Kind::null || set_.settle(false)) && queue_is_idle(false);
}

void Stream::synchronize() {
  forbid_in_capture();
  drain();
}

void Stream::drain() {
  if (kind_ == Kind::null) set_.settle(true);
  queue_is_idle(true);
}

bool Stream::queue_is_idle(bool wait) {
  if (wait) {
    if (waiting_policy == hipSyncPolicyBlockingSync) queue_->mark(false)->sleep();
    queue_->synchronize();
  } else if (!queue_->idle()) {
    return false;
  }
  notify(&Observer::saw_stream, *this);
  return true;
}

std::vector<Stream*> Stream::with_branches(std::size_t count) {
  const std::lock_guard lock(branches_mutex_);
  while (branches_.size() < count)
    branches_.push_back(std::make_unique<Stream>(device_, Kind::non_blocking, priority_));
  std::vector<Stream*> streams(count + 1, this);
  for (std::size_t i = 0; i < count; ++i) streams[i + 1] = branches_[i].get();
  return streams;
}

const StreamRef& StreamSet::null() {
  if (has_null_) return null_;
  const std::lock_guard lock(mutex_);
  if (!null_) null_ = std::make_shared<Stream>(device_, Stream::Kind::null, 0);
  has_null_ = true;
  return null_;
}

const StreamRef& StreamSet::per_thread() {
  if (thread_streams_destroyed) return null();
  auto& streams = thread_streams.streams;
  if (!streams.contains(this)) streams.emplace(this, create(Stream::Kind::blocking, 0));
  return streams[this];
}

StreamRef StreamSet::create(Stream::Kind kind, int priority) {
  auto stream = std::make_shared<Stream>(device_, kind, priority);
  const std::lock_guard lock(mutex_);
  if (kind == Stream::Kind::blocking) stream->entry_ = followed_.insert(followed_.end(), stream);
  return stream;
}

void StreamSet::destroy(Stream& stream) {
  capture::abandon(stream);
  stream.synchronize();
  for (const auto& branch : stream.branches_) branch->synchronize();  // a launch that failed may not have joined them
  if (stream.kind_ != Stream::Kind::blocking) return;
  const std::lock_guard lock(mutex_);
  if (stream.unfollowed_.exchange(true)) conclude(stream, true);  // the mark stays, so it is never listed again
  followed_.erase(stream.entry_);
  stream.destroyed_ = true;
}

bool StreamSet::settle(bool wait) {
  if (!any_unfollowed_) return true;
  std::unique_lock lock(mutex_);
  const std::vector<StreamRef> streams(unfollowed_.begin(), unfollowed_.end());
  for (const StreamRef& stream : streams) {
    const std::uint64_t count = stream->count_;
    lock.unlock();
    if (!stream->queue_is_idle(wait)) return false;
    lock.lock();
    if (!stream->destroyed_ && stream->unfollowed_.exchange(false)) conclude(*stream, stream->count_ == count);
  }
  return true;
}

void StreamSet::conclude(Stream& stream, bool done) {
  if (done) {
    followed_.splice(followed_.end(), unfollowed_, stream.entry_);
    any_unfollowed_ = !unfollowed_.empty();
  } else {
    stream.unfollowed_ = true;
  }
}

StreamRef resolve(hipStream_t stream, hipError_t otherwise) {
  if (!stream || stream == hipStreamLegacy) return current_device().streams().null();
  if (stream == hipStreamPerThread) return current_device().streams().per_thread();
  return Streams::get(stream, otherwise);
}

hipStream_t create_stream(Stream::Kind kind, int priority, std::span<const std::uint32_t> multiprocessor_mask) {
  StreamRef stream = current_device().streams().create(kind, std::clamp(priority, kFirstPriority, kLastPriority));
  stream->multiprocessor_mask.assign(multiprocessor_mask.begin(), multiprocessor_mask.end());
  return Streams::add(std::move(stream));
}

void destroy_stream(hipStream_t stream) { Streams::retire(stream, hipErrorContextIsDestroyed, destroy); }

void destroy_streams(Device& device) {
  Streams::remove_if([&](const Stream& stream) { return &stream.device() == &device; }, destroy);
}

void wait_for(Device& device) {
  capture::forbid_unsafe_call();
  capture::forbid_wait(device);
  device.synchronize();
}

void wait_for(Stream& stream) {
  if (stream.kind() != Stream::Kind::null) capture::forbid_unsafe_call();
  stream.synchronize();
  finish_deferred();
  // On NVIDIA, releasing memory would wait for the other streams too.
  if (stream.device().is_cpu()) Pool::trim_all(stream.device());
}

void wait_for(Event& event) {
  event.synchronize();
  finish_deferred();
}

device::Callback make_callback(std::function<void()> function) {
  return {[function = std::move(function)] {
    this_thread = {.in_callback = true};
    sanitizers::acquire();
    function();
    sanitizers::release();
  }};
}

std::shared_ptr<device::Marker> Event::marker() {
  const std::lock_guard lock(mutex_);
  if (captured_) capture::forbid_wait(*captured_);
  return marker_;
}

void Event::record(Stream& stream) {
  require(&stream.device() == &device_, hipErrorInvalidHandle);
  std::shared_ptr<const capture::Point> captured = stream.capturing() ? capture::mark(stream) : nullptr;
  if (shared_ && !captured) shared_->record(stream);
  const FreePoint after = stream.last_free();
  std::shared_ptr<device::Marker> marker = captured ? nullptr : stream.mark(timed());
  const std::lock_guard lock(mutex_);
  captured_.swap(captured);
  marker_.swap(marker);
  after_ = after;
}

void Event::hold(Stream& stream) {
  std::unique_lock lock(mutex_);
  const auto captured = captured_;
  const auto latest = marker_;
  const FreePoint after = after_;
  lock.unlock();
  if (captured) return capture::follow(stream, *captured);
  if (shared_) shared_->hold(stream);
  if (!latest) return;
  if (!stream.capturing()) {
    stream.follow(*latest);
    return stream.note_following(after);
  }
  // A graph cannot depend on work outside it, unless that is already complete.
  if (!latest->reached()) capture::forbid_wait(stream, hipErrorStreamCaptureIsolation);
}

bool Event::reached() {
  const auto latest = marker();
  if ((latest && !latest->reached()) || (shared_ && !shared_->reached())) return false;
  if (latest) notify(&Observer::saw_marker, latest.get());
  return true;
}

void Event::synchronize() {
  const auto latest = marker();
  if (latest) flags_& hipEventBlockingSync ? latest->sleep() : latest->wait();
  if (shared_) shared_->synchronize();
  if (latest) notify(&Observer::saw_marker, latest.get());
}

hipError_t Event::milliseconds_since(Event& start, float& milliseconds) {
  const auto from = start.marker();
  const auto to = marker();
  require(from && to && start.timed() && timed() && &start.device_ == &device_, hipErrorInvalidHandle);
  if (!from->reached() || !to->reached()) return hipErrorNotReady;
  milliseconds = to->milliseconds_since(*from);
  return hipSuccess;
}

std::shared_ptr<Event> resolve(hipEvent_t event) { return Events::get(event, hipErrorInvalidHandle); }

hipEvent_t create_event(unsigned flags, const device::IpcHandle* of_another_process) {
  Device& device = current_device();
  auto shared = flags & hipEventInterprocess ? std::make_shared<SharedEvent>(device, of_another_process) : nullptr;
  return Events::add(std::make_shared<Event>(device, flags, std::move(shared)));
}

}  // namespace rukh::runtime
