// gemm on the CPU: cuts a product into blocks that fit the caches, and shares them among threads.
//
//  - `blocked` is Goto's algorithm. The threads pack a wide panel of B together, and each multiplies it by blocks of A
//    that it packs for itself.
//  - `streamed` is for a C with few rows or few columns. The long operand is used too seldom to repay packing, so it is
//    read where it lies, once, while its next block arrives from memory.
//  - `sliced` is for a small C and a long k. Slices of k are multiplied apart, and their products added in order.
//    It also serves, with one slice, where forming the transpose of a small C saves transposing a long A.
//
// The shapes alone choose among these and cut k. Threads and caches only cut m and n, which changes no bit.
#include "libs/dense/cpu/gemm.hpp"

#include <memory>

#include "libs/base/parallel.hpp"
#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/cpu/scratch.hpp"
#include "libs/dense/cpu/symmetry.hpp"

namespace rukh::linalg::cpu {
namespace {

using namespace tuning::cpu;

template <class T>
double cycles(const Kernels<T>& kernels, double m, double n, double k) {
  return kernels.cycles(m * n * k) + (m * k + k * n + m * n) * sizeof(T) / 16;
}

/// Multiplies the block of C whose first entry is (top, left), but only where `fill` contains it.
template <class T>
void multiply_part(const Kernels<T>& kernels, const Product<T>& block, Fill fill, Index top, Index left) {
  Lookahead none;
  if (fill == Fill::full) return kernels.multiply(block, none);

  const Index mr = kernels.tile_rows, nr = kernels.tile_cols;
  Scratch scratch;
  T* const tile = scratch.take<T>(mr * nr);
  for (Index j = 0; j < block.n; j += nr) {
    const Index cols = std::min(nr, block.n - j);
    const auto multiply_rows = [&](Index first, Index end, T* c, Index ldc) {
      if (first < end)
        kernels.multiply(
            {end - first, cols, block.k, block.alpha, block.a.from(first), block.b.from(j), block.beta, c, ldc}, none);
    };
    // The diagonal crosses these columns in the tiles from row `above` to row `below`.
    const Index diagonal = left + j - top;
    const Index above = std::min(std::max<Index>(diagonal, 0) / mr * mr, block.m);
    const Index below = std::min(round_up(std::max<Index>(diagonal + cols, 0), mr), block.m);
    T* const c = block.c + j * block.ldc;
    if (fill == Fill::upper)
      multiply_rows(0, above, c, block.ldc);
    else
      multiply_rows(below, block.m, c + below, block.ldc);

    for (Index i = above; i < below; i += mr) {
      const Index rows = std::min(mr, below - i);
      const auto for_each_wanted = [&](auto visit) {
        for (Index col = 0; col < cols; ++col)
          for (Index row = 0; row < rows; ++row)
            if (contains(fill, i + row, diagonal + col)) visit(tile[row + col * mr], c[i + row + col * block.ldc]);
      };
      std::fill_n(tile, mr * nr, T(0));
      if (block.beta != T(0)) for_each_wanted([](T& copy, T& entry) { copy = entry; });
      multiply_rows(i, i + rows, tile, mr);
      for_each_wanted([](T& copy, T& entry) { entry = copy; });
    }
  }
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
  Blocked(const Kernels<T>& kernels, const GemmProblem<T>& problem, int threads, Symmetry of_a = {}, Symmetry of_b = {})
      : kernels_(kernels),
        p_(problem),
        of_a_(of_a),
        of_b_(of_b),
        threads_(threads),
        runs_(p_.a.cols, kernels.depth),
        panels_(p_.c.cols, kPanelBytes / (runs_.length * sizeof(T)), kernels.tile_cols),
        rows_(p_.c.rows, rows_per_job(), kernels.tile_rows),
        cols_(panels_.length, ceil_div(panels_.length, ceil_div(jobs_wanted(), rows_.pieces)), kernels.tile_cols),
        packs_(panels_.length, ceil_div(panels_.length, jobs_wanted()), kernels.tile_cols),
        a_in_place_(!of_a && read_a_in_place(kernels, p_.a.block(0, 0, p_.a.rows, runs_.length), p_.c.cols)),
        b_in_place_(!of_b && read_b_in_place(kernels, p_.b.block(0, 0, runs_.length, p_.b.cols), p_.c.rows)) {}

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
        update(phase, block % rows_.pieces, block / rows_.pieces);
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
    const Index stretch = of_b_ ? 12 * kernels_.tile_cols : b.cols;  // a copy should stay in the cache
    for (Index j = packs_.first(piece), end = j + b.cols; j < end; j += stretch) {
      Scratch scratch;
      const Matrix<const T> part = of_b_.block(p_.b, top, left + j, b.rows, std::min(stretch, end - j), scratch);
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
        panels_of_a(kernels_, of_a_.block(p_.a, top, runs_.first(run), m, k, scratch), a_in_place_, scratch);
    const Panels<T> panel{buffers_[phase % 2], k, 1, kernels_.tile_cols, b.conjugate, true};
    const Panels<T> bt = b_in_place_ ? Panels<T>::in_place(b.transposed()) : panel.from(cols_.first(col_piece));
    const T beta = run == 0 ? p_.beta : T(1);
    multiply_part(kernels_, {m, b.cols, k, p_.alpha, a, bt, beta, &p_.c(top, left), p_.c.col_stride}, p_.fill, top,
                  left);
  }

  const Kernels<T>& kernels_;
  const GemmProblem<T>& p_;
  const Symmetry of_a_, of_b_;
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

  run_jobs(threads, jobs.pieces, [&](Index job, int) {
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

/// One block of `blocked` is all of a small product, which then needs no planning.
template <class T>
void blocked(const Kernels<T>& kernels, const GemmProblem<T>& p, int threads) {
  const Index m = p.c.rows, n = p.c.cols, k = p.a.cols;
  if (threads > 1 || k > kernels.depth || m * k * Index{sizeof(T)} > kUnpackedBytes ||
      !read_b_in_place(kernels, p.b, m))
    return Blocked<T>(kernels, p, threads).run();
  const auto multiply = [&](const Panels<T>& a) {
    const Panels<T> b = Panels<T>::in_place(p.b.transposed());
    multiply_part(kernels, {m, n, k, p.alpha, a, b, p.beta, p.c.data, p.c.col_stride}, p.fill, 0, 0);
  };
  if (read_a_in_place(kernels, p.a, n)) return multiply(Panels<T>::in_place(p.a));
  Scratch scratch;
  multiply(panels_of_a(kernels, p.a, false, scratch));
}

/// Gives each thread one block of C and shares nothing. For a short product, packing twice costs less than fetching
/// from another core's cache.
template <class T>
void partitioned(const Kernels<T>& kernels, const GemmProblem<T>& p, int threads) {
  const Index m = p.c.rows, n = p.c.cols, k = p.a.cols;
  // The grid whose blocks read least of A and B.
  Index down = 1;
  const auto cost = [&](Index rows) { return m / rows + n * rows / threads; };
  for (Index rows = 2; rows <= threads; ++rows)
    if (threads % rows == 0 && cost(rows) < cost(down)) down = rows;
  const Cut rows(m, round_up(ceil_div(m, down), kernels.tile_rows), kernels.tile_rows);
  const Cut cols(n, ceil_div(n, threads / rows.pieces));
  run_jobs(threads, rows.pieces * cols.pieces, [&](Index job, int) {
    const Index i = rows.first(job % rows.pieces), height = rows.length_of(job % rows.pieces);
    const Index j = cols.first(job / rows.pieces), width = cols.length_of(job / rows.pieces);
    blocked<T>(kernels,
               {p.alpha, p.a.block(i, 0, height, k), p.b.block(0, j, k, width), p.beta, p.c.block(i, j, height, width)},
               1);
  });
}

/// For a column-major C.
template <class T>
void unsliced(const Kernels<T>& kernels, const GemmProblem<T>& p, int threads) {
  if (is_thin(kernels, p))
    streamed(kernels, p, threads);
  else if (threads > 1 && p.fill == Fill::full &&
           cycles(kernels, p.c.rows, p.c.cols, p.a.cols) < kUnsharedCycles * threads)
    partitioned(kernels, p, threads);
  else
    blocked(kernels, p, threads);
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

template <class T>
void sliced(const Kernels<T>& kernels, const GemmProblem<T>& p, int threads) {
  // An odd number of cache lines for each column spreads a row over the cache's sets.
  constexpr Index kLine = kCacheLine / sizeof(T);
  const Index m = p.c.rows, n = p.c.cols, ld = m < 8 * kLine ? m : (ceil_div(m, kLine) | 1) * kLine;
  const Index size = round_up(ld * n, kLine);
  const Cut slices(p.a.cols, ceil_div(p.a.cols, slice_count(p)), 24);
  Scratch scratch;
  T* const products = scratch.take<T>(slices.pieces * size);
  run_jobs(threads, slices.pieces, [&](Index s, int) {
    const Index first = slices.first(s), k = slices.length_of(s);
    const Matrix<T> product{products + s * size, m, n, 1, ld};
    unsliced<T>(kernels, {T(1), p.a.block(0, first, m, k), p.b.block(first, 0, k, n), T(0), product},
                slices.pieces == 1 ? threads : 1);
  });
  run_ranges(threads_for(m * n * slices.pieces, threads), n, 1, [&](Index first, Index cols, int) {
    for (Index j = first; j < first + cols; ++j) {
      T* const sums = products + j * ld;
      for (Index s = 1; s < slices.pieces; ++s)
        for (Index i = 0; i < m; ++i) sums[i] += sums[s * size + i];
      const T alpha = p.alpha, beta = p.beta;
      for (Index i = p.fill == Fill::lower ? j : 0, end = p.fill == Fill::upper ? j + 1 : m; i < end; ++i) {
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
void gemm(const GemmProblem<T>& p, int threads) {
  if (p.c.row_stride != 1) return gemm(p.transposed(), threads);
  const Kernels<T>& kernels = cpu::kernels<T>();
  if (threads > 1) threads = threads_for(cycles(kernels, p.c.rows, p.c.cols, p.a.cols), threads);
  if (slice_count(p) > 1) {
    // The products may be stored either way round. The long operand goes on the side where it needs no packing.
    const bool as_given = (p.c.rows >= p.c.cols ? p.a.row_stride : p.b.row_stride) == 1;
    return sliced(kernels, as_given ? p : p.transposed(), threads);
  }
  is_better_transposed(kernels, p) ? sliced(kernels, p.transposed(), threads) : unsliced(kernels, p, threads);
}

template <class T>
void run_symm(Device device, const Symm<T>& step) {
  const auto& [fill, hermitian, alpha_in, a, b, beta_in, c] = step;
  const T alpha = alpha_in.get(), beta = beta_in.get();
  if (alpha == T(0)) return run_gemm<T>(device, {alpha, a, b, beta, c});
  const Kernels<T>& kernels = cpu::kernels<T>();
  const Symmetry symmetry{fill, hermitian};
  run_batch(c.count, cycles(kernels, c.rows, c.cols, a.cols), [&](Index i, Workers workers) {
    const GemmProblem<T> p{alpha, a[i], b[i], beta, c[i]};
    if (c.row_stride == 1)
      Blocked<T>(kernels, p, workers.threads, symmetry).run();
    else
      Blocked<T>(kernels, p.transposed(), workers.threads, {}, symmetry.transposed()).run();
  });
}

template <class T>
void run_gemm(Device /*device*/, const Gemm<T>& step) {
  const auto& [alpha_in, a, b, beta_in, c, fill] = step;
  const T alpha = a.cols == 0 ? T(0) : alpha_in.get(), beta = beta_in.get();
  if (alpha == T(0) && beta == T(1)) return;
  if (alpha != T(0) && c.count == 1) return gemm<T>({alpha, a[0], b[0], beta, c[0], fill}, library::worker_count());
  const double cycles_each = cycles(cpu::kernels<T>(), c.rows, c.cols, alpha == T(0) ? 0 : a.cols);
  // Small problems are over before the hardware has noticed where they lie.
  const bool small = alpha != T(0) && (c.rows * c.cols + (c.rows + c.cols) * a.cols) * sizeof(T) <= kPrefetchedBytes;
  run_batch(c.count, cycles_each, [&](Index i, Workers workers) {
    if (small && i + 1 < c.count) {
      for (const Matrix<const T> next : {a[i + 1], b[i + 1], Matrix<const T>(c[i + 1])}) Lookahead(next).finish();
    }
    if (alpha == T(0))
      scale(beta, c[i], fill, workers.threads);
    else
      gemm<T>({alpha, a[i], b[i], beta, c[i], fill}, workers.threads);
  });
}

#define RUKH_INSTANTIATE(T)                            \
  template Index block_rows(const Kernels<T>&, Index); \
  template void gemm(const GemmProblem<T>&, int);      \
  template void run_gemm(Device, const Gemm<T>&);      \
  template void run_symm(Device, const Symm<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
