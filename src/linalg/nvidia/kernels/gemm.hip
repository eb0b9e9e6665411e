// Chooses gemm's tile by a model of its time, and cuts a long sum into slices when C alone cannot fill the GPU. The
// slices go to scratch memory and a second kernel adds them in order, so every run gives the same bits.
#include <array>

#include "linalg/nvidia/gpu.hpp"

#ifdef __HIP__
#include "linalg/nvidia/kernels/gemm_fma.hpp"
#else
#include "linalg/nvidia/kernels/gemm_mma.hpp"
#endif

namespace rukh::linalg::gpu {
namespace {

template <class T>
struct Tiling {
  int rows, cols, depth, resident;
  double efficiency;  ///< the share of the peak rate that its main loop reaches
  int overhead;       ///< what starting and finishing a tile costs, in terms of the sum
  void (*queue)(const Queue&, Index blocks, const Product<T>&);
};

template <class T, class Gemm>
constexpr Tiling<T> tiling(double efficiency, int overhead) {
  return {Gemm::kRows, Gemm::kCols, Gemm::kDepth, Gemm::kResident, efficiency, overhead, Gemm::queue};
}

template <class T>
constexpr auto tilings() {
#ifdef __HIP__
  constexpr int kHeight = sizeof(T) == 16 ? 4 : 8;
  return std::array{tiling<T, FmaGemm<T, 16, 16, kHeight, sizeof(T) == 4 ? 8 : 4>>(1, 16),
                    tiling<T, FmaGemm<T, 32, 4, 2, 4>>(0.5, 16), tiling<T, FmaGemm<T, 8, 8, 2, 2>>(0.25, 16)};
#else
  constexpr int kDepth = 128 / sizeof(T), kHeight = kIsComplex<T> ? 32 : 64, kHalf = kHeight / 2;
  return std::array{tiling<T, MmaGemm<T, MmaShape{2, 4, kHeight, 32, kDepth, 4, 1}>>(1, 96),
                    tiling<T, MmaGemm<T, MmaShape{2, 2, kHalf, 32, kDepth, 3, 3}>>(0.91, 32),
                    tiling<T, MmaGemm<T, MmaShape{2, 2, 16, 16, kDepth, 4, 4}>>(0.5, 32),
                    tiling<T, MmaGemm<T, MmaShape{4, 1, 32, 16, kDepth, 4, 2}>>(0.5, 32),
                    tiling<T, MmaGemm<T, MmaShape{1, 4, 16, 32, kDepth, 4, 2}>>(0.5, 32),
                    tiling<T, MmaGemm<T, MmaShape{1, 1, 16, 16, 16, 2, 10}>>(0.25, 32)};
#endif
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
  Tiling<T> tiling;
  Index slice_depth, slices;
};

template <class T>
Plan<T> fastest_plan(Matrices<T> c, Index depth, Fill fill, bool may_slice) {
  constexpr Index kLeastSlice = 128;
  constexpr double kAddSlicesTime = 6e5;  // in multiply-adds of one multiprocessor, as all times here
  const double c_bytes = static_cast<double>(c.rows) * c.cols * c.count * sizeof(T);
  const Index most_slices = may_slice ? std::min<Index>(depth / kLeastSlice, Gpu::kScratchBytes / c_bytes) : 1;

  Plan<T> best{};
  double best_time = std::numeric_limits<double>::infinity();
  static constexpr auto kTilings = tilings<T>();
  for (const Tiling<T>& tiling : kTilings) {
    Index tiles = ceil_div(c.rows, tiling.rows) * ceil_div(c.cols, tiling.cols) * c.count;
    if (fill != Fill::full) tiles = (tiles + ceil_div(c.rows, std::min(tiling.rows, tiling.cols)) * c.count) / 2;
    for (const Index wanted : {Index{1}, std::min(most_slices, kMultiprocessors * tiling.resident / tiles)}) {
      if (wanted < 1) continue;
      const Index slice_depth = round_up(std::max<Index>(ceil_div(depth, wanted), 1), tiling.depth);
      const Index slices = std::max<Index>(ceil_div(depth, slice_depth), 1);
      const double time = static_cast<double>(ceil_div(tiles * slices, kMultiprocessors)) * tiling.rows * tiling.cols *
                              (slice_depth + tiling.overhead) * (kIsComplex<T> ? 4 : 1) / tiling.efficiency +
                          (slices > 1 ? kAddSlicesTime + c_bytes * slices / 8 : 0);
      if (time < best_time) best = {tiling, slice_depth, slices}, best_time = time;
    }
  }
  return best;
}

}  // namespace

template <Tier tier, class T>
void Routines<tier, T>::gemm(const Queue& queue, Gpu* lender, Scalar<T> alpha, Matrices<const T> a, Matrices<const T> b,
                             Scalar<T> beta, Matrices<T> c, Fill fill) {
  if (c.row_stride != 1)
    return gemm(queue, lender, alpha, b.transposed(), a.transposed(), beta, c.transposed(), flipped(fill));

  const auto [tiling, slice_depth, slices] =
      fastest_plan(c, alpha.known_to_be(T(0)) ? 0 : a.cols, fill, lender != nullptr);
  const Index tile_rows = ceil_div(c.rows, tiling.rows), tile_cols = ceil_div(c.cols, tiling.cols);
  Product<T> product{alpha, beta, a, b.transposed(), c, fill, unsigned(tile_rows), unsigned(tile_cols), slice_depth, 0};
  if (slices == 1) return tiling.queue(queue, tile_rows * tile_cols, product);

  T* const scratch = static_cast<T*>(lender->scratch());
  product.alpha = alpha.gating(T(1));
  product.beta = T(0);
  product.c = Matrices<T>::packed(scratch, c.count, c.rows, c.cols);
  product.slice_stride = c.count * c.rows * c.cols;
  tiling.queue(queue, tile_rows * tile_cols * slices, product);
  using Add = AddSlices<T>;
  launch<Add>(queue, {ceil_div(c.rows * c.cols, Add::kThreads), Add::kThreads}, c.count,
              {alpha, beta, scratch, static_cast<int>(slices), c, fill});
}

#define RUKH_INSTANTIATE(T)                                                                                   \
  template void Routines<kTier, T>::gemm(const Queue&, Gpu*, Scalar<T>, Matrices<const T>, Matrices<const T>, \
                                         Scalar<T>, Matrices<T>, Fill);
RUKH_FOR_THESE_PRECISIONS(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::gpu
