// LU of whole matrices in one kernel, which reads and writes each entry once: in the registers of a part of a warp up
// to order 32, and in a block's shared memory up to 96 rows.
#include "linalg/nvidia/kernels/pivoting.hpp"

namespace rukh::linalg::gpu {
namespace {

/// Where a group's pivot lane shows its row to the others. A shuffle would cost four times as much for each byte.
template <class T, int kWidth>
struct PivotRow {
  struct alignas(16) Head {
    T reciprocal;
    int position;
  } head;
  Packet<T> packets[kWidth / Packet<T>::kSize];
};

/// A group of kLanes lanes factors the rows that they hold, kHeight each, whose positions count from `first` (absent
/// rows have -1). Lane j returns the position of pivot j.
template <int kLanes, class T, int kHeight, int kWidth>
RUKH_DEVICE int factor_in_registers(T (&rows)[kHeight][kWidth], int (&positions)[kHeight], int first, int steps,
                                    bool pivoting, PivotRow<T, kWidth>& shown, Breakdown& breakdown) {
  static_assert(kWidth <= kLanes);
  constexpr int kPacket = Packet<T>::kSize;
  constexpr int kBurst = 8;  // entries of the pivot row that a lane holds at once
  int my_pivot = 0;
  unrolled<kWidth>([&](auto column) __attribute__((always_inline)) {
    constexpr int j = column;
    if (j >= steps) return;
    const int step = first + j;
    const Bid bid = best_bid(rows, positions, j, step, pivoting);
    const T entry = entry_of(rows, bid.tag, j);
    T reciprocal = ordinary_reciprocal(entry);
    const unsigned highest = group_max<kLanes>(bid.high);
    bool wins = bid.high == highest;
    if (const unsigned doubts = ballot(wins | !is_ordinary<T>(highest));
        kLanes == 32 ? (doubts & (doubts - 1)) != 0 : __builtin_popcount(doubts) > 32 / kLanes) [[unlikely]] {
      wins = wins_tie<kLanes>(bid, wins);
      const Divisor<T> divisor =
          breakdown.divisor(shuffle<kLanes>(entry, group_max<kLanes>(wins ? lane_index() % kLanes : 0)), step);
      reciprocal = divisor.reciprocal;
#pragma unroll
      for (int r = 0; r < kHeight; ++r)
        if (positions[r] >= step && !(wins && bid.tag == r)) rows[r][j] = divisor.scale * rows[r][j];
    }

    sync_warp();
    if (wins) shown.head = {reciprocal, bid.position};
#pragma unroll
    for (int r = 0; r < kHeight; ++r) {
      if (!wins || bid.tag != r) continue;
#pragma unroll
      for (int p = (j + 1) / kPacket; p < kWidth / kPacket; ++p)
        shown.packets[p] = Packet<T>::of(&rows[r][p * kPacket]);
      keep_branch();
    }
    sync_warp();
    const auto head = shown.head;
    if (lane_index() % kLanes == j) my_pivot = head.position;
#pragma unroll
    for (int& position : positions) position = after_swap(position, step, head.position);

#pragma unroll
    for (int begin = j / kBurst * kBurst; begin < kWidth; begin += kBurst) {
      Packet<T> u[kBurst / kPacket];
#pragma unroll
      for (int p = 0; p < kBurst / kPacket; ++p)
        if (begin + (p + 1) * kPacket > j + 1) u[p] = shown.packets[begin / kPacket + p];
#pragma unroll
      for (int r = 0; r < kHeight; ++r) {
        if (positions[r] <= step) continue;
        if (begin <= j) rows[r][j] *= head.reciprocal;
#pragma unroll
        for (int c = 0; c < kBurst; ++c)
          if (begin + c > j)
            rows[r][begin + c] = multiply_add(-rows[r][j], u[c / kPacket].elements[c % kPacket], rows[r][begin + c]);
        keep_branch();
      }
    }
  });
  return my_pivot;
}

/// A lane holds a row of up to kWidth entries, and kLanes lanes a matrix.
template <class T, int kLanes, int kWidth>
struct WarpLu {
  using Arguments = Factorisation<T>;
  using Shown = PivotRow<T, kWidth>;
  static constexpr int kThreads = 128;
  static constexpr int kResident = std::clamp<int>(512 / (kWidth * sizeof(T) / 4 + (kWidth > 16 ? 48 : 36)), 1, 8);

  static RUKH_DEVICE void run(const Factorisation<T>& job, Index /*problem*/) {
    const Index problem = Index{block_index()} * (kThreads / kLanes) + thread_index() / kLanes;
    const bool present = problem < job.a.count;
    const Matrix<T> a = matrix_of(job.a, present ? problem : 0);
    const int lane = thread_index() % kLanes, cols = a.cols, steps = __builtin_elementwise_min(a.rows, a.cols);

    T rows[1][kWidth];
    int positions[1] = {lane < a.rows ? lane : -1};
    const bool holds_row = present && lane < a.rows;
    T* entry = a.data + lane;
#pragma unroll
    for (int c = 0; c < kWidth; ++c, entry += a.col_stride) rows[0][c] = holds_row && c < cols ? *entry : T(0);

    Breakdown breakdown;
    Shown& shown = static_cast<Shown*>(shared_memory())[thread_index() / kLanes];
    const int pivot =
        factor_in_registers<kLanes>(rows, positions, 0, steps, static_cast<bool>(job.pivots), shown, breakdown);
    if (!holds_row) return;
    entry = a.data + positions[0];
#pragma unroll
    for (int c = 0; c < kWidth; ++c, entry += a.col_stride)
      if (c < cols) *entry = rows[0][c];
    if (job.pivots && lane < steps) job.pivots.set(problem, lane, pivot);
    if (lane == 0) breakdown.report(job, problem);
  }

  static bool queue(const Queue& queue, const Factorisation<T>& job) {
    if (job.a.rows > kLanes || job.a.cols > kWidth) return false;
    launch<WarpLu>(queue, {ceil_div(job.a.count, kThreads / kLanes), kThreads, kThreads / kLanes * sizeof(Shown)}, 1,
                   job);
    return true;
  }
};

/// Right-looking LU of up to 32 kHeight rows in shared memory. For each panel of kWidth columns, one warp factors it in
/// its registers, a thread for each other column swaps and substitutes, and a warp for each column updates it.
template <class T>
struct BlockLu {
  using Arguments = Factorisation<T>;
  static constexpr int kThreads = 128, kResident = sizeof(T) == 16 ? 3 : 5;
  static constexpr int kHeight = 3;
  static constexpr int kWidth = 8;

  /// A column of the block row of U, aligned for wide reads.
  struct alignas(16) Strip {
    T entries[kWidth];
  };

  /// What the panel's warp leaves for the others, about the panel's top rows.
  struct Panel {
    PivotRow<T, kWidth> shown;
    Strip triangle[kWidth];  ///< by rows
    struct alignas(16) Rows {
      int row[kWidth];
    } sources, targets;  ///< where each comes from, and where the row that was there goes
  };

  struct Layout {
    int rows, cols;

    /// Odd, so that a row too lies in different banks.
    constexpr int pitch() const { return rows | 1; }
    constexpr std::size_t bytes() const { return sizeof(Panel) + cols * (sizeof(Strip) + pitch() * sizeof(T)); }
    RUKH_DEVICE Panel& panel() const { return *static_cast<Panel*>(shared_memory()); }
    RUKH_DEVICE Strip* strips() const { return reinterpret_cast<Strip*>(&panel() + 1); }
    RUKH_DEVICE T* column(int j) const { return reinterpret_cast<T*>(strips() + cols) + j * pitch(); }
  };

  /// Calls work.operator()<h>() with the least h, 32 h rows being at least `rows`.
  template <int kTry = 1, class Work>
  static RUKH_DEVICE void with_height(int rows, Work work) {
    if constexpr (kTry < kHeight)
      if (rows > 32 * kTry) return with_height<kTry + 1>(rows, work);
    work.template operator()<kTry>();
  }

  template <int kRows>
  static RUKH_DEVICE int factor_panel(const Layout& a, int first, int width, bool pivoting, Breakdown& breakdown) {
    T rows[kRows][kWidth];
    int positions[kRows];
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const int i = first + 32 * r + lane_index();
      positions[r] = i < a.rows ? i : -1;
#pragma unroll
      for (int c = 0; c < kWidth; ++c) rows[r][c] = i < a.rows && c < width ? a.column(first + c)[i] : T(0);
    }
    Panel& panel = a.panel();
    const int pivot = factor_in_registers<32>(rows, positions, first, width, pivoting, panel.shown, breakdown);
    if (lane_index() < kWidth) panel.targets.row[lane_index()] = positions[0];
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
#pragma unroll
      for (int c = 0; c < kWidth; ++c)
        if ((positions[r] >= 0) & (c < width)) a.column(first + c)[positions[r]] = rows[r][c];
      if (const unsigned top = positions[r] - first; top < kWidth) {
        panel.sources.row[top] = first + 32 * r + lane_index();
#pragma unroll
        for (int c = 0; c < kWidth; ++c) panel.triangle[top].entries[c] = rows[r][c];
      }
    }
    return pivot;
  }

  static RUKH_DEVICE void swap_and_substitute(const Layout& a, int first, int width, int j) {
    const Panel& panel = a.panel();
    const auto sources = panel.sources, targets = panel.targets;
    T* const column = a.column(j);
    Strip x, displaced;
#pragma unroll
    for (int i = 0; i < kWidth; ++i) {
      x.entries[i] = i < width ? column[sources.row[i]] : T(0);
      displaced.entries[i] = i < width ? column[first + i] : T(0);
    }
#pragma unroll
    for (int i = 0; i < kWidth; ++i)
      if (i < width) column[targets.row[i]] = displaced.entries[i];
    if (j > first) {
#pragma unroll
      for (int i = 1; i < kWidth; ++i)
#pragma unroll
        for (int k = 0; k < i; ++k)
          x.entries[i] = multiply_add(-panel.triangle[i].entries[k], x.entries[k], x.entries[i]);
      a.strips()[j] = x;
    }
#pragma unroll
    for (int i = 0; i < kWidth; ++i)
      if (i < width) column[first + i] = x.entries[i];
  }

  /// A warp holds kRows rows of L in each lane, and takes kColumns columns at once to have more work in flight.
  template <int kRows>
  static RUKH_DEVICE void update(const Layout& a, int first) {
    constexpr int kColumns = kRows * sizeof(T) <= 16 ? 2 : 1;
    const int row = first + kWidth + lane_index();
    const auto present = [&](int r) { return r < kRows - 1 || row + 32 * r < a.rows; };
    T l[kRows][kWidth];
#pragma unroll
    for (int r = 0; r < kRows; ++r)
#pragma unroll
      for (int k = 0; k < kWidth; ++k) l[r][k] = present(r) ? a.column(first + k)[row + 32 * r] : T(0);
#pragma unroll 1
    for (int j = first + kWidth + warp_index() * kColumns; j < a.cols; j += kThreads / 32 * kColumns) {
      T x[kColumns][kRows];
#pragma unroll
      for (int c = 0; c < kColumns; ++c) {
        const int col = __builtin_elementwise_min(j + c, a.cols - 1);
        const Strip u = a.strips()[col];
#pragma unroll
        for (int r = 0; r < kRows; ++r) {
          x[c][r] = present(r) ? a.column(col)[row + 32 * r] : T(0);
#pragma unroll
          for (int k = 0; k < kWidth; ++k) x[c][r] = multiply_add(-l[r][k], u.entries[k], x[c][r]);
        }
      }
#pragma unroll
      for (int c = 0; c < kColumns; ++c)
#pragma unroll
        for (int r = 0; r < kRows; ++r)
          if (present(r) & (j + c < a.cols)) a.column(j + c)[row + 32 * r] = x[c][r];
    }
  }

  static RUKH_DEVICE void run(const Factorisation<T>& job, Index problem) {
    const Matrix<T> matrix = matrix_of(job.a, problem);
    const Layout a{static_cast<int>(matrix.rows), static_cast<int>(matrix.cols)};
    const auto for_my_entries = [&](auto visit) {
      for (int j = warp_index(); j < a.cols; j += kThreads / 32)
#pragma unroll
        for (int r = 0; r < kHeight; ++r)
          if (const int i = 32 * r + lane_index(); i < a.rows)
            visit(a.column(j) + i, matrix.data + j * matrix.col_stride + i);
    };
    for_my_entries([](T* shared, T* global) { fetch_element(shared, global, true); });
    await_all_fetches();
    sync_block();

    // The blocks on a multiprocessor should not all give the panel to the same one of its four schedulers.
    const bool has_panel = warp_index() == problem / kMultiprocessors % 4;
    const int steps = __builtin_elementwise_min(a.rows, a.cols);
    Breakdown breakdown;
    for (int first = 0; first < steps; first += kWidth) {
      const int width = __builtin_elementwise_min(kWidth, steps - first);
      if (has_panel) {
        int pivot = 0;
        with_height(a.rows - first, [&]<int kRows>() {
          pivot = factor_panel<kRows>(a, first, width, static_cast<bool>(job.pivots), breakdown);
        });
        if (job.pivots && lane_index() < width) job.pivots.set(problem, first + lane_index(), pivot);
      }
      sync_block();
      for (int j = thread_index(); j < a.cols; j += kThreads)
        if (j < first || j >= first + width) swap_and_substitute(a, first, width, j);
      sync_block();
      if (first + kWidth < steps) with_height(a.rows - first - kWidth, [&]<int kRows>() { update<kRows>(a, first); });
      sync_block();
    }
    for_my_entries([](T* shared, T* global) { *global = *shared; });
    if (has_panel && lane_index() == 0) breakdown.report(job, problem);
  }

  static bool queue(const Queue& queue, const Factorisation<T>& job) {
    if (job.a.rows > 32 * kHeight || job.a.cols > kSharedLimit) return false;
    const std::size_t bytes = Layout{static_cast<int>(job.a.rows), static_cast<int>(job.a.cols)}.bytes();
    if (bytes > kSharedLimit) return false;
    launch<BlockLu>(queue, {1, kThreads, bytes}, job.a.count, job);
    return true;
  }
};

}  // namespace

template <Tier tier, class T>
bool Routines<tier, T>::factor_small(const Queue& queue, const Factorisation<T>& job) {
  if (WarpLu<T, 8, 8>::queue(queue, job) || WarpLu<T, 16, 16>::queue(queue, job)) return true;
  if constexpr (tier == Tier::hopper) {
    if constexpr (!kIsComplex<T>)
      if (WarpLu<T, 32, 24>::queue(queue, job)) return true;
    if (WarpLu<T, 32, 32>::queue(queue, job)) return true;
  }
  return BlockLu<T>::queue(queue, job);
}

#define RUKH_INSTANTIATE(T) template bool Routines<kTier, T>::factor_small(const Queue&, const Factorisation<T>&);
RUKH_FOR_THESE_PRECISIONS(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::gpu
