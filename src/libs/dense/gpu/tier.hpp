// What each tier of kernels offers to the special forms (schedule.cpp). The templates in portable/ are compiled once
// for each tier, and hopper/ adds what only Hopper has.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "libs/base/gpu.hpp"
#include "libs/base/pivots.hpp"
#include "libs/base/view.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg {
template <class In, class Out, class S>
struct NarrowGemm;
template <class T>
struct TridiagonalRest;
template <class T>
struct LeastSquares;
template <class T>
struct ApplyReflectors;
template <class R>
struct Bisect;
template <class R>
struct SolveLeaves;
}  // namespace rukh::linalg

namespace rukh::linalg::gpu {

enum class Tier : std::uint8_t {
  portable,  ///< HIP kernels, for any NVIDIA GPU and for the CPU device
  hopper,    ///< PTX for compute capability 9.0
};

template <Tier tier>
using TierTuning = std::conditional_t<tier == Tier::hopper, tuning::gpu::Hopper, tuning::gpu::Portable>;

/// How a kernel runs on each problem of a batch.
struct Grid {
  Index blocks;
  int threads;
  std::size_t shared_bytes = 0;
  int cluster = 1;
  bool cooperative = false;  ///< all blocks run at once, so that they may wait for each other
};

/// One pass over the rows [first, first + order) of B. It applies their swaps, if there are pivots, to the columns
/// before `swap_end` and from `solve_begin` on. If A is not empty, it then replaces those rows of the latter by alpha
/// A^-1 times them.
template <class T>
struct Sweep {
  Matrices<T> b;
  Index first;
  int order;
  Index swap_end, solve_begin;
  Pivots pivots = {};
  Order direction = Order::forward;
  Matrices<const T> a = {};  ///< a lower triangle, with strides of any sign
  Diagonal diagonal = Diagonal::unit;
  Scalar<T> alpha = T(1);
};

/// The greatest order of a Sweep.
constexpr int sweep_limit(Tier tier) {
  return tier == Tier::hopper ? tuning::gpu::Hopper::SweepOrders::kLargest
                              : tuning::gpu::Portable::SweepOrders::kLargest;
}

/// An LU factorisation that one kernel does.
template <class T>
struct Factorisation {
  Matrices<T> a;
  Pivots pivots;
  Infos infos;
  bool clear_infos;
};

/// The first `steps` columns of Cholesky, or the first rows and columns of LU without pivots. The rest of A is not
/// updated.
template <class T>
struct Unpivoted : Factorisation<T> {
  bool is_hermitian;
  Index steps;
  unsigned* tickets;  ///< a counter for each problem, which is zero before and after
};

/// The reduction to bidiagonal form, or without `ds` QR.
template <class T>
struct Reflections {
  Matrices<T> as;
  Vectors<T> left_taus, right_taus = {};
  Vectors<Real<T>> ds = {}, es = {};

  Reflections from(Index first) const {
    const auto rest = [&](auto view) { return view.problems(first, as.count - first); };
    return {rest(as), rest(left_taus), rest(right_taus), rest(ds), rest(es)};
  }
};

template <Tier tier, class T>
struct TierKernels {
  static void copy(Gpu& gpu, Vectors<const T> x, Vectors<T> y);

  /// A triangle of C may also be a trapezoid. With `may_slice`, long sums may be split in the scratch memory.
  static void gemm(Gpu& gpu, bool may_slice, Scalar<T> alpha, Matrices<const T> a, Matrices<const T> b, Scalar<T> beta,
                   Matrices<T> c, Fill fill);

  static void sweep(Gpu& gpu, const Sweep<T>& sweep);

  /// Factors matrices that fit in a warp's registers or a block's shared memory. Returns false for any others.
  static bool factor_small(Gpu& gpu, const Factorisation<T>& job);

  /// The most columns that `factor_panel` takes.
  static Index panel_width(Gpu& gpu, Index rows);
  static void factor_panel(Gpu& gpu, const Factorisation<T>& job);

  /// For up to kUnpivotedWidth steps.
  static void factor_unpivoted(Gpu& gpu, const Unpivoted<T>& job);

  // These return whether the matrix fits in shared memory or registers. With `only_asks` they do no more.
  static bool tridiagonalise(Gpu& gpu, const TridiagonalRest<T>& step, bool only_asks);
  static bool reflect(Gpu& gpu, const Reflections<T>& job, bool only_asks);
  static bool reflect_columns(Gpu& gpu, const ApplyReflectors<T>& step, bool only_asks);

  /// For problems of up to kSmallQrBytes.
  static void small_qr(Gpu& gpu, const LeastSquares<T>& job);

  // For a real T.
  static void multisect(Gpu& gpu, const Bisect<Real<T>>& step);
  static void solve_leaves(Gpu& gpu, const SolveLeaves<Real<T>>& step);
};

/// Returns work(the TierKernels of this GPU).
template <class T, class Work>
auto with_kernels(const Gpu& gpu, Work work) {
  return gpu.is_hopper() ? work(TierKernels<Tier::hopper, T>()) : work(TierKernels<Tier::portable, T>());
}

template <class In, class Out, class S>
void narrow_gemm_on_hopper(Gpu& gpu, const NarrowGemm<In, Out, S>& product);

}  // namespace rukh::linalg::gpu
