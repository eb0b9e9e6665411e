// What AMD's barriers, waits and hints mean for the order of accesses.
#pragma once

#include "compiler/devicelib/primitives.hpp"

namespace rukh::ordering {

/// AMD's compiler takes the clocks and the hints to its scheduler for writes to any memory. So a loop that holds one
/// loads again in each round, and programs that wait rely on that.
inline void forget_memory() { __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "singlethread"); }

inline u64 time_of(u64 reading) {
  forget_memory();
  return reading;
}

/// A wait for one of the hardware's counters of the wave's unfinished accesses.
inline void finish_accesses() { __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront"); }

inline void synchronise_block() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __rukh_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

}  // namespace rukh::ordering
