// The LU factorisation with partial pivoting, and solves with it. Each device has its own Getrf and SwapRows.
#pragma once

#include "libs/dense/blas/move.hpp"
#include "libs/dense/blas/trsm.hpp"

namespace rukh::linalg {

/// P A = L U in place, for a column-major A. As in LAPACK, the pivot is the first entry of the greatest abs1, a zero
/// pivot is reported to `infos` and divides nothing, and NaN still gives pivots within range.
template <class T>
struct Getrf {
  Matrices<T> a;
  Pivots pivots;
  Infos infos;
  bool clear_infos;          ///< or else they keep a breakdown of an earlier block
  Workspace workspace = {};  ///< of any size; `getrf_workspace` is enough for full speed

  bool empty() const { return a.empty(); }
};

/// As much as programs written for rocSOLVER expect: one panel of up to 512 rows for each matrix, and at most 64 MiB.
template <class T>
constexpr Index getrf_workspace(Matrices<T> a) {
  const double elements = static_cast<double>(std::min({a.rows, a.cols, Index{512}})) * a.cols * a.count;
  return round_up(static_cast<Index>(std::min(elements * sizeof(T), 64.0 * 1024 * 1024)), Workspace::kAlignment);
}

/// Swaps rows i and pivots.get(., i) of A for each i from `first` up to `end`. A pivot that lies outside A is skipped.
/// A is column-major or row-major.
template <class T>
struct SwapRows {
  Matrices<T> a;
  Pivots pivots;
  Index end;
  Order order;
  Index first = 0;

  bool empty() const { return a.empty() || end <= first; }
};

/// B := A^-1 B = U^-1 L^-1 P B for a plain B, where `lu` holds the factors of P A. Without pivots P is the identity.
/// If `lu` is the `transposed` view of those factors, B := A^-T B = P^T L^-T U^-T B; likewise for the adjoint.
template <class T>
struct Getrs {
  Matrices<const T> lu;
  Pivots pivots;
  Matrices<T> b;
  bool transposed = false;

  bool empty() const { return b.empty(); }

  void operator()(Device device) const {
    if (pivots && !transposed) device.run(SwapRows<T>{b, pivots, b.rows, Order::forward});
    trsm(device, Fill::lower, transposed ? Diagonal::stored : Diagonal::unit, T(1), lu, b);
    trsm(device, Fill::upper, transposed ? Diagonal::unit : Diagonal::stored, T(1), lu, b);
    if (pivots && transposed) device.run(SwapRows<T>{b, pivots, b.rows, Order::backward});
  }
};

template <class T>
void getrs(Device device, MatricesIn<T> lu, Pivots pivots, Matrices<T> b) {
  device.run(Getrs<T>{lu, pivots, b});
}

/// X := A^-1 B by `solve`, for the problems whose factorisation has not broken down. X may be B.
template <class T>
struct SolveUnlessFailed {
  void (*solve)(Device device, Matrices<const T> factors, Pivots pivots, Matrices<T> b);
  Matrices<const T> factors;
  Pivots pivots;
  Infos infos;
  Matrices<T> b, x;

  bool empty() const { return x.empty(); }

  void operator()(Device device) const {
    const Matrices<T> y = copy_of(device, b);
    solve(device, factors, pivots, y);
    device.run(Copy<T>{y, x, {}, infos});
  }
};

}  // namespace rukh::linalg
