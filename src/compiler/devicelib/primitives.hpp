// The primitives, as the device library calls them. Each back end implements these and nothing else.
#pragma once

using u32 = unsigned;
using u64 = unsigned long;

/// Defines what a call to the intrinsic `llvm.<name>` becomes.
#define RUKH_INTRINSIC(name, result, function, parameters) \
  result function parameters asm("rukh." name);            \
  result function parameters

/// A portable function that a back end may replace with an instruction.
#define RUKH_REPLACEABLE extern "C" [[gnu::weak]]

extern "C" {

u32 __rukh_thread_x();
u32 __rukh_thread_y();
u32 __rukh_thread_z();
u32 __rukh_thread_index();  ///< within the block, x fastest
u32 __rukh_block_x();
u32 __rukh_block_y();
u32 __rukh_block_z();
u32 __rukh_block_dim_x();
u32 __rukh_block_dim_y();
u32 __rukh_block_dim_z();
u32 __rukh_grid_dim_x();
u32 __rukh_grid_dim_y();
u32 __rukh_grid_dim_z();
u32 __rukh_lane();
u32 __rukh_wave_size();    ///< becomes a constant as soon as the library is linked
u32 __rukh_gpu_version();  ///< amd::Gpu::version, such as 0x90a or 0x1030; a constant in the same way

bool __rukh_is_shared(const void* pointer);
bool __rukh_is_private(const void* pointer);
/// The __hip_multi_grid of a cooperative launch on several devices, or null.
void* __rukh_multi_grid();
/// Whether the launch is cooperative.
bool __rukh_cooperative();

/// Waits for the block's threads that have not returned.
void __rukh_barrier();
/// The lanes that arrive together finish all earlier accesses before any starts a later one.
void __rukh_wave_sync();
/// A bit for each lane that arrives together with this one and passes true.
u64 __rukh_ballot(bool vote);
/// The value that lane `source` passes, or zero if it is not here. `source` is less than the wave size.
u32 __rukh_shuffle(u32 value, u32 source);

u64 __rukh_clock();  ///< nanoseconds
void __rukh_sleep(u32 nanoseconds);
int __rukh_print(const char* format, const void* arguments, u32 count);
void* __rukh_allocate(u64 bytes);
void __rukh_release(void* memory);
/// `fault` is an image::Fault, and `thread` the caller's __rukh_thread_index.
[[noreturn]] void __rukh_trap(u32 fault, u32 thread);
[[noreturn]] void __rukh_assert_fail(const char* condition, const char* file, u32 line, const char* function,
                                     u32 thread);
/// One thread of each block calls this, and waits for all the others.
void __rukh_grid_barrier();
}
