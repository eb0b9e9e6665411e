// The register tiles of the instruction set that is being compiled, from the tuning table.
#pragma once

#include "libs/dense/cpu/simd/vector.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg::cpu::HWY_NAMESPACE {

inline constexpr Level kLevel = HWY_TARGET == HWY_AVX3 ? Level::v4 : HWY_TARGET == HWY_AVX2 ? Level::v3 : Level::v2;
inline constexpr tuning::cpu::Tiles kSizes = tuning::cpu::kTiles[static_cast<int>(kLevel)];

template <class T>
inline constexpr Index kTileRows = kSizes.tile_vectors * kLanes<T>;
template <class T>
inline constexpr Index kTileCols = kSizes.tile_cols / kParts<T>;
template <class T>
inline constexpr Index kStripCols = kSizes.solve_vectors * kLanes<T>;
template <class T>
inline constexpr Index kLeafCols = kSizes.leaf_cols / kParts<T>;

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
