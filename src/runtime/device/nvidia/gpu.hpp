// The state that one GPU's queues, modules and allocations share.
//
// All work runs in the driver's primary context, if it can. Code that is first needed while that is busy for long is
// loaded in a secondary context. The contexts of a process see the same memory, and take turns on the GPU.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/device/nvidia/channel.hpp"
#include "runtime/device/nvidia/driver_context.hpp"
#include "runtime/device/nvidia/heap.hpp"
#include "runtime/device/nvidia/scratch.hpp"
#include "runtime/device/nvidia/words.hpp"

namespace rukh::device::nvidia {

class Gpu {
 public:
  struct IdleContext {
    DriverContext& context;
    DriverContext::IdleLock idle_lock;
  };

  explicit Gpu(CUdevice device) : device_(device), heap_(device) {}

  [[nodiscard]] CUdevice device() const { return device_; }
  [[nodiscard]] bool started() const { return started_; }

  /// The first call starts it, which takes a while.
  DriverContext& primary() { return started() ? *primary_ : start(); }

  /// Starts the GPU, or only tries to, and says what keeps it from working.
  Result probe(bool keep);

  /// Makes the primary context current on the calling thread.
  void enter() { primary().enter(); }

  /// Enters a context that has no work: the primary context, if its work ends in time. Code that is to stay where it is
  /// loaded waits longer for that.
  IdleContext find_idle_context(bool to_stay);

  /// What `submit` puts in the stream runs after all that earlier calls of this function submitted.
  void one_at_a_time(CUstream stream, const std::function<void()>& submit);

  /// Events are reused, since making one costs more than recording it.
  CUevent take_event(bool timed);
  void return_event(CUevent event, bool timed);

  /// Work has been queued since the last `synchronize`. The driver's free would wait for it.
  [[nodiscard]] bool may_be_busy() const { return busy_ || waiting_ != 0; }
  void note_work() { busy_.store(true, std::memory_order_relaxed); }

  /// `wait` does the waiting.
  void synchronize(const std::function<void()>& wait);

  [[nodiscard]] bool sleeps() const { return sleeps_; }
  void sleep_in_waits(bool sleeps);

  Words& words() { return words_; }
  Scratch& scratch() { return scratch_; }
  Heap& heap() { return heap_; }
  Channel& channel() { return channel_; }

 private:
  DriverContext& start();

  CUdevice device_;
  std::mutex contexts_mutex_;
  std::optional<DriverContext> primary_;
  std::list<DriverContext> secondaries_;
  std::atomic<std::chrono::steady_clock::time_point>
      busy_until_{};  ///< a guess, after a vain wait for the primary context
  std::atomic<bool> started_ = false;
  std::atomic<bool> busy_ = false;
  std::atomic<bool> sleeps_ = false;
  std::atomic<int> waiting_ = 0;  ///< threads in `synchronize`
  std::mutex turn_mutex_;
  CUevent last_turn_ = nullptr;
  std::mutex events_mutex_;
  std::array<std::vector<CUevent>, 2> spare_events_;
  std::size_t events_made_ = 0;
  Words words_;
  Scratch scratch_;
  Heap heap_;
  Channel channel_{heap_};
};

}  // namespace rukh::device::nvidia
