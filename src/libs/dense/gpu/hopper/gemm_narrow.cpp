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
#include "libs/dense/gpu/portable/slices.hpp"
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

  explicit NarrowOperand(Matrices<const In> a)
      : map(), view(a), along(sizeof(In) == 1 || (a.col_stride == 1 && (a.row_stride != 1 || a.cols > 1))) {}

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

  using Words = unsigned __attribute__((ext_vector_type(4)));

  /// A chunk of `count` contiguous lines of so many bytes, and zeros. A thread has a piece of every 16th line, and so
  /// the same offset in all. It reads the aligned words that hold any of those bytes, and shifts them into place. If
  /// the sum `goes_on` so far, it asks the cache for the chunk after the next.
  RUKH_DEVICE void gather_lines(char* to, const In* start, Index pitch, int count, int bytes, bool goes_on) const {
    constexpr int kPieces = kChunkLines / 16;
    const int line = thread_index() / 8, piece = thread_index() % 8, present = bytes - 16 * piece;
    const char* const from = reinterpret_cast<const char*>(start) + line * pitch + 16 * piece;
    const int offset = reinterpret_cast<std::uintptr_t>(from) % 4;
    unsigned words[kPieces][5];
#pragma unroll
    for (int n = 0; n < kPieces; ++n) {
      const char* const own = from - offset + 16 * n * pitch;
      const int end = line + 16 * n < count && present > 0 ? offset + std::min(present, 16) : 0;
#pragma unroll
      for (int w = 0; w < 5; ++w) words[n][w] = 4 * w < end ? reinterpret_cast<const unsigned*>(own)[w] : 0;
      if (goes_on && end > 0 && piece % 4 == 0)
        prefetch_to_l2(own + (along ? 2 * kLineBytes : 2 * kChunkLines * pitch));
    }
#pragma unroll
    for (int n = 0; n < kPieces; ++n) {
      Words shifted;
#pragma unroll
      for (int w = 0; w < 4; ++w) {
        const unsigned mask = (std::uint64_t{1} << 8 * std::clamp(present - 4 * w, 0, 4)) - 1;
        shifted[w] = __builtin_elementwise_fshr(words[n][w + 1], words[n][w], 8U * offset) & mask;
      }
      *reinterpret_cast<Words*>(to + (line + 16 * n) * kLineBytes + (piece ^ line % 8) * 16) = shifted;
    }
  }

  /// The chunk that fetch_chunk would bring, with zeros beyond the operand, by 128 threads.
  RUKH_DEVICE void gather_chunk(char* to, Index problem, Index row, Index term) const {
    using Bits = std::conditional_t<sizeof(In) == 1, std::uint8_t, std::uint16_t>;
    constexpr int kPiece = 16 / sizeof(In), kPieces = kChunkBytes / 16 / 128;
    const Matrix<const In> a = matrix_of(lines(), problem);
    const Index first_place = along ? term : row, first_line = along ? row : term;
    const int places = at_most(kDepth, a.rows - first_place), count = at_most(kChunkLines, a.cols - first_line);
    if (a.row_stride == 1)
      return gather_lines(to, &a(first_place, first_line), a.col_stride * sizeof(In), count, places * sizeof(In),
                          term + 3 * kDepth <= view.cols);

    // Neighbouring threads read neighbouring addresses.
    const int line = thread_index() % 64;
    const auto piece = [&](unsigned n) -> int { return thread_index() / 64 + 2 * n; };
    const auto from = [&](int n) {
      return reinterpret_cast<const Bits*>(&a(first_place + piece(n) * kPiece, first_line + line));
    };
    const auto place = [&](int n) { return to + line * kLineBytes + (piece(n) ^ line % 8) * 16; };

    Words words[kPieces] = {};
#pragma unroll
    for (int n = 0; n < kPieces; ++n) {
      const int present = line < count ? places - piece(n) * kPiece : 0;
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
    unsigned slices;  ///< of the sum. Slice s goes to the D that lies s whole batches on
    Index slice_depth;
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

  struct Terms {
    Index first, end;
  };

  /// Calls visit(row, col, slice) for the block's tiles. Those that run together form a square, and share operands in
  /// the cache.
  template <class Visit>
  static RUKH_DEVICE void for_each_tile(const Arguments& p, Visit visit) {
    const unsigned band_rows = tuning::gpu::kNarrowBandRows / kRows, band_tiles = band_rows * p.tile_cols,
                   size = cluster_size();
#pragma unroll 1
    for (unsigned job = block_index() / size; job < p.tile_rows * p.tile_cols * p.slices; job += p.blocks / size) {
      const unsigned tile = job / p.slices;
      const unsigned top = tile / band_tiles * band_rows, within = tile % band_tiles;
      const unsigned height = __builtin_elementwise_min(band_rows, p.tile_rows - top);
      visit(Index{top + within % height} * kRows, Index{within / height * size + cluster_rank()} * kCols,
            job % p.slices);
    }
  }

  static RUKH_DEVICE void fetch_tile(const Arguments& p, Index problem, int row, int col, Terms terms, Stage& stage) {
    const int share = kChunksOfA / cluster_size(), first = cluster_rank() * share;
#pragma unroll 1
    for (int term = terms.first; term < terms.end; term += kDepth, ++stage.number) {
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

  static RUKH_DEVICE void gather_tile(const Arguments& p, Index problem, Index row, Index col, Terms terms,
                                      Stage& stage) {
    char* const origin = static_cast<char*>(shared_memory()) - shared_address(shared_memory());
#pragma unroll 1
    for (Index term = terms.first; term < terms.end; term += kDepth, ++stage.number) {
      stage.spent().await(stage.round() - 1);
#pragma unroll 1
      for (int i = 0; i < kChunksOfB + kChunksOfA; ++i) {
        const bool of_b = i < kChunksOfB;
        (of_b ? p.b : p.a)
            .gather_chunk(origin + stage.chunk(i), problem,
                          of_b ? col + i * kChunkLines : row + (i - kChunksOfB) * kChunkLines, term);
      }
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
    const auto terms = [&](unsigned slice) {
      return Terms{slice * p.slice_depth, __builtin_elementwise_min(depth, (slice + 1) * p.slice_depth)};
    };
    if (const int warp = warp_index(); warp >= 4) {
      for_each_tile(p, [&](Index row, Index col, unsigned slice) {
        multiply_tile(p, problem + slice * p.d.count, row, col, terms(slice).end - terms(slice).first, warp - 4, stage);
      });
    } else if (!p.mapped) {
      for_each_tile(
          p, [&](Index row, Index col, unsigned slice) { gather_tile(p, problem, row, col, terms(slice), stage); });
    } else if (thread_index() == 0) {
      for_each_tile(
          p, [&](Index row, Index col, unsigned slice) { fetch_tile(p, problem, row, col, terms(slice), stage); });
    }

    // A block's barriers must outlast the other's arrivals.
    sync_warp();
    arrive_in_cluster();
    await_cluster();
  }

  static void queue(Gpu& gpu, const NarrowOperand<In>& a, const NarrowOperand<In>& b, bool mapped,
                    const NarrowGemm<In, Out, S>& product, Index slice_depth) {
    const Matrices<Out> d = product.d;
    const int cluster = mapped && kChunksOfA > 1 && d.cols > kCols ? 2 : 1;
    const unsigned tile_rows = ceil_div(d.rows, kRows), tile_cols = ceil_div(d.cols, kCols * cluster);
    const unsigned slices = std::max<Index>(ceil_div(product.a.cols, slice_depth), 1);
    const unsigned blocks = std::min<Index>(Index{tile_rows} * tile_cols * slices * cluster,
                                            tuning::gpu::Hopper::kMultiprocessors * kResident);
    launch_batch<NarrowKernel>(
        gpu, {blocks, kThreads, kSharedBytes, cluster}, d.count,
        {a, b, product.alpha, product.beta, product.c, d, blocks, tile_rows, tile_cols, mapped, slices, slice_depth});
  }
};

struct NarrowPlan {
  int rows;  ///< of a tile
  Index slice_depth;
};

/// Times are counted in the terms of one row of a tile on one multiprocessor. Where the operands are gathered, their
/// loads take the time, and two short tiles share a multiprocessor as if each had it alone.
template <class Out>
NarrowPlan fastest_plan(Matrices<Out> d, Index depth, bool mapped, bool may_slice) {
  using namespace tuning::gpu;
  constexpr Index kGrain = 128;
  const Index most_slices = may_slice ? Gpu::kScratchBytes / (4.0 * d.rows * d.cols * d.count) : 1;
  NarrowPlan best{};
  double best_time = std::numeric_limits<double>::infinity();
  for (const int rows : {kNarrowTallTile, kNarrowShortTile}) {
    const Index tiles = ceil_div(d.rows, rows) * ceil_div(d.cols, 128) * d.count;
    const Index places = Hopper::kMultiprocessors * (mapped || rows == kNarrowTallTile ? 1 : 2);
    const double cost = mapped ? rows + kNarrowTileOverhead : kNarrowGatherCost * (rows + 128);
    for (const Index wanted : {Index{1}, std::clamp<Index>(places / tiles, 1, std::max<Index>(most_slices, 1))}) {
      const Index slice_depth = round_up(std::max<Index>(ceil_div(depth, wanted), 1), kGrain);
      const Index slices = std::max<Index>(ceil_div(depth, slice_depth), 1);
      const double time = ceil_div(tiles * slices, places) * cost * (slice_depth + kNarrowTileTerms) +
                          (slices > 1 ? kNarrowAddTime : 0);
      if (time < best_time) best = {rows, slice_depth}, best_time = time;
    }
  }
  return best;
}

}  // namespace

template <class In, class Out, class S>
void narrow_gemm_on_hopper(Gpu& gpu, const NarrowGemm<In, Out, S>& product) {
  NarrowOperand<In> a(product.a), b(product.b.transposed());
  const bool mapped = a.make_map() && b.make_map();
  const Matrices<Out> d = product.d;
  // The slices have the type of the sums, in which a scalar in device memory must then be readable.
  using Sum = std::conditional_t<std::is_integral_v<In>, std::int32_t, float>;
  const bool may_slice =
      std::is_same_v<S, Sum> ? !product.alpha.known_to_be(S(0)) : product.alpha.known() && product.alpha.get() != S(0);
  const NarrowPlan plan = fastest_plan(d, product.a.cols, mapped, may_slice);
  const auto queue = [&]<class To, class Factor>(const NarrowGemm<In, To, Factor>& job) {
    (plan.rows == tuning::gpu::kNarrowTallTile ? NarrowKernel<In, To, Factor, tuning::gpu::kNarrowTallTile>::queue
                                               : NarrowKernel<In, To, Factor, tuning::gpu::kNarrowShortTile>::queue)(
        gpu, a, b, mapped, job, plan.slice_depth);
  };
  const int slices = ceil_div(product.a.cols, plan.slice_depth);
  if (slices <= 1) return queue(product);

  const auto sums = Matrices<Sum>::packed(static_cast<Sum*>(gpu.scratch()), d.count, d.rows, d.cols);
  Scalar<Sum> gate = Sum(1);
  if constexpr (std::is_same_v<S, Sum>) gate = product.alpha.gating(1);
  queue(NarrowGemm<In, Sum, Sum>{gate, product.a, product.b, Sum(0), sums, sums});
  using Term = std::conditional_t<std::is_integral_v<In>, std::uint32_t, float>;
  AddSlices<Term, Out, S, In>::queue(
      gpu, {product.alpha, product.beta, reinterpret_cast<Term*>(sums.start.data), slices, product.c, d, Fill::full});
}

using namespace letters;
#define RUKH_INSTANTIATE(...) template void narrow_gemm_on_hopper(Gpu&, const __VA_ARGS__&);
RUKH_NARROW_GEMMS(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::gpu
