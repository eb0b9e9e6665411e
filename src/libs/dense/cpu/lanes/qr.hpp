// The QR factorisation in lanes. It is left-looking, so that a few columns stay in the cache while the reflectors pass.
#pragma once

#include "libs/dense/cpu/lanes/interleave.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

template <class R>
class LaneQr {
 public:
  using V = Lanes<R>;
  static constexpr int kWidth = 4;

  /// A has contiguous columns, a multiple of kWidth of them.
  HWY_INLINE LaneQr(Matrix<V> a, V* tau, Index steps, Lookahead& ahead)
      : a_(a), tau_(tau), steps_(steps), ahead_(ahead) {}

  /// Returns the lanes whose squares left the safe range.
  HWY_INLINE unsigned factor() {
    ahead_.spread_over(steps_ * (a_.cols + kWidth) / (2 * kWidth) + 1);
    for (Index first = 0; first < a_.cols; first += kWidth) {
      reflect<kWidth>(0, std::min(first, steps_), first);
      for (Index j = first; j < first + kWidth; ++j) {
        reflect<1>(first, std::min(j, steps_), j);
        if (j < steps_) make_reflector(j);
      }
    }
    return bits_of(unsafe_);
  }

 private:
  /// Applies the reflectors from `begin` to `end` to kCols columns. The pass that applies one also finds the products
  /// with the next.
  template <int kCols>
  HWY_INLINE void reflect(Index begin, Index end, Index left) {
    if (begin >= end) return;
    const Index m = a_.rows, ld = a_.col_stride;
    V* const y = &a_(0, left);
    const V* v = &a_(0, begin);
    V sums[kCols] = {};
    for (Index i = begin + 1; i < m; ++i) {
      RUKH_UNROLL for (int c = 0; c < kCols; ++c) sums[c] += v[i] * y[i + c * ld];
    }
    for (Index j = begin; j < end; ++j, v += ld) {
      ahead_.advance();
      V amounts[kCols];
      RUKH_UNROLL for (int c = 0; c < kCols; ++c) {
        amounts[c] = tau_[j] * (y[j + c * ld] + sums[c]), sums[c] = 0;
        y[j + c * ld] -= amounts[c];
        if (j + 1 < m) y[j + 1 + c * ld] -= amounts[c] * v[j + 1];
      }
      for (Index i = j + 2; i < m; ++i) {
        const V own = v[i], next = v[i + ld];
        RUKH_UNROLL for (int c = 0; c < kCols; ++c) {
          const V element = y[i + c * ld] - amounts[c] * own;
          y[i + c * ld] = element, sums[c] += next * element;
        }
      }
    }
  }

  HWY_INLINE void make_reflector(Index j) {
    constexpr R kLeast = kSafeToSquare<R> * kSafeToSquare<R>;
    const Index n = a_.rows - j;
    V* const x = &a_(j, j);
    tau_[j] = 0;
    if (n == 1) return;
    V tail = 0;
    for (Index i = 1; i < n; ++i) tail += x[i] * x[i];
    const V alpha = x[0], whole = alpha * alpha + tail;
    unsafe_ |= ~((tail >= kLeast) & (whole <= 1 / kLeast));
    const V beta = -__builtin_elementwise_copysign(__builtin_elementwise_sqrt(whole), alpha),
            scale = 1 / (alpha - beta);
    for (Index i = 1; i < n; ++i) x[i] *= scale;
    x[0] = beta, tau_[j] = (beta - alpha) / beta;
  }

  Matrix<V> a_;
  V* tau_;
  Index steps_;
  Lookahead& ahead_;
  LaneMask<R> unsafe_ = 0;
};

template <class R>
unsigned qr_in_lanes(const QrPanel<R>& step, LaneGroup& group) {
  using V = Lanes<R>;
  const Index m = step.as.rows, n = step.as.cols, padded = round_up(n, LaneQr<R>::kWidth), ld = m | 1;
  Scratch scratch;
  const Matrix<V> a{scratch.take<V>(ld * padded), m, padded, 1, ld};
  V* const tau = scratch.take<V>(step.taus.size);

  const Starts<R> starts(step.as, group);
  for (Index j = 0; j < n; ++j) starts.gather(j * step.as.col_stride, m, &a(0, j));
  std::memset(a.data + n * ld, 0, (padded - n) * ld * sizeof(V));
  const unsigned undone = LaneQr<R>(a, tau, step.taus.size, group.ahead).factor() & bits_of(group);
  for (Index j = 0; j < n; ++j) starts.scatter(j * step.as.col_stride, m, &a(0, j), undone | ~bits_of(group));
  for (Index lane = 0; lane < group.count; ++lane) {
    const Vector<R> own = step.taus[group.first + lane];
    for (Index j = 0; j < own.size; ++j) own[j] = tau[j][lane];
  }
  return undone;
}

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
