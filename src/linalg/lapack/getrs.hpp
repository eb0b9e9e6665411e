// Solves with an LU factorisation.
#pragma once

#include "linalg/primitives.hpp"

namespace rukh::linalg {

/// B := A^-1 B = U^-1 L^-1 P B, where `lu` holds the factors of P A.
template <class Device, class T>
void getrs(Device& device, MatricesIn<T> lu, Pivots pivots, Matrices<T> b) {
  device.swap_rows(b, pivots, b.rows, Order::forward);
  device.trsm(Fill::lower, Diagonal::unit, T(1), lu, b);
  device.trsm(Fill::upper, Diagonal::stored, T(1), lu, b);
}

/// B := A^-T B = P^T L^-T U^-T B, where `lu` is the transposed view of those factors; likewise for the adjoint.
template <class Device, class T>
void getrs_transposed(Device& device, MatricesIn<T> lu, Pivots pivots, Matrices<T> b) {
  device.trsm(Fill::lower, Diagonal::stored, T(1), lu, b);
  device.trsm(Fill::upper, Diagonal::unit, T(1), lu, b);
  device.swap_rows(b, pivots, b.rows, Order::backward);
}

}  // namespace rukh::linalg
