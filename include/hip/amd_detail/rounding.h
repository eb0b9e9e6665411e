/* Roundings that the language does not offer: in a chosen direction, and to the bits of a narrow format. */
#ifndef HIP_AMD_DETAIL_ROUNDING_H
#define HIP_AMD_DETAIL_ROUNDING_H

#include <hip/amd_detail/host_defines.h>

namespace __hip {

template <class To, class From>
__HIP_FN constexpr To bit_cast(const From& from) {
  return __builtin_bit_cast(To, from);
}

enum class Round { kDown, kUp, kTowardZero };

/* Converts to the floating type `To`, whose bits are a `Bits`: round to nearest, then step to the neighbour if that
   went the wrong way. */
template <class To, class Bits, class From>
__HIP_FN To round_to(From x, Round direction) {
  const To nearest = static_cast<To>(x);
  const bool integer = From(0.5) == From(0), is_signed = From(-1) < From(1);
  const double top = double(1ull << (8 * sizeof x - 1)) * (is_signed ? 1 : 2);
  /* Outside an integer type's range, `nearest` cannot be converted back. */
  const bool too_large = integer && double(nearest) >= top, too_small = integer && double(nearest) < -top;
  const bool above = too_large || (!too_small && static_cast<From>(nearest) > x);
  const bool below = too_small || (!too_large && static_cast<From>(nearest) < x);
  const bool negative = is_signed && !(x >= From(0));
  if (direction == Round::kTowardZero) direction = negative ? Round::kUp : Round::kDown;
  if (!(direction == Round::kUp ? below : above)) return nearest;
  const bool grow = (direction == Round::kUp) != negative;
  return bit_cast<To>(Bits(bit_cast<Bits>(nearest) + (grow ? 1 : -1)));
}

/* The exponent and fraction fields of the number nearest to |x|, ties to even, in a format whose exponent has no upper
   limit. The caller deals with overflow and NaN. */
__HIP_FN unsigned nearest_fields(double x, int fraction_bits, int bias) {
  const unsigned long long bits = bit_cast<unsigned long long>(x), one = 1ull << 52;
  const int exponent = int(bits >> 52 & 0x7ff) - 1023 + bias;
  const int dropped = 52 - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
  if (dropped > 53) return 0;
  const unsigned long long significand = (bits & (one - 1)) | one;
  const unsigned long long nudge = (1ull << (dropped - 1)) - 1 + (significand >> dropped & 1);
  return unsigned((significand + nudge) >> dropped) + (exponent < 1 ? 0 : unsigned(exponent - 1) << fraction_bits);
}

/* The bfloat16 nearest to x. A NaN stays a NaN. */
__HIP_FN unsigned short bfloat16_bits(float x) {
  const unsigned bits = bit_cast<unsigned>(x);
  if ((bits & 0x7fffffff) > 0x7f800000) return static_cast<unsigned short>(bits >> 16 | ((bits & 0xffff) != 0));
  return static_cast<unsigned short>((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}
__HIP_FN unsigned short bfloat16_bits(double x) {
  if (!(__builtin_fabs(x) <= __FLT_MAX__)) return bfloat16_bits(float(x));
  return static_cast<unsigned short>(nearest_fields(x, 7, 127) | (bit_cast<unsigned long long>(x) >> 63 << 15));
}

}  // namespace __hip

#endif
