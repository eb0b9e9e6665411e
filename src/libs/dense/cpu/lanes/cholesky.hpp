// The Cholesky factorisation in lanes. It is left-looking, by tiles that stay in registers.
#pragma once

#include "libs/dense/cpu/lanes/interleave.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

template <class T>
class LaneCholesky {
 public:
  using R = Real<T>;
  static constexpr int kTile = 4 / kParts<T>;

  /// The same element of every matrix.
  struct V {
    Lanes<R> parts[kParts<T>];

    /// Subtracts a conj(b).
    HWY_INLINE void subtract(const V& a, const V& b) {
      parts[0] -= a.parts[0] * b.parts[0];
      if constexpr (kIsComplex<T>) {
        parts[0] -= a.parts[1] * b.parts[1];
        parts[1] -= a.parts[1] * b.parts[0], parts[1] += a.parts[0] * b.parts[1];
      }
    }
  };

  /// The order of L is a multiple of kTile.
  HWY_INLINE explicit LaneCholesky(Matrix<V> l) : l_(l) {}

  /// Returns the lanes that have a pivot that is not positive.
  HWY_INLINE unsigned factor(Lookahead& ahead) {
    const Index tiles = l_.rows / kTile;
    ahead.spread_over(tiles * (tiles + 1) / 2);
    for (Index j = 0; j < l_.rows; j += kTile) {
      ahead.advance(), finish_tile<true>(j, j);
      for (Index i = j + kTile; i < l_.rows; i += kTile) ahead.advance(), finish_tile<false>(i, j);
    }
    return bits_of(failed_);
  }

 private:
  template <bool kOnDiagonal>
  HWY_INLINE void finish_tile(Index top, Index left) {
    const Matrix<V> l = l_, own = l.block(top, left, kTile, kTile), above = l.block(left, left, kTile, kTile);
    V tile[kTile][kTile];
    const auto for_each = [](auto visit) RUKH_INLINE_LAMBDA {
      RUKH_UNROLL for (int j = 0; j < kTile; ++j) {
        RUKH_UNROLL for (int i = kOnDiagonal ? j : 0; i < kTile; ++i) visit(i, j);
      }
    };
    for_each([&](int i, int j) RUKH_INLINE_LAMBDA { tile[i][j] = own(i, j); });
    for (Index k = 0; k < left; ++k)
      for_each([&](int i, int j) RUKH_INLINE_LAMBDA { tile[i][j].subtract(l(top + i, k), l(left + j, k)); });
    for_each([&](int i, int j) RUKH_INLINE_LAMBDA {
      RUKH_UNROLL for (int k = 0; k < j; ++k) tile[i][j].subtract(tile[i][k], kOnDiagonal ? tile[j][k] : above(j, k));
      if (kOnDiagonal && i == j) {
        failed_ |= ~(tile[j][j].parts[0] > 0);
        tile[j][j] = {{__builtin_elementwise_sqrt(tile[j][j].parts[0])}}, reciprocals_[j] = 1 / tile[j][j].parts[0];
      } else {
        RUKH_UNROLL for (Lanes<R>& part : tile[i][j].parts) part *= reciprocals_[j];
      }
    });
    for_each([&](int i, int j) RUKH_INLINE_LAMBDA { own(i, j) = tile[i][j]; });
  }

  Matrix<V> l_;
  Lanes<R> reciprocals_[kTile] = {};  // of the latest tile's diagonal
  LaneMask<R> failed_ = 0;
};

template <class T>
unsigned cholesky_in_lanes(const CholeskyBlock<T>& step, LaneGroup& group) {
  using R = Real<T>;
  using V = LaneCholesky<T>::V;
  const Matrices<R> a = real_parts(step.as);
  const Index n = a.rows, padded = round_up(n, LaneCholesky<T>::kTile), ld = padded + 1;
  const bool by_columns = step.as.row_stride == 1;
  Scratch scratch;
  V* const memory = scratch.take<V>(padded * ld);
  const Matrix<V> l{memory, padded, padded, by_columns ? 1 : ld, by_columns ? ld : 1};
  // Line k of the triangle, which is contiguous in A and in L.
  const auto for_each_line = [&](auto move) RUKH_INLINE_LAMBDA {
    for (Index k = 0; k < n; ++k) {
      const Index j = by_columns ? k : 0;
      move(k * a.row_stride + j * a.col_stride, kParts<T> * (by_columns ? n - k : k + 1), l(k, j).parts);
    }
  };

  const Starts<R> starts(a, group);
  for_each_line([&](Index offset, Index size, Lanes<R>* line)
                    RUKH_INLINE_LAMBDA { starts.gather(offset, size, line); });
  for (Index i = n; i < padded; ++i) {
    for (Index j = 0; j <= i; ++j) l(i, j) = {{R(i == j)}};
  }
  unsigned undone = LaneCholesky<T>(l).factor(group.ahead) & bits_of(group);
  for (Index lane = 0; lane < group.count; ++lane) {
    if (step.is_first)
      step.infos.clear(group.first + lane);
    else if (step.infos.failed(group.first + lane))
      undone |= 1U << lane;
  }
  const unsigned skipped = undone | ~bits_of(group);
  for_each_line([&](Index offset, Index size, Lanes<R>* line)
                    RUKH_INLINE_LAMBDA { starts.scatter(offset, size, line, skipped); });
  return undone;
}

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
