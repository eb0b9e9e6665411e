// Things that need a process of their own. process_test.cpp runs this program with the name of one, and reads what it
// prints.
#include <dirent.h>
#include <dlfcn.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_runtime.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <fstream>
#include <numeric>
#include <string_view>

#include "abi/image.hpp"

// Clang's own calls of these use other types.
extern "C" void** register_binary(const void*) __asm__("__hipRegisterFatBinary");
extern "C" void unregister_binary(void**) __asm__("__hipUnregisterFatBinary");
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
                                  "not PTX",
                                  {}};
  spoil(image);
  const struct {
    unsigned magic;
    unsigned version;
    const void* payload;
    const void* spare;
  } binary{0x48495046, 1, &image, nullptr};
  void** const handle = register_binary(&binary);
  register_function(handle, &image, "k", "k", 0, nullptr, nullptr, nullptr, nullptr, nullptr);
  for (int i = 0; i < 2; ++i) say(hipLaunchKernel(&image, 1, 1, nullptr));
  unregister_binary(handle);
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
  // The worker then meets its first kernel while dlclose holds the loader's lock.
  check(hipLaunchHostFunc(nullptr, [](void*) { usleep(100'000); }, nullptr));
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
  check(hipDeviceSynchronize());
  check(hipIpcGetMemHandle(&handle, memory));
  if (write(channel[1], &handle, sizeof handle) != sizeof handle) return;
  wait(nullptr);
  check(hipMemcpy(values, memory, sizeof values, hipMemcpyDeviceToHost));
  check(hipFree(memory));
  std::printf("%d %d\n", values[0], values[1]);
}

/// The child's stream waits for an event that the parent has recorded behind a held write to memory from a pool. The
/// parent lets that go only once the child has seen that the event is not reached.
void share_pool_and_event() {
  struct {
    int pool;
    hipMemPoolPtrExportData memory;
    hipIpcEventHandle_t event;
  } shared{};
  int channel[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, channel) != 0) return;
  const bool child = fork() == 0;
  close(channel[!child]);
  const int other = channel[child];
  hipMemPool_t pool = nullptr;
  hipEvent_t event = nullptr;
  void* memory = nullptr;
  int* word = pinned_zero();

  // The descriptor travels beside the rest.
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof shared.pool)];
  iovec text{&shared, sizeof shared};
  msghdr message{nullptr, 0, &text, 1, control, sizeof control, 0};
  auto* rights = new (control) cmsghdr{CMSG_LEN(sizeof shared.pool), SOL_SOCKET, SCM_RIGHTS};
  if (child) {
    if (recvmsg(other, &message, MSG_WAITALL) != sizeof shared) std::exit(1);
    std::memcpy(&shared.pool, CMSG_DATA(rights), sizeof shared.pool);
    check(hipMemPoolImportFromShareableHandle(&pool, reinterpret_cast<void*>(long{shared.pool}),
                                              hipMemHandleTypePosixFileDescriptor, 0));
    check(hipMemPoolImportPointer(&memory, pool, &shared.memory));
    check(hipIpcOpenEventHandle(&event, shared.event));
    check(hipStreamWaitEvent(nullptr, event));
    check(hipMemcpyAsync(word, memory, 4, hipMemcpyDeviceToHost));
    say(hipEventQuery(event));
    close(other);
    check(hipFreeAsync(memory, nullptr));
    check(hipEventSynchronize(event));
    check(hipEventDestroy(event));
    std::printf("%d\n", *word);
    return;
  }
  const hipMemPoolProps properties{
      hipMemAllocationTypePinned, hipMemHandleTypePosixFileDescriptor, {hipMemLocationTypeDevice, 0}, nullptr, 0, {}};
  check(hipMemPoolCreate(&pool, &properties));
  check(hipMemPoolExportToShareableHandle(CMSG_DATA(rights), pool, hipMemHandleTypePosixFileDescriptor, 0));
  check(hipMallocFromPoolAsync(&memory, 4, pool, nullptr));
  check(hipMemPoolExportPointer(&shared.memory, memory));
  check(hipEventCreateWithFlags(&event, hipEventInterprocess | hipEventDisableTiming));
  check(hipIpcGetEventHandle(&shared.event, event));
  check(hipStreamWaitValue32(nullptr, word, 1, hipStreamWaitValueEq));
  check(hipMemsetD32Async(memory, 42, 1));
  check(hipEventRecord(event));
  if (sendmsg(other, &message, 0) != sizeof shared || read(other, control, 1) != 0) std::exit(1);
  __atomic_store_n(word, 1, __ATOMIC_RELEASE);
  wait(nullptr);
  check(hipFree(memory));
}

/// In each round, every thread takes the value of the thread at the other end of all grids, and adds 1.
__global__ void mirror(unsigned* values) {
  const auto all = cooperative_groups::this_multi_grid();
  unsigned value = 1000 * all.grid_rank() + all.num_grids();
  for (int round = 0; round < 3; ++round) {
    values[all.thread_rank()] = value;
    all.sync();
    value = values[all.size() - 1 - all.thread_rank()] + 1;
    all.sync();
  }
  values[all.thread_rank()] = value;
}

void launch_on_two_devices() {
  unsigned* values = nullptr;
  check(hipMallocManaged(&values, 2 * 3 * 40 * sizeof *values));
  void* arguments[]{static_cast<void*>(&values)};
  hipLaunchParams launches[2];
  for (int device = 0; device < 2; ++device) {
    launches[device] = {reinterpret_cast<void*>(mirror), 3, 40, arguments, 0, nullptr};
    check(hipSetDevice(device));
    check(hipStreamCreate(&launches[device].stream));
  }
  check(hipLaunchCooperativeKernelMultiDevice(launches, 2, 0));
  std::printf("%u %u %u %u\n", values[0], values[119], values[120], values[239]);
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

void print_bar() {
  int large = -1;
  check(hipDeviceGetAttribute(&large, hipDeviceAttributeIsLargeBar, 0));
  std::printf("large BAR %d\n", large);
}

void use_device_memory_on_host() {
  const int count = 1 << 20;
  int* values = nullptr;
  check(hipMalloc(&values, count * sizeof *values));
  std::fill_n(values, count, 2);
  store<<<1, 1>>>(values + count / 2);
  check(hipDeviceSynchronize());
  std::printf("sum %d\n", std::accumulate(values, values + count, 0));
  check(hipFree(values));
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

/// Leaves too little address space for a worker's stack, or takes that limit away.
void limit_address_space(bool tight) {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit limit{tight ? pages * 4096 + rukh::image::kRunStackBytes / 2 : RLIM_INFINITY, RLIM_INFINITY};
  setrlimit(RLIMIT_AS, &limit);
}

void run_out_of_threads() {
  int* x = pinned_zero();
  const auto count = [x] { return hipLaunchHostFunc(nullptr, [](void* data) { ++*static_cast<int*>(data); }, x); };
  limit_address_space(true);
  say(count());
  limit_address_space(false);
  say(count());
  check(hipDeviceSynchronize());

  // One worker has to do for streams that would each take a thread.
  limit_address_space(true);
  for (int i = 0; i < 8; ++i) {
    hipStream_t stream = nullptr;
    check(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    check(hipLaunchHostFunc(stream, [](void* data) { usleep(1000), ++*static_cast<int*>(data); }, x));
  }
  check(hipDeviceSynchronize());
  limit_address_space(false);
  std::printf("counted %d\n", *x);
}

void await_own_signal() {
  run_kernel();
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  kill(getpid(), SIGTERM);
  int number = 0;
  sigwait(&signals, &number);
  std::printf("signal %d\n", number);
}

void fault_with_one_shot_handler() {
  struct sigaction action{};
  action.sa_handler = [](int) { dprintf(STDOUT_FILENO, "handled\n"); };
  action.sa_flags = SA_RESETHAND;
  sigaction(SIGSEGV, &action, nullptr);
  run_kernel();
  int* volatile nowhere = reinterpret_cast<int*>(64);
  *nowhere = 1;
}

void print_choice_with_traps() {
  feenableexcept(FE_INVALID);
  std::fesetround(FE_UPWARD);
  int ordinal = -1;
  int count = 0;
  check(hipGetDevice(&ordinal));
  check(hipGetDeviceCount(&count));
  std::printf("device %d of %d, traps %s\n", ordinal, count,
              fegetexcept() == FE_INVALID && std::fegetround() == FE_UPWARD ? "kept" : "lost");
}

void use_managed_memory_on_host() {
  int concurrent = -1;
  int* small = nullptr;
  int* managed = nullptr;
  check(hipDeviceGetAttribute(&concurrent, hipDeviceAttributeConcurrentManagedAccess, 0));
  check(hipMalloc(&small, sizeof *small));
  check(hipMallocManaged(&managed, sizeof *managed));
  *small = *managed = concurrent;
  std::printf("concurrent %d\n", *small);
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
  if (name == "choice") print_choice_with_traps();
  if (name == "managed") use_managed_memory_on_host();
  if (name == "reload") reload(argv[2]);
  if (name == "idle") idle();
  if (name == "share") share_with_child();
  if (name == "share_pool") share_pool_and_event();
  if (name == "fork") fork_after_use();
  if (name == "no_threads") run_out_of_threads();
  if (name == "own_signal") await_own_signal();
  if (name == "one_shot") fault_with_one_shot_handler();
  if (name == "multi_grid") launch_on_two_devices();
  if (name == "two_devices") use_two_devices();
  if (name == "bar" || name == "large_bar") print_bar();
  if (name == "large_bar") use_device_memory_on_host();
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
