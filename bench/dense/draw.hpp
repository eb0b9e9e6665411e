// Draws the cases of a sweep.
#pragma once

#include "dense/problem.hpp"
#include "harness/sweep.hpp"

namespace rukh::bench {

/// The routines take turns, in a random order. Only cases that are `wanted` count. Throws if the sweep names a family
/// that does not exist, or if nothing can be drawn.
std::vector<Case> draw_cases(const Sweep& sweep, bool gpu, bool (*wanted)(const Case&));

}  // namespace rukh::bench
