// LU of whole matrices in one kernel, which reads and writes each entry once: in the registers of a part of a warp,
// or, for larger ones, in a block's shared memory.
#pragma once

#include <bit>

#include "libs/dense/gpu/portable/pivoting.hpp"

namespace rukh::linalg::gpu {
namespace {

/// Where a group's pivot lane shows its row to the others. Shuffles would cost twice as much.
template <class T, int kWidth>
class PivotRow {
 public:
  struct Head {
    T reciprocal;
    int position, origin;
  };

  // The number of accesses to shared memory limits these kernels, so the head moves as one vector.
  RUKH_DEVICE void set_head(const Head& head) {
    Words words = {};
    __builtin_memcpy(&words, &head, sizeof(head));
    head_ = words;
  }
  RUKH_DEVICE Head head() const {
    const Words words = head_;
    Head head;
    __builtin_memcpy(&head, &words, sizeof(head));
    return head;
  }

  Packet<T> packets[kWidth / Packet<T>::kSize];

 private:
  using Words = unsigned __attribute__((ext_vector_type(sizeof(Head) <= 16 ? 4 : 8), aligned(16)));
  Words head_;
};

/// A group of kLanes lanes, with kHeight rows each, chooses the pivot in `column` and shows its row from the entry
/// `shown_from` on. The other rows' multipliers are then their entries times the reciprocal shown.
template <int kLanes, class T, int kHeight, int kWidth>
RUKH_DEVICE auto show_pivot_row(T (&rows)[kHeight][kWidth], int (&positions)[kHeight], int column, int shown_from,
                                int step, bool pivoting, PivotRow<T, kWidth>& shown, Breakdown& breakdown) {
  constexpr int kPacket = Packet<T>::kSize;
  const Bid bid = best_bid(rows, positions, column, step, pivoting);
  const T entry = entry_of(rows, bid.tag, column);
  T reciprocal = ordinary_reciprocal(entry);
  const unsigned highest = group_max<kLanes>(bid.high);
  bool wins = bid.high == highest;
  // One test finds both ties and pivots that need care.
  if (const unsigned doubts = ballot(wins | !is_ordinary<T>(highest));
      kLanes == 32 ? (doubts & (doubts - 1)) != 0 : __builtin_popcount(doubts) > 32 / kLanes) [[unlikely]] {
    wins = wins_tie<kLanes>(bid, wins);
    reciprocal = breakdown.divisor(wins ? entry : T(1), step).reciprocal;
#pragma unroll
    for (int r = 0; r < kHeight; ++r)
      if (positions[r] >= step && !(wins && bid.tag == r))
        rows[r][column] = Divisor<T>::scale_for(highest) * rows[r][column];
  }

  sync_warp();
  if (wins) {
    shown.set_head({reciprocal, bid.position, bid.tag * kLanes + lane_index() % kLanes});
#pragma unroll
    for (int r = 0; r < kHeight; ++r) {
      if (kHeight > 1 && bid.tag != r) continue;
#pragma unroll
      for (int p = 0; p < kWidth / kPacket; ++p)
        if (p >= shown_from / kPacket) shown.packets[p] = Packet<T>::of(&rows[r][p * kPacket]);
      keep_branch();
    }
  }
  sync_warp();
  const auto head = shown.head();
#pragma unroll
  for (int& position : positions) position = after_swap(position, step, head.position);
  return head;
}

/// A lane holds a row of up to kWidth entries, and kLanes lanes a matrix.
template <class T, int kWidth, int kLanes = std::bit_ceil(unsigned{kWidth})>
struct WarpLu {
  using Arguments = Factorisation<T>;
  using Shown = PivotRow<T, kWidth>;
  static constexpr int kThreads = 128, kRowRegisters = kWidth * sizeof(T) / 4;
  static constexpr int kResident = std::clamp(512 / (kRowRegisters + (kWidth > 16 ? 42 : 36)), 1, 8);

  static RUKH_DEVICE void run(const Factorisation<T>& job, Index /*problem*/) {
    const Index problem = Index{block_index()} * (kThreads / kLanes) + thread_index() / kLanes;
    const bool present = problem < job.a.count;
    const Matrix<T> a = matrix_of(job.a, present ? problem : 0);
    const int lane = thread_index() % kLanes, steps = __builtin_elementwise_min(a.rows, a.cols);
    const int entries = present && lane < a.rows ? a.cols : 0;

    T rows[1][kWidth];
    T* const row = rows[0];
    int positions[1] = {lane < a.rows ? lane : -1};
    T* entry = a.data + lane;
#pragma unroll
    for (int c = 0; c < kWidth; ++c, entry += a.col_stride) row[c] = c < entries ? *entry : T(0);

    Shown& shown = static_cast<Shown*>(held_shared_memory())[thread_index() / kLanes];
    Breakdown breakdown;
    int pivot = 0;
    unrolled<kWidth>([&](auto column) __attribute__((always_inline)) {
      constexpr int j = column, kPacket = Packet<T>::kSize;
      if (j >= steps) return;
      const auto head =
          show_pivot_row<kLanes>(rows, positions, j, j + 1, j, static_cast<bool>(job.pivots), shown, breakdown);
      if (lane == j) pivot = head.position;
      if (positions[0] <= j) return;
      row[j] *= head.reciprocal;
#pragma unroll
      for (int first = (j + 1) / kPacket * kPacket; first < kWidth; first += kPacket) {
        const Packet<T> u = shown.packets[first / kPacket];
#pragma unroll
        for (int c = first; c < first + kPacket; ++c)
          if (c > j) row[c] = multiply_add(-row[j], u.elements[c - first], row[c]);
      }
      keep_branch();
    });
    breakdown.gather<kLanes>();

    if (entries == 0) return;
    entry = a.data + positions[0];
#pragma unroll
    for (int c = 0; c < kWidth; ++c, entry += a.col_stride)
      if (c < entries) *entry = row[c];
    if (job.pivots && lane < steps) job.pivots.set(problem, lane, pivot);
    if (lane == 0) breakdown.report(job, problem);
  }

  static bool queue(Gpu& gpu, const Factorisation<T>& job) {
    if (job.a.rows > kLanes || job.a.cols > kWidth) return false;
    launch_batch<WarpLu>(gpu, {ceil_div(job.a.count, kThreads / kLanes), kThreads, kThreads / kLanes * sizeof(Shown)},
                         1, job);
    return true;
  }
};

template <class T, int... kOrder>
bool factor_in_warps(tuning::gpu::Sizes<kOrder...>, Gpu& gpu, const Factorisation<T>& job) {
  return (... || WarpLu<T, kOrder>::queue(gpu, job));
}

/// Right-looking LU of up to 32 kHeight rows in shared memory. For each panel of kWidth columns, one warp factors it in
/// its registers, a thread for each other column swaps and substitutes, and a warp for each column updates it.
template <Tier tier, class T>
struct BlockLu {
  using Arguments = Factorisation<T>;
  static constexpr int kThreads = 128, kResident = sizeof(T) == 16 ? 3 : 5;
  static constexpr int kHeight = tuning::gpu::kBlockLuRows / 32;
  static constexpr int kWidth = 8;
  static constexpr Index kMultiprocessors = TierTuning<tier>::kMultiprocessors;
  static constexpr int kSharedLimit = TierTuning<tier>::kSharedBytes;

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
    void* memory = nullptr;

    /// Odd, so that a row too lies in different banks.
    constexpr int pitch() const { return rows | 1; }
    constexpr std::size_t bytes() const { return sizeof(Panel) + cols * (sizeof(Strip) + pitch() * sizeof(T)); }
    RUKH_DEVICE Panel& panel() const { return *static_cast<Panel*>(memory); }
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

  /// Leaves the rows where they were, and returns pivot j in lane j. The update shifts each row left by one, which
  /// keeps the loop small enough for the instruction cache.
  template <int kRows>
  static RUKH_DEVICE int factor_panel(const Layout& a, int first, int width, bool pivoting, Breakdown& breakdown) {
    const int lane = lane_index();
    Panel& panel = a.panel();
    T* column = a.column(first) + first;
    T rows[kRows][kWidth];
    int positions[kRows];
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const int i = 32 * r + lane;
      positions[r] = r < kRows - 1 || first + i < a.rows ? first + i : -1;
#pragma unroll
      for (int c = 0; c < kWidth; ++c) rows[r][c] = positions[r] >= 0 && c < width ? column[c * a.pitch() + i] : T(0);
    }

    int pivot = 0, source = 0;
#pragma unroll 1
    for (int j = 0; j < width; ++j, column += a.pitch()) {
      const auto head = show_pivot_row<32>(rows, positions, 0, 0, first + j, pivoting, panel.shown, breakdown);
      const Strip u = reinterpret_cast<const Strip&>(panel.shown.packets);
      const T my_u = reinterpret_cast<const T*>(panel.shown.packets)[lane % kWidth];
#pragma unroll
      for (int r = 0; r < kRows; ++r) {
        const T factor = rows[r][0] * head.reciprocal;
#pragma unroll
        for (int c = 1; c < kWidth; ++c) rows[r][c - 1] = multiply_add(-factor, u.entries[c], rows[r][c]);
        if (positions[r] > first + j) column[32 * r + lane] = factor;
      }
      if (lane < width - j) column[lane * a.pitch() + head.origin] = my_u;
      if (lane % kWidth == j) pivot = head.position, source = first + head.origin;
    }

    sync_warp();
    if (lane < kWidth) panel.sources.row[lane] = source, panel.targets.row[lane] = positions[0];
#pragma unroll
    for (int k = 0; k < kWidth; k += 32 / kWidth)
      if (const int c = k + lane / kWidth; c < width)
        panel.triangle[lane % kWidth].entries[c] = a.column(first + c)[source];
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
    if (j >= first + width) {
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
  static RUKH_DEVICE void update(const Layout& a, int first, int warp) {
    constexpr int kColumns = kRows * sizeof(T) <= 16 ? 2 : 1;
    const int row = first + kWidth + lane_index();
    const auto present = [&](int r) { return r < kRows - 1 || row + 32 * r < a.rows; };
    T l[kRows][kWidth];
#pragma unroll
    for (int r = 0; r < kRows; ++r)
#pragma unroll
      for (int k = 0; k < kWidth; ++k) l[r][k] = present(r) ? a.column(first + k)[row + 32 * r] : T(0);
#pragma unroll 1
    for (int j = first + kWidth + warp * kColumns; j < a.cols; j += thread_count() / 32 * kColumns) {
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
    const Layout a{static_cast<int>(matrix.rows), static_cast<int>(matrix.cols), held_shared_memory()};
    const int warp = warp_index();
    const auto for_my_entries = [&](auto visit) {
      for (int j = warp; j < a.cols; j += thread_count() / 32)
#pragma unroll
        for (int r = 0; r < kHeight; ++r)
          if (const int i = 32 * r + lane_index(); i < a.rows)
            visit(a.column(j) + i, matrix.data + j * matrix.col_stride + i);
    };
    for_my_entries([](T* shared, T* global) { fetch_element(shared, global, true); });
    await_all_fetches();
    sync_block();

    // The blocks on a multiprocessor should not all give the panel to the same one of its four schedulers.
    const bool has_panel = warp == (problem / kMultiprocessors & (thread_count() / 32 - 1));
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
      for (int j = thread_index(); j < a.cols; j += thread_count()) swap_and_substitute(a, first, width, j);
      sync_block();
      if (first + kWidth < steps)
        with_height(a.rows - first - kWidth, [&]<int kRows>() { update<kRows>(a, first, warp); });
      sync_block();
    }
    for_my_entries([](T* shared, T* global) { *global = *shared; });
    breakdown.gather<32>();
    if (has_panel && lane_index() == 0) breakdown.report(job, problem);
  }

  static bool queue(Gpu& gpu, const Factorisation<T>& job) {
    if (job.a.rows > 32 * kHeight || job.a.cols > kSharedLimit) return false;
    const std::size_t bytes = Layout{static_cast<int>(job.a.rows), static_cast<int>(job.a.cols)}.bytes();
    if (bytes > kSharedLimit) return false;
    // Most of the time only the panel's warp works, so a large batch wants as many blocks as shared memory holds.
    int threads = kThreads;
    while (threads > 32 && job.a.count > kMultiprocessors * kResident * kThreads / threads &&
           bytes * kResident * kThreads / threads < kSharedLimit * tuning::gpu::kBlockLuSharedPercent / 100)
      threads /= 2;
    launch_batch<BlockLu>(gpu, {1, threads, bytes}, job.a.count, job);
    return true;
  }
};

}  // namespace

template <Tier tier, class T>
bool TierKernels<tier, T>::factor_small(Gpu& gpu, const Factorisation<T>& job) {
  using Orders = typename TierTuning<tier>::template WarpLuOrders<T>;
  return factor_in_warps(Orders(), gpu, job) || BlockLu<tier, T>::queue(gpu, job);
}

}  // namespace rukh::linalg::gpu
