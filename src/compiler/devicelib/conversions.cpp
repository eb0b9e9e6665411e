// Conversions of floats to 64-bit integers. AMD has no instruction for them: its compiler cuts the number into two
// words and converts each, saturating. So a number that is out of range gives neither the nearest integer nor its low
// bits.

#include "compiler/devicelib/primitives.hpp"

namespace {

/// Gives 0 for NaN.
template <class Word, class Real>
u64 saturated_word(Real x) {
  constexpr bool kSigned = Word(-1) < 0;
  constexpr Real kLeast = kSigned ? -0x1p31 : 0;
  const Word word = x >= kLeast + Real(0x1p32) ? Word(~0U >> kSigned) : x > kLeast ? Word(x) : x < 0 ? Word(kLeast) : 0;
  return u32(word);
}

template <class HighWord, class Real>
u64 word_by_word(Real x) {
  const Real whole = __builtin_elementwise_trunc(x);
  const Real high = __builtin_elementwise_floor(whole * Real(0x1p-32));
  return saturated_word<HighWord>(high) << 32 | saturated_word<u32>(whole - high * Real(0x1p32));
}

template <class Real>
u64 to_unsigned(Real x) {
  if (x > -1 && x < Real(0x1p64)) [[likely]]
    return u64(x);
  return word_by_word<u32>(x);
}

}  // namespace

RUKH_INTRINSIC("fptoui.i64.f32", u64, float_to_unsigned, (float x)) { return to_unsigned(x); }
RUKH_INTRINSIC("fptoui.i64.f64", u64, double_to_unsigned, (double x)) { return to_unsigned(x); }

/// A float could not hold the low word of a negative number, so its magnitude is converted.
RUKH_INTRINSIC("fptosi.i64.f32", u64, float_to_signed, (float x)) {
  if (__builtin_fabsf(x) < 0x1p63F) [[likely]]
    return long(x);
  const u64 magnitude = word_by_word<u32>(__builtin_fabsf(x));
  return x < 0 ? -magnitude : magnitude;
}

RUKH_INTRINSIC("fptosi.i64.f64", u64, double_to_signed, (double x)) {
  if (__builtin_fabs(x) < 0x1p63) [[likely]]
    return long(x);
  return word_by_word<int>(x);
}
