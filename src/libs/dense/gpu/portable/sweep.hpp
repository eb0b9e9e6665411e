// Row swaps and substitution with a small triangle, in one pass over B (see Sweep).
//
// Swaps done one after the other would each wait for memory. So a block first works out which row ends up where, and
// then all moves of a column are in flight at once. Sixteen lanes share a column, whose rows stay in their registers
// for the substitution; the triangle is in shared memory.
#pragma once

#include "libs/dense/gpu/portable/arithmetic.hpp"

namespace rukh::linalg::gpu {
namespace {

template <class T, int kOrder>
struct SweepKernel {
  using Arguments = Sweep<T>;
  static constexpr int kThreads = 256, kResident = kOrder * sizeof(T) > 1024 ? 1 : 2;
  static constexpr int kLanes = 16, kHeight = kOrder / kLanes;
  static constexpr int kWidth = 2;  ///< columns for each group of lanes

  static constexpr int columns_of(int threads) { return threads / kLanes * kWidth; }

  struct Moves {
    int pivot[kOrder];
    int source[2 * kOrder];  ///< of the sweep's own rows, then of the pivot rows; -1 if there is nothing to move
  };
  struct Shared {
    Moves moves;
    Divisor<T> diagonal[kOrder];
    T below[kOrder * (kOrder + 1) / 2];

    /// The columns are packed, and indexed by the row.
    RUKH_DEVICE T* column(int j) { return below + j * kOrder - j * (j + 1) / 2; }
  };

  static RUKH_DEVICE void find_moves(const Sweep<T>& sweep, Index problem, Moves& moves) {
    const int first = sweep.first, order = sweep.order;
    for (int i = thread_index(); i < order; i += thread_count()) {
      const Index pivot = sweep.pivots.get(problem, first + i);
      moves.pivot[i] = pivot >= 0 && pivot < sweep.b.rows ? pivot : first + i;
    }
    sync_block();
    for (int n = thread_index(); n < 2 * order; n += thread_count()) {
      const bool own = n < order;
      const int i = own ? n : n - order;
      const int target = own ? first + i : moves.pivot[i];
      // Follows the target back through the swaps. A pivot row is moved on behalf of the first step that names it.
      bool covered = target >= first && target < first + order;
      int row = target;
      const bool forward = sweep.direction == Order::forward;
#pragma unroll 8
      for (int count = 0; count < order; ++count) {
        const int step = forward ? order - 1 - count : count, pivot = moves.pivot[step];
        covered |= pivot == target && step < i;
        row = row == first + step ? pivot : row == pivot ? first + step : row;
      }
      moves.source[own ? i : kOrder + i] = own || !covered ? row : -1;
    }
  }

  static RUKH_DEVICE void fetch_triangle(const Sweep<T>& sweep, Index problem, Shared& shared) {
    const Matrix<const T> a = matrix_of(sweep.a, problem);
    const bool by_columns = a.row_stride == 1 || a.row_stride == -1;
    const Index along = by_columns ? a.row_stride : a.col_stride, across = by_columns ? a.col_stride : a.row_stride;
    for (int line = warp_index(); line < round_up(sweep.order, kLanes); line += thread_count() / 32) {
#pragma unroll
      for (int n = 0; n < kOrder; n += 32) {
        const int at = n + lane_index(), i = by_columns ? at : line, j = by_columns ? line : at;
        if (i > j) fetch_element(shared.column(j) + i, a.data + line * across + at * along, i < sweep.order);
      }
    }
    if (sweep.diagonal == Diagonal::stored)
      for (int i = thread_index(); i < kOrder; i += thread_count())
        shared.diagonal[i] = Divisor<T>::of(i < sweep.order ? a(i, i) : T(1));
  }

  /// Rows past the order take part too, but only ever affect each other.
  template <Diagonal kDiagonal>
  static RUKH_DEVICE void substitute(int order, Shared& shared, int lane, T (&x)[kHeight][kWidth]) {
    constexpr int kBurst = sizeof(T) == 16 ? 2 : 4;  // columns of the triangle that are read together
#pragma unroll
    for (int r = 0; r < kHeight; ++r) {
      if (r * kLanes >= order) continue;
      Divisor<T> divisor = {};
      if constexpr (kDiagonal == Diagonal::stored) divisor = shared.diagonal[r * kLanes + lane];
      const auto solved = [&](int c) { return kDiagonal == Diagonal::stored ? divisor.divide(x[r][c]) : x[r][c]; };
#pragma unroll 1
      for (int first = 0; first < kLanes; first += kBurst) {
        T factors[kBurst][kHeight];
#pragma unroll
        for (int n = 0; n < kBurst; ++n)
#pragma unroll
          for (int below = r; below < kHeight; ++below)
            factors[n][below] = shared.column(r * kLanes + first + n)[below * kLanes + lane];
#pragma unroll
        for (int n = 0; n < kBurst; ++n)
#pragma unroll
          for (int c = 0; c < kWidth; ++c) {
            const T unknown = shuffle<kLanes>(solved(c), first + n);
#pragma unroll
            for (int below = r; below < kHeight; ++below)
              if (below > r || lane > first + n) x[below][c] = multiply_add(-factors[n][below], unknown, x[below][c]);
          }
      }
#pragma unroll
      for (int c = 0; c < kWidth; ++c) x[r][c] = solved(c);
    }
  }

  static RUKH_DEVICE void run(const Sweep<T>& sweep, Index problem) {
    Shared& shared = *static_cast<Shared*>(shared_memory());
    const Matrix<T> b = matrix_of(sweep.b, problem);
    const int span = columns_of(thread_count()), lane = thread_index() % kLanes;
    // The blocks that solve take longer, so they come first.
    const unsigned solving_blocks = ceil_div(b.cols - sweep.solve_begin, span);
    const bool solving = block_index() < solving_blocks;
    const Index col =
        (solving ? sweep.solve_begin + Index{block_index()} * span : Index{block_index() - solving_blocks} * span) +
        columns_of(thread_index());
    const int cols = at_most(kWidth, (solving ? b.cols : sweep.swap_end) - col);
    const T alpha = sweep.alpha.get();
    const bool substituting = solving && sweep.a.rows > 0 && alpha != T(0);
    const bool swapping = static_cast<bool>(sweep.pivots), zero = alpha == T(0);

    if (substituting) fetch_triangle(sweep, problem, shared);
    if (swapping) {
      find_moves(sweep, problem, shared.moves);
      sync_block();
    }

    T x[kHeight][kWidth], displaced[kHeight][kWidth];
#pragma unroll
    for (int r = 0; r < kHeight; ++r) {
      const int i = r * kLanes + lane;
      const bool present = i < sweep.order && !zero;
      const Index source = swapping && present ? shared.moves.source[i] : sweep.first + i;
      const int other = swapping && present ? shared.moves.source[kOrder + i] : -1;
#pragma unroll
      for (int c = 0; c < kWidth; ++c) {
        x[r][c] = present && c < cols ? b(source, col + c) : T(0);
        displaced[r][c] = other >= 0 && c < cols ? b(other, col + c) : T(0);
      }
    }
    await_all_fetches();
    sync_block();
#pragma unroll
    for (int r = 0; r < kHeight; ++r) {
      const int i = r * kLanes + lane;
      if (!swapping || i >= sweep.order || shared.moves.source[kOrder + i] < 0) continue;
#pragma unroll
      for (int c = 0; c < kWidth; ++c)
        if (c < cols) b(shared.moves.pivot[i], col + c) = displaced[r][c];
    }

    // conj(A) X = B is A conj(X) = conj(B).
    const bool conjugate = substituting && sweep.a.conjugate;
    if (substituting) {
#pragma unroll
      for (auto& row : x)
#pragma unroll
        for (T& entry : row) entry = conjugate ? conj(scaled(alpha, entry)) : scaled(alpha, entry);
      if (sweep.diagonal == Diagonal::unit)
        substitute<Diagonal::unit>(sweep.order, shared, lane, x);
      else
        substitute<Diagonal::stored>(sweep.order, shared, lane, x);
    }
#pragma unroll
    for (int r = 0; r < kHeight; ++r)
#pragma unroll
      for (int c = 0; c < kWidth; ++c)
        if (const int i = r * kLanes + lane; i < sweep.order && c < cols)
          b(sweep.first + i, col + c) = conjugate ? conj(x[r][c]) : x[r][c];
  }

  static bool queue(Gpu& gpu, const Sweep<T>& sweep) {
    if (sweep.order > kOrder) return false;
    const Index solved = sweep.b.cols - sweep.solve_begin;
    const Index wanted = std::max<Index>(ceil_div(std::max(solved, sweep.swap_end), kWidth) * kLanes, 2 * sweep.order);
    const int threads = round_up(std::min<Index>(wanted, kThreads), 32), span = columns_of(threads);
    launch_batch<SweepKernel>(gpu,
                              {ceil_div(solved, span) + ceil_div(sweep.swap_end, span), threads,
                               sweep.a.rows > 0 ? sizeof(Shared) : sizeof(Moves)},
                              sweep.b.count, sweep);
    return true;
  }
};

/// For many columns of a few rows, which are only swapped or only solved for: a thread has a column, and reads the
/// triangle where it lies.
template <class T>
struct ThreadSweep {
  using Arguments = Sweep<T>;
  static constexpr int kThreads = 128, kResident = 4, kOrder = 16;

  static RUKH_DEVICE void swap(const Sweep<T>& sweep, Index problem, Vector<T> b) {
#pragma unroll 1
    for (int count = 0; count < sweep.order; ++count) {
      const Index i = sweep.first + (sweep.direction == Order::forward ? count : sweep.order - 1 - count);
      const Index pivot = sweep.pivots.get(problem, i);
      if (pivot != i && pivot >= 0 && pivot < sweep.b.rows) std::swap(b[i], b[pivot]);
    }
  }

  static RUKH_DEVICE void run(const Sweep<T>& sweep, Index /*problem*/) {
    const unsigned column = block_index() * kThreads + thread_index(), cols = sweep.b.cols, problem = column / cols;
    if (problem >= sweep.b.count) return;
    const Vector<T> b{&matrix_of(sweep.b, problem)(0, column % cols), sweep.b.rows, sweep.b.row_stride};
    if (sweep.pivots) return swap(sweep, problem, b);

    const T alpha = sweep.alpha.get();
    T x[kOrder];
#pragma unroll
    for (int i = 0; i < kOrder; ++i) x[i] = i < sweep.order && alpha != T(0) ? scaled(alpha, b[i]) : T(0);
    if (alpha != T(0)) {
      const Matrix<const T> a = matrix_of(sweep.a, problem);
      unrolled<kOrder>([&](auto i) __attribute__((always_inline)) {
        if (i >= sweep.order) return;
#pragma unroll
        for (int j = 0; j < i; ++j) x[i] = multiply_add(-a.load(i, j), x[j], x[i]);
        if (sweep.diagonal == Diagonal::stored) x[i] = Divisor<T>::of(a.load(i, i)).divide(x[i]);
      });
    }
#pragma unroll
    for (int i = 0; i < kOrder; ++i)
      if (i < sweep.order) b[i] = x[i];
  }

  static bool queue(Gpu& gpu, const Sweep<T>& sweep) {
    const Index cols = sweep.b.cols, columns = cols * sweep.b.count;
    const bool only_swaps = sweep.pivots && sweep.swap_end == cols && sweep.solve_begin == cols;
    const bool only_solves = !sweep.pivots && sweep.solve_begin == 0 && sweep.first == 0 && sweep.a.rows > 0;
    if (!(only_swaps || only_solves) || sweep.order > (cols <= 4 ? kOrder : kOrder / 2) ||
        columns < tuning::gpu::kThreadSweepColumns || columns > std::numeric_limits<int>::max())
      return false;
    launch_batch<ThreadSweep>(gpu, {ceil_div(columns, kThreads), kThreads}, 1, sweep);
    return true;
  }
};

template <class T, int... kOrder>
void queue_smallest_sweep(tuning::gpu::Sizes<kOrder...>, Gpu& gpu, const Sweep<T>& sweep) {
  (... || SweepKernel<T, kOrder>::queue(gpu, sweep));
}

}  // namespace

template <Tier tier, class T>
void TierKernels<tier, T>::sweep(Gpu& gpu, const Sweep<T>& sweep) {
  static_assert(sizeof(typename SweepKernel<T, sweep_limit(tier)>::Shared) <= TierTuning<tier>::kSharedBytes);
  if (!ThreadSweep<T>::queue(gpu, sweep)) queue_smallest_sweep(typename TierTuning<tier>::SweepOrders(), gpu, sweep);
}

}  // namespace rukh::linalg::gpu
