// Solves with the factors of a symmetric matrix that need not be definite.
#pragma once

#include "libs/dense/lapack/lu.hpp"
#include "libs/dense/lapack/steps/ldl_solve.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg {

/// B := A^-1 B = P L^-T D^-1 L^-1 P^T B
template <class T>
void sytrs(Device device, LdlFactors<T> factors, Matrices<T> b) {
  if (b.rows == 1) return trsm(device, factors.fill, Diagonal::stored, T(1), factors.as, b);
  if (b.cols <= tuning::kSubstitutedColumns(device)) return device.run(LdlSubstitute<T>{factors, b});
  const bool lower = factors.fill == Fill::lower;
  const Matrices<T> l = device.matrices<T>(b.rows, b.rows);
  const Vectors<int> swaps = device.vectors<int>(b.rows), widths = device.vectors<int>(b.rows);
  device.run(UnravelLdl<T>{factors, l, swaps, widths});
  // All five steps go along the rows, so a few long ones are made contiguous.
  const bool turns = b.rows <= tuning::kTurnedRows(device);
  const Matrices<T> x = turns ? copy_of(device, b.transposed()).transposed() : b;
  device.run(SwapRows<T>{x, as_pivots(swaps), b.rows, lower ? Order::forward : Order::backward});
  trsm(device, factors.fill, Diagonal::unit, T(1), l, x);
  device.run(DivideByBlocks<T>{factors, widths, x, std::min(b.cols, tuning::kDividedColumns(device))});
  trsm(device, flipped(factors.fill), Diagonal::unit, T(1), l.transposed(), x);
  device.run(SwapRows<T>{x, as_pivots(swaps), b.rows, lower ? Order::backward : Order::forward});
  if (turns) copy(device, x, b);
}

}  // namespace rukh::linalg
