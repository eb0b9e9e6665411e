// Finds the driver's functions, and turns its results into HIP's.
#include "runtime/device/nvidia/driver.hpp"

#include <dlfcn.h>

#include <cstdio>

#include "runtime/device/error.hpp"
#include "runtime/device/first_fault.hpp"

namespace rukh::device::nvidia {

std::string open_driver() {
  const DefaultArithmetic arithmetic;
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library) return std::string("NVIDIA's driver could not be loaded (") + dlerror() + ")";

  // PTX 8.0 came with CUDA 12.0, in driver 525.
  const std::string too_old = "NVIDIA's driver is older than version 525";
#define RUKH_FIND(name, suffix, ...)                                                      \
  name.address = reinterpret_cast<decltype(name.address)>(dlsym(library, #name #suffix)); \
  if (!name.address) return too_old + " (it has no " #name #suffix ")";
  RUKH_CUDA_FUNCTIONS(RUKH_FIND)
#undef RUKH_FIND

  if (const Result result = cuInit(0); result != kSuccess) {
    return std::string("NVIDIA's driver did not start (") + describe(result) + ")";
  }
  int version = 0;
  cuDriverGetVersion(&version);
  return version < 12000 ? too_old : "";
}

const char* describe(Result result) {
  const char* text = nullptr;
  cuGetErrorString(result, &text);
  return text ? text : "unknown error";
}

void raise(Result result) {
  if (result == kIllegalAddress || result == kAssert || (result >= kHardwareStackError && result <= kLaunchFailed)) {
    std::fflush(stdout);
    note_fault(result == kIllegalAddress ? hipErrorIllegalAddress : hipErrorLaunchFailure,
               std::string("a kernel failed on the NVIDIA GPU: ") + describe(result) +
                   ". If it recurses or uses alloca, raise hipLimitStackSize. To see which kernel it was, run the "
                   "program with RUKH_DEVICE=cpu.");
    fail(first_fault);
  }
  if (result == kUnavailable) {
    report(
        "another process has the NVIDIA GPU to itself. Choose another with HIP_VISIBLE_DEVICES, or set "
        "RUKH_DEVICE=cpu.");
    fail(hipErrorInvalidDevice);
  }
  for (const hipError_t same :
       {hipErrorInvalidValue, hipErrorOutOfMemory, hipErrorDeinitialized, hipErrorInvalidDevice, hipErrorInvalidContext,
        hipErrorMapFailed, hipErrorUnsupportedLimit, hipErrorPeerAccessUnsupported, hipErrorInvalidHandle,
        hipErrorNotFound, hipErrorLaunchOutOfResources, hipErrorLaunchTimeOut, hipErrorHostMemoryAlreadyRegistered,
        hipErrorHostMemoryNotRegistered, hipErrorCooperativeLaunchTooLarge, hipErrorNotSupported}) {
    if (static_cast<int>(result) == same) fail(same);
  }
  report("NVIDIA's driver failed with error %d: %s.", result, describe(result));
  fail(hipErrorUnknown);
}

}  // namespace rukh::device::nvidia
