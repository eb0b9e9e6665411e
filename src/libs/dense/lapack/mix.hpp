// The product with which divide and conquer turns a child's vectors into its part of the parent's.
#pragma once

#include "libs/dense/blas/gemm.hpp"

namespace rukh::linalg {

/// C := A mix, for a plain A and C and a row-major mix, which is sparse where values have deflated (steps/merge.hpp).
template <class R>
struct ApplyMix {
  Matrices<const R> a, mix;
  Matrices<R> c;

  bool empty() const { return c.empty(); }
  void operator()(Device device) const { gemm(device, R(1), a, mix, R(0), c); }
};

}  // namespace rukh::linalg
