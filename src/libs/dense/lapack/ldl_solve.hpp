// Solves with the factors of a symmetric matrix that need not be definite.
#pragma once

#include "libs/dense/lapack/lu.hpp"
#include "libs/dense/lapack/steps/ldl_solve.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg {

/// B := A^-1 B = P L^-T D^-1 L^-1 P^T B
template <class T>
void sytrs(Device device, LdlFactors<T> factors, Matrices<T> b) {
  if (b.cols <= tuning::kSubstitutedColumns(device)) return device.run(LdlSubstitute<T>{factors, b});
  const bool lower = factors.fill == Fill::lower;
  const Matrices<T> l = device.matrices<T>(b.rows, b.rows);
  const Vectors<int> swaps = device.vectors<int>(b.rows), widths = device.vectors<int>(b.rows);
  device.run(UnravelLdl<T>{factors, l, swaps, widths});
  device.run(SwapRows<T>{b, as_pivots(swaps), b.rows, lower ? Order::forward : Order::backward});
  trsm(device, factors.fill, Diagonal::unit, T(1), l, b);
  device.run(DivideByBlocks<T>{factors, widths, b, std::min(b.cols, tuning::kDividedColumns(device))});
  trsm(device, flipped(factors.fill), Diagonal::unit, T(1), l.transposed(), b);
  device.run(SwapRows<T>{b, as_pivots(swaps), b.rows, lower ? Order::backward : Order::forward});
}

}  // namespace rukh::linalg
