// A stream's writes of a word, and its waits for one.
#pragma once

#include "runtime/device/nvidia/driver.hpp"
#include "runtime/device/work.hpp"

namespace rukh::device::nvidia {

/// The driver's own operations leave the GPU free, so they come first. They have no mask and refuse managed memory,
/// which holds the small allocations. A kernel of one thread does the rest. The context is current.
class Words {
 public:
  /// Before there is any work, for which the driver would wait. A failure shows when a kernel is needed.
  void load();
  [[nodiscard]] bool lacks_compiler() const { return loaded_ == kNoCompiler; }

  void write(const WriteValue& write, CUstream stream);
  void wait(const WaitValue& wait, CUstream stream);

 private:
  Result loaded_ = kSuccess;
  CUfunction write_ = nullptr;
  CUfunction wait_ = nullptr;
};

}  // namespace rukh::device::nvidia
