// Entry points: virtual memory.
#include "runtime/core/virtual_memory.hpp"

#include "runtime/api/hip/call.hpp"
#include "runtime/core/memory.hpp"
#include "runtime/core/pool.hpp"

using namespace rukh;
using namespace rukh::runtime;
namespace vm = virtual_memory;

namespace {

Device& owner_of(const hipMemAllocationProp* properties) {
  require(deref(properties).type == hipMemAllocationTypePinned ||
          (rocm().knows_hip_7_values && properties->type == hipMemAllocationTypeUncached));
  return device_at(properties->location);
}

}  // namespace

hipError_t hipMemGetAllocationGranularity(size_t* granularity, const hipMemAllocationProp* properties,
                                          hipMemAllocationGranularity_flags option) {
  return api_call([&] {
    require(static_cast<unsigned>(option) <= hipMemAllocationGranularityRecommended);
    deref(granularity) = owner_of(properties).backend().mapper().granularity();
  });
}

hipError_t hipMemAddressReserve(void** pointer, size_t bytes, size_t alignment, void* hint, unsigned long long flags) {
  return api_call([&] {
    require(pointer && flags == 0);
    *pointer = vm::reserve(bytes, alignment, hint);
  });
}

hipError_t hipMemAddressFree(void* pointer, size_t bytes) {
  return api_call([&] { vm::unreserve(pointer, bytes); });
}

hipError_t hipMemCreate(hipMemGenericAllocationHandle_t* handle, size_t bytes, const hipMemAllocationProp* properties,
                        unsigned long long flags) {
  return api_call([&] {
    Device& owner = owner_of(properties);
    device::Mapper& mapper = owner.backend().mapper();
    require(handle && flags == 0 && bytes > 0 && bytes % mapper.granularity() == 0);
    const bool exportable = properties->requestedHandleType == hipMemHandleTypePosixFileDescriptor;
    require(exportable || properties->requestedHandleType == hipMemHandleTypeNone, hipErrorNotSupported);
    with_room(owner, bytes, [&] { *handle = vm::adopt(owner, *properties, mapper.create_storage(bytes, exportable)); });
  });
}

hipError_t hipMemRelease(hipMemGenericAllocationHandle_t handle) {
  return api_call([&] { vm::release(handle); });
}

hipError_t hipMemRetainAllocationHandle(hipMemGenericAllocationHandle_t* handle, void* pointer) {
  return api_call([&] {
    require(handle != nullptr);
    *handle = vm::retain(pointer);
  });
}

hipError_t hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp* properties,
                                                   hipMemGenericAllocationHandle_t handle) {
  return api_call([&] { deref(properties) = vm::resolve(handle)->properties; });
}

hipError_t hipMemExportToShareableHandle(void* shareable, hipMemGenericAllocationHandle_t handle,
                                         hipMemAllocationHandleType handle_type, unsigned long long flags) {
  return api_call([&] {
    const auto storage = vm::resolve(handle);
    require(shareable && flags == 0 && handle_type == hipMemHandleTypePosixFileDescriptor &&
            handle_type == storage->properties.requestedHandleType);
    *static_cast<int*>(shareable) = storage->backend->export_descriptor();
  });
}

// In ROCm 6, `shareable` points to the descriptor. In ROCm 7 and in CUDA it is the descriptor, which is too small a
// number to be an address.
hipError_t hipMemImportFromShareableHandle(hipMemGenericAllocationHandle_t* handle, void* shareable,
                                           hipMemAllocationHandleType handle_type) {
  return api_call([&] {
    require(handle && shareable && handle_type == hipMemHandleTypePosixFileDescriptor);
    const auto number = reinterpret_cast<std::uintptr_t>(shareable);
    const int descriptor = number < 65536 ? static_cast<int>(number) : *static_cast<int*>(shareable);
    Device& owner = current_device();
    const hipMemAllocationProp properties{
        hipMemAllocationTypePinned, {handle_type}, {hipMemLocationTypeDevice, owner.ordinal()}, nullptr, {}};
    *handle = vm::adopt(owner, properties, owner.backend().mapper().import_storage(descriptor));
  });
}

hipError_t hipMemMap(void* pointer, size_t bytes, size_t offset, hipMemGenericAllocationHandle_t handle,
                     unsigned long long flags) {
  return api_call([&] {
    require(offset == 0 && flags == 0);
    vm::map(pointer, bytes, handle);
  });
}

hipError_t hipMemUnmap(void* pointer, size_t bytes) {
  return api_call([&] { vm::unmap(pointer, bytes); });
}

hipError_t hipMemSetAccess(void* pointer, size_t bytes, const hipMemAccessDesc* access, size_t count) {
  return api_call([&] {
    require(access && count > 0);
    for (const hipMemAccessDesc& one : std::span(access, count))
      vm::set_access(pointer, bytes, device_at(one.location), one.flags);
  });
}

hipError_t hipMemGetAccess(unsigned long long* flags, const hipMemLocation* location, void* pointer) {
  return api_call([&] { deref(flags) = vm::access_of(pointer, device_at(deref(location))); });
}

// As in ROCm, no array can be made sparse, and so none can be mapped.
hipError_t hipMemMapArrayAsync(hipArrayMapInfo* mappings, unsigned int count, hipStream_t) {
  return api_call([&] { fail(mappings && count > 0 ? hipErrorNotSupported : hipErrorInvalidValue); });
}

// Neither device's memory is a DMA buffer.
hipError_t hipMemGetHandleForAddressRange(void* handle, hipDeviceptr_t pointer, size_t bytes,
                                          hipMemRangeHandleType handle_type, unsigned long long) {
  return api_call([&] {
    require(handle && bytes > 0 && handle_type == hipMemRangeHandleTypeDmaBufFd);
    require_range(pointer, bytes);
    fail(hipErrorNotSupported);
  });
}
