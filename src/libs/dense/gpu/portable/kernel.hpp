// What a kernel is, for the kernels that are compiled once for each tier. It is a class with
//
//     Arguments                      what it is given, by value
//     kThreads, kResident            its largest block, and how many of those a multiprocessor should hold
//     run(arguments, problem)        its body, for one problem of a batch
//
// The body is written in the operations that this file declares. A tier's dialect.hpp defines them, so a source
// includes one dialect and the kernels that it wants, and names the functions that queue them in RUKH_PROVIDE.
#pragma once

#include <hip/api/base.h>

#include <algorithm>
#include <limits>

#include "libs/base/status.hpp"
#include "libs/dense/gpu/tier.hpp"

#define RUKH_DEVICE __attribute__((device, always_inline)) inline

// Instantiates a member of TierKernels for the dialect's tier: in RUKH_PRECISION if the build names one, or in all
// four.
#define RUKH_PROVIDE_IN(T, function) template decltype(TierKernels<kTier, T>::function) TierKernels<kTier, T>::function
#ifdef RUKH_PRECISION
#define RUKH_PROVIDE(function) RUKH_PROVIDE_IN(RUKH_PRECISION, function)
#else
#define RUKH_PROVIDE(function)               \
  RUKH_PROVIDE_IN(float, function);          \
  RUKH_PROVIDE_IN(double, function);         \
  RUKH_PROVIDE_IN(Complex<float>, function); \
  RUKH_PROVIDE_IN(Complex<double>, function)
#endif

// The same names mean different code in each tier, so they have internal linkage, here and in the kernels' files.
namespace rukh::linalg::gpu {
namespace {

RUKH_DEVICE int thread_index();
RUKH_DEVICE int thread_count();
RUKH_DEVICE unsigned block_index();
RUKH_DEVICE void sync_block();

/// The block's shared memory, aligned to 16 bytes.
RUKH_DEVICE void* shared_memory();
/// The same, for a kernel whose speed is its latency. All lanes call it together.
RUKH_DEVICE void* held_shared_memory();

/// Starts to copy an element to shared memory, or to zero it if the source is not `present`.
template <class T>
RUKH_DEVICE void fetch_element(T* shared, const T* global, bool present);
/// Waits for all of the calling thread's fetches.
RUKH_DEVICE void await_all_fetches();

// A warp has 32 lanes, and all of them take part in each operation on it.
RUKH_DEVICE void sync_warp();
RUKH_DEVICE unsigned ballot(bool vote);
/// The `word` of lane `source` in the caller's group of kLanes.
template <int kLanes>
RUKH_DEVICE unsigned shuffle_word(unsigned word, int source);
/// The greatest `value` in the caller's group of kLanes.
template <int kLanes>
RUKH_DEVICE unsigned group_max(unsigned value);

/// 1 / x, where both are far from overflow.
RUKH_DEVICE double ordinary_reciprocal(double x);
RUKH_DEVICE float ordinary_reciprocal(float x);
/// Likewise 1 / sqrt(x).
RUKH_DEVICE double ordinary_inverse_root(double x);
RUKH_DEVICE float ordinary_inverse_root(float x);

/// Whether the caller is the last of `count` to come here, after which the counter is zero again. What they have all
/// loaded and used before may then be overwritten.
RUKH_DEVICE bool comes_last(unsigned* counter, unsigned count);

/// Ends a short branch that the compiler should not turn into selects or indexed registers.
RUKH_DEVICE void keep_branch();

/// The one parameter of a kernel's entry point.
template <class Kernel>
struct Parameter {
  typename Kernel::Arguments arguments;
  Index first_problem;
};

/// Queues one grid, with a row of blocks for each of the `problems`.
template <class Kernel>
void launch_grid(Gpu& gpu, const Grid& grid, unsigned problems, Parameter<Kernel> parameter);

/// The most blocks of a cooperative grid.
template <Tier tier>
Index resident_blocks(const Gpu& gpu) {
  return std::min<Index>(gpu.multiprocessors(), TierTuning<tier>::kMultiprocessors);
}

/// Queues a kernel for a batch of any size.
template <class Kernel>
void launch_batch(Gpu& gpu, const Grid& grid, Index problems, const typename Kernel::Arguments& arguments) {
  constexpr Index kMostProblems = 65535;  // NVIDIA's limit on a grid's rows
  if (grid.blocks > std::numeric_limits<int>::max()) throw DeviceError{hipErrorInvalidConfiguration};
  for (Index first = 0; first < problems; first += kMostProblems)
    launch_grid<Kernel>(gpu, grid, std::min(kMostProblems, problems - first), {arguments, first});
}

}  // namespace
}  // namespace rukh::linalg::gpu
