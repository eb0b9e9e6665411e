// A stand-in for libcuda.so.1 of version 525 with a Hopper GPU, which reads no PTX after 8.0 and runs nothing.
#include <cstdlib>
#include <cstring>

#include "runtime/device/nvidia/driver.hpp"

using rukh::device::nvidia::Attribute;
using rukh::device::nvidia::FunctionAttribute;

#pragma GCC visibility push(default)
extern "C" {

int cuDriverGetVersion(int* version) { return *version = 12000, 0; }
int cuDeviceGetCount(int* count) { return *count = 1, 0; }
int cuDeviceTotalMem_v2(std::size_t* bytes, int) { return *bytes = std::size_t{1} << 30, 0; }

int cuDeviceGetAttribute(int* value, Attribute attribute, int) {
  switch (attribute) {
    case Attribute::capability_major: return *value = 9, 0;
    case Attribute::capability_minor: return *value = 0, 0;
    case Attribute::multiprocessors: return *value = 132, 0;
    default: return *value = 1 << 16, 0;
  }
}

int cuFuncGetAttribute(int* value, FunctionAttribute attribute, void*) {
  return *value = attribute == FunctionAttribute::max_threads ? 1024 : 0, 0;
}

int cuMemAlloc_v2(void** memory, std::size_t bytes) { return *memory = std::calloc(bytes, 1), 0; }
int cuMemAllocManaged(void** memory, std::size_t bytes, unsigned) { return cuMemAlloc_v2(memory, bytes); }
int cuMemHostAlloc(void** memory, std::size_t bytes, unsigned) { return cuMemAlloc_v2(memory, bytes); }
int cuMemFree_v2(void* memory) { return std::free(memory), 0; }

int cuModuleLoadDataEx(void*, const char* ptx) {
  constexpr int kUnsupportedVersion = 222;
  return std::strstr(ptx, ".version 8.0") ? 0 : kUnsupportedVersion;
}
}
#pragma GCC visibility pop
