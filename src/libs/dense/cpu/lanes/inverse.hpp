// Inverses in lanes, in place and from the right, as in cpu/inverse.cpp.
#pragma once

#include <numeric>

#include "libs/dense/cpu/lanes/interleave.hpp"
#include "libs/dense/cpu/simd/lanewise.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

/// Sets the group's `infos` by the zeros on the diagonal. Returns a bit for each lane that has one, or no problem.
template <class T>
HWY_INLINE unsigned find_singular(Matrix<Abreast<T>> x, Index order, Infos infos, const LaneGroup& group) {
  for (Index lane = 0; lane < group.count; ++lane) infos.clear(group.first + lane);
  unsigned singular = ~bits_of(group);
  for (Index j = 0; j < order; ++j) {
    const auto is_zero = hn::Or(hn::Abs(x(j, j).re()), hn::Abs(x(j, j).im())) == hn::Zero(Tag<T>());
    if (hn::AllFalse(Tag<T>(), is_zero)) continue;
    std::uint8_t bytes[8] = {};
    hn::StoreMaskBits(Tag<T>(), is_zero, bytes);
    const unsigned found = std::bit_cast<std::uint64_t>(bytes) & ~singular;
    for (unsigned left = found; left != 0; left &= left - 1) infos.set(group.first + std::countr_zero(left), j);
    singular |= found;
  }
  return singular;
}

/// U := U^-1 in the upper triangle.
template <class T>
HWY_INLINE void invert_upper(Matrix<Abreast<T>> u, Diagonal diagonal) {
  const Abreast<T> one = Abreast<T>::all(T(1));
  for (Index j = 0; j < u.cols; ++j) u(j, j) = diagonal == Diagonal::unit ? one : Divisor<T>(u(j, j)).divide(one);
  for (Index j = 1; j < u.cols; ++j) {
    const Abreast<T> factor = -u(j, j);
    for (Index i = 0; i < j; ++i) {
      Abreast<T> sum = u(i, i) * u(i, j);
      for (Index k = i + 1; k < j; ++k) sum.add_product(u(i, k), u(k, j));
      u(i, j) = sum * factor;
    }
  }
}

template <class T>
HWY_INLINE Lanes<Real<T>>* lanes_at(Abreast<T>& x) {
  return reinterpret_cast<Lanes<Real<T>>*>(&x);
}

template <class T>
unsigned trtri_in_lanes(const Trtri<T>& step, LaneGroup& group) {
  const Matrices<T> a = step.a;
  const Index n = a.rows, unit = step.diagonal == Diagonal::unit;
  Scratch scratch;
  const Matrix<Abreast<T>> l = abreast_like<T>(a, scratch);
  Lanewise<T>(a.start, group.first, group.first + group.count).get(a, l);
  const unsigned skipped = find_singular(l, unit ? 0 : n, step.infos, group);
  invert_upper(l.transposed(), step.diagonal);

  // Each line of the triangle is contiguous in A and in L.
  const Starts<Real<T>> starts(real_parts(a), group);
  for (Index k = unit; k < n; ++k) {
    const Index j = l.row_stride == 1 ? k - unit : 0, size = l.row_stride == 1 ? n - k : k + 1 - unit;
    starts.scatter(kParts<T> * (k * a.row_stride + j * a.col_stride), kParts<T> * size, lanes_at(l(k, j)), skipped);
  }
  return 0;
}

template <class T>
unsigned getri_in_lanes(const Getri<T>& step, LaneGroup& group) {
  constexpr Index kWidth = kLanes<Real<T>>;
  const Index n = step.c.rows;
  Scratch scratch;
  const Matrix<Abreast<T>> x = abreast_like(step.lu, scratch);
  Lanewise<T>(step.lu.start, group.first, group.first + group.count).get(step.lu, x);
  const unsigned skipped = find_singular(x, n, step.infos, group);
  invert_upper(x, Diagonal::stored);
  for (Index j = n - 2; j >= 0; --j) {
    Abreast<T> l[kMostLaneOrder];
    for (Index k = j + 1; k < n; ++k) l[k] = -std::exchange(x(k, j), Abreast<T>::all(T(0)));
    // The last row stands in for any that are missing.
    constexpr int kRows = 4 / kParts<T>;
    for (Index top = 0; top < n; top += kRows) {
      Abreast<T>*rows[kRows], sums[kRows];
      RUKH_UNROLL for (int r = 0; r < kRows; ++r) rows[r] = x.data + std::min(top + r, n - 1), sums[r] = rows[r][j * n];
      for (Index k = n - 1; k > j; --k) {
        RUKH_UNROLL for (int r = 0; r < kRows; ++r) sums[r].add_product(rows[r][k * n], l[k]);
      }
      RUKH_UNROLL for (int r = 0; r < kRows; ++r) rows[r][j * n] = sums[r];
    }
  }

  // The swaps send each column to another place in each lane.
  int places[kMostLaneOrder][kWidth];
  for (int j = 0; j < n; ++j) std::fill_n(places[j], kWidth, j);
  for (Index lane = 0; step.pivots && lane < group.count; ++lane) {
    const Pivots pivots = step.pivots.from(group.first + lane);
    for (Index j = 0; j < n; ++j) {
      const Index other = pivots.get(0, j);
      std::swap(places[j][lane], places[other >= 0 && other < n ? other : j][lane]);
    }
  }
  const Matrices<Real<T>> c = real_parts(step.c);
  const Starts<Real<T>> starts(c, group);
  for (Index j = 0; j < n; ++j) {
    Starts<Real<T>> columns = starts;
    for (Index lane = 0; lane < kWidth; ++lane) columns.of[lane] += places[j][lane] * c.col_stride;
    columns.scatter(0, kParts<T> * n, lanes_at(x(0, j)), skipped);
  }
  return 0;
}

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
