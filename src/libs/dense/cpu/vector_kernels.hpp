// An instruction set's kernels for BLAS's levels 1 and 2, and for dot products. Like those of kernels.hpp, each runs on
// one thread, on operands that its caller has cut to size.
#pragma once

#include <optional>

#include "libs/base/band.hpp"
#include "libs/base/parallel.hpp"
#include "libs/dense/cpu/kernels.hpp"
#include "libs/dense/cpu/scratch.hpp"

namespace rukh::linalg::cpu {

/// Kernels read and write sums in whole vectors, so a buffer for n of them needs this many elements.
template <class T>
constexpr Index padded(Index n) {
  return round_up(n, kCacheLine / sizeof(T));
}

/// One pass over the elements of A, whose sizes are below 2^28. It makes one of these sums, or both. The other is null.
template <class T>
struct Pass {
  Band<const T> a;

  Vector<const T> factors;  ///< row_sums += A factors
  T* row_sums;              ///< padded

  const T* weights;  ///< column_sums += A^T weights, or A^H weights
  T* column_sums;
  bool conjugate;
};

/// A += x p^T + y q^T, where p is alpha `across` or its conjugate. Without y there is no second term; otherwise q is
/// alpha `down` as a whole, or its conjugate.
template <class T>
struct OuterProducts {
  Band<T> a;
  T alpha;
  const T *x, *y;
  Vector<const T> across, down;
  bool conjugate;
};

/// Vectors may have any strides, but one that is written has no stride of zero. The first gives the size.
template <class T>
struct VectorKernels {
  using R = Real<T>;
  using In = const Vector<const T>&;
  using Out = const Vector<T>&;

  void (*copy)(In x, Out y);
  void (*swap)(Out x, Out y);
  /// y := alpha x + beta y, which reads y only if beta is not 0.
  void (*combine)(T alpha, In x, T beta, Out y);
  void (*scale)(T alpha, Out x);
  void (*scale_by_real)(R alpha, Out x);
  /// As the step Rot.
  void (*rotate)(R cosine, T sine, Out x, Out y);
  void (*rotate_by_real)(R cosine, R sine, Out x, Out y);

  T (*dot)(In x, In y, bool conjugate);
  R (*sum_of_sizes)(In x);
  /// Of scale x, for doubles. Floats are widened, and need no scale.
  double (*sum_of_squares)(In x, double scale);
  /// The greatest sign (|re| + |im|) that is not NaN, or minus infinity; and the first place that has such a key.
  R (*greatest_key)(In x, R sign);
  Index (*find_key)(In x, R sign, R key);

  void (*add_row_sums)(const Pass<T>& pass);
  void (*add_column_sums)(const Pass<T>& pass);
  void (*add_both_sums)(const Pass<T>& pass);
  void (*add_outer_products)(const OuterProducts<T>& update);
  /// The part `fill` of a product whose operands are in place, with a step of 1. Its sums have an order of their own.
  void (*multiply_by_dots)(const Product<T>& product, Fill fill);

  /// x := M^-1 x for a padded x, where M is the triangle A, A^T or A^H. By whether A is lower, and then M is not A.
  void (*substitute[2][2])(const Band<const T>& a, Diagonal diagonal, bool conjugate, T* x);
};

template <class T, Level kLevel>
VectorKernels<T> vector_kernels_for();

/// Those of the chosen level.
template <class T>
const VectorKernels<T>& vector_kernels();

template <class T>
constexpr Vector<const T> constant(const Vector<T>& x) {
  return {x.data, x.size, x.stride};
}

template <class T>
constexpr Vector<T> segment(const Vector<T>& x, Index first, Index size) {
  return {x.data + first * x.stride, size, x.stride};
}

template <class T>
constexpr Vector<T> column(const Matrix<T>& a, Index j) {
  return {&a(0, j), a.rows, a.row_stride};
}

template <class T>
constexpr Band<T> block(const Band<T>& a, Index i, Index j, Index m, Index n) {
  return {{m, n, a.below + j - i, a.above + i - j, a.step + a.growth * j, a.growth}, a.column(j) + i};
}

/// Calls `use` with room for so many elements. A small problem has no time to get that from Scratch.
template <class T, class Use>
void with_buffer(Index size, const Use& use) {
  constexpr Index kOnStack = 1024 / sizeof(T);
  alignas(kCacheLine) T small[kOnStack];
  std::optional<Scratch> scratch;
  use(size <= kOnStack ? small : scratch.emplace().take<T>(size));
}

/// Calls `use` with x's own elements if they are adjacent, or else with a copy of them.
template <class T, class Use>
void with_adjacent(const VectorKernels<T>& kernels, const Vector<const T>& x, const Use& use) {
  if (x.stride == 1) return use(x.data);
  with_buffer<T>(x.size, [&](T* copy) {
    kernels.copy(x, {copy, x.size, 1});
    use(copy);
  });
}

}  // namespace rukh::linalg::cpu
