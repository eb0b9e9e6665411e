// The product of matrices of 16-bit floats or 8-bit integers, as a primitive.
#pragma once

#include "linalg/half.hpp"
#include "linalg/view.hpp"

// Expands X(In, Out, S) for rocBLAS's combinations of types.
#define RUKH_FOR_EACH_NARROW_PRODUCT(X) \
  X(Half, Half, Half)                   \
  X(Half, Half, float)                  \
  X(Half, float, float)                 \
  X(Bfloat16, Bfloat16, float) X(Bfloat16, float, float) X(std::int8_t, std::int32_t, std::int32_t)

namespace rukh::linalg {

/// D := alpha A B + beta C, summed in float and rounded once, or in 32-bit integers that wrap round. C may be D.
/// Strides may be anything.
///
/// A device's `narrow_gemm` does this with its instructions for such products. If it has none, it returns false and
/// does nothing.
template <class In, class Out, class S>
struct NarrowProduct {
  Scalar<S> alpha;
  Matrices<const In> a, b;
  Scalar<S> beta;
  Matrices<const Out> c;
  Matrices<Out> d;
};

}  // namespace rukh::linalg
