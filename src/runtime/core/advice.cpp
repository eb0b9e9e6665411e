// Advice as a step function of the page number.
#include "runtime/core/advice.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "runtime/core/stream.hpp"
#include "runtime/device/pages.hpp"
#include "support/immortal.hpp"

namespace rukh::runtime {
namespace {

using device::kPageBytes;

struct Advice {
  bool read_mostly = false;
  bool coarse_grained = false;
  int preferred_location = hipInvalidDeviceId;
  int last_prefetch = hipInvalidDeviceId;
  std::vector<int> accessed_by;  ///< sorted

  bool operator==(const Advice&) const = default;
};

struct Steps {
  std::mutex mutex;
  std::map<std::uintptr_t, Advice> from_page{{0, {}}};  ///< each holds up to the next

  auto split_at(std::uintptr_t page) {
    return from_page.emplace(page, std::prev(from_page.upper_bound(page))->second).first;
  }
};

/// The first page and the one past the last.
std::pair<std::uintptr_t, std::uintptr_t> pages_of(const void* start, std::size_t bytes) {
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  return {address / kPageBytes, (address + bytes - 1) / kPageBytes + 1};
}

void change_advice(const void* start, std::size_t bytes, const std::function<void(Advice&)>& change) {
  auto& steps = immortal<Steps>();
  const auto [first, last] = pages_of(start, bytes);
  const std::lock_guard lock(steps.mutex);
  const auto end = steps.split_at(last);
  for (auto step = steps.split_at(first); step != end; ++step) change(step->second);
}

/// One entry for each run of pages that were treated alike.
std::vector<Advice> advice_for(const void* start, std::size_t bytes) {
  auto& steps = immortal<Steps>();
  const auto [first, last] = pages_of(start, bytes);
  const std::lock_guard lock(steps.mutex);
  std::vector<Advice> runs;
  const auto end = steps.from_page.lower_bound(last);
  for (auto step = std::prev(steps.from_page.upper_bound(first)); step != end; ++step) runs.push_back(step->second);
  return runs;
}

void check_location(int device) {
  if (device != hipCpuDeviceId) device_at(device);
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

}  // namespace

AllocationRef check_managed_range(const void* pointer, std::size_t bytes, hipError_t if_ordinary) {
  require(pointer && bytes > 0);
  add(reinterpret_cast<std::uintptr_t>(pointer), bytes);
  if (find_allocation(pointer)) return require_range(pointer, bytes);
  require(current_device().is_cpu(), if_ordinary);
  return nullptr;
}

void advise(const void* pointer, std::size_t bytes, hipMemoryAdvise advice, int device) {
  if (advice != hipMemAdviseSetReadMostly && advice != hipMemAdviseUnsetReadMostly) check_location(device);
  const AllocationRef allocation = check_managed_range(pointer, bytes);
  require(!allocation || allocation->on_host());
  change_advice(pointer, bytes, [&](Advice& page) { follow_advice(page, advice, device); });
}

void prefetch(const void* pointer, std::size_t bytes, int device, hipStream_t stream) {
  const AllocationRef allocation = check_managed_range(pointer, bytes, hipErrorNotSupported);
  const StreamRef target = resolve(stream);
  check_location(device);
  if (!allocation || allocation->kind != Allocation::Kind::managed) return;
  change_advice(pointer, bytes, [&](Advice& page) { page.last_prefetch = device; });
  const bool to_host = device == hipCpuDeviceId;
  if (!target->capturing())
    (to_host ? target->device() : device_at(device)).backend().prefetch(pointer, bytes, to_host, target->queue());
}

void forget_advice(const void* start, std::size_t bytes) {
  auto& steps = immortal<Steps>();
  const auto [first, last] = pages_of(start, bytes);
  const std::lock_guard lock(steps.mutex);
  const auto end = steps.split_at(last);
  const auto begin = steps.split_at(first);
  begin->second = {};
  steps.from_page.erase(std::next(begin), end);
  // Steps that change nothing go, so the map does not grow with each allocation.
  for (const auto step : {end, begin}) {
    if (step != steps.from_page.begin() && std::prev(step)->second == step->second) steps.from_page.erase(step);
  }
}

void read_range_attribute(void* data, std::size_t data_bytes, hipMemRangeAttribute attribute, const void* pointer,
                          std::size_t bytes) {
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

}  // namespace rukh::runtime
