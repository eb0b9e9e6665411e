// The cores on which the CPU device's workers may run.
#pragma once

#include <sched.h>

#include <array>

namespace rukh::device::cpu {

struct Affinity {
  /// The calling thread's. If OpenMP has been told to bind threads, it is what the process had before that.
  static Affinity of_process();

  [[nodiscard]] int count() const { return CPU_COUNT_S(sizeof mask, mask.data()); }
  void give_to_this_thread() const { sched_setaffinity(0, sizeof mask, mask.data()); }

  std::array<cpu_set_t, 8> mask;
};

}  // namespace rukh::device::cpu
