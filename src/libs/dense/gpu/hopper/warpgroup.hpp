// Hopper's asynchronous units in PTX: the tensor copy engine, the matrix instructions that four warps issue together
// (wgmma), and the barriers in shared memory through which they hand over.
#pragma once

#include "libs/base/half.hpp"
#include "libs/dense/gpu/hopper/instructions.hpp"
#include "runtime/library.hpp"

namespace rukh::linalg::gpu {
namespace {

using library::TensorMap;

/// A round of it ends when its threads have arrived, and so have the bytes that they announced.
class Barrier {
 public:
  RUKH_DEVICE explicit Barrier(unsigned address) : address_(address) {}

  RUKH_DEVICE void open(int threads) const {
    asm volatile("mbarrier.init.shared.b64 [%0], %1; fence.mbarrier_init.release.cluster;" ::"r"(address_), "r"(threads)
                 : "memory");
  }
  RUKH_DEVICE void arrive() const { asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(address_) : "memory"); }
  RUKH_DEVICE void arrive_expecting(int bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(address_), "r"(bytes) : "memory");
  }
  /// At the same barrier of the cluster's block `rank`.
  RUKH_DEVICE void arrive_in(int rank) const {
    asm volatile(
        "{ .reg .b32 far; mapa.shared::cluster.u32 far, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [far]; }" ::"r"(
            address_),
        "r"(rank)
        : "memory");
  }
  /// Only the parity of `round` counts, and round -1 has ended from the start.
  RUKH_DEVICE void await(unsigned round) const {
    asm volatile(
        "{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra AGAIN; }" ::"r"(address_),
        "r"(round & 1)
        : "memory");
  }

  /// Starts to copy the box at (x, y, z) to `to`: in this block, or in both blocks of a cluster of two.
  RUKH_DEVICE void fetch_box(unsigned to, const TensorMap& map, int x, int y, int z, bool to_both) const {
    if (to_both)
      asm volatile(
          "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
          "[%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
          "l"(&map), "r"(x), "r"(y), "r"(z), "r"(address_), "h"(std::uint16_t{3})
          : "memory");
    else
      asm volatile(
          "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes "
          "[%0], [%1, {%2, %3, %4}], [%5];" ::"r"(to),
          "l"(&map), "r"(x), "r"(y), "r"(z), "r"(address_)
          : "memory");
  }

 private:
  unsigned address_;
};

/// Lets the matrix unit see what this thread has stored in shared memory.
RUKH_DEVICE void publish_to_matrix_unit() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

/// An operand in shared memory consists of chunks of 64 lines of 128 bytes. In each group of 8 lines, piece p of 16
/// bytes of line l lies in place p ^ l.
constexpr int kLineBytes = 128, kChunkLines = 64, kChunkBytes = kChunkLines * kLineBytes;

/// Describes the 32 bytes of terms of number `step` in the chunks at `address`, whose lines run along the sum or
/// across.
RUKH_DEVICE std::uint64_t describe_operand(unsigned address, bool along, int step) {
  const std::uint64_t next_chunk = along ? 1 : kChunkBytes / 16, next_group = 8 * kLineBytes / 16, swizzle = 1;
  return (address % (1 << 18) / 16 + step * (along ? 2 : kLineBytes)) | next_chunk << 16 | next_group << 32 |
         swizzle << 62;
}

// clang-format off
#define RUKH_FIRST_32 \
  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15," \
  "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define RUKH_NEXT_96 \
  "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47," \
  "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63," \
  "%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79," \
  "%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95," \
  "%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111," \
  "%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
#define RUKH_SUMS_4(i) "+r"(sums[i]), "+r"(sums[i + 1]), "+r"(sums[i + 2]), "+r"(sums[i + 3])
#define RUKH_SUMS_16(i) RUKH_SUMS_4(i), RUKH_SUMS_4(i + 4), RUKH_SUMS_4(i + 8), RUKH_SUMS_4(i + 12)
#define RUKH_SUMS_32(i) RUKH_SUMS_16(i), RUKH_SUMS_16(i + 16)
#define RUKH_WGMMA(types, options_64, options_256)                                                                  \
  if constexpr (kWidth == 64)                                                                                       \
    asm volatile("wgmma.mma_async.sync.aligned.m64n64" types " {" RUKH_FIRST_32 "}, %32, %33, 1" options_64 ";"     \
                 : RUKH_SUMS_32(0) : "l"(left), "l"(right), "n"(int{!kAlongLeft}), "n"(int{!kAlongRight}));         \
  else                                                                                                              \
    asm volatile("wgmma.mma_async.sync.aligned.m64n256" types " {" RUKH_FIRST_32 "," RUKH_NEXT_96 "}, %128, %129, 1" \
                 options_256 ";" : RUKH_SUMS_32(0), RUKH_SUMS_32(32), RUKH_SUMS_32(64), RUKH_SUMS_32(96)            \
                 : "l"(left), "l"(right), "n"(int{!kAlongLeft}), "n"(int{!kAlongRight}))
// clang-format on

/// Starts S (64 x kWidth) += L R^T over 32 bytes of terms. Lane 4 g + t of warp w holds the bits of S(16 w + g + 8 h,
/// 8 i + 2 t + e), a float or an integer, in sums[4 i + 2 h + e].
template <class In, int kWidth, bool kAlongLeft, bool kAlongRight>
RUKH_DEVICE void start_product(unsigned (&sums)[kWidth / 2], std::uint64_t left, std::uint64_t right) {
  static_assert(kWidth == 64 || kWidth == 256);
  if constexpr (std::is_same_v<In, Half>) {  // NOLINT(bugprone-branch-clone): the instructions differ
    RUKH_WGMMA("k16.f32.f16.f16", ", 1, 1, %34, %35", ", 1, 1, %130, %131");
  } else if constexpr (std::is_same_v<In, Bfloat16>) {
    RUKH_WGMMA("k16.f32.bf16.bf16", ", 1, 1, %34, %35", ", 1, 1, %130, %131");
  } else {
    static_assert(kAlongLeft && kAlongRight);
    RUKH_WGMMA("k32.s32.s8.s8", "", "");
  }
}

RUKH_DEVICE void open_product_group() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
RUKH_DEVICE void close_product_group() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

/// Waits for all groups of products but the latest kPending.
template <int kPending>
RUKH_DEVICE void await_product_groups() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(kPending) : "memory");
}

/// Keeps the compiler from moving a use of the sums across this point.
template <int kCount>
RUKH_DEVICE void pin(unsigned (&sums)[kCount]) {
#pragma unroll
  for (unsigned& sum : sums) asm volatile("" : "+r"(sum)::"memory");
}

}  // namespace
}  // namespace rukh::linalg::gpu
