// The LU factorisation with partial pivoting, and solves with it. Each device has its own Getrf and SwapRows.
#pragma once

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

/// B := A^-1 B = U^-1 L^-1 P B, where `lu` holds the factors of P A. Without pivots P is the identity.
template <class T>
void getrs(Device device, MatricesIn<T> lu, Pivots pivots, Matrices<T> b) {
  if (pivots) device.run(SwapRows<T>{b, pivots, b.rows, Order::forward});
  trsm(device, Fill::lower, Diagonal::unit, T(1), lu, b);
  trsm(device, Fill::upper, Diagonal::stored, T(1), lu, b);
}

/// B := A^-T B = P^T L^-T U^-T B, where `lu` is the transposed view of those factors; likewise for the adjoint.
template <class T>
void getrs_transposed(Device device, MatricesIn<T> lu, Pivots pivots, Matrices<T> b) {
  trsm(device, Fill::lower, Diagonal::stored, T(1), lu, b);
  trsm(device, Fill::upper, Diagonal::unit, T(1), lu, b);
  if (pivots) device.run(SwapRows<T>{b, pivots, b.rows, Order::backward});
}

}  // namespace rukh::linalg
