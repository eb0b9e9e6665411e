// Memory in which an algorithm rewrites a block as an operand that gemm can take. It is not the user's workspace, so
// routines that need none in rocBLAS never fail for lack of it.
#pragma once

#include <memory>

#include "linalg/cpu/cpu.hpp"
#include "linalg/nvidia/gpu.hpp"

namespace rukh::linalg {

/// Matrices of the shape of `a` at `data`, without gaps, and row-major if `a` is.
template <class T, class U>
Matrices<T> packed_like(Matrices<U> a, T* data) {
  return a.row_stride == 1 ? Matrices<T>::packed(data, a.count, a.rows, a.cols)
                           : Matrices<T>::packed(data, a.count, a.cols, a.rows).transposed();
}

/// Calls `work(first, count, staging)` on consecutive groups of problems, with room for `elements` of T for each.
/// The room for one problem is at most Gpu::kStagingBytes. Calls do not nest.
template <class T, class Device, class Work>
void in_staged_groups(Device& device, Index problems, Index elements, Work work) {
  constexpr bool kOnCpu = std::is_same_v<Device, Cpu>;
  constexpr Index kRoom = (kOnCpu ? Index{1} << 20 : Gpu::kStagingBytes) / sizeof(T);  // on the CPU, a cache's worth
  const Index group = std::clamp<Index>(kRoom / elements, 1, problems);
  const auto serve = [&](Index g, T* staging) { work(g * group, std::min(group, problems - g * group), staging); };
  if constexpr (kOnCpu) {
    device.parallel_for(ceil_div(problems, group),
                        [&](Index g) { serve(g, std::make_unique_for_overwrite<T[]>(group * elements).get()); });
  } else {
    for (Index g = 0; g * group < problems; ++g) serve(g, static_cast<T*>(device.staging()));
  }
}

}  // namespace rukh::linalg
