// LU of several tiny matrices at once, one in each lane.
//
// The matrices are interleaved, so that a vector holds the same entry of all of them. The textbook algorithm then runs
// on vectors with no shuffle and no idle lane, and the long chain from one pivot to the next is paid once for the
// group. Only the row swaps differ between lanes.
#pragma once

#include "libs/dense/cpu/simd/move.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

/// One entry of every matrix in the group.
template <class T>
struct Entries {
  using V = Vec<T>;
  V part[kParts<T>];

  HWY_INLINE V size() const {
    if constexpr (kIsComplex<T>) return hn::Abs(part[0]) + hn::Abs(part[1]);
    return hn::Abs(part[0]);
  }
  HWY_INLINE void scale(V by) { RUKH_UNROLL for (V& v : part) v *= by; }
  HWY_INLINE Entries times(const Entries& b) const {
    if constexpr (kIsComplex<T>)
      return {{hn::NegMulAdd(part[1], b.part[1], part[0] * b.part[0]),
               hn::MulAdd(part[1], b.part[0], part[0] * b.part[1])}};
    else
      return {{part[0] * b.part[0]}};
  }
  HWY_INLINE void subtract_product(const Entries& a, const Entries& b) {
    part[0] = hn::NegMulAdd(a.part[0], b.part[0], part[0]);
    if constexpr (kIsComplex<T>) {
      part[0] = hn::MulAdd(a.part[1], b.part[1], part[0]);
      part[1] = hn::NegMulAdd(a.part[1], b.part[0], hn::NegMulAdd(a.part[0], b.part[1], part[1]));
    }
  }
  HWY_INLINE Entries reciprocal() const {
    const V one = splat(Real<T>(1));
    if constexpr (kIsComplex<T>) {  // Smith's division
      const auto flat = hn::Abs(part[0]) >= hn::Abs(part[1]);
      const V large = hn::IfThenElse(flat, part[0], part[1]), small = hn::IfThenElse(flat, part[1], part[0]);
      const V ratio = small / large, inverse = one / hn::MulAdd(small, ratio, large), less = ratio * inverse;
      return {{hn::IfThenElse(flat, inverse, less), hn::Neg(hn::IfThenElse(flat, less, inverse))}};
    } else {
      return {{one / part[0]}};
    }
  }
  HWY_INLINE void replace(hn::Mask<Tag<T>> where, const Entries& with) {
    RUKH_UNROLL for (int p = 0; p < kParts<T>; ++p) part[p] = hn::IfThenElse(where, with.part[p], part[p]);
  }
};

template <class T>
class GroupLu {
 public:
  /// Columns are factored kBlock at a time, so that the rest of the matrix is read and written once for each block.
  static constexpr Index kBlock = 4;

  HWY_INLINE GroupLu(Group<T>& group, T* work, Lookahead& ahead)
      : group_(group), a_(reinterpret_cast<E*>(work)), m_(group.rows), n_(group.cols), ahead_(ahead) {}

  HWY_INLINE void run() {
    const Index steps = std::min(m_, n_);
    ahead_.spread_over(steps + steps * (2 * n_ - steps) / (4 * kBlock) - steps / 4);
    std::fill_n(group_.zero_pivot, kSize, kNoZeroPivot);
    for_each_column([](Index size, auto matrix, auto entry)
                        RUKH_INLINE_LAMBDA { transpose<R>(kSize, size, matrix, entry); });
    for (Index first = 0; first < steps; first += kBlock) {
      // A short block is the last, and what lies to its right is factored with it.
      const bool whole = first + kBlock <= steps;
      const Index end = whole ? first + kBlock : n_;
      for (Index j = first; j < std::min(end, steps); ++j) eliminate(j, end);
      if (whole) update_right(first);
    }
    for_each_column([](Index size, auto matrix, auto entry)
                        RUKH_INLINE_LAMBDA { transpose<R>(size, kSize, entry, matrix); });
  }

 private:
  using R = Real<T>;
  using E = Entries<T>;
  static constexpr Index kSize = kLanes<R>;

  HWY_INLINE E* column(Index j) const { return a_ + j * m_; }

  /// Dense matrices count as one long column.
  template <class Move>
  HWY_INLINE void for_each_column(Move move) {
    const bool dense = group_.ld == m_;
    for (Index j = 0; j < (dense ? 1 : n_); ++j) {
      R* const entries = reinterpret_cast<R*>(column(j));
      R* columns[kSize];
      RUKH_UNROLL for (int lane = 0; lane < kSize; ++lane) columns[lane] = reals(group_.matrices[lane] + j * group_.ld);
      move((dense ? m_ * n_ : m_) * kParts<T>, &columns[0], Runs<R>{entries, kSize});
    }
  }

  /// Chooses the pivots of step j, and swaps them into row j, across the whole matrix.
  HWY_INLINE E swap_pivots(Index j) {
    const E* const c = column(j);
    E pivot = c[j];
    Vec<T> largest = pivot.size(), where = splat<R>(j), row = where;
    for (Index i = j + 1; i < m_; ++i) {
      row += splat<R>(1);
      const Vec<T> size = c[i].size();
      const auto larger = size > largest;
      largest = hn::Max(size, largest);  // x86 gives the second operand if either is NaN
      where = hn::IfThenElse(larger, row, where);
      pivot.replace(larger, c[i]);
    }
    const hn::Rebind<std::int32_t, Tag<T>> rows;
    if constexpr (sizeof(R) == 4)
      hn::StoreU(hn::ConvertTo(rows, where), rows, group_.pivots[j]);
    else
      hn::StoreU(hn::DemoteTo(rows, where), rows, group_.pivots[j]);

    constexpr Index kEntry = sizeof(E) / sizeof(R);
    Index below[kSize];
    RUKH_UNROLL for (int lane = 0; lane < kSize; ++lane) below[lane] = (group_.pivots[j][lane] - j) * kEntry + lane;
    R* top = reinterpret_cast<R*>(a_ + j);
    for (Index left = n_; left > 0; --left, top += m_ * kEntry) {
      RUKH_UNROLL for (int part = 0; part < kParts<T>; ++part) {
        R* const entry = top + part * kSize;
        Vec<T> risen = hn::Zero(Tag<T>());  // stores are the scarce resource, so the new row j takes only one
        RUKH_UNROLL for (int lane = 0; lane < kSize; ++lane) risen.raw[lane] = entry[below[lane]];
        RUKH_UNROLL for (int lane = 0; lane < kSize; ++lane) entry[below[lane]] = entry[lane];
        store(risen, entry);
      }
    }
    return pivot;
  }

  /// Step j, on the columns before `end`.
  HWY_INLINE void eliminate(Index j, Index end) {
    const Tag<T> d;
    ahead_.advance();
    E* const l = column(j);
    E pivot = group_.pivoting ? swap_pivots(j) : l[j];
    if (const auto tiny = pivot.size() < splat(kTiny<R>); HWY_UNLIKELY(!hn::AllFalse(d, tiny))) {
      const auto zero = pivot.size() == hn::Zero(d);
      HWY_ALIGN R sizes[kSize];
      hn::Store(pivot.size(), d, sizes);
      for (int lane = 0; lane < kSize; ++lane)
        if (sizes[lane] == 0) group_.zero_pivot[lane] = std::min(group_.zero_pivot[lane], j);
      const Vec<T> boost = hn::IfThenElse(hn::AndNot(zero, tiny), splat(kBoost<R>), splat<R>(1));
      for (Index i = j + 1; i < m_; ++i) l[i].scale(boost);
      pivot.scale(boost);
      pivot.part[0] = hn::IfThenElse(zero, splat<R>(1), pivot.part[0]);
    }
    if (j + 1 == m_) return;
    const E reciprocal = pivot.reciprocal();
    switch (end - j - 1) {
      case 0: return divide_and_update<0>(j, reciprocal);
      case 1: return divide_and_update<1>(j, reciprocal);
      case 2: return divide_and_update<2>(j, reciprocal);
      default: divide_and_update<kBlock - 1>(j, reciprocal);
    }
    for (Index right = j + kBlock; right < end; ++right) {
      E* const c = column(right);
      for (Index i = j + 1; i < m_; ++i) c[i].subtract_product(l[i], c[j]);
    }
  }

  /// Divides column j by its pivot, and subtracts it from the next kRight columns.
  template <int kRight>
  HWY_INLINE void divide_and_update(Index j, const E& reciprocal) {
    const Index m = m_;
    E* row = column(j) + j;
    E u[kRight + 1];
    RUKH_UNROLL for (int c = 1; c <= kRight; ++c) u[c] = row[c * m];
    for (const E* const last = row + (m - j - 1); row != last;) {
      make_opaque(++row);
      const E l = *row = row->times(reciprocal);
      RUKH_UNROLL for (int c = 1; c <= kRight; ++c) row[c * m].subtract_product(l, u[c]);
    }
  }

  /// Applies the block of steps that begins at `first` to the columns on its right.
  HWY_INLINE void update_right(Index first) {
    constexpr int kTogether = kIsComplex<T> ? 1 : 2;  // as many as the registers hold
    Index right = first + kBlock;
    for (; right + kTogether <= n_; right += kTogether) update_columns<kTogether>(first, right);
    if (kTogether > 1 && right < n_) update_columns<1>(first, right);
  }

  template <int kCols>
  HWY_INLINE void update_columns(Index first, Index right) {
    ahead_.advance();
    const Index m = m_;
    const E* l = column(first) + first;
    E* c = column(right) + first;
    E u[kCols][kBlock];
    RUKH_UNROLL for (int i = 0; i < kBlock; ++i, ++l, ++c) {
      RUKH_UNROLL for (int col = 0; col < kCols; ++col) {
        u[col][i] = c[col * m];
        RUKH_UNROLL for (int j = 0; j < i; ++j) u[col][i].subtract_product(l[j * m], u[col][j]);
        if (i > 0) c[col * m] = u[col][i];
      }
    }
    for (const E* const end = c + (m - first - kBlock); c != end; make_opaque(++l), make_opaque(++c)) {
      E entries[kCols];
      RUKH_UNROLL for (int col = 0; col < kCols; ++col) entries[col] = c[col * m];
      RUKH_UNROLL for (int j = 0; j < kBlock; ++j) {
        RUKH_UNROLL for (int col = 0; col < kCols; ++col) entries[col].subtract_product(l[j * m], u[col][j]);
      }
      RUKH_UNROLL for (int col = 0; col < kCols; ++col) c[col * m] = entries[col];
    }
  }

  Group<T>& group_;
  E* const a_;
  const Index m_, n_;
  Lookahead& ahead_;
};

template <class T>
void factor_group(Group<T>& group, T* work, Lookahead& ahead) {
  GroupLu<T>(group, work, ahead).run();
}

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
