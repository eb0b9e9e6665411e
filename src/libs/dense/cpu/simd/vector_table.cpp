// Builds the kernels of levels 1 and 2 for one instruction set: the one that HWY_BASELINE_TARGETS names.
#include "libs/dense/cpu/simd/dots.hpp"
#include "libs/dense/cpu/simd/level1.hpp"
#include "libs/dense/cpu/simd/level2.hpp"
#include "libs/dense/cpu/simd/sizes.hpp"

namespace rukh::linalg::cpu {

template <class T, Level>
VectorKernels<T> vector_kernels_for() {
  using namespace HWY_NAMESPACE;
  return {.copy = copy_vector<T>,
          .swap = swap_vectors<T>,
          .combine = combine<T>,
          .scale = scale_vector<T, T>,
          .scale_by_real = scale_vector<Real<T>, T>,
          .rotate = rotate_vectors<T, T>,
          .rotate_by_real = rotate_vectors<Real<T>, T>,
          .dot = dot<T>,
          .sum_of_sizes = sum_of_sizes<T>,
          .sum_of_squares = sum_of_squares<T>,
          .greatest_key = greatest_key<T>,
          .find_key = find_key<T>,
          .add_row_sums = add_row_sums<T>,
          .add_column_sums = add_column_sums<T>,
          .add_both_sums = add_both_sums<T>,
          .add_outer_products = add_outer_products<T>,
          .multiply_by_dots = multiply_by_dots<T>,
          .substitute = {{substitute_vector<T, false, false>, substitute_vector<T, false, true>},
                         {substitute_vector<T, true, false>, substitute_vector<T, true, true>}}};
}

#define RUKH_INSTANTIATE(T) template VectorKernels<T> vector_kernels_for<T, HWY_NAMESPACE::kLevel>();
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
