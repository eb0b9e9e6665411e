// Streams and events: a device's queues and markers, under HIP's rules of order.
//
// Queues are independent of one another, so the null stream's order is made here. Before new work, a blocking stream
// follows the null stream if that has been given work since, and the null stream follows each blocking stream that has.
// Those are kept in a list, so idle streams cost nothing, and neither does a program that keeps to one side.
#pragma once

#include <hip/api/event.h>
#include <hip/api/stream.h>

#include <array>
#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/core/capture.hpp"
#include "runtime/core/handles.hpp"
#include "runtime/core/runtime.hpp"
#include "runtime/device/mapper.hpp"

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
  /// Not in a capture, and not for observers, which would see none of its work.
  void replay(const device::Bundle& bundle);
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

  /// The same wait, for a call that a capture does not forbid.
  void drain();

  /// This stream, and then `count` others for the branches of a graph that is launched in it. They last as long as this
  /// one, and must be joined to it.
  std::vector<Stream*> with_branches(std::size_t count);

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
  bool queue_is_idle(bool wait);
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
  std::atomic<bool> unfollowed_ = false;          ///< it is in that list of the set's
  std::list<std::shared_ptr<Stream>>::iterator entry_;
  bool destroyed_ = false;
  std::mutex branches_mutex_;
  std::vector<std::unique_ptr<Stream>> branches_;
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

  /// Waits for the stream and forgets it. The caller holds a reference.
  void destroy(Stream& stream);

 private:
  friend class Stream;

  /// Whether the blocking streams are idle, after a wait for them or without one. Those that are need no following.
  bool settle(bool wait);

  /// If `done`, takes a stream that has been marked as followed out of the unfollowed, and otherwise takes the mark
  /// back.
  void conclude(Stream& stream, bool done);

  Device& device_;
  std::atomic<bool> has_null_ = false;
  StreamRef null_;
  std::mutex mutex_;
  // Each blocking stream is in one of these. Moving it allocates nothing, and so cannot fail after its work is queued.
  std::list<StreamRef> followed_;
  std::list<StreamRef> unfollowed_;
  std::atomic<bool> any_unfollowed_ = false;
};

using Streams = Handles<hipStream_t, Stream>;

/// The special handles mean streams of the current device.
StreamRef resolve(hipStream_t stream, hipError_t otherwise = hipErrorContextIsDestroyed);

inline constexpr int kFirstPriority = -1;
inline constexpr int kLastPriority = 1;

/// On the current device. A priority is brought into their range.
hipStream_t create_stream(Stream::Kind kind, int priority, std::span<const std::uint32_t> multiprocessor_mask = {});
void destroy_stream(hipStream_t stream);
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

/// On the current device. With hipEventInterprocess, it may stand for another process's event.
hipEvent_t create_event(unsigned flags, const device::IpcHandle* of_another_process = nullptr);

// The waits that a program asks for. A capture may forbid them, and memory that was kept for the work is released.
void wait_for(Device& device);
void wait_for(Stream& stream);
void wait_for(Event& event);

}  // namespace rukh::runtime
