// Queues a HIP kernel on a handle's stream.
#pragma once

#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <bit>

#include "libs/base/gpu.hpp"
#include "libs/base/scalar.hpp"
#include "libs/base/status.hpp"

namespace rukh::linalg::gpu {

/// The least power of two that is no less than `wanted`, held to the range from `least` to `most`.
inline unsigned power_of_two(Index wanted, Index most, Index least = 1) {
  return std::bit_ceil<unsigned>(std::clamp(wanted, least, most));
}

/// The largest grid that AMD's and NVIDIA's limits both allow for blocks of up to 512 threads.
inline dim3 capped_grid(Index x, Index y = 1, Index z = 1) {
  return dim3(std::min<Index>(x, 1 << 21), std::min<Index>(y, 65535), std::min<Index>(z, 65535));
}

inline void launch_kernel(Gpu& gpu, const void* kernel, dim3 grid, dim3 block, void** arguments,
                          std::size_t shared_bytes = 0, bool cooperative = false) {
  if (!gpu.due({kernel})) return;
  check(cooperative ? hipLaunchCooperativeKernel(kernel, grid, block, arguments, shared_bytes, gpu.stream())
                    : hipLaunchKernel(kernel, grid, block, arguments, shared_bytes, gpu.stream()));
}

template <class... Parameters>
void launch(Gpu& gpu, void (*kernel)(Parameters...), dim3 grid, dim3 block,
            std::type_identity_t<Parameters>... arguments) {
  void* pointers[] = {&arguments...};
  launch_kernel(gpu, reinterpret_cast<const void*>(kernel), grid, block, pointers);
}

}  // namespace rukh::linalg::gpu
