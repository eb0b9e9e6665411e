// What a program has advised about the pages of managed memory. It is kept to be reported back; only a prefetch reaches
// a device.
#pragma once

#include <hip/api/memory.h>

#include "runtime/core/memory.hpp"

namespace rukh::runtime {

/// Null for ordinary memory, which only the CPU device can reach.
AllocationRef check_managed_range(const void* pointer, std::size_t bytes,
                                  hipError_t if_ordinary = hipErrorInvalidValue);

// These concern each page that the range touches. `device` may be hipCpuDeviceId.
void advise(const void* pointer, std::size_t bytes, hipMemoryAdvise advice, int device);
void prefetch(const void* pointer, std::size_t bytes, int device, hipStream_t stream);
void forget_advice(const void* start, std::size_t bytes);

/// Reports what holds for every page of the range.
void read_range_attribute(void* data, std::size_t data_bytes, hipMemRangeAttribute attribute, const void* pointer,
                          std::size_t bytes);

}  // namespace rukh::runtime
