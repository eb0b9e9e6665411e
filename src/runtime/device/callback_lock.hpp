// The order among the host functions of different streams.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "support/immortal.hpp"

namespace rukh::device {

/// AMD's runtime calls all callbacks on one thread, and programs rely on that unawares. So they take turns here, but
/// one that is slow loses its turn, as it may be waiting for another.
class CallbackLock {
 public:
  CallbackLock() {
    std::unique_lock lock(state_.mutex);
    while (Clock::now() < state_.over_at) state_.passed.wait_until(lock, Clock::time_point(state_.over_at));
    state_.over_at = over_at_ = Clock::now() + std::chrono::milliseconds(10);
  }
  CallbackLock(const CallbackLock&) = delete;
  CallbackLock& operator=(const CallbackLock&) = delete;
  ~CallbackLock() {
    const std::lock_guard lock(state_.mutex);
    if (state_.over_at != over_at_) return;
    state_.over_at = {};
    state_.passed.notify_one();
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct State {
    std::mutex mutex;
    std::condition_variable passed;
    Clock::time_point over_at;
  };

  State& state_ = immortal<State>();
  Clock::time_point over_at_;
};

}  // namespace rukh::device
