// AMD's builtins and library functions that concern threads, blocks and the runtime, in terms of the primitives.

#include "abi/fault.hpp"
#include "compiler/devicelib/ordering.hpp"

using namespace rukh::ordering;
using rukh::image::Fault;

namespace {

u32 pick(u32 axis, u32 x, u32 y, u32 z, u32 beyond) { return axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : beyond; }

[[noreturn]] void fail(Fault fault) { __rukh_trap(static_cast<u32>(fault), __rukh_thread_index()); }

}  // namespace

RUKH_INTRINSIC("amdgcn.workitem.id.x", u32, workitem_x, ()) { return __rukh_thread_x(); }
RUKH_INTRINSIC("amdgcn.workitem.id.y", u32, workitem_y, ()) { return __rukh_thread_y(); }
RUKH_INTRINSIC("amdgcn.workitem.id.z", u32, workitem_z, ()) { return __rukh_thread_z(); }
RUKH_INTRINSIC("amdgcn.workgroup.id.x", u32, workgroup_x, ()) { return __rukh_block_x(); }
RUKH_INTRINSIC("amdgcn.workgroup.id.y", u32, workgroup_y, ()) { return __rukh_block_y(); }
RUKH_INTRINSIC("amdgcn.workgroup.id.z", u32, workgroup_z, ()) { return __rukh_block_z(); }
RUKH_INTRINSIC("amdgcn.wavefrontsize", u32, wavefront_size, ()) { return __rukh_wave_size(); }
RUKH_INTRINSIC("amdgcn.is.shared", bool, is_shared, (const void* pointer)) { return __rukh_is_shared(pointer); }
RUKH_INTRINSIC("amdgcn.is.private", bool, is_private, (const void* pointer)) { return __rukh_is_private(pointer); }

RUKH_INTRINSIC("amdgcn.s.barrier", void, s_barrier, ()) { __rukh_barrier(); }
RUKH_INTRINSIC("amdgcn.wave.barrier", void, wave_barrier, ()) { __rukh_wave_sync(); }
RUKH_INTRINSIC("amdgcn.s.waitcnt", void, s_waitcnt, (u32)) { finish_accesses(); }
RUKH_INTRINSIC("amdgcn.s.sleep", void, s_sleep, (u32 units)) {
  __rukh_sleep(32 * units);
  forget_memory();
}
// Hints to AMD's instruction scheduler.
RUKH_INTRINSIC("amdgcn.sched.barrier", void, sched_barrier, (u32)) { forget_memory(); }
RUKH_INTRINSIC("amdgcn.sched.group.barrier", void, sched_group_barrier, (u32, u32, u32)) { forget_memory(); }
RUKH_INTRINSIC("amdgcn.s.setprio", void, s_setprio, (short)) { forget_memory(); }

RUKH_REPLACEABLE u64 __rukh_cycles() { return __rukh_clock(); }
RUKH_INTRINSIC("readcyclecounter", u64, cycle_counter, ()) { return time_of(__rukh_cycles()); }
RUKH_INTRINSIC("amdgcn.s.memtime", u64, s_memtime, ()) { return time_of(__rukh_cycles()); }
RUKH_INTRINSIC("readsteadycounter", u64, steady_counter, ()) { return time_of(__rukh_clock()); }
RUKH_INTRINSIC("amdgcn.s.memrealtime", u64, s_memrealtime, ()) { return time_of(__rukh_clock()); }

RUKH_INTRINSIC("trap", void, trap, ()) { fail(Fault::trap); }
RUKH_INTRINSIC("debugtrap", void, debug_trap, ()) { fail(Fault::trap); }

[[clang::loader_uninitialized]] __attribute__((address_space(3))) u32 __rukh_votes;

/// A barrier that counts the threads which pass true.
RUKH_REPLACEABLE u32 __rukh_barrier_count(bool vote) {
  synchronise_block();  // the previous count has been read
  __rukh_votes = 0;
  synchronise_block();
  __scoped_atomic_fetch_add(&__rukh_votes, vote, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
  synchronise_block();
  return __rukh_votes;
}

// lower_builtins puts these in the place of ockl's reductions of a block, if those are given a truth value.
RUKH_INTRINSIC("votes.add_i32", u32, count_votes, (bool vote)) { return __rukh_barrier_count(vote); }
RUKH_INTRINSIC("votes.or_i32", u32, any_vote, (bool vote)) { return __rukh_barrier_count(vote) != 0; }
RUKH_INTRINSIC("votes.and_i32", u32, all_votes, (bool vote)) { return __rukh_barrier_count(!vote) == 0; }

extern "C" {

[[gnu::always_inline]] u64 __ockl_get_local_id(u32 axis) {
  return pick(axis, __rukh_thread_x(), __rukh_thread_y(), __rukh_thread_z(), 0);
}
[[gnu::always_inline]] u64 __ockl_get_group_id(u32 axis) {
  return pick(axis, __rukh_block_x(), __rukh_block_y(), __rukh_block_z(), 0);
}
[[gnu::always_inline]] u64 __ockl_get_local_size(u32 axis) {
  return pick(axis, __rukh_block_dim_x(), __rukh_block_dim_y(), __rukh_block_dim_z(), 1);
}
[[gnu::always_inline]] u64 __ockl_get_num_groups(u32 axis) {
  return pick(axis, __rukh_grid_dim_x(), __rukh_grid_dim_y(), __rukh_grid_dim_z(), 1);
}
u32 __ockl_lane_u32() { return __rukh_lane(); }

void* __hip_this_multi_grid() { return __rukh_multi_grid(); }

int __ockl_grid_is_valid() { return __rukh_cooperative(); }

void __ockl_grid_sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
  synchronise_block();
  if (__rukh_thread_index() == 0) __rukh_grid_barrier();
  synchronise_block();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
}

u64 __ockl_dm_alloc(u64 bytes) { return reinterpret_cast<u64>(__rukh_allocate(bytes)); }
void __ockl_dm_dealloc(u64 address) { __rukh_release(reinterpret_cast<void*>(address)); }

[[noreturn]] void __assert_fail(const char* condition, const char* file, u32 line, const char* function) {
  __rukh_assert_fail(condition, file, line, function, __rukh_thread_index());
}

[[noreturn]] void abort() { fail(Fault::trap); }
[[noreturn]] void __rukh_bad_call() { fail(Fault::bad_call); }
}
