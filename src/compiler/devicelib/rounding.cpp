// The basic operations in each of IEEE 754's rounding directions, which Debian's ocml lacks.
//
// Lanes of one vector cannot differ in rounding mode, so none is ever set. Each operation is rounded to nearest, the
// sign of its error is found exactly, and the result steps to its neighbour if that went the wrong way. The error is
// computed from operands that are scaled to near 1, where nothing overflows or underflows.

#include "compiler/devicelib/primitives.hpp"

namespace {

enum class Direction { nearest, down, up, toward_zero };

template <class T>
struct Rounded {
  T nearest;
  T error;  ///< has the sign of (exact - nearest); NaN counts as zero
};

template <class T>
struct Parts {
  T fraction;
  int exponent;  ///< far below any other for zero
};

constexpr int kZeroExponent = -5000;

Parts<float> split(float x) {
  return {__builtin_amdgcn_frexp_mantf(x), x == 0 ? kZeroExponent : __builtin_amdgcn_frexp_expf(x)};
}
Parts<double> split(double x) {
  return {__builtin_amdgcn_frexp_mant(x), x == 0 ? kZeroExponent : __builtin_amdgcn_frexp_exp(x)};
}
float scale(float x, int n) { return __builtin_ldexpf(x, n); }
double scale(double x, int n) { return __builtin_ldexp(x, n); }

/// Replaces a and b by their rounded sum and its exact error.
template <class T>
void two_sum(T& a, T& b) {
  const T sum = a + b;
  const T from_b = sum - a;
  b = (a - (sum - from_b)) + (b - from_b);
  a = sum;
}

template <class T>
Rounded<T> fused(T a, T b, T c) {
  const T nearest = __builtin_elementwise_fma(a, b, c);
  const Parts<T> x = split(a);
  const Parts<T> y = split(b);
  const Parts<T> z = split(c);
  const int top = __builtin_elementwise_max(x.exponent + y.exponent, z.exponent);
  // A term this far below the other is smaller than the other's last bit, so only its sign matters.
  constexpr int kNegligible = -15 * static_cast<int>(sizeof(T));
  const T factor = scale(x.fraction, __builtin_elementwise_max(x.exponent + y.exponent - top, kNegligible));

  // The four terms become ones that do not overlap, of which the largest that is not zero has the sum's sign.
  T terms[4] = {0, factor * y.fraction, scale(z.fraction, __builtin_elementwise_max(z.exponent - top, kNegligible)),
                -scale(nearest, -top)};
  terms[0] = __builtin_elementwise_fma(factor, y.fraction, -terms[1]);
  two_sum(terms[2], terms[0]);
  two_sum(terms[2], terms[1]);
  two_sum(terms[3], terms[0]);
  two_sum(terms[3], terms[1]);
  two_sum(terms[3], terms[2]);
  const T error = terms[3] != 0 ? terms[3] : terms[2] != 0 ? terms[2] : terms[1] != 0 ? terms[1] : terms[0];
  const bool overflow = __builtin_isinf(nearest) && __builtin_isfinite(x.fraction * y.fraction + z.fraction);
  return {nearest, overflow ? -nearest : error};
}

template <class T>
Rounded<T> quotient(T a, T b) {
  const T nearest = a / b;
  const Parts<T> x = split(a);
  const Parts<T> y = split(b);
  const T rest = __builtin_elementwise_fma(-scale(nearest, y.exponent - x.exponent), y.fraction, x.fraction);
  return {nearest, b < 0 ? -rest : rest};
}

template <class T>
Rounded<T> root(T a) {
  const T nearest = __builtin_elementwise_sqrt(a);
  const int half = split(a).exponent >> 1;
  const T scaled = scale(nearest, -half);
  return {nearest, __builtin_elementwise_fma(-scaled, scaled, scale(a, -2 * half))};
}

template <class T>
T round(Rounded<T> x, Direction direction) {
  using Bits = decltype(__builtin_choose_expr(sizeof(T) == 4, 0, 0L));
  const Bits bits = __builtin_bit_cast(Bits, x.nearest);
  const bool up = direction == Direction::up || (direction == Direction::toward_zero && bits < 0);
  if (direction == Direction::nearest || !(up ? x.error > 0 : x.error < 0)) return x.nearest;
  return __builtin_bit_cast(T, bits + (up == (bits < 0) ? -1 : 1));
}

template <class T>
T multiply_add(T a, T b, T c, Direction direction) {
  // The symmetry also gives a sum that cancels the sign that it has when rounding down.
  if (direction == Direction::down) return -round(fused(-a, b, -c), Direction::up);
  return round(fused(a, b, c), direction);
}

template <class T>
T product(T a, T b, Direction direction) {
  return round(fused(a, b, T{-0.0}), direction);
}

}  // namespace

#define RUKH_ROUNDED_TYPED(T, suffix, direction)                                               \
  extern "C" T __ocml_add_##suffix(T a, T b) { return multiply_add(a, T{1}, b, direction); }   \
  extern "C" T __ocml_sub_##suffix(T a, T b) { return multiply_add(a, T{1}, -b, direction); }  \
  extern "C" T __ocml_mul_##suffix(T a, T b) { return product(a, b, direction); }              \
  extern "C" T __ocml_fma_##suffix(T a, T b, T c) { return multiply_add(a, b, c, direction); } \
  extern "C" T __ocml_div_##suffix(T a, T b) { return round(quotient(a, b), direction); }      \
  extern "C" T __ocml_sqrt_##suffix(T a) { return round(root(a), direction); }
#define RUKH_ROUNDED(name, direction)                         \
  RUKH_ROUNDED_TYPED(float, name##_f32, Direction::direction) \
  RUKH_ROUNDED_TYPED(double, name##_f64, Direction::direction)

RUKH_ROUNDED(rte, nearest)
RUKH_ROUNDED(rtn, down)
RUKH_ROUNDED(rtp, up)
RUKH_ROUNDED(rtz, toward_zero)
