// What algorithms may ask of a device. The two policies are Cpu (cpu/cpu.hpp) and Gpu (nvidia/gpu.hpp).
//
// Cpu's primitives are called inside a stream task and have finished when they return. Gpu's are called on the user's
// thread and only queue kernels: they never wait, and read no device memory from the host. An algorithm that reads
// operands only through primitives is therefore right on both.
//
// For all primitives:
//  - Operands have the same `count`, and no output is empty. Any of them may be a pointer array.
//  - One stride of each matrix is 1 and the other is not negative. Outputs may be row-major too, except for LU.
//  - What a zero scalar excludes is not read, and may be null, array of pointers and all.
//  - The bits of a result depend on the shapes, the values and the instruction set alone: not on the number of
//    threads, on addresses, or on the size or content of the workspace.
#pragma once

#include <concepts>

#include "linalg/pivots.hpp"
#include "linalg/view.hpp"
#include "linalg/workspace.hpp"

namespace rukh::linalg {

/// Thrown when the runtime refuses a call. The entry points turn it into a status.
struct DeviceError {
  int code;  ///< a hipError_t
};

inline void check(int code) {
  if (code != 0) throw DeviceError{code};
}

template <class Device, class T>
concept Primitives = requires(Device device, Scalar<T> alpha, Scalar<T> beta, Vectors<const T> x, Vectors<T> y,
                              Matrices<const T> a, Matrices<const T> b, Matrices<T> c, Fill fill, Diagonal diagonal,
                              Pivots pivots, Infos infos, Order order, Index n, Workspace workspace) {
  // y := x. Strides may be negative or zero.
  device.copy(x, y);

  // C := alpha A B + beta C in the part `fill` of C, which is square unless that is all of it; a GPU also takes a
  // trapezoid. The rest of C is neither read nor written. A may have no columns. It needs no workspace.
  device.gemm(alpha, a, b, beta, c, fill);

  // Swaps rows i and pivots.get(., i) of C for each i below n. A pivot that lies outside C is skipped.
  device.swap_rows(c, pivots, n, order);

  // C := alpha A^-1 C, where A is the triangle `fill` of a matrix of order at most Device::kTrsmBlock.
  device.trsm_block(fill, diagonal, alpha, a, c);

  // P C = L U for a C of at most Device::kPanelWidth columns and any number of rows, as LAPACK's getf2 does it: the
  // pivot is the first entry of the greatest abs1, a zero pivot is reported to `infos` and divides nothing, and NaN
  // still gives pivots within range.
  device.getrf_panel(c, pivots, infos);

  // Whole routines, for any size, with the schedule that suits the device. trsm_recursive (blas/trsm.hpp) and
  // getrf_recursive (lapack/getrf.hpp) are the default and a building block. getrf writes every info, zeros too.
  device.trsm(fill, diagonal, alpha, a, c);
  device.getrf(c, pivots, infos, workspace);

  // The bytes that getrf needs for (rows, cols, count). It gets those, or getrf_workspace_floor if that is more.
  { device.template getrf_workspace<T>(n, n, n) } -> std::same_as<std::size_t>;
};

/// Where a recursive algorithm cuts a dimension n > block: near the middle, at a multiple of `block`.
constexpr Index split_point(Index n, Index block) { return round_up(n / 2, block); }

}  // namespace rukh::linalg
