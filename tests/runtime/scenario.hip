// Things that need a process of their own. process_test.cpp runs this program with the name of one, and reads what it
// prints.
#include <dirent.h>
#include <dlfcn.h>
#include <hip/hip_runtime.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string_view>

#include "image/image.hpp"

// Clang's own calls of these use other types.
extern "C" void** register_binary(const void*) __asm__("__hipRegisterFatBinary");
extern "C" void register_function(void**, const void*, const char*, const char*, unsigned, void*, void*, void*, void*,
                                  void*) __asm__("__hipRegisterFunction");

namespace {

__global__ void store(int* x) { *x = 1; }

__global__ void print() {
  printf("%d %5.2f|%-4s|%lu %#x %c %hhd %*d %%\n", -3, 1.5, "ab", 1UL << 40, 255, 'z', 257, 4, 7);
}

__global__ void faulty_kernel() {
  if (blockIdx.x == 2 && threadIdx.y == 3) __builtin_trap();
}

void say(hipError_t status) { std::printf("%s\n", hipGetErrorName(status)); }

void check(hipError_t status) {
  if (status == hipSuccess) return;
  say(status);
  std::exit(1);
}

int* pinned_zero() {
  int* x = nullptr;
  check(hipHostMalloc(&x, sizeof *x));
  *x = 0;
  return x;
}

void run_kernel() {
  int* x = nullptr;
  int value = 0;
  check(hipMalloc(&x, sizeof *x));
  store<<<1, 1>>>(x);
  check(hipGetLastError());
  check(hipMemcpy(&value, x, sizeof value, hipMemcpyDeviceToHost));
  check(hipFree(x));
  std::printf("stored %d\n", value);
}

/// Launches twice from an image that `spoil` has changed.
void launch_from(void (*spoil)(rukh::image::Image&)) {
  static rukh::image::Image image{rukh::image::kMagic,
                                  rukh::image::kFormatVersion,
                                  sizeof image,
                                  "gfx1030",
                                  32,
                                  0,
                                  0,
                                  0,
                                  0,
                                  0,
                                  nullptr,
                                  nullptr,
                                  "not PTX"};
  spoil(image);
  const struct {
    unsigned magic;
    unsigned version;
    const void* payload;
    const void* spare;
  } binary{0x48495046, 1, &image, nullptr};
  register_function(register_binary(&binary), &image, "k", "k", 0, nullptr, nullptr, nullptr, nullptr, nullptr);
  for (int i = 0; i < 2; ++i) say(hipLaunchKernel(&image, 1, 1, nullptr));
}

int open_descriptors() {
  DIR* folder = opendir("/proc/self/fd");
  int count = 0;
  while (readdir(folder)) ++count;
  closedir(folder);
  return count;
}

hipError_t (*plugin_launch(void* library))(int*) {
  if (!library) std::exit(2);
  return reinterpret_cast<hipError_t (*)(int*)>(dlsym(library, "plugin_launch"));
}

void reload(const char* path) {
  int* x = pinned_zero();
  int descriptors = 0;
  for (int round = 0; round < 100; ++round) {
    void* library = dlopen(path, RTLD_NOW);
    check(plugin_launch(library)(x));
    dlclose(library);
    if (round == 0) descriptors = open_descriptors();
  }
  std::printf("sum %d, %d more descriptors\n", *x, open_descriptors() - descriptors);
}

void fork_after_use() {
  run_kernel();
  std::fflush(stdout);
  if (fork() == 0) {
    say(hipDeviceSynchronize());
    std::exit(0);
  }
  int status = -1;
  wait(&status);
  std::printf("child's status %d\n", status);
  run_kernel();
}

/// The child, forked before any HIP call, adds to what the parent had stored.
void share_with_child() {
  int channel[2];
  if (pipe(channel) != 0) return;
  hipIpcMemHandle_t handle;
  void* memory = nullptr;
  int values[2]{};
  if (fork() == 0) {
    close(channel[1]);
    if (read(channel[0], &handle, sizeof handle) != sizeof handle) std::exit(1);
    check(hipIpcOpenMemHandle(&memory, handle, hipIpcMemLazyEnablePeerAccess));
    check(hipMemcpy(values, memory, sizeof values, hipMemcpyDeviceToHost));
    check(hipMemsetD32(memory, values[1] + 1, 1));
    check(hipIpcCloseMemHandle(memory));
    std::exit(0);
  }
  check(hipMalloc(&memory, 1 << 16));
  check(hipMemsetD32(memory, 41, 2));
  check(hipIpcGetMemHandle(&handle, memory));
  if (write(channel[1], &handle, sizeof handle) != sizeof handle) return;
  wait(nullptr);
  check(hipMemcpy(values, memory, sizeof values, hipMemcpyDeviceToHost));
  check(hipFree(memory));
  std::printf("%d %d\n", values[0], values[1]);
}

void use_two_devices() {
  int count = 0;
  check(hipGetDeviceCount(&count));
  void* memory[2]{};
  check(hipMalloc(&memory[0], 48 << 20));
  say(hipMalloc(&memory[1], 48 << 20));
  check(hipMemset(memory[0], 9, 4));
  check(hipDeviceSynchronize());
  check(hipSetDevice(1));
  check(hipMalloc(&memory[1], 48 << 20));
  check(hipDeviceEnablePeerAccess(0, 0));
  check(hipMemcpyPeer(memory[1], 1, memory[0], 0, 4));
  std::printf("%d devices, copied %d\n", count, *static_cast<char*>(memory[1]));
}

/// The process's CPU time stands still once the workers have given up polling.
void idle() {
  run_kernel();
  for (int attempt = 0; attempt < 100; ++attempt) {
    const std::clock_t before = std::clock();
    usleep(50'000);
    if (std::clock() - before < CLOCKS_PER_SEC / 2000) return void(std::puts("asleep"));
  }
}

/// Calls HIP from a destructor that runs after everything of the runtime's could have.
struct Late {
  ~Late() {
    if (memory) say(hipFree(memory));
  }
  void* memory = nullptr;
} late __attribute__((init_priority(101)));

}  // namespace

int main(int argc, char** argv) {
  using rukh::image::Image;
  const std::string_view name = argc > 1 ? argv[1] : "";
  if (name == "kernel") run_kernel();
  if (name == "future_image") launch_from([](Image& image) { image.version = 99; });
  if (name == "foreign_image") launch_from([](Image& image) { image.magic = 0; });
  if (name == "future_processor") launch_from([](Image& image) { image.isas = 1U << rukh::image::kIsaCount; });
  if (name == "bad_ptx") launch_from([](Image&) {});
  if (name == "no_ptx") launch_from([](Image& image) { image.ptx = nullptr; });
  if (name == "reload") reload(argv[2]);
  if (name == "idle") idle();
  if (name == "share") share_with_child();
  if (name == "fork") fork_after_use();
  if (name == "two_devices") use_two_devices();
  if (name == "exit") {
    check(hipMalloc(&late.memory, 1 << 16));
    check(plugin_launch(dlopen(argv[2], RTLD_NOW))(pinned_zero()));
  }
  if (name == "exit_in_callback") {
    check(hipLaunchHostFunc(nullptr, [](void*) { std::exit(0); }, nullptr));
    pause();
  }
  if (name == "print") print<<<1, 1>>>();
  if (name == "fault") faulty_kernel<<<4, dim3(2, 4)>>>();
  if (name == "print" || name == "fault") check(hipDeviceSynchronize());
}
