// What the kernels that make reflectors in shared memory have in common.
#pragma once

#include "libs/dense/gpu/portable/arithmetic.hpp"
#include "libs/dense/lapack/steps/householder.hpp"

namespace rukh::linalg::gpu {
namespace {

/// Sums over a block, with one barrier each.
class BlockSums {
 public:
  static constexpr int kMostThreads = 512, kWarps = kMostThreads / 32, kBytes = 2 * kWarps * 16;

  RUKH_DEVICE explicit BlockSums(void* memory) : memory_(static_cast<char*>(memory)) {}

  /// Only the first `threads` have a term. All get the sum.
  template <class Sum>
  RUKH_DEVICE Sum operator()(Sum term, int threads) {
    turn_ ^= kBytes / 2;
    Sum* const sums = reinterpret_cast<Sum*>(memory_ + turn_);
    const int warps = (__builtin_elementwise_min(threads, thread_count()) + 31) / 32;
    if (const int warp = warp_index(); warp < warps) {
      term = group_sum(term, 32);
      if (lane_index() == 0) cell(sums, warp) = term;
    }
    sync_block();
    Sum total = {};
#pragma unroll
    for (int first = 0; first < kWarps; first += 4) {
      if (first >= warps) continue;
      const auto part = [&](int n) { return first + n < warps ? cell(sums, first + n) : Sum{}; };
      total = total + ((part(0) + part(1)) + (part(2) + part(3)));
    }
    return total;
  }

 private:
  char* memory_;
  int turn_ = 0;
};

/// The greatest part of some elements, as a sum. NaN counts as infinite.
template <class R>
struct Extent {
  R size;

  template <class T>
  static RUKH_DEVICE Extent of(T x) {
    return {Largest<R>::of(largest_part(x)).size};
  }
  friend constexpr Extent operator+(Extent a, Extent b) { return {a.size > b.size ? a.size : b.size}; }
};

/// What make_reflector finds, with the fewest operations in a row.
template <class T>
struct Householder {
  using R = Real<T>;
  R beta;
  T tau;
  R shrink;
  T factor;

  /// The element of v for one of x's tail.
  RUKH_DEVICE T element(T x) const { return (shrink * x) * factor; }

  /// From x's head and the sum of its tail's squares. If that may have left the range, the whole warp calls
  /// scan(term) for the sum of term(x_i) over the tail.
  template <class Scan>
  static RUKH_DEVICE Householder of(T alpha, R squares, Scan scan) {
    R unit = 1, shrink = 1;
    const bool is_unsafe = !is_safe_to_reflect(alpha, squares);
    if (ballot(is_unsafe) != 0) {
      const R size = scan([](T x) { return Extent<R>::of(x); }).size;
      if (is_unsafe) unit = power_of_two_near(std::max(size, largest_part(alpha))), shrink = 1 / unit;
      const R scaled_squares = scan([=](T x) { return square(shrink * x); });
      if (size == 0 && imag(alpha) == 0) return {real(alpha), T(0), 1, T(0)};
      if (is_unsafe) squares = scaled_squares, alpha = shrink * alpha;
    }
    const R whole = squares + square(alpha), inverse = ordinary_inverse_root(whole), rough = whole * inverse;
    const R length = with_sign_of(real(alpha), multiply_add(multiply_add(-rough, rough, whole), inverse / 2, rough));
    const T gap = alpha + length;
    T factor = 0;
    if constexpr (kIsComplex<T>)
      factor = conj(gap) * ordinary_reciprocal(square(gap));
    else
      factor = ordinary_reciprocal(gap);
    return {-length * unit, gap * ordinary_reciprocal(length), shrink, factor};
  }
};

/// The shared memory that a block of this tier has for its columns and vectors, in elements.
template <Tier tier, class T>
constexpr Index kChipElements = (TierTuning<tier>::kSharedBytes - 2 * BlockSums::kBytes) / sizeof(T);

}  // namespace
}  // namespace rukh::linalg::gpu
