// Vectors, and the fields that words hold.
#pragma once

#include "compiler/devicelib/primitives.hpp"

namespace rukh::words {

template <class T, int N>
using Vector [[clang::ext_vector_type(N)]] = T;

template <class T>
using Pair = Vector<T, 2>;

template <int N>
using Words = Vector<u32, N>;

template <class T>
T bounded(T x, T least, T most) {
  return __builtin_elementwise_min(__builtin_elementwise_max(x, least), most);
}

constexpr u32 low_bits(u32 count) { return (1U << count) - 1; }

/// Field `index` of a word whose fields have `bits` bits, which are fewer than 32.
inline u32 field(u32 word, u32 bits, u32 index) { return word >> (bits * index & 31) & low_bits(bits); }

/// The word with `value` as that field.
inline u32 with_field(u32 word, u32 bits, u32 index, u32 value) {
  const u32 shift = bits * index & 31;
  return (word & ~(low_bits(bits) << shift)) | value << shift;
}

/// The same for a run of words, where a field may lie across two.
template <int N>
[[gnu::always_inline]] u32 field(Words<N> run, u32 bits, u32 index) {
  const u32 word = bits * index / 32, shift = bits * index % 32;
  const u32 high = shift + bits > 32 ? run[word + 1] << (32 - shift) : 0;
  return (run[word] >> shift | high) & low_bits(bits);
}

/// The run whose fields are `value(0)`, `value(1)` and so on.
template <int N, class F>
[[gnu::always_inline]] Words<N> from_fields(u32 bits, F value) {
  Words<N> run = 0;
#pragma unroll
  for (u32 index = 0; index < 32 * N / bits; ++index) {
    const u32 word = bits * index / 32, shift = bits * index % 32;
    const u32 next = value(index);
    run[word] |= next << shift;
    if (shift + bits > 32) run[word + 1] |= next >> (32 - shift);
  }
  return run;
}

}  // namespace rukh::words
