// Entry points: advice about managed memory.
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

}  // namespace

hipError_t hipMemAdvise(const void* pointer, size_t bytes, hipMemoryAdvise advice, int device) {
  return api_call([&] { advise(pointer, bytes, advice, device); });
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
