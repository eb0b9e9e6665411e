#include "runtime/device/nvidia/heap.hpp"

#include <algorithm>
#include <utility>

#include "runtime/device/pages.hpp"

namespace rukh::device::nvidia {
namespace {

constexpr std::size_t kAlignment = 16;
constexpr std::size_t kChunkUnit = std::size_t{8} << 20;

void free_chunk(std::byte* start, std::size_t bytes) {
  cuMemUnmap(start, bytes);
  cuMemAddressFree(start, bytes);
}

}  // namespace

void* Heap::allocate(std::size_t bytes) {
  if (bytes > PTRDIFF_MAX) return nullptr;
  bytes = round_up(bytes, kAlignment);
  const std::lock_guard lock(mutex_);
  if (const auto same = spares_.find(bytes); same != spares_.end() && !same->second.empty()) {
    void* memory = same->second.back();
    same->second.pop_back();
    blocks_.at(memory).is_spare = false;
    return memory;
  }
  if (void* memory = carve(bytes)) return memory;
  merge_spares();
  if (void* memory = carve(bytes)) return memory;
  return grow(std::max(bytes, total_bytes_ / 4)) || grow(bytes) ? carve(bytes) : nullptr;
}

bool Heap::release(void* memory) {
  const std::lock_guard lock(mutex_);
  const auto block = blocks_.find(memory);
  if (block == blocks_.end() || std::exchange(block->second.is_spare, true)) return false;
  spares_[block->second.bytes].push_back(memory);
  return true;
}

void* Heap::carve(std::size_t bytes) {
  const auto best_fit = gaps_by_size_.lower_bound({bytes, nullptr});
  if (best_fit == gaps_by_size_.end()) return nullptr;
  const auto [room, start] = *best_fit;
  remove_gap(gaps_.find(start));
  if (room > bytes) add_gap(start + bytes, room - bytes);
  blocks_.emplace(start, Block{bytes});
  return start;
}

void Heap::merge_spares() {
  for (const auto& [bytes, starts] : std::exchange(spares_, {})) {
    for (void* start : starts) {
      blocks_.erase(start);
      merge(static_cast<std::byte*>(start), static_cast<std::byte*>(start) + bytes);
    }
  }
}

void Heap::merge(std::byte* start, std::byte* end) {
  if (const auto next = gaps_.find(end); next != gaps_.end() && !chunks_.contains(end)) {
    end += next->second;
    remove_gap(next);
  }
  if (auto before = gaps_.lower_bound(start); before != gaps_.begin() && !chunks_.contains(start)) {
    --before;
    if (before->first + before->second == start) {
      start = before->first;
      remove_gap(before);
    }
  }
  add_gap(start, end - start);
}

void Heap::trim() {
  Ranges empty;
  {
    const std::lock_guard lock(mutex_);
    merge_spares();
    for (auto chunk = chunks_.begin(); chunk != chunks_.end();) {
      const auto each = chunk++;
      if (!gaps_by_size_.contains({each->second, each->first})) continue;
      remove_gap(gaps_.find(each->first));
      total_bytes_ -= each->second;
      empty.insert(chunks_.extract(each));
    }
  }
  for (const auto& [start, bytes] : empty) free_chunk(start, bytes);
}

bool Heap::grow(std::size_t bytes) {
  bytes = round_up(bytes, kChunkUnit);
  const StorageProperties properties{.location = {.device = device_}};
  const Access access{properties.location, 3};
  CUstorage storage = 0;
  if (cuMemCreate(&storage, bytes, &properties, 0) != kSuccess) return false;
  void* address = nullptr;
  const bool mapped = cuMemAddressReserve(&address, bytes, 0, nullptr, 0) == kSuccess &&
                      cuMemMap(address, bytes, 0, storage, 0) == kSuccess &&
                      cuMemSetAccess(address, bytes, &access, 1) == kSuccess;
  cuMemRelease(storage);  // the mapping keeps it
  auto* start = static_cast<std::byte*>(address);
  if (!mapped) {
    if (start) free_chunk(start, bytes);
    return false;
  }
  chunks_.emplace(start, bytes);
  total_bytes_ += bytes;
  add_gap(start, bytes);
  return true;
}

void Heap::add_gap(std::byte* start, std::size_t bytes) {
  gaps_.emplace(start, bytes);
  gaps_by_size_.emplace(bytes, start);
}

void Heap::remove_gap(Ranges::iterator gap) {
  gaps_by_size_.erase({gap->second, gap->first});
  gaps_.erase(gap);
}

}  // namespace rukh::device::nvidia
