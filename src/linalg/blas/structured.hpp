// Level 3 with a symmetric, Hermitian or triangular matrix. Each halves the matrix, so that gemm does the off-diagonal
// blocks in place; a small diagonal block is written out whole, and then gemm does that too. The CPU has its own symm
// and trmm, which see to the structure as they pack.
#pragma once

#include "linalg/blas/matrix.hpp"
#include "linalg/cpu/blas.hpp"
#include "linalg/halves.hpp"
#include "linalg/staging.hpp"

namespace rukh::linalg {

/// C := alpha A B + beta C for a symmetric or Hermitian A.
template <class T>
void symm(Gpu& gpu, Structure structure, Fill fill, Scalar<T> alpha, MatricesIn<T> a, MatricesIn<T> b, ScalarIn<T> beta,
          Matrices<T> c) {
  constexpr Index kBlock = 1024;
  static_assert(kBlock * kBlock * sizeof(T) <= Gpu::kStagingBytes);
  const Index n = a.rows;
  if (n <= kBlock) {
    return in_staged_groups<T>(gpu, c.count, n * n, [&](Index first, Index count, T* staging) {
      const auto whole = Matrices<T>::packed(staging, count, n, n);
      expand(gpu, structure, fill, a.problems(first, count), whole, alpha);
      gpu.gemm(alpha, whole, b.problems(first, count), beta, c.problems(first, count));
    });
  }
  const Halves h(fill, n, kBlock);
  const MatricesIn<T> a12 = structure == Structure::hermitian ? h.a21(a).adjoint() : h.a21(a).transposed();
  symm(gpu, structure, fill, alpha, h.a11(a), h.rows1(b), beta, h.rows1(c));
  symm(gpu, structure, fill, alpha, h.a22(a), h.rows2(b), beta, h.rows2(c));
  gpu.gemm(alpha, a12, h.rows2(b), T(1), h.rows1(c));
  gpu.gemm(alpha, h.a21(a), h.rows1(b), T(1), h.rows2(c));
}

template <class T>
void symm(Cpu& /*cpu*/, Structure structure, Fill fill, Scalar<T> alpha, MatricesIn<T> a, MatricesIn<T> b,
          ScalarIn<T> beta, Matrices<T> c) {
  cpu::symm(fill, structure == Structure::hermitian, alpha.get(), a, b, beta.get(), c);
}

constexpr Structure triangular(Diagonal diagonal) {
  return diagonal == Diagonal::unit ? Structure::unit_triangular : Structure::triangular;
}

/// C := alpha A B for a triangular A. C may be B: each half of B is overwritten only after its last use.
template <class T>
void trmm(Gpu& gpu, Fill fill, Diagonal diagonal, Scalar<T> alpha, MatricesIn<T> a, MatricesIn<T> b, Matrices<T> c) {
  constexpr Index kBlock = 512;  // half of the work on such a block is on zeros
  const Index n = a.rows;
  if (n > kBlock) {
    const Halves h(fill, n, kBlock);
    trmm(gpu, fill, diagonal, alpha, h.a22(a), h.rows2(b), h.rows2(c));
    gpu.gemm(alpha, h.a21(a), h.rows1(b), T(1), h.rows2(c));
    return trmm(gpu, fill, diagonal, alpha, h.a11(a), h.rows1(b), h.rows1(c));
  }
  // Arrays of pointers may hide that C is B, which is then read from a copy.
  const bool apart = b.start.data && c.start.data && b.start.data != c.start.data;
  const Index room = Gpu::kStagingBytes / sizeof(T) / n - n,
              width = apart ? 0 : ceil_div(c.cols, ceil_div(c.cols, room));
  in_staged_groups<T>(gpu, c.count, n * (n + width), [&](Index first, Index count, T* staging) {
    const auto whole = Matrices<T>::packed(staging, count, n, n);
    expand(gpu, triangular(diagonal), fill, a.problems(first, count), whole, alpha);
    if (apart) return gpu.gemm(alpha, whole, b.problems(first, count), T(0), c.problems(first, count));
    for (Index j = 0; j < c.cols; j += width) {
      const auto part = b.problems(first, count).col_range(j, std::min(width, c.cols - j));
      const auto kept = packed_like(part, staging + count * n * n);
      copy(gpu, part, kept, alpha);
      gpu.gemm(alpha, whole, kept, T(0), c.problems(first, count).col_range(j, part.cols));
    }
  });
}

template <class T>
void trmm(Cpu& /*cpu*/, Fill fill, Diagonal diagonal, Scalar<T> alpha, MatricesIn<T> a, MatricesIn<T> b,
          Matrices<T> c) {
  cpu::trmm(fill, diagonal, alpha.get(), a, b, c);
}

/// A := A^-1, for a triangular A whose other triangle is zero and whose diagonal is stored.
///
///     [A11    ]^-1   [ A11^-1                   ]
///     [A21 A22]    = [-A22^-1 A21 A11^-1  A22^-1]
template <class Device, class T>
void trtri(Device& device, Fill fill, Matrices<T> a) {
  constexpr Index kBlock = 128;
  const Index n = a.rows;
  if (n <= kBlock) {
    return in_staged_groups<T>(device, a.count, n * n, [&](Index first, Index count, T* staging) {
      const auto inverse = Matrices<T>::packed(staging, count, n, n), part = a.problems(first, count);
      for_each(device, extent(inverse), [](Index i, Index j, Matrix<T> x) { x(i, j) = T(i == j ? 1 : 0); }, inverse);
      device.trsm(fill, Diagonal::stored, T(1), part, inverse);
      copy(device, inverse, part, T(1), fill);
    });
  }
  const Halves h(fill, n, kBlock);
  device.trsm(fill, Diagonal::stored, T(-1), h.a22(a), h.a21(a));
  device.trsm(flipped(fill), Diagonal::stored, T(1), h.a11(a).transposed(), h.a21(a).transposed());
  trtri(device, fill, h.a11(a));
  trtri(device, fill, h.a22(a));
}

/// Drops the imaginary part of C's diagonal, unless alpha = 0 and beta = 1 leave C alone.
template <class Device, class T>
void make_diagonal_real(Device& device, Scalar<T> alpha, Scalar<T> beta, Matrices<T> cs) {
  const auto step = [](Index i, T p, T q, Matrix<T> c) {
    if (p != T(0) || q != T(1)) c(i, i).im = 0;
  };
  for_each(device, {cs.count, cs.rows}, step, alpha, beta, cs);
}

}  // namespace rukh::linalg
