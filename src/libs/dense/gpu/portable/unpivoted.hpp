// A panel of Cholesky, or of LU without pivots, in the registers of 16 x 16 threads.
//
// Every block factors the top square for itself, and takes a strip of the rows below along, and for LU one of the
// columns to its right. So no block waits for another. The last to finish is the one that overwrites the square.
#pragma once

#include "libs/dense/gpu/portable/pivoting.hpp"

namespace rukh::linalg::gpu {
namespace {

template <class T, bool kHermitian>
class UnpivotedPanel {
 public:
  using Arguments = Unpivoted<T>;
  static constexpr int kSide = 16, kThreads = kSide * kSide, kResident = kHermitian ? 2 : 1;
  static constexpr int kWidth = tuning::gpu::kUnpivotedWidth<T>, kStrip = kHermitian ? kWidth : 32;

  /// Those of a step have two copies, so that it needs one barrier.
  struct Shared {
    T column[2][kWidth + kStrip], row[2][kWidth + kStrip], pivots[kWidth];
    bool is_last;
  };

  static RUKH_DEVICE void run(const Unpivoted<T>& job, Index problem) {
    if (kHermitian && !job.clear_infos && job.infos.failed(problem)) return;
    UnpivotedPanel(job, problem).factor(job, problem);
  }

  static void queue(Gpu& gpu, const Unpivoted<T>& job) {
    const Index beyond = (kHermitian ? job.a.rows : std::max(job.a.rows, job.a.cols)) - job.steps;
    launch_batch<UnpivotedPanel>(gpu, {blocks(beyond), kThreads, sizeof(Shared)}, job.a.count, job);
  }

 private:
  using R = Real<T>;
  // A thread has every 16th row and column of the square, and then of the strips.
  static constexpr int kSquare = kWidth / kSide, kHeight = kSquare + kStrip / kSide;
  static constexpr int kBreadth = kHermitian ? kSquare : kHeight;

  static constexpr Index blocks(Index beyond) { return std::max<Index>(ceil_div(beyond, kStrip), 1); }
  static constexpr bool is_held(int p, int q) { return kHermitian ? q <= p : p < kSquare || q < kSquare; }

  RUKH_DEVICE UnpivotedPanel(const Unpivoted<T>& job, Index problem)
      : a_(matrix_of(job.a, problem)),
        steps_(job.steps),
        r_(a_.row_stride == 1 ? thread_index() % kSide : thread_index() / kSide),
        c_(a_.row_stride == 1 ? thread_index() / kSide : thread_index() % kSide),
        shared_(*static_cast<Shared*>(held_shared_memory())) {}

  /// Calls visit(p, q, the element of A) for those of entries_[p][q] that exist.
  template <class Visit>
  RUKH_DEVICE void for_my_entries(Visit visit) {
    const Index strip = steps_ + Index{block_index()} * kStrip;
    const int rows = at_most(kStrip, a_.rows - strip) - r_, cols = at_most(kStrip, a_.cols - strip) - c_;
#pragma unroll
    for (int q = 0; q < kBreadth; ++q) {
      const bool has_column = q < kSquare ? q * kSide + c_ < steps_ : (q - kSquare) * kSide < cols;
      T* const column = &a_(r_, c_ + (q < kSquare ? q * kSide : strip + (q - kSquare) * kSide));
#pragma unroll
      for (int p = 0; p < kHeight; ++p) {
        const bool has_row = p < kSquare ? p * kSide + r_ < steps_ : (p - kSquare) * kSide < rows;
        if (is_held(p, q) && has_column && has_row && (!kHermitian || p > q || r_ >= c_))
          visit(p, q, column[(p < kSquare ? p * kSide : strip + (p - kSquare) * kSide) * a_.row_stride]);
      }
    }
  }

  /// Step kSide kPart + k. Cholesky leaves its column to be divided at the end, and returns false if it breaks down.
  template <int kPart>
  RUKH_DEVICE bool eliminate(int k, Breakdown& breakdown) {
    T *const column = shared_.column[k % 2], *const row = kHermitian ? column : shared_.row[k % 2];
#pragma unroll
    for (int p = kPart; p < kHeight; ++p) {
      if (c_ == k) cell(column, p * kSide + r_) = entries_[p][kPart];
      if (!kHermitian && r_ == k) cell(row, p * kSide + c_) = entries_[kPart][p % kBreadth];
    }
    sync_block();
    const int step = kPart * kSide + k;
    using Pivot = std::conditional_t<kHermitian, R, T>;
    const auto pivot = *reinterpret_cast<const Pivot*>(&cell(column, step));
    T factors[kHeight], others[kBreadth];
#pragma unroll
    for (int p = kPart; p < kHeight; ++p) {
      factors[p] = cell(column, p * kSide + r_);
      if (p < kBreadth) others[p] = kHermitian ? conj(cell(row, p * kSide + c_)) : cell(row, p * kSide + c_);
    }
    if (thread_index() == 0) shared_.pivots[step] = pivot;
    Pivot reciprocal = ordinary_reciprocal(pivot);
    if (!is_ordinary<Pivot>(size_key(pivot)) || (kHermitian && real(pivot) < 0)) [[unlikely]] {
      if (kHermitian && !(real(pivot) > 0)) return false;
      const Divisor<Pivot> divisor = breakdown.divisor(pivot, step);
      reciprocal = divisor.reciprocal;
#pragma unroll
      for (int p = kPart; p < kHeight; ++p) factors[p] = divisor.scale * factors[p];
    }
#pragma unroll
    for (int p = kPart; p < kHeight; ++p) {
      const T factor = factors[p] * reciprocal;
#pragma unroll
      for (int q = kPart; q < kBreadth; ++q) {
        if (is_held(p, q) && (p > kPart || r_ > k) && (q > kPart || c_ > k))
          entries_[p][q] = multiply_add(-factor, others[q], entries_[p][q]);
      }
      if (!kHermitian && c_ == k && (p > kPart || r_ > k)) entries_[p][kPart] = factor;
    }
    return true;
  }

  RUKH_DEVICE void factor(const Unpivoted<T>& job, Index problem) {
    for_my_entries([&](int p, int q, T& stored) { entries_[p][q] = stored; });
    Breakdown breakdown;
    int done = 0;
    unrolled<kSquare>([&](auto part) __attribute__((always_inline)) {
      if (done < part * kSide) return;
#pragma unroll 1
      for (int k = 0; k < kSide && done < steps_ && eliminate<part>(k, breakdown); ++k) ++done;
    });
    const unsigned count = blocks((kHermitian ? a_.rows : std::max(a_.rows, a_.cols)) - steps_);
    // Or the compiler would keep the addresses of all the entries through the steps.
    r_ = shuffle_word<32>(r_, lane_index());
    sync_block();
    if (thread_index() == 0) shared_.is_last = count == 1 || comes_last(job.tickets + problem, count);

    if constexpr (kHermitian) {
#pragma unroll
      for (int q = 0; q < kSquare; ++q) {
        if (q * kSide + c_ >= done) continue;
        const R root = square_root(real(shared_.pivots[q * kSide + c_])), scale = 1 / root;
#pragma unroll
        for (int p = q; p < kHeight; ++p) entries_[p][q] = p == q && r_ == c_ ? root : entries_[p][q] * scale;
      }
    }
    const auto store = [&](bool square) {
      for_my_entries([&](int p, int q, T& stored) {
        if ((p < kSquare && q < kSquare) != square) return;
        if (!kHermitian || q * kSide + c_ < done) stored = entries_[p][q];
        if (kHermitian && p == q && r_ == c_ && q * kSide + c_ == done) stored = real(entries_[p][q]);
      });
    };
    store(false);
    sync_block();
    if (!shared_.is_last) return;
    store(true);
    if (thread_index() != 0) return;
    breakdown.report(job, problem);
    if (done < steps_) job.infos.set(problem, done);
  }

  Matrix<T> a_;
  int steps_, r_, c_;
  Shared& shared_;
  T entries_[kHeight][kBreadth] = {};
};

}  // namespace

template <Tier tier, class T>
void TierKernels<tier, T>::factor_unpivoted(Gpu& gpu, const Unpivoted<T>& job) {
  (job.is_hermitian ? UnpivotedPanel<T, true>::queue : UnpivotedPanel<T, false>::queue)(gpu, job);
}

}  // namespace rukh::linalg::gpu
