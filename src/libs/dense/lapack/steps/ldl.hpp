// A panel of the factorisation P A P^T = L D L^T of a symmetric matrix, with Bunch and Kaufman's pivoting (1977).
#pragma once

#include "libs/dense/lapack/steps/arithmetic.hpp"

namespace rukh::linalg {

/// What becomes the next pivot.
enum class LdlPivot : std::uint8_t {
  none,   ///< the column is zero, or not a number
  own,    ///< its own diagonal element
  other,  ///< that in the row of its largest element
  both,   ///< the 2 x 2 block of those
};

/// From the sizes of a column's diagonal element and of its largest other one. `look()` gives the same pair for the
/// column whose number is that element's row.
template <class R, class Look>
[[gnu::always_inline]] RUKH_ANYWHERE inline LdlPivot choose_ldl_pivot(R own, R below, Look look) {
  constexpr R kAlpha = 0.6403882032022076;  // (1 + sqrt 17) / 8, which bounds the growth best
  if (!(own > 0) && (below == 0 || own != 0)) return LdlPivot::none;
  if (!(own < kAlpha * below)) return LdlPivot::own;
  const auto [other, beside] = look();
  if (own >= kAlpha * below * (below / beside)) return LdlPivot::own;
  return other >= kAlpha * beside ? LdlPivot::other : LdlPivot::both;
}

/// A block of D, ready to divide by. One of order 2 is first divided by its off-diagonal element, which is its largest,
/// and so becomes [p 1; 1 q].
template <class T>
struct LdlBlock {
  Divisor<T> divisor;
  T p = 0, q = 0, scale = 0;

  /// A zero divides nothing.
  RUKH_ANYWHERE explicit LdlBlock(T d11) : divisor(d11 == T(0) ? T(1) : d11) {}
  RUKH_ANYWHERE LdlBlock(T d11, T d21, T d22)
      : divisor(d21), p(divisor.divide(d11)), q(divisor.divide(d22)), scale(T(1) / (p * q - T(1))) {}

  /// Element k of D^-1 x for a block of order 2, from that element of x and the other.
  constexpr T solve(Index k, T own, T other) const { return scale * divisor.divide((k == 0 ? q : p) * own - other); }
};

/// Factors the columns of A's lower triangle from `begin` to `end`, or one further if a 2 x 2 pivot lies across the
/// end. What remains to be factored is then A - L W^T from row and column `end` on, where W = L D.
///
/// A column is brought up to date only when it is looked at. As in LAPACK, swaps leave A's earlier columns alone.
///
/// A device takes the last tuning::kLdlRest columns together, in any view, and without L and W.
template <class T>
struct LdlPanel {
  Matrices<T> as, ls, ws;  ///< L and W have A's rows, and end - begin + 1 columns
  Vectors<int> pivots;
  Vectors<int> done;  ///< the columns that are factored
  Infos infos;
  Index begin, end;
  bool mirrored;  ///< A is an upper triangle in reverse, by whose numbering ties are broken and positions stored

  /// One block of a GPU goes down a long column a few rows at a time, so a few hundred rows already repay several.
  Teamwork effort() const {
    const Index rows = as.rows - begin;
    return {as.count, rows * std::clamp<Index>(rows / 2, 16, 128) + 1};
  }

  /// The number that row i has in the stored matrix, and the reverse.
  constexpr int position(Index i) const { return mirrored ? int(as.rows - 1) - int(i) : int(i); }
  /// The last row of the pivot of this width at column k has been swapped with row `pivot`.
  RUKH_ANYWHERE void record(Index b, Index k, Index width, Index pivot) const {
    pivots[b][k] = pivots[b][k + width - 1] = (width == 1 ? 1 : -1) * (position(pivot) + 1);
  }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    using R = Real<T>;
    const Matrix<T> a = as[b], l = ls[b], w = ws[b];
    const Index n = a.rows;
    Index k = begin == 0 ? 0 : done[b][0];
    if (begin == 0 && team.leader()) infos.clear(b);

    Index c = 0;
    while (k < end) {
      // Column j, up to date, goes to column `to` of W. Returns its largest element off the diagonal.
      const auto fetch = [&](Index j, Index to) {
        T* const column = &w(0, to);
        if (j > k) team.each(j - k, [=](Index i) { column[k + i] = a(j, k + i); });
        team.each(n - j, [=, from = &a(j, j)](Index i) { column[j + i] = from[i]; });
        team.product(column + k, T(-1), l.block(k, 0, n - k, c), w.block(j, 0, 1, c).transposed(), true);
        team.sync();
        const R diagonal = abs1(w(j, to));
        if constexpr (requires { team.largest(n, column, j, mirrored); }) {
          const Largest<R> most = team.largest(n - k, column + k, j - k, mirrored);
          return std::pair(diagonal, Largest<R>{most.size, position(k + most.key)});
        } else {
          const auto size = [=, origin = position(k), direction = mirrored ? -1 : 1](Index i) {
            const R own = abs1(column[k + i]);
            return Largest<R>::of(k + i == j ? 0 : own, origin + direction * int(i));
          };
          return std::pair(diagonal, team.sum(n - k, size));
        }
      };
      const auto [own, below] = fetch(k, c);
      const Index r = position(below.key);
      const LdlPivot kind = choose_ldl_pivot(own, below.size, [&] {
        const auto [other, beside] = fetch(r, c + 1);
        return std::pair(other, beside.size);
      });
      if (kind == LdlPivot::none && team.leader()) infos.report(b, position(k));
      if (kind == LdlPivot::other) team.each(n - k, [to = &w(k, c), from = &w(k, c + 1)](Index i) { to[i] = from[i]; });
      const Index width = kind == LdlPivot::both ? 2 : 1;
      const Index pivot = kind == LdlPivot::other || kind == LdlPivot::both ? r : k;

      if (const Index last = k + width - 1; pivot != last) {
        team.ranges(std::max(n - last, c + width), [=](Index first, Index stop) {
          const T* const from = &a(0, last);
          T* const to = &a(0, pivot);
          if (first == 0) to[pivot] = from[last];
          for (Index i = last + std::max<Index>(first, 1); i < std::min(last + stop, pivot); ++i) a(pivot, i) = from[i];
          for (Index i = std::max(last + first, pivot + 1); i < std::min(last + stop, n); ++i) to[i] = from[i];
          for (Index j = first; j < std::min(stop, c + width); ++j)
            std::swap(l(last, j), l(pivot, j)), std::swap(w(last, j), w(pivot, j));
        });
      }
      if (team.leader()) record(b, k, width, pivot);
      eliminate(team, a.block(k, k, n - k, width), l.block(k, c, n - k, width), w.block(k, c, n - k, width));
      k += width, c += width;
    }
    if (end < n)
      team.each(n - end, l.cols - c,
                [=, top = end](Index i, Index j) { l(top + i, c + j) = w(top + i, c + j) = T(0); });
    if (k > end) team.each(c, [&](Index j) { l(end, j) = w(end, j) = T(0); });
    if (team.leader()) done[b][0] = k;
  }

 private:
  /// L := W D^-1 below D, which is the top square of W. Both go to A.
  template <class Team>
  static RUKH_ANYWHERE void eliminate(Team team, Matrix<T> a, Matrix<T> l, Matrix<T> w) {
    const Index rows = a.rows - a.cols;
    const T d11 = w(0, 0), *const x = &w(a.cols, 0);
    T *const a_x = &a(a.cols, 0), *const l_x = &l(a.cols, 0);
    if (a.cols == 1) {
      if (team.leader()) a(0, 0) = d11;
      const Divisor<T> pivot = LdlBlock<T>(d11).divisor;
      return team.each(rows, 1, [=](Index i, Index) { a_x[i] = l_x[i] = pivot.divide(x[i]); });
    }
    const T d21 = w(1, 0), d22 = w(1, 1);
    if (team.leader()) a(0, 0) = d11, a(1, 0) = d21, a(1, 1) = d22;
    const T* const y = &w(2, 1);
    T *const a_y = &a(2, 1), *const l_y = &l(2, 1);
    team.each(rows, 2, [=, d = LdlBlock<T>(d11, d21, d22)](Index i, Index j) {
      (j == 0 ? a_x : a_y)[i] = (j == 0 ? l_x : l_y)[i] = d.solve(j, (j == 0 ? x : y)[i], (j == 0 ? y : x)[i]);
    });
  }
};

}  // namespace rukh::linalg
