// gemm's micro-kernels, and the loop that covers a block of C with them.
//
// There is a kernel for every tile shape up to the full one, so nothing is padded. A tile whose rows do not fill its
// last vector moves that vector up until it overlaps the one before; the rows in both get the same value twice.
#pragma once

#include <array>

#include "libs/dense/cpu/simd/sizes.hpp"
#include "libs/dense/cpu/simd/tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

/// Tiles of equal shape, one below the other.
template <class T>
struct TileColumn {
  const T *a, *b;
  T* c;
  Index tiles, rows;
};

/// C := alpha (the tile) + beta C. `last` is the row of the last vector.
template <class T, int kVectors, int kCols, bool kPartial>
HWY_INLINE void write_tile(const Product<T>& p, const Tile<T, kVectors, kCols>& tile, T* c, Index last,
                           Access<T, kPartial> access) {
  const Factor<T> alpha(p.alpha), beta(p.beta);
  const Index ldc = p.ldc;
  const bool conjugate_a = p.a.conjugate, conjugate_b = p.b.conjugate;
  const auto write = [&](auto combine) RUKH_INLINE_LAMBDA {
    RUKH_UNROLL for (int j = 0; j < kCols; ++j, c += ldc) {
      const auto at = [&](int v) RUKH_INLINE_LAMBDA { return c + (v == kVectors - 1 ? last : v * kLanes<T>); };
      Vec<T> column[kVectors];
      RUKH_UNROLL for (int v = 0; v < kVectors; ++v) {
        column[v] = combine(tile.get(j, v, conjugate_a, conjugate_b), at(v));
      }
      RUKH_UNROLL for (int v = 0; v < kVectors; ++v) access.put(column[v], at(v));
    }
  };
  if (p.beta == T(1))
    write([&](Vec<T> sum, T* old) RUKH_INLINE_LAMBDA { return alpha.add_product(access.get(old), sum); });
  else if (kIsComplex<T> && p.beta == T(0) && p.alpha == T(1))  // a complex 1 would turn an infinity into NaN
    write([&](Vec<T> sum, T*) RUKH_INLINE_LAMBDA { return sum; });
  else if (p.beta == T(0))
    write([&](Vec<T> sum, T*) RUKH_INLINE_LAMBDA { return alpha.times(sum); });
  else
    write([&](Vec<T> sum, T* old) RUKH_INLINE_LAMBDA { return alpha.add_product(beta.times(access.get(old)), sum); });
}

template <class T>
HWY_INLINE void prefetch_rows(const T* c, Index rows) {
  const char* bytes = reinterpret_cast<const char*>(c);
  RUKH_UNROLL for (Index i = 0; i < kTileRows<T> * Index{sizeof(T)}; i += kCacheLine) __builtin_prefetch(bytes + i);
  __builtin_prefetch(c + rows - 1);
}

/// The kernel for whole tiles of packed operands, where a large gemm spends its time: every offset is a constant.
template <class T>
HWY_NOINLINE void update_packed(const Product<T>& p, const TileColumn<T>& column) {
  constexpr int kVectors = kSizes.tile_vectors, kCols = kTileCols<T>, kUnroll = 4;
  constexpr Index kRows = kTileRows<T>, kAheadOfA = 8 * kRows;
  const T* next_b = column.b + kCols * p.k;
  const T* a = column.a;
  T* c = column.c;
  for (Index t = column.tiles; t > 0; --t, c += kRows) {
    Tile<T, kVectors, kCols> tile;
    const T* b = column.b;
    const auto step = [&]() RUKH_INLINE_LAMBDA {
      Vec<T> rows[kVectors];
      RUKH_UNROLL for (int v = 0; v < kVectors; ++v) {
        rows[v] = load(a + v * kLanes<T>);
        if (HWY_MAX_BYTES == kCacheLine) __builtin_prefetch(a + v * kLanes<T> + kAheadOfA);
      }
      RUKH_UNROLL for (int j = 0; j < kCols; ++j) tile.add(j, rows, b + j);
      a += kRows;
      b += kCols;
    };
    const auto steps = [&]() RUKH_INLINE_LAMBDA { RUKH_UNROLL for (int i = 0; i < kUnroll; ++i) step(); };

    // C is fetched a column at a time, so that its misses never fill the queue that A's loads go through.
    Index left = p.k;
    for (const T *to = c, *end = c + kCols * p.ldc; to != end && left >= kUnroll; to += p.ldc, left -= kUnroll) {
      prefetch_rows(to, kRows);
      steps();
    }
    for (; left >= kUnroll; left -= kUnroll) {
      __builtin_prefetch(next_b, 0, 2);
      next_b += kCols * kUnroll / 8;
      steps();
    }
    for (; left > 0; --left) step();
    write_tile(p, tile, c, kRows - kLanes<T>, Access<T, false>{});
  }
}

/// How many steps of k pass between two advances of the lookahead.
inline constexpr Index kStepsPerAdvance = 8;

/// The kernel for any strides. kWidth is the number of vectors, or 0 for less than one.
template <class T, int kWidth, int kCols>
HWY_NOINLINE void update_strided(const Product<T>& p, const TileColumn<T>& column, Lookahead& ahead) {
  constexpr int kVectors = std::max(kWidth, 1);
  const Access<T, kWidth == 0> access{column.rows};
  const Index last = kVectors == 1 ? 0 : column.rows - kLanes<T>;
  const Index a_step = p.a.step, b_step = p.b.step, b_stride = p.b.row_stride;
  for (Index t = 0; t < column.tiles; ++t) {
    Tile<T, kVectors, kCols> tile;
    const T *a = column.a + t * kTileRows<T> * p.a.pitch, *b = column.b;
    T* c = column.c + t * kTileRows<T>;
    if (p.k >= 32) {
      RUKH_UNROLL for (int j = 0; j < kCols; ++j) prefetch_rows(c + j * p.ldc, column.rows);
    }
    Index left = p.k;
    do {
      Index steps = ahead.pending() ? std::min(left, kStepsPerAdvance) : left;
      left -= steps;
      ahead.advance();
      do {
        Vec<T> rows[kVectors];
        RUKH_UNROLL for (int v = 0; v < kVectors; ++v) {
          rows[v] = access.get(a + (v == kVectors - 1 ? last : v * kLanes<T>));
        }
        RUKH_UNROLL for (int j = 0; j < kCols; ++j) tile.add(j, rows, b + j * b_stride);
        a += a_step;
        b += b_step;
        make_opaque(b);
      } while (--steps > 0);
    } while (left > 0);
    write_tile(p, tile, c, last, access);
  }
}

template <class T>
inline constexpr auto kStridedKernels = []<std::size_t... kShape>(std::index_sequence<kShape...>) {
  return std::array{update_strided<T, kShape / kTileCols<T>, kShape % kTileCols<T> + 1>...};
}(std::make_index_sequence<(kSizes.tile_vectors + 1) * kTileCols<T>>());

template <class T>
void multiply(const Product<T>& p, Lookahead& ahead) {
  constexpr Index kRows = kTileRows<T>, kCols = kTileCols<T>;
  ahead.spread_over(ceil_div(p.m, kRows) * ceil_div(p.n, kCols) * ceil_div(p.k, kStepsPerAdvance));
  const bool packed = p.a.packed && p.b.packed && !ahead.pending();
  const Index tiles = p.m / kRows, top = tiles * kRows, rest = p.m - top;
  const Index rest_width = rest < kLanes<T> ? 0 : ceil_div(rest, kLanes<T>);

  for (Index j = 0, cols = 0; j < p.n; j += cols) {
    // A narrow tile has too few sums to hide their latency, so the last two share evenly where panels allow it.
    const Index left = p.n - j;
    cols = left > kCols && left < 2 * kCols && !p.b.packed ? left / 2 : std::min(left, kCols);
    const T* b = p.b.from(j).data;
    T* c = p.c + j * p.ldc;
    if (tiles > 0) {
      const TileColumn<T> column{p.a.data, b, c, tiles, kRows};
      if (packed && cols == kCols)
        update_packed(p, column);
      else
        kStridedKernels<T>[kSizes.tile_vectors * kCols + cols - 1](p, column, ahead);
    }
    if (rest > 0)
      kStridedKernels<T>[rest_width * kCols + cols - 1](p, {p.a.from(top).data, b, c + top, 1, rest}, ahead);
  }
}

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
