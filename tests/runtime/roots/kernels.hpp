// The kernels of the roots' tests, and the root that a test is built for.
#pragma once

#include <hip/hip_runtime_api.h>

inline constexpr bool kIs7 = HIP_VERSION_MAJOR >= 7;

/// Each thread stores 1 at `x`.
__global__ void store_one(int* x);

/// Thread 5 of each block asserts that `value` is 0.
__global__ void assert_zero(int value);

/// The last block stores at `x` before it sets `*flag`. The others wait for that flag.
__global__ void wait_for_last(int* x, volatile int* flag);

/// The last block stores at `x`, and then the grid meets.
__global__ void meet_after_store(int* x);
