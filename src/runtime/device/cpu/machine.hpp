// What this machine gives the CPU device, and how the RUKH_* settings change that.
#pragma once

#include <cstddef>
#include <string>

#include "abi/image.hpp"
#include "runtime/device/cpu/affinity.hpp"

namespace rukh::device::cpu {

struct Machine {
  std::string processor;
  image::Isa isa;
  Affinity affinity;
  int cores;                 ///< what the affinity mask and the cgroup's quota allow
  std::size_t ram_bytes;     ///< likewise
  int workers;               ///< RUKH_THREADS
  int devices;               ///< RUKH_CPU_DEVICES
  std::size_t device_bytes;  ///< RUKH_CPU_MEMORY
};

/// Read at the first call, which reports a bad setting and fails.
const Machine& machine();

}  // namespace rukh::device::cpu
