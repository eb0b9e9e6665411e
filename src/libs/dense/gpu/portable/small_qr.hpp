// QR of many small matrices, and their least squares, by a part of a warp for each. A matrix lies in shared memory with
// its right-hand sides as further columns.
#pragma once

#include <bit>

#include "libs/dense/gpu/portable/householder.hpp"
#include "libs/dense/lapack/steps/least_squares.hpp"
#include "libs/dense/lapack/steps/scale.hpp"

namespace rukh::linalg::gpu {
namespace {

template <class T>
class SmallQr {
 public:
  struct Arguments {
    LeastSquares<T> job;
    int lanes;  ///< of a problem
  };
  static constexpr int kThreads = 128, kResident = 4;

  static constexpr Index elements(Index rows, Index cols) { return ((rows | 1) * cols) | 1; }

  static RUKH_DEVICE void run(const Arguments& p, Index /*problem*/) {
    const int shift = __builtin_ctz(p.lanes), place = thread_index() >> shift;
    const Index problem = Index{block_index()} * (thread_count() >> shift) + place;
    const bool present = problem < p.job.as.count;
    SmallQr(p, place, present).solve(p.job, present ? problem : 0);
  }

 private:
  using R = Real<T>;

  RUKH_DEVICE SmallQr(const Arguments& p, int place, bool present)
      : m_(p.job.as.rows),
        n_(p.job.as.cols),
        cols_(n_ + p.job.xs.cols),
        lanes_(p.lanes),
        lane_(lane_index() & (lanes_ - 1)),
        present_(present),
        held_(static_cast<T*>(held_shared_memory()) + place * static_cast<int>(elements(m_, cols_))) {}

  RUKH_DEVICE T& entry(int i, int k) const { return cell(held_, k * (m_ | 1) + i); }

  /// Calls visit(i, k) for the lane's share of `count` columns.
  template <class Visit>
  RUKH_DEVICE void for_my_entries(int count, Visit visit) const {
    const int down = lanes_ % m_, across = lanes_ / m_;
#pragma unroll 1
    for (int i = lane_ % m_, k = lane_ / m_; k < count; i += down, k += across + (i >= m_), i -= i >= m_ ? m_ : 0)
      visit(i, k);
  }

  /// As Normalise does with `only_extreme`, for the columns from `first` on.
  RUKH_DEVICE R bring_into_range(int first, int count) const {
    Extent<R> own = {};
    for_my_entries(count, [&](int i, int k) { own = own + Extent<R>::of(entry(i, first + k)); });
    const R size = group_sum(own, lanes_).size;
    if (!is_extreme(size)) return 1;
    const R unit = power_of_two_near(size), shrink = 1 / unit;
    for_my_entries(count, [&](int i, int k) { entry(i, first + k) = shrink * entry(i, first + k); });
    return unit;
  }

  /// Makes reflector j, and applies it to all later columns.
  RUKH_DEVICE Householder<T> reflect(int j) const {
    T* const v = &entry(0, j);
    const auto scan = [&](auto term) __attribute__((always_inline)) {
      decltype(term(T())) sum = {};
#pragma unroll 1
      for (int i = j + 1 + lane_; i < m_; i += lanes_) sum = sum + term(cell(v, i));
      return group_sum(sum, lanes_);
    };
    const auto h = Householder<T>::of(cell(v, j), scan([](T x) { return square(x); }), scan);
    sync_warp();
#pragma unroll 1
    for (int i = j + lane_; i < m_; i += lanes_) cell(v, i) = i == j ? h.beta : h.element(cell(v, i));
    sync_warp();

    struct Row {
      T v, y;
    };
    const int shift = std::max(__builtin_ctz(lanes_) - ceil_log2(cols_ - j - 1), 0), step = 1 << shift;
    const int lane = lane_ & (step - 1);
#pragma unroll 1
    for (int first = j + 1; first < cols_; first += lanes_ >> shift) {
      const int k = first + (lane_ >> shift), end = k < cols_ && h.tau != T(0) ? m_ : 0;
      T* const y = &entry(0, k);
      const auto load = [&](int i) { return Row{cell(v, i), cell(y, i)}; };
      const bool has_head = lane == 0 && end > 0;
      T amount = has_head ? cell(y, j) : T(0);
      in_bursts<4>(j + 1 + lane, end, step, load,
                   [&](int, Row row) { amount = multiply_add(conj(row.v), row.y, amount); });
      amount = -conj(h.tau) * group_sum(amount, step);
      if (has_head) cell(y, j) += amount;
      in_bursts<4>(j + 1 + lane, end, step, load,
                   [&](int i, Row row) { cell(y, i) = multiply_add(amount, row.v, row.y); });
    }
    sync_warp();
    return h;
  }

  RUKH_DEVICE void substitute(T* y) const {
#pragma unroll 1
    for (int j = n_ - 1; j >= 0; --j) {
      const T unknown = cell(y, j) / real(entry(j, j));
      cell(y, j) = unknown;
#pragma unroll 1
      for (int i = 0; i < j; ++i) cell(y, i) -= unknown * entry(i, j);
    }
  }

  RUKH_DEVICE void solve(const LeastSquares<T>& job, Index problem) const {
    const int sides = cols_ - n_;
    const Matrix<T> a = matrix_of(job.as, problem), x = sides > 0 ? matrix_of(job.xs, problem) : a;
    for_my_entries(cols_,
                   [&](int i, int k) { fetch_element(&entry(i, k), k < n_ ? &a(i, k) : &x(i, k - n_), present_); });
    await_all_fetches();
    sync_warp();
    const R a_unit = sides > 0 ? bring_into_range(0, n_) : 1, x_unit = sides > 0 ? bring_into_range(n_, sides) : 1;
    sync_warp();

    int zero = -1;
#pragma unroll 1
    for (int j = 0; j < m_ && j < n_; ++j) {
      const Householder<T> h = reflect(j);
      if (h.beta == 0 && zero < 0) zero = j;
      if (sides == 0 && present_ && lane_ == 0) job.taus[problem][j] = h.tau;
    }
#pragma unroll 1
    for (int k = lane_; k < sides && zero < 0; k += lanes_) substitute(&entry(0, n_ + k));
    sync_warp();

    if (!present_) return;
    for_my_entries(n_, [&](int i, int k) { a(i, k) = entry(i, k); });
    for_my_entries(sides, [&](int i, int k) {
      const T element = entry(i, n_ + k);
      x(i, k) = x_unit == 1 && a_unit == 1 ? element : rescaled(element, x_unit, i < n_ && zero < 0 ? a_unit : 1);
    });
    if (sides > 0 && lane_ == 0) zero < 0 ? job.infos.clear(problem) : job.infos.set(problem, zero);
  }

  int m_, n_, cols_, lanes_, lane_;
  bool present_;
  T* held_;
};

}  // namespace

template <Tier tier, class T>
void TierKernels<tier, T>::small_qr(Gpu& gpu, const LeastSquares<T>& job) {
  using Kernel = SmallQr<T>;
  const Index cols = job.as.cols + job.xs.cols, bytes = Kernel::elements(job.as.rows, cols) * sizeof(T);
  const int lanes =
      std::bit_ceil<unsigned>(std::clamp<Index>(job.as.rows * cols / tuning::gpu::kSmallQrElementsPerLane, 1, 32));
  const Index in_warp = 32 / lanes;
  const Index warps = std::clamp<Index>(tuning::gpu::kSmallQrBlockBytes / (in_warp * bytes), 1, Kernel::kThreads / 32);
  launch_batch<Kernel>(gpu,
                       {ceil_div(job.as.count, warps * in_warp), static_cast<int>(32 * warps),
                        static_cast<std::size_t>(warps * in_warp * bytes)},
                       1, {job, lanes});
}

}  // namespace rukh::linalg::gpu
