// What AMD's library of kernel functions (ockl) tells a thread of its launch, its memory and the time. Its arithmetic
// is AMD's own code.

#include "compiler/devicelib/ordering.hpp"
#include "hip/amd_detail/multi_grid_layout.h"

using namespace rukh::ordering;

extern "C" {

// In threads.cpp.
u64 __ockl_get_local_id(u32 axis);
u64 __ockl_get_group_id(u32 axis);
u64 __ockl_get_local_size(u32 axis);
u64 __ockl_get_num_groups(u32 axis);
void __ockl_grid_sync();
u64 __rukh_cycles();
}

namespace {

u32 block_size() { return __rukh_block_dim_x() * __rukh_block_dim_y() * __rukh_block_dim_z(); }

u32 rank_in_grid() {
  const u32 block =
      (__rukh_block_z() * __rukh_grid_dim_y() + __rukh_block_y()) * __rukh_grid_dim_x() + __rukh_block_x();
  return block * block_size() + __rukh_thread_index();
}

/// A launch on one device has one grid.
__hip_multi_grid all_grids() {
  if (const void* several = __rukh_multi_grid()) return *static_cast<const __hip_multi_grid*>(several);
  return {1, 0, __rukh_grid_dim_x() * __rukh_grid_dim_y() * __rukh_grid_dim_z() * block_size(), 0, nullptr};
}

}  // namespace

RUKH_INTRINSIC("amdgcn.wave.id", u32, wave_id, ()) { return __rukh_thread_index() / __rukh_wave_size(); }

/// For __smid. The CPU may share a block among its workers, so none of them can stand for it.
RUKH_REPLACEABLE u32 __rukh_multiprocessor() { return 0; }

extern "C" {

u64 __ockl_get_global_id(u32 axis) {
  return __ockl_get_group_id(axis) * __ockl_get_local_size(axis) + __ockl_get_local_id(axis);
}
u64 __ockl_get_global_size(u32 axis) { return __ockl_get_num_groups(axis) * __ockl_get_local_size(axis); }
u64 __ockl_get_global_offset(u32) { return 0; }
u64 __ockl_get_enqueued_local_size(u32 axis) { return __ockl_get_local_size(axis); }
u32 __ockl_get_work_dim() { return 3; }
u64 __ockl_get_local_linear_id() { return __rukh_thread_index(); }
u64 __ockl_get_global_linear_id() {
  const u64 row = __ockl_get_global_id(2) * __ockl_get_global_size(1) + __ockl_get_global_id(1);
  return row * __ockl_get_global_size(0) + __ockl_get_global_id(0);
}

int __ockl_multi_grid_is_valid() { return __rukh_multi_grid() != nullptr; }
u32 __ockl_multi_grid_num_grids() { return all_grids().grids; }
u32 __ockl_multi_grid_grid_rank() { return all_grids().grid_rank; }
u32 __ockl_multi_grid_size() { return all_grids().threads; }
u32 __ockl_multi_grid_thread_rank() { return all_grids().threads_before + rank_in_grid(); }

/// One thread of each grid takes a ticket, and waits until its round is complete.
void __ockl_multi_grid_sync() {
  __ockl_grid_sync();
  const auto* all = static_cast<const __hip_multi_grid*>(__rukh_multi_grid());
  if (all && rank_in_grid() == 0) {
    const u64 round = __atomic_fetch_add(all->arrivals, 1, __ATOMIC_ACQ_REL) / all->grids;
    while (__atomic_load_n(all->arrivals, __ATOMIC_ACQUIRE) < (round + 1) * all->grids) __builtin_amdgcn_s_sleep(1);
  }
  __ockl_grid_sync();
}

bool __ockl_is_local_addr(const void* pointer) { return __rukh_is_shared(pointer); }
bool __ockl_is_private_addr(const void* pointer) { return __rukh_is_private(pointer); }

void __ockl_atomic_add_noret_f32(float* sum, float x) {
  __scoped_atomic_fetch_add(sum, x, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

u64 __ockl_cyclectr_u64() { return time_of(__rukh_cycles()); }
u64 __ockl_memtime_u64() { return __ockl_cyclectr_u64(); }
u64 __ockl_steadyctr_u64() { return time_of(__rukh_clock()); }
u64 __ockl_memrealtime_u64() { return __ockl_steadyctr_u64(); }
void __ockl_rtcwait_u32(u32 ticks) {
  for (const u64 end = __ockl_steadyctr_u64() + ticks; __ockl_steadyctr_u64() < end;) __builtin_amdgcn_s_sleep(1);
}
}
