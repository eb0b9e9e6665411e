// The kernels for a matrix and vectors, in every storage scheme.
//
// A few neighbouring columns go down the rows together. Where the edge of a band or a triangle crosses them, lanes are
// masked, so no shape needs a scalar loop. Registers always start at multiples of their length, so that one group of
// columns finds the sums just as the one before has stored them.
#pragma once

#include <array>

#include "libs/dense/cpu/level2.hpp"
#include "libs/dense/cpu/simd/level1.hpp"
#include "libs/dense/cpu/simd/move.hpp"
#include "libs/dense/cpu/vector_kernels.hpp"
#include "libs/dense/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

/// The lanes of the mask, and zeros. Touches no other memory.
template <class T>
HWY_INLINE Vec<T> load_where(hn::Mask<Tag<T>> mask, const T* p) {
  if constexpr (HWY_TARGET == HWY_SSE4) {
    auto v = hn::Zero(Tag<T>());
    std::uint8_t bits[8];
    hn::StoreMaskBits(Tag<T>(), mask, bits);
    RUKH_UNROLL for (int i = 0; i < kLanes<Real<T>>; ++i) {
      if (bits[0] >> i & 1) v.raw[i] = reals(p)[i];
    }
    return v;
  } else {
    return hn::MaskedLoad(mask, Tag<T>(), reals(p));
  }
}

/// A sum of columns times factors. A complex one keeps the products with the factors' two parts apart until the end.
template <class T>
class Combination {
 public:
  HWY_INLINE void start(Vec<T> first) { by_real_ = first, by_imag_ = hn::Zero(Tag<T>()); }

  HWY_INLINE void add(Vec<T> a, Vec<T> re, Vec<T> im) {
    by_real_ = hn::MulAdd(a, re, by_real_);
    if constexpr (kIsComplex<T>) by_imag_ = hn::MulAdd(a, im, by_imag_);
  }
  HWY_INLINE Vec<T> elements() const {
    if constexpr (kIsComplex<T>) return hn::MulAdd(swap_parts(by_imag_), splat_pair<Real<T>>(-1, 1), by_real_);
    return by_real_;
  }

 private:
  Vec<T> by_real_, by_imag_;
};

/// The pass over the columns from j to j + kWidth, and the rows from `top` to `bottom`. The factors and the column
/// sums start with column j.
template <bool kRowSums, bool kColumnSums, int kWidth, class T>
HWY_INLINE void pass_group(const Band<const T>& a, Index j, Index top, Index bottom, const Vector<const T> factors,
                           T* row_sums, const T* weights, T* column_sums, bool conjugate) {
  asm("" : "+r"(j));  // or every address that depends on it gets a counter of its own, on the stack
  const T* column[kWidth];
  Vec<T> re[kWidth], im[kWidth];
  Products<T> dots[kWidth];
  column[0] = a.column(j);
  RUKH_UNROLL for (int k = 0; k < kWidth; ++k) {
    if (k > 0) column[k] = column[k - 1] + a.step + a.growth * (j + k);
    if (kRowSums) re[k] = splat(reals(&factors[k])[0]), im[k] = splat(reals(&factors[k])[kParts<T> - 1]);
    dots[k].clear();
  }
  // `fetch(k)` gives a column's elements, and `keep(k, v)` zeroes the lanes where it has none: 0 times infinity is NaN.
  const auto add_rows = [&](Index i, Vec<T> x, auto fetch, auto keep) RUKH_INLINE_LAMBDA {
    Combination<T> sum;
    sum.start(kRowSums ? load(row_sums + i) : x);
    const Vec<T> swapped = swap_parts(x);
    RUKH_UNROLL for (int k = 0; k < kWidth; ++k) {
      const Vec<T> elements = fetch(k);
      if (kRowSums) sum.add(elements, keep(k, re[k]), keep(k, im[k]));
      if (kColumnSums) dots[k].add(elements, keep(k, x), keep(k, swapped));
    }
    if (kRowSums) store(sum.elements(), row_sums + i);
  };

  const Index first = std::max(top, j - a.above), end = std::min(bottom, j + kWidth + a.below);
  const Index first_shared = std::max(top, j + kWidth - 1 - a.above);
  const Index last_shared = std::min(bottom, j + a.below + 1) - kLanes<T>;
  for (Index i = first & -kLanes<T>; i < end;) {
    if (i >= first_shared && i <= last_shared) {
      for (; i <= last_shared; i += kLanes<T>) {
        add_rows(
            i, kColumnSums ? load(weights + i) : hn::Zero(Tag<T>()),
            [&](int k) RUKH_INLINE_LAMBDA { return load(column[k] + i); },
            [](int, Vec<T> v) RUKH_INLINE_LAMBDA { return v; });
      }
      continue;
    }
    const hn::RebindToSigned<Tag<T>> d;
    const auto number = [d](Index n) RUKH_INLINE_LAMBDA { return hn::Set(d, n); };
    static constexpr hn::TFromD<decltype(d)> kLane[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const auto rows = hn::ShiftRight<kParts<T> - 1>(hn::LoadU(d, kLane)) + number(i);
    const auto wanted = hn::AndNot(rows < number(top), rows < number(bottom));
    // Each row has the group's columns from `from` up to `to`.
    const auto from = rows - number(j + a.below), to = hn::IfThenElseZero(wanted, rows - number(j - a.above - 1));
    const auto has = [&](int k) RUKH_INLINE_LAMBDA {
      return hn::RebindMask(Tag<T>(), hn::AndNot(from > number(k), to > number(k)));
    };
    add_rows(
        i, kColumnSums ? load_where(hn::RebindMask(Tag<T>(), wanted), weights + i) : hn::Zero(Tag<T>()),
        [&](int k) RUKH_INLINE_LAMBDA { return load_where(has(k), column[k] + i); },
        [&](int k, Vec<T> v) RUKH_INLINE_LAMBDA { return hn::IfThenElseZero(has(k), v); });
    i += kLanes<T>;
  }

  if constexpr (kColumnSums) {
    Vec<T> sums[kWidth];
    RUKH_UNROLL for (int k = 0; k < kWidth; ++k) sums[k] = dots[k].elements(conjugate);
    add_totals<T, kWidth>(sums, column_sums);
  }
}

/// The same matrix, with numbers of diagonals that fit in a lane.
template <class T>
HWY_INLINE Band<const T> clamped(Band<const T> a) {
  a.below = std::clamp(a.below, -a.cols, a.rows), a.above = std::clamp(a.above, -a.rows, a.cols);
  return a;
}

/// Calls group(j, width) for groups that cover the columns from j to `end`. Their widths are constants, up to kWidth.
template <int kWidth, class Group>
HWY_INLINE void in_groups(Index j, Index end, const Group& group) {
  for (; j + kWidth <= end; j += kWidth) group(j, std::integral_constant<int, kWidth>());
  if constexpr (kWidth > 1) in_groups<kWidth / 2>(j, end, group);
}

template <class T>
inline constexpr int kGroupWidth = kIsComplex<T> ? 4 : std::clamp<int>(kLanes<T>, 4, 8);

template <class T, bool kRowSums, bool kColumnSums>
HWY_NOINLINE void pass_columns(const Pass<T>& pass) {
  const Pass<T> p = pass;
  const Band<const T> a = clamped(p.a);
  in_groups<kGroupWidth<T>>(
      a.first_col(0) & -kGroupWidth<T>, a.end_col(a.rows - 1), [&](Index j, auto width) RUKH_INLINE_LAMBDA {
        pass_group<kRowSums, kColumnSums, width>(a, j, 0, a.rows, segment(p.factors, j, width), p.row_sums, p.weights,
                                                 p.column_sums + j, p.conjugate);
      });
}

// A rectangle whose columns fit in kVectors registers has its sums, or its weights, in registers throughout.

/// Loads the registers of such a column.
template <class T, int kVectors>
struct ShortColumn {
  HWY_INLINE explicit ShortColumn(Index rows) : last(first_lanes<T>(rows - (kVectors - 1) * kLanes<T>)) {}
  HWY_INLINE Vec<T> get(const T* column, int v) const {
    return v + 1 < kVectors ? load(column + v * kLanes<T>) : load_where(last, column + v * kLanes<T>);
  }

  hn::Mask<Tag<T>> last;
};

template <class T, int kVectors>
HWY_NOINLINE void add_short_row_sums(const Pass<T>& p) {
  constexpr int kTurns = kVectors * kParts<T> <= 2 ? 4 : kVectors * kParts<T> <= 4 ? 2 : 1;  // enough to hide latency
  const ShortColumn<T, kVectors> rows(p.a.rows);
  Combination<T> sums[kTurns][kVectors];
  RUKH_UNROLL for (auto& turn : sums) { RUKH_UNROLL for (auto& sum : turn) sum.start(hn::Zero(Tag<T>())); }
  const T *column = p.a.data, *factor = p.factors.data;
  in_groups<kTurns>(0, p.a.cols, [&](Index, auto width) RUKH_INLINE_LAMBDA {
    RUKH_UNROLL for (int k = 0; k < width; ++k, column += p.a.step, factor += p.factors.stride) {
      RUKH_UNROLL for (int v = 0; v < kVectors; ++v) {
        sums[k][v].add(rows.get(column, v), splat(reals(factor)[0]), splat(reals(factor)[kParts<T> - 1]));
      }
    }
  });
  RUKH_UNROLL for (int v = 0; v < kVectors; ++v) {
    Vec<T> sum = load(p.row_sums + v * kLanes<T>);
    RUKH_UNROLL for (int k = 0; k < kTurns; ++k) sum += sums[k][v].elements();
    store(sum, p.row_sums + v * kLanes<T>);
  }
}

template <class T, int kVectors>
HWY_NOINLINE void add_short_column_sums(const Pass<T>& pass) {
  const Pass<T> p = pass;
  const ShortColumn<T, kVectors> rows(p.a.rows);
  Vec<T> x[kVectors];
  RUKH_UNROLL for (int v = 0; v < kVectors; ++v) x[v] = rows.get(p.weights, v);
  const T* column = p.a.data;
  in_groups<kGroupWidth<T>>(0, p.a.cols, [&](Index j, auto width) RUKH_INLINE_LAMBDA {
    Vec<T> sums[width];
    RUKH_UNROLL for (int k = 0; k < width; ++k, column += p.a.step) {
      Products<T> dot;
      dot.clear();
      RUKH_UNROLL for (int v = 0; v < kVectors; ++v) dot.add(rows.get(column, v), x[v], swap_parts(x[v]));
      sums[k] = dot.elements(p.conjugate);
    }
    add_totals<T, width>(sums, p.column_sums + j);
  });
}

HWY_INLINE bool is_plain_rectangle(const BandShape& a) { return is_rectangle(a) && a.growth == 0; }

/// The registers that a column takes if the matrix is a rectangle in plain storage, or else many.
template <class T>
HWY_INLINE Index vectors_down(const BandShape& a) {
  return is_plain_rectangle(a) ? ceil_div(a.rows, kLanes<T>) : std::numeric_limits<Index>::max();
}

/// A rectangle with a row or two leaves most lanes of its columns idle, so level 1 takes those rows if they are long.
template <class T>
HWY_INLINE bool has_long_rows(const BandShape& a) {
  return is_plain_rectangle(a) && a.cols >= 2 * kTurns * kLanes<T>;
}

/// y[i] += a[i] x[i], or with the conjugates of a.
template <class T>
HWY_NOINLINE void add_products(const T* a, bool conjugate, const T* x, T* y, Index size) {
  const Vec<T> signs = splat_pair<Real<T>>(1, conjugate ? -1 : 1);
  const auto add = [&](Index i, auto access) RUKH_INLINE_LAMBDA {
    const Vec<T> elements = access.get(a + i), factors = access.get(x + i);
    Combination<T> sum;
    sum.start(access.get(y + i));
    if constexpr (kIsComplex<T>)
      sum.add(elements * signs, hn::DupEven(factors), hn::DupOdd(factors));
    else
      sum.add(elements, factors, factors);
    access.put(sum.elements(), y + i);
  };
  Index i = 0;
  for (; i + 2 * kLanes<T> <= size; i += 2 * kLanes<T>)
    add(i, Access<T, false>{}), add(i + kLanes<T>, Access<T, false>{});
  for (; i + kLanes<T> <= size; i += kLanes<T>) add(i, Access<T, false>{});
  if (i < size) add(i, Access<T, true>{size - i});
}

/// Copies the diagonals from `first` to `last` of some columns, each to a column of `to`. The storage of a band is the
/// transpose of that, wherever a column has them all.
template <class T>
HWY_INLINE void copy_diagonals(const Band<const T>& a, Index first, Index last, Index left, const Matrix<T>& to) {
  const Index right = left + to.rows, begin = std::clamp(-first, left, right);
  const Index end = last - first < 2 ? begin : std::clamp(a.rows - last, begin, right);
  if (begin < end)
    copy_matrix(&a(begin + first, begin), a.step + 1, 1, &to(begin - left, 0), to.col_stride, end - begin,
                last - first + 1);
  for (Index d = first; d <= last; ++d) {
    const auto copy = [&](Index j, Index stop) RUKH_INLINE_LAMBDA {
      j = std::max(j, -d), stop = std::min(stop, a.rows - d);
      if (j < stop) copy_vector<T>({&a(j + d, j), stop - j, a.step + 1}, {&to(j - left, d - first), stop - j, 1});
    };
    copy(left, begin), copy(end, right);
  }
}

template <class T>
HWY_NOINLINE void pass_diagonals(const Pass<T>& p) {
  constexpr Index kStretch = std::min<Index>(256, 2048 / sizeof(T)), kLd = kStretch + kCacheLine / sizeof(T),
                  kDiagonals = 8;
  alignas(kCacheLine) T elements[kDiagonals * kLd], factors[kStretch];
  const Band<const T>& a = p.a;
  for (Index left = a.first_col(0), end = a.end_col(a.rows - 1); left < end; left += kStretch) {
    const Index right = std::min(left + kStretch, end);
    const bool gathers = p.row_sums && p.factors.stride != 1;
    if (gathers) copy_vector<T>(segment(p.factors, left, right - left), {factors, right - left, 1});
    for (Index first = -a.above; first <= a.below; first += kDiagonals) {
      const Index last = std::min(first + kDiagonals - 1, a.below);
      copy_diagonals<T>(a, first, last, left, {elements, right - left, last - first + 1, 1, kLd});
      for (Index d = first; d <= last; ++d) {
        const Index j = std::max(left, -d), size = std::min(right, a.rows - d) - j;
        const T* const diagonal = elements + (d - first) * kLd + (j - left);
        if (size <= 0) continue;
        if (p.row_sums)
          add_products(diagonal, false, gathers ? factors + (j - left) : &p.factors[j], p.row_sums + j + d, size);
        if (p.column_sums) add_products(diagonal, p.conjugate, p.weights + j + d, p.column_sums + j, size);
      }
    }
  }
}

template <class T>
void add_both_sums(const Pass<T>& p) {
  is_narrow<T>(p.a) ? pass_diagonals(p) : pass_columns<T, true, true>(p);
}

template <class T>
void add_row_sums(const Pass<T>& p) {
  static constexpr std::array kShort{add_short_row_sums<T, 1>, add_short_row_sums<T, 2>, add_short_row_sums<T, 3>,
                                     add_short_row_sums<T, 4>};
  if (is_narrow<T>(p.a)) return pass_diagonals(p);
  if (p.a.rows == 1 && has_long_rows<T>(p.a)) {
    *p.row_sums += dot<T>({p.a.data, p.a.cols, p.a.step}, p.factors, false);
    return;
  }
  const Index vectors = vectors_down<T>(p.a);
  vectors <= std::ssize(kShort) ? kShort[vectors - 1](p) : pass_columns<T, true, false>(p);
}

template <class T>
void add_column_sums(const Pass<T>& p) {
  static constexpr std::array kShort{add_short_column_sums<T, 1>, add_short_column_sums<T, 2>};
  if (is_narrow<T>(p.a)) return pass_diagonals(p);
  const Index vectors = vectors_down<T>(p.a), rows = p.a.rows, cols = p.a.cols;
  if (is_plain_rectangle(p.a) && cols * kParts<T> <= 2 &&
      rows >= kTurns * kLanes<T>) {  // too few sums to hide their latency
    for (Index j = 0; j < cols; ++j)
      p.column_sums[j] += dot<T>({p.a.column(j), rows, 1}, {p.weights, rows, 1}, p.conjugate);
    return;
  }
  if (!kIsComplex<T> && rows <= 2 && has_long_rows<T>(p.a)) {
    for (Index i = 0; i < rows; ++i)
      combine<T>(p.weights[i], {p.a.data + i, cols, p.a.step}, T(1), {p.column_sums, cols, 1});
    return;
  }
  vectors <= std::ssize(kShort) ? kShort[vectors - 1](p) : pass_columns<T, false, true>(p);
}

/// Solves for the unknowns from j to j + kWidth. The plain form then takes their share from the later ones; the
/// transposed form first takes the earlier ones' share from them.
template <class T, bool kLower, bool kTransposed, int kWidth>
HWY_INLINE void solve_group(const Band<const T>& a, Index j, Diagonal diagonal, bool conjugate, T* x) {
  const Index top = kLower ? j + kWidth : 0, bottom = kLower ? a.rows : j, reach = kLower ? a.below : a.above;
  const Band<const T> corner = block(a, j, j, kWidth, kWidth);
  const auto place = [](int step) { return kLower != kTransposed ? step : kWidth - 1 - step; };
  const auto entry = [&](int r, int c) RUKH_INLINE_LAMBDA {
    return !kTransposed ? corner(r, c) : conjugate ? conj(corner(c, r)) : corner(c, r);
  };
  T shares[kWidth] = {}, unknown[kWidth];
  if (kTransposed) pass_group<false, true, kWidth, T>(a, j, top, bottom, {}, nullptr, x, shares, conjugate);
  RUKH_UNROLL for (int step = 0; step < kWidth; ++step) {
    const int r = place(step);
    T value = x[j + r] - shares[r];
    RUKH_UNROLL for (int earlier = 0; earlier < kWidth; ++earlier) {
      if (earlier < step && step - earlier <= reach) value -= entry(r, place(earlier)) * unknown[place(earlier)];
    }
    if (diagonal == Diagonal::stored) value /= entry(r, r);
    unknown[r] = value, shares[r] = -value;
  }
  if (!kTransposed)
    pass_group<true, false, kWidth, T>(a, j, top, bottom, {shares, kWidth, 1}, x, nullptr, nullptr, false);
  RUKH_UNROLL for (int k = 0; k < kWidth; ++k) x[j + k] = unknown[k];
}

/// In a narrow band all time goes on waiting for the unknown before, which therefore stays in a register.
template <class T, bool kForward, bool kTransposed>
HWY_NOINLINE void substitute_narrow(const Band<const T> a, Index reach, Diagonal diagonal, bool conjugate, T* x) {
  constexpr Index kBack = kForward ? -1 : 1;
  const Index to_earlier = kBack * (kTransposed ? 1 : a.step);
  const auto entry = [&](T value) RUKH_INLINE_LAMBDA { return kTransposed && conjugate ? conj(value) : value; };
  T latest = 0;
  for (Index done = 0, j = kForward ? 0 : a.rows - 1; done < a.rows; ++done, j -= kBack) {
    const T* const row = a.data + j * (a.step + 1);
    const Index terms = std::min(reach, done);
    T value = x[j];
    for (Index k = terms; k > 1; --k) value -= entry(row[k * to_earlier]) * x[j + k * kBack];
    if (terms > 0) value -= entry(row[to_earlier]) * latest;
    x[j] = latest = diagonal == Diagonal::stored ? value / entry(*row) : value;
  }
}

template <class T, bool kLower, bool kTransposed>
void substitute_vector(const Band<const T>& triangle, Diagonal diagonal, bool conjugate, T* x) {
  constexpr Index kWidth = 4;
  const Band<const T> a = clamped(triangle);
  const Index n = a.rows, whole = n - n % kWidth, reach = kLower ? a.below : a.above;
  if (reach * kParts<T> <= tuning::cpu::kNarrowBand && a.growth == 0)
    return substitute_narrow<T, kLower != kTransposed, kTransposed>(a, reach, diagonal, conjugate, x);
  for (Index done = 0; done < n;) {
    const Index next = kLower != kTransposed ? done : n - 1 - done;
    if (next < whole)
      solve_group<T, kLower, kTransposed, kWidth>(a, next & -kWidth, diagonal, conjugate, x);
    else
      solve_group<T, kLower, kTransposed, 1>(a, next, diagonal, conjugate, x);
    done += next < whole ? kWidth : 1;
  }
}

/// A column's first and last registers are computed before any is stored. So those between can be aligned in memory,
/// and overlap them.
template <class T, bool kTwo>
HWY_INLINE void update_columns(const OuterProducts<T> u) {
  const auto mirror = [&](T value) RUKH_INLINE_LAMBDA { return u.conjugate ? conj(value) : value; };
  const Index first_col = u.a.first_col(0), end_col = u.a.end_col(u.a.rows - 1);
  T* column = u.a.column(first_col);
  for (Index j = first_col; j < end_col; ++j, column += u.a.step + u.a.growth * j) {
    const Factor<T> p(u.alpha * mirror(u.across[j])), q(kTwo ? mirror(u.alpha * u.down[j]) : T(0));
    const auto updated = [&](Index i, auto access) RUKH_INLINE_LAMBDA {
      const Vec<T> sum = p.add_product(access.get(column + i), access.get(u.x + i));
      return kTwo ? q.add_product(sum, access.get(u.y + i)) : sum;
    };
    const Index first = u.a.first_row(j), size = u.a.end_row(j) - first, last = first + size - kLanes<T>;
    if (size < kLanes<T>) {
      store_first(updated(first, Access<T, true>{size}), column + first, size);
      continue;
    }
    constexpr Access<T, false> kWhole{};
    const Vec<T> head = updated(first, kWhole), tail = updated(last, kWhole);
    const Index skew = reinterpret_cast<std::uintptr_t>(column + first) / sizeof(T) % kLanes<T>;
    Index i = first + kLanes<T> - skew;
    for (; i + kLanes<T> < last; i += 2 * kLanes<T>) {
      const Vec<T> one = updated(i, kWhole), other = updated(i + kLanes<T>, kWhole);
      store(one, column + i), store(other, column + i + kLanes<T>);
    }
    if (i < last) store(updated(i, kWhole), column + i);
    store(head, column + first), store(tail, column + last);
  }
}

/// A rectangle with short columns. Each piece of x stays in a register while it passes along a few dozen of them.
template <class T>
HWY_NOINLINE void update_short_columns(const OuterProducts<T> u) {
  constexpr Index kColumns = 32;
  const Factor<T> alpha(u.alpha);
  const Vec<T> turn = splat_pair<Real<T>>(u.conjugate ? 1 : -1, u.conjugate ? -1 : 1);
  for (Index left = 0; left < u.a.cols; left += kColumns) {
    in_groups<kLanes<T>>(0, u.a.rows, [&](Index i, auto size) RUKH_INLINE_LAMBDA {
      constexpr Piece<T, size> kPiece;
      const Vec<T> x = alpha.times(kPiece.get(u.x + i)), turned = swap_parts(x) * turn;
      T* column = u.a.data + i + left * u.a.step;
      const T* factor = &u.across[left];
      for (Index n = std::min(kColumns, u.a.cols - left); n > 0; --n, column += u.a.step, factor += u.across.stride) {
        Vec<T> sum = hn::MulAdd(x, splat(reals(factor)[0]), kPiece.get(column));
        if constexpr (kIsComplex<T>) sum = hn::MulAdd(turned, splat(reals(factor)[1]), sum);
        kPiece.put(sum, column);
      }
    });
  }
}

template <class T>
void add_outer_products(const OuterProducts<T>& update) {
  if (!update.y && vectors_down<T>(update.a) <= 2) return update_short_columns(update);
  update.y ? update_columns<T, true>(update) : update_columns<T, false>(update);
}

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
