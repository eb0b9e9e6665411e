// Memory in which an algorithm rewrites a block as an operand that gemm can take. It is not the user's workspace, so
// routines that need none in ROCm never fail for lack of it.
#pragma once

#include <memory>

#include "libs/base/device.hpp"
#include "libs/base/gpu.hpp"
#include "libs/base/parallel.hpp"

namespace rukh::linalg {

/// The most room that one problem may ask for.
inline constexpr Index kStagingBytes = Gpu::kStagingBytes;

/// Calls `work(first, count, staging)` on consecutive groups of problems, with room for `elements` of T for each.
/// Calls do not nest.
template <class T, class Work>
void in_staged_groups(Device device, Index problems, Index elements, Work work) {
  constexpr Index kCacheBytes = 1 << 20;
  Gpu* const gpu = device.gpu();
  const Index group = std::clamp<Index>((gpu ? kStagingBytes : kCacheBytes) / sizeof(T) / elements, 1, problems);
  cpu::run_jobs(gpu ? 1 : library::worker_count(), ceil_div(problems, group), [&](Index g, int) {
    const auto own = gpu ? nullptr : std::make_unique_for_overwrite<T[]>(group * elements);
    work(g * group, std::min(group, problems - g * group), gpu ? static_cast<T*>(gpu->staging()) : own.get());
  });
}

}  // namespace rukh::linalg
