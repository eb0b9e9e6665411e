// The two clocks that time a run: the host's, and the device's events. All times are in seconds.
#pragma once

#include <hip/hip_runtime_api.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <stdexcept>

namespace rukh::bench {

inline void require(hipError_t error) {
  if (error != hipSuccess) throw std::runtime_error(hipGetErrorString(error));
}

inline void wait_for_device() { require(hipDeviceSynchronize()); }

/// The host's clock.
inline double now() {
  static const auto start = std::chrono::steady_clock::now();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double time_on_host(const auto& work) {
  const double start = now();
  work();
  return now() - start;
}

/// The mean time of `count` pieces of work that are queued one behind the other, with one wait at the end.
double time_queued(std::int64_t count, const auto& enqueue, const auto& wait) {
  const auto all = [&] {
    for (std::int64_t i = 0; i < count; ++i) enqueue();
    wait();
  };
  return time_on_host(all) / count;
}

/// Times work on the null stream by two events.
class EventClock {
 public:
  double time(const auto& enqueue) const {
    require(hipEventRecord(start_.get()));
    enqueue();
    require(hipEventRecord(stop_.get()));
    wait_for_device();
    float milliseconds = 0;
    require(hipEventElapsedTime(&milliseconds, start_.get(), stop_.get()));
    return milliseconds / 1e3;
  }

 private:
  static std::shared_ptr<ihipEvent_t> make_event() {
    hipEvent_t event = nullptr;
    require(hipEventCreate(&event));
    return {event, hipEventDestroy};
  }

  std::shared_ptr<ihipEvent_t> start_ = make_event(), stop_ = make_event();
};

}  // namespace rukh::bench
