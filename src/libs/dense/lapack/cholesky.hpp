// The Cholesky factorisation A = L L^H, and solves with it. An upper triangle is the lower one of the transpose.
#pragma once

#include "libs/dense/blas/gemm.hpp"
#include "libs/dense/blas/move.hpp"
#include "libs/dense/blas/trsm.hpp"
#include "libs/dense/lapack/steps/cholesky.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg {

/// B := B L^-H
template <class T>
void divide_by_adjoint(Device device, MatricesIn<T> l, Matrices<T> b) {
  trsm(device, Fill::lower, Diagonal::stored, T(1), l.conjugated(), b.transposed());
}

/// A = L L^H in the lower triangle. `infos` gets the order of the first leading minor that is not positive definite.
///
///     [A11    ]   [L11    ] [L11^H L21^H]        factor A11;  L21 = A21 L11^-H;
///     [A21 A22] = [L21 L22] [      L22^H]        factor A22 - L21 L21^H
template <class T>
struct Potrf {
  Matrices<T> a;
  Infos infos;
  bool is_first = true;  ///< so that `infos` is not yet cleared

  bool empty() const { return a.empty(); }

  void operator()(Device device) const {
    const Index n = a.rows;
    if (n <= tuning::kCholeskyLeaf) return device.run(CholeskyBlock<T>{a, infos, is_first});

    const Index n1 = split_point(n, tuning::kCholeskyGrain);
    const Matrices<T> a11 = a.block(0, 0, n1, n1), a21 = a.block(n1, 0, n - n1, n1), a22 = trailing(a, n1);
    Potrf{a11, infos, is_first}(device);
    divide_by_adjoint(device, a11, a21);
    gemm(device, T(-1), a21, a21.adjoint(), T(1), a22, Fill::lower);
    Potrf{a22, infos.trailing(n1), false}(device);
  }
};

template <class T>
void potrf(Device device, Matrices<T> a, Infos infos) {
  a.rows == 0 ? clear(device, infos) : device.run(Potrf<T>{a, infos});
}

/// B := L^-H L^-1 B
template <class T>
void potrs(Device device, MatricesIn<T> l, Matrices<T> b) {
  trsm(device, Fill::lower, Diagonal::stored, T(1), l, b);
  trsm(device, Fill::upper, Diagonal::stored, T(1), l.adjoint(), b);
}

}  // namespace rukh::linalg
