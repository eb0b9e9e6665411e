// Streams and events: a device's queues and markers, under HIP's rules of order.
//
// Queues are independent of one another, so the null stream's order is made here. Each stream counts what it is given.
// Before new work, a blocking stream follows the null stream if that count has moved, and the null stream follows each
// blocking stream whose count has. A program that keeps to one side pays nothing.
#pragma once

#include <hip/api/event.h>
#include <hip/api/stream.h>

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/graph/capture.hpp"
#include "runtime/handles.hpp"
#include "runtime/runtime.hpp"

namespace rukh::runtime {

class Kernel;
class SharedEvent;

/// A place in a stream, told by how many blocks of pools had been freed in it.
struct FreePoint {
  std::uint64_t stream = 0;
  std::uint64_t frees = 0;
};

class Stream {
 public:
  enum class Kind { null, blocking, non_blocking };

  Stream(Device& device, Kind kind, int priority);

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] int priority() const { return priority_; }
  [[nodiscard]] std::uint64_t id() const { return id_; }

  /// For hints, which need no order.
  [[nodiscard]] device::Queue& queue() const { return *queue_; }

  /// While it is capturing, work becomes nodes of a graph.
  [[nodiscard]] bool capturing() const { return capturing_.load(std::memory_order_relaxed); }
  void set_capturing(bool capturing) { capturing_ = capturing; }

  void launch(const std::shared_ptr<Kernel>& kernel, const device::Launch& launch);
  void submit(device::Work&& work);
  std::shared_ptr<device::Marker> mark(bool timed);
  void follow(device::Marker& marker);

  /// A free is counted after its marker is made, and the count is read before an event's is.
  FreePoint count_free() { return {id_, ++frees_}; }
  [[nodiscard]] FreePoint last_free() const { return {id_, frees_}; }

  /// Whether new work comes after `point`, by this stream's own order or by an event that it waited for. Only waits for
  /// a few streams are remembered, so the answer may be no where yes is true.
  bool follows(FreePoint point);
  void note_following(FreePoint point);

  // On the null stream these cover the blocking streams too.
  bool idle();
  void synchronize();

  /// Fails, and invalidates the capture, if one keeps this stream from running work now.
  void forbid_in_capture();

  // These are reported back, and change nothing.
  std::vector<std::uint32_t> multiprocessor_mask;
  hipAccessPolicyWindow access_policy{};
  hipSynchronizationPolicy waiting_policy = hipSyncPolicyAuto;

 private:
  friend class StreamSet;

  void order();
  void count();
  void follow_queue(Stream& other);
  void submit_observed(device::Work&& work);

  Device& device_;
  StreamSet& set_;
  const Kind kind_;
  const int priority_;
  const std::uint64_t id_ = fresh_handle();
  const std::unique_ptr<device::Queue> queue_;
  std::mutex observed_;
  std::atomic<bool> capturing_ = false;
  std::atomic<std::uint64_t> count_ = 0;
  std::atomic<std::uint64_t> followed_null_ = 0;  ///< the null stream's count when this one last followed it
  std::uint64_t followed_by_null_ = 0;            ///< this one's count when the null stream last followed it
  std::atomic<std::uint64_t> frees_ = 0;
  std::mutex followed_frees_mutex_;
  std::array<FreePoint, 7> followed_frees_;  ///< by the stream's id, modulo the size
};

using StreamRef = std::shared_ptr<Stream>;

/// A device's null stream and the streams that are ordered with it.
class StreamSet {
 public:
  explicit StreamSet(Device& device) : device_(device) {}

  /// Made on first use, since that starts an NVIDIA GPU's context.
  const StreamRef& null();

  /// The calling thread's own, which is destroyed when the thread ends.
  const StreamRef& per_thread();

  StreamRef create(Stream::Kind kind, int priority);

  /// Waits for the stream and forgets it.
  void destroy(const StreamRef& stream);

 private:
  friend class Stream;

  /// The blocking streams with work that the null stream has not followed.
  std::vector<StreamRef> unfollowed();

  Device& device_;
  std::atomic<bool> has_null_ = false;
  StreamRef null_;
  std::mutex mutex_;
  std::vector<StreamRef> blocking_;
  std::atomic<std::uint64_t> blocking_count_ = 0;  ///< the sum of their counts
  std::atomic<std::uint64_t> followed_count_ = 0;  ///< that sum when the null stream last followed them
};

using Streams = Handles<hipStream_t, Stream>;

/// The special handles mean streams of the current device.
StreamRef resolve(hipStream_t stream, hipError_t otherwise = hipErrorContextIsDestroyed);

void destroy_streams(Device& device);

/// A program's host function, as work.
device::Callback make_callback(std::function<void()> function);

class Event {
 public:
  /// `shared` is for an event that other processes see.
  Event(Device& device, unsigned flags, std::shared_ptr<SharedEvent> shared = nullptr)
      : device_(device), flags_(flags), shared_(std::move(shared)) {}

  [[nodiscard]] SharedEvent* shared() const { return shared_.get(); }

  void record(Stream& stream);
  void hold(Stream& stream);  ///< later work in the stream waits for the latest record
  bool reached();
  void synchronize();
  hipError_t milliseconds_since(Event& start, float& milliseconds);

 private:
  [[nodiscard]] bool timed() const { return !(flags_ & hipEventDisableTiming); }

  /// For the host's waits and queries, which an event in a capture does not allow.
  std::shared_ptr<device::Marker> marker();

  Device& device_;
  const unsigned flags_;
  const std::shared_ptr<SharedEvent> shared_;
  std::mutex mutex_;
  std::shared_ptr<device::Marker> marker_;          ///< null until the first record
  std::shared_ptr<const capture::Point> captured_;  ///< instead, if the latest record was in a capture
  FreePoint after_;                                 ///< the last free before the marker
};

using Events = Handles<hipEvent_t, Event>;

std::shared_ptr<Event> resolve(hipEvent_t event);

}  // namespace rukh::runtime
