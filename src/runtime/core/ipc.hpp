// Memory and pools that are shared with another process.
#pragma once

#include <hip/api/pool.h>

#include "runtime/device/mapper.hpp"

namespace rukh::runtime::ipc {

// Memory from hipMalloc. It is opened on the current device, and closing it waits for that device.
device::IpcHandle share(void* pointer);
void* open(const device::IpcHandle& handle);
void close(void* pointer);

/// A new file descriptor, which is the caller's to close.
int export_pool(hipMemPool_t pool);
hipMemPool_t import_pool(int descriptor);

// Memory from a pool that can be exported. What has been opened is freed like any other allocation.
device::IpcHandle share_pooled(void* pointer);
void* open_pooled(hipMemPool_t pool, const device::IpcHandle& handle);

}  // namespace rukh::runtime::ipc
