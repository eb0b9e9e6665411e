// Chooses gemm's tile by a model of its time, and cuts a long sum into slices when C alone cannot fill the GPU. The
// slices go to scratch memory and a second kernel adds them in order, so every run gives the same bits.
#pragma once

#include <array>
#include <limits>
#include <utility>

#include "libs/base/gpu.hpp"
#include "libs/dense/gpu/portable/gemm_tile.hpp"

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
  void (*queue)(const Queue&, Index blocks, const TiledProduct<T>&);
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

/// C := alpha (S_0 + S_1 + ...) + beta C
template <class T>
struct AddSlices {
  struct Arguments {
    Scalar<T> alpha, beta;
    const T* slices;  ///< packed batches
    int count;
    Matrices<T> c;
    Fill fill;
  };
  static constexpr int kThreads = 128, kResident = 4;

  static RUKH_DEVICE void run(const Arguments& arguments, Index problem) {
    const Matrices<T>& c = arguments.c;
    const int size = c.rows * c.cols, index = block_index() * kThreads + thread_index();
    const int i = index % int(c.rows), j = index / int(c.rows);
    const T alpha = arguments.alpha.get(), beta = arguments.beta.get();
    if (index >= size || !contains(arguments.fill, i, j) || (alpha == T(0) && beta == T(1))) return;
    const T* slice = arguments.slices + problem * size + index;
    T sum = 0;
#pragma unroll 16
    for (int s = 0; s < arguments.count; ++s) sum += slice[s * c.count * size];
    T& entry = c[problem](i, j);
    entry = multiply_add(alpha, sum, beta == T(0) ? T(0) : scaled(beta, entry));
  }
};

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
void TierKernels<tier, T>::gemm(const Queue& queue, Gpu* lender, Scalar<T> alpha, Matrices<const T> a,
                                Matrices<const T> b, Scalar<T> beta, Matrices<T> c, Fill fill) {
  if (c.row_stride != 1)
    return gemm(queue, lender, alpha, b.transposed(), a.transposed(), beta, c.transposed(), flipped(fill));

  const auto [kernel, slice_depth, slices] =
      fastest_plan<tier>(c, alpha.known_to_be(T(0)) ? 0 : a.cols, fill, lender != nullptr);
  const Index tile_rows = ceil_div(c.rows, kernel.rows), tile_cols = ceil_div(c.cols, kernel.cols);
  TiledProduct<T> product{alpha,       beta, a, b.transposed(), c, fill, unsigned(tile_rows), unsigned(tile_cols),
                          slice_depth, 0};
  if (slices == 1) return kernel.queue(queue, tile_rows * tile_cols, product);

  T* const scratch = static_cast<T*>(lender->scratch());
  product.alpha = alpha.gating(T(1));
  product.beta = T(0);
  product.c = Matrices<T>::packed(scratch, c.count, c.rows, c.cols);
  product.slice_stride = c.count * c.rows * c.cols;
  kernel.queue(queue, tile_rows * tile_cols * slices, product);
  using Add = AddSlices<T>;
  launch_batch<Add>(queue, {ceil_div(c.rows * c.cols, Add::kThreads), Add::kThreads}, c.count,
                    {alpha, beta, scratch, static_cast<int>(slices), c, fill});
}

}  // namespace rukh::linalg::gpu
