/* Roundings that the language does not offer: in a chosen direction, and to the bits of a narrow format. */
#ifndef HIP_AMD_DETAIL_ROUNDING_H
#define HIP_AMD_DETAIL_ROUNDING_H

#include <hip/api/qualifiers.h>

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

/* The bfloat16 nearest to x. A NaN stays a NaN. */
__HIP_FN unsigned short bfloat16_bits(float x) {
  const unsigned bits = bit_cast<unsigned>(x);
  const unsigned nearest = bits + 0x7fff + (bits >> 16 & 1), sticky = bits | ((bits & 0xffff) + 0xffff);
  return static_cast<unsigned short>(((bits & 0x7fffffff) > 0x7f800000 ? sticky : nearest) >> 16);
}
/* As AMD's, it goes through a float. A number just beyond a tie, by less than a float can tell, counts as the tie. */
__HIP_FN unsigned short bfloat16_bits(double x) {
  const float near = float(x);
  const bool too_far = __builtin_fabs(double(near)) > __builtin_fabs(x);
  return bfloat16_bits(too_far ? bit_cast<float>((bit_cast<unsigned>(near) - 1) | 1) : near);
}

}  // namespace __hip

#endif
