// One GPU's context in the driver, and the state that its queues, modules and allocations share.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

#include "device/nvidia/driver.hpp"
#include "device/nvidia/words.hpp"

namespace rukh::device::nvidia {

class Context {
 public:
  explicit Context(CUdevice device) : device_(device) {}

  [[nodiscard]] CUdevice device() const { return device_; }
  [[nodiscard]] bool started() const { return handle_ != nullptr; }

  /// Makes the context current on the calling thread. The first call creates it, which takes a while.
  CUcontext enter();

  /// Makes room for a kernel with a dynamic stack. Each KiB costs hundreds of MB, so the limit only ever grows, and
  /// only for such kernels.
  void reserve_stack(std::size_t bytes);

  /// What `submit` puts in the stream runs after all that earlier calls of this function submitted.
  void one_at_a_time(CUstream stream, const std::function<void()>& submit);

  /// Events are reused, since making one costs more than recording it.
  CUevent take_event(bool timed);
  void return_event(CUevent event, bool timed);

  /// Work has been queued since the last `synchronize`. The driver's free would wait for it.
  [[nodiscard]] bool may_be_busy() const { return busy_ || waiting_ != 0; }
  void note_work() { busy_.store(true, std::memory_order_relaxed); }
  void synchronize();

  Words& words() { return words_; }

 private:
  CUdevice device_;
  std::atomic<CUcontext> handle_ = nullptr;
  std::atomic<std::size_t> stack_bytes_ = 0;
  std::atomic<bool> busy_ = false;
  std::atomic<int> waiting_ = 0;  ///< threads in `synchronize`
  std::mutex stack_mutex_;
  std::mutex turn_mutex_;
  CUevent last_turn_ = nullptr;
  std::mutex events_mutex_;
  std::array<std::vector<CUevent>, 2> spare_events_;
  std::size_t events_made_ = 0;
  Words words_;
};

}  // namespace rukh::device::nvidia
