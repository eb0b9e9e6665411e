// Reserved ranges of addresses, the storage that is mapped in them, and who may use it.
#pragma once

#include <hip/api/virtual_memory.h>

#include <atomic>
#include <memory>

#include "runtime/core/runtime.hpp"
#include "runtime/device/mapper.hpp"

namespace rukh::runtime::virtual_memory {

/// Its handle lasts as long as the program or a mapping refers to it.
struct Storage {
  Device& device;
  hipMemAllocationProp properties;
  std::unique_ptr<device::Storage> backend;
  hipMemGenericAllocationHandle_t handle = nullptr;
  std::atomic<int> references = 1;
  std::atomic<int> mappings = 0;
};

hipMemGenericAllocationHandle_t adopt(Device& device, const hipMemAllocationProp& properties,
                                      std::unique_ptr<device::Storage> backend);
std::shared_ptr<Storage> resolve(hipMemGenericAllocationHandle_t handle);
hipMemGenericAllocationHandle_t retain(const void* address);
void release(hipMemGenericAllocationHandle_t handle);

void* reserve(std::size_t bytes, std::size_t alignment, void* hint);
void unreserve(void* start, std::size_t bytes);

void map(void* start, std::size_t bytes, hipMemGenericAllocationHandle_t handle);

// A range here is one or more whole mappings, with no gap.
void unmap(void* start, std::size_t bytes);
void set_access(void* start, std::size_t bytes, Device& user, hipMemAccessFlags access);

hipMemAccessFlags access_of(const void* address, const Device& user);

}  // namespace rukh::runtime::virtual_memory
