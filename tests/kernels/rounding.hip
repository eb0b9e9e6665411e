// The operations with a rounding direction in their name, against the host's arithmetic in that rounding mode.
#include "kernels/harness.hpp"

#include <cfenv>
#include <cstring>
#include <limits>

namespace rukh::test {
namespace {

/// Special values, then any bits; then operands that are close in size, or whose product nearly cancels the third.
template <class T>
Row<3, T> rounding_operands(int i) {
  using Limits = std::numeric_limits<T>;
  const T specials[] = {0, 1, 3, Limits::denorm_min(), Limits::min(), Limits::max(), Limits::infinity(), T(1) / 3};
  Row<3, T> row;
  for (int k = 0; k < 3; ++k) {
    const unsigned long long bits = 0x100000001ULL * mix(3 * i + k) ^ mix(mix(3 * i + k));
    std::memcpy(&row.at[k], &bits, sizeof(T));
    if (i < 4096) row.at[k] = (i >> 4 * k & 8) != 0 ? -specials[i >> 4 * k & 7] : specials[i >> 4 * k & 7];
    if (i >= 8192)
      row.at[k] = std::ldexp(T(static_cast<long long>(bits) >> mix(i + k) % 50),
                             i % 3 == 0 ? (Limits::min_exponent - 90) / 2 : -40);
  }
  if (i >= 12288) row.at[2] = -(row.at[0] * row.at[1]);
  return row;
}

template <class T>
__host__ __device__ Row<6, T> one_nan(Row<6, T> row) {
  for (T& value : row.at) value = value == value ? value : T(__builtin_nan(""));
  return row;
}

template <class T, class F>
void expect_rounded(int mode, F function, Where where = Where::current()) {
  const Buffer<Row<3, T>> operands(16384, rounding_operands<T>);
  const auto compute = [function, rows = operands.data()](int i) {
    return one_nan(function(rows[i].at[0], rows[i].at[1], rows[i].at[2]));
  };
  on_device<Row<6, T>>(64, 256, compute)
      .is(
          [mode](int i) {
            const Row<3, T> row = rounding_operands<T>(i);
            const volatile T a = row.at[0], b = row.at[1], c = row.at[2];
            std::fesetround(mode);
            const volatile T r[] = {a + b, a - b, a * b, a / b, std::sqrt(a), std::fma(a, b, c)};
            std::fesetround(FE_TONEAREST);
            return one_nan(Row<6, T>{r[0], r[1], r[2], r[3], r[4], r[5]});
          },
          where);
}

#define RUKH_EXPECT_ROUNDED(T, mode, suffix)                                                              \
  expect_rounded<T>(mode, [] __device__(T a, T b, T c) {                                                  \
    return Row<6, T>{__ocml_add_##suffix(a, b), __ocml_sub_##suffix(a, b), __ocml_mul_##suffix(a, b),     \
                     __ocml_div_##suffix(a, b), __ocml_sqrt_##suffix(a),   __ocml_fma_##suffix(a, b, c)}; \
  })

KERNEL_TEST(Rounding, InEachDirection) {
  RUKH_EXPECT_ROUNDED(float, FE_TONEAREST, rte_f32);
  RUKH_EXPECT_ROUNDED(float, FE_DOWNWARD, rtn_f32);
  RUKH_EXPECT_ROUNDED(float, FE_UPWARD, rtp_f32);
  RUKH_EXPECT_ROUNDED(float, FE_TOWARDZERO, rtz_f32);
  RUKH_EXPECT_ROUNDED(double, FE_TONEAREST, rte_f64);
  RUKH_EXPECT_ROUNDED(double, FE_DOWNWARD, rtn_f64);
  RUKH_EXPECT_ROUNDED(double, FE_UPWARD, rtp_f64);
  RUKH_EXPECT_ROUNDED(double, FE_TOWARDZERO, rtz_f64);
}

}  // namespace
}  // namespace rukh::test
