// A stand-in for libcuda.so.1 which refuses all PTX. These are the functions that do something. MOCK_GPUS has a letter
// for each GPU: 'o' for an ordinary one, which is the default, 'w' for one under WSL, 'f' for one that is full, 'x' for
// one that another process has to itself, and 'j' for one whose driver lacks its compiler.
#include <cfenv>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "runtime/device/nvidia/driver.hpp"

namespace cuda = rukh::device::nvidia;

namespace {

std::string_view gpus() {
  const char* letters = std::getenv("MOCK_GPUS");
  return letters ? letters : "o";
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int cuDriverGetVersion(int* version) {
  *version = 12000;
  return 0;
}

int cuDeviceGetCount(int* count) {
  *count = static_cast<int>(gpus().size());
  return 0;
}

int cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return 0;
}

int cuDeviceTotalMem_v2(std::size_t* bytes, int) {
  *bytes = 1 << 30;
  return 0;
}

int cuDeviceGetAttribute(int* value, cuda::Attribute attribute, int device) {
  *value = attribute == cuda::Attribute::capability_major ? 9 : 0;
  if (attribute == cuda::Attribute::compute_mode && gpus()[device] == 'x') *value = 3;
  if (attribute == cuda::Attribute::concurrent_managed_access) *value = gpus()[device] != 'w';
  return 0;
}

int cuDevicePrimaryCtxRetain(void*, int device) {
  if (fegetexcept() != 0 || std::fegetround() != FE_TONEAREST) std::abort();
  return gpus()[device] == 'x' ? cuda::kUnavailable : gpus()[device] == 'f' ? 2 : 0;
}

int cuMemHostAlloc(void** memory, std::size_t bytes, unsigned) {
  static void* last;  // the runtime keeps it to the end
  *memory = last = std::malloc(bytes);
  return last ? 0 : 2;
}

int cuModuleLoadDataEx(void*, const void*, unsigned count, const cuda::JitOption* options, void** values) {
  static constexpr char kLog[] = "ptxas fatal: refused";
  for (unsigned i = 0; i < count; ++i) {
    if (options[i] == cuda::JitOption::error_log) std::memcpy(values[i], kLog, sizeof kLog);
  }
  return gpus() == "j" ? cuda::kNoCompiler : 218;  // CUDA_ERROR_INVALID_PTX
}
}
#pragma GCC visibility pop
