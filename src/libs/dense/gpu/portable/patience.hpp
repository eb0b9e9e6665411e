// The time limit of a kernel that waits for another block.
#pragma once

#include <cstdint>

namespace rukh::linalg::gpu {

/// Ends the kernel with a fault rather than let it wait for ever.
class Patience {
 public:
  /// Follows each look in vain.
  [[gnu::always_inline]] __attribute__((device)) void wait() {
    if (++looks_ % kLooks != 0) return;
    const std::uint64_t now = __builtin_readsteadycounter();  // in nanoseconds
    if (looks_ == kLooks) start_ = now;
    if (now - start_ > kMostNanoseconds) __builtin_trap();
  }

 private:
  static constexpr unsigned kLooks = 1024;
  static constexpr std::uint64_t kMostNanoseconds = 30'000'000'000;

  unsigned looks_ = 0;
  std::uint64_t start_ = 0;
};

}  // namespace rukh::linalg::gpu
