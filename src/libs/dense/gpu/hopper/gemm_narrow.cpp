// Hopper's gemm for 16-bit floats and 8-bit integers, on wgmma.
//
// A block stays on its multiprocessor for tile after tile. One group of four warps fills a ring of stages in shared
// memory, and two more multiply from it, so a tile's first stages arrive while the tile before it is being stored. The
// instruction's left operand is B^T and its right one A, which gives each thread neighbouring rows of D.
//
// The tensor copy engine fills the stages where it can address both operands, and the two blocks of a cluster then
// each fetch half of their common A. Otherwise the first group's threads gather the same bytes.
#include "libs/dense/blas/narrow.hpp"
#include "libs/dense/gpu/hopper/warpgroup.hpp"
#include "libs/dense/gpu/portable/arithmetic.hpp"
#include "libs/dense/steps.hpp"

namespace rukh::linalg::gpu {
namespace {

/// A, or B^T.
template <class In>
struct NarrowOperand {
  static constexpr int kDepth = kLineBytes / sizeof(In);  ///< the terms in a stage

  TensorMap map;
  Matrices<const In> view;
  bool along;  ///< whether its lines in shared memory run along the sum, as those of integers must

  explicit NarrowOperand(Matrices<const In> a) : map(), view(a), along(sizeof(In) == 1 || a.col_stride == 1) {}

  /// The matrices whose columns are the lines.
  constexpr Matrices<const In> lines() const { return along ? view.transposed() : view; }

  /// Returns whether the copy engine can address it.
  bool make_map() {
    constexpr Index kLongest = Index{1} << 30, kWidest = Index{1} << 40, kBytes = sizeof(In);
    const Matrices<const In> a = lines();
    if (!a.start.data || a.empty() || a.row_stride != 1 || std::max({a.rows, a.cols, a.count}) > kLongest) return false;
    const Index problems = a.start.stride == 0 ? 1 : a.count;
    const Index pitch = a.cols == 1 ? 16 : a.col_stride * kBytes, leap = problems == 1 ? 16 : a.start.stride * kBytes;
    if (std::min(pitch, leap) <= 0 || std::max(pitch, leap) >= kWidest ||
        (reinterpret_cast<Index>(a.start[0]) | pitch | leap) % 16 != 0)
      return false;
    return library::map_tensor(map, {a.start[0], kBytes, {a.rows, a.cols, problems}, {pitch, leap}, kChunkLines}) == 0;
  }

  RUKH_DEVICE void fetch_chunk(unsigned to, Barrier filled, Index problem, int row, int term, bool to_both) const {
    filled.fetch_box(to, map, along ? term : row, along ? row : term, view.start.stride == 0 ? 0 : problem, to_both);
  }

  /// The same chunk, with zeros beyond the operand, by 128 threads.
  RUKH_DEVICE void gather_chunk(char* to, Index problem, Index row, Index term) const {
    using Bits = std::conditional_t<sizeof(In) == 1, std::uint8_t, std::uint16_t>;
    constexpr int kPiece = 16 / sizeof(In), kPieces = kChunkBytes / 16 / 128;
    const Matrix<const In> a = matrix_of(lines(), problem);
    const Index first_place = along ? term : row, first_line = along ? row : term;
    const int places = at_most(kDepth, a.rows - first_place), count = at_most(kChunkLines, a.cols - first_line);
    // Neighbouring threads read neighbouring addresses.
    const bool dense = a.row_stride == 1;
    const auto line = [&](unsigned n) -> int { return dense ? thread_index() / 8 + 16 * n : thread_index() % 64; };
    const auto piece = [&](unsigned n) -> int { return dense ? thread_index() % 8 : thread_index() / 64 + 2 * n; };
    const auto from = [&](int n) {
      return reinterpret_cast<const Bits*>(&a(first_place + piece(n) * kPiece, first_line + line(n)));
    };
    const auto place = [&](int n) { return to + line(n) * kLineBytes + (piece(n) ^ line(n) % 8) * 16; };

    if (dense && places == kDepth && count == kChunkLines &&
        (reinterpret_cast<std::uintptr_t>(a.data) | a.col_stride * sizeof(In)) % 16 == 0) {
#pragma unroll
      for (int n = 0; n < kPieces; ++n) fetch<16>(place(n), from(n), true);
      return;
    }
    using Words = unsigned __attribute__((ext_vector_type(4)));
    Words words[kPieces] = {};
#pragma unroll
    for (int n = 0; n < kPieces; ++n) {
      const int present = line(n) < count ? places - piece(n) * kPiece : 0;
      const Bits* element = from(n);
#pragma unroll
      for (int e = 0; e < kPiece; ++e, element += a.row_stride)
        words[n][e * sizeof(In) / 4] |= (e < present ? unsigned{*element} : 0U) << e * sizeof(In) % 4 * 8;
    }
#pragma unroll
    for (int n = 0; n < kPieces; ++n) *reinterpret_cast<Words*>(place(n)) = words[n];
  }
};

/// The type in which the hardware converts a T.
template <class T>
using Native =
    std::conditional_t<std::is_same_v<T, Half>, _Float16, std::conditional_t<std::is_same_v<T, Bfloat16>, __bf16, T>>;

/// A block's tile of D has kRows x kCols entries.
template <class In, class Out, class S, int kRows>
struct NarrowKernel {
  struct Arguments {
    NarrowOperand<In> a, b;
    Scalar<S> alpha, beta;
    Matrices<const Out> c;
    Matrices<Out> d;
    unsigned blocks, tile_rows, tile_cols;  ///< a cluster's tiles count as one
    bool mapped;
  };
  static constexpr int kCols = 128, kDepth = NarrowOperand<In>::kDepth, kStages = 4;
  static constexpr int kThreads = 3 * 128, kResident = kRows == 256 ? 1 : 2;
  static constexpr int kChunksOfB = kCols / kChunkLines, kChunksOfA = kRows / kChunkLines;
  static constexpr int kStageBytes = (kChunksOfB + kChunksOfA) * kChunkBytes, kAlignment = 8 * kLineBytes;
  static constexpr int kSharedBytes = kAlignment + kStages * (kStageBytes + 16);
  static_assert(kResident * kSharedBytes <= tuning::gpu::Hopper::kSharedBytes);
  using Sums = unsigned[kRows / 2];

  /// The ring's stages in the order of their use. A stage holds the chunks of B, and then those of A.
  struct Stage {
    unsigned ring, number;

    RUKH_DEVICE unsigned chunk(int i) const { return ring + number % kStages * kStageBytes + i * kChunkBytes; }
    RUKH_DEVICE unsigned round() const { return number / kStages; }
    RUKH_DEVICE Barrier filled() const { return Barrier(ring + kStages * kStageBytes + number % kStages * 16); }
    RUKH_DEVICE Barrier spent() const { return Barrier(ring + kStages * kStageBytes + number % kStages * 16 + 8); }
  };

  /// Calls visit(row, col) for the block's tiles. Those that run together form a square, and share operands in the
  /// cache.
  template <class Visit>
  static RUKH_DEVICE void for_each_tile(const Arguments& p, Visit visit) {
    const unsigned band_rows = tuning::gpu::kNarrowBandRows / kRows, band_tiles = band_rows * p.tile_cols,
                   size = cluster_size();
#pragma unroll 1
    for (unsigned tile = block_index() / size; tile < p.tile_rows * p.tile_cols; tile += p.blocks / size) {
      const unsigned top = tile / band_tiles * band_rows, within = tile % band_tiles;
      const unsigned height = __builtin_elementwise_min(band_rows, p.tile_rows - top);
      visit(Index{top + within % height} * kRows, Index{within / height * size + cluster_rank()} * kCols);
    }
  }

  static RUKH_DEVICE void fetch_tile(const Arguments& p, Index problem, int row, int col, int depth, Stage& stage) {
    const int share = kChunksOfA / cluster_size(), first = cluster_rank() * share;
#pragma unroll 1
    for (int term = 0; term < depth; term += kDepth, ++stage.number) {
      stage.spent().await(stage.round() - 1);
      stage.filled().arrive_expecting(kStageBytes);
#pragma unroll
      for (int i = 0; i < kChunksOfB; ++i)
        p.b.fetch_chunk(stage.chunk(i), stage.filled(), problem, col + i * kChunkLines, term, false);
#pragma unroll 1
      for (int i = first; i < first + share; ++i)
        p.a.fetch_chunk(stage.chunk(kChunksOfB + i), stage.filled(), problem, row + i * kChunkLines, term,
                        share < kChunksOfA);
    }
  }

  static RUKH_DEVICE void gather_tile(const Arguments& p, Index problem, Index row, Index col, Index depth,
                                      Stage& stage) {
    char* const origin = static_cast<char*>(shared_memory()) - shared_address(shared_memory());
#pragma unroll 1
    for (Index term = 0; term < depth; term += kDepth, ++stage.number) {
      stage.spent().await(stage.round() - 1);
#pragma unroll 1
      for (int i = 0; i < kChunksOfB + kChunksOfA; ++i) {
        const bool of_b = i < kChunksOfB;
        (of_b ? p.b : p.a)
            .gather_chunk(origin + stage.chunk(i), problem,
                          of_b ? col + i * kChunkLines : row + (i - kChunksOfB) * kChunkLines, term);
      }
      await_all_fetches();
      publish_to_matrix_unit();
      stage.filled().arrive();
    }
  }

  /// A stage is handed back once the products of the next one have started.
  template <bool kAlongB, bool kAlongA>
  static RUKH_DEVICE void accumulate(int group, Index depth, Stage& stage, Sums& sums) {
    const bool messenger = lane_index() < cluster_size();
    const auto hand_back = [&](bool wanted) {
      if (wanted && messenger) Stage{stage.ring, stage.number - 1}.spent().arrive_in(lane_index());
    };
    pin(sums);
#pragma unroll 1
    for (Index term = 0; term < depth; term += kDepth, ++stage.number) {
      stage.filled().await(stage.round());
      open_product_group();
#pragma unroll
      for (int step = 0; step < kLineBytes / 32; ++step)
        start_product<In, kRows, kAlongB, kAlongA>(sums, describe_operand(stage.chunk(group), kAlongB, step),
                                                   describe_operand(stage.chunk(kChunksOfB), kAlongA, step));
      close_product_group();
      await_product_groups<1>();
      hand_back(term > 0);
    }
    await_product_groups<0>();
    pin(sums);
    hand_back(depth > 0);
  }

  /// Stores the thread's sums, the first of which belongs at (row, col).
  static RUKH_DEVICE void store(const Arguments& p, Index problem, Index row, Index col, bool summed,
                                const Sums& sums) {
    using Value = std::conditional_t<std::is_integral_v<In>, std::uint32_t, float>;
    using Element = Native<Out>;
    using Pair = Element __attribute__((ext_vector_type(2)));
    const Value alpha = summed ? Value(p.alpha.get()) : 0, beta = p.beta.get();
    const Matrix<Out> d = matrix_of(p.d, problem);
    const Matrix<const Out> c = beta != 0 ? matrix_of(p.c, problem) : d;
    const int rows = at_most(kRows, d.rows - row);
    const auto blend = [&](unsigned sum, Element old) {
      return static_cast<Element>(alpha * __builtin_bit_cast(Value, sum) + beta * static_cast<Value>(old));
    };
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      if (col + 8 * half >= d.cols) continue;
      const auto* const from = reinterpret_cast<const Element*>(&c(row, col + 8 * half));
      auto* const to = reinterpret_cast<Element*>(&d(row, col + 8 * half));
      const bool paired =
          d.row_stride == 1 && c.row_stride == 1 && rows % 2 == 0 &&
          (reinterpret_cast<std::uintptr_t>(from) | reinterpret_cast<std::uintptr_t>(to)) % sizeof(Pair) == 0;
      // Reads are issued in bursts, since the compiler may not move them above a write.
      const auto update = [&](auto read, auto write) __attribute__((always_inline)) {
        constexpr int kBurst = 4;
#pragma unroll
        for (int first = 0; first < kRows / 8; first += kBurst) {
          Pair old[kBurst];
#pragma unroll
          for (int i = 0; i < kBurst; ++i) old[i] = read(8 * (first + i), beta != 0 ? rows : 0);
#pragma unroll
          for (int i = 0; i < kBurst; ++i) {
            const unsigned* const sum = &sums[4 * (first + i) + 2 * half];
            write(8 * (first + i), Pair{blend(sum[0], old[i][0]), blend(sum[1], old[i][1])});
          }
        }
      };
      if (paired) {
        update([&](int i, int end) { return i < end ? *reinterpret_cast<const Pair*>(from + i) : Pair{}; },
               [&](int i, Pair pair) {
                 if (i < rows) *reinterpret_cast<Pair*>(to + i) = pair;
               });
      } else {
        update(
            [&](int i, int end) {
              return Pair{i < end ? from[i * c.row_stride] : Element{},
                          i + 1 < end ? from[(i + 1) * c.row_stride] : Element{}};
            },
            [&](int i, Pair pair) {
              if (i < rows) to[i * d.row_stride] = pair[0];
              if (i + 1 < rows) to[(i + 1) * d.row_stride] = pair[1];
            });
      }
    }
  }

  static RUKH_DEVICE void multiply_tile(const Arguments& p, Index problem, Index row, Index col, Index depth, int warp,
                                        Stage& stage) {
    Sums sums = {};
    const int group = warp / 4;
    if constexpr (sizeof(In) == 1)
      accumulate<true, true>(group, depth, stage, sums);
    else if (p.b.along)
      p.a.along ? accumulate<true, true>(group, depth, stage, sums)
                : accumulate<true, false>(group, depth, stage, sums);
    else
      p.a.along ? accumulate<false, true>(group, depth, stage, sums)
                : accumulate<false, false>(group, depth, stage, sums);
    store(p, problem, row + lane_index() % 4 * 2, col + 16 * warp + lane_index() / 4, depth > 0, sums);
    sync_warp();
  }

  static RUKH_DEVICE void run(const Arguments& p, Index problem) {
    Stage stage{(shared_address(shared_memory()) + kAlignment - 1) / kAlignment * kAlignment, 0};
    if (const unsigned number = thread_index(); number < kStages) {
      Stage{stage.ring, number}.filled().open(p.mapped ? 1 : 128);
      Stage{stage.ring, number}.spent().open(8 * cluster_size());
    }
    sync_block();
    arrive_in_cluster();
    await_cluster();

    const Index depth = p.a.view.cols == 0 || p.alpha.get() == S(0) ? 0 : p.a.view.cols;
    if (const int warp = warp_index(); warp >= 4)
      for_each_tile(p, [&](Index row, Index col) { multiply_tile(p, problem, row, col, depth, warp - 4, stage); });
    else if (!p.mapped)
      for_each_tile(p, [&](Index row, Index col) { gather_tile(p, problem, row, col, depth, stage); });
    else if (thread_index() == 0)
      for_each_tile(p, [&](Index row, Index col) { fetch_tile(p, problem, row, col, depth, stage); });

    // A block's barriers must outlast the other's arrivals.
    sync_warp();
    arrive_in_cluster();
    await_cluster();
  }

  /// In units of one row of a tile on one multiprocessor.
  static Index time(Matrices<Out> d) {
    return ceil_div(ceil_div(d.rows, kRows) * ceil_div(d.cols, kCols) * d.count,
                    tuning::gpu::Hopper::kMultiprocessors) *
           (kRows + tuning::gpu::kNarrowTileOverhead);
  }

  static void queue(const Queue& queue, const NarrowGemm<In, Out, S>& product) {
    Arguments p{NarrowOperand<In>(product.a),
                NarrowOperand<In>(product.b.transposed()),
                product.alpha,
                product.beta,
                product.c,
                product.d,
                0,
                0,
                0,
                false};
    p.mapped = p.a.make_map() && p.b.make_map();
    const int cluster = p.mapped && kChunksOfA > 1 && p.d.cols > kCols ? 2 : 1;
    p.tile_rows = ceil_div(p.d.rows, kRows);
    p.tile_cols = ceil_div(p.d.cols, kCols * cluster);
    p.blocks =
        std::min<Index>(Index{p.tile_rows} * p.tile_cols * cluster, tuning::gpu::Hopper::kMultiprocessors * kResident);
    launch_batch<NarrowKernel>(queue, {p.blocks, kThreads, kSharedBytes, cluster}, p.d.count, p);
  }
};

}  // namespace

template <class In, class Out, class S>
void narrow_gemm_on_hopper(const Queue& queue, const NarrowGemm<In, Out, S>& product) {
  using Tall = NarrowKernel<In, Out, S, tuning::gpu::kNarrowTallTile>;
  using Short = NarrowKernel<In, Out, S, tuning::gpu::kNarrowShortTile>;
  (Tall::time(product.d) <= Short::time(product.d) ? Tall::queue : Short::queue)(queue, product);
}

using namespace letters;
#define RUKH_INSTANTIATE(...) template void narrow_gemm_on_hopper(const Queue&, const __VA_ARGS__&);
RUKH_NARROW_GEMMS(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::gpu
