#include "runtime/core/ipc.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include "runtime/core/memory.hpp"
#include "runtime/core/pool.hpp"

namespace rukh::runtime::ipc {
namespace {

/// Each of a pool's allocations has its own IPC handle, so the pool's descriptor need only be recognised: it is an
/// empty file in memory, with these seals.
constexpr int kPoolSeals = F_SEAL_SEAL | F_SEAL_GROW;

constinit std::mutex opening;  ///< guards Allocation::opens

}  // namespace

device::IpcHandle share(void* pointer) {
  const AllocationRef found = require_range(pointer, 0);
  require(found->kind == Allocation::Kind::device && found->release && !found->release_after);
  const std::size_t offset = found->bytes - found->bytes_from(pointer);
  return found->device->backend().mapper().share({found->start, found->bytes}, offset);
}

void* open(const device::IpcHandle& handle) {
  device::Mapper& mapper = current_device().backend().mapper();
  const std::lock_guard lock(opening);
  const std::span<std::byte> opened = mapper.open(handle, false);
  // NVIDIA's driver gives the same address each time, and counts.
  if (const AllocationRef known = find_allocation(opened.data()); known && known->kind == Allocation::Kind::imported) {
    ++known->opens;
  } else {
    or_undo([&] { track({Allocation::Kind::imported, &current_device(), opened.data(), opened.size()}); },
            [&] { mapper.close(opened); });
  }
  return opened.data();
}

void close(void* pointer) {
  const AllocationRef found = require_range(pointer, 0);
  require(found->kind == Allocation::Kind::imported && found->start == pointer && !found->release);
  found->device->synchronize();
  const std::lock_guard lock(opening);
  require(found->opens > 0);
  if (--found->opens == 0) untrack(pointer);
  found->device->backend().mapper().close({found->start, found->bytes});
}

int export_pool(hipMemPool_t pool) {
  require(Pools::get(pool, hipErrorInvalidValue)->exportable());
  const int descriptor = memfd_create("rukh-pool", MFD_ALLOW_SEALING);
  require(descriptor >= 0 && fcntl(descriptor, F_ADD_SEALS, kPoolSeals) == 0, hipErrorOperatingSystem);
  return descriptor;
}

hipMemPool_t import_pool(int descriptor) {
  const int seals = fcntl(descriptor, F_GET_SEALS);
  require(seals >= 0 && (seals & kPoolSeals) == kPoolSeals);
  return Pool::create(current_device(), hipMemHandleTypePosixFileDescriptor);
}

device::IpcHandle share_pooled(void* pointer) {
  const AllocationRef found = require_range(pointer, 0);
  require(found->exportable_bytes > 0 && found->start == pointer);
  return found->device->backend().mapper().share({found->start, found->exportable_bytes}, 0);
}

void* open_pooled(hipMemPool_t pool, const device::IpcHandle& handle) {
  const auto owner = Pools::get(pool, hipErrorInvalidValue);
  require(owner->exportable());
  device::Mapper& mapper = owner->device().backend().mapper();
  const std::span<std::byte> opened = mapper.open(handle, true);
  track({Allocation::Kind::imported, &owner->device(), opened.data(), opened.size(), 0,
         [&mapper, opened] { mapper.close(opened); }});
  return opened.data();
}

}  // namespace rukh::runtime::ipc
