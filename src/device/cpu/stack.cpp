// Switches a host thread to a stack of its own and back.
#include "device/cpu/stack.hpp"

#include <boost/context/detail/fcontext.hpp>

// Present if the program was built with AddressSanitizer, which must be told of each switch.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __sanitizer_start_switch_fiber(void**, const void*, std::size_t);
[[gnu::weak, gnu::visibility("default")]] void __sanitizer_finish_switch_fiber(void*, const void**, std::size_t*);
}

namespace rukh::device::cpu {
namespace {

namespace fiber = boost::context::detail;

thread_local bool memory_destroyed = false;

struct ThreadMemory {
  ~ThreadMemory() { memory_destroyed = true; }

  Pages stack;
  Pages scratch;
};

thread_local ThreadMemory memory;

struct Call {
  void (*function)(void*);
  void* data;
};

void enter(fiber::transfer_t caller) noexcept {
  const void* bottom = nullptr;
  std::size_t size = 0;
  if (__sanitizer_finish_switch_fiber) __sanitizer_finish_switch_fiber(nullptr, &bottom, &size);
  reset_floating_point();  // the jump back restores the caller's mode
  const Call& call = *static_cast<Call*>(caller.data);
  call.function(call.data);
  if (__sanitizer_start_switch_fiber) __sanitizer_start_switch_fiber(nullptr, bottom, size);
  fiber::jump_fcontext(caller.fctx, nullptr);
}

}  // namespace

bool has_large_stack() {
  if (memory_destroyed) return false;
  Pages& stack = memory.stack;
  if (stack.data()) return true;
  stack = Pages(kStackBytes);
  return stack.data() && mprotect(stack.data(), kPageBytes, PROT_NONE) == 0;
}

Pages& thread_scratch() { return memory.scratch; }

void on_large_stack(void (*function)(void*), void* data) {
  std::byte* bottom = memory.stack.data();
  Call call{function, data};
  void* sanitizer_state = nullptr;
  if (__sanitizer_start_switch_fiber) __sanitizer_start_switch_fiber(&sanitizer_state, bottom, kStackBytes);
  fiber::jump_fcontext(fiber::make_fcontext(bottom + kStackBytes, kStackBytes, enter), &call);
  if (__sanitizer_finish_switch_fiber) __sanitizer_finish_switch_fiber(sanitizer_state, nullptr, nullptr);
}

}  // namespace rukh::device::cpu
