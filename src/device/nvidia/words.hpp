// A stream's writes of a word, and its waits for one.
#pragma once

#include <mutex>

#include "device/nvidia/driver.hpp"
#include "device/work.hpp"

namespace rukh::device::nvidia {

/// The driver's own operations leave the GPU free, so they come first. They have no mask and refuse managed memory,
/// which holds the small allocations. A kernel of one thread does the rest. The context is current.
class Words {
 public:
  void write(const WriteValue& write, CUstream stream);
  void wait(const WaitValue& wait, CUstream stream);

 private:
  void load();

  std::mutex mutex_;
  CUfunction write_ = nullptr;
  CUfunction wait_ = nullptr;
};

}  // namespace rukh::device::nvidia
