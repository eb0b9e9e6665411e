// trsm on one problem, for the CPU's other special forms.
#pragma once

#include "libs/dense/cpu/kernels.hpp"

namespace rukh::linalg::cpu {

/// B := alpha A^-1 B, for a B that is not empty and an alpha that is not zero. Uses as many of `threads` as pay.
template <class T>
void trsm(Fill fill, Diagonal diagonal, T alpha, Matrix<const T> a, Matrix<T> b, int threads);

/// The elements that `compact_triangle` needs. Rows are padded, so that they fall into different cache sets.
constexpr Index compact_triangle_size(Index order) { return order * (order + 8); }

/// Copies a triangle, conjugated if the view says so, into the form that the `solve` kernel reads fastest.
template <class T>
Matrix<const T> compact_triangle(Fill fill, Matrix<const T> a, T* buffer);

}  // namespace rukh::linalg::cpu
