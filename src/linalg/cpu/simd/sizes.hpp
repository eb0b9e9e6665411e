// The table of register tiles and block sizes, one row per instruction set.
#pragma once

#include "linalg/cpu/simd/vector.hpp"

namespace rukh::linalg::cpu::HWY_NAMESPACE {

/// Columns count reals: a complex column takes two, as it takes two accumulators.
struct Sizes {
  Level level;
  int tile_vectors, tile_cols;    ///< gemm's register tile
  int solve_vectors, solve_rows;  ///< trsm's: vectors of right-hand sides, and unknowns
  int leaf_cols;                  ///< LU's unblocked panel
  Index depth32, depth64;         ///< gemm's run of k, for 32-bit and 64-bit reals
};

// clang-format off
inline constexpr Sizes kSizes =
    HWY_TARGET == HWY_AVX3 ? Sizes{Level::v4, 3, 8, 3, 8, 8, 512, 384} :
    HWY_TARGET == HWY_AVX2 ? Sizes{Level::v3, 2, 6, 3, 4, 8, 384, 256} :
                             Sizes{Level::v2, 2, 4, 2, 4, 8, 384, 256};
// clang-format on

template <class T>
inline constexpr Index kTileRows = kSizes.tile_vectors * kLanes<T>;
template <class T>
inline constexpr Index kTileCols = kSizes.tile_cols / kParts<T>;
template <class T>
inline constexpr Index kStripCols = kSizes.solve_vectors * kLanes<T>;
template <class T>
inline constexpr Index kLeafCols = kSizes.leaf_cols / kParts<T>;

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
