// Other people's Linux: control groups, PID namespaces, few descriptors, and processors of any maker.
#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "runtime/fresh_process.hpp"
#include "support/processor.hpp"

namespace {

namespace fs = std::filesystem;

const Environment* pretended_files = nullptr;
pid_t pretended_pid = 0;

void expect_limits(const Environment& files, int workers, std::size_t megabytes) {
  in_fresh_process({{"RUKH_THREADS", ""}, {"RUKH_CPU_MEMORY", ""}}, [&] {
    pretended_files = &files;
    hipDeviceProp_t device;
    ASSERT_OK(hipGetDeviceProperties(&device, 0));
    if (workers != 0) EXPECT_EQ(device.multiProcessorCount, workers);
    EXPECT_EQ(device.totalGlobalMem >> 20, megabytes);
  });
}

TEST(ControlGroups, OfVersion1LimitTheDevice) {
  // A parent's limit is the tighter.
  expect_limits({{"/proc/self/cgroup", "4:memory:/jobs/7\n2:cpuacct,cpu:/jobs/7\n1:cpuset:/\n0::/\n"},
                 {"/proc/self/mountinfo",
                  "9 1 0:8 / /cgroup/processor rw shared:4 - cgroup cgroup rw,cpuacct,cpu\n"
                  "8 1 0:7 / /cgroup/ram rw - cgroup none rw,memory\n"
                  "7 1 0:6 / /cgroup/set rw - cgroup none rw,cpuset\n"},
                 {"/cgroup/processor/jobs/7/cpu.cfs_quota_us", "-1\n"},
                 {"/cgroup/processor/jobs/7/cpu.cfs_period_us", "100000\n"},
                 {"/cgroup/processor/jobs/cpu.cfs_quota_us", "20000\n"},
                 {"/cgroup/processor/jobs/cpu.cfs_period_us", "50000\n"},
                 {"/cgroup/ram/jobs/7/memory.limit_in_bytes", "9223372036854771712\n"},
                 {"/cgroup/ram/jobs/memory.limit_in_bytes", "268435456\n"}},
                1, 128);
  // A container sees only its own part of the tree.
  expect_limits({{"/proc/self/cgroup", "4:memory:/docker/ab/inner\n"},
                 {"/proc/self/mountinfo", "8 1 0:7 /docker/ab /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"},
                 {"/sys/fs/cgroup/memory/inner/memory.limit_in_bytes", "134217728\n"}},
                0, 64);
}

TEST(ControlGroups, OfVersion2LimitTheDevice) {
  expect_limits({{"/proc/self/cgroup", "0::/a/b\n"},
                 {"/proc/self/mountinfo", "8 1 0:7 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n"},
                 {"/sys/fs/cgroup/a/b/cpu.max", "max 100000\n"},
                 {"/sys/fs/cgroup/a/cpu.max", "50000 100000\n"},
                 {"/sys/fs/cgroup/a/b/memory.max", "134217728\n"}},
                1, 64);
}

// 64 workers report room for 1,024 blocks, which is also what any launch gets before it stalls.
TEST(Workers, RunMoreWaitingBlocksThanTheyReportRoomFor) {
  const std::string errors = in_fresh_process({{"RUKH_THREADS", "64"}}, [] {
    const Buffer arrivals(std::vector{0U});
    ASSERT_OK(launch(meet, 1100, 64, nullptr, arrivals.data()));
    EXPECT_EQ(arrivals.read()[0], 1100U);
  });
  EXPECT_EQ(errors, "");
}

TEST(Processor, HasTheLevelThatLinuxReports) {
  std::ifstream info("/proc/cpuinfo");
  const std::set<std::string> words{std::istream_iterator<std::string>(info), {}};
  const auto has = [&](const std::set<std::string>& flags) { return std::ranges::includes(words, flags); };
  const int level = !has({"avx2", "bmi1", "bmi2", "f16c", "fma", "abm", "movbe"})      ? 2
                    : has({"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"}) ? 4
                                                                                       : 3;
  rukh::Processor processor = rukh::processor();
  EXPECT_EQ(processor.level(), level);
  processor.saved_state = 3;  // a system that does not save the wide registers
  EXPECT_EQ(processor.level(), 2);
}

struct Pipe {
  Pipe() { EXPECT_EQ(pipe(ends), 0); }
  template <class T>
  void send(const T& value) const {
    EXPECT_EQ(write(ends[1], &value, sizeof value), sizeof value);
  }
  template <class T>
  T receive() const {
    T value{};
    EXPECT_EQ(::read(ends[0], &value, sizeof value), sizeof value);
    return value;
  }

  int ends[2]{};
};

void limit_descriptors() {
  const rlimit few{40, 40};
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &few), 0);
}

/// Of all the files in memory that the process holds.
long shared_kilobytes() {
  long total = 0;
  for (const fs::path& entry : fs::directory_iterator("/proc/self/fd")) {
    struct stat status{};
    if (fs::read_symlink(entry).native().starts_with("/memfd:") && stat(entry.c_str(), &status) == 0)
      total += status.st_blocks / 2;
  }
  return total;
}

// Both processes are number 1, as the first in a PID namespace is.
TEST(Sharing, NeedsNeitherDescriptorsNorProcessNumbers) {
  in_fresh_process({}, [] {
    constexpr int kCount = 100;
    const Pipe there;
    const Pipe back;
    pretended_pid = 1;
    limit_descriptors();
    std::vector<void*> memory(kCount);
    hipEvent_t event = nullptr;
    if (fork() == 0) {
      alarm(60);
      hipIpcMemHandle_t handle;
      for (void*& each : memory) {
        handle = there.receive<hipIpcMemHandle_t>();
        EXPECT_OK(hipIpcOpenMemHandle(&each, handle, hipIpcMemLazyEnablePeerAccess));
        EXPECT_OK(hipIpcOpenEventHandle(&event, there.receive<hipIpcEventHandle_t>()));
      }
      back.send('o');
      there.receive<char>();  // the exporter has freed them, but they last while they are open
      for (int i = 0; i < kCount; ++i) {
        EXPECT_EQ(read(static_cast<int*>(memory[i]), 1)[0], i);
        EXPECT_OK(hipIpcCloseMemHandle(memory[i]));
      }
      EXPECT_EQ(hipIpcOpenMemHandle(memory.data(), handle, hipIpcMemLazyEnablePeerAccess), hipErrorInvalidValue);
      std::fflush(stdout);
      std::_Exit(testing::Test::HasFailure());
    }
    for (int i = 0; i < kCount; ++i) {
      hipIpcMemHandle_t handle;
      hipIpcEventHandle_t event_handle;
      ASSERT_OK(hipMalloc(&memory[i], 64 << 10));
      *static_cast<int*>(memory[i]) = i;
      ASSERT_OK(hipIpcGetMemHandle(&handle, memory[i]));
      ASSERT_OK(hipEventCreateWithFlags(&event, hipEventInterprocess | hipEventDisableTiming));
      ASSERT_OK(hipIpcGetEventHandle(&event_handle, event));
      there.send(handle);
      there.send(event_handle);
    }
    back.receive<char>();
    for (void* each : memory) ASSERT_OK(hipFree(each));
    there.send('f');
    int status = -1;
    wait(&status);
    EXPECT_EQ(status, 0);
    EXPECT_LE(shared_kilobytes(), 8 * kCount);  // the events
  });
}

TEST(Sharing, StorageNeedsNoDescriptorsAndOutlivesItsExporter) {
  in_fresh_process({}, [] {
    constexpr std::size_t kBytes = 4096;
    constexpr hipMemAllocationHandleType kType = hipMemHandleTypePosixFileDescriptor;
    const hipMemAccessDesc access{{hipMemLocationTypeDevice, 0}, hipMemAccessFlagsProtReadWrite};
    limit_descriptors();
    void* range = nullptr;
    ASSERT_OK(hipMemAddressReserve(&range, kBytes, 0, nullptr, 0));
    const auto exchange = [&](hipMemGenericAllocationHandle_t storage, int value) {
      EXPECT_OK(hipMemMap(range, kBytes, 0, storage, 0));
      EXPECT_OK(hipMemSetAccess(range, kBytes, &access, 1));
      std::swap(value, *static_cast<int*>(range));
      EXPECT_OK(hipMemUnmap(range, kBytes));
      return value;
    };
    std::vector<hipMemGenericAllocationHandle_t> all(200);
    for (int i = 0; i < 200; ++i) {
      const hipMemAllocationProp properties{
          hipMemAllocationTypePinned, i % 2 ? kType : hipMemHandleTypeNone, access.location, nullptr, {}};
      ASSERT_OK(hipMemCreate(&all[i], kBytes, &properties, 0));
      EXPECT_EQ(exchange(all[i], i), 0);
      if (i % 2 == 0) continue;
      int descriptor = -1;
      ASSERT_OK(hipMemExportToShareableHandle(&descriptor, all[i], kType, 0));
      ASSERT_OK(hipMemRelease(all[i]));
      ASSERT_OK(hipMemImportFromShareableHandle(&all[i], &descriptor, kType));
      close(descriptor);
    }
    for (int i = 0; i < 200; ++i) EXPECT_EQ(exchange(all[i], 0), i);
    for (int i = 2; i < 200; ++i) ASSERT_OK(hipMemRelease(all[i]));
    EXPECT_LE(shared_kilobytes(), 12);
  });
}

TEST(Sharing, AFreedSmallAllocationDoesNotPassOnItsHandle) {
  in_fresh_process({}, [] {
    std::set<std::string> handles;
    for (int round = 0; round < 3; ++round) {
      const Buffer x(iota(4));
      hipIpcMemHandle_t handle;
      ASSERT_OK(hipIpcGetMemHandle(&handle, x.data()));
      EXPECT_TRUE(handles.emplace(handle.reserved, sizeof handle.reserved).second);
    }
  });
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" pid_t getpid() noexcept { return pretended_pid ? pretended_pid : static_cast<pid_t>(syscall(SYS_getpid)); }

// C++ streams open their files with this.
extern "C" std::FILE* fopen64(const char* path, const char* mode) {
  if (!pretended_files) return reinterpret_cast<decltype(&fopen64)>(dlsym(RTLD_NEXT, "fopen64"))(path, mode);
  const auto found = pretended_files->find(path);
  if (found == pretended_files->end()) return nullptr;
  std::FILE* file = std::tmpfile();
  if (file && (std::fputs(found->second.c_str(), file) < 0 || std::fseek(file, 0, SEEK_SET) != 0)) std::abort();
  return file;
}
#pragma GCC visibility pop
