// Each thread's stack of scratch memory. Its pages are huge where the system allows it, and committed when touched.
#include "libs/dense/cpu/scratch.hpp"

#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>

#include "libs/base/parallel.hpp"
#include "support/per_thread.hpp"

namespace rukh::linalg::cpu {
namespace {

constexpr std::size_t kCapacity = 32 << 20, kHugePage = 2 << 20;

}  // namespace

Scratch::Stack::~Stack() { std::free(memory); }

Scratch::Stack& Scratch::this_threads_stack() { return per_thread<Stack>(); }

Scratch::Scratch() : stack_(this_threads_stack()), base_(stack_.used) {}

void* Scratch::take_bytes(std::size_t bytes) {
  if (!stack_.memory) {
    stack_.memory = static_cast<std::byte*>(std::aligned_alloc(kHugePage, kCapacity));
    if (stack_.memory) madvise(stack_.memory, kCapacity, MADV_HUGEPAGE);
  }
  if (!stack_.memory || bytes > kCapacity - stack_.used) {
    // The call that queued this work has already returned its status.
    std::fputs("rukh: out of memory: linear algebra on the CPU needs 32 MiB of scratch space for each thread\n",
               stderr);
    std::abort();
  }
  void* buffer = stack_.memory + stack_.used;
  stack_.used += round_up(bytes, kCacheLine);
  return buffer;
}

}  // namespace rukh::linalg::cpu
