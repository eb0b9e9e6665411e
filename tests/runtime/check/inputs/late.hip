// A correct program that loads checked code after it has allocated. Built with PLUGIN, this is that code.
#include <dlfcn.h>
#include <hip/hip_runtime.h>

#include <vector>

#ifdef PLUGIN

__global__ void store(int* x) { *x = 1; }

extern "C" void launch(int* x) { store<<<1, 1>>>(x); }

#else

int main(int, char** argv) {
  constexpr std::size_t kBytes = 4096;
  int* x = nullptr;
  std::vector<void*> early(16);
  int failures = hipMalloc(&x, kBytes) != hipSuccess;
  for (void*& memory : early) failures += hipMalloc(&memory, kBytes) != hipSuccess;
  reinterpret_cast<void (*)(int*)>(dlsym(dlopen(argv[1], RTLD_NOW), "launch"))(x);
  for (void* memory : early) failures += hipFree(memory) != hipSuccess;

  // The C library would hand out the freed addresses again.
  const std::vector<std::vector<char>> buffers(200, std::vector<char>(kBytes / 2));
  for (const std::vector<char>& buffer : buffers)
    failures += hipMemcpy(x, buffer.data(), buffer.size(), hipMemcpyHostToDevice) != hipSuccess;
  return failures;
}

#endif
