// The Hopper tier's dialect: kernel.hpp's operations in PTX, and its launch. No CUDA header is needed.
//
// A source that includes this is compiled twice. The device pass gives PTX for each kernel that the source launches,
// and the host pass refers to that PTX by the kernel's id.
#pragma once

#include <cstdint>
#include <string_view>

#include "libs/dense/gpu/hopper/loader.hpp"
#include "libs/dense/gpu/portable/kernel.hpp"

extern __attribute__((shared, aligned(16))) char rukh_shared[];

namespace rukh::linalg::gpu {
namespace {

constexpr Tier kTier = Tier::hopper;
constexpr unsigned kAllLanes = ~0U;

RUKH_DEVICE int thread_index() { return __nvvm_read_ptx_sreg_tid_x(); }
RUKH_DEVICE int thread_count() { return __nvvm_read_ptx_sreg_ntid_x(); }
RUKH_DEVICE unsigned block_index() { return __nvvm_read_ptx_sreg_ctaid_x(); }
RUKH_DEVICE void* shared_memory() { return rukh_shared; }
RUKH_DEVICE void sync_block() { __syncthreads(); }
RUKH_DEVICE void sync_warp() { __nvvm_bar_warp_sync(kAllLanes); }
RUKH_DEVICE unsigned ballot(bool vote) { return __nvvm_vote_ballot_sync(kAllLanes, vote); }

template <int kLanes>
RUKH_DEVICE unsigned shuffle_word(unsigned word, int source) {
  return __nvvm_shfl_sync_idx_i32(kAllLanes, word, source, (32 - kLanes) << 8 | 31);
}

template <int kLanes>
RUKH_DEVICE unsigned group_max(unsigned value) {
  if constexpr (kLanes == 32) return __nvvm_redux_sync_umax(value, kAllLanes);
#pragma unroll
  for (int distance = kLanes / 2; distance > 0; distance /= 2)
    value = __builtin_elementwise_max(value, unsigned(__nvvm_shfl_sync_bfly_i32(kAllLanes, value, distance, 31)));
  return value;
}

RUKH_DEVICE void keep_branch() { asm volatile(""); }

// The hardware's estimate, refined. It has no branch, so it can overlap the instructions around it.
RUKH_DEVICE double ordinary_reciprocal(double x) {
  double estimate = __nvvm_rcp_approx_ftz_d(x);
  const double error = __builtin_fma(-x, estimate, 1);
  estimate = __builtin_fma(estimate, __builtin_fma(error, error, error), estimate);
  return __builtin_fma(estimate, __builtin_fma(-x, estimate, 1), estimate);
}
RUKH_DEVICE float ordinary_reciprocal(float x) {
  const float estimate = __nvvm_rcp_approx_ftz_f(x);
  return __builtin_fmaf(estimate, __builtin_fmaf(-x, estimate, 1), estimate);
}

RUKH_DEVICE double ordinary_inverse_root(double x) {
  double estimate = 0;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  const double error = __builtin_fma(-x * estimate, estimate, 1);
  return __builtin_fma(estimate * error, __builtin_fma(error, 0.375, 0.5), estimate);
}
RUKH_DEVICE float ordinary_inverse_root(float x) {
  const float estimate = __nvvm_rsqrt_approx_ftz_f(x);
  return __builtin_fmaf(estimate / 2, __builtin_fmaf(-x * estimate, estimate, 1), estimate);
}

RUKH_DEVICE bool comes_last(unsigned* counter, unsigned count) {
  unsigned before = 0;
  asm volatile("atom.relaxed.gpu.inc.u32 %0, [%1], %2;" : "=r"(before) : "l"(counter), "r"(count - 1) : "memory");
  return before == count - 1;
}

RUKH_DEVICE unsigned shared_address(const void* pointer) {
  using Shared = const __attribute__((address_space(3))) void*;
  return static_cast<unsigned>(reinterpret_cast<std::uintptr_t>((Shared)pointer));
}

/// The shuffle keeps the address in a register. The assembler would otherwise work it out again, slowly, at each use.
RUKH_DEVICE void* held_shared_memory() {
  using Shared = __attribute__((address_space(3))) char*;
  const std::uintptr_t address = shuffle_word<32>(shared_address(rukh_shared), 0);
  return __builtin_assume_aligned((char*)reinterpret_cast<Shared>(address), 16);
}

template <class T>
RUKH_DEVICE void fetch_element(T* shared, const T* global, bool present) {
  using R = Real<T>;
#pragma unroll
  for (int part = 0; part < (kIsComplex<T> ? 2 : 1); ++part)
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(shared_address(shared) + part * int{sizeof(R)}),
                 "l"(reinterpret_cast<const R*>(global) + part), "n"(sizeof(R)), "r"(present ? int{sizeof(R)} : 0));
}

RUKH_DEVICE void await_all_fetches() { asm volatile("cp.async.wait_all;" ::: "memory"); }

template <std::uint64_t kId, class Kernel>
__attribute__((global, launch_bounds(Kernel::kThreads, Kernel::kResident))) void entry(
    __attribute__((grid_constant)) const Parameter<Kernel> parameter) {
  // The launch may overtake the end of the kernel before it.
  asm volatile("griddepcontrol.wait;" ::: "memory");
  Kernel::run(parameter.arguments, parameter.first_problem + __nvvm_read_ptx_sreg_ctaid_y());
}

/// The FNV-1a hash of the kernel's name. Another file can spell it, which it cannot do with the kernel's class.
template <class Kernel>
constexpr std::uint64_t kernel_id() {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : std::string_view(__PRETTY_FUNCTION__)) hash = (hash ^ letter) * 0x100000001b3;
  return hash;
}

template <class Kernel>
void launch_grid(Gpu& gpu, const Grid& grid, unsigned problems, Parameter<Kernel> parameter) {
  constexpr std::uint64_t kId = kernel_id<Kernel>();
  // Only the device pass may see the entry point: the host pass would call CUDA's runtime for it.
#ifdef __CUDA_ARCH__
  [[maybe_unused]] const auto instance = entry<kId, Kernel>;
#endif
  launch_module(gpu, ptx_module<kId>(), grid, problems, &parameter, sizeof(parameter));
}

}  // namespace
}  // namespace rukh::linalg::gpu
