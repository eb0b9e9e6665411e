// Entry points: devices, their settings and their peers.
#include <dlfcn.h>
#include <hip/api/additions.h>
#include <hip/api/device.h>
#include <hip/hip_deprecated.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>

#include "runtime/api/hip/call.hpp"
#include "runtime/core/properties.hpp"
#include "runtime/core/stream.hpp"

using namespace rukh;
using namespace rukh::runtime;

namespace {

template <class Properties>
int choose_device(const Properties& wanted) {
  return best_device(wanted.totalGlobalMem, wanted.multiProcessorCount, wanted.clockRate, wanted.l2CacheSize).ordinal();
}

hipDeviceProp_tR0000 as_hip_5(const hipDeviceProp_t& now) {
  hipDeviceProp_tR0000 old{};
#define RUKH_KEEP(field) std::memcpy(&old.field, &now.field, sizeof old.field)
  RUKH_KEEP(name), RUKH_KEEP(gcnArchName), RUKH_KEEP(major), RUKH_KEEP(minor), RUKH_KEEP(arch), RUKH_KEEP(warpSize);
  RUKH_KEEP(totalGlobalMem), RUKH_KEEP(totalConstMem), RUKH_KEEP(sharedMemPerBlock), RUKH_KEEP(regsPerBlock);
  RUKH_KEEP(maxThreadsPerBlock), RUKH_KEEP(maxThreadsDim), RUKH_KEEP(maxGridSize), RUKH_KEEP(multiProcessorCount);
  RUKH_KEEP(maxThreadsPerMultiProcessor), RUKH_KEEP(maxSharedMemoryPerMultiProcessor), RUKH_KEEP(l2CacheSize);
  RUKH_KEEP(clockRate), RUKH_KEEP(clockInstructionRate), RUKH_KEEP(memoryClockRate), RUKH_KEEP(memoryBusWidth);
  RUKH_KEEP(pciDomainID), RUKH_KEEP(pciBusID), RUKH_KEEP(pciDeviceID), RUKH_KEEP(memPitch), RUKH_KEEP(isLargeBar);
  RUKH_KEEP(maxTexture1DLinear), RUKH_KEEP(maxTexture1D), RUKH_KEEP(maxTexture2D), RUKH_KEEP(maxTexture3D);
  RUKH_KEEP(textureAlignment), RUKH_KEEP(texturePitchAlignment), RUKH_KEEP(concurrentKernels);
  RUKH_KEEP(cooperativeLaunch), RUKH_KEEP(canMapHostMemory), RUKH_KEEP(managedMemory);
  RUKH_KEEP(directManagedMemAccessFromHost), RUKH_KEEP(concurrentManagedAccess), RUKH_KEEP(pageableMemoryAccess);
  RUKH_KEEP(pageableMemoryAccessUsesHostPageTables);
  RUKH_KEEP(cooperativeMultiDeviceLaunch), RUKH_KEEP(cooperativeMultiDeviceUnmatchedFunc);
  RUKH_KEEP(cooperativeMultiDeviceUnmatchedGridDim), RUKH_KEEP(cooperativeMultiDeviceUnmatchedBlockDim);
  RUKH_KEEP(cooperativeMultiDeviceUnmatchedSharedMem);
#undef RUKH_KEEP
  return old;
}

void check_limit(hipLimit_t limit) {
  require(static_cast<int>(limit) <= (rocm().knows_hip_7_values ? hipExtLimitScratchCurrent : hipLimitMallocHeapSize));
  require(limit == hipLimitStackSize || limit == hipLimitMallocHeapSize, hipErrorUnsupportedLimit);
}

/// Of this very front, though another may come first in the process.
void* own_function(const char* name) {
  Dl_info library{};
  dladdr(&front, &library);
  void* self = dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD);
  void* function = dlsym(self, name);
  dlclose(self);
  return function;
}

/// In both kinds of result, 0 means that the symbol was found, and 1 that it was not.
template <class Result>
void look_up(const char* symbol, void** function, int version, bool prefers_twin, Result* result) {
  require(symbol && *symbol && function);
  std::string name = symbol;
  if (version >= 600 && (name == "hipGetDeviceProperties" || name == "hipChooseDevice")) name += "R0600";
  *function = nullptr;
  if (name.starts_with("hip") || name.starts_with("__hip")) {
    if (prefers_twin) *function = own_function((name + "_spt").c_str());
    if (!*function) *function = own_function(name.c_str());
  }
  if (result) *result = static_cast<Result>(*function == nullptr);
  require(*function != nullptr);
}

/// For calls that succeed even where there is no device.
hipError_t report_version(int* version) {
  if (version) *version = rocm().hip_version;
  return returning(version ? hipSuccess : hipErrorInvalidValue);
}

}  // namespace

hipError_t hipInit(unsigned int flags) {
  return api_call([&] { require(flags == 0); });
}

hipError_t hipDriverGetVersion(int* version) { return report_version(version); }

hipError_t hipRuntimeGetVersion(int* version) { return report_version(version); }

hipError_t hipGetProcAddress(const char* symbol, void** function, int version, uint64_t,
                             hipDriverProcAddressQueryResult* result) {
  return api_call([&] { look_up(symbol, function, version, false, result); });
}

hipError_t hipGetProcAddress_spt(const char* symbol, void** function, int version, uint64_t flags,
                                 hipDriverProcAddressQueryResult* result) {
  return api_call([&] { look_up(symbol, function, version, flags != hipEnableLegacyStream, result); });
}

hipError_t hipGetDriverEntryPoint(const char* symbol, void** function, unsigned long long flags,
                                  hipDriverEntryPointQueryResult* result) {
  return api_call([&] {
    require(flags <= hipEnablePerThreadDefaultStream);
    look_up(symbol, function, 600, flags == hipEnablePerThreadDefaultStream, result);
  });
}

hipError_t hipGetDriverEntryPoint_spt(const char* symbol, void** function, unsigned long long flags,
                                      hipDriverEntryPointQueryResult* result) {
  return hipGetDriverEntryPoint(symbol, function, flags == hipEnableDefault ? hipEnablePerThreadDefaultStream : flags,
                                result);
}

hipError_t hipGetDeviceCount(int* count) {
  if (count) *count = 0;
  return api_call([&] { deref(count) = static_cast<int>(devices().size()); });
}

hipError_t hipGetDevice(int* device) {
  return api_call([&] { deref(device) = current_device().ordinal(); });
}

hipError_t hipSetDevice(int device) {
  return api_call([&] { this_thread.device = device_at(device).ordinal(); });
}

hipError_t hipSetValidDevices(int* devices, int count) {
  return api_call([&] {
    require(count >= 0 && count <= std::ssize(rukh::runtime::devices()) && (devices || count == 0));
    for (int i = 0; i < count; ++i) device_at(devices[i]);
    if (count > 0) this_thread.device = devices[0];
  });
}

hipError_t hipChooseDeviceR0600(int* device, const hipDeviceProp_tR0600* properties) {
  return api_call([&] { deref(device) = choose_device(deref(properties)); });
}

hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  return api_call([&] {
    require(device != nullptr);
    *device = device_at(ordinal).ordinal();
  });
}

hipError_t hipDeviceGetByPCIBusId(int* device, const char* bus_id) {
  return api_call([&] {
    require(device && bus_id);
    unsigned domain = 0;
    unsigned bus = 0;
    unsigned slot = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): eight digits cannot overflow
    require(std::sscanf(bus_id, "%8x:%8x:%8x", &domain, &bus, &slot) == 3);
    const auto found = std::ranges::find_if(devices(), [&](const auto& candidate) {
      const device::Description& d = candidate->description();
      return d.pci_domain == int(domain) && d.pci_bus == int(bus) && d.pci_device == int(slot);
    });
    require(found != devices().end());
    *device = (*found)->ordinal();
  });
}

hipError_t hipDeviceSynchronize() {
  return api_call([&] { wait_for(current_device()); });
}

hipError_t hipDeviceReset() {
  return api_call([&] { current_device().reset(); });
}

hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600* properties, int device) {
  return api_call([&] {
    require(properties != nullptr);
    *properties = properties_of(device_at(device));
  });
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  return api_call([&] {
    require(value != nullptr);
    const Device& asked = device_at(device);
    // These two are addresses, of registers that neither device has.
    if (attribute == hipDeviceAttributeHdpMemFlushCntl || attribute == hipDeviceAttributeHdpRegFlushCntl) {
      std::memset(value, 0, sizeof(void*));
    } else {
      *value = attribute_of(asked, attribute);
    }
  });
}

hipError_t hipDeviceComputeCapability(int* major, int* minor, hipDevice_t device) {
  return api_call([&] {
    const hipDeviceProp_t properties = properties_of(device_at(device));
    require(major && minor);
    *major = properties.major;
    *minor = properties.minor;
  });
}

hipError_t hipDeviceGetName(char* name, int length, hipDevice_t device) {
  return api_call([&] {
    const std::string& text = device_at(device).description().name;
    require(name && length > 0);
    std::snprintf(name, length, "%s", text.c_str());
  });
}

hipError_t hipDeviceGetPCIBusId(char* bus_id, int length, int device) {
  return api_call([&] {
    const device::Description& d = device_at(device).description();
    require(bus_id && length > 0);
    require(std::snprintf(bus_id, length, "%04x:%02x:%02x.0", d.pci_domain, d.pci_bus, d.pci_device) < length);
  });
}

hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device) {
  return api_call([&] { deref(uuid) = properties_of(device_at(device)).uuid; });
}

hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device) {
  return api_call([&] { deref(bytes) = device_at(device).description().memory_bytes; });
}

hipError_t hipGetDeviceFlags(unsigned int* flags) {
  return api_call([&] { deref(flags) = current_device().flags(); });
}

hipError_t hipSetDeviceFlags(unsigned int flags) {
  return api_call([&] {
    const unsigned schedule = flags & hipDeviceScheduleMask;
    require((flags & ~(hipDeviceScheduleMask | hipDeviceMapHost | hipDeviceLmemResizeToMax)) == 0 &&
            std::popcount(schedule) <= 1);
    current_device().set_flags(schedule);
  });
}

hipError_t hipDeviceGetLimit(size_t* value, hipLimit_t limit) {
  return api_call([&] {
    require(value != nullptr);
    check_limit(limit);
    *value = limit == hipLimitStackSize ? current_device().stack_limit() : current_device().heap_limit();
  });
}

hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value) {
  return api_call([&] {
    check_limit(limit);
    limit == hipLimitStackSize ? current_device().set_stack_limit(value) : current_device().set_heap_limit(value);
  });
}

// As on AMD GPUs, caches and shared memory have one configuration, and a preference for another is only checked.

hipError_t hipDeviceGetCacheConfig(hipFuncCache_t* config) {
  return api_call([&] { deref(config) = hipFuncCachePreferNone; });
}

// ROCm takes any value here, though not for a function.
hipError_t hipDeviceSetCacheConfig(hipFuncCache_t /*config*/) {
  return api_call([] { capture::forbid_in_any(); });
}

hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig* config) {
  return api_call([&] { deref(config) = hipSharedMemBankSizeFourByte; });
}

hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig config) {
  return api_call([&] {
    require(static_cast<unsigned>(config) <= hipSharedMemBankSizeEightByte);
    capture::forbid_in_any();
  });
}

hipError_t hipDeviceCanAccessPeer(int* can_access, int device, int peer) {
  return api_call([&] {
    require(can_access != nullptr);
    *can_access = device_at(device).can_reach(device_at(peer));
  });
}

hipError_t hipDeviceEnablePeerAccess(int peer, unsigned int flags) {
  return api_call([&] {
    require(flags == 0);
    current_device().reach(device_at(peer), true);
  });
}

hipError_t hipDeviceDisablePeerAccess(int peer) {
  return api_call([&] { current_device().reach(device_at(peer), false); });
}

hipError_t hipDeviceGetP2PAttribute(int* value, hipDeviceP2PAttr attribute, int src_device, int dst_device) {
  return api_call([&] {
    require(value != nullptr);
    require(src_device != dst_device, hipErrorInvalidDevice);
    const Device& source = device_at(src_device);
    const bool reaches = source.can_reach(device_at(dst_device));
    switch (attribute) {
      case hipDevP2PAttrPerformanceRank: *value = 0; break;
      case hipDevP2PAttrAccessSupported:
      case hipDevP2PAttrHipArrayAccessSupported: *value = reaches; break;
      case hipDevP2PAttrNativeAtomicSupported: *value = source.is_cpu(); break;
      default: fail(hipErrorInvalidValue);
    }
  });
}

hipError_t hipExtGetLinkTypeAndHopCount(int device1, int device2, uint32_t* link_type, uint32_t* hops) {
  return api_call([&] {
    require(link_type && hops && device1 != device2 && device1 >= 0 && device2 >= 0);
    device_at(std::max(device1, device2));
    *link_type = 2;  // HSA's number for PCIe
    *hops = 1;
  });
}

// Programs that were built for HIP 5 call the plain names, with the older and smaller structure.
#undef hipGetDeviceProperties
#undef hipChooseDevice

__RUKH_BEGIN_API

hipError_t hipGetDevicePropertiesR0000(hipDeviceProp_tR0000* properties, int device) {
  return api_call([&] { deref(properties) = as_hip_5(properties_of(device_at(device))); });
}

hipError_t hipChooseDeviceR0000(int* device, const hipDeviceProp_tR0000* properties) {
  return api_call([&] { deref(device) = choose_device(deref(properties)); });
}

hipError_t hipGetDeviceProperties(hipDeviceProp_tR0000* properties, int device) {
  return hipGetDevicePropertiesR0000(properties, device);
}

hipError_t hipChooseDevice(int* device, const hipDeviceProp_tR0000* properties) {
  return hipChooseDeviceR0000(device, properties);
}

__RUKH_END_API
