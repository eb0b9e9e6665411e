// `rukh info`: the devices that a HIP program would see here, and the settings that choose them.
#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstdlib>

#include "runtime/library.hpp"
#include "support/processor.hpp"
#include "tools/commands.hpp"

namespace rukh::tools {
namespace {

void print_setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  if (value && *value) {
    std::printf("  %-21s%s\n", name, value);
  } else {
    std::printf("  %-21sunset: %s\n", name, otherwise);
  }
}

bool print_device(int ordinal) {
  hipDeviceProp_t properties;
  library::DeviceInfo device{};
  if (hipGetDeviceProperties(&properties, ordinal) != hipSuccess || library::describe_device(ordinal, device) != 0)
    return false;

  std::printf("\nDevice %d: %s\n", ordinal, properties.name);
  if (device.kind == library::DeviceKind::cpu) {
    std::printf("  %-18scpu, x86-64-v%d\n", "kind", processor().level());
    std::printf("  %-18s%d\n", "workers", device.multiprocessors);
    std::printf("  %-18s32 and 64\n", "wave sizes");
  } else {
    std::printf("  %-18snvidia, compute capability %d.%d\n", "kind", device.compute_capability / 10,
                device.compute_capability % 10);
    std::printf("  %-18s%d\n", "multiprocessors", device.multiprocessors);
    std::printf("  %-18s32\n", "wave sizes");
  }
  std::printf("  %-18s%s\n", "seen as", properties.gcnArchName);
  std::printf("  %-18s%.2f GiB\n", "memory", static_cast<double>(properties.totalGlobalMem) / (1 << 30));
  return true;
}

}  // namespace

int info() {
  std::printf("Rukh %s, with the interface of HIP %d.%d\n\nSettings\n", RUKH_VERSION, HIP_VERSION_MAJOR,
              HIP_VERSION_MINOR);
  print_setting("RUKH_DEVICE", "nvidia if there is such a GPU and the program can run on it, else cpu");
  print_setting("RUKH_THREADS", "the cores that the affinity mask and the cgroup allow");
  print_setting("RUKH_ARCH", "gfx1030, unless the program's kernels were built for another GPU");
  print_setting("RUKH_CPU_DEVICES", "1");
  print_setting("RUKH_CPU_MEMORY", "half of the RAM or of the cgroup's limit");
  print_setting("RUKH_LARGE_BAR", "0");
  print_setting("ROCR_VISIBLE_DEVICES", "all");
  print_setting("HIP_VISIBLE_DEVICES", "as CUDA_VISIBLE_DEVICES says");
  print_setting("CUDA_VISIBLE_DEVICES", "all");
  print_setting("RUKH_CHECK", "every kind of finding but leak and lock-step, in a program built with --rukh-check");
  print_setting("RUKH_TRACE", "no trace");
  std::fflush(stdout);

  int count = 0;
  if (hipGetDeviceCount(&count) != hipSuccess) return EXIT_FAILURE;  // the runtime has said why
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    if (!print_device(ordinal)) return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}

}  // namespace rukh::tools
