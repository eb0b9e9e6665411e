// The primitives on the CPU, apart from those where strands meet. `__rukh_X(...)` becomes `__rukh_cpu_X(strand, ...)`.

#include <cstdio>
#include <utility>

#include "compiler/devicelib/cpu/strand.hpp"

namespace rukh::schedule {
namespace {

/// A thread that has failed, as its strand knows it.
struct Culprit {
  Triple block;
  Triple block_size;
  u32 index;
};

[[noreturn, gnu::cold, gnu::noinline]] void report(image::Context* context, image::Fault fault, Culprit culprit,
                                                   const char* detail) {
  const auto [block, size, index] = culprit;
  image::Position position{{block.x, block.y, block.z}, {}};
  std::swap(position.block[0], position.block[context->running_grid_axis]);
  image::locate_thread(*context, index, size.x, size.y, position);
  context->fail(context, fault, &position, detail);
  __builtin_trap();
}

[[noreturn, gnu::cold, gnu::noinline]] void report_assertion(image::Context* context, Culprit culprit,
                                                             const char* condition, const char* file, u32 line,
                                                             const char* function) {
  char detail[4096];
  std::snprintf(detail, sizeof(detail), "%s:%u: %s: Assertion `%s' failed.", file, line, function, condition);
  report(context, image::Fault::assertion, culprit, detail);
}

RUKH_INLINE inline bool within(const void* pointer, const char* start, u64 bytes) {
  return reinterpret_cast<u64>(pointer) - reinterpret_cast<u64>(start) < bytes;
}

}  // namespace

extern "C" {

RUKH_INLINE u32 __rukh_cpu_thread_x(const Strand* strand) { return strand->thread.x; }
RUKH_INLINE u32 __rukh_cpu_thread_y(const Strand* strand) { return strand->thread.y; }
RUKH_INLINE u32 __rukh_cpu_thread_z(const Strand* strand) { return strand->thread.z; }
RUKH_INLINE u32 __rukh_cpu_thread_index(const Strand* strand) { return strand->index; }
RUKH_INLINE u32 __rukh_cpu_block_x(const Strand* strand) { return strand->block.x; }
RUKH_INLINE u32 __rukh_cpu_block_y(const Strand* strand) { return strand->block.y; }
RUKH_INLINE u32 __rukh_cpu_block_z(const Strand* strand) { return strand->block.z; }
RUKH_INLINE u32 __rukh_cpu_block_dim_x(const Strand* strand) { return strand->block_size.x; }
RUKH_INLINE u32 __rukh_cpu_block_dim_y(const Strand* strand) { return strand->block_size.y; }
RUKH_INLINE u32 __rukh_cpu_block_dim_z(const Strand* strand) { return strand->block_size.z; }
RUKH_INLINE u32 __rukh_cpu_grid_dim_x(const Strand* strand) { return strand->grid_size.x; }
RUKH_INLINE u32 __rukh_cpu_grid_dim_y(const Strand* strand) { return strand->grid_size.y; }
RUKH_INLINE u32 __rukh_cpu_grid_dim_z(const Strand* strand) { return strand->grid_size.z; }
RUKH_INLINE u32 __rukh_cpu_lane(const Strand* strand) { return strand->index & (strand->wave_size - 1); }

RUKH_INLINE const void* __rukh_cpu_arguments(const Strand* strand) { return strand->arguments; }
RUKH_INLINE char* __rukh_cpu_shared_memory(const Strand* strand) { return strand->shared; }
RUKH_INLINE char* __rukh_cpu_side_stacks(const Strand* strand) { return strand->side_stacks; }
RUKH_INLINE u64 __rukh_cpu_side_stack_bytes(const Strand* strand) { return strand->side_stack_bytes; }
RUKH_INLINE char* __rukh_cpu_frame(const Strand* strand) { return strand->frame; }
RUKH_INLINE u32 __rukh_cpu_row_length(const Strand* strand) { return strand->row_length; }
RUKH_INLINE u32 __rukh_cpu_column(const Strand* strand) { return strand->column; }
RUKH_INLINE u32 __rukh_cpu_span_start(const Strand* strand) { return strand->span_start; }
RUKH_INLINE u64* __rukh_cpu_carried(const Strand* strand) { return strand->carried; }

RUKH_INLINE bool __rukh_cpu_is_shared(const Strand* strand, const void* pointer) {
  return within(pointer, strand->shared, strand->private_memory - strand->shared);
}

RUKH_INLINE bool __rukh_cpu_is_private(const Strand* strand, const void* pointer) {
  return within(pointer, strand->private_memory, strand->private_end - strand->private_memory) ||
         within(pointer, strand->stack_top - image::kRunStackBytes, image::kRunStackBytes);
}

RUKH_INLINE void* __rukh_cpu_multi_grid(const Strand* strand) { return strand->context->multi_grid; }
RUKH_INLINE bool __rukh_cpu_cooperative(const Strand* strand) { return strand->context->cooperative != 0; }
RUKH_INLINE std::int64_t __rukh_cpu_variable_offset(const Strand* strand) { return strand->variable_offset; }
RUKH_INLINE void* __rukh_cpu_checks(const Strand* strand) { return strand->checks; }
RUKH_INLINE u64 __rukh_cpu_dynamic_shared_bytes(const Strand* strand) { return strand->dynamic_shared_bytes; }

RUKH_INLINE u64 __rukh_cpu_clock(const Strand* strand) { return strand->context->clock(strand->context); }

/// Sleeping is a hint that the thread waits for something; the loop around it yields.
RUKH_INLINE void __rukh_cpu_sleep(const Strand* /*strand*/, u32 /*nanoseconds*/) { __builtin_ia32_pause(); }

RUKH_INLINE int __rukh_cpu_print(const Strand* strand, const char* format, const u64* arguments, u32 count) {
  return strand->context->print(strand->context, format, arguments, count);
}

RUKH_INLINE void* __rukh_cpu_allocate(const Strand* strand, u64 bytes) {
  return strand->context->allocate(strand->context, bytes);
}

RUKH_INLINE void __rukh_cpu_release(const Strand* strand, void* memory) {
  strand->context->release(strand->context, memory);
}

RUKH_INLINE void __rukh_cpu_grid_barrier(const Strand* strand) { strand->context->grid_barrier(strand->context); }

RUKH_INLINE void __rukh_cpu_trap(const Strand* strand, u32 fault, u32 thread) {
  report(strand->context, static_cast<image::Fault>(fault),
         {strand->block, strand->block_size, strand->first_index + thread}, nullptr);
}

RUKH_INLINE void __rukh_cpu_assert_fail(const Strand* strand, const char* condition, const char* file, u32 line,
                                        const char* function, u32 thread) {
  report_assertion(strand->context, {strand->block, strand->block_size, strand->first_index + thread}, condition, file,
                   line, function);
}

/// Stacks have no guard pages: a thousand of them for each worker would use up the process's memory mappings.
RUKH_INLINE void __rukh_cpu_check_stack(const Strand* strand) {
  if (__builtin_frame_address(0) < strand->stack_floor) {
    __rukh_cpu_trap(strand, static_cast<u32>(image::Fault::stack_overflow), strand->index);
  }
}
}

}  // namespace rukh::schedule
