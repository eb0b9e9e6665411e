// The product of matrices of 16-bit floats or 8-bit integers.
#pragma once

#include "libs/base/half.hpp"
#include "libs/base/staging.hpp"
#include "libs/dense/blas/gemm.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg {

/// The type in which products are summed, if the scalars have the type S.
template <class S>
using SumFor = std::conditional_t<(sizeof(S) > sizeof(float)), S, float>;

/// x in another precision, rounded once.
template <class To, class From>
RUKH_ANYWHERE To converted(From x) {
  if constexpr (kIsComplex<To>)
    return {static_cast<Real<To>>(x.re), static_cast<Real<To>>(x.im)};
  else
    return static_cast<To>(x);
}

/// to := from in the type of sums, or zero without reading `from` if `gate` is.
template <class In, class S>
struct Widen {
  Matrices<const In> from;
  Matrices<SumFor<S>> to;
  Scalar<S> gate;

  Elementwise effort() const { return elementwise(to); }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    using Sum = SumFor<S>;
    const bool by_rows = to.row_stride != 1, closed = gate.get() == S(0);
    const Matrix<const In> x = by_rows ? from[b].transposed() : from[b];
    const Matrix<Sum> y = by_rows ? to[b].transposed() : to[b];
    team.each(y.rows, y.cols, [=](Index i, Index j) { y(i, j) = closed ? Sum(0) : converted<Sum>(x.load(i, j)); });
  }
};

/// D := alpha sums + beta C in the part `fill`, rounded once, or in 32-bit integers that wrap round. A complex matrix
/// is Hermitian, and its diagonal counts as real.
template <class Out, class S>
struct StoreSums {
  Scalar<S> alpha;
  Matrices<const SumFor<S>> sums;
  Scalar<S> beta;
  Matrices<const Out> cs;
  Matrices<Out> ds;
  Fill fill = Fill::full;

  Elementwise effort() const { return elementwise(ds); }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    using Sum = std::conditional_t<std::is_integral_v<Out>, std::int32_t, SumFor<S>>;
    using Value = std::conditional_t<std::is_integral_v<Out>, std::uint32_t, Sum>;
    const S p = alpha.get(), q = beta.get();
    if (kIsComplex<S> && p == S(0) && q == S(1)) return;
    team.each(ds.rows, ds.cols, [p, q, part = fill, sum = sums[b], c = cs[b], d = ds[b]](Index i, Index j) {
      if (!contains(part, i, j)) return;
      const Value kept = q == S(0) ? Value(0) : Real<Value>(real(q)) * converted<Value>(c(i, j));
      const Value result = Real<Value>(real(p)) * Value(Sum(sum(i, j))) + kept;
      d(i, j) = converted<Out>(kIsComplex<S> && i == j ? Value(real(result)) : result);
    });
  }
};

/// D := alpha A B + beta C, summed in float and rounded once, or in 32-bit integers that wrap round. C may be D.
/// Strides may be anything.
///
/// It widens tiles to float for gemm. Integers stay exact there, as the products of a tile sum to at most 2^24.
template <class In, class Out, class S>
struct NarrowGemm {
  Scalar<S> alpha;
  Matrices<const In> a, b;
  Scalar<S> beta;
  Matrices<const Out> c;
  Matrices<Out> d;

  bool empty() const { return d.empty(); }

  void operator()(Device device) const {
    constexpr Index kTile = tuning::kNarrowTile;
    constexpr bool kIntegers = std::is_integral_v<In>;
    static_assert(kTile * 128 * 128 <= 1 << 24 && 3 * kTile * kTile * sizeof(float) <= kStagingBytes);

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
            device.run(Widen<In, S>{a_tile, a_wide, alpha});
            device.run(Widen<In, S>{b_tile, b_wide, alpha});
            gemm(device, 1.0F, a_wide, b_wide, p == 0 || kIntegers ? 0.0F : 1.0F, sum);
            if (kIntegers && p > 0)
              device.run(StoreSums<Out, S>{alpha, sum, S(1), to, to});
            else if (kIntegers || p + depth == k)
              device.run(StoreSums<Out, S>{alpha, sum, beta, c.problems(first, count).block(i, j, m, n), to});
          }
        }
      }
    });
  }
};

}  // namespace rukh::linalg
