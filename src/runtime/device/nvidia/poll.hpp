// Waiting for something that cannot wake a thread.
#pragma once

#include <algorithm>
#include <thread>

#include "runtime/device/spin.hpp"

namespace rukh::device::nvidia {

/// Spins for a time, and then sleeps between looks: for a sixteenth of the wait so far, up to `longest_sleep`.
template <class Condition>
void poll(Condition holds, Clock::duration spinning, Clock::duration longest_sleep) {
  for (Spin spin(spinning); spin.again();) {
    if (holds()) return;
  }
  for (const auto start = Clock::now() - spinning; !holds();)
    std::this_thread::sleep_for(std::min((Clock::now() - start) / 16, longest_sleep));
}

}  // namespace rukh::device::nvidia
