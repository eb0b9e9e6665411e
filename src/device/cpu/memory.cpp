// Small allocations come from the C library, where sanitizers see them, and large ones lie on huge pages.
#include "device/cpu/memory.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <map>
#include <mutex>

#include "device/cpu/pages.hpp"
#include "device/error.hpp"

namespace rukh::device::cpu {
namespace {

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

/// On huge pages, arrays that all began on a boundary would compete for the same cache sets, element for element.
/// So each starts some pages in.
std::size_t next_offset() {
  static std::atomic<unsigned> count = 0;
  return count++ * 5 % 32 * kPageBytes;
}

/// The last huge page is rounded up to only if the allocation covers much of it.
std::size_t mapped_bytes(std::size_t bytes) {
  return round_up(bytes, bytes % kHugePageBytes >= kHugePageBytes / 2 ? kHugePageBytes : kPageBytes);
}

class Guarded {
 public:
  void* allocate(std::size_t bytes) {
    Pages pages(round_up(bytes, kPageBytes) + 2 * guard_bytes(bytes));
    if (!pages.data()) return nullptr;
    std::byte* start = pages.data() + guard_bytes(bytes);
    if (bytes >= kHugePageBytes) madvise(start, bytes, MADV_HUGEPAGE);
    const std::lock_guard lock(mutex_);
    live_.emplace(start, std::move(pages));
    return start;
  }

  void release(void* memory, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto entry = live_.find(memory);
    // Memory from before the guards keeps its addresses for good, as the checker remembers them as freed.
    if (entry == live_.end()) return void(madvise(memory, round_up(bytes, kPageBytes), MADV_DONTNEED));
    const Pages& pages = quarantine_.emplace_back(std::move(entry->second));
    live_.erase(entry);
    madvise(pages.data(), pages.size(), MADV_DONTNEED);
    if (quarantine_.size() > kQuarantinedAllocations) quarantine_.pop_front();
  }

 private:
  std::mutex mutex_;
  std::map<void*, Pages> live_;
  std::deque<Pages> quarantine_;
};

constinit std::atomic<Guarded*> guarded = nullptr;

}  // namespace

void guard_allocations() { guarded = new Guarded; }

std::size_t guard_bytes(std::size_t bytes) {
  return std::clamp<std::size_t>(round_up(bytes, kPageBytes), 64 << 10, 256 << 20);
}

void Budget::take(std::size_t bytes) {
  std::size_t left = left_;
  do {
    require(bytes <= left / kPageBytes * kPageBytes, hipErrorOutOfMemory);
  } while (!left_.compare_exchange_weak(left, left - round_up(bytes, kPageBytes)));
}

void Budget::give(std::size_t bytes) { left_ += round_up(bytes, kPageBytes); }

void* allocate_pages(std::size_t bytes) {
  if (Guarded* guards = guarded) return guards->allocate(bytes);
  if (bytes < kHugePageBytes / 2) return std::aligned_alloc(kPageBytes, round_up(bytes, kPageBytes));

  const std::size_t offset = next_offset();
  const std::size_t length = mapped_bytes(offset + bytes);
  std::byte* area = map_pages(length + kHugePageBytes - kPageBytes);
  if (!area) return nullptr;
  area = trim_to_alignment(area, length, kHugePageBytes);
  madvise(area, length, MADV_HUGEPAGE);
  return area + offset;
}

void release_pages(void* memory, std::size_t bytes) {
  if (Guarded* guards = guarded) return guards->release(memory, bytes);
  if (bytes < kHugePageBytes / 2) return std::free(memory);
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(memory) % kHugePageBytes;
  munmap(static_cast<std::byte*>(memory) - offset, mapped_bytes(offset + bytes));
}

}  // namespace rukh::device::cpu
