// Arithmetic and data movement on elements of any precision, for kernels.
#pragma once

#include <limits>
#include <utility>

#include "linalg/nvidia/kernels/launch.hpp"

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

/// Divides by any number, as (scale x) reciprocal. The scale is a power of two that keeps the reciprocal in range.
template <class T>
struct Divisor {
  T reciprocal;
  Real<T> scale;

  static RUKH_DEVICE Divisor of(T divisor) {
    using R = Real<T>;
    using Limits = std::numeric_limits<R>;
    const R size = abs1(divisor);
    const R scale = size < 4 * Limits::min() ? 8 / Limits::epsilon() : size > Limits::max() / 16 ? R(0.0625) : R(1);
    const R scaled_size = abs1(scale * divisor);
    const bool ordinary = scaled_size > 0 && scaled_size < Limits::infinity();
    return {ordinary ? ordinary_reciprocal(scale * divisor) : T(1 / (kIsComplex<T> ? size : real(divisor))), scale};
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

/// Calls step(0), ..., step(kCount - 1), with each index as a constant: a loop too long for `#pragma unroll`.
template <int kCount, class Step>
RUKH_DEVICE void unrolled(Step step) {
  [&]<int... kIndex>(std::integer_sequence<int, kIndex...>) __attribute__((always_inline)) {
    (step(std::integral_constant<int, kIndex>()), ...);
  }(std::make_integer_sequence<int, kCount>());
}

RUKH_DEVICE int lane_index() { return thread_index() % 32; }
RUKH_DEVICE int warp_index() { return thread_index() / 32; }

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
