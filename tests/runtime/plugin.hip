// A shared library with a kernel, a variable, and a destructor that calls HIP.
#include <cxxabi.h>
#include <hip/hip_runtime.h>

#include <cstdlib>

#if __has_feature(thread_sanitizer)
// Clang unregisters kernels through atexit. TSan's forgets which library called it, and so does not run at dlclose.
extern "C" void* __dso_handle;
extern "C" [[gnu::visibility("hidden")]] int atexit(void (*function)()) noexcept {
  return abi::__cxa_atexit(reinterpret_cast<void (*)(void*)>(function), nullptr, &__dso_handle);
}
#endif

namespace {

__device__ int step = 5;

__global__ void add_step(int* x) { *x += step; }

struct Holder {
  ~Holder() {
    if (memory && hipFree(memory) != hipSuccess) std::_Exit(3);
  }
  int* memory = nullptr;
} holder;

}  // namespace

/// Adds 5 to `*x`, which is pinned, and returns without waiting.
extern "C" __attribute__((visibility("default"))) hipError_t plugin_launch(int* x) {
  if (!holder.memory && hipMalloc(&holder.memory, 1 << 16) != hipSuccess) return hipGetLastError();
  add_step<<<1, 1>>>(x);
  return hipGetLastError();
}
