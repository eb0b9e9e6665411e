// Each reservation appears in the map of allocations as runs of equal access, so that a copy may cross from one mapping
// into the next, and is refused where it would fault.
#include "runtime/core/virtual_memory.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>
#include <utility>

#include "runtime/core/memory.hpp"
#include "runtime/core/stream.hpp"
#include "support/immortal.hpp"

namespace rukh::runtime::virtual_memory {
namespace {

using Storages = Handles<hipMemGenericAllocationHandle_t, Storage>;

struct Mapping {
  std::size_t bytes;
  std::shared_ptr<Storage> storage;
  std::vector<hipMemAccessFlags> access;  ///< by device

  [[nodiscard]] hipMemAccessFlags widest_access() const { return std::ranges::max(access); }
};

struct Reservation {
  std::size_t bytes;
  Device* device;
  std::map<std::byte*, Mapping, std::less<>> mappings{};
  std::vector<std::byte*> runs{};
};

struct Space {
  std::mutex mutex;
  std::map<std::byte*, Reservation, std::less<>> reservations;
};

/// The entry whose range holds the address.
template <class Map>
auto holder(Map& ranges, const void* address) {
  const auto after = ranges.upper_bound(address);
  require(after != ranges.begin() && address < std::prev(after)->first + std::prev(after)->second.bytes);
  return std::prev(after);
}

auto whole_mappings(Reservation& reservation, void* start, std::size_t bytes) {
  const auto first = reservation.mappings.find(start);
  auto last = first;
  std::size_t covered = 0;
  for (; covered < bytes; covered += last++->second.bytes) {
    require(last != reservation.mappings.end() && last->first == static_cast<std::byte*>(start) + covered);
  }
  require(bytes > 0 && covered == bytes);
  return std::ranges::subrange(first, last);
}

void publish(std::byte* start, Reservation& reservation) {
  std::vector<Allocation> runs;
  std::byte* end = start;
  const auto extend = [&](std::byte* to, Device* device, hipMemAccessFlags access) {
    if (to == end) return;
    Allocation run{Allocation::Kind::internal, device, end, 0};
    run.readable = access != hipMemAccessFlagsProtNone;
    run.writable = access == hipMemAccessFlagsProtReadWrite;
    if (runs.empty() || runs.back().readable != run.readable || runs.back().writable != run.writable)
      runs.push_back(run);
    runs.back().bytes += to - std::exchange(end, to);
  };
  for (const auto& [at, mapping] : reservation.mappings) {
    extend(at, reservation.device, hipMemAccessFlagsProtNone);
    extend(at + mapping.bytes, &mapping.storage->device, mapping.widest_access());
  }
  extend(start + reservation.bytes, reservation.device, hipMemAccessFlagsProtNone);

  for (const std::byte* run : std::exchange(reservation.runs, {})) untrack(run);
  for (const Allocation& run : runs) {
    reservation.runs.push_back(run.start);
    track(run);
  }
}

void forget_if_unused(const Storage& storage) {
  if (storage.references == 0 && storage.mappings == 0) Storages::remove(storage.handle);
}

device::Mapper& mapper_of(const Device& device) { return device.backend().mapper(); }

}  // namespace

hipMemGenericAllocationHandle_t adopt(Device& device, const hipMemAllocationProp& properties,
                                      std::unique_ptr<device::Storage> backend) {
  const auto storage = std::make_shared<Storage>(device, properties, std::move(backend));
  return storage->handle = Storages::add(storage);
}

std::shared_ptr<Storage> resolve(hipMemGenericAllocationHandle_t handle) {
  return Storages::get(handle, hipErrorInvalidValue);
}

hipMemGenericAllocationHandle_t retain(const void* address) {
  auto& space = immortal<Space>();
  const std::lock_guard lock(space.mutex);
  Storage& storage = *holder(holder(space.reservations, address)->second.mappings, address)->second.storage;
  ++storage.references;
  return storage.handle;
}

void release(hipMemGenericAllocationHandle_t handle) {
  const std::lock_guard lock(immortal<Space>().mutex);
  const std::shared_ptr<Storage> storage = resolve(handle);
  require(storage->references > 0);
  --storage->references;
  forget_if_unused(*storage);
}

void* reserve(std::size_t bytes, std::size_t alignment, void* hint) {
  Device& device = current_device();
  // ROCm's status, odd as it is.
  require(bytes > 0 && bytes % mapper_of(device).granularity() == 0 && std::popcount(alignment) <= 1,
          hipErrorOutOfMemory);
  auto* start = static_cast<std::byte*>(mapper_of(device).reserve(bytes, alignment, hint));
  auto& space = immortal<Space>();
  const std::lock_guard lock(space.mutex);
  publish(start, space.reservations[start] = {bytes, &device});
  return start;
}

void unreserve(void* start, std::size_t bytes) {
  auto& space = immortal<Space>();
  const std::lock_guard lock(space.mutex);
  const auto found = space.reservations.find(start);
  require(found != space.reservations.end() && found->second.bytes == bytes && found->second.mappings.empty());
  untrack(start);
  mapper_of(*found->second.device).unreserve(start, bytes);
  space.reservations.erase(found);
}

void map(void* start, std::size_t bytes, hipMemGenericAllocationHandle_t handle) {
  auto& space = immortal<Space>();
  const std::lock_guard lock(space.mutex);
  const std::shared_ptr<Storage> storage = resolve(handle);
  auto& [base, reservation] = *holder(space.reservations, start);
  auto* at = static_cast<std::byte*>(start);
  const std::size_t unit = mapper_of(storage->device).granularity();
  require(bytes > 0 && bytes % unit == 0 && (at - base) % unit == 0 && bytes <= reservation.bytes - (at - base));
  const auto after = reservation.mappings.lower_bound(at + bytes);
  require(after == reservation.mappings.begin() || std::prev(after)->first + std::prev(after)->second.bytes <= at);

  storage->backend->map(start, bytes);
  ++storage->mappings;
  reservation.mappings[at] = {bytes, storage, std::vector(devices().size(), hipMemAccessFlagsProtNone)};
  publish(base, reservation);
}

void unmap(void* start, std::size_t bytes) {
  require_range(start, 0)->device->streams().null()->drain();  // as ROCm does
  auto& space = immortal<Space>();
  const std::lock_guard lock(space.mutex);
  auto& [base, reservation] = *holder(space.reservations, start);
  const auto range = whole_mappings(reservation, start, bytes);
  for (const auto& [at, mapping] : range) {
    mapper_of(mapping.storage->device).unmap(at, mapping.bytes);
    --mapping.storage->mappings;
    forget_if_unused(*mapping.storage);
  }
  reservation.mappings.erase(range.begin(), range.end());
  publish(base, reservation);
}

void set_access(void* start, std::size_t bytes, Device& user, hipMemAccessFlags access) {
  require(access == hipMemAccessFlagsProtNone || access == hipMemAccessFlagsProtRead ||
          access == hipMemAccessFlagsProtReadWrite);
  auto& space = immortal<Space>();
  const std::lock_guard lock(space.mutex);
  auto& [base, reservation] = *holder(space.reservations, start);
  for (auto& [at, mapping] : whole_mappings(reservation, start, bytes)) {
    mapping.access[user.ordinal()] = access;
    const hipMemAccessFlags granted =
        user.is_cpu() ? mapping.widest_access() : access;  // CPU devices share their pages
    mapper_of(user).protect(at, mapping.bytes, granted != hipMemAccessFlagsProtNone,
                            granted == hipMemAccessFlagsProtReadWrite);
  }
  publish(base, reservation);
}

hipMemAccessFlags access_of(const void* address, const Device& user) {
  auto& space = immortal<Space>();
  const std::lock_guard lock(space.mutex);
  return holder(holder(space.reservations, address)->second.mappings, address)->second.access[user.ordinal()];
}

}  // namespace rukh::runtime::virtual_memory
