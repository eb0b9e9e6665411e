// Arithmetic and data movement on elements of any precision, for kernels.
#pragma once

#include <limits>
#include <utility>

#include "libs/dense/gpu/portable/kernel.hpp"

namespace rukh::linalg::gpu {
namespace {

/// c + a b
template <class T>
RUKH_DEVICE T multiply_add(T a, T b, T c) {
  if constexpr (kIsComplex<T>)
    return {multiply_add(-a.im, b.im, multiply_add(a.re, b.re, c.re)),
            multiply_add(a.im, b.re, multiply_add(a.re, b.im, c.im))};
  else
    return __builtin_elementwise_fma(a, b, c);
}

/// factor x, which for a factor of one is x itself even if that is complex and infinite.
template <class T>
RUKH_DEVICE T scaled(T factor, T x) {
  return kIsComplex<T> && factor == T(1) ? x : factor * x;
}

/// Smith's form, which squares no part.
template <class R>
RUKH_DEVICE Complex<R> ordinary_reciprocal(Complex<R> x) {
  const bool flat = abs1(x.re) >= abs1(x.im);
  const R large = flat ? x.re : x.im, small = flat ? x.im : x.re;
  const R ratio = small * ordinary_reciprocal(large), inverse = ordinary_reciprocal(multiply_add(small, ratio, large));
  return flat ? Complex<R>(inverse, -ratio * inverse) : Complex<R>(ratio * inverse, -inverse);
}

/// The first 32 bits of abs1(x), with the sign bit set. They order sizes, with NaN the greatest, and are never zero.
template <class T>
RUKH_DEVICE unsigned size_key(T x) {
  const Real<T> size = kIsComplex<T> ? abs1(x) : real(x);
  if constexpr (sizeof(size) == 4)
    return __builtin_bit_cast(unsigned, size) | 1U << 31;
  else
    return __builtin_bit_cast(std::uint64_t, size) >> 32 | 1U << 31;
}

/// Whether a number with this key may go to ordinary_reciprocal.
template <class T>
RUKH_DEVICE bool is_ordinary(unsigned key) {
  constexpr unsigned kMargin = sizeof(Real<T>) == 4 ? 8 << 23 : 8 << 20;  // in the exponent's field
  return key - (1U << 31) - kMargin < (1U << 31) - 2 * kMargin;
}

/// Divides by any number, as (scale x) reciprocal. The scale is a power of two that keeps the reciprocal in range.
template <class T>
struct Divisor {
  using R = Real<T>;
  T reciprocal;
  R scale;

  static RUKH_DEVICE R scale_for(unsigned key) { return is_ordinary<T>(key) ? 1 : key < 3U << 30 ? 0x1p64 : 0x1p-16; }

  static RUKH_DEVICE Divisor of(T divisor) {
    constexpr R kInfinity = std::numeric_limits<R>::infinity();
    const R scale = scale_for(size_key(divisor));
    const T reciprocal = ordinary_reciprocal(scale * divisor);
    const T of_zero = __builtin_elementwise_copysign(kInfinity, real(divisor));
    return {divisor == T(0) ? of_zero : abs1(scale * divisor) == kInfinity ? T(0) : reciprocal, scale};
  }

  RUKH_DEVICE T divide(T x) const { return (scale * x) * reciprocal; }
};

/// Sixteen bytes that move in one instruction.
template <class T>
struct alignas(16) Packet {
  static constexpr int kSize = 16 / sizeof(T);
  T elements[kSize];

  static RUKH_DEVICE Packet of(const T* first) {
    Packet packet;
#pragma unroll
    for (int e = 0; e < kSize; ++e) packet.elements[e] = first[e];
    return packet;
  }
};

/// An element of an array in shared memory. Those are aligned to their elements, so a complex one moves at once.
template <class T>
RUKH_DEVICE T& cell(T* array, int i) {
  return *static_cast<T*>(__builtin_assume_aligned(array + i, sizeof(T)));
}

/// Calls step(0), ..., step(kCount - 1), with each index as a constant: a loop too long for `#pragma unroll`.
template <int kCount, class Step>
RUKH_DEVICE void unrolled(Step step) {
  [&]<int... kIndex>(std::integer_sequence<int, kIndex...>) __attribute__((always_inline)) {
    (step(std::integral_constant<int, kIndex>()), ...);
  }(std::make_integer_sequence<int, kCount>());
}

RUKH_DEVICE int lane_index() { return thread_index() & 31; }
/// The shuffle shows the compiler that all lanes agree, so that it need not guard the warp operations under a branch.
RUKH_DEVICE int warp_index() { return shuffle_word<32>(thread_index() / 32, 0); }

/// The `value` of lane `source` in the caller's group of kLanes.
template <int kLanes, class T>
RUKH_DEVICE T shuffle(T value, int source) {
  struct Words {
    unsigned word[sizeof(T) / 4];
  };
  auto words = __builtin_bit_cast(Words, value);
#pragma unroll
  for (unsigned& word : words.word) word = shuffle_word<kLanes>(word, source);
  return __builtin_bit_cast(T, words);
}

/// The sum over the caller's group of `lanes`, a power of two. Each lane gets the same bits.
template <class Sum>
RUKH_DEVICE Sum group_sum(Sum value, int lanes) {
#pragma unroll
  for (int bit = 0; bit < 5; ++bit)
    if (lanes > 1 << bit) value = value + shuffle<32>(value, lane_index() ^ 1 << bit);
  return value;
}

/// The least k with 2^k >= n.
RUKH_DEVICE int ceil_log2(int n) { return n <= 1 ? 0 : 32 - __builtin_clz(n - 1); }

/// Calls use(i, load(i)) for i = first, first + step, ... below `end`. It loads kBurst at a time, since the compiler
/// may not move a load above a store.
template <int kBurst, class Load, class Use>
RUKH_DEVICE void in_bursts(int first, int end, int step, Load load, Use use) {
#pragma unroll 1
  for (; first < end; first += kBurst * step) {
    decltype(load(0)) held[kBurst] = {};
#pragma unroll
    for (int n = 0; n < kBurst; ++n)
      if (n == 0 || first + n * step < end) held[n] = load(first + n * step);
#pragma unroll
    for (int n = 0; n < kBurst; ++n)
      if (n == 0 || first + n * step < end) use(first + n * step, held[n]);
  }
}

/// Calls visit(i) for the calling thread's share of the i from `first` to `end`.
template <class Visit>
RUKH_DEVICE void for_my_share(int first, int end, Visit visit) {
#pragma unroll 1
  for (int i = first + thread_index(); i < end; i += thread_count()) visit(i);
}

/// `count`, held to the range from 0 to `limit`.
RUKH_DEVICE int at_most(int limit, Index count) {
  return count >= limit ? limit : count < 0 ? 0 : static_cast<int>(count);
}

/// Tells the compiler that an operand is in device memory, which it cannot see of a pointer that it loads.
template <class T>
RUKH_DEVICE T* in_global_memory(T* pointer) {
  using Global = __attribute__((address_space(1))) T*;
  return (T*)reinterpret_cast<Global>(reinterpret_cast<std::uintptr_t>(pointer));
}

template <class T>
RUKH_DEVICE Matrix<T> matrix_of(const Matrices<T>& batch, Index problem) {
  Matrix<T> matrix = batch[problem];
  matrix.data = in_global_memory(matrix.data);
  return matrix;
}

}  // namespace
}  // namespace rukh::linalg::gpu
