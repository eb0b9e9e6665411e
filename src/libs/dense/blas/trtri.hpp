// The inverse of a triangular matrix, in place and without workspace.
#pragma once

#include "libs/base/staging.hpp"
#include "libs/dense/blas/move.hpp"
#include "libs/dense/blas/trsm.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg {

/// A := A^-1, for a triangular A whose other triangle is zero and whose diagonal is stored.
///
///     [A11    ]^-1   [ A11^-1                   ]
///     [A21 A22]    = [-A22^-1 A21 A11^-1  A22^-1]
template <class T>
void invert_in_place(Device device, Fill fill, Matrices<T> a) {
  const Index n = a.rows;
  if (n <= tuning::kTrtriBlock) {
    return in_staged_groups<T>(device, a.count, n * n, [&](Index first, Index count, T* staging) {
      const auto inverse = Matrices<T>::packed(staging, count, n, n), part = a.problems(first, count);
      set_identity(device, inverse);
      trsm(device, fill, Diagonal::stored, T(1), part, inverse);
      copy(device, inverse, part, {fill});
    });
  }
  const Halves h(fill, n, tuning::kTrtriBlock);
  trsm(device, fill, Diagonal::stored, T(-1), h.a22(a), h.a21(a));
  trsm(device, flipped(fill), Diagonal::stored, T(1), h.a11(a).transposed(), h.a21(a).transposed());
  invert_in_place(device, fill, h.a11(a));
  invert_in_place(device, fill, h.a22(a));
}

}  // namespace rukh::linalg
