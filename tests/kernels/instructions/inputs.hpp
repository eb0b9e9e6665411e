// What the tests of AMD's instructions share. Both of Clang's passes see GPU, the target's digits as a hexadecimal
// number.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/harness.hpp"

#ifndef GPU  // when a tool reads a file alone
#define GPU 0x950
#endif

namespace rukh::test {

template <class T, int N>
using Vector [[clang::ext_vector_type(N)]] = T;

template <class T>
using InShared = __attribute__((address_space(3))) T;
template <class T>
using InGlobal = __attribute__((address_space(1))) T;

constexpr int kLanes = warpSize;

template <class To, class From>
__host__ __device__ To cast_bits(From from) {
  return __builtin_bit_cast(To, from);
}

/// All NaNs are alike.
__host__ __device__ inline unsigned word_of(float x) { return x != x ? ~0U : cast_bits<unsigned>(x); }

/// A float of either sign between 2^least and 2^most, often a tie or next to one, and now and then a special number.
__host__ __device__ inline float some_float(unsigned i, int least, int most) {
  constexpr unsigned kSpecial[] = {0, 0x7f800000, 0x7fc00000, 1}, kKept[] = {~0U, ~0U << 19, ~0U << 12, ~0U << 21};
  const unsigned choice = mix(i), sign = choice << 31, exponent = 127 + least + mix(choice) % (most - least);
  if (i % 23 == 0) return cast_bits<float>(sign | kSpecial[i / 23 % 4]);
  const unsigned nudge = choice % 5 == 0 ? 1 : choice % 5 == 1 ? -1 : 0;
  return cast_bits<float>(sign | ((exponent << 23 | (mix(~i) >> 9 & kKept[choice >> 30])) + nudge));
}

/// Field `index` of a run of words.
inline unsigned field_of(const unsigned* words, int bits, int index) {
  unsigned value = 0;
  for (int bit = 0; bit < bits; ++bit)
    value |= (words[(index * bits + bit) / 32] >> (index * bits + bit) % 32 & 1) << bit;
  return value;
}

inline void set_field(unsigned* words, int bits, int index, unsigned value) {
  const unsigned change = field_of(words, bits, index) ^ value;
  for (int bit = 0; bit < bits; ++bit)
    words[(index * bits + bit) / 32] ^= (change >> bit & 1) << (index * bits + bit) % 32;
}

inline unsigned with_field(unsigned word, int bits, int index, unsigned value) {
  set_field(&word, bits, index, value);
  return word;
}

template <int N>
using Words = Row<N, unsigned>;

}  // namespace rukh::test
