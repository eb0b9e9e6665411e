// LU of a narrow panel of any height, in place.
#pragma once

#include "libs/dense/gpu/portable/letter.hpp"
#include "libs/dense/gpu/portable/pivoting.hpp"

namespace rukh::linalg::gpu {
namespace {

/// Each block has a run of rows. A step passes once over the rest of them, and finds the block's next bid on the way.
/// The blocks send each other their bids with those rows, and the first also sends the row that is to make way.
template <Tier tier, class T>
struct StreamedPanel {
  static constexpr int kThreads = 512, kResident = 1;
  static constexpr int kWidth = tuning::gpu::kStreamedPanelWidth<T>;

  struct Offer {
    Letter<Bid> bid;
    Letter<T> row[kWidth];
  };
  struct Arguments {
    Factorisation<T> job;
    int blocks, height;
    Offer* mail;  ///< for odd and even steps, one of each block, and the displaced row
  };
  struct Shared {
    Bid bids[2][kThreads / 32];
    T pivot_row[kWidth];
  };

  static RUKH_DEVICE Bid best_in_block(const Bid& own, Bid* bids) {
    const int lane = lane_index();
    if (lane == winning_lane(own)) bids[thread_index() / 32] = own;
    sync_block();
    return bids[winning_lane(lane < thread_count() / 32 ? bids[lane] : Bid{})];
  }

  /// Swaps the pivot row into place, shows it to the block, and returns where it was.
  static RUKH_DEVICE int choose_pivot(Matrix<T> a, int step, Bid best, int blocks, Offer* mail, Shared& shared) {
    const int t = thread_index(), block = block_index(), round = step + 1;
    best = best_in_block(best, shared.bids[0]);
    best.tag = block;
    T entry = 0, displaced = 0;
    if (t < a.cols && best.high != 0) entry = a(best.position, t);
    if (t < a.cols && block == 0) displaced = a(step, t);
    if (blocks > 1) {
      if (t == thread_count() - 1) mail[block].bid.send(best, round);
      if (t < a.cols) mail[block].row[t].send(entry, round);
      if (t < a.cols && block == 0) mail[blocks].row[t].send(displaced, round);
      best = best_in_block(t < blocks ? mail[t].bid.receive(round) : Bid{}, shared.bids[1]);
      if (t < a.cols) mail[best.tag].row[t].receive(entry, mail[blocks].row[t], displaced, round);
    }
    if (t < a.cols) {
      if (best.tag == block) a(best.position, t) = displaced;
      if (block == 0) a(step, t) = entry;
      if (t >= step) shared.pivot_row[t - step] = entry;
    }
    sync_block();
    return best.position;
  }

  static RUKH_DEVICE void run(const Arguments& arguments, Index problem) {
    const auto& [job, blocks, height, mail] = arguments;
    Shared& shared = *static_cast<Shared*>(shared_memory());
    const Matrix<T> a = matrix_of(job.a, problem);
    const int cols = a.cols, steps = __builtin_elementwise_min(a.rows, a.cols);
    const Index top = Index{block_index()} * height, end = __builtin_elementwise_min(a.rows, top + height);
    const bool pivoting = static_cast<bool>(job.pivots), reports = block_index() == 0 && thread_index() == 0;
    Bid best;
    const auto consider = [&](T x, int row, int step) {
      if (const Bid bid = bid_of(x, row, step, pivoting); bid.beats(best)) best = bid;
    };
    for (Index i = top + thread_index(); i < end; i += thread_count()) consider(a.data[i], i, 0);

    Breakdown breakdown;
    for (int step = 0; step < steps; ++step) {
      const int pivot = choose_pivot(a, step, best, blocks, mail + (2 * problem + step % 2) * (blocks + 1), shared);
      if (reports && pivoting) job.pivots.set(problem, step, pivot);
      const Divisor<T> divisor = breakdown.divisor(shared.pivot_row[0], step);
      const int live = cols - step;
      best = {};
      for (Index i = std::max<Index>(top, step + 1) + thread_index(); i < end; i += thread_count()) {
        T* const first = a.data + step * a.col_stride + i;
        T row[kWidth];
#pragma unroll
        for (int c = 0; c < kWidth; ++c) row[c] = c < live ? first[c * a.col_stride] : T(0);
        *first = row[0] = divisor.divide(row[0]);
#pragma unroll
        for (int c = 1; c < kWidth; ++c)
          if (c < live) first[c * a.col_stride] = row[c] = multiply_add(-row[0], shared.pivot_row[c], row[c]);
        consider(row[1], i, step + 1);
      }
    }
    if (reports) breakdown.report(job, problem);
  }

  static void queue(Gpu& gpu, const Factorisation<T>& job) {
    const Index rows = job.a.rows, count = job.a.count;
    const Index wanted = std::min(rows / tuning::gpu::kStreamedPanelRows, resident_blocks<tier>(gpu) / count);
    const int height = ceil_div(rows, std::max<Index>(wanted, 1)), blocks = ceil_div(rows, height);
    const int threads = round_up(std::min(height, kThreads), 32);
    launch_with_mail<StreamedPanel, tier>(
        gpu, {blocks, threads, sizeof(Shared)}, count, 2 * (blocks + 1) * sizeof(Offer),
        [&](Index /*first*/, void* mail) -> Arguments { return {job, blocks, height, static_cast<Offer*>(mail)}; });
  }
};

template <class T>
struct PanelKernel {
  Index width;
  void (*queue)(Gpu&, const Factorisation<T>&);
};

template <Tier tier, class T>
PanelKernel<T> streamed_panel(Index rows) {
  using Kernel = StreamedPanel<tier, T>;
  const bool is_cached = rows * Kernel::kWidth * Index{sizeof(T)} <= tuning::gpu::kStreamedPanelBytes;
  return {is_cached ? Kernel::kWidth : Kernel::kWidth / 2, Kernel::queue};
}

/// Chooses the kernel for a panel of so many rows. A tier with kernels of its own specialises this.
template <Tier tier, class T>
struct Panels {
  static PanelKernel<T> choose(Gpu& /*gpu*/, Index rows) { return streamed_panel<tier, T>(rows); }
};

}  // namespace

template <Tier tier, class T>
Index TierKernels<tier, T>::panel_width(Gpu& gpu, Index rows) {
  return Panels<tier, T>::choose(gpu, rows).width;
}

template <Tier tier, class T>
void TierKernels<tier, T>::factor_panel(Gpu& gpu, const Factorisation<T>& job) {
  Panels<tier, T>::choose(gpu, job.a.rows).queue(gpu, job);
}

}  // namespace rukh::linalg::gpu
