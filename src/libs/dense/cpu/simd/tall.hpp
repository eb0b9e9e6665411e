// gemm for a tall, column-major A and a B of a few tiles' width.
//
// A is used too seldom to repay a pass that packs it, yet its columns may all fall into one set of the first-level
// cache. So three stages share the time of the multiply-adds, a little of each every few steps: the next block of A is
// fetched from memory, the next panel of this block is packed, and the panel before it is multiplied.
#pragma once

#include "libs/dense/cpu/simd/move.hpp"
#include "libs/dense/cpu/simd/multiply.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

/// The work on later panels, which the tiles of a panel carry on in turn.
template <class T>
struct Background {
  const T* from;
  T* to;
  Index step;
  Lookahead ahead;

  /// Packs a column of the next panel, and fetches as many bytes of the next block.
  HWY_INLINE void advance() {
    RUKH_UNROLL for (Index i = 0; i < kTileRows<T>; i += kLanes<T>) store(load(from + i), to + i);
    from += step;
    to += kTileRows<T>;
    RUKH_UNROLL for (Index i = 0; i < kTileRows<T>; i += kCacheLine / sizeof(T)) ahead.fetch_line();
  }
};

/// At most this many tiles of a row share its background work.
inline constexpr Index kMostSharers = 4;

/// Updates one tile from packed operands, and advances the background every kPeriod steps, or never if that is 0.
template <class T, int kCols, int kPeriod>
HWY_NOINLINE void update_tall(const Product<T>& p, const Writer<T>& writer, const T* a, const T* b, T* c,
                              Background<T>& shared) {
  constexpr int kVectors = kSizes.tile_vectors, kUnroll = kPeriod > 0 ? kPeriod : 4;
  constexpr Index kRows = kTileRows<T>, kLine = kCacheLine / sizeof(T);
  RUKH_UNROLL for (int j = 0; j < kCols; ++j) {
    RUKH_UNROLL for (Index i = kRows - 1; i >= 0; i -= kLine) __builtin_prefetch(c + i + j * p.ldc);
  }
  Background<T> background = shared;
  Tile<T, kVectors, kCols> tile;
  const auto step = [&]() RUKH_INLINE_LAMBDA {
    Vec<T> rows[kVectors];
    RUKH_UNROLL for (int v = 0; v < kVectors; ++v) rows[v] = load(a + v * kLanes<T>);
    RUKH_UNROLL for (int j = 0; j < kCols; ++j) tile.add(j, rows, b + j);
    a += kRows;
    b += kTileCols<T>;
  };
  Index left = p.k;
  for (; left >= kUnroll; left -= kUnroll) {
    if (kPeriod > 0) background.advance();
    RUKH_UNROLL for (int i = 0; i < kUnroll; ++i) step();
  }
  if (kPeriod > 0) shared = background;
  for (; left > 0; --left) step();
  writer.write(tile, c, kRows - kLanes<T>, Access<T, false>{});
}

/// Where two or more tiles share a row evenly, none is narrower than half of a full one.
template <class T, int kCols, int kPeriod>
inline constexpr auto kTallKernel = update_tall < T,
                      kPeriod == 1 ? kCols : std::max<int>(kCols, kTileCols<T> / 2), kPeriod > ;

template <class T>
inline constexpr auto kTallKernels = []<std::size_t... kShape>(std::index_sequence<kShape...>) {
  return std::array{kTallKernel<T, kShape % kTileCols<T> + 1, kShape / kTileCols<T>>...};
}(std::make_index_sequence<(kMostSharers + 1) * kTileCols<T>>());

template <class T>
void multiply_tall(const Product<T>& p, Lookahead& ahead) {
  constexpr Index kRows = kTileRows<T>, kCols = kTileCols<T>, kMostTiles = ceil_div(kTallBytes / sizeof(T), kCols);
  const Index whole = p.m / kRows * kRows;
  if (whole == 0) return multiply(p, ahead);

  // The tiles of a row have widths that differ by at most one.
  const Index tiles = ceil_div(p.n, kCols), sharers = std::min(tiles, kMostSharers);
  alignas(kCacheLine) T a[2][kRows * kTallDepth], b[kMostTiles][kCols * kTallDepth];
  typename decltype(kTallKernels<T>)::value_type kernels[kMostTiles];
  T* c[kMostTiles];
  for (Index tile = 0, j = 0; tile < tiles; ++tile) {
    const Index cols = p.n / tiles + (tile < p.n % tiles);
    copy_matrix(p.b.from(j).data, p.b.row_stride, p.b.step, b[tile], kCols, cols, p.k);
    kernels[tile] = kTallKernels<T>[(tile < sharers ? sharers : 0) * kCols + cols - 1];
    c[tile] = p.c + j * p.ldc;
    j += cols;
  }

  copy_matrix(p.a.data, 1, p.a.step, a[0], kRows, kRows, p.k);
  Background<T> background{nullptr, nullptr, p.a.step, ahead};
  if (!ahead.pending()) background.ahead = Lookahead(Matrix<T>{a[0], 1, 1, 1, 0});
  const Writer<T> writer(p);
  const Index unshared = p.k % sharers;
  for (Index i = 0, now = 0; i < whole; i += kRows, now = 1 - now) {
    background.from = p.a.data + std::min(i + kRows, whole - kRows);  // the last panel packs itself again
    background.to = a[1 - now];
    for (Index tile = 0; tile < tiles; ++tile) kernels[tile](p, writer, a[now], b[tile], c[tile] + i, background);
    for (Index left = unshared; left > 0; --left) background.advance();
  }
  if (whole < p.m) {
    Lookahead none;
    multiply<T>({p.m - whole, p.n, p.k, p.alpha, p.a.from(whole), p.b, p.beta, p.c + whole, p.ldc}, none);
  }
}

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
