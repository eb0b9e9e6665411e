// Chooses gemm's tile by a model of its time, and cuts a long sum into slices when C alone cannot fill the GPU. The
// slices go to scratch memory and a second kernel adds them in order, so every run gives the same bits.
#pragma once

#include <array>
#include <limits>
#include <utility>

#include "libs/dense/gpu/portable/gemm_tile.hpp"
#include "libs/dense/gpu/portable/slices.hpp"

namespace rukh::linalg::gpu {
namespace {

/// The kernel for a tile of this shape. A tier specialises it for the kind of shape that its kGemmTilings have.
template <class T, auto kShape>
struct TiledGemm;

/// A row of kGemmTilings, with its kernel.
template <class T>
struct GemmKernel {
  int rows, cols, depth, resident;
  double efficiency;
  int overhead;
  void (*queue)(Gpu&, Index blocks, const TiledProduct<T>&);
};

template <class T, auto kTiling>
constexpr GemmKernel<T> gemm_kernel() {
  using Kernel = TiledGemm<T, kTiling.shape>;
  return {Kernel::kRows,      Kernel::kCols,    Kernel::kDepth, Kernel::kResident,
          kTiling.efficiency, kTiling.overhead, Kernel::queue};
}

template <class T, auto kTilings>
constexpr auto gemm_kernels() {
  return []<std::size_t... kRow>(std::index_sequence<kRow...>) {
    return std::array{gemm_kernel<T, kTilings[kRow]>()...};
  }(std::make_index_sequence<kTilings.size()>());
}

template <class T>
struct Plan {
  GemmKernel<T> kernel;
  Index slice_depth, slices;
};

/// Times are counted in the multiply-adds of one multiprocessor.
template <Tier tier, class T>
Plan<T> fastest_plan(Matrices<T> c, Index depth, Fill fill, bool may_slice) {
  using namespace tuning::gpu;
  constexpr Index kMultiprocessors = TierTuning<tier>::kMultiprocessors;
  const double c_bytes = static_cast<double>(c.rows) * c.cols * c.count * sizeof(T);
  const Index most_slices = may_slice ? std::min<Index>(depth / kLeastSlice, Gpu::kScratchBytes / c_bytes) : 1;

  Plan<T> best{};
  double best_time = std::numeric_limits<double>::infinity();
  static constexpr auto kKernels = gemm_kernels<T, TierTuning<tier>::template kGemmTilings<T>>();
  for (const GemmKernel<T>& kernel : kKernels) {
    Index tiles = ceil_div(c.rows, kernel.rows) * ceil_div(c.cols, kernel.cols) * c.count;
    if (fill != Fill::full) tiles = (tiles + ceil_div(c.rows, std::min(kernel.rows, kernel.cols)) * c.count) / 2;
    for (const Index wanted : {Index{1}, std::min(most_slices, kMultiprocessors * kernel.resident / tiles)}) {
      if (wanted < 1) continue;
      const Index slice_depth = round_up(std::max<Index>(ceil_div(depth, wanted), 1), kernel.depth);
      const Index slices = std::max<Index>(ceil_div(depth, slice_depth), 1);
      const double time = static_cast<double>(ceil_div(tiles * slices, kMultiprocessors)) * kernel.rows * kernel.cols *
                              (slice_depth + kernel.overhead) * (kIsComplex<T> ? 4 : 1) / kernel.efficiency +
                          (slices > 1 ? kAddSlicesTime + c_bytes * slices / kAddSlicesBytes : 0);
      if (time < best_time) best = {kernel, slice_depth, slices}, best_time = time;
    }
  }
  return best;
}

}  // namespace

template <Tier tier, class T>
void TierKernels<tier, T>::gemm(Gpu& gpu, bool may_slice, Scalar<T> alpha, Matrices<const T> a, Matrices<const T> b,
                                Scalar<T> beta, Matrices<T> c, Fill fill) {
  if (c.row_stride != 1)
    return gemm(gpu, may_slice, alpha, b.transposed(), a.transposed(), beta, c.transposed(), flipped(fill));

  const auto [kernel, slice_depth, slices] =
      fastest_plan<tier>(c, alpha.known_to_be(T(0)) ? 0 : a.cols, fill, may_slice);
  const Index tile_rows = ceil_div(c.rows, kernel.rows), tile_cols = ceil_div(c.cols, kernel.cols);
  TiledProduct<T> product{alpha,       beta, a, b.transposed(), c, fill, unsigned(tile_rows), unsigned(tile_cols),
                          slice_depth, 0};
  if (slices == 1) return kernel.queue(gpu, tile_rows * tile_cols, product);

  T* const scratch = static_cast<T*>(gpu.scratch());
  product.alpha = alpha.gating(T(1));
  product.beta = T(0);
  product.c = Matrices<T>::packed(scratch, c.count, c.rows, c.cols);
  product.slice_stride = c.count * c.rows * c.cols;
  kernel.queue(gpu, tile_rows * tile_cols * slices, product);
  AddSlices<T, T, T>::queue(gpu, {alpha, beta, scratch, static_cast<int>(slices), c, c, fill});
}

}  // namespace rukh::linalg::gpu
