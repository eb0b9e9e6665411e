// Entry points: advice about managed memory.
#include <hip/api/memory.h>

#include <algorithm>

#include "runtime/core/advice.hpp"
#include "runtime/core/memory.hpp"
#include "runtime/core/stream.hpp"

using namespace rukh;
using namespace rukh::runtime;

namespace {

/// Null for ordinary memory, which only the CPU device can reach.
AllocationRef check_range(const void* pointer, size_t bytes, hipError_t if_ordinary = hipErrorInvalidValue) {
  require(pointer && bytes > 0);
  add(reinterpret_cast<std::uintptr_t>(pointer), bytes);
  if (find_allocation(pointer)) return require_range(pointer, bytes);
  require(current_device().is_cpu(), if_ordinary);
  return nullptr;
}

void check_location(int device) {
  if (device != hipCpuDeviceId) device_at(device);
}

/// All of the host's memory counts as one place.
int device_of(hipMemLocation location) {
  if (location.type == hipMemLocationTypeDevice) return location.id < 0 ? hipInvalidDeviceId : location.id;
  require(location.type >= hipMemLocationTypeHost && location.type <= hipMemLocationTypeHostNumaCurrent);
  return hipCpuDeviceId;
}

void follow_advice(Advice& page, hipMemoryAdvise advice, int device) {
  std::vector<int>& users = page.accessed_by;
  switch (advice) {
    case hipMemAdviseSetReadMostly:
    case hipMemAdviseUnsetReadMostly: page.read_mostly = advice == hipMemAdviseSetReadMostly; break;
    case hipMemAdviseSetCoarseGrain:
    case hipMemAdviseUnsetCoarseGrain: page.coarse_grained = advice == hipMemAdviseSetCoarseGrain; break;
    case hipMemAdviseSetPreferredLocation: page.preferred_location = device; break;
    case hipMemAdviseUnsetPreferredLocation: page.preferred_location = hipInvalidDeviceId; break;
    case hipMemAdviseSetAccessedBy:
    case hipMemAdviseUnsetAccessedBy:
      std::erase(users, device);
      if (advice == hipMemAdviseSetAccessedBy) users.insert(std::ranges::lower_bound(users, device), device);
      break;
    default: fail(hipErrorInvalidValue);
  }
}

/// Reports what holds for every page of the range.
void read_attribute(void* data, size_t data_bytes, hipMemRangeAttribute attribute, const void* pointer, size_t bytes) {
  const AllocationRef allocation = require_range(pointer, bytes);
  require(bytes > 0 && data && data_bytes > 0 && data_bytes % sizeof(int) == 0);
  require(data_bytes == sizeof(int) || attribute == hipMemRangeAttributeAccessedBy);
  if (allocation->kind != Allocation::Kind::managed && allocation->kind != Allocation::Kind::registered) {
    require(attribute == hipMemRangeAttributeCoherencyMode);
    const bool coarse = allocation->on_host() ? (allocation->flags & hipHostMallocNonCoherent) != 0
                                              : allocation->flags == hipDeviceMallocDefault;
    *static_cast<int*>(data) = coarse ? hipMemRangeCoherencyModeCoarseGrain : hipMemRangeCoherencyModeFineGrain;
    return;
  }
  const std::vector<Advice> runs = advice_for(pointer, bytes);
  const auto common = [&](auto field, int otherwise) {
    const bool same = std::ranges::all_of(runs, [&](const Advice& run) { return run.*field == runs[0].*field; });
    return same ? static_cast<int>(runs[0].*field) : otherwise;
  };

  const std::span values(static_cast<int*>(data), data_bytes / sizeof(int));
  switch (attribute) {
    case hipMemRangeAttributeReadMostly: values[0] = common(&Advice::read_mostly, 0); break;
    case hipMemRangeAttributePreferredLocation:
      values[0] = common(&Advice::preferred_location, hipInvalidDeviceId);
      break;
    case hipMemRangeAttributeLastPrefetchLocation:
      values[0] = common(&Advice::last_prefetch, hipInvalidDeviceId);
      break;
    case hipMemRangeAttributeCoherencyMode:
      values[0] = common(&Advice::coarse_grained, hipMemRangeCoherencyModeIndeterminate);
      break;
    case hipMemRangeAttributeAccessedBy: {
      std::vector<int> users = runs[0].accessed_by;
      for (const Advice& run : runs)
        std::erase_if(users, [&](int user) { return !std::ranges::binary_search(run.accessed_by, user); });
      std::ranges::rotate(users, std::ranges::upper_bound(users, hipCpuDeviceId));  // the host comes last
      users.resize(values.size(), hipInvalidDeviceId);
      std::ranges::copy(users, values.begin());
      break;
    }
    default: fail(hipErrorInvalidValue);
  }
}

}  // namespace

hipError_t hipMemAdvise(const void* pointer, size_t bytes, hipMemoryAdvise advice, int device) {
  return api_call([&] {
    if (advice != hipMemAdviseSetReadMostly && advice != hipMemAdviseUnsetReadMostly) check_location(device);
    const AllocationRef allocation = check_range(pointer, bytes);
    require(!allocation || allocation->on_host());
    advise(pointer, bytes, [&](Advice& page) { follow_advice(page, advice, device); });
  });
}

hipError_t hipMemPrefetchAsync(const void* pointer, size_t bytes, int device, hipStream_t stream) {
  return api_call([&] {
    const AllocationRef allocation = check_range(pointer, bytes, hipErrorNotSupported);
    const StreamRef target = resolve(stream);
    check_location(device);
    if (!allocation || allocation->kind != Allocation::Kind::managed) return;
    advise(pointer, bytes, [&](Advice& page) { page.last_prefetch = device; });
    const bool to_host = device == hipCpuDeviceId;
    if (!target->capturing())
      (to_host ? target->device() : device_at(device)).backend().prefetch(pointer, bytes, to_host, target->queue());
  });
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
  return api_call([&] { read_attribute(data, data_bytes, attribute, pointer, bytes); });
}

hipError_t hipMemRangeGetAttributes(void** data, size_t* data_bytes, hipMemRangeAttribute* attributes, size_t count,
                                    const void* pointer, size_t bytes) {
  return api_call([&] {
    require(data && data_bytes && attributes && count > 0);
    for (size_t i = 0; i < count; ++i) read_attribute(data[i], data_bytes[i], attributes[i], pointer, bytes);
  });
}

// The host and every stream may use managed memory at any time, so an attachment changes nothing, as in ROCm.
hipError_t hipStreamAttachMemAsync(hipStream_t stream, void* pointer, size_t bytes, unsigned int flags) {
  return api_call([&] {
    resolve(stream);
    require(flags == hipMemAttachGlobal || flags == hipMemAttachHost || (flags == hipMemAttachSingle && stream));
    const AllocationRef allocation = check_range(pointer, std::max(1UL, bytes));
    require(allocation ? bytes == 0 || bytes == allocation->bytes : bytes > 0);
  });
}
