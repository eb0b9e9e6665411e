// Waiting without sleeping, for the microseconds in which a sleep would cost more than it saves.
#pragma once

#include <emmintrin.h>
#include <sched.h>

#include <atomic>
#include <chrono>

namespace rukh::device {

using Clock = std::chrono::steady_clock;

/// Paces a polling loop and ends it after a time. A long wait offers the core to others, in case the awaited thread
/// shares it.
class Spin {
 public:
  explicit Spin(Clock::duration limit) : limit_(limit) {}

  /// Pauses. False once the time is up.
  bool again() {
    _mm_pause();
    if (++rounds_ % kRoundsPerLook != 0) return true;
    if (rounds_ == kRoundsPerLook) start_ = Clock::now();
    const Clock::duration waited = Clock::now() - start_;
    if (waited > kPoliteAfter) sched_yield();
    return waited < limit_;
  }

  void restart() { rounds_ = 0; }

 private:
  static constexpr unsigned long kRoundsPerLook = 16;
  static constexpr std::chrono::microseconds kPoliteAfter{10};

  Clock::duration limit_;
  Clock::time_point start_;
  unsigned long rounds_ = 0;
};

/// A lock for a few instructions' work.
class SpinLock {
 public:
  void lock() {
    for (Spin spin(Clock::duration::max()); locked_.exchange(true, std::memory_order_acquire);) {
      while (locked_.load(std::memory_order_relaxed)) spin.again();
    }
  }

  bool try_lock() { return !locked_.exchange(true, std::memory_order_acquire); }
  void unlock() { locked_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> locked_ = false;
};

}  // namespace rukh::device
