// LU with partial pivoting on the CPU, in three sizes:
//
//  - Tiny matrices go in groups, one to each lane of a vector (simd/group.hpp).
//  - A matrix that fits the cache, and each panel of one that does not, is halved recursively down to a leaf.
//  - A large matrix is factored panel by panel, with each panel hidden behind the update by the one before.
//
// The shapes alone choose among these and set the width of a panel. Threads only share out columns.
#include <memory>
#include <numeric>

#include "libs/base/parallel.hpp"
#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/cpu/gemm.hpp"
#include "libs/dense/cpu/scratch.hpp"
#include "libs/dense/cpu/swap.hpp"
#include "libs/dense/cpu/trsm.hpp"

namespace rukh::linalg::cpu {
namespace {

using namespace tuning::cpu;

template <class T>
double cycles(const Kernels<T>& kernels, double m, double n) {
  const double steps = std::min(m, n);
  return kernels.cycles(steps * steps * (std::max(m, n) - steps / 3) / 2) + 2 * m * n + 100 * steps;
}

/// Toledo's recursion on the columns. Each leaf swaps whole rows at once, so the halves never swap for each other.
template <class T>
struct RecursiveLu {
  const Kernels<T>& kernels;
  Matrix<T> a;
  Index* pivots;  ///< or null, for no pivoting
  int threads;
  Lookahead ahead = {};
  Index zero_pivot = kNoZeroPivot;

  /// Returns the step of the first zero pivot.
  Index run() {
    const Index steps = std::min(a.rows, a.cols);
    ahead.spread_over(steps);
    factor(0, steps);
    if (steps < a.cols) solve_rows(0, steps, a.cols - steps);
    return zero_pivot;
  }

  /// U12 := L11^-1 A12, where L11 has order n1 and begins at (j, j).
  Matrix<T> solve_rows(Index j, Index n1, Index n2) const {
    const Matrix<T> a12 = a.block(j, j + n1, n1, n2);
    trsm<T>(Fill::lower, Diagonal::unit, T(1), a.block(j, j, n1, n1), a12, threads);
    return a12;
  }

  void factor(Index j, Index n) {
    if (n <= kernels.leaf_cols) return factor_leaf(j, n);
    const Index n1 = std::max(n / (2 * kernels.leaf_cols), Index{1}) * kernels.leaf_cols, n2 = n - n1;
    const Index m2 = a.rows - j - n1;
    factor(j, n1);
    const Matrix<T> u12 = solve_rows(j, n1, n2);
    gemm<T>({T(-1), a.block(j + n1, j, m2, n1), u12, T(1), a.block(j + n1, j + n1, m2, n2)}, threads);
    factor(j + n1, n2);
  }

  void factor_leaf(Index j, Index n) {
    const Index zero = kernels.factor_leaf(a.block(j, j, a.rows - j, n), pivots ? pivots + j : nullptr, ahead);
    if (zero != kNoZeroPivot) zero_pivot = std::min(zero_pivot, j + zero);
    if (!pivots) return;
    for (Index i = j; i < j + n; ++i) pivots[i] += j;
    swap_rows(a.block(0, 0, a.rows, j), pivots, j, j + n);
    swap_rows(a.block(0, j + n, a.rows, a.cols - j - n), pivots, j, j + n);
  }
};

/// The width of the panels of an m by n matrix, or 0 if it is best factored whole.
template <class T>
Index panel_width(Index m, Index n) {
  const Index steps = std::min(m, n) * (kIsComplex<T> ? 2 : 1);
  return std::ranges::lower_bound(kLuPanels, steps, {}, &LuPanel::most_steps)->width;
}

/// Right-looking LU on blocks of columns, for rows >= cols. Step s applies panel s to the blocks on its right. Its
/// first job takes only block s + 1 and goes on to factor it, while the other jobs update the rest. No barrier
/// separates the steps: a job waits for its panel and for its own blocks. Swaps reach the columns left of a panel at
/// the very end.
template <class T>
class BlockedLu {
 public:
  BlockedLu(const Kernels<T>& kernels, Matrix<T> a, Index* pivots, int threads, Workspace workspace)
      : kernels_(kernels),
        a_(a),
        pivots_(pivots),
        threads_(threads),
        width_(panel_width<T>(a.rows, a.cols)),
        blocks_(ceil_div(a.cols, width_)),
        updates_of_(scratch_.take<Progress>(blocks_)),
        updates_by_(scratch_.take<Progress>(blocks_)),
        first_job_(scratch_.take<Index>(blocks_)) {
    std::uninitialized_default_construct_n(updates_of_, blocks_);
    std::uninitialized_default_construct_n(updates_by_, blocks_);
    first_job_[0] = 0;
    for (Index s = 0; s + 1 < blocks_; ++s)
      first_job_[s + 1] = first_job_[s] + 1 + (s + 2 < blocks_ ? rest_of(s).pieces : 0);

    // Every job of a step multiplies by the same L21. It is packed once if the workspace has room, or else by each.
    const Index bytes = round_up(round_up(a.rows - width_, kernels.tile_rows) * width_ * sizeof(T), kCacheLine);
    std::size_t room = workspace.left();
    void* memory = workspace.take<std::byte>(0);
    const bool shared = memory && std::align(kCacheLine, 2 * bytes, memory, room);
    for (Index i = 0; i < 2; ++i) {
      panels_[i].triangle = scratch_.take<T>(compact_triangle_size(width_));
      if (shared) panels_[i].packed = reinterpret_cast<T*>(static_cast<char*>(memory) + i * bytes);
    }
  }

  /// Returns the step of the first zero pivot.
  Index run() {
    factor(0, threads_);
    const Index updates = first_job_[blocks_ - 1], swaps = pivots_ ? blocks_ - 1 : 0;
    run_jobs(threads_, updates + swaps, [&](Index job, int) {
      if (job >= updates) return swap_left(job - updates);
      const Index s = std::upper_bound(first_job_, first_job_ + blocks_, job) - first_job_ - 1;
      if (const Index piece = job - first_job_[s] - 1; piece < 0) {
        update(s, s + 1, 1);
        factor(s + 1, 1);
      } else {
        const Cut rest = rest_of(s);
        update(s, s + 2 + rest.first(piece), rest.length_of(piece));
      }
    });
    return zero_pivot_;
  }

 private:
  /// A factored panel, in the forms that the updates read. Even and odd steps have one each.
  struct Panel {
    T *triangle = nullptr, *packed = nullptr;
    Matrix<const T> l11;
    Panels<T> l21;
  };

  Index first_col(Index block) const { return std::min(block * width_, a_.cols); }

  /// The jobs of step s after the first. Wide ones reuse each block of L21 more often, narrow ones balance better.
  Cut rest_of(Index s) const {
    const Index blocks = blocks_ - s - 2;
    return {blocks, std::min(kLuJobColumns / width_, threads_ == 1 ? blocks : ceil_div(blocks, 3 * threads_))};
  }

  void factor(Index s, int threads) {
    const Index j = first_col(s), n = first_col(s + 1) - j, m = a_.rows - j;
    const Index zero = RecursiveLu<T>{kernels_, a_.block(j, j, m, n), pivots_ ? pivots_ + j : nullptr, threads}.run();
    if (zero != kNoZeroPivot) zero_pivot_ = std::min(zero_pivot_, j + zero);
    for (Index i = j; pivots_ && i < j + n; ++i) pivots_[i] += j;
    if (s + 1 < blocks_) {
      if (s >= 2) updates_by_[s - 2].await(blocks_ - s + 1);
      Panel& panel = panels_[s % 2];
      panel.l11 = compact_triangle<T>(Fill::lower, a_.block(j, j, n, n), panel.triangle);
      if (panel.packed) panel.l21 = kernels_.pack_a(a_.block(j + n, j, m - n, n), panel.packed);
    }
    factored_.add();
  }

  void update(Index s, Index block, Index count) {
    factored_.await(s + 1);
    for (Index b = block; b < block + count; ++b) updates_of_[b].await(s);
    const Panel& panel = panels_[s % 2];
    const Index j = first_col(s), k = width_, m = a_.rows - j - k;
    const Index left = first_col(block), n = first_col(block + count) - left;

    // A stretch of columns is swapped, solved and packed while it is in the cache.
    Scratch scratch;
    T* const packed_u = scratch.take<T>(round_up(n, kernels_.tile_cols) * k);
    const Index stretch = std::lcm(kernels_.strip_cols, kernels_.tile_cols);
    const bool dense_swaps = pivots_ && m * Index{sizeof(T)} <= 4 * k * kCacheLine;  // they touch most lines
    for (Index c = 0; c < n; c += stretch) {
      const Matrix<T> columns = a_.block(0, left + c, a_.rows, std::min(stretch, n - c));
      const Matrix<T> u12 = columns.block(j, 0, k, columns.cols);
      if (pivots_) swap_rows(columns, pivots_, j, j + k);
      Lookahead ahead;
      if (dense_swaps) ahead = Lookahead(a_.block(j, left + c + stretch, m + k, std::min(stretch, n - c - stretch)));
      kernels_.solve(Fill::lower, Diagonal::unit, T(1), panel.l11, u12, u12, ahead);
      kernels_.pack_b(u12.transposed(), packed_u + c * k);
    }

    const Panels<T> u12{packed_u, k, 1, kernels_.tile_cols, false, true};
    const Cut rows(m, block_rows(kernels_, k), kernels_.tile_rows);
    T* const own = panel.packed ? nullptr : scratch.take<T>(round_up(rows.length, kernels_.tile_rows) * k);
    for (Index piece = 0; piece < rows.pieces; ++piece) {
      const Index i = rows.first(piece), height = rows.length_of(piece);
      const Panels<T> l21 = own ? kernels_.pack_a(a_.block(j + k + i, j, height, k), own) : panel.l21.from(i);
      Lookahead none;
      kernels_.multiply({height, n, k, T(-1), l21, u12, T(1), &a_(j + k + i, left), a_.col_stride}, none);
    }
    for (Index b = block; b < block + count; ++b) updates_of_[b].add();
    updates_by_[s].add(count);
  }

  void swap_left(Index block) const {
    factored_.await(blocks_);
    swap_rows<true>(a_.block(0, first_col(block), a_.rows, width_), pivots_, first_col(block + 1), a_.cols);
  }

  const Kernels<T>& kernels_;
  const Matrix<T> a_;
  Index* const pivots_;
  const int threads_;
  const Index width_, blocks_;
  Scratch scratch_;
  Progress* const updates_of_;  // by block: the steps applied to it
  Progress* const updates_by_;  // by step: the blocks it has been applied to
  Index* const first_job_;      // by step
  Panel panels_[2];
  Index zero_pivot_ = kNoZeroPivot;
  Progress factored_;
};

/// Returns the step of the first zero pivot. `next` is the matrix that this thread is likely to factor next.
template <class T>
Index factor(const Kernels<T>& kernels, Matrix<T> a, Index* pivots, int threads, Workspace workspace, Lookahead next) {
  const Index m = a.rows, n = a.cols;
  if (std::min(m, n) > kernels.leaf_cols && m <= 2 * n && m * n * Index{sizeof(T)} <= kLuSmallBytes) {
    Scratch scratch;
    return kernels.factor_small(a, pivots, scratch.take<T>(small_work_size(m, n)), next);
  }
  if (panel_width<T>(m, n) == 0 && n <= 2 * m) return RecursiveLu<T>{kernels, a, pivots, threads, next}.run();
  if (m >= n) return BlockedLu<T>(kernels, a, pivots, threads, workspace).run();

  const Matrix<T> left = a.block(0, 0, m, m), right = a.block(0, m, m, n - m);
  const Index zero_pivot = factor(kernels, left, pivots, threads, workspace, next);
  if (m == 1) return zero_pivot;
  if (pivots)
    run_ranges(threads_for(2.0 * m * right.cols, threads), right.cols, 8,
               [&](Index first, Index cols, int) { swap_rows(right.block(0, first, m, cols), pivots, 0, m); });
  trsm<T>(Fill::lower, Diagonal::unit, T(1), left, right, threads);
  return zero_pivot;
}

template <class Integer>
void record(Pivots pivots, Index b, Vector<const Integer> rows) {
  if (!pivots) return;
  for (Index i = 0; i < rows.size; ++i) pivots.set(b, i, rows[i]);
}

template <class T>
void record(const Getrf<T>& step, Index b, Index zero_pivot) {
  if (step.clear_infos) step.infos.clear(b);
  if (zero_pivot != kNoZeroPivot) step.infos.report(b, zero_pivot);
}

template <class T>
void factor_groups(const Kernels<T>& kernels, const Getrf<T>& step) {
  const Matrices<T> a = step.a;
  const Pivots pivots = step.pivots;
  const Index size = kernels.group_size, steps = std::min(a.rows, a.cols);
  const int threads = threads_for(cycles(kernels, a.rows, a.cols) * a.count / 2, library::worker_count());
  run_ranges(threads, a.count, size, [&](Index begin, Index count, int) {
    Scratch scratch;
    T* const work = scratch.take<T>(size * a.rows * a.cols);
    Group<T> group{a.rows, a.cols, a.col_stride, static_cast<bool>(pivots), {}, {}, {}};
    for (Index first = begin, end = begin + count; first < end; first += size) {
      const Index lanes = std::min(size, end - first);
      for (Index lane = 0; lane < size; ++lane) group.matrices[lane] = a.start[first + std::min(lane, lanes - 1)];
      Lookahead ahead;
      if (first + 2 * size <= end && a.col_stride * a.cols * Index{sizeof(T)} >
                                         2 * kCacheLine) {  // the next group, if its matrices are evenly spaced
        const Index spacing = a.start[first + size + 1] - a.start[first + size];
        ahead =
            Lookahead(Matrix<T>{a.start[first + size], std::min(a.col_stride, 2 * a.rows) * a.cols, size, 1, spacing});
      }
      kernels.factor_group(group, work, ahead);
      for (Index lane = 0; lane < lanes; ++lane) {
        record(pivots, first + lane, Vector<const std::int32_t>{&group.pivots[0][lane], steps, kMaxGroupSize});
        record(step, first + lane, group.zero_pivot[lane]);
      }
    }
  });
}

}  // namespace

template <class T>
void run_getrf(Device /*device*/, const Getrf<T>& step) {
  const Matrices<T> a = step.a;
  const Pivots pivots = step.pivots;
  const Workspace& workspace = step.workspace;
  const Kernels<T>& kernels = cpu::kernels<T>();
  const Index steps = std::min(a.rows, a.cols);
  if (std::max(a.rows, a.cols) <= kMaxGroupOrder && 2 * a.count >= kernels.group_size &&
      a.rows * a.cols * kernels.group_size * sizeof(T) <= kLuGroupBytes)
    return factor_groups(kernels, step);

  const bool small = a.rows * a.cols * Index{sizeof(T)} <= level2_bytes() / 4;
  run_batch(a.count, cycles(kernels, a.rows, a.cols), [&](Index b, Workers workers) {
    Scratch scratch;
    Index* const rows = pivots ? scratch.take<Index>(steps) : nullptr;
    const std::size_t share = workspace.left() / workers.slots / kCacheLine * kCacheLine;
    Workspace parts = workspace;
    parts.take_part(workers.slot * share);
    const Lookahead next = small && b + 1 < a.count ? Lookahead(a[b + 1]) : Lookahead();
    record(step, b, factor(kernels, a[b], rows, workers.threads, parts.take_part(share), next));
    record(pivots, b, Vector<const Index>{rows, steps, 1});
  });
}

template <class T>
bool run_in_place(Device device, const SolveUnlessFailed<T>& step) {
  if (device.only_measures()) return false;
  bool is_apart = false;
  for (Index b = 0; b < step.x.count; ++b) {
    if (step.infos.failed(b)) return false;
    is_apart |= step.b.start[b] != step.x.start[b];
  }
  if (is_apart) copy(device, step.b, step.x);
  step.solve(device, step.factors, step.pivots, step.x);
  return true;
}

#define RUKH_INSTANTIATE(T)                         \
  template void run_getrf(Device, const Getrf<T>&); \
  template bool run_in_place(Device, const SolveUnlessFailed<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
