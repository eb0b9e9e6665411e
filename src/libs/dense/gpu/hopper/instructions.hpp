// The operations that only Hopper's own kernels use, in PTX: groups of asynchronous copies, the fp64 matrix
// instruction, and clusters of blocks that write to each other's shared memory.
#pragma once

#include "libs/dense/gpu/hopper/dialect.hpp"

namespace rukh::linalg::gpu {
namespace {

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
