// Element-wise steps of algorithms: a loop on the CPU, and a kernel on the GPU.
//
//     for_each(device, extent, [](Index i, Index j, double alpha, auto a) { a(i, j) *= alpha; }, alpha, a);
//
// calls the function once for each element of each problem, in no particular order. It gets each operand as it is for
// that problem: a batch of views becomes one view, a Scalar its value, kProblem the problem's number, and anything else
// stays as it is. A function over vectors takes no j.
#pragma once

#include <bit>

#include "linalg/band.hpp"
#include "linalg/cpu/cpu.hpp"
#include "linalg/nvidia/gpu.hpp"

#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

namespace rukh::linalg {

/// The elements (i, j) of the part `fill` of `count` matrices.
struct Extent {
  Index count, rows, cols = 1;
  Fill fill = Fill::full;

  constexpr bool empty() const { return count <= 0 || rows <= 0 || cols <= 0; }
};

template <class T>
constexpr Extent extent(Vectors<T> x) {
  return {x.count, x.size};
}
template <class T>
constexpr Extent extent(Matrices<T> a, Fill fill = Fill::full) {
  return {a.count, a.rows, a.cols, fill};
}

struct ProblemNumber {
  constexpr Index operator[](Index b) const { return b; }
};
inline constexpr ProblemNumber kProblem;

/// An operand as it is for problem b.
template <class Operand>
RUKH_ANYWHERE auto at_problem(const Operand& operand, Index b) {
  if constexpr (std::is_class_v<Operand> && requires { operand[b]; })
    return operand[b];
  else if constexpr (requires { operand.get(); })
    return operand.get();
  else
    return operand;
}

namespace detail {

template <class Function, class... Bound>
RUKH_ANYWHERE void call_at(const Function& function, Index i, [[maybe_unused]] Index j, const Bound&... operands) {
  if constexpr (std::is_invocable_v<Function, Index, Bound...>)
    function(i, operands...);
  else
    function(i, j, operands...);
}

/// The operands come by value, so that the compiler sees that no store changes them.
template <class Function, class... Bound>
void visit_tile(Function function, Fill fill, Index i0, Index i1, Index j0, Index j1, Bound... operands) {
  for (Index j = j0; j < j1; ++j) {
    const Index end = fill == Fill::upper ? std::min(i1, j + 1) : i1;
    for (Index i = fill == Fill::lower ? std::max(i0, j) : i0; i < end; ++i) call_at(function, i, j, operands...);
  }
}

}  // namespace detail

template <class Function, class... Operands>
void for_each(Cpu& cpu, Extent extent, Function function, Operands... operands) {
  if (extent.empty()) return;
  // A job has about this many elements: some rows of a column, some columns, or some problems.
  constexpr Index kJob = Index{1} << 15;
  const Index rows = std::min(extent.rows, kJob), cols = std::min(extent.cols, kJob / rows);
  const Index problems = std::max<Index>(1, kJob / (rows * cols + 16));
  const Index down = ceil_div(extent.rows, rows), across = ceil_div(extent.cols, cols);
  cpu.parallel_for(down * across * ceil_div(extent.count, problems), [&](Index job) {
    const Index i = job % down * rows, j = job / down % across * cols, first = job / (down * across) * problems;
    for (Index b = first; b < std::min(first + problems, extent.count); ++b) {
      detail::visit_tile(function, extent.fill, i, std::min(i + rows, extent.rows), j, std::min(j + cols, extent.cols),
                         at_problem(operands, b)...);
    }
  });
}

#ifdef __HIP__

/// The largest grid that AMD's and NVIDIA's limits both allow for such blocks. Kernels loop over what lies beyond it.
inline dim3 capped_grid(Index x, Index y = 1, Index z = 1) {
  return dim3(std::min<Index>(x, 1 << 21), std::min<Index>(y, 65535), std::min<Index>(z, 65535));
}

template <class... Parameters>
void launch(Gpu& gpu, void (*kernel)(Parameters...), dim3 grid, dim3 block,
            std::type_identity_t<Parameters>... arguments) {
  void* pointers[] = {&arguments...};
  check(hipLaunchKernel(reinterpret_cast<const void*>(kernel), grid, block, pointers, 0, gpu.stream()));
}

namespace detail {

template <class Function, class... Operands>
__global__ void for_each_kernel(Extent extent, Function function, Operands... operands) {
  for (Index b = Index{blockIdx.z} * blockDim.z + threadIdx.z; b < extent.count; b += Index{gridDim.z} * blockDim.z) {
    [&](const auto... bound) {
      for (Index j = Index{blockIdx.y} * blockDim.y + threadIdx.y; j < extent.cols;
           j += Index{gridDim.y} * blockDim.y) {
#pragma unroll 1
        for (Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x; i < extent.rows;
             i += Index{gridDim.x} * blockDim.x) {
          if (contains(extent.fill, i, j)) call_at(function, i, j, bound...);
        }
      }
    }(at_problem(operands, b)...);
  }
}

/// Spends the 256 threads of a block on rows first, then columns, then problems.
inline dim3 block_for(Extent extent) {
  const unsigned x = std::bit_ceil<unsigned>(std::min<Index>(extent.rows, 256));
  const unsigned y = std::bit_ceil<unsigned>(std::min<Index>(extent.cols, 256 / x));
  return dim3(x, y, std::min<Index>({extent.count, 256 / (x * y), 64}));
}

}  // namespace detail

template <class Function, class... Operands>
void for_each(Gpu& gpu, Extent extent, Function function, Operands... operands) {
  if (extent.empty()) return;
  const dim3 block = detail::block_for(extent);
  // In a large problem each thread takes four elements, which share the cost of binding the operands.
  const Index share = extent.rows * extent.cols >= (1 << 21) ? 4 : 1;
  const bool wide = extent.cols >= share * block.y;
  const dim3 grid = capped_grid(ceil_div(extent.rows, block.x * (wide ? 1 : share)),
                                ceil_div(extent.cols, block.y * (wide ? share : 1)), ceil_div(extent.count, block.z));
  launch(gpu, detail::for_each_kernel<Function, Operands...>, grid, block, extent, function, operands...);
}

#endif

}  // namespace rukh::linalg
