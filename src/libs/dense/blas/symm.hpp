// Products with a symmetric or Hermitian matrix.
#pragma once

#include "libs/base/staging.hpp"
#include "libs/dense/blas/gemm.hpp"
#include "libs/dense/blas/halves.hpp"
#include "libs/dense/blas/move.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg {

/// C := alpha A B + beta C, where the triangle `fill` stands for A.
///
/// It halves A, so that gemm does the off-diagonal blocks in place. A small diagonal block is written out whole, and
/// then gemm does that too.
template <class T>
struct Symm {
  Fill fill;
  bool hermitian;
  Scalar<T> alpha;
  Matrices<const T> a, b;
  Scalar<T> beta;
  Matrices<T> c;

  bool empty() const { return c.empty(); }

  void operator()(Device device) const {
    static_assert(tuning::kSymmBlock * tuning::kSymmBlock * sizeof(T) <= kStagingBytes);
    const Index n = a.rows;
    if (n <= tuning::kSymmBlock) {
      return in_staged_groups<T>(device, c.count, n * n, [&](Index first, Index count, T* staging) {
        const auto whole = Matrices<T>::packed(staging, count, n, n);
        copy(device, a.problems(first, count), whole, {fill, hermitian ? Shape::hermitian : Shape::symmetric}, alpha);
        gemm(device, alpha, whole, b.problems(first, count), beta, c.problems(first, count));
      });
    }
    const Halves h(fill, n, tuning::kSymmBlock);
    device.run(Symm{fill, hermitian, alpha, h.a11(a), h.rows1(b), beta, h.rows1(c)});
    device.run(Symm{fill, hermitian, alpha, h.a22(a), h.rows2(b), beta, h.rows2(c)});
    gemm(device, alpha, hermitian ? h.a21(a).adjoint() : h.a21(a).transposed(), h.rows2(b), T(1), h.rows1(c));
    gemm(device, alpha, h.a21(a), h.rows1(b), T(1), h.rows2(c));
  }
};

}  // namespace rukh::linalg
