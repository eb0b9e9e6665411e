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

/// C := alpha sums + beta C, made ready once for all the tiles of a product: with a short k it is most of their work.
template <class T>
class Writer {
 public:
  HWY_INLINE Writer(const Product<T>& p, T alpha, T beta, Index ldc)
      : alpha_(alpha),
        beta_(beta),
        signs_(p.a.conjugate, p.b.conjugate),
        ldc_(ldc),
        kind_(beta == T(1)                     ? adds
              : beta != T(0)                   ? blends
              : kIsComplex<T> && alpha == T(1) ? copies  // a complex 1 would turn an infinity into NaN
                                               : scales) {}
  HWY_INLINE explicit Writer(const Product<T>& p) : Writer(p, p.alpha, p.beta, p.ldc) {}

  HWY_INLINE Index ldc() const { return ldc_; }

  /// Calls write(combine), where combine(sums, where, access) gives what to store there.
  template <class Write>
  HWY_INLINE void with_formula(const Write& write) const {
    const Factor<T> alpha = alpha_;
    if (kind_ == adds)
      write([&](Vec<T> sum, T* old, auto access)
                RUKH_INLINE_LAMBDA { return alpha.add_product(access.get(old), sum); });
    else if (kind_ == scales)
      write([&](Vec<T> sum, T*, auto) RUKH_INLINE_LAMBDA { return alpha.times(sum); });
    else if (kIsComplex<T> && kind_ == copies)
      write([&](Vec<T> sum, T*, auto) RUKH_INLINE_LAMBDA { return sum; });
    else
      write([&](Vec<T> sum, T* old, auto access)
                RUKH_INLINE_LAMBDA { return alpha.add_product(beta_.times(access.get(old)), sum); });
  }

  /// `last` is the row of the tile's last vector.
  template <int kVectors, int kCols, bool kPartial>
  HWY_INLINE void write(const Tile<T, kVectors, kCols>& tile, T* c, Index last, Access<T, kPartial> access) const {
    with_formula([&, ldc = ldc_](auto combine) RUKH_INLINE_LAMBDA {
      RUKH_UNROLL for (int j = 0; j < kCols; ++j, c += ldc) {
        const auto at = [&](int v) RUKH_INLINE_LAMBDA { return c + (v == kVectors - 1 ? last : v * kLanes<T>); };
        Vec<T> column[kVectors];
        RUKH_UNROLL for (int v = 0; v < kVectors; ++v) column[v] = combine(tile.get(j, v, signs_), at(v), access);
        RUKH_UNROLL for (int v = 0; v < kVectors; ++v) access.put(column[v], at(v));
      }
    });
  }

 private:
  Factor<T> alpha_, beta_;
  Signs<T> signs_;
  Index ldc_;
  enum : std::uint8_t { adds, blends, copies, scales } kind_;
};

/// Tiles of equal shape, one below the other.
template <class T>
struct TileColumn {
  const T *a, *b;
  T* c;
  Index tiles, rows;
  const Writer<T>& writer;
};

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
  const Index ldc = column.writer.ldc();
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
        if (HWY_TARGET != HWY_SSE4 && v * HWY_MAX_BYTES % kCacheLine == 0)
          __builtin_prefetch(a + v * kLanes<T> + kAheadOfA);
      }
      RUKH_UNROLL for (int j = 0; j < kCols; ++j) tile.add(j, rows, b + j);
      a += kRows;
      b += kCols;
    };
    const auto steps = [&]() RUKH_INLINE_LAMBDA { RUKH_UNROLL for (int i = 0; i < kUnroll; ++i) step(); };

    // C is fetched a column at a time, so that its misses never fill the queue that A's loads go through.
    Index left = p.k;
    for (const T *to = c, *end = c + kCols * ldc; to != end && left >= kUnroll; to += ldc, left -= kUnroll) {
      prefetch_rows(to, kRows);
      steps();
    }
    for (; left >= kUnroll; left -= kUnroll) {
      __builtin_prefetch(next_b, 0, 2);
      next_b += kCols * kUnroll / 8;
      steps();
    }
    for (; left > 0; --left) step();
    column.writer.write(tile, c, kRows - kLanes<T>, Access<T, false>{});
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
      RUKH_UNROLL for (int j = 0; j < kCols; ++j) prefetch_rows(c + j * column.writer.ldc(), column.rows);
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
    column.writer.write(tile, c, last, access);
  }
}

template <class T>
inline constexpr auto kStridedKernels = []<std::size_t... kShape>(std::index_sequence<kShape...>) {
  return std::array{update_strided<T, kShape / kTileCols<T>, kShape % kTileCols<T> + 1>...};
}(std::make_index_sequence<(kSizes.tile_vectors + 1) * kTileCols<T>>());

/// Updates the rows of C from `top` to `bottom`, which begin at `c`, in so many columns from j on. Rows that begin
/// within a panel of A must end with it.
template <class T>
HWY_INLINE void update_rows(const Product<T>& p, const Writer<T>& writer, Index top, Index bottom, Index j, Index cols,
                            T* c, Lookahead& ahead) {
  constexpr Index kRows = kTileRows<T>, kCols = kTileCols<T>;
  const Index skipped = top % kRows, tiles = (bottom - top) / kRows, rest = (bottom - top) % kRows;
  const T *a = p.a.from(top - skipped).data + skipped, *b = p.b.from(j).data;
  if (tiles > 0) {
    const TileColumn<T> column{a, b, c, tiles, kRows, writer};
    if (p.a.packed && p.b.packed && cols == kCols && !ahead.pending())
      update_packed(p, column);
    else
      kStridedKernels<T>[kSizes.tile_vectors * kCols + cols - 1](p, column, ahead);
  }
  if (rest > 0) {
    const Index width = rest < kLanes<T> ? 0 : ceil_div(rest, kLanes<T>), done = tiles * kRows;
    kStridedKernels<T>[width * kCols + cols - 1](p, {a + done * p.a.pitch, b, c + done, 1, rest, writer}, ahead);
  }
}

template <class T>
void multiply(const Product<T>& p, Lookahead& ahead) {
  constexpr Index kCols = kTileCols<T>;
  ahead.spread_over(ceil_div(p.m, kTileRows<T>) * ceil_div(p.n, kCols) * ceil_div(p.k, kStepsPerAdvance));
  const Writer<T> writer(p);
  for (Index j = 0, cols = 0; j < p.n; j += cols) {
    // A narrow tile has too few sums to hide their latency, so the last two share evenly where panels allow it.
    const Index left = p.n - j;
    cols = left > kCols && left < 2 * kCols && !p.b.packed ? left / 2 : std::min(left, kCols);
    update_rows(p, writer, 0, p.m, j, cols, p.c + j * p.ldc, ahead);
  }
}

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
