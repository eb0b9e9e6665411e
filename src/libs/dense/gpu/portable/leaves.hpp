// The leaves of divide and conquer, with a block for each.
//
// The QR iteration is one long chain of rotations, which each thread repeats for its own row of the vectors. So a
// tridiagonal leaf whose eigenvalues lie well apart gets a method that has no such chain.
#pragma once

#include "libs/dense/gpu/portable/multisection.hpp"
#include "libs/dense/lapack/steps/divide.hpp"

namespace rukh::linalg::gpu {
namespace {

/// `Serially` for a warp whose lanes all iterate on the same numbers, of which there are at most 32 to search.
struct InWarp {
  template <class R>
  static RUKH_DEVICE Givens<R> givens(R f, R g) {
    const R squares = f * f + g * g, inverse = ordinary_inverse_root(squares);
    Givens<R> turn(squares * inverse, 0);
    turn.c = f * inverse, turn.s = g * inverse;
    if (g == 0 || !is_safe_square(squares)) turn = Givens<R>(f, g);
    return turn;
  }

  template <class Test>
  static RUKH_DEVICE Index after_last(Index end, Test test) {
    const unsigned passed = ballot(lane_index() < end && test(lane_index()));
    return passed == 0 ? 0 : 32 - __builtin_clz(passed);
  }
};

/// Multisection finds the eigenvalues, and a twisted factorisation the vector of each (Parlett and Dhillon, 1997). The
/// vectors' residuals are then rounding errors, and their products those errors over the gaps. One step of Newton and
/// Schulz's iteration, V := V - V (V^T V - I) / 2, squares the latter and keeps the former.
template <int kSize>
class SeparatedLeaf {
 public:
  static constexpr int kLanes = 8;

  /// False, with nothing stored, if the leaf is graded or nearly splits, or has close eigenvalues.
  template <class R>
  RUKH_DEVICE bool solve(const SolveLeaves<R>& step, Index problem, int lo, int n) {
    const int t = thread_index();
    const Vector<R> d = step.matrix.d[problem], e = step.matrix.e[problem];
    if (t < n) {
      const double torn = (t == 0 && lo > 0 ? abs1(double{e[lo - 1]}) : 0) + (t == n - 1 ? abs1(double{e[lo + t]}) : 0);
      values_[t] = d[lo + t] - torn, scales_[t] = t + 1 < n ? e[lo + t] : 0;
    }
    sync_block();
    const auto most = [&](auto size) {
      Extent<double> own = {};
      for (int i = lane_index(); i < n; i += 32) own = own + Extent<double>{size(i)};
      return group_sum(own, 32).size;
    };
    const double unit = power_of_two_near(most([&](int i) { return abs1(values_[i]) + abs1(scales_[i]); }));
    if (most([&](int i) -> double { return i + 1 < n && abs1(scales_[i]) < kLeastGap * unit; }) > 0) return false;
    if (t < n) d_[t] = values_[t] / unit, e_[t] = scales_[t] / unit;
    sync_block();

    const int number = std::min(t / kLanes, n - 1);
    const double value = Multisection<double>::find({n, d_, e_}, number, {-kBound, kBound}, true, kLanes);
    if (t % kLanes == 0 && t / kLanes < n) values_[number] = value;
    sync_block();
    if (most([&](int k) -> double { return k > 0 && values_[k] - values_[k - 1] < kLeastGap; }) > 0) return false;

    if (t < 2 * n) eliminate(n, t / 2, t % 2);
    sync_block();
    if (t < n) find_vector(n, t);
    sync_block();
    const auto for_my_entries = [&](auto visit) { for_my_share(0, n * n, [&](int at) { visit(at % n, at / n); }); };
    auto &z = pivots_[0], &excess = pivots_[1];
    for_my_entries([&](int j, int k) {
      double sum = 0;
#pragma unroll 4
      for (int i = 0; i < n; ++i) sum = multiply_add(z[i][j], z[i][k], sum);
      excess[k][j] = (sum * scales_[j] * scales_[k] - (j == k)) * scales_[j] / 2;
    });
    sync_block();
    for_my_entries([&](int i, int k) {
      double sum = 0;
#pragma unroll 4
      for (int j = 0; j < n; ++j) sum = multiply_add(z[i][j], excess[k][j], sum);
      matrix_of(step.vs, problem)(lo + i, lo + k) = z[i][k] * scales_[k] - sum;
    });
    if (t < n) step.matrix.values[problem][lo + t] = values_[t] * unit;
    return true;
  }

 private:
  /// Where the largest element is near 1: the least gap and the least e_i, a bound on the eigenvalues, and a pivot
  /// that is as good as zero.
  static constexpr double kLeastGap = 0x1p-16, kBound = 4.25, kLeastPivot = 0x1p-100;

  /// The pivots of T less eigenvalue k, from the top down or from the bottom up.
  RUKH_DEVICE void eliminate(int n, int k, bool upward) {
    double update = 0;
#pragma unroll 1
    for (int count = 0; count < n; ++count) {
      const int i = upward ? n - 1 - count : count;
      const double beside = e_[std::max(i - upward, 0)], rest = (d_[i] - values_[k]) - update;
      const double pivot = abs1(rest) < kLeastPivot ? kLeastPivot : rest;
      pivots_[upward][i][k] = pivot;
      update = beside * beside * ordinary_reciprocal(pivot);
    }
  }

  /// Joins the two eliminations at the row where that leaves the least residual. The vector replaces the first's
  /// pivots.
  RUKH_DEVICE void find_vector(int n, int k) {
    int twist = 0;
    double least = std::numeric_limits<double>::infinity();
#pragma unroll 4
    for (int i = 0; i < n; ++i) {
      const double residual = abs1(pivots_[0][i][k] + pivots_[1][i][k] - (d_[i] - values_[k]));
      if (residual < least) least = residual, twist = i;
    }
    double element = 1, squares = 1;
#pragma unroll 1
    for (int count = 1; count < n; ++count) {
      const bool is_below = count > twist;
      const int i = is_below ? count : twist - count;
      element = (i == twist + 1 ? 1 : element) * (-e_[i - is_below] * ordinary_reciprocal(pivots_[is_below][i][k]));
      pivots_[0][i][k] = element, squares = multiply_add(element, element, squares);
    }
    pivots_[0][twist][k] = 1, scales_[k] = ordinary_inverse_root(squares);
  }

  double d_[kSize], e_[kSize], values_[kSize], scales_[kSize], pivots_[2][kSize][kSize | 1];
};

template <class R, bool kBidiagonal>
struct LeafKernel {
  using Arguments = SolveLeaves<R>;
  using Separated = SeparatedLeaf<Arguments::kMostSize>;
  static constexpr int kThreads = kBidiagonal ? 64 : round_up(Arguments::kMostSize * Separated::kLanes, 32),
                       kResident = 2;
  static_assert(Arguments::kMostSize <= 33);

  static RUKH_DEVICE void run(const SolveLeaves<R>& step, Index problem) {
    const int lo = step.level.begin(block_index()), size = step.level.length(block_index()), row = thread_index();
    R* const memory = static_cast<R*>(held_shared_memory());
    if constexpr (!kBidiagonal) {
      if (reinterpret_cast<Separated*>(memory)->solve(step, problem, lo, size)) return;
      sync_block();
    }
    const int rows = round_up(size, 32);
    if (row >= rows) return;
    const Matrix<R> v{memory + row, 1, size, 1, rows}, u{&v(0, size), 1, size, 1, rows};
    step.template solve<InWarp>(kBidiagonal, problem, lo, row, u, v);
    for (int j = 0; j < size && row < size; ++j) {
      matrix_of(step.vs, problem)(lo + row, lo + j) = v(0, j);
      if (kBidiagonal) matrix_of(step.us, problem)(lo + row, lo + j) = u(0, j);
    }
  }

  static void queue(Gpu& gpu, const SolveLeaves<R>& step) {
    const Index size = ceil_div(step.level.size, step.level.nodes);
    const int threads = round_up(kBidiagonal ? size : size * Separated::kLanes, 32);
    const std::size_t bytes = (kBidiagonal ? 2 : 1) * size * round_up(size, 32) * sizeof(R);
    launch_batch<LeafKernel>(gpu, {step.level.nodes, threads, kBidiagonal ? bytes : std::max(bytes, sizeof(Separated))},
                             step.vs.count, step);
  }
};

}  // namespace

template <Tier tier, class T>
void TierKernels<tier, T>::solve_leaves([[maybe_unused]] Gpu& gpu, [[maybe_unused]] const SolveLeaves<Real<T>>& step) {
  if constexpr (!kIsComplex<T>)
    (step.matrix.is_bidiagonal ? LeafKernel<T, true>::queue : LeafKernel<T, false>::queue)(gpu, step);
}

}  // namespace rukh::linalg::gpu
