// The operations of portable.hpp in PTX, and those that only Hopper has: asynchronous copies, fp64 matrix
// instructions, and clusters of blocks that write to each other's shared memory. No CUDA header is needed.
#pragma once

#include "linalg/nvidia/routines.hpp"

#define RUKH_DEVICE __attribute__((device, always_inline)) inline

extern __attribute__((shared, aligned(16))) char rukh_shared[];

namespace rukh::linalg::gpu {
namespace {

constexpr Tier kTier = Tier::hopper;
constexpr int kSharedLimit = 227 << 10;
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

/// Starts to copy kBytes to shared memory, if they are `wanted`.
template <int kBytes>
RUKH_DEVICE void fetch(void* shared, const void* global, bool wanted) {
  if constexpr (kBytes == 16)
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p cp.async.cg.shared.global.L2::128B [%0], [%1], 16; }" ::"r"(
                     shared_address(shared)),
                 "l"(global), "r"(int{wanted}));
  else
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p cp.async.ca.shared.global [%0], [%1], %3; }" ::"r"(
                     shared_address(shared)),
                 "l"(global), "r"(int{wanted}), "n"(kBytes));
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

/// Makes a group of the fetches that the calling thread has started since the last group.
RUKH_DEVICE void close_fetch_group() { asm volatile("cp.async.commit_group;" ::: "memory"); }

/// Waits for all groups but the latest kPending.
template <int kPending>
RUKH_DEVICE void await_fetch_groups() {
  asm volatile("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
}

RUKH_DEVICE void prefetch_to_l2(const void* global) { asm volatile("prefetch.global.L2 [%0];" ::"l"(global)); }

/// C (16 x 8) += A (16 x 4) B, by a warp. Lane 4 g + t holds A(g + 8 h, t) in a_h, B(t, g) in b, and
/// C(g + 8 h, 2 t + e) in c[2 h + e].
RUKH_DEVICE void mma(double (&c)[4], double a_0, double a_1, double b) {
  asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
               : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
               : "d"(a_0), "d"(a_1), "d"(b));
}

RUKH_DEVICE int cluster_rank() { return __nvvm_read_ptx_sreg_cluster_ctarank(); }
RUKH_DEVICE int cluster_size() { return __nvvm_read_ptx_sreg_cluster_nctarank(); }

/// The two halves of a barrier across the cluster. It orders the opening of mailboxes, and no other access.
RUKH_DEVICE void arrive_in_cluster() { asm volatile("barrier.cluster.arrive.relaxed.aligned;" ::: "memory"); }
RUKH_DEVICE void await_cluster() { asm volatile("barrier.cluster.wait.aligned;" ::: "memory"); }

/// Counts the bytes that the blocks of a cluster send to this block's shared memory, round after round.
class Mailbox {
 public:
  RUKH_DEVICE void open() {
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.mbarrier_init.release.cluster;" ::"r"(shared_address(this))
                 : "memory");
  }

  /// One thread says this once a round.
  RUKH_DEVICE void expect(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared_address(this)), "r"(bytes)
                 : "memory");
  }

  /// Sends 16 bytes to the same `place` and mailbox in block `rank`.
  RUKH_DEVICE void send(int rank, void* place, const unsigned (&words)[4]) {
    asm volatile(
        "{ .reg .b32 place, box;\n"
        "mapa.shared::cluster.u32 place, %0, %2;\n"
        "mapa.shared::cluster.u32 box, %1, %2;\n"
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [place], {%3,%4,%5,%6}, [box]; }" ::"r"(
            shared_address(place)),
        "r"(shared_address(this)), "r"(rank), "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3])
        : "memory");
  }

  RUKH_DEVICE void await(int round) {
    unsigned done = 0;
    while (done == 0)  // NOLINT(bugprone-infinite-loop): the instruction sets it
      asm volatile(
          "{ .reg .pred p; mbarrier.try_wait.parity.acquire.cluster.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
          : "=r"(done)
          : "r"(shared_address(this)), "r"(round & 1)
          : "memory");
  }

 private:
  [[maybe_unused]] std::uint64_t state_;
};

}  // namespace
}  // namespace rukh::linalg::gpu
