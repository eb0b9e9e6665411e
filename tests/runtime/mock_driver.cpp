// A stand-in for libcuda.so.1 with one GPU, which refuses all PTX. These are the functions that do something.
#include <cstring>

#include "device/nvidia/driver.hpp"

namespace cuda = rukh::device::nvidia;

#pragma GCC visibility push(default)
extern "C" {

int cuDriverGetVersion(int* version) {
  *version = 12000;
  return 0;
}

int cuDeviceGetCount(int* count) {
  *count = 1;
  return 0;
}

int cuDeviceGetAttribute(int* value, cuda::Attribute attribute, int) {
  *value = attribute == cuda::Attribute::capability_major ? 9 : 0;
  return 0;
}

int cuModuleLoadDataEx(void*, const void*, unsigned count, const cuda::JitOption* options, void** values) {
  static constexpr char kLog[] = "ptxas fatal: refused";
  for (unsigned i = 0; i < count; ++i) {
    if (options[i] == cuda::JitOption::error_log) std::memcpy(values[i], kLog, sizeof kLog);
  }
  return 218;  // CUDA_ERROR_INVALID_PTX
}
}
#pragma GCC visibility pop
