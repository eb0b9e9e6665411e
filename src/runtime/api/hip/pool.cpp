// Entry points: memory pools and allocation in stream order.
#include "runtime/core/pool.hpp"

#include <hip/api/additions.h>

#include "runtime/api/hip/call.hpp"
#include "runtime/core/graph/recording.hpp"

using namespace rukh;
using namespace rukh::runtime;

namespace {

std::shared_ptr<Pool> pool_of(hipMemPool_t pool) { return Pools::get(pool, hipErrorInvalidValue); }

/// There are no pools of the host's memory, or of managed memory.
Device& owner_of_pools(const hipMemLocation* location, hipMemAllocationType type) {
  require(location && (type == hipMemAllocationTypePinned || type == hipMemAllocationTypeManaged));
  require(type == hipMemAllocationTypePinned && location->type < hipMemLocationTypeHost, hipErrorNotSupported);
  return device_at(*location);
}

/// Null for an attribute that is a size.
std::atomic<bool>* switch_of(Pool& pool, hipMemPoolAttr attribute) {
  switch (attribute) {
    case hipMemPoolReuseFollowEventDependencies: return &pool.reuse_following_events;
    case hipMemPoolReuseAllowOpportunistic: return &pool.reuse_opportunistic;
    case hipMemPoolReuseAllowInternalDependencies: return &pool.reuse_with_new_dependencies;
    default: return nullptr;
  }
}

std::atomic<std::uint64_t>& size_of(Pool& pool, hipMemPoolAttr attribute) {
  switch (attribute) {
    case hipMemPoolAttrReleaseThreshold: return pool.threshold;
    case hipMemPoolAttrReservedMemCurrent: return pool.usage.reserved.current;
    case hipMemPoolAttrReservedMemHigh: return pool.usage.reserved.highest;
    case hipMemPoolAttrUsedMemCurrent: return pool.usage.used.current;
    case hipMemPoolAttrUsedMemHigh: return pool.usage.used.highest;
    default: fail(hipErrorInvalidValue);
  }
}

}  // namespace

hipError_t hipMallocAsync(void** pointer, size_t bytes, hipStream_t stream) {
  return api_call([&] {
    deref(pointer) = nullptr;
    const StreamRef user = resolve(stream, hipErrorInvalidHandle);
    *pointer = allocate_or_capture(*pool_of(Pool::current_of(user->device())), bytes, *user);
  });
}

hipError_t hipMallocFromPoolAsync(void** pointer, size_t bytes, hipMemPool_t pool, hipStream_t stream) {
  return api_call([&] {
    deref(pointer) = nullptr;
    *pointer = allocate_or_capture(*pool_of(pool), bytes, *resolve(stream, hipErrorInvalidHandle));
  });
}

hipError_t hipFreeAsync(void* pointer, hipStream_t stream) {
  return api_call([&] {
    if (!pointer) return require(rocm().takes_null_pointers);
    free_or_capture(pointer, *resolve(stream, hipErrorInvalidHandle));
  });
}

hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t* pool, int device) {
  return api_call([&] { deref(pool) = Pool::default_of(device_at(device)); });
}

hipError_t hipDeviceGetMemPool(hipMemPool_t* pool, int device) {
  return api_call([&] { deref(pool) = Pool::current_of(device_at({hipMemLocationTypeDevice, device})); });
}

hipError_t hipDeviceSetMemPool(int device, hipMemPool_t pool) {
  return api_call([&] {
    require(&pool_of(pool)->device() == &device_at({hipMemLocationTypeDevice, device}), hipErrorInvalidDevice);
    capture::forbid_in_any();
    Pool::make_current(pool);
  });
}

hipError_t hipMemGetDefaultMemPool(hipMemPool_t* pool, hipMemLocation* location, hipMemAllocationType type) {
  return api_call([&] { deref(pool) = Pool::default_of(owner_of_pools(location, type)); });
}

hipError_t hipMemGetMemPool(hipMemPool_t* pool, hipMemLocation* location, hipMemAllocationType type) {
  return api_call([&] { deref(pool) = Pool::current_of(owner_of_pools(location, type)); });
}

hipError_t hipMemSetMemPool(hipMemLocation* location, hipMemAllocationType type, hipMemPool_t pool) {
  return api_call([&] { return hipDeviceSetMemPool(owner_of_pools(location, type).ordinal(), pool); });
}

hipError_t hipMemPoolCreate(hipMemPool_t* pool, const hipMemPoolProps* properties) {
  return api_call([&] {
    require(pool && deref(properties).allocType == hipMemAllocationTypePinned);
    require(static_cast<unsigned>(properties->handleTypes) <= hipMemHandleTypePosixFileDescriptor,
            hipErrorNotSupported);
    capture::forbid_in_any();
    *pool = Pool::create(device_at(properties->location), *properties);
  });
}

hipError_t hipMemPoolDestroy(hipMemPool_t pool) {
  return api_call([&] {
    require(pool != Pool::default_of(pool_of(pool)->device()));
    capture::forbid_in_any();
    Pools::remove(pool);
  });
}

hipError_t hipMemPoolTrimTo(hipMemPool_t pool, size_t keep_bytes) {
  return api_call([&] { pool_of(pool)->trim(keep_bytes); });
}

hipError_t hipMemPoolGetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void* value) {
  return api_call([&] {
    const auto found = pool_of(pool);
    require(value != nullptr);
    if (const std::atomic<bool>* on = switch_of(*found, attribute)) {
      *static_cast<int*>(value) = *on;
    } else {
      *static_cast<std::uint64_t*>(value) = size_of(*found, attribute);
    }
  });
}

hipError_t hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void* value) {
  return api_call([&] {
    const auto found = pool_of(pool);
    require(value && attribute != hipMemPoolAttrReservedMemCurrent && attribute != hipMemPoolAttrUsedMemCurrent);
    if (std::atomic<bool>* on = switch_of(*found, attribute)) {
      *on = *static_cast<int*>(value) != 0;
    } else {
      std::atomic<std::uint64_t>& size = size_of(*found, attribute);
      const std::uint64_t bytes = *static_cast<std::uint64_t*>(value);
      require(attribute == hipMemPoolAttrReleaseThreshold || bytes == 0);  // a peak can only be reset
      size = bytes;
    }
  });
}

hipError_t hipMemPoolGetAccess(hipMemAccessFlags* access, hipMemPool_t pool, hipMemLocation* location) {
  return api_call([&] {
    const auto found = pool_of(pool);
    const bool allowed = found->is_shared_with(device_at(deref(location)));
    deref(access) = allowed ? hipMemAccessFlagsProtReadWrite : hipMemAccessFlagsProtNone;
  });
}

hipError_t hipMemPoolSetAccess(hipMemPool_t pool, const hipMemAccessDesc* access, size_t count) {
  return api_call([&] {
    const auto found = pool_of(pool);
    require(access != nullptr);
    require(count <= devices().size(), hipErrorInvalidDevice);
    for (const auto& [location, flags] : std::span(access, count)) {
      require(location.type == hipMemLocationTypeDevice &&
              static_cast<unsigned>(flags) <= hipMemAccessFlagsProtReadWrite);
      Device& user = device_at(location.id);
      require(flags != hipMemAccessFlagsProtNone, hipErrorInvalidDevice);
      found->share_with(user);
    }
  });
}
