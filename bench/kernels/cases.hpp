// The benchmark's cases: for each, a job and the result that it must give.
#pragma once

#include <span>

#include "kernels/backend.hpp"

namespace rukh::bench {

struct KernelCase {
  Job job;  ///< Its first array is the result.
  std::variant<std::vector<int>, std::vector<float>> expected;
  double tolerance = 0;  ///< An element may be off by this much, times one plus its size.
  double outliers = 0;   ///< The share of elements that may be off by more, where rounding decides a branch.
};

struct CaseMaker {
  const char* name;
  KernelCase (*make)(int shrink);  ///< `shrink` divides the work: 1 or 4.
};

std::span<const CaseMaker> kernel_cases();

}  // namespace rukh::bench
