// The primitives on an NVIDIA GPU, and its own versions of the replaceable functions.

#include "abi/fault.hpp"
#include "compiler/devicelib/primitives.hpp"

using rukh::image::Fault;

namespace {

constexpr float kRadiansPerTurn = 0x1.921fb6p2F;

// The state of the grid barrier. The runtime runs one cooperative launch at a time.
__attribute__((address_space(1))) u32 arrived_blocks;
__attribute__((address_space(1))) u32 grid_generation;

/// The lanes that are together on AMD, once nvptx/wave_masks.cpp has replaced this.
u32 together() { return __nvvm_activemask(); }

}  // namespace

extern "C" {

// In nvptx_host.cpp, like the primitives that are missing here.
[[noreturn]] void __rukh_fail(Fault fault, const char* condition, const char* file, u32 line, const char* function,
                              u32 x, u32 y, u32 z);

u32 __rukh_thread_x() { return __nvvm_read_ptx_sreg_tid_x(); }
u32 __rukh_thread_y() { return __nvvm_read_ptx_sreg_tid_y(); }
u32 __rukh_thread_z() { return __nvvm_read_ptx_sreg_tid_z(); }
u32 __rukh_block_x() { return __nvvm_read_ptx_sreg_ctaid_x(); }
u32 __rukh_block_y() { return __nvvm_read_ptx_sreg_ctaid_y(); }
u32 __rukh_block_z() { return __nvvm_read_ptx_sreg_ctaid_z(); }
u32 __rukh_block_dim_x() { return __nvvm_read_ptx_sreg_ntid_x(); }
u32 __rukh_block_dim_y() { return __nvvm_read_ptx_sreg_ntid_y(); }
u32 __rukh_block_dim_z() { return __nvvm_read_ptx_sreg_ntid_z(); }
u32 __rukh_grid_dim_x() { return __nvvm_read_ptx_sreg_nctaid_x(); }
u32 __rukh_grid_dim_y() { return __nvvm_read_ptx_sreg_nctaid_y(); }
u32 __rukh_grid_dim_z() { return __nvvm_read_ptx_sreg_nctaid_z(); }
u32 __rukh_lane() { return __nvvm_read_ptx_sreg_laneid(); }
u32 __rukh_thread_index() {
  return __rukh_thread_x() + __rukh_block_dim_x() * (__rukh_thread_y() + __rukh_block_dim_y() * __rukh_thread_z());
}

bool __rukh_is_shared(const void* pointer) { return __nvvm_isspacep_shared(pointer); }
bool __rukh_is_private(const void* pointer) { return __nvvm_isspacep_local(pointer); }
void* __rukh_multi_grid() { return nullptr; }

void __rukh_barrier() { __nvvm_bar_sync(0); }
u32 __rukh_barrier_count(bool vote) { return __nvvm_bar0_popc(vote); }
void __rukh_wave_sync() { __nvvm_bar_warp_sync(together()); }
u64 __rukh_ballot(bool vote) { return __nvvm_vote_ballot_sync(together(), vote); }

u32 __rukh_shuffle(u32 value, u32 source) {
  const u32 lanes = together();
  const u32 moved = __nvvm_shfl_sync_idx_i32(lanes, static_cast<int>(value), static_cast<int>(source), 31);
  return (lanes >> source & 1) != 0 ? moved : 0;
}

u64 __rukh_cycles() { return __nvvm_read_ptx_sreg_clock64(); }
u64 __rukh_clock() { return __nvvm_read_ptx_sreg_globaltimer(); }
void __rukh_sleep(u32 nanoseconds) { __nvvm_nanosleep(nanoseconds); }

void __rukh_assert_fail(const char* condition, const char* file, u32 line, const char* function, u32 /*thread*/) {
  __rukh_fail(Fault::assertion, condition, file, line, function, __rukh_thread_x(), __rukh_thread_y(),
              __rukh_thread_z());
}

void __rukh_trap(u32 fault, u32 /*thread*/) {
  if (fault == static_cast<u32>(Fault::bad_call))
    __rukh_fail(Fault::bad_call, "", "", 0, "", __rukh_thread_x(), __rukh_thread_y(), __rukh_thread_z());
  __builtin_trap();
}

// See image::kAsksIfCooperative. The driver's own sign of it stays set after the first cooperative launch.
bool __rukh_cooperative() {
  u32 bytes = 0;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return bytes % 2 != 0;
}

void __rukh_grid_barrier() {
  const u32 blocks = __rukh_grid_dim_x() * __rukh_grid_dim_y() * __rukh_grid_dim_z();
  const u32 generation = __scoped_atomic_load_n(&grid_generation, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  __nvvm_membar_gl();
  if (__scoped_atomic_fetch_add(&arrived_blocks, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE) == blocks - 1) {
    __scoped_atomic_store_n(&arrived_blocks, 0, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    __nvvm_membar_gl();
    __scoped_atomic_store_n(&grid_generation, generation + 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  }
  while (__scoped_atomic_load_n(&grid_generation, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE) == generation) {
  }
  __nvvm_membar_gl();
}

float __rukh_fast_rcp(float x) { return __nvvm_rcp_approx_ftz_f(x); }
float __rukh_fast_rsqrt(float x) { return __nvvm_rsqrt_approx_f(x); }
float __rukh_fast_exp2(float x) { return __nvvm_ex2_approx_f(x); }
float __rukh_fast_log2(float x) { return __nvvm_lg2_approx_f(x); }
float __rukh_fast_sin(float turns) { return __nvvm_sin_approx_f(turns * kRadiansPerTurn); }
float __rukh_fast_cos(float turns) { return __nvvm_cos_approx_f(turns * kRadiansPerTurn); }
}
