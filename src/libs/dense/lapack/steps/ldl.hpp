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

  /// One block of a GPU goes down a long column a few rows at a time, so a few hundred rows already repay several.
  Teamwork effort() const {
    const Index rows = as.rows - begin;
    return {as.count, rows * std::clamp<Index>(rows / 2, 16, 128) + 1};
  }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    using R = Real<T>;
    constexpr R kAlpha = 0.6403882032022076;  // (1 + sqrt 17) / 8, which bounds the growth best
    const Matrix<T> a = as[b], l = ls[b], w = ws[b];
    const Index n = a.rows;
    const auto position = [last = mirrored ? n - 1 : 0, step = mirrored ? -1 : 1](Index i) {
      return int(last) + step * int(i);
    };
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
        const auto size = [=](Index i) {
          const R own = abs1(column[k + i]);
          return Largest<R>::of(k + i == j ? 0 : own, position(k + i));
        };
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
            team.each(n - k, [to = &w(k, c), from = &w(k, c + 1)](Index i) { to[i] = from[i]; });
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
    team.each(n - end, l.cols - c, [&](Index i, Index j) { l(end + i, c + j) = w(end + i, c + j) = T(0); });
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
      const Divisor<T> pivot(d11 == T(0) ? T(1) : d11);
      return team.each(rows, 1, [=](Index i, Index) { a_x[i] = l_x[i] = pivot.divide(x[i]); });
    }
    // D is divided by its off-diagonal element, which is its largest.
    const T d21 = w(1, 0), d22 = w(1, 1), p = d11 / d21, q = d22 / d21, scale = T(1) / (p * q - T(1));
    if (team.leader()) a(0, 0) = d11, a(1, 0) = d21, a(1, 1) = d22;
    const T* const y = &w(2, 1);
    T *const a_y = &a(2, 1), *const l_y = &l(2, 1);
    const Divisor<T> pivot(d21);
    team.each(rows, 2, [=](Index i, Index j) {
      const T own = (j == 0 ? x : y)[i], other = (j == 0 ? y : x)[i];
      (j == 0 ? a_x : a_y)[i] = (j == 0 ? l_x : l_y)[i] = scale * pivot.divide((j == 0 ? q : p) * own - other);
    });
  }
};

}  // namespace rukh::linalg
