// Switches a host thread to a stack of its own and back.
#include "runtime/device/cpu/stack.hpp"

#include "support/per_thread.hpp"

// Present if the program was built with AddressSanitizer, which must be told of each switch.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __sanitizer_start_switch_fiber(void**, const void*, std::size_t);
[[gnu::weak, gnu::visibility("default")]] void __sanitizer_finish_switch_fiber(void*, const void**, std::size_t*);
}

namespace rukh::device::cpu {
namespace {

struct ThreadMemory {
  Pages stack;
  Pages scratch;
};

struct Call {
  void (*function)(void*);
  void* data;
};

/// An ordinary call but for the stack. The jumps of a fiber library leave the processor's record of return addresses
/// out of step, and then every return above this one is mispredicted.
[[gnu::naked]] void call_on_stack(const Call& /*call*/, void (* /*function*/)(const Call&), std::byte* /*top*/) {
  asm(R"(
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov %rdx, %rsp
    call *%rsi
    leave
    .cfi_def_cfa %rsp, 8
    ret)");
}

void enter(const Call& call) noexcept {
  const void* bottom = nullptr;
  std::size_t size = 0;
  if (__sanitizer_finish_switch_fiber) __sanitizer_finish_switch_fiber(nullptr, &bottom, &size);
  const unsigned callers_mode = _mm_getcsr();
  reset_floating_point();
  call.function(call.data);
  _mm_setcsr(callers_mode);
  if (__sanitizer_start_switch_fiber) __sanitizer_start_switch_fiber(nullptr, bottom, size);
}

}  // namespace

bool has_large_stack() {
  Pages& stack = per_thread<ThreadMemory>().stack;
  if (stack.data()) return true;
  stack = Pages(kStackBytes);
  return stack.data() && mprotect(stack.data(), kPageBytes, PROT_NONE) == 0;
}

Pages& thread_scratch() { return per_thread<ThreadMemory>().scratch; }

void on_large_stack(void (*function)(void*), void* data) {
  std::byte* bottom = per_thread<ThreadMemory>().stack.data();
  void* sanitizer_state = nullptr;
  if (__sanitizer_start_switch_fiber) __sanitizer_start_switch_fiber(&sanitizer_state, bottom, kStackBytes);
  call_on_stack({function, data}, enter, bottom + kStackBytes);
  if (__sanitizer_finish_switch_fiber) __sanitizer_finish_switch_fiber(sanitizer_state, nullptr, nullptr);
}

}  // namespace rukh::device::cpu
