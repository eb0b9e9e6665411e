// The routines for which the CPU has a better way than an algorithm over its primitives. They run inside a stream task.
#pragma once

#include "linalg/view.hpp"

namespace rukh::linalg::cpu {

/// y := alpha x + y, for vectors without gaps.
template <class T>
void dense_axpy(T alpha, Vectors<const T> x, Vectors<T> y);

/// C := alpha A B + beta C, where the triangle `fill` stands for a symmetric or Hermitian A.
template <class T>
void symm(Fill fill, bool hermitian, T alpha, Matrices<const T> a, Matrices<const T> b, T beta, Matrices<T> c);

/// C := alpha A B for a triangular A. C may be B, and is stored in the same order.
template <class T>
void trmm(Fill fill, Diagonal diagonal, T alpha, Matrices<const T> a, Matrices<const T> b, Matrices<T> c);

}  // namespace rukh::linalg::cpu
