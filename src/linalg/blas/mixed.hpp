// Matrix products that gemm does not do itself: those of narrow types, and those in other semirings.
#pragma once

#include "linalg/blas/matrix.hpp"
#include "linalg/half.hpp"
#include "linalg/staging.hpp"

namespace rukh::linalg {

/// A NarrowProduct on any device. One without instructions for it widens tiles to float for gemm. Integers stay exact
/// there, as a tile's 1024 products sum to at most 2^24.
template <class Device, class In, class Out, class S>
void multiply_narrow(Device& device, Scalar<S> alpha, Matrices<const In> a, Matrices<const In> b, Scalar<S> beta,
                     MatricesIn<Out> c, Matrices<Out> d) {
  if (device.narrow_gemm(NarrowProduct<In, Out, S>{alpha, a, b, beta, c, d})) return;

  constexpr Index kTile = 1024;
  constexpr bool kIntegers = std::is_integral_v<In>;
  static_assert(3 * kTile * kTile * sizeof(float) <= Gpu::kStagingBytes);
  const auto store = [](Index i, Index j, S p, Matrix<float> sum, S q, Matrix<const Out> from, Matrix<Out> to) {
    using Value = std::conditional_t<kIntegers, std::uint32_t, float>;
    const Value kept = q == S(0) ? Value(0) : Value(q) * Value(from(i, j));
    to(i, j) = Value(p) * Value(std::conditional_t<kIntegers, std::int32_t, float>(sum(i, j))) + kept;
  };

  const Index k = a.cols, mb = std::min(d.rows, kTile), nb = std::min(d.cols, kTile), kb = std::min(k, kTile);
  in_staged_groups<float>(device, d.count, mb * nb + (mb + nb) * kb, [&](Index first, Index count, float* staging) {
    for (Index j = 0; j < d.cols; j += nb) {
      for (Index i = 0; i < d.rows; i += mb) {
        const Index m = std::min(mb, d.rows - i), n = std::min(nb, d.cols - j);
        const auto sum = Matrices<float>::packed(staging, count, m, n);
        const auto to = d.problems(first, count).block(i, j, m, n);
        for (Index p = 0; p == 0 || p < k; p += kTile) {
          const Index depth = std::min(kTile, k - p);
          const auto a_tile = a.problems(first, count).block(i, p, m, depth),
                     b_tile = b.problems(first, count).block(p, j, depth, n);
          const auto a_wide = packed_like(a_tile, staging + count * mb * nb);
          const auto b_wide = packed_like(b_tile, staging + count * mb * (nb + kb));
          convert(device, a_tile, a_wide, alpha);
          convert(device, b_tile, b_wide, alpha);
          device.gemm(1.0F, a_wide, b_wide, p == 0 || kIntegers ? 0.0F : 1.0F, sum);
          if (kIntegers && p > 0)
            for_each(device, extent(to), store, alpha, sum, Scalar<S>(1), MatricesIn<Out>(to), to);
          else if (kIntegers || p + depth == k)
            for_each(device, extent(to), store, alpha, sum, beta, c.problems(first, count).block(i, j, m, n), to);
        }
      }
    }
  });
}

/// D(i, j) := min(beta C(i, j), min over p of alpha (A(i, p) + B(p, j))), or else
/// D(i, j) := beta C(i, j) + the sum over p of min(alpha A(i, p), alpha B(p, j)).
template <class Device, class T>
void tropical_product(Device& device, bool min_plus, Scalar<T> alpha, MatricesIn<T> as, MatricesIn<T> bs,
                      Scalar<T> beta, MatricesIn<T> cs, Matrices<T> ds) {
  using W = Wide<T>;
  const auto step = [min_plus](Index i, Index j, W p, Matrix<const T> a, Matrix<const T> b, W q, Matrix<const T> c,
                               Matrix<T> d) {
    W result = q == 0 ? 0 : q * W(c(i, j));
    for (Index k = 0; k < a.cols; ++k) {
      const W x = p == 0 ? 0 : W(a(i, k)), y = p == 0 ? 0 : W(b(k, j));
      result = min_plus ? std::min(p * (x + y), result) : result + std::min(p * x, p * y);
    }
    d(i, j) = result;
  };
  for_each(device, extent(ds), step, alpha, as, bs, beta, cs, ds);
}

}  // namespace rukh::linalg
