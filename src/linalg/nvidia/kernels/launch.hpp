// Launches a kernel in the tier that is being compiled. A kernel is a class with
//
//     Arguments                      what it is given, by value
//     kThreads, kResident            its largest block, and how many of those a multiprocessor should hold
//     run(arguments, problem)        its body, for one problem of a batch
//
// The portable tier is plain HIP. For Hopper each source is compiled twice as CUDA: the device pass gives PTX for the
// kernels that `launch` is instantiated with, and the host pass finds them there by a hash of the class's name.
#pragma once

#include <algorithm>
#include <limits>
#include <string_view>

#include "linalg/nvidia/hopper_loader.hpp"
#include "linalg/primitives.hpp"

#ifdef __HIP__
#include "linalg/nvidia/kernels/portable.hpp"
#else
#include "linalg/nvidia/kernels/hopper.hpp"
#endif

// The precisions that a source instantiates: the portable tier has an image for each.
#ifdef RUKH_PRECISION
#define RUKH_FOR_THESE_PRECISIONS(X) X(RUKH_PRECISION)
#else
#define RUKH_FOR_THESE_PRECISIONS(X) RUKH_FOR_EACH_PRECISION(X)
#endif

namespace rukh::linalg::gpu {
namespace {

/// The multiprocessors that work is cut for. It is not the device's number, since the cuts order sums.
[[maybe_unused]] constexpr Index kMultiprocessors = kTier == Tier::hopper ? 132 : 64;

template <class Kernel>
struct Call {
  typename Kernel::Arguments arguments;
  Index first_problem;
};

#ifdef __HIP__

template <class Kernel>
__global__ __launch_bounds__(Kernel::kThreads) void entry(const Call<Kernel> call) {
  Kernel::run(call.arguments, call.first_problem + blockIdx.y);
}

template <class Kernel>
void launch_once(const Queue& queue, const Grid& grid, unsigned problems, Call<Kernel> call) {
  void* arguments[] = {&call};
  check(hipLaunchKernel(reinterpret_cast<const void*>(entry<Kernel>), dim3(grid.blocks, problems), dim3(grid.threads),
                        arguments, grid.shared_bytes, queue.stream));
}

#else

template <std::uint64_t kId, class Kernel>
__attribute__((global, launch_bounds(Kernel::kThreads, Kernel::kResident))) void entry(
    __attribute__((grid_constant)) const Call<Kernel> call) {
  // The launch may overtake the end of the kernel before it.
  asm volatile("griddepcontrol.wait;" ::: "memory");
  Kernel::run(call.arguments, call.first_problem + __nvvm_read_ptx_sreg_ctaid_y());
}

/// FNV-1a.
template <class Kernel>
constexpr std::uint64_t hash_of_name() {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : std::string_view(__PRETTY_FUNCTION__)) hash = (hash ^ letter) * 0x100000001b3;
  return hash;
}

template <class Kernel>
void launch_once(const Queue& queue, const Grid& grid, unsigned problems, const Call<Kernel>& call) {
  constexpr std::uint64_t kId = hash_of_name<Kernel>();
#ifdef __CUDA_ARCH__
  [[maybe_unused]] const auto instance = entry<kId, Kernel>;
#endif
  static HopperKernel kernel(kId);
  kernel.launch(queue, grid, problems, &call, sizeof(call));
}

#endif

template <class Kernel>
void launch(const Queue& queue, const Grid& grid, Index problems, const typename Kernel::Arguments& arguments) {
  constexpr Index kMostProblems = 65535;
  constexpr int kInvalidConfiguration = 9;
  if (grid.blocks > std::numeric_limits<int>::max()) throw DeviceError{kInvalidConfiguration};
  for (Index first = 0; first < problems; first += kMostProblems)
    launch_once<Kernel>(queue, grid, std::min(kMostProblems, problems - first), {arguments, first});
}

}  // namespace
}  // namespace rukh::linalg::gpu
