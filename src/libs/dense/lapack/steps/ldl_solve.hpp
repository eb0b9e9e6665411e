// The steps that solve with the factors of an indefinite matrix, as LAPACK stores them:
//
//     A = (P_1 L_1 P_2 L_2 ...) D (P_1 L_1 P_2 L_2 ...)^T
//
// Each P swaps two rows, each L eliminates one or two columns, and D has blocks of that width. An upper triangle is the
// mirror image, which starts at the last column.
#pragma once

#include "libs/dense/lapack/steps/ldl.hpp"

namespace rukh::linalg {

template <class T>
struct LdlFactors {
  /// One P, L and block of D, in the matrix's own numbering.
  struct Block {
    Index first, width;  ///< its columns
    Index row, other;    ///< the rows that P swaps
    Index rest, size;    ///< the first of the rows that L changes, and their number
  };

  Fill fill;
  Matrices<const T> as;
  Pivots pivots;

  /// The block that follows `done` columns or, going backward, the one that ends there. Bad pivots stay in range.
  RUKH_ANYWHERE Block block(Index b, Index done, Order order) const {
    const Index n = as.rows, k = order == Order::forward ? done : done - 1;
    const Index stored = pivots.get(b, fill == Fill::lower ? k : n - 1 - k) + 1;
    const Index width = stored < 0 && (order == Order::forward ? n - done : done) > 1 ? 2 : 1;
    const Index end = order == Order::forward ? done + width : done;
    const Index other = std::clamp<Index>(stored < 0 ? -(stored + 1) : stored - 1, 0, n - 1);
    if (fill == Fill::lower) return {end - width, width, end - 1, other, end, n - end};
    return {n - end, width, n - end, other, 0, n - end};
  }

  /// X := D^-1 X for the block that starts at column k.
  RUKH_ANYWHERE void divide(Index b, Index k, Index width, Matrix<T> x) const {
    const Matrix<const T> a = as[b];
    if (width == 1) {
      const Divisor<T> pivot(a(k, k));
      for (Index j = 0; j < x.cols; ++j) x(k, j) = pivot.divide(x(k, j));
      return;
    }
    const LdlBlock<T> d(a(k, k), fill == Fill::lower ? a(k + 1, k) : a(k, k + 1), a(k + 1, k + 1));
    for (Index j = 0; j < x.cols; ++j) {
      const T first = x(k, j), second = x(k + 1, j);
      x(k, j) = d.solve(0, first, second), x(k + 1, j) = d.solve(1, second, first);
    }
  }
};

/// B := A^-1 B, one factor after another. That suits only a few columns of B.
template <class T>
struct LdlSubstitute {
  LdlFactors<T> factors;
  Matrices<T> bs;

  Teamwork effort() const { return {bs.count, bs.rows * bs.cols}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Matrix<const T> a = factors.as[b];
    const Index n = a.rows;
    // On the CPU, the columns share each visit to a factor.
    const Index together = Team::kWarp > 1 ? 1 : bs.cols;
    team.split(bs.cols / together, 2 * n * n, [&](Team part, Index first) {
      const Matrix<T> x{&bs[b](0, first), n, Team::kWarp > 1 ? 1 : together, 1, bs.col_stride};
      const auto swap = [&](const auto& block) {
        part.once([&] {
          for (Index j = 0; j < x.cols; ++j) std::swap(x(block.row, j), x(block.other, j));
        });
      };
      // Calls visit(k, j) for each column k of the block, and each column j of X.
      const auto for_each = [&](const auto& block, const auto& visit) {
        for (Index k = block.first; k < block.first + block.width; ++k) {
          for (Index j = 0; j < x.cols; ++j) visit(k, j);
        }
      };
      for (Index done = 0; done < n;) {
        const auto block = factors.block(b, done, Order::forward);
        swap(block);
        for_each(block,
                 [&](Index k, Index j) { part.axpy(block.size, -x(k, j), &a(block.rest, k), &x(block.rest, j)); });
        part.once([&] { factors.divide(b, block.first, block.width, x); });
        done += block.width;
      }
      // A dot product conjugates its first vector, so the way back is taken by the conjugate of X.
      const auto conjugate = [&] {
        for (Index j = 0; kIsComplex<T> && j < x.cols; ++j)
          part.each(n, [y = &x(0, j)](Index i) { y[i] = conj(y[i]); });
      };
      conjugate();
      for (Index done = n; done > 0;) {
        const auto block = factors.block(b, done, Order::backward);
        for_each(block, [&](Index k, Index j) {
          const T sum = part.dot(block.size, &a(block.rest, k), &x(block.rest, j));
          if (part.leader()) x(k, j) -= sum;
        });
        swap(block);
        done -= block.width;
      }
      conjugate();
    });
  }
};

/// Moves all the swaps to the front, so that P^T A P = L D L^T with one unit triangle L, which a Trsm can take.
template <class T>
struct UnravelLdl {
  LdlFactors<T> factors;
  Matrices<T> ls;
  Vectors<int> swaps;   ///< the 1-based row that each row is swapped with
  Vectors<int> widths;  ///< of the block of D that starts at each column, or 0

  Teamwork effort() const { return {ls.count, ls.rows * ls.cols}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const Matrix<const T> a = factors.as[b];
    const Index n = a.rows;
    int *const swap = swaps[b].data, *const width = widths[b].data;
    team.each(n, [=](Index i) { swap[i] = i + 1, width[i] = 0; });
    team.once([&] {
      for (Index done = 0; done < n;) {
        const auto block = factors.block(b, done, Order::forward);
        swap[block.row] = block.other + 1, width[block.first] = block.width;
        done += block.width;
      }
    });
    team.spread(n, 2 * n, [=, l = ls[b], lower = factors.fill == Fill::lower](Index j) {
      const Index first = width[j] > 0 ? j : j - 1, end = first + width[first];
      T* const column = &l(0, j);
      const Index from = lower ? end : 0, to = lower ? n : first;
      for (Index i = first; i < end; ++i) column[i] = T(0);
      for (Index i = from; i < to; ++i) column[i] = a(i, j);
      for (Index step = from; step < to; ++step) {
        const Index i = lower ? step : to - 1 - step;
        if (swap[i] != i + 1) std::swap(column[i], column[swap[i] - 1]);
      }
    });
  }
};

/// B := D^-1 B, given UnravelLdl's widths.
template <class T>
struct DivideByBlocks {
  LdlFactors<T> factors;
  Vectors<const int> widths;
  Matrices<T> bs;
  Index together;  ///< the columns that a thread takes through one block

  Elementwise effort() const { return {bs.count, bs.rows * ceil_div(bs.cols, together), 2 * together}; }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    team.each(bs.rows, ceil_div(bs.cols, together), [&, width = widths[b], x = bs[b]](Index i, Index strip) {
      const Index j = strip * together;
      if (width[i] > 0) factors.divide(b, i, width[i], x.block(0, j, x.rows, std::min(together, x.cols - j)));
    });
  }
};

}  // namespace rukh::linalg
