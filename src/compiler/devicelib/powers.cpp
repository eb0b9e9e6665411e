// Powers, logarithms and tanh, in place of ocml's.

#include "compiler/devicelib/powers.hpp"

namespace {

using namespace rukh::math;

double logarithm_times(double x, Pair<double> factor) {
  const Pair<double> natural = logarithm<Precision::result>(x);
  const Pair<double> scaled = product(sum(natural.high, natural.low), factor);
  return unless_special(x, scaled.high + scaled.low);
}

/// (E - 1) / (E + 1), where E = exp(2 |x|).
double hyperbolic_tangent(double x) {
  const double size = clamp(__builtin_fabs(x), 0.0, 20.0);
  const auto [near_one, scales] = exponential<double>({2 * size, 0});
  const double scale = scales[0] * scales[1];
  const double e_high = near_one.high * scale;
  const double e_low = near_one.low * scale;
  const auto e_plus = [&](double one) {
    const Pair<double> head = sum(e_high, one);
    return sum(head.high, head.low + e_low);
  };
  const Pair<double> above = e_plus(-1);
  const Pair<double> below = e_plus(1);
  const double reciprocal = 1 / below.high;
  const double first = above.high * reciprocal;
  const double remainder = fused(-first, below.low, fused(-first, below.high, above.high) + above.low);
  return size < 0x1p-27 ? x : __builtin_copysign(fused(remainder, reciprocal, first), x);
}

}  // namespace

extern "C" {

float __ocml_pow_f32(float x, float y) { return power(x, y); }
double __ocml_pow_f64(double x, double y) { return power(x, y); }
double __ocml_pown_f64(double x, int n) { return power(x, static_cast<double>(n)); }

double __ocml_log_f64(double x) {
  const Pair<double> natural = logarithm<Precision::result>(x);
  return unless_special(x, natural.high + natural.low);
}
double __ocml_log2_f64(double x) { return logarithm_times(x, kLog2OfE); }
double __ocml_log10_f64(double x) { return logarithm_times(x, kLog10OfE); }
float __ocml_log1p_f32(float x) { return logarithm_of_one_plus(x); }

double __ocml_tanh_f64(double x) { return hyperbolic_tangent(x); }
}
