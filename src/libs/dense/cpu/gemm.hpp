// gemm on one problem, for the CPU's other special forms.
#pragma once

#include "libs/dense/cpu/kernels.hpp"
#include "libs/dense/cpu/symmetry.hpp"

namespace rukh::linalg::cpu {

/// C := alpha A B + beta C, in the part `fill` of C.
template <class T>
struct GemmProblem {
  T alpha;
  Matrix<const T> a, b;
  T beta;
  Matrix<T> c;
  Fill fill = Fill::full;
  Symmetry of_a = {}, of_b = {};

  GemmProblem transposed() const {
    return {alpha,          b.transposed(), a.transposed(),    beta,
            c.transposed(), flipped(fill),  of_b.transposed(), of_a.transposed()};
  }
};

/// No dimension is zero, nor is alpha. Uses as many of `threads` as pay.
template <class T>
void gemm(const GemmProblem<T>& problem, int threads);

/// The sum of products of one shape into one C, in register tiles whatever that shape is. So the bits of
/// an entry do not depend on how large a part of C a call has.
template <class T>
void gemm_in_tiles(std::initializer_list<GemmProblem<T>> products, int threads);

/// Roughly what a product costs one thread.
template <class T>
double gemm_cycles(double m, double n, double k) {
  constexpr double kToStart = 100;
  return kernels<T>().cycles(m * n * k) + (m * k + k * n + m * n) * sizeof(T) / 16 + kToStart;
}

/// The rows of a packed block of A, `depth` columns wide, that stay in the second-level cache.
template <class T>
Index block_rows(const Kernels<T>& kernels, Index depth);

}  // namespace rukh::linalg::cpu
