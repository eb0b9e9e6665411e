// Copies of matrices and of their triangles on the CPU, for one problem on one thread.
#pragma once

#include "libs/base/view.hpp"

namespace rukh::linalg::cpu {

/// to := from in the part `fill`, for any strides.
template <class T>
void copy_part(Matrix<const T> from, Matrix<T> to, Fill fill);

}  // namespace rukh::linalg::cpu
