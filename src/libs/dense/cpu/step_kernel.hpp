// A step's general form on the CPU's teams. Only the files that instantiate it include this, since their compiler flags
// decide the bits of its results.
#pragma once

#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/lapack/all_steps.hpp"

namespace rukh::linalg::cpu {

template <class Step>
void run_kernel(const Step& step) {
  run_teams(step.effort(), &step,
            [](const void* own, auto team, Index t) -> void { (*static_cast<const Step*>(own))(team, t); });
}

}  // namespace rukh::linalg::cpu

#define RUKH_CPU_KERNEL(...) template void run_kernel(const __VA_ARGS__&);
