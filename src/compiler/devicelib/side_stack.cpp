// The side stack, which holds a thread's dynamic allocas on the CPU. It is ordinary device code, so that it is
// vectorised with the kernel. A thread's stack starts with the number of bytes in use.

#include "abi/fault.hpp"
#include "compiler/devicelib/primitives.hpp"

extern "C" {

char* __rukh_side_stacks();
u64 __rukh_side_stack_bytes();

static char* bottom() { return __rukh_side_stacks() + __rukh_thread_index() * __rukh_side_stack_bytes(); }
static u64& used() { return *reinterpret_cast<u64*>(bottom()); }

void __rukh_side_stack_start() { used() = sizeof(u64); }
void* __rukh_side_stack_save() { return bottom() + used(); }
void __rukh_side_stack_restore(void* top) { used() = static_cast<char*>(top) - bottom(); }

void* __rukh_side_stack_allocate(u64 count, u64 element_bytes, u64 alignment) {
  const u64 start = used() + (-reinterpret_cast<u64>(bottom() + used()) & (alignment - 1));
  const u64 capacity = __rukh_side_stack_bytes();
  if (count >> 32 != 0 || start + count * element_bytes > capacity) {
    __rukh_trap(static_cast<u32>(rukh::image::Fault::stack_overflow), __rukh_thread_index());
  }
  used() = start + count * element_bytes;
  return bottom() + start;
}
}
