// Entry points: allocating and freeing memory, and asking about pointers.
#include "runtime/core/memory.hpp"

#include <hip/api/memory.h>

#include "runtime/api/hip/call.hpp"
#include "runtime/core/array.hpp"
#include "runtime/core/program.hpp"

using namespace rukh;
using namespace rukh::runtime;
using device::Space;

namespace {

/// A failure leaves null behind.
void allocate_into(void** pointer, Space space, std::size_t bytes, unsigned flags = 0) {
  deref(pointer) = nullptr;
  *pointer = allocate(current_device(), space, bytes, flags);
}

/// Without the flag for uncached memory, if this ROCm has it. It is a hint that neither device needs.
unsigned cached(unsigned flags, unsigned uncached) { return rocm().knows_hip_7_values ? flags & ~uncached : flags; }

AllocationRef host_allocation(const void* pointer) {
  AllocationRef allocation = require_range(pointer, 0);
  require(allocation->on_host());
  return allocation;
}

/// Writes one attribute, in the type that ROCm uses for it. False, with a neutral value, if the pointer has none.
bool read_attribute(void* data, hipPointer_attribute attribute, void* pointer) {
  const AllocationRef found = find_allocation(pointer);
  const auto put = [&]<class T>(T value, bool valid) {
    deref(static_cast<T*>(data)) = value;
    return valid;
  };
  const bool known = found != nullptr;
  const bool on_host = known && found->on_host();
  switch (attribute) {
    case HIP_POINTER_ATTRIBUTE_CONTEXT: return put(known ? found->device : nullptr, known);
    case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE:
      if (Arrays::find(pointer)) return put(hipMemoryTypeArray, true);
      return put(on_host ? hipMemoryTypeHost : known ? hipMemoryTypeDevice : hipMemoryTypeUnregistered, known);
    case HIP_POINTER_ATTRIBUTE_DEVICE_POINTER: return put(known ? pointer : nullptr, known);
    case HIP_POINTER_ATTRIBUTE_HOST_POINTER: return put(on_host ? pointer : nullptr, on_host);
    case HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS: return put(known && found->synchronous, known);
    case HIP_POINTER_ATTRIBUTE_BUFFER_ID: return put(known ? found->id : 0, known);
    case HIP_POINTER_ATTRIBUTE_IS_MANAGED: return put(known && found->kind == Allocation::Kind::managed, known);
    case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return put(known ? found->device->ordinal() : hipInvalidDeviceId, known);
    case HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR: return put(known ? found->start : nullptr, known);
    case HIP_POINTER_ATTRIBUTE_RANGE_SIZE: return put(static_cast<std::uint32_t>(known ? found->bytes : 0), known);
    case HIP_POINTER_ATTRIBUTE_MAPPED: return put(known, known);
    case HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS: return put(known ? found->flags : 0, true);
    case HIP_POINTER_ATTRIBUTE_P2P_TOKENS:
    case HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE:
    case HIP_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
    case HIP_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: fail(hipErrorNotSupported);
    default: fail(hipErrorInvalidValue);
  }
}

}  // namespace

hipError_t hipMalloc(void** pointer, size_t bytes) {
  return api_call([&] { allocate_into(pointer, Space::device, bytes); });
}

hipError_t hipExtMallocWithFlags(void** pointer, size_t bytes, unsigned int flags) {
  return api_call([&] {
    require(flags <= hipDeviceMallocContiguous && (flags != hipMallocSignalMemory || bytes == 8));
    // Programs expect the host to reach fine-grained memory and signals.
    const bool shared =
        flags == hipMallocSignalMemory || (flags == hipDeviceMallocFinegrained && !current_device().is_cpu());
    allocate_into(pointer,
                  !shared                          ? Space::device
                  : flags == hipMallocSignalMemory ? Space::pinned
                                                   : Space::managed,
                  bytes, flags);
  });
}

hipError_t hipMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return api_call([&] {
    require(pointer && pitch);
    *pointer = nullptr;
    const hipPitchedPtr memory = allocate_pitched({width, height, 1});
    *pointer = memory.ptr;
    *pitch = memory.pitch;
  });
}

hipError_t hipMemAllocPitch(hipDeviceptr_t* pointer, size_t* pitch, size_t width, size_t height,
                            unsigned int element_bytes) {
  const bool valid = width > 0 && height > 0 && (element_bytes == 4 || element_bytes == 8 || element_bytes == 16);
  return valid ? hipMallocPitch(pointer, pitch, width, height) : api_call([] { fail(hipErrorInvalidValue); });
}

hipError_t hipMalloc3D(hipPitchedPtr* pointer, hipExtent extent) {
  return api_call([&] {
    require(pointer != nullptr);
    *pointer = allocate_pitched(extent);
  });
}

hipError_t hipFree(void* pointer) {
  return api_call([&] { free_allocation(pointer); });
}

hipError_t hipMemGetInfo(size_t* free, size_t* total) {
  return api_call([&] {
    Device& device = current_device();
    if (free) *free = device.free_bytes();
    if (total) *total = device.description().memory_bytes;
  });
}

hipError_t hipHostMalloc(void** pointer, size_t bytes, unsigned int flags) {
  return api_call([&] {
    constexpr unsigned kCoherence = hipHostMallocCoherent | hipHostMallocNonCoherent;
    constexpr unsigned kOthers =
        hipHostMallocPortable | hipHostMallocMapped | hipHostMallocWriteCombined | hipHostMallocNumaUser;
    require((cached(flags, hipHostMallocUncached) & ~(kCoherence | kOthers)) == 0 &&
            (flags & kCoherence) != kCoherence);
    allocate_into(pointer, Space::pinned, bytes, flags);
  });
}

hipError_t hipHostAlloc(void** pointer, size_t bytes, unsigned int flags) {
  return api_call([&] {
    require(cached(flags, hipHostAllocUncached) <=
            (hipHostAllocPortable | hipHostAllocMapped | hipHostAllocWriteCombined));
    allocate_into(pointer, Space::pinned, bytes, flags);
  });
}

hipError_t hipMallocHost(void** pointer, size_t bytes) { return hipHostMalloc(pointer, bytes, hipHostMallocDefault); }

hipError_t hipMemAllocHost(void** pointer, size_t bytes) { return hipHostMalloc(pointer, bytes, hipHostMallocDefault); }

hipError_t hipHostFree(void* pointer) { return hipFree(pointer); }

hipError_t hipFreeHost(void* pointer) { return hipFree(pointer); }

hipError_t hipHostRegister(void* pointer, size_t bytes, unsigned int flags) {
  return api_call([&] {
    require(pointer && bytes > 0 && cached(flags, hipExtHostRegisterUncached) <= 15);
    add(reinterpret_cast<std::uintptr_t>(pointer), bytes);
    register_host_memory(pointer, bytes, flags);
  });
}

hipError_t hipHostUnregister(void* pointer) {
  return api_call([&] {
    require(pointer != nullptr);
    unregister_host_memory(pointer);
  });
}

hipError_t hipHostGetDevicePointer(void** device_pointer, void* host_pointer, unsigned int flags) {
  return api_call([&] {
    require(device_pointer && flags == 0);
    require_range(host_pointer, 0);
    *device_pointer = host_pointer;
  });
}

hipError_t hipHostGetFlags(unsigned int* flags, void* pointer) {
  return api_call([&] { deref(flags) = host_allocation(pointer)->flags; });
}

hipError_t hipMallocManaged(void** pointer, size_t bytes, unsigned int flags) {
  return api_call([&] {
    require(bytes > 0 && (flags == hipMemAttachGlobal || flags == hipMemAttachHost));
    allocate_into(pointer, Space::managed, bytes, flags);
  });
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
  return api_call([&] {
    require(attributes && (pointer || rocm().takes_null_pointers));
    *attributes = {hipMemoryTypeUnregistered, hipInvalidDeviceId, nullptr, nullptr, 0, 0};
    const AllocationRef found = find_allocation(pointer);
    if (!found) return;
    void* address = const_cast<void*>(pointer);
    const bool managed = found->kind == Allocation::Kind::managed;
    const hipMemoryType type = managed            ? hipMemoryTypeManaged
                               : found->on_host() ? hipMemoryTypeHost
                                                  : hipMemoryTypeDevice;
    *attributes = {type,        found->device->ordinal(), address, found->on_host() ? address : nullptr, managed,
                   found->flags};
  });
}

hipError_t hipPointerGetAttribute(void* data, hipPointer_attribute attribute, hipDeviceptr_t pointer) {
  return api_call([&] { require(pointer && read_attribute(data, attribute, pointer)); });
}

hipError_t hipDrvPointerGetAttributes(unsigned int count, hipPointer_attribute* attributes, void** data,
                                      hipDeviceptr_t pointer) {
  return api_call([&] {
    require(count > 0 && attributes && data && pointer);
    for (unsigned i = 0; i < count; ++i) read_attribute(data[i], attributes[i], pointer);
  });
}

hipError_t hipPointerSetAttribute(const void* data, hipPointer_attribute attribute, hipDeviceptr_t pointer) {
  return api_call([&] {
    require(data && pointer && attribute == HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS);
    const AllocationRef found = find_allocation(pointer);
    require(found != nullptr, hipErrorInvalidDevicePointer);
    found->synchronous = *static_cast<const unsigned*>(data) != 0;
  });
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t* base, size_t* bytes, hipDeviceptr_t pointer) {
  return api_call([&] {
    const AllocationRef found = find_allocation(pointer);
    require(found != nullptr, hipErrorNotFound);
    if (base) *base = found->start;
    if (bytes) *bytes = found->bytes;
  });
}

hipError_t hipMemPtrGetInfo(void* pointer, size_t* bytes) {
  return api_call([&] { deref(bytes) = require_range(pointer, 0)->bytes; });
}

hipError_t hipGetSymbolAddress(void** pointer, const void* symbol) {
  return api_call([&] {
    require(pointer != nullptr);
    *pointer = find_symbol(symbol, current_device()).start;
  });
}

hipError_t hipGetSymbolSize(size_t* bytes, const void* symbol) {
  return api_call([&] {
    require(bytes != nullptr);
    *bytes = find_symbol(symbol, current_device()).bytes;
  });
}
