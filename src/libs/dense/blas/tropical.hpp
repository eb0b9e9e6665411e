// Matrix products in the semirings of min and +.
#pragma once

#include "libs/base/half.hpp"
#include "libs/base/step.hpp"

namespace rukh::linalg {

/// D(i, j) := min(beta C(i, j), min over p of alpha (A(i, p) + B(p, j))), or else
/// D(i, j) := beta C(i, j) + the sum over p of min(alpha A(i, p), alpha B(p, j)).
template <class T>
struct TropicalProduct {
  bool is_min_plus;
  Scalar<T> alpha;
  Matrices<const T> as, bs;
  Scalar<T> beta;
  Matrices<const T> cs;
  Matrices<T> ds;

  Elementwise effort() const { return elementwise(ds, 1 + as.cols); }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index problem) const {
    using W = Wide<T>;
    const W p = alpha.get(), q = beta.get();
    const Matrix<const T> a = as[problem], b = bs[problem], c = cs[problem];
    team.each(ds.rows, ds.cols, [=, min_plus = is_min_plus, d = ds[problem]](Index i, Index j) {
      W result = q == 0 ? 0 : q * W(c(i, j));
      for (Index k = 0; k < a.cols; ++k) {
        const W x = p == 0 ? 0 : W(a(i, k)), y = p == 0 ? 0 : W(b(k, j));
        result = min_plus ? std::min(p * (x + y), result) : result + std::min(p * x, p * y);
      }
      d(i, j) = result;
    });
  }
};

}  // namespace rukh::linalg
