// Gives __managed__ variables their pages, and finds them by address.
#include "runtime/core/managed_variable.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>

#include "runtime/core/memory.hpp"
#include "runtime/device/pages.hpp"
#include "support/immortal.hpp"

namespace rukh::runtime {
namespace {

struct Variables {
  std::mutex mutex;
  std::map<const void*, std::weak_ptr<ManagedVariable>> by_storage;
};

/// The last variable that starts at or before the address.
std::shared_ptr<ManagedVariable> nearest(const void* address) {
  auto& all = immortal<Variables>();
  const std::lock_guard lock(all.mutex);
  const auto after = all.by_storage.upper_bound(address);
  return after == all.by_storage.begin() ? nullptr : std::prev(after)->second.lock();
}

}  // namespace

std::shared_ptr<ManagedVariable> ManagedVariable::make(void** pointer, void* initial_value, std::size_t bytes,
                                                       std::size_t alignment) {
  if (auto known = nearest(*pointer); known && known->storage_ == *pointer) return known;
  auto variable = std::make_shared<ManagedVariable>(pointer, initial_value, bytes, alignment);
  auto& all = immortal<Variables>();
  const std::lock_guard lock(all.mutex);
  all.by_storage[variable->storage_] = variable;
  return variable;
}

bool ManagedVariable::discover(const void* address) {
  const auto variable = nearest(address);
  return variable && address < variable->storage_ + variable->bytes_ && variable->share();
}

ManagedVariable::ManagedVariable(void** pointer, void* initial_value, std::size_t bytes, std::size_t alignment)
    : pointer_(pointer), initial_value_(initial_value), bytes_(bytes), storage_(device::map_apart(bytes, alignment)) {
  if (!storage_) {
    report("there is no memory for a __managed__ variable of %zu bytes.", bytes);
    std::abort();
  }
  *pointer = std::memcpy(storage_, initial_value, bytes);
}

ManagedVariable::~ManagedVariable() {
  *pointer_ = std::memcpy(initial_value_, storage_, bytes_);  // destructors that run later may still read it
  if (pinned_by_ && running()) {
    untrack(storage_);
    guard([&] { pinned_by_->backend().unpin(storage_); });
  }
  auto& all = immortal<Variables>();
  const std::lock_guard lock(all.mutex);
  all.by_storage.erase(storage_);
  device::unmap_apart(storage_, bytes_);
}

std::byte* ManagedVariable::share() {
  const std::lock_guard lock(mutex_);
  if (!pinned_by_) {
    Device& device = current_device();
    device.backend().pin(storage_, std::max(1UL, bytes_));
    or_undo([&] { track({Allocation::Kind::managed, &device, storage_, bytes_}); },
            [&] { device.backend().unpin(storage_); });
    pinned_by_ = &device;
  }
  return storage_;
}

}  // namespace rukh::runtime
