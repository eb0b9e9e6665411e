// Entry points: advice about managed memory.
#include <hip/api/additions.h>
#include <hip/api/memory.h>

#include <algorithm>

#include "runtime/api/hip/call.hpp"
#include "runtime/core/advice.hpp"
#include "runtime/core/stream.hpp"

using namespace rukh;
using namespace rukh::runtime;

namespace {

/// All of the host's memory counts as one place.
int device_of(hipMemLocation location) {
  if (location.type == hipMemLocationTypeDevice) return location.id < 0 ? hipInvalidDeviceId : location.id;
  require(location.type >= hipMemLocationTypeHost && location.type <= hipMemLocationTypeHostNumaCurrent);
  return hipCpuDeviceId;
}

void check_batch(void* const* pointers, const size_t* sizes, size_t count, unsigned long long flags,
                 hipStream_t stream) {
  require(pointers && sizes && count > 0 && flags == 0);
  resolve(stream);
  for (size_t i = 0; i < count; ++i) check_managed_range(pointers[i], sizes[i]);
}

}  // namespace

hipError_t hipMemAdvise(const void* pointer, size_t bytes, hipMemoryAdvise advice, int device) {
  return api_call([&] {
    if (rocm().guards_captures_closely) capture::forbid_unsafe_call();
    advise(pointer, bytes, advice, device);
  });
}

hipError_t hipMemPrefetchAsync(const void* pointer, size_t bytes, int device, hipStream_t stream) {
  return api_call([&] { prefetch(pointer, bytes, device, stream); });
}

hipError_t hipMemAdvise_v2(const void* pointer, size_t bytes, hipMemoryAdvise advice, hipMemLocation location) {
  return api_call([&] { return hipMemAdvise(pointer, bytes, advice, device_of(location)); });
}

hipError_t hipMemPrefetchAsync_v2(const void* pointer, size_t bytes, hipMemLocation location, unsigned int flags,
                                  hipStream_t stream) {
  return api_call([&] {
    require(flags == 0);
    return hipMemPrefetchAsync(pointer, bytes, device_of(location), stream);
  });
}

hipError_t hipMemPrefetchBatchAsync(void** pointers, size_t* sizes, size_t count, hipMemLocation* locations,
                                    size_t* firsts, size_t location_count, unsigned long long flags,
                                    hipStream_t stream) {
  return api_call([&] {
    check_batch(pointers, sizes, count, flags, stream);
    require(locations && firsts && location_count > 0);
    for (size_t i = 0; i < location_count; ++i)
      require(firsts[i] < count && (i == 0 ? firsts[i] == 0 : firsts[i] > firsts[i - 1]));
    for (size_t i = 0, location = 0; i < count; ++i) {
      if (location + 1 < location_count && firsts[location + 1] == i) ++location;
      prefetch(pointers[i], sizes[i], device_of(locations[location]), stream);
    }
  });
}

// To discard a range only allows its contents to be lost, so these keep them.

hipError_t hipMemDiscardBatchAsync(void** pointers, size_t* sizes, size_t count, unsigned long long flags,
                                   hipStream_t stream) {
  return api_call([&] { check_batch(pointers, sizes, count, flags, stream); });
}

hipError_t hipDrvMemDiscardBatchAsync(hipDeviceptr_t* pointers, size_t* sizes, size_t count, unsigned long long flags,
                                      hipStream_t stream) {
  return hipMemDiscardBatchAsync(pointers, sizes, count, flags, stream);
}

hipError_t hipMemDiscardAndPrefetchBatchAsync(void** pointers, size_t* sizes, size_t count, hipMemLocation* locations,
                                              size_t* firsts, size_t location_count, unsigned long long flags,
                                              hipStream_t stream) {
  return hipMemPrefetchBatchAsync(pointers, sizes, count, locations, firsts, location_count, flags, stream);
}

hipError_t hipDrvMemDiscardAndPrefetchBatchAsync(hipDeviceptr_t* pointers, size_t* sizes, size_t count,
                                                 hipMemLocation* locations, size_t* firsts, size_t location_count,
                                                 unsigned long long flags, hipStream_t stream) {
  return hipMemPrefetchBatchAsync(pointers, sizes, count, locations, firsts, location_count, flags, stream);
}

hipError_t hipMemRangeGetAttribute(void* data, size_t data_bytes, hipMemRangeAttribute attribute, const void* pointer,
                                   size_t bytes) {
  return api_call([&] { read_range_attribute(data, data_bytes, attribute, pointer, bytes); });
}

hipError_t hipMemRangeGetAttributes(void** data, size_t* data_bytes, hipMemRangeAttribute* attributes, size_t count,
                                    const void* pointer, size_t bytes) {
  return api_call([&] {
    require(data && data_bytes && attributes && count > 0);
    for (size_t i = 0; i < count; ++i) read_range_attribute(data[i], data_bytes[i], attributes[i], pointer, bytes);
  });
}

// The host and every stream may use managed memory at any time, so an attachment changes nothing, as in ROCm.
hipError_t hipStreamAttachMemAsync(hipStream_t stream, void* pointer, size_t bytes, unsigned int flags) {
  return api_call([&] {
    resolve(stream);
    require(flags == hipMemAttachGlobal || flags == hipMemAttachHost || (flags == hipMemAttachSingle && stream));
    const AllocationRef allocation = check_managed_range(pointer, std::max(1UL, bytes));
    require(allocation ? bytes == 0 || bytes == allocation->bytes : bytes > 0);
  });
}
