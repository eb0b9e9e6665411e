// The inverse of a triangular matrix, without workspace.
#pragma once

#include "libs/base/staging.hpp"
#include "libs/dense/blas/move.hpp"
#include "libs/dense/blas/trmm.hpp"
#include "libs/dense/blas/trsm.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg {

/// invert_triangle for an X that is not A, which a device may do in fewer steps.
template <class T>
struct InvertTriangle {
  Fill fill;
  Diagonal diagonal;
  Matrices<const T> a;
  Matrices<T> x;

  bool empty() const { return x.empty(); }
};

/// X := A^-1, for the triangle `fill`. X is stored in the same order as A. It holds the identity, or if `in_place` it
/// is A, with zeros in the other triangle.
///
///     [A11    ]^-1   [X11    ]        X21 = -A22^-1 A21 X11
///     [A21 A22]    = [X21 X22]
template <class T>
void invert_triangle(Device device, Fill fill, Diagonal diagonal, MatricesIn<T> a, Matrices<T> x, bool in_place) {
  const Index n = a.rows, block = tuning::kTrtriBlock(device);
  if (n <= block) {
    if (!in_place) return trsm(device, fill, diagonal, T(1), a, x);
    return in_staged_groups<T>(device, a.count, n * n, [&](Index first, Index count, T* staging) {
      const auto inverse = Matrices<T>::packed(staging, count, n, n);
      set_identity(device, inverse);
      trsm(device, fill, diagonal, T(1), a.problems(first, count), inverse);
      copy(device, inverse, x.problems(first, count), {fill});
    });
  }
  if (!in_place && device.tries(InvertTriangle<T>{fill, diagonal, a, x})) return;
  const Halves h(fill, n, block);
  invert_triangle(device, fill, diagonal, h.a11(a), h.a11(x), in_place);
  trmm(device, flipped(fill), T(-1), h.a11(x).transposed(), h.a21(a).transposed(), h.a21(x).transposed());
  trsm(device, fill, diagonal, T(1), h.a22(a), h.a21(x));
  invert_triangle(device, fill, diagonal, h.a22(a), h.a22(x), in_place);
}

}  // namespace rukh::linalg
