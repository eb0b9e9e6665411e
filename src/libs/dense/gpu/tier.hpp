// What each tier of kernels offers to the special forms (schedule.cpp). The templates in portable/ are compiled once
// for each tier, and hopper/ adds what only Hopper has.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "libs/base/pivots.hpp"
#include "libs/base/view.hpp"
#include "libs/dense/tuning.hpp"

struct ihipStream_t;

namespace rukh::linalg {
class Gpu;
template <class In, class Out, class S>
struct NarrowGemm;
}  // namespace rukh::linalg

namespace rukh::linalg::gpu {

enum class Tier : std::uint8_t {
  portable,  ///< HIP kernels, for any NVIDIA GPU and for the CPU device
  hopper,    ///< PTX for compute capability 9.0
};

template <Tier tier>
using TierTuning = std::conditional_t<tier == Tier::hopper, tuning::gpu::Hopper, tuning::gpu::Portable>;

/// Where kernels are queued.
struct Queue {
  ihipStream_t* stream;
  int device;
  int largest_cluster;  ///< of blocks that share their shared memory; a power of two
};

/// How a kernel runs on each problem of a batch.
struct Grid {
  Index blocks;
  int threads;
  std::size_t shared_bytes = 0;
  int cluster = 1;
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

template <Tier tier, class T>
struct TierKernels {
  static void copy(const Queue& queue, Vectors<const T> x, Vectors<T> y);

  /// A triangle of C may also be a trapezoid. With a `lender`, whose stream the queue's must be, long sums may be split
  /// in its scratch memory.
  static void gemm(const Queue& queue, Gpu* lender, Scalar<T> alpha, Matrices<const T> a, Matrices<const T> b,
                   Scalar<T> beta, Matrices<T> c, Fill fill);

  static void sweep(const Queue& queue, const Sweep<T>& sweep);

  /// Factors matrices that fit in a warp's registers or a block's shared memory. Returns false for any others.
  static bool factor_small(const Queue& queue, const Factorisation<T>& job);

  /// The most columns that `factor_panel` takes.
  static Index panel_width(const Queue& queue, Index rows);
  static void factor_panel(const Queue& queue, const Factorisation<T>& job);
};

template <class In, class Out, class S>
void narrow_gemm_on_hopper(const Queue& queue, const NarrowGemm<In, Out, S>& product);

}  // namespace rukh::linalg::gpu
