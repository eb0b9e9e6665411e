// Entry points: memory, pools and events that are shared with another process.
#include <hip/api/ipc.h>

#include <bit>

#include "runtime/api/hip/call.hpp"
#include "runtime/core/ipc.hpp"
#include "runtime/core/shared_event.hpp"
#include "runtime/core/stream.hpp"

using namespace rukh;
using namespace rukh::runtime;

hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t* handle, void* pointer) {
  return api_call([&] {
    require(handle != nullptr);
    *handle = std::bit_cast<hipIpcMemHandle_t>(ipc::share(pointer));
  });
}

hipError_t hipIpcOpenMemHandle(void** pointer, hipIpcMemHandle_t handle, unsigned int flags) {
  return api_call([&] {
    require(pointer && flags == hipIpcMemLazyEnablePeerAccess);
    *pointer = ipc::open(std::bit_cast<device::IpcHandle>(handle));
  });
}

hipError_t hipIpcCloseMemHandle(void* pointer) {
  return api_call([&] { ipc::close(pointer); });
}

hipError_t hipMemPoolExportToShareableHandle(void* shareable, hipMemPool_t pool, hipMemAllocationHandleType handle_type,
                                             unsigned int flags) {
  return api_call([&] {
    require(shareable && flags == 0 && handle_type == hipMemHandleTypePosixFileDescriptor);
    *static_cast<int*>(shareable) = ipc::export_pool(pool);
  });
}

hipError_t hipMemPoolImportFromShareableHandle(hipMemPool_t* pool, void* shareable,
                                               hipMemAllocationHandleType handle_type, unsigned int flags) {
  return api_call([&] {
    require(pool && shareable && flags == 0 && handle_type == hipMemHandleTypePosixFileDescriptor);
    *pool = ipc::import_pool(static_cast<int>(reinterpret_cast<std::intptr_t>(shareable)));
  });
}

hipError_t hipMemPoolExportPointer(hipMemPoolPtrExportData* data, void* pointer) {
  return api_call([&] {
    require(data != nullptr);
    *data = std::bit_cast<hipMemPoolPtrExportData>(ipc::share_pooled(pointer));
  });
}

hipError_t hipMemPoolImportPointer(void** pointer, hipMemPool_t pool, hipMemPoolPtrExportData* data) {
  return api_call([&] {
    require(pointer && data);
    *pointer = ipc::open_pooled(pool, std::bit_cast<device::IpcHandle>(*data));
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
    *event = create_event(hipEventDisableTiming | hipEventInterprocess, &ipc_handle);
  });
}
