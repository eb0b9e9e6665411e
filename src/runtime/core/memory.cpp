// The map of allocations.
#include "runtime/core/memory.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "runtime/core/advice.hpp"
#include "runtime/core/capture.hpp"
#include "runtime/core/deferred.hpp"
#include "runtime/core/managed_variable.hpp"
#include "runtime/core/observer.hpp"
#include "runtime/core/pool.hpp"
#include "runtime/core/reclaimable_block.hpp"
#include "runtime/device/pages.hpp"
#include "support/immortal.hpp"

namespace rukh::runtime {
namespace {

using Kind = Allocation::Kind;

class AddressMap {
 public:
  AllocationRef find(const void* pointer) {
    const std::lock_guard lock(mutex_);
    const auto after = allocations_.upper_bound(pointer);
    if (after == allocations_.begin()) return nullptr;
    const AllocationRef& allocation = std::prev(after)->second;
    return pointer < allocation->start + allocation->bytes ? allocation : nullptr;
  }

  void insert(Allocation&& allocation) {
    auto added = std::make_shared<Allocation>(std::move(allocation));
    notify(&Observer::allocated, *added);
    const std::byte* start = added->start;
    AllocationRef replaced;  // its destructor may call back here, so it runs after the lock's
    const std::lock_guard lock(mutex_);
    // New memory can hold only registrations that the program left behind when it freed its own.
    if (added->kind != Kind::registered) {
      allocations_.erase(allocations_.upper_bound(start),
                         allocations_.upper_bound(start + std::max(1UL, added->bytes) - 1));
    }
    added->id = ++count_;
    replaced = std::exchange(allocations_[start], std::move(added));
  }

  /// If an acceptable allocation starts here, takes it out and passes it to `finish`. It stays if that fails.
  template <class Predicate, class Finish>
  bool remove(const void* start, Predicate acceptable, Finish finish) {
    decltype(allocations_)::node_type entry;  // as `replaced` above
    std::unique_lock lock(mutex_);
    const auto found = allocations_.find(start);
    if (found == allocations_.end() || !acceptable(*found->second)) return false;
    entry = allocations_.extract(found);
    const Allocation& allocation = *entry.mapped();
    if (allocation.kind != Kind::registered)
      freed_[freed_count_++ % freed_.size()] = {allocation.start, allocation.bytes};
    lock.unlock();
    const auto put_back = [&] {
      lock.lock();
      entry = allocations_.insert(std::move(entry)).node;
    };
    or_undo([&] { finish(allocation); }, put_back);
    return true;
  }

  std::vector<AllocationRef> all() {
    const std::lock_guard lock(mutex_);
    std::vector<AllocationRef> all;
    all.reserve(allocations_.size());
    for (const auto& entry : allocations_) all.push_back(entry.second);
    return all;
  }

  bool recently_freed(const void* pointer) {
    const std::lock_guard lock(mutex_);
    return std::ranges::any_of(
        freed_, [&](auto range) { return pointer >= range.data() && pointer < range.data() + range.size(); });
  }

 private:
  std::mutex mutex_;
  std::map<const void*, AllocationRef> allocations_;
  std::uint32_t count_ = 0;
  std::array<std::span<const std::byte>, 256> freed_;
  std::size_t freed_count_ = 0;
};

AddressMap& address_map() { return immortal<AddressMap>(); }

void release(const Allocation& allocation) {
  notify(&Observer::freed, allocation, nullptr);
  if (allocation.kind == Kind::managed) forget_advice(allocation.start, allocation.bytes);
  if (allocation.release) allocation.release();
}

bool is_from_pool(const Allocation& allocation) {
  return allocation.release_after && allocation.graph_memory.expired();
}

/// The pool gets the block back when the work that is now queued is complete.
void release_when_unused(const Allocation& allocation) {
  defer(allocation.device->backend().mark_all(), [allocation] { release(allocation); }, allocation.bytes);
}

void wait_and_release(const Allocation& allocation) {
  allocation.device->synchronize();
  // Any device may be using host memory, but ROCm waits for no other.
  device::Markers others;
  for (const auto& device : devices()) {
    if (device.get() == allocation.device || !allocation.on_host()) continue;
    std::ranges::move(device->backend().mark_all(), std::back_inserter(others));
  }
  if (others.empty() || allocation.kind == Kind::registered) return release(allocation);
  defer(std::move(others), [allocation] { release(allocation); });
}

bool is_registered(const Allocation& allocation) { return allocation.kind == Kind::registered; }

void copy_at_once(Device& device, void* dst, const void* src, std::size_t bytes, bool to_host) {
  if (device.is_cpu()) return void(std::memcpy(dst, src, bytes));
  const std::unique_ptr<device::Queue> queue = device.backend().make_queue(0);
  queue->submit(device::Copy{{.start = static_cast<std::byte*>(dst), .ordinary = to_host},
                             {static_cast<std::byte*>(const_cast<void*>(src))},
                             {bytes}});
  queue->synchronize();
}

}  // namespace

AllocationRef find_allocation(const void* pointer) {
  AllocationRef allocation = address_map().find(pointer);
  return !allocation && ManagedVariable::discover(pointer) ? address_map().find(pointer) : allocation;
}

AllocationRef require_range(const void* pointer, std::size_t bytes) {
  AllocationRef allocation = find_allocation(pointer);
  require(allocation && bytes <= allocation->bytes_from(pointer));
  return allocation;
}

std::vector<AllocationRef> all_allocations() { return address_map().all(); }

bool recently_freed(const void* pointer) { return address_map().recently_freed(pointer); }

void track(Allocation allocation) { address_map().insert(std::move(allocation)); }

void untrack(const void* start) {
  address_map().remove(
      start, [](const Allocation&) { return true; },
      [](const Allocation& allocation) { notify(&Observer::freed, allocation, nullptr); });
}

void with_room(Device& device, std::size_t bytes, const std::function<void()>& attempt) {
  const auto succeeds = [&] {
    const hipError_t status = guard(attempt);
    require(status == hipSuccess || status == hipErrorOutOfMemory, status);
    return status == hipSuccess;
  };
  if (succeeds()) return;
  // The frees may be behind a kernel that waits for this very thread.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  for (;; std::this_thread::sleep_for(std::chrono::microseconds(100))) {
    finish_deferred();
    Pool::trim_all(device, true);
    const std::size_t coming = ReclaimableBlock::trim(device) + Pool::spare_bytes(device) + deferred_bytes();
    if (succeeds()) return;
    require(coming != 0 && bytes <= device.backend().free_bytes() + coming, hipErrorOutOfMemory);
    require(std::chrono::steady_clock::now() < deadline, hipErrorOutOfMemory);
  }
}

void* allocate_untracked(Device& device, device::Space space, std::size_t bytes) {
  if (space == device::Space::pinned) return device.backend().allocate(space, bytes);
  void* memory = nullptr;
  const auto attempt = [&] { memory = device.backend().allocate(space, bytes); };
  with_room(device, bytes, std::cref(attempt));
  return memory;
}

void* allocate(Device& device, device::Space space, std::size_t bytes, unsigned flags) {
  capture::forbid_unsafe_call();
  if (bytes == 0) return nullptr;
  void* memory = allocate_untracked(device, space, bytes);
  const Kind kind = space == device::Space::device   ? Kind::device
                    : space == device::Space::pinned ? Kind::pinned
                                                     : Kind::managed;
  const auto give_back = [=, &device] { device.backend().release(space, memory, bytes); };
  or_undo([&] { track({kind, &device, static_cast<std::byte*>(memory), bytes, flags, give_back}); }, give_back);
  return memory;
}

hipPitchedPtr allocate_pitched(hipExtent extent) {
  const auto [width, height, depth] = extent;
  const std::size_t pitch = add(width, kPitchAlignment - 1) / kPitchAlignment * kPitchAlignment;
  const std::size_t bytes = multiply(multiply(pitch, height, hipErrorOutOfMemory), depth, hipErrorOutOfMemory);
  return {allocate(current_device(), device::Space::device, bytes), pitch, width, height};
}

void free_allocation(void* pointer) {
  if (!pointer) return;
  capture::forbid_unsafe_call();
  if (rocm().frees_pool_memory_at_once && !memory_is_checked() &&
      address_map().remove(pointer, is_from_pool, release_when_unused)) {
    return;
  }
  const auto may_be_freed = [](const Allocation& found) { return found.release && !is_registered(found); };
  require(address_map().remove(pointer, may_be_freed, wait_and_release));
}

void free_in_order(void* pointer, Stream& stream) {
  const auto needs_no_wait = [](const Allocation& found) { return found.release_after != nullptr; };
  const auto queue_release = [&](const Allocation& found) {
    stream.forbid_in_capture();  // before the observers hear of the free
    notify(&Observer::freed, found, &stream);
    found.release_after(stream);
  };
  if (address_map().remove(pointer, needs_no_wait, queue_release)) return;
  require(require_range(pointer, 0)->release != nullptr);
  stream.synchronize();
  free_allocation(pointer);
}

void free_all(Device& device) {
  const auto owned = [&](const Allocation& allocation) { return allocation.device == &device && allocation.release; };
  for (const AllocationRef& each : all_allocations()) address_map().remove(each->start, owned, release);
}

void register_host_memory(void* pointer, std::size_t bytes, unsigned flags) {
  if (const AllocationRef known = find_allocation(pointer); known && !is_registered(*known)) {
    fail(known->on_host() ? hipErrorHostMemoryAlreadyRegistered : hipErrorInvalidValue);
  }
  require(device::is_mapped(pointer, bytes));
  // ROCm lets a program register an address again, and programs that never unregister rely on it.
  address_map().remove(pointer, is_registered, release);
  Device& device = current_device();
  device.backend().pin(pointer, bytes);
  const auto unpin = [=, &device] { device.backend().unpin(pointer); };
  or_undo([&] { track({Kind::registered, &device, static_cast<std::byte*>(pointer), bytes, flags, unpin}); }, unpin);
}

void unregister_host_memory(void* pointer) {
  require(address_map().remove(pointer, is_registered, wait_and_release), hipErrorHostMemoryNotRegistered);
}

void write_at_once(Device& device, void* dst, const void* src, std::size_t bytes) {
  copy_at_once(device, dst, src, bytes, false);
}

void read_at_once(Device& device, void* dst, const void* src, std::size_t bytes) {
  copy_at_once(device, dst, src, bytes, true);
}

std::size_t multiply(std::size_t a, std::size_t b, hipError_t overflow) {
  std::size_t product = 0;
  require(!__builtin_mul_overflow(a, b, &product), overflow);
  return product;
}

std::size_t add(std::size_t a, std::size_t b, hipError_t overflow) {
  require(a <= SIZE_MAX - b, overflow);
  return a + b;
}

}  // namespace rukh::runtime
