// Says which kernel, block and thread made an access that the operating system refused.
#pragma once

#include <string>

namespace rukh::device::cpu {

/// A thread of the CPU, while it runs blocks.
class Suspect {
 public:
  /// Such as "kernel k, block (1, 0, 0), thread (5, 0, 0)".
  [[nodiscard]] virtual std::string whereabouts() const = 0;

  static inline thread_local constinit const Suspect* current = nullptr;

 protected:
  ~Suspect() = default;
};

/// From the first call on. A handler that the program already has still gets every signal.
void watch_for_faults();

}  // namespace rukh::device::cpu
