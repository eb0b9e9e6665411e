// A strand that has a stack of its own. fibers.cpp schedules them, and a debugger reads them.
#pragma once

#include "compiler/devicelib/cpu/strand.hpp"

namespace rukh::schedule {

struct Scheduler;

struct Fiber : Strand {
  Scheduler* scheduler;
  void* stack_pointer;  ///< while it waits; null before it starts and after it ends
  u32* position;  ///< the numbers of the calls that it is inside, and then of the place where it waits; null at first
  u32 depth;
  Meeting meeting;
  u32 value;
  u32 source;
  u64 result;
};

}  // namespace rukh::schedule
