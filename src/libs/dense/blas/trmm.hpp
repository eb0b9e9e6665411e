// Products with a triangular matrix.
#pragma once

#include "libs/base/staging.hpp"
#include "libs/dense/blas/gemm.hpp"
#include "libs/dense/blas/halves.hpp"
#include "libs/dense/blas/move.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg {

/// Recursive halving, with `blocks` as for trsm_by_halves, but with `multiply` in place of `solve`. Each half of B is
/// overwritten only after its last use.
template <class Blocks, class T, class A, class C>
void trmm_by_halves(const Blocks& blocks, Fill fill, Diagonal diagonal, Scalar<T> alpha, A a, A b, C c) {
  if (blocks.takes(c)) return blocks.multiply(fill, diagonal, alpha, a, b, c);
  const Halves h(fill, a.rows, Blocks::kGrain);
  trmm_by_halves(blocks, fill, diagonal, alpha, h.a22(a), h.rows2(b), h.rows2(c));
  blocks.gemm(alpha, h.a21(a), h.rows1(b), Scalar<T>(1), h.rows2(c));
  trmm_by_halves(blocks, fill, diagonal, alpha, h.a11(a), h.rows1(b), h.rows1(c));
}

/// Follows C := alpha A B for a triangle that is written out with its zeros. Those carry an infinity or a NaN of B to
/// rows that it has no part in, so each element that has become NaN is computed again without them.
template <class T>
struct RedoNans {
  Fill fill;
  Scalar<T> alpha;
  Matrices<const T> as, bs;
  Matrices<T> cs;

  Elementwise effort() const { return elementwise(cs); }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index problem) const {
    const Matrix<T> c = cs[problem];
    const bool by_rows = c.row_stride != 1;
    team.each(by_rows ? c.cols : c.rows, by_rows ? c.rows : c.cols, [&](Index i, Index j) {
      if (by_rows) std::swap(i, j);
      if (!__builtin_isnan(abs1(c(i, j)))) return;
      const Matrix<const T> a = as[problem], b = bs[problem];
      T sum = 0;
      for (Index k = fill == Fill::lower ? 0 : i; k < (fill == Fill::lower ? i + 1 : a.cols); ++k)
        sum += a(i, k) * b(k, j);
      c(i, j) = alpha.get() * sum;
    });
  }
};

/// C := alpha A B, where A is the triangle `fill`. C may be B, and is stored in the same order.
///
/// gemm does the off-diagonal blocks in place. A small diagonal block is written out whole, and gemm does that too.
template <class T>
struct Trmm {
  Fill fill;
  Diagonal diagonal;
  Scalar<T> alpha;
  Matrices<const T> a, b;
  Matrices<T> c;

  bool empty() const { return c.empty(); }

  void operator()(Device device) const {
    // Arrays of pointers may hide that C is B, which is then read from a copy.
    const Blocks blocks{device, b.start.data && c.start.data && b.start.data != c.start.data};
    if (!blocks.takes(c) && blocks.apart && c.count == 1) return by_levels(blocks);
    trmm_by_halves(blocks, fill, diagonal, alpha, a, b, c);
  }

 private:
  struct Blocks {
    static constexpr Index kGrain = tuning::kTrmmBlock;
    Device device;
    bool apart;  ///< C is known not to be B

    static bool takes(Matrices<T> c) { return c.rows <= kGrain; }

    void gemm(Scalar<T> alpha, Matrices<const T> a, Matrices<const T> b, Scalar<T> beta, Matrices<T> c) const {
      linalg::gemm(device, alpha, a, b, beta, c);
    }

    void multiply(Fill fill, Diagonal diagonal, Scalar<T> alpha, Matrices<const T> a, Matrices<const T> b,
                  Matrices<T> c) const {
      const Index n = a.rows, room = kStagingBytes / sizeof(T) / n - n;
      const Index width = apart ? c.cols : ceil_div(c.cols, ceil_div(c.cols, room));
      in_staged_groups<T>(device, c.count, n * (apart ? n : n + width), [&](Index first, Index count, T* staging) {
        const auto whole = Matrices<T>::packed(staging, count, n, n);
        copy(device, a.problems(first, count), whole, Shape::of_triangle(fill, diagonal), alpha);
        for (Index j = 0; j < c.cols; j += width) {
          const auto given = b.problems(first, count).col_range(j, std::min(width, c.cols - j));
          const auto kept = packed_like(given, staging + count * n * n);
          if (!apart) copy(device, given, kept, {}, alpha);
          const Matrices<const T> from = apart ? given : kept;
          const Matrices<T> to = c.problems(first, count).col_range(j, given.cols);
          gemm(alpha, whole, from, T(0), to);
          device.run(RedoNans<T>{fill, alpha, whole, from, to});
        }
      });
    }
  };

  /// For one problem whose C is not B. The order of the steps is then free, so all those of one size make a batch.
  void by_levels(const Blocks& blocks) const {
    const Index n = a.rows;
    on_diagonal_blocks(tuning::kTrmmBatchBlock, 0, n, [&](auto part) {
      blocks.multiply(fill, diagonal, alpha, part(a), part(b, true), part(c, true));
    });
    for (Index half = tuning::kTrmmBatchBlock; half < n; half *= 2) {
      on_diagonal_blocks(2 * half, half, n, [&](auto part) {
        const Halves h(fill, part(a).rows, half);
        blocks.gemm(alpha, h.a21(part(a)), h.rows1(part(b, true)), T(1), h.rows2(part(c, true)));
      });
    }
  }
};

/// For a stored diagonal. It takes no workspace, and would run even on a device that only measures.
template <class T>
void trmm(const Device& device, Fill fill, ScalarIn<T> alpha, MatricesIn<T> a, MatricesIn<T> b, Matrices<T> c) {
  if (!device.only_measures()) device.run(Trmm<T>{fill, Diagonal::stored, alpha, a, b, c});
}

}  // namespace rukh::linalg
