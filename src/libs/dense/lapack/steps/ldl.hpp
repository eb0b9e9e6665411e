// A panel of the factorisation P A P^T = L D L^T of a symmetric matrix, with Bunch and Kaufman's pivoting (1977).
#pragma once

#include "libs/dense/lapack/steps/arithmetic.hpp"

namespace rukh::linalg {

/// Factors the columns of A's lower triangle from `begin` to `end`, or one further if a 2 x 2 pivot lies across the
/// end. What remains to be factored is then A - L W^T from row and column `end` on, where W = L D.
///
/// A column is brought up to date only when it is looked at. As in LAPACK, swaps leave A's earlier columns alone.
template <class T>
struct LdlPanel {
  Matrices<T> as, ls, ws;  ///< L and W have A's rows, and end - begin + 1 columns
  Vectors<int> pivots;
  Vectors<int> done;  ///< the columns that are factored
  Infos infos;
  Index begin, end;
  bool mirrored;  ///< A is an upper triangle in reverse, by whose numbering ties are broken and positions stored

  Teamwork effort() const { return {as.count, (as.rows - begin) * std::min<Index>(ls.cols, 16) + 1}; }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    using R = Real<T>;
    constexpr R kAlpha = 0.6403882032022076;  // (1 + sqrt 17) / 8, which bounds the growth best
    const Matrix<T> a = as[b], l = ls[b], w = ws[b];
    const Index n = a.rows;
    const auto position = [&](Index i) { return mirrored ? n - 1 - i : i; };
    Index k = begin == 0 ? 0 : done[b][0];
    if (begin == 0 && team.leader()) infos.clear(b);
    team.each(n - begin, l.cols, [&](Index i, Index j) { l(begin + i, j) = w(begin + i, j) = T(0); });

    for (Index c = 0; k < end;) {
      // Column j, up to date, goes to column `to` of W. Returns its largest element off the diagonal.
      const auto fetch = [&](Index j, Index to) {
        team.each(n - k, [&](Index i) { w(k + i, to) = k + i >= j ? a(k + i, j) : a(j, k + i); });
        team.product(&w(k, to), T(-1), l.block(k, 0, n - k, c), w.block(j, 0, 1, c).transposed(), true);
        team.sync();
        const R diagonal = abs1(w(j, to));
        const auto size = [&](Index i) { return Largest<R>::of(k + i == j ? 0 : abs1(w(k + i, to)), position(k + i)); };
        return std::pair(diagonal, team.sum(n - k, size));
      };
      const auto [own, below] = fetch(k, c);
      Index pivot = k, width = 1;
      if (!(own > 0) && (below.size == 0 || own != 0)) {
        if (team.leader()) infos.report(b, position(k));
      } else if (own < kAlpha * below.size) {
        const Index r = position(below.key);
        const auto [other, beside] = fetch(r, c + 1);
        if (!(own >= kAlpha * below.size * (below.size / beside.size))) {
          pivot = r;
          if (other >= kAlpha * beside.size)
            team.each(n - k, [&](Index i) { w(k + i, c) = w(k + i, c + 1); });
          else
            width = 2;
        }
      }

      if (const Index last = k + width - 1; pivot != last) {
        team.each(std::max(n - last, c + width), [&](Index step) {
          const Index i = last + step;
          if (i == pivot) a(i, i) = a(last, last);
          if (i > last && i != pivot && i < n) (i < pivot ? a(pivot, i) : a(i, pivot)) = a(i, last);
          if (step < c + width) std::swap(l(last, step), l(pivot, step)), std::swap(w(last, step), w(pivot, step));
        });
      }
      if (team.leader()) pivots[b][k] = pivots[b][k + width - 1] = (width == 1 ? 1 : -1) * (position(pivot) + 1);
      eliminate(team, a.block(k, k, n - k, width), l.block(k, c, n - k, width), w.block(k, c, n - k, width));
      k += width, c += width;
    }
    if (k > end) team.each(w.cols, [&](Index j) { w(end, j) = T(0); });
    if (team.leader()) done[b][0] = k;
  }

 private:
  /// L := W D^-1 below D, which is the top square of W. Both go to A.
  template <class Team>
  static RUKH_ANYWHERE void eliminate(Team team, Matrix<T> a, Matrix<T> l, Matrix<T> w) {
    const T d11 = w(0, 0);
    if (a.cols == 1) {
      return team.each(a.rows,
                       [=](Index i) { a(i, 0) = i == 0 ? d11 : l(i, 0) = d11 == T(0) ? w(i, 0) : w(i, 0) / d11; });
    }
    // D is divided by its off-diagonal element, which is its largest.
    const T d21 = w(1, 0), p = d11 / d21, q = w(1, 1) / d21, scale = T(1) / (p * q - T(1));
    team.each(a.rows, [=](Index i) {
      a(i, 0) = i < 2 ? w(i, 0) : l(i, 0) = scale * ((q * w(i, 0) - w(i, 1)) / d21);
      if (i > 0) a(i, 1) = i < 2 ? w(i, 1) : l(i, 1) = scale * ((p * w(i, 1) - w(i, 0)) / d21);
    });
  }
};

}  // namespace rukh::linalg
