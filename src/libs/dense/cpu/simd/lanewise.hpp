// Numbers that stand for the same element of several problems, one in each lane, and how they come and go.
#pragma once

#include "libs/dense/cpu/scratch.hpp"
#include "libs/dense/cpu/simd/move.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

/// A complex one has a vector for each part.
template <class T>
struct Abreast {
  Vec<T> parts[kParts<T>];

  static HWY_INLINE Abreast of(Vec<T> re, [[maybe_unused]] Vec<T> im) {
    if constexpr (kIsComplex<T>)
      return {{re, im}};
    else
      return {{re}};
  }
  static HWY_INLINE Abreast all(T x) { return of(splat(real(x)), splat(imag(x))); }

  HWY_INLINE Vec<T> re() const { return parts[0]; }
  HWY_INLINE Vec<T> im() const { return parts[kParts<T> - 1]; }
  HWY_INLINE Abreast conjugate() const { return of(re(), hn::Neg(im())); }
  HWY_INLINE Abreast real_part() const { return of(re(), hn::Zero(Tag<T>())); }

  HWY_INLINE Abreast operator-() const { return of(hn::Neg(re()), hn::Neg(im())); }
  HWY_INLINE Abreast operator+(const Abreast& b) const { return of(re() + b.re(), im() + b.im()); }
  HWY_INLINE Abreast operator*(const Abreast& b) const {
    if constexpr (!kIsComplex<T>) return of(re() * b.re(), im());
    return of(hn::NegMulAdd(im(), b.im(), re() * b.re()), hn::MulAdd(im(), b.re(), re() * b.im()));
  }
  HWY_INLINE void add_product(const Abreast& a, const Abreast& b) {
    *this = of(hn::MulAdd(a.re(), b.re(), re()), hn::MulAdd(a.re(), b.im(), im()));
    if constexpr (kIsComplex<T>) *this = of(hn::NegMulAdd(a.im(), b.im(), re()), hn::MulAdd(a.im(), b.re(), im()));
  }
};

/// Smith's division, which never squares a part of the divisor.
template <class T>
class Divisor {
 public:
  HWY_INLINE explicit Divisor(const Abreast<T>& d) : size_(d.re()) {
    if constexpr (kIsComplex<T>) {
      const auto upright = hn::Abs(d.re()) < hn::Abs(d.im());
      const Vec<T> larger = hn::IfThenElse(upright, d.im(), d.re()), smaller = hn::IfThenElse(upright, d.re(), d.im());
      const Vec<T> ratio = smaller / larger, one = splat(Real<T>(1));
      size_ = hn::MulAdd(smaller, ratio, larger);
      turn_ = Abreast<T>::of(hn::IfThenElse(upright, ratio, one), hn::IfThenElse(upright, one, ratio)).conjugate();
    }
  }
  HWY_INLINE Abreast<T> divide(Abreast<T> x) const {
    if constexpr (kIsComplex<T>) x = x * turn_;
    return Abreast<T>::of(x.re() / size_, x.im() / size_);
  }

 private:
  Vec<T> size_;
  Abreast<T> turn_;
};

/// Where each lane's problem starts, in reals.
template <class R>
struct LaneStarts {
  R* of[kLanes<R>];
  Index ahead;  ///< from there to the next problem of the same lane, in bytes
};

/// Moves `runs` runs of `length` reals, `stride` apart from `offset` on, into consecutive vectors or out of them.
template <bool kIn, class R>
HWY_NOINLINE void move_runs(const LaneStarts<R>& starts, Index offset, Index length, Index runs, Index stride,
                            R* vectors) {
  constexpr Index kWidth = kLanes<R>, kLine = kCacheLine / sizeof(R);
  if (stride == length) length *= std::exchange(runs, 1);
  for (; runs > 0; --runs, offset += stride, vectors += length * kWidth) {
    R* at[kWidth];
    RUKH_UNROLL for (Index lane = 0; lane < kWidth; ++lane) at[lane] = starts.of[lane] + offset;
    for (Index i = 0; i < length; i += kLine) {
      RUKH_UNROLL for (R* run : at) __builtin_prefetch(reinterpret_cast<char*>(run + i) + starts.ahead, 0, 2);
    }
    if (length > 2) {
      if constexpr (kIn)
        transpose<R>(kWidth, length, &at[0], Runs<R>{vectors, kWidth});
      else
        transpose<R>(length, kWidth, Runs<R>{vectors, kWidth}, &at[0]);
      continue;
    }
    for (Index i = 0; i < length; ++i) {
      RUKH_UNROLL for (Index lane = 0; lane < kWidth; ++lane) {
        R &inside = vectors[i * kWidth + lane], &outside = at[lane][i];
        (kIn ? inside : outside) = kIn ? outside : inside;
      }
    }
  }
}

template <class T>
HWY_INLINE void conjugate_all(Abreast<T>* x, Index size) {
  for (Index i = 0; kIsComplex<T> && i < size; ++i) x[i] = x[i].conjugate();
}

/// One operand of the problems from `first` on. Lanes past `end` repeat the last problem.
template <class T>
class Lanewise {
 public:
  HWY_INLINE Lanewise(const Batch<const T>& batch, Index first, Index end) {
    constexpr Index kWidth = kLanes<Real<T>>;
    RUKH_UNROLL for (Index lane = 0; lane < kWidth; ++lane) {
      starts_.of[lane] = const_cast<Real<T>*>(reals(batch[std::min(first + lane, end - 1)]));
    }
    const auto address = [&](Index b) { return reinterpret_cast<std::intptr_t>(batch[b]); };
    starts_.ahead = address(std::min(first + kWidth, end - 1)) - address(first);
  }

  HWY_INLINE void get_run(Index offset, Index size, Abreast<T>* to) const { move<true>(offset, size, 1, 0, to); }
  HWY_INLINE void put_run(Index offset, Index size, Abreast<T>* from) const { move<false>(offset, size, 1, 0, from); }

  /// Between matrices with the strides of `a`, and the view that `abreast_like` gave for them.
  HWY_INLINE void get(const Matrices<const T>& a, const Matrix<Abreast<T>>& to) const {
    move<true>(a, to);
    if (a.conjugate) conjugate_all(to.data, to.rows * to.cols);
  }
  HWY_INLINE void put(const Matrices<const T>& a, const Matrix<Abreast<T>>& from) const { move<false>(a, from); }

 private:
  template <bool kIn>
  HWY_INLINE void move(Index offset, Index size, Index runs, Index stride, Abreast<T>* held) const {
    constexpr int kBy = kParts<T>;
    move_runs<kIn>(starts_, offset * kBy, size * kBy, runs, stride * kBy, reinterpret_cast<Real<T>*>(held));
  }
  template <bool kIn>
  HWY_INLINE void move(Matrices<const T> a, const Matrix<Abreast<T>>& held) const {
    if (held.row_stride != 1 || a.rows == 1) a = a.transposed();
    if (a.row_stride == 1) return move<kIn>(0, a.rows, a.cols, a.col_stride, held.data);
    for (Index j = 0; j < a.cols; ++j) move<kIn>(j * a.col_stride, 1, a.rows, a.row_stride, held.data + j * a.rows);
  }

  LaneStarts<Real<T>> starts_;
};

/// Room for a group of these matrices, in the order in which they are stored.
template <class T>
HWY_INLINE Matrix<Abreast<T>> abreast_like(const Matrices<const T>& a, Scratch& scratch) {
  Abreast<T>* const data = scratch.take<Abreast<T>>(a.rows * a.cols);
  const bool by_columns = a.row_stride == 1 || a.cols == 1;
  return {data, a.rows, a.cols, by_columns ? 1 : a.cols, by_columns ? a.rows : 1};
}

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
