// Lets a host thread run device work as a worker would: on a large stack, in the default floating-point mode.
#pragma once

#include <xmmintrin.h>

#include "abi/image.hpp"
#include "runtime/device/pages.hpp"

namespace rukh::device::cpu {

/// What kernels are promised, and room for the runtime's own frames and thread-local storage.
inline constexpr std::size_t kStackBytes = image::kRunStackBytes + (std::size_t{1} << 20);

/// Rounds to nearest, keeps subnormals and traps nothing, whatever the program has chosen for its own threads.
inline void reset_floating_point() { _mm_setcsr(0x1f80); }

/// Whether the calling thread may use on_large_stack. It may not if address space has run out.
bool has_large_stack();

/// The calling thread's working memory for kernels. It lasts as long as the large stack.
Pages& thread_scratch();

void on_large_stack(void (*function)(void*), void* data);

template <class Function>
void on_large_stack(Function function) {
  on_large_stack([](void* data) { (*static_cast<Function*>(data))(); }, &function);
}

}  // namespace rukh::device::cpu
