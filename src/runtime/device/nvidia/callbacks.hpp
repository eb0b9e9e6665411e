// A stream's host functions. The driver runs all of them on one thread, where one that blocks would hold up those of
// other streams. So that thread only hands each to one of Rukh's, and the stream waits for a word that is set after it.
#pragma once

#include <mutex>

#include "runtime/device/nvidia/gpu.hpp"

namespace rukh::device::nvidia {

class Callbacks {
 public:
  /// The primary context is current.
  void submit(Callback&& callback, Gpu& gpu, CUstream stream);

 private:
  std::mutex mutex_;
  Scratch::Loan finished_;  ///< the number of the latest that has returned
  std::uint32_t submitted_ = 0;
};

}  // namespace rukh::device::nvidia
