// Least squares as one step, which a device may offer for small problems.
#pragma once

#include "libs/base/step.hpp"

namespace rukh::linalg {

/// All that `gels` does for a tall A and no adjoint. Without right-hand sides it is only QR, and keeps the `taus`.
template <class T>
struct LeastSquares {
  Matrices<T> as, xs;
  Infos infos;
  Vectors<T> taus = {};

  bool empty() const { return as.empty(); }
};

}  // namespace rukh::linalg
