// gemm on the CPU: cuts a product into blocks that fit the caches, and shares them among threads.
//
//  - `Blocked` is Goto's algorithm. The threads pack a wide panel of B together, and each multiplies it by blocks of A
//    that it packs for itself.
//  - `streamed` is for a C with few rows or few columns. The long operand is used too seldom to repay packing, so it is
//    read where it lies, once, while its next block arrives from memory.
//  - `by_dots` is for such a C too, if k is contiguous in the long operand. One row or column goes to level 2.
//  - `sliced` is for a small C and a long k. Slices of k are multiplied apart, and their products added in order.
//    It also serves, with one slice, where forming the transpose of a small C saves transposing a long A.
//
// The shapes alone choose among these and cut k. Threads and caches only cut m and n, which changes no bit.
#include "libs/dense/cpu/gemm.hpp"

#include <cmath>
#include <memory>

#include "libs/base/parallel.hpp"
#include "libs/dense/cpu/abreast.hpp"
#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/cpu/level2.hpp"
#include "libs/dense/cpu/scratch.hpp"
#include "libs/dense/cpu/vector_kernels.hpp"

namespace rukh::linalg::cpu {
namespace {

using namespace tuning::cpu;

template <class T>
double cycles_of(const GemmProblem<T>& p) {
  return gemm_cycles<T>(p.c.rows, p.fill == Fill::full ? p.c.cols : (p.c.cols + 1) / 2, p.a.cols);
}

/// Multiplies the block of C whose first entry is (top, left), but only where `fill` contains it.
template <class T>
void multiply_part(const Kernels<T>& kernels, const Product<T>& block, Fill fill, Index top, Index left) {
  Lookahead none;
  const bool is_whole = contains(fill, top, left + block.n - 1) && contains(fill, top + block.m - 1, left);
  is_whole ? kernels.multiply(block, none) : kernels.multiply_part(block, fill, left - top);
}

/// Whether the kernels read A about as fast where it lies as they would a packed copy, counting the time to make it.
template <class T>
bool read_a_in_place(const Kernels<T>& kernels, Matrix<const T> a, Index n) {
  return a.row_stride == 1 &&
         (n <= kUnpackedTilesOfA * kernels.tile_cols || a.cols * a.col_stride * Index{sizeof(T)} <= kUnpackedBytes);
}

template <class T>
bool read_b_in_place(const Kernels<T>& kernels, Matrix<const T> b, Index m) {
  return m <= kUnpackedTilesOfB * kernels.tile_rows &&
         (b.row_stride == 1 || b.rows * b.row_stride * Index{sizeof(T)} <= kUnpackedBytes);
}

template <class T>
Panels<T> panels_of_a(const Kernels<T>& kernels, Matrix<const T> a, bool in_place, Scratch& scratch) {
  if (in_place) return Panels<T>::in_place(a);
  return kernels.pack_a(a, scratch.take<T>(round_up(a.rows, kernels.tile_rows) * a.cols));
}

/// Each panel of B, a run of k by many columns, is one phase: first jobs that pack it, then jobs that each update a
/// block of C. There is no barrier. Panels alternate between two buffers, and a job waits only for what it uses.
template <class T>
class Blocked {
 public:
  Blocked(const Kernels<T>& kernels, const GemmProblem<T>& problem, int threads)
      : kernels_(kernels),
        p_(problem),
        threads_(threads),
        runs_(p_.a.cols, kernels.depth),
        panels_(p_.c.cols, kPanelBytes / (runs_.length * sizeof(T)), kernels.tile_cols),
        rows_(p_.c.rows, rows_per_job(), kernels.tile_rows),
        cols_(panels_.length, ceil_div(panels_.length, ceil_div(jobs_wanted(), rows_.pieces)), kernels.tile_cols),
        packs_(panels_.length, ceil_div(panels_.length, jobs_wanted()), kernels.tile_cols),
        a_in_place_(!p_.of_a && read_a_in_place(kernels, p_.a.block(0, 0, p_.a.rows, runs_.length), p_.c.cols)),
        b_in_place_(!p_.of_b && read_b_in_place(kernels, p_.b.block(0, 0, runs_.length, p_.b.cols), p_.c.rows)) {}

  void run() {
    Scratch scratch;
    const Index phases = panels_.pieces * runs_.pieces, blocks = rows_.pieces * cols_.pieces;
    const Index packs = b_in_place_ ? 0 : packs_.pieces;
    if (!b_in_place_) {
      const Index size = round_up(panels_.length, kernels_.tile_cols) * runs_.length;
      buffers_[0] = scratch.take<T>(size);
      buffers_[1] = threads_ > 1 ? scratch.take<T>(size) : buffers_[0];
    }
    // Blocks that share a counter wait for each other, needlessly but harmlessly.
    const Index counters = std::min(blocks, kMaxCounters);
    Progress* const turns = scratch.take<Progress>(counters);
    std::uninitialized_default_construct_n(turns, counters);
    Progress packed[2], used[2];

    run_jobs(threads_, phases * (packs + blocks), [&](Index job, int) {
      const Index phase = job / (packs + blocks), block = job % (packs + blocks) - packs;
      const Index buffer = phase % 2, earlier = phase / 2;
      if (block < 0) {
        used[buffer].await(earlier * blocks);
        pack(phase, block + packs);
        packed[buffer].add();
      } else {
        const Index counter = block % counters;
        packed[buffer].await((earlier + 1) * packs);
        turns[counter].await(phase * ceil_div(blocks - counter, counters) + block / counters);
        const Index row = block % rows_.pieces;  // the longest rows of a triangle go first
        update(phase, p_.fill == Fill::lower ? rows_.pieces - 1 - row : row, block / rows_.pieces);
        turns[counter].add();
        used[buffer].add();
      }
    });
  }

 private:
  static constexpr Index kMaxCounters = 1024;

  Index jobs_wanted() const { return threads_ == 1 ? 1 : 3 * threads_; }

  /// Short blocks make more jobs, but each reads all of B's panel, so they stop at a few tiles.
  Index rows_per_job() const {
    const Index shared = std::max(ceil_div(p_.c.rows, jobs_wanted()), 6 * kernels_.tile_rows);
    return std::min(block_rows(kernels_, runs_.length), shared);
  }

  /// The columns `piece` of `cut` within a phase's panel. The last panel may end before them.
  Matrix<const T> b_of(Index phase, const Cut& cut, Index piece) const {
    const Index panel = phase / runs_.pieces, run = phase % runs_.pieces;
    const Index cols = std::min(cut.length, panels_.length_of(panel) - cut.first(piece));
    return p_.b.block(runs_.first(run), panels_.first(panel) + cut.first(piece), runs_.length_of(run), cols);
  }

  void pack(Index phase, Index piece) const {
    const Matrix<const T> b = b_of(phase, packs_, piece);
    const Index top = runs_.first(phase % runs_.pieces), left = panels_.first(phase / runs_.pieces);
    const Index stretch = p_.of_b ? 12 * kernels_.tile_cols : b.cols;  // a copy should stay in the cache
    for (Index j = packs_.first(piece), end = j + b.cols; j < end; j += stretch) {
      Scratch scratch;
      const Matrix<const T> part = p_.of_b.block(p_.b, top, left + j, b.rows, std::min(stretch, end - j), scratch);
      kernels_.pack_b(part.transposed(), buffers_[phase % 2] + j * b.rows);
    }
  }

  void update(Index phase, Index row_piece, Index col_piece) const {
    const Matrix<const T> b = b_of(phase, cols_, col_piece);
    if (b.cols <= 0) return;
    const Index run = phase % runs_.pieces, k = b.rows, m = rows_.length_of(row_piece);
    const Index top = rows_.first(row_piece), left = panels_.first(phase / runs_.pieces) + cols_.first(col_piece);
    if (!contains(p_.fill, top + m - 1, left) && !contains(p_.fill, top, left + b.cols - 1)) return;

    Scratch scratch;
    const Panels<T> a =
        panels_of_a(kernels_, p_.of_a.block(p_.a, top, runs_.first(run), m, k, scratch), a_in_place_, scratch);
    const Panels<T> panel{buffers_[phase % 2], k, 1, kernels_.tile_cols, b.conjugate, true};
    const Panels<T> bt = b_in_place_ ? Panels<T>::in_place(b.transposed()) : panel.from(cols_.first(col_piece));
    const T beta = run == 0 ? p_.beta : T(1);
    multiply_part(kernels_, {m, b.cols, k, p_.alpha, a, bt, beta, &p_.c(top, left), p_.c.col_stride}, p_.fill, top,
                  left);
  }

  const Kernels<T>& kernels_;
  const GemmProblem<T>& p_;
  const int threads_;
  const Cut runs_, panels_;  // of k and of n
  const Cut rows_;           // of m
  const Cut cols_, packs_;   // of a panel's columns: for updating, and for packing
  const bool a_in_place_, b_in_place_;
  T* buffers_[2] = {};
};

template <class T>
bool is_thin(const Kernels<T>& kernels, const GemmProblem<T>& p) {
  const Index m = p.c.rows, n = p.c.cols;
  return p.fill == Fill::full && std::min(m, n) * Index{sizeof(T)} <= kThinVectors * kernels.vector_bytes &&
         static_cast<double>(std::max(m, n)) * p.a.cols * sizeof(T) > kThinFromBytes;
}

template <class T>
void streamed(const Kernels<T>& kernels, const GemmProblem<T>& p, int threads) {
  static_assert(kStreamedRun <= kTallDepth && kThinVectors * vector_bytes(Level::v4) <= kTallBytes);
  const bool tall = p.c.rows >= p.c.cols;
  const Matrix<const T> x = tall ? p.a : p.b.transposed();  // the long operand, with k along its rows
  const Index grain = tall ? kernels.tile_rows : kernels.tile_cols;
  // A block is long in the direction in which memory runs.
  const bool along_k = x.row_stride != 1;
  const Cut runs(x.cols, along_k ? kernels.depth : kStreamedRun, along_k ? 4 : 12);
  const Index block =
      round_up((along_k ? kStreamedBlockBytes / runs.length : kStreamedStretchBytes) / sizeof(T), grain);
  // A job's part of C stays in the cache for all of k.
  const Cut jobs(x.rows, std::min(std::max(block, kStreamedJobLength), ceil_div(x.rows, threads)), grain);

  run_each(threads, jobs.pieces, [&](Index job, int) {
    const Index begin = jobs.first(job), end = begin + jobs.length_of(job);
    const auto block_at = [&](Index i, Index run) {
      return x.block(i, runs.first(run), std::min(block, end - i), runs.length_of(run));
    };
    for (Index run = 0; run < runs.pieces; ++run) {
      Scratch scratch;
      const Index first = runs.first(run), k = runs.length_of(run), ldc = p.c.col_stride;
      const T beta = run == 0 ? p.beta : T(1);
      const Panels<T> y = tall ? Panels<T>::in_place(p.b.block(first, 0, k, p.b.cols).transposed())
                               : panels_of_a(kernels, p.a.block(0, first, p.a.rows, k), false, scratch);
      if (!along_k && run + 1 < runs.pieces) {
        const Matrix<const T> whole = tall ? p.b.transposed() : p.a;
        Lookahead(whole.block(0, first + k, whole.rows, runs.length_of(run + 1))).finish();
      }
      for (Index i = begin; i < end; i += block) {
        const Matrix<const T> part = block_at(i, run);
        Lookahead ahead(i + block < end ? block_at(i + block, run) : block_at(begin, run + 1));
        Scratch inner;
        if (!tall) {
          kernels.multiply({p.c.rows, part.rows, k, p.alpha, y, Panels<T>::in_place(part), beta, &p.c(0, i), ldc},
                           ahead);
        } else {
          const auto multiply = along_k ? kernels.multiply : kernels.multiply_tall;
          multiply(
              {part.rows, p.c.cols, k, p.alpha, panels_of_a(kernels, part, !along_k, inner), y, beta, &p.c(i, 0), ldc},
              ahead);
        }
      }
    }
  });
}

/// Whether one block of `Blocked` would be all of a product, which then needs no planning.
template <class T>
bool is_one_block(const Kernels<T>& kernels, const GemmProblem<T>& p) {
  const Index m = p.c.rows, k = p.a.cols;
  return k <= kernels.depth && m * k * Index{sizeof(T)} <= kUnpackedBytes && read_b_in_place(kernels, p.b, m);
}

template <class T>
void multiply_block(const Kernels<T>& kernels, const GemmProblem<T>& p) {
  const auto multiply = [&](const Panels<T>& a) {
    const Panels<T> b = Panels<T>::in_place(p.b.transposed());
    multiply_part(kernels, {p.c.rows, p.c.cols, p.a.cols, p.alpha, a, b, p.beta, p.c.data, p.c.col_stride}, p.fill, 0,
                  0);
  };
  if (read_a_in_place(kernels, p.a, p.c.cols)) return multiply(Panels<T>::in_place(p.a));
  Scratch scratch;
  multiply(panels_of_a(kernels, p.a, false, scratch));
}

/// The m by n block of C at (i, j), on one thread. The block of a triangle begins on its diagonal.
template <class T>
void multiply_alone(const Kernels<T>& kernels, const GemmProblem<T>& p, Index i, Index j, Index m, Index n) {
  const Index k = p.a.cols;
  GemmProblem<T> part{p.alpha, p.a.block(i, 0, m, k), p.b.block(0, j, k, n), p.beta, p.c.block(i, j, m, n),
                      p.fill,  p.of_a.from(i, 0),     p.of_b.from(0, j)};
  if (p.of_a || p.of_b) {
    if ((p.of_a ? m : n) * k * Index{sizeof(T)} > kSymmCopyBytes) return Blocked<T>(kernels, part, 1).run();
    Scratch scratch;
    part.a = std::exchange(part.of_a, {}).block(part.a, 0, 0, m, k, scratch);
    part.b = std::exchange(part.of_b, {}).block(part.b, 0, 0, k, n, scratch);
    return multiply_alone(kernels, part, 0, 0, m, n);
  }
  is_one_block(kernels, part) ? multiply_block(kernels, part) : Blocked<T>(kernels, part, 1).run();
}

/// Gives each thread one block of C to `multiply`, and shares nothing. Packing twice costs less than fetching from
/// another core's cache, so only a long product needs the even loads of `Blocked`.
template <class T>
void partitioned(const Kernels<T>& kernels, const GemmProblem<T>& p, int threads, const auto& multiply) {
  const Index m = p.c.rows, n = p.c.cols;
  if (threads == 1) return multiply(0, 0, m, n);
  if (p.fill != Fill::full) {
    // Strips of equal areas, each of which runs from the diagonal to the edge.
    const Index grain = p.fill == Fill::lower ? kernels.tile_cols : kernels.tile_rows;
    const auto start = [&](Index job) {
      return std::min(n, round_up(n * (1 - std::sqrt(1 - 1.0 * job / threads)), grain));
    };
    return run_each(threads, threads, [&](Index job, int) {
      const Index i = start(job), width = start(job + 1) - i;
      if (width > 0) multiply(i, i, p.fill == Fill::lower ? n - i : width, p.fill == Fill::lower ? width : n - i);
    });
  }
  // The grid whose blocks read least of A and B. A symmetric factor costs more, as it is written out.
  Index down = 1;
  const auto cost = [&](Index rows) { return (p.of_a ? 3 : 1) * m / rows + (p.of_b ? 3 : 1) * n * rows / threads; };
  for (Index rows = 2; rows <= threads; ++rows)
    if (threads % rows == 0 && cost(rows) < cost(down)) down = rows;
  const Cut rows(m, round_up(ceil_div(m, down), kernels.tile_rows), kernels.tile_rows);
  const Cut cols(n, ceil_div(n, threads / rows.pieces));
  run_each(threads, rows.pieces * cols.pieces, [&](Index job, int) {
    const Index down_piece = job % rows.pieces, across = job / rows.pieces;
    multiply(rows.first(down_piece), cols.first(across), rows.length_of(down_piece), cols.length_of(across));
  });
}

/// Whether dot products, with their lanes along k, take fewer cycles than register tiles with their lanes down C.
template <class T>
bool is_better_by_dots(const Kernels<T>& kernels, const GemmProblem<T>& p) {
  const Index lanes = kernels.vector_bytes / sizeof(T);
  const bool tall = p.c.rows >= p.c.cols;
  if (std::min(p.c.rows, p.c.cols) > kMostDotsAcross || p.a.cols < 2 * lanes) return false;
  const bool a_runs_along = p.a.col_stride == 1, b_runs_along = p.b.row_stride == 1;
  if (!(tall ? a_runs_along : b_runs_along) && !(p.c.rows == p.c.cols && b_runs_along)) return false;

  // For each term. A vector's multiply-add takes half a cycle if there are enough sums to hide its latency.
  const double m = p.c.rows, n = p.c.cols, parts = kIsComplex<T> ? 2 : 1, transposing = 0.25 + sizeof(T) / 16.0;
  const double tiles =
      std::max(4.0, ceil_div(p.c.rows, lanes) * n * parts * 0.55) + (p.a.row_stride == 1 ? 0 : m * transposing);
  const double dots = (p.fill == Fill::full ? m : m / 2 + 2) * n * (parts * 0.65 / lanes + 3 * parts / p.a.cols) +
                      (a_runs_along ? 0 : m * transposing) + (b_runs_along ? 0 : n * transposing);
  return dots < tiles;
}

/// Threads share the longer side of C. Each keeps a run of the other operand in its cache, with k contiguous.
template <class T>
void by_dots(const Kernels<T>& kernels, const GemmProblem<T>& p, int threads) {
  const bool tall = p.c.rows >= p.c.cols;
  const Cut runs(p.a.cols, kDotsRunBytes / sizeof(T), kCacheLine / sizeof(T));
  run_ranges(p.fill == Fill::full ? threads : 1, tall ? p.c.rows : p.c.cols, 12, [&](Index first, Index size, int) {
    const Index i = tall ? first : 0, j = tall ? 0 : first, m = tall ? size : p.c.rows, n = tall ? p.c.cols : size;
    for (Index run = 0; run < runs.pieces; ++run) {
      Scratch scratch;
      const Index k = runs.length_of(run);
      const auto along_k = [&](Matrix<const T> x) {
        if (x.col_stride == 1) return Panels<T>::in_place(x);
        T* const copy = scratch.take<T>(x.rows * k);
        kernels.copy(x.data, x.col_stride, x.row_stride, copy, k, k, x.rows);
        return Panels<T>::in_place({copy, x.rows, k, k, 1, x.conjugate});
      };
      const Panels<T> a = along_k(p.a.block(i, runs.first(run), m, k));
      const Panels<T> b = along_k(p.b.block(runs.first(run), j, k, n).transposed());
      vector_kernels<T>().multiply_by_dots(
          {m, n, k, p.alpha, a, b, run == 0 ? p.beta : T(1), &p.c(i, j), p.c.col_stride}, p.fill);
    }
  });
}

/// For a column-major C.
template <class T>
void unsliced(const Kernels<T>& kernels, const GemmProblem<T>& p, int threads) {
  if (is_better_by_dots(kernels, p))
    by_dots(kernels, p, threads);
  else if (is_thin(kernels, p))
    streamed(kernels, p, threads);
  else
    gemm_in_tiles({p}, threads);
}

/// Leaves a product with one entry to level 1.
template <class T>
void by_one_dot(const GemmProblem<T>& p) {
  const Vectors<const T> row{{p.a.data}, 1, p.a.cols, p.a.col_stride}, column{{p.b.data}, 1, p.b.rows, p.b.row_stride};
  T sum;
  run_level1(Device(nullptr, 1), Dot<T, T>{p.a.conjugate != p.b.conjugate, row, column, &sum});
  p.c(0, 0) = blend(p.alpha, p.b.conjugate ? conj(sum) : sum, p.beta, p.c(0, 0));
}

/// Leaves a product with one column to level 2, if that has its form.
template <class T>
bool by_vector(const GemmProblem<T>& p, int threads) {
  if (p.c.cols > 1 || p.b.conjugate) return false;
  const std::optional<OneOperator<T>> a = as_operator(p.a);
  if (a) gemv<T>(p.alpha, *a, column(p.b, 0), p.beta, column(p.c, 0), threads);
  return a.has_value();
}

/// How many slices of k to multiply apart: none unless each is much more work than adding its product to the others.
template <class T>
Index slice_count(const GemmProblem<T>& p) {
  const Index bytes = p.c.rows * p.c.cols * sizeof(T);
  if (bytes > kSlicedBytes || p.a.cols < 4 * kShortestSlice) return 1;
  return std::min({p.a.cols / kShortestSlice, kMostSlices, kAllSlicesBytes / bytes});
}

/// Whether B^T A^T, and moving that into C, is less work than A B. The kernels need a column-major left operand.
template <class T>
bool is_better_transposed(const Kernels<T>& kernels, const GemmProblem<T>& p) {
  if (p.a.row_stride == 1 || p.fill != Fill::full || p.c.rows * p.c.cols * Index{sizeof(T)} > kSlicedBytes)
    return false;
  // In multiply-adds of one element.
  const Index lanes = kernels.vector_bytes / sizeof(T), packing = kIsComplex<T> ? 4 : 14, moving = 5 * lanes;
  const Index m = p.c.rows, n = p.c.cols, k = p.a.cols;
  const Index direct = round_up(m, lanes) * n + packing * m;
  const Index transposed = round_up(n, lanes) * m + (p.b.col_stride == 1 ? 0 : packing * n);
  return 8 * (transposed + moving * m * n / k) < 7 * direct;
}

/// Whether a product with a column-major C is so short that a better way would not repay the search for it.
template <class T>
bool is_tiny(const Kernels<T>& kernels, const GemmProblem<T>& p) {
  return std::max({p.c.rows, p.c.cols, p.a.cols}) <= kTinyOrder && is_one_block(kernels, p);
}

template <class T>
void sliced(const Kernels<T>& kernels, const GemmProblem<T>& p, int threads) {
  // An odd number of cache lines for each column spreads a row over the cache's sets.
  constexpr Index kLine = kCacheLine / sizeof(T);
  const Index m = p.c.rows, n = p.c.cols, ld = m < 8 * kLine ? m : (ceil_div(m, kLine) | 1) * kLine;
  const Index size = round_up(ld * n, kLine);
  const Cut slices(p.a.cols, ceil_div(p.a.cols, slice_count(p)), 24);
  Scratch scratch;
  T* const products = scratch.take<T>(slices.pieces * size);
  run_each(threads, slices.pieces, [&](Index s, int) {
    const Index first = slices.first(s), k = slices.length_of(s);
    const Matrix<T> product{products + s * size, m, n, 1, ld};
    unsliced<T>(kernels, {T(1), p.a.block(0, first, m, k), p.b.block(first, 0, k, n), T(0), product, p.fill},
                slices.pieces == 1 ? threads : 1);
  });
  run_ranges(threads_for(m * n * slices.pieces, threads), n, 1, [&](Index first, Index cols, int) {
    for (Index j = first; j < first + cols; ++j) {
      T* const sums = products + j * ld;
      const Index top = p.fill == Fill::lower ? j : 0, end = p.fill == Fill::upper ? j + 1 : m;
      for (Index s = 1; s < slices.pieces; ++s)
        for (Index i = top; i < end; ++i) sums[i] += sums[s * size + i];
      const T alpha = p.alpha, beta = p.beta;
      for (Index i = top; i < end; ++i) {
        const T term = alpha * sums[i];
        p.c(i, j) = beta == T(0) ? term : beta == T(1) ? term + p.c(i, j) : term + beta * p.c(i, j);
      }
    }
  });
}

template <class T>
void scale(T beta, Matrix<T> c, Fill fill, int threads) {
  if (c.row_stride != 1) return scale(beta, c.transposed(), flipped(fill), threads);
  run_ranges(threads, c.cols, 1, [&](Index first, Index cols, int) {
    for (Index j = first; j < first + cols; ++j) {
      T* const begin = &c(fill == Fill::lower ? j : 0, j);
      T* const end = &c(fill == Fill::upper ? j + 1 : c.rows, j);
      if (beta == T(0))
        std::fill(begin, end, T(0));
      else
        std::for_each(begin, end, [beta](T& entry) { entry *= beta; });
    }
  });
}

}  // namespace

template <class T>
Index block_rows(const Kernels<T>& kernels, Index depth) {
  const Index rows = std::min<Index>(level2_bytes() * 3 / 8 / (depth * sizeof(T)), kMostBlockRows);
  return std::max<Index>(rows / kernels.tile_rows, 1) * kernels.tile_rows;
}

template <class T>
void gemm_in_tiles(std::initializer_list<GemmProblem<T>> products, int threads) {
  const Kernels<T>& kernels = cpu::kernels<T>();
  const auto by_columns = [](const GemmProblem<T>& p) { return p.c.row_stride == 1 ? p : p.transposed(); };
  const GemmProblem<T> first = by_columns(*products.begin());
  const double cycles = cycles_of(first) * products.size();
  threads = threads_for(cycles, threads);
  if (threads > 1 && cycles >= kUnsharedCycles * threads) {
    for (const GemmProblem<T>& p : products) Blocked<T>(kernels, by_columns(p), threads).run();
    return;
  }
  partitioned(kernels, first, threads, [&](Index i, Index j, Index m, Index n) {
    for (const GemmProblem<T>& p : products) multiply_alone(kernels, by_columns(p), i, j, m, n);
  });
}

template <class T>
void gemm(const GemmProblem<T>& p, int threads) {
  if (p.c.row_stride != 1) return gemm(p.transposed(), threads);
  const Kernels<T>& kernels = cpu::kernels<T>();
  if (p.of_a || p.of_b) return gemm_in_tiles({p}, threads);
  if (is_tiny(kernels, p)) return multiply_block(kernels, p);
  if (p.c.rows == 1 && p.c.cols == 1) return by_one_dot(p);
  if (by_vector(p, threads) || by_vector(p.transposed(), threads)) return;
  if (threads > 1) threads = threads_for(cycles_of(p), threads);
  if (slice_count(p) > 1) {
    // The products may be stored either way round. The long operand goes on the side where it needs no packing.
    const bool as_given = (p.c.rows >= p.c.cols ? p.a.row_stride : p.b.row_stride) == 1;
    return sliced(kernels, as_given ? p : p.transposed(), threads);
  }
  if (!is_better_by_dots(kernels, p) && is_better_transposed(kernels, p))
    return sliced(kernels, p.transposed(), threads);
  unsliced(kernels, p, threads);
}

template <class T>
void run_gemm(Device /*device*/, const Gemm<T>& step) {
  const auto& [alpha_in, a, b, beta_in, c, fill] = step;
  const T alpha = a.cols == 0 ? T(0) : alpha_in.get(), beta = beta_in.get();
  if (alpha == T(0)) {
    if (beta == T(1)) return;
    return run_batch(c.count, gemm_cycles<T>(c.rows, c.cols, 0),
                     [&](Index i, Workers workers) { scale(beta, c[i], fill, workers.threads); });
  }
  const auto problem = [&](Index i) { return GemmProblem<T>{alpha, a[i], b[i], beta, c[i], fill}; };
  if (c.count == 1) return gemm(problem(0), library::worker_count());
  if (update_abreast(update_of(alpha, a, b, beta, c, fill))) return;

  // Small problems are over before the hardware has noticed where they lie, unless each follows the one before.
  const auto follows = [](const auto& x) {
    return !x.start.pointers && std::abs(x.start.stride) <= x.rows * x.cols + kFollowingBytes / Index{sizeof(T)};
  };
  const bool fetches = (c.rows * c.cols + (c.rows + c.cols) * a.cols) * sizeof(T) <= kPrefetchedBytes &&
                       !(follows(a) && follows(b) && follows(c));
  const Kernels<T>& kernels = cpu::kernels<T>();
  const bool are_tiny = c.row_stride == 1 && is_tiny(kernels, problem(0));
  run_batch(c.count, cycles_of(problem(0)), [&](Index i, Workers workers) {
    if (fetches && i + 1 < c.count) {
      for (const Matrix<const T> next : {a[i + 1], b[i + 1], Matrix<const T>(c[i + 1])}) Lookahead(next).finish();
    }
    are_tiny ? multiply_block(kernels, problem(i)) : gemm(problem(i), workers.threads);
  });
}

#define RUKH_INSTANTIATE(T)                                                \
  template Index block_rows(const Kernels<T>&, Index);                     \
  template void gemm(const GemmProblem<T>&, int);                          \
  template void gemm_in_tiles(std::initializer_list<GemmProblem<T>>, int); \
  template void run_gemm(Device, const Gemm<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
