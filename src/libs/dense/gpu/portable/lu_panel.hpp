// LU of a narrow panel of any height, in place by one block.
#pragma once

#include "libs/dense/gpu/portable/pivoting.hpp"

namespace rukh::linalg::gpu {
namespace {

/// Each step passes once over the rest of the panel, and finds the next pivot on the way.
template <class T>
struct StreamedPanel {
  using Arguments = Factorisation<T>;
  static constexpr int kThreads = 512, kResident = 1;
  static constexpr int kWidth = tuning::gpu::kStreamedPanelWidth<T>;

  struct Shared {
    Bid bids[kThreads / 32];
    T pivot_row[kWidth];
  };

  static RUKH_DEVICE void run(const Factorisation<T>& job, Index problem) {
    Shared& shared = *static_cast<Shared*>(shared_memory());
    const Matrix<T> a = matrix_of(job.a, problem);
    const int lane = lane_index(), warp = warp_index(), cols = a.cols,
              steps = __builtin_elementwise_min(a.rows, a.cols);
    const bool pivoting = static_cast<bool>(job.pivots);
    Bid best;
    const auto consider = [&](T x, int row, int step) {
      if (const Bid bid = bid_of(x, row, step, pivoting); bid.beats(best)) best = bid;
    };
    for (Index i = thread_index(); i < a.rows; i += thread_count()) consider(a.data[i], i, 0);

    Breakdown breakdown;
    for (int step = 0; step < steps; ++step) {
      if (lane == winning_lane(best)) shared.bids[warp] = best;
      sync_block();
      if (warp == 0) {
        const int pivot = shared.bids[winning_lane(lane < thread_count() / 32 ? shared.bids[lane] : Bid{})].position;
        if (lane < cols) {
          const T entry = a(pivot, lane);
          a(pivot, lane) = a(step, lane);
          a(step, lane) = entry;
          if (lane >= step) shared.pivot_row[lane - step] = entry;
        }
        if (lane == 0 && pivoting) job.pivots.set(problem, step, pivot);
      }
      sync_block();

      const Divisor<T> divisor = breakdown.divisor(shared.pivot_row[0], step);
      const int live = cols - step;
      best = {};
      for (Index i = step + 1 + thread_index(); i < a.rows; i += thread_count()) {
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
    if (thread_index() == 0) breakdown.report(job, problem);
  }

  static void queue(const Queue& queue, const Factorisation<T>& job) {
    const int threads = round_up(std::min<Index>(job.a.rows, kThreads), 32);
    launch_batch<StreamedPanel>(queue, {1, threads, sizeof(Shared)}, job.a.count, job);
  }
};

template <class T>
struct PanelKernel {
  Index width;
  void (*queue)(const Queue&, const Factorisation<T>&);
};

template <class T>
PanelKernel<T> streamed_panel() {
  return {StreamedPanel<T>::kWidth, StreamedPanel<T>::queue};
}

/// Chooses the kernel for a panel of so many rows. A tier with kernels of its own specialises this.
template <Tier tier, class T>
struct Panels {
  static PanelKernel<T> choose(const Queue& /*queue*/, Index /*rows*/) { return streamed_panel<T>(); }
};

}  // namespace

template <Tier tier, class T>
Index TierKernels<tier, T>::panel_width(const Queue& queue, Index rows) {
  return Panels<tier, T>::choose(queue, rows).width;
}

template <Tier tier, class T>
void TierKernels<tier, T>::factor_panel(const Queue& queue, const Factorisation<T>& job) {
  Panels<tier, T>::choose(queue, job.a.rows).queue(queue, job);
}

}  // namespace rukh::linalg::gpu
