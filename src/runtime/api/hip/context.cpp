// Entry points: contexts. A device has exactly one, so a context is another name for a device.
#include <hip/api/context.h>
#include <hip/hip_version.h>

#include <algorithm>

#include "runtime/api/hip/call.hpp"

using namespace rukh;
using namespace rukh::runtime;

namespace {

hipCtx_t context_of(Device& device) { return reinterpret_cast<hipCtx_t>(&device); }

Device& device_of(hipCtx_t context, hipError_t otherwise = hipErrorInvalidContext) {
  const auto found = std::ranges::find(devices(), context, [](const auto& device) { return context_of(*device); });
  require(found != devices().end(), otherwise);
  return **found;
}

}  // namespace

hipError_t hipCtxCreate(hipCtx_t* context, unsigned int flags, hipDevice_t device) {
  return api_call([&] {
    require(context && device >= 0 && device < std::ssize(devices()));
    Device& owner = device_at(device);
    this_thread.push_context(device);
    owner.set_flags(flags & hipDeviceScheduleMask);
    *context = context_of(owner);
  });
}

hipError_t hipCtxDestroy(hipCtx_t context) {
  return api_call([&] {
    const int ordinal = device_of(context, hipErrorInvalidValue).ordinal();
    if (this_thread.top_context() == ordinal) this_thread.pop_context();
  });
}

hipError_t hipCtxPushCurrent(hipCtx_t context) {
  return api_call([&] { this_thread.push_context(device_of(context).ordinal()); });
}

hipError_t hipCtxPopCurrent(hipCtx_t* context) {
  return api_call([&] {
    const std::optional<int> top = this_thread.top_context();
    require(top.has_value(), hipErrorInvalidContext);
    if (context) *context = context_of(device_at(*top));
    this_thread.pop_context();
  });
}

hipError_t hipCtxSetCurrent(hipCtx_t context) {
  return api_call([&] {
    const Device* device = context ? &device_of(context) : nullptr;
    this_thread.pop_context();
    if (device) this_thread.push_context(device->ordinal());
  });
}

hipError_t hipCtxGetCurrent(hipCtx_t* context) {
  return api_call([&] { deref(context) = context_of(current_device()); });
}

hipError_t hipCtxGetApiVersion(hipCtx_t context, unsigned int* version) {
  return api_call([&] {
    if (context) device_of(context);
    deref(version) = rocm().hip_version;
  });
}

hipError_t hipCtxEnablePeerAccess(hipCtx_t context, unsigned int flags) {
  return api_call([&] {
    require(flags == 0);
    current_device().reach(device_of(context), true);
  });
}

hipError_t hipCtxDisablePeerAccess(hipCtx_t context) {
  return api_call([&] { current_device().reach(device_of(context), false); });
}

hipError_t hipCtxGetDevice(hipDevice_t* device) { return hipGetDevice(device); }

hipError_t hipCtxGetFlags(unsigned int* flags) { return hipGetDeviceFlags(flags); }

hipError_t hipCtxSynchronize() { return hipDeviceSynchronize(); }

hipError_t hipCtxGetCacheConfig(hipFuncCache_t* config) { return hipDeviceGetCacheConfig(config); }

hipError_t hipCtxSetCacheConfig(hipFuncCache_t config) { return hipDeviceSetCacheConfig(config); }

hipError_t hipCtxGetSharedMemConfig(hipSharedMemConfig* config) { return hipDeviceGetSharedMemConfig(config); }

hipError_t hipCtxSetSharedMemConfig(hipSharedMemConfig config) { return hipDeviceSetSharedMemConfig(config); }

// The primary context lives as long as the process, as in ROCm, so there are no references to count.

hipError_t hipDevicePrimaryCtxRetain(hipCtx_t* context, hipDevice_t device) {
  return api_call([&] { deref(context) = context_of(device_at(device)); });
}

hipError_t hipDevicePrimaryCtxRelease(hipDevice_t device) {
  return api_call([&] { device_at(device); });
}

hipError_t hipDevicePrimaryCtxReset(hipDevice_t device) {
  return api_call([&] { device_at(device).reset(); });
}

hipError_t hipDevicePrimaryCtxGetState(hipDevice_t device, unsigned int* flags, int* active) {
  return api_call([&] {
    device_at(device);
    if (flags) *flags = 0;
    if (active) *active = 1;
  });
}

hipError_t hipDevicePrimaryCtxSetFlags(hipDevice_t device, unsigned int) {
  return api_call([&] {
    device_at(device);
    fail(hipErrorContextAlreadyInUse);
  });
}
