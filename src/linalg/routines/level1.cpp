// The rules of rocBLAS's level 1: operations on vectors.
#include "linalg/core/call.hpp"

namespace rukh::linalg::routines {

template <class T>
void copy(Call& call, Index n, Array<const T> xs, Array<T> ys) {
  const auto x = xs.vectors(n);
  const auto y = ys.vectors(n);
  if (y.empty()) return;
  call.run({reads(x), writes(y)}, [=](auto& device) { device.copy(x, y); });
}

}  // namespace rukh::linalg::routines

#include "rocblas/level1.inc"
