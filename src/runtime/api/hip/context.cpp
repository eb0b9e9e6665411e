// Entry points: contexts. A device has exactly one, so a context is a device's name and the stack a list of devices.
#include <hip/api/context.h>
#include <hip/hip_version.h>

#include <algorithm>
#include <array>

#include "runtime/core/runtime.hpp"

using namespace rukh;
using namespace rukh::runtime;

namespace {

/// Has no destructor, so it lasts through the thread's exit.
class ContextStack {
 public:
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] int top() const { return ordinals_[size_ - 1]; }

  void push(const Device& device) {
    require(size_ < ordinals_.size(), hipErrorOutOfMemory);
    this_thread.device = ordinals_[size_++] = device.ordinal();
  }

  void pop() {
    if (--size_ > 0) this_thread.device = top();
  }

 private:
  std::array<std::uint8_t, 256> ordinals_{};
  std::size_t size_ = 0;
};

constinit thread_local ContextStack contexts;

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
    contexts.push(owner);
    owner.set_flags(flags & hipDeviceScheduleMask);
    *context = context_of(owner);
  });
}

hipError_t hipCtxDestroy(hipCtx_t context) {
  return api_call([&] {
    const int ordinal = device_of(context, hipErrorInvalidValue).ordinal();
    if (!contexts.empty() && contexts.top() == ordinal) contexts.pop();
  });
}

hipError_t hipCtxPushCurrent(hipCtx_t context) {
  return api_call([&] { contexts.push(device_of(context)); });
}

hipError_t hipCtxPopCurrent(hipCtx_t* context) {
  return api_call([&] {
    require(!contexts.empty(), hipErrorInvalidContext);
    if (context) *context = context_of(device_at(contexts.top()));
    contexts.pop();
  });
}

hipError_t hipCtxSetCurrent(hipCtx_t context) {
  return api_call([&] {
    const Device* device = context ? &device_of(context) : nullptr;
    if (!contexts.empty()) contexts.pop();
    if (device) contexts.push(*device);
  });
}

hipError_t hipCtxGetCurrent(hipCtx_t* context) {
  return api_call([&] { deref(context) = context_of(current_device()); });
}

hipError_t hipCtxGetApiVersion(hipCtx_t context, int* version) {
  return api_call([&] {
    if (context) device_of(context);
    deref(version) = HIP_VERSION;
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
