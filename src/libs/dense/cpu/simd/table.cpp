// Builds the kernels for one instruction set: the one that HWY_BASELINE_TARGETS names.
#include "libs/dense/cpu/simd/group.hpp"
#include "libs/dense/cpu/simd/leaf.hpp"
#include "libs/dense/cpu/simd/move.hpp"
#include "libs/dense/cpu/simd/multiply.hpp"
#include "libs/dense/cpu/simd/small.hpp"
#include "libs/dense/cpu/simd/solve.hpp"
#include "libs/dense/cpu/simd/tall.hpp"
#include "libs/dense/cpu/simd/triangle.hpp"

namespace rukh::linalg::cpu {

template <class T, Level>
Kernels<T> kernels_for() {
  using namespace HWY_NAMESPACE;
  return {.vector_bytes = HWY_MAX_BYTES,
          .tile_rows = kTileRows<T>,
          .tile_cols = kTileCols<T>,
          .depth = sizeof(Real<T>) == 4 ? kSizes.depth32 : kSizes.depth64,
          .strip_cols = kStripCols<T>,
          .leaf_cols = kLeafCols<T>,
          .group_size = kLanes<Real<T>>,
          .multiply = multiply<T>,
          .multiply_tall = multiply_tall<T>,
          .multiply_part = multiply_part<T>,
          .copy = copy_matrix<T>,
          .pack_a = pack<T, kTileRows<T>>,
          .pack_b = pack<T, kTileCols<T>>,
          .solve = by_strips<T, kSubstitute<T>>,
          .multiply_triangle = by_strips<T, kMultiplyStrip<T>>,
          .factor_leaf = factor_leaf<T>,
          .factor_small = factor_small<T>,
          .factor_group = factor_group<T>,
          .stream = stream<T>};
}

#define RUKH_INSTANTIATE(T) template Kernels<T> kernels_for<T, HWY_NAMESPACE::kLevel>();
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
