// Where each kind of memory comes from.
#include "runtime/device/nvidia/memory.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/device/error.hpp"
#include "runtime/device/nvidia/host_pages.hpp"

namespace rukh::device::nvidia {

void* Slab::allocate(std::size_t bytes, const std::function<void*(std::size_t)>& source) {
  const std::lock_guard lock(mutex_);
  std::vector<void*>& spare = spare_[units(bytes) - 1];
  if (!spare.empty()) {
    void* memory = spare.back();
    spare.pop_back();
    return memory;
  }
  if (used_ + units(bytes) * kUnit > kChunkBytes) {
    if (chunk_count_ == kMostChunks) return nullptr;
    chunks_[chunk_count_] = static_cast<std::byte*>(source(kChunkBytes));
    ++chunk_count_;
    used_ = 0;
  }
  return chunks_[chunk_count_ - 1] + std::exchange(used_, used_ + units(bytes) * kUnit);
}

bool Slab::release(void* memory, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto holds = [&](const std::byte* chunk) { return memory >= chunk && memory < chunk + kChunkBytes; };
  if (std::ranges::none_of(std::span(chunks_).first(chunk_count_), holds)) return false;
  spare_[units(bytes) - 1].push_back(memory);
  return true;
}

void* Spares::take(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  Block* found = std::ranges::find(blocks_, bytes, &Block::bytes);
  return found == blocks_.end() ? nullptr : take_out(found);
}

void* Spares::keep(void* memory, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (banned_.erase(memory) != 0 || bytes > kLargest) return memory;
  std::ranges::rotate(blocks_, blocks_.end() - 1);
  return std::exchange(blocks_.front(), {memory, bytes}).start;
}

void* Spares::take_any() {
  const std::lock_guard lock(mutex_);
  return take_out(blocks_.begin());
}

std::size_t Spares::bytes() {
  const std::lock_guard lock(mutex_);
  std::size_t sum = 0;
  for (const Block& block : blocks_) sum += block.bytes;
  return sum;
}

void Spares::ban(void* memory) {
  const std::lock_guard lock(mutex_);
  banned_.insert(memory);
}

void* Spares::take_out(Block* block) {
  std::ranges::rotate(block, block + 1, blocks_.end());
  return std::exchange(blocks_.back(), {}).start;
}

void* Memory::allocate(Space space, std::size_t bytes) {
  gpu_.enter();
  if (space == Space::pinned) return allocate_pinned(bytes);
  // The driver would grant more managed memory than the GPU has, and then thrash.
  require(bytes <= description_.memory_bytes, hipErrorOutOfMemory);
  if (space == Space::managed) return allocate_managed(bytes, false);
  void* memory = nullptr;
  if (bytes <= Slab::kLargest) memory = slab_.allocate(bytes, [&](std::size_t all) { return allocate_slab(all); });
  if (!memory) memory = device_spares_.take(bytes);
  if (memory) return memory;
  return description_.large_bar ? allocate_for_both(bytes) : allocate_on_gpu(bytes);
}

void Memory::release(Space space, void* memory, std::size_t bytes) {
  if (slab_.release(memory, bytes)) return;
  if (space != Space::managed) memory = (space == Space::pinned ? pinned_spares_ : device_spares_).keep(memory, bytes);
  if (memory) free(space, memory);
}

void Memory::free(Space space, void* memory) {
  const bool is_managed = space == Space::managed || description_.large_bar;
  const bool on_host = space == Space::pinned || (is_managed && !description_.concurrent_managed_access);
  if (on_host) remove_host_pages(memory);
  gpu_.enter();
  check_unless_exiting(on_host ? cuMemFreeHost(memory) : cuMemFree(memory));
}

std::size_t Memory::free_bytes() {
  gpu_.enter();
  if (!gpu_.may_be_busy()) free_device_spares();  // which makes the figure exact
  std::size_t free = 0;
  std::size_t total = 0;
  check(cuMemGetInfo(&free, &total));
  return free + device_spares_.bytes();
}

// Pages that are fresh from the system are zero, which a program may rely on unawares. Spares must not spoil that.
void* Memory::allocate_pinned(std::size_t bytes) {
  void* memory = pinned_spares_.take(bytes);
  if (!memory) memory = allocate_on_host(bytes);
  return bytes <= Spares::kLargest ? std::memset(memory, 0, bytes) : memory;
}

void* Memory::allocate_on_host(std::size_t bytes) {
  void* memory = nullptr;
  check(cuMemHostAlloc(&memory, bytes, kHostPortableAndMapped));
  or_undo([&] { add_host_pages(memory, bytes); }, [&] { cuMemFreeHost(memory); });
  return memory;
}

// Under WSL, the host faults on the driver's managed memory while any kernel runs. It is then pinned memory instead, as
// on AMD's GPUs that cannot move pages.
void* Memory::allocate_managed(std::size_t bytes, bool prefers_gpu) {
  if (!description_.concurrent_managed_access) return allocate_on_host(bytes);
  void* memory = nullptr;
  check(cuMemAllocManaged(&memory, bytes, kAttachGlobal));
  if (prefers_gpu) cuMemAdvise(memory, bytes, kAdvisePreferredLocation, gpu_.device());  // only a hint
  return memory;
}

void* Memory::allocate_on_gpu(std::size_t bytes) {
  void* memory = nullptr;
  if (cuMemAlloc(&memory, bytes) == kSuccess) return memory;
  free_device_spares();
  check(cuMemAlloc(&memory, bytes));
  return memory;
}

// Device memory that the host can use. It is on the GPU from the start, and so counts against what is free there.
void* Memory::allocate_for_both(std::size_t bytes) {
  require(bytes <= free_bytes(), hipErrorOutOfMemory);
  void* memory = allocate_managed(bytes, true);
  move_to_gpu(memory, bytes);
  return memory;
}

// A kernel's first touch of a page would take a quarter of a millisecond.
void* Memory::allocate_slab(std::size_t bytes) {
  constexpr std::size_t kPageBytes = std::size_t{2} << 20;
  void* memory = allocate_managed(bytes, true);
  if (!gpu_.may_be_busy()) move_to_gpu(memory, kPageBytes);
  return memory;
}

void Memory::move_to_gpu(void* memory, std::size_t bytes) {
  gpu_.enter();
  cuMemPrefetchAsync(memory, bytes, gpu_.device(), nullptr);  // only a hint
  cuStreamSynchronize(nullptr);  // the driver's null stream, which no queue waits for or holds up
}

void Memory::free_device_spares() {
  while (void* memory = device_spares_.take_any()) free(Space::device, memory);
  gpu_.heap().trim();
}

}  // namespace rukh::device::nvidia
