// Entry points: memory, pools and events that are shared with another process.
#include <fcntl.h>
#include <hip/api/ipc.h>
#include <sys/mman.h>

#include <bit>

#include "runtime/core/memory.hpp"
#include "runtime/core/pool.hpp"
#include "runtime/core/shared_event.hpp"

using namespace rukh;
using namespace rukh::runtime;

namespace {

/// Each of a pool's allocations has its own IPC handle, so the pool's descriptor need only be recognised: it is an
/// empty file in memory, with these seals.
constexpr int kPoolSeals = F_SEAL_SEAL | F_SEAL_GROW;

constinit std::mutex opening;  ///< guards Allocation::opens

}  // namespace

hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t* handle, void* pointer) {
  return api_call([&] {
    const AllocationRef found = require_range(pointer, 0);
    require(handle && found->kind == Allocation::Kind::device && found->release && !found->release_after);
    const size_t offset = found->bytes - found->bytes_from(pointer);
    *handle =
        std::bit_cast<hipIpcMemHandle_t>(found->device->backend().mapper().share({found->start, found->bytes}, offset));
  });
}

hipError_t hipIpcOpenMemHandle(void** pointer, hipIpcMemHandle_t handle, unsigned int flags) {
  return api_call([&] {
    require(pointer && flags == hipIpcMemLazyEnablePeerAccess);
    device::Mapper& mapper = current_device().backend().mapper();
    const std::lock_guard lock(opening);
    const std::span<std::byte> opened = mapper.open(std::bit_cast<device::IpcHandle>(handle), false);
    // NVIDIA's driver gives the same address each time, and counts.
    if (const AllocationRef known = find_allocation(opened.data());
        known && known->kind == Allocation::Kind::imported) {
      ++known->opens;
    } else {
      or_undo([&] { track({Allocation::Kind::imported, &current_device(), opened.data(), opened.size()}); },
              [&] { mapper.close(opened); });
    }
    *pointer = opened.data();
  });
}

hipError_t hipIpcCloseMemHandle(void* pointer) {
  return api_call([&] {
    const AllocationRef found = require_range(pointer, 0);
    require(found->kind == Allocation::Kind::imported && found->start == pointer && !found->release);
    found->device->synchronize();
    const std::lock_guard lock(opening);
    require(found->opens > 0);
    if (--found->opens == 0) untrack(pointer);
    found->device->backend().mapper().close({found->start, found->bytes});
  });
}

hipError_t hipMemPoolExportToShareableHandle(void* shareable, hipMemPool_t pool, hipMemAllocationHandleType handle_type,
                                             unsigned int flags) {
  return api_call([&] {
    require(shareable && flags == 0 && handle_type == hipMemHandleTypePosixFileDescriptor);
    require(Pools::get(pool, hipErrorInvalidValue)->exportable());
    const int descriptor = memfd_create("rukh-pool", MFD_ALLOW_SEALING);
    require(descriptor >= 0 && fcntl(descriptor, F_ADD_SEALS, kPoolSeals) == 0, hipErrorOperatingSystem);
    *static_cast<int*>(shareable) = descriptor;
  });
}

hipError_t hipMemPoolImportFromShareableHandle(hipMemPool_t* pool, void* shareable,
                                               hipMemAllocationHandleType handle_type, unsigned int flags) {
  return api_call([&] {
    require(pool && shareable && flags == 0 && handle_type == hipMemHandleTypePosixFileDescriptor);
    const auto descriptor = static_cast<int>(reinterpret_cast<std::intptr_t>(shareable));
    const int seals = fcntl(descriptor, F_GET_SEALS);
    require(seals >= 0 && (seals & kPoolSeals) == kPoolSeals);
    Device& device = current_device();
    *pool = Pool::create(
        device,
        {hipMemAllocationTypePinned, handle_type, {hipMemLocationTypeDevice, device.ordinal()}, nullptr, 0, {}});
  });
}

hipError_t hipMemPoolExportPointer(hipMemPoolPtrExportData* data, void* pointer) {
  return api_call([&] {
    const AllocationRef found = require_range(pointer, 0);
    require(data && found->exportable_bytes > 0 && found->start == pointer);
    *data = std::bit_cast<hipMemPoolPtrExportData>(
        found->device->backend().mapper().share({found->start, found->exportable_bytes}, 0));
  });
}

hipError_t hipMemPoolImportPointer(void** pointer, hipMemPool_t pool, hipMemPoolPtrExportData* data) {
  return api_call([&] {
    const auto owner = Pools::get(pool, hipErrorInvalidValue);
    require(pointer && data && owner->exportable());
    device::Mapper& mapper = owner->device().backend().mapper();
    const std::span<std::byte> opened = mapper.open(std::bit_cast<device::IpcHandle>(*data), true);
    track({Allocation::Kind::imported, &owner->device(), opened.data(), opened.size(), 0,
           [&mapper, opened] { mapper.close(opened); }});
    *pointer = opened.data();
  });
}

hipError_t hipIpcGetEventHandle(hipIpcEventHandle_t* handle, hipEvent_t event) {
  return api_call([&] {
    require(handle && event);
    const auto found = resolve(event);
    require(found->shared() != nullptr, hipErrorInvalidConfiguration);
    *handle = std::bit_cast<hipIpcEventHandle_t>(found->shared()->ipc_handle());
  });
}

hipError_t hipIpcOpenEventHandle(hipEvent_t* event, hipIpcEventHandle_t handle) {
  return api_call([&] {
    require(event != nullptr);
    const auto ipc_handle = std::bit_cast<device::IpcHandle>(handle);
    *event = Events::add(std::make_shared<Event>(current_device(), hipEventDisableTiming | hipEventInterprocess,
                                                 std::make_shared<SharedEvent>(current_device(), &ipc_handle)));
  });
}
