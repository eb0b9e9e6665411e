// A small allocation is a slot in a segment that others share, and a large one is a mapping of its own, on huge pages.
#include "runtime/device/cpu/memory.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "runtime/device/cpu/machine.hpp"
#include "runtime/device/error.hpp"
#include "runtime/device/pages.hpp"
#include "runtime/device/sanitizers.hpp"

namespace rukh::device::cpu {
namespace {

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;
constexpr std::size_t kLargeBytes = kHugePageBytes / 2;

/// Two things buy speed with pages that no allocation counts. Each may take this much.
std::size_t allowance() { return machine().device_bytes / 64; }

/// A slot has a power of two of pages, and one more that keeps an overrun from its neighbour. Only the pages that an
/// allocation touches take memory. When it is freed they stay for the next of its size, or else go back to the system.
class Slots {
 public:
  static Slots& get() {
    static Slots& slots = *new Slots;
    return slots;
  }

  void* allocate(std::size_t pages) {
    const std::lock_guard lock(mutex_);
    warm_pages_ -= warm_[pages].empty() ? 0 : pages;
    std::vector<void*>& spare = warm_[pages].empty() ? cold_[rank_of(pages)] : warm_[pages];
    if (spare.empty() && !cut(pages)) return nullptr;
    void* slot = spare.back();
    spare.pop_back();
    sanitizers::allow(slot, pages * kPageBytes);
    return slot;
  }

  void release(void* slot, std::size_t pages) {
    sanitizers::forbid(slot, pages * kPageBytes);
    const std::lock_guard lock(mutex_);
    if (warm_pages_ + pages > most_warm_pages_) cool_all();
    try {
      warm_[pages].push_back(slot);
      warm_pages_ += pages;
    } catch (const std::bad_alloc&) {
      cool(slot, pages);
    }
  }

 private:
  static constexpr std::size_t kSegmentBytes = std::size_t{32} << 20;
  static constexpr std::size_t kMostPages = kLargeBytes / kPageBytes;
  static constexpr int kRanks = std::bit_width(kMostPages);

  static int rank_of(std::size_t pages) { return std::bit_width(pages - 1); }
  static std::size_t slot_bytes(std::size_t pages) { return (std::bit_ceil(pages) + 1) * kPageBytes; }

  /// Makes a new cold slot, and room to keep it when it comes back.
  bool cut(std::size_t pages) {
    const std::size_t bytes = slot_bytes(pages);
    std::vector<void*>& cold = cold_[rank_of(pages)];
    cold.reserve(std::bit_ceil(++made_[rank_of(pages)]));
    if (left_ < bytes) {
      next_ = map_apart(kSegmentBytes);
      left_ = next_ ? kSegmentBytes : 0;
      if (!next_) return false;
    }
    sanitizers::forbid(next_, bytes);
    cold.push_back(std::exchange(next_, next_ + bytes));
    left_ -= bytes;
    return true;
  }

  void cool(void* slot, std::size_t pages) {
    madvise(slot, slot_bytes(pages), MADV_DONTNEED);
    cold_[rank_of(pages)].push_back(slot);
  }

  void cool_all() {
    for (std::size_t pages = 1; pages <= kMostPages; ++pages) {
      for (void* slot : warm_[pages]) cool(slot, pages);
      warm_[pages].clear();
    }
    warm_pages_ = 0;
  }

  const std::size_t most_warm_pages_ = std::min(allowance(), kSegmentBytes) / kPageBytes;
  std::mutex mutex_;
  std::array<std::vector<void*>, kMostPages + 1> warm_;  ///< by the number of pages that may be committed
  std::size_t warm_pages_ = 0;
  std::array<std::vector<void*>, kRanks> cold_;
  std::array<std::size_t, kRanks> made_{};
  std::byte* next_ = nullptr;
  std::size_t left_ = 0;
};

// On huge pages, arrays that all began on a boundary would compete for the same cache sets, element for element. So
// each starts some pages after one, and fills up its last huge page if it covers much of it. When there is no allowance
// for that padding, it starts some pages before a boundary instead, and its ends lie on small pages.

Budget& padding() {
  static Budget left(allowance());
  return left;
}

std::size_t padded(std::size_t bytes) {
  return round_up(bytes, bytes % kHugePageBytes >= kHugePageBytes / 2 ? kHugePageBytes : kPageBytes);
}

void* allocate_large(std::size_t bytes) {
  static std::atomic<unsigned> count = 0;
  const std::size_t offset = count++ * 5 % 32 * kPageBytes;
  const std::size_t length = padded(offset + bytes);
  if (!padding().try_take(length - bytes))
    return map_apart(bytes, kHugePageBytes, kHugePageBytes - kPageBytes - offset, MADV_HUGEPAGE);
  if (std::byte* area = map_apart(length, kHugePageBytes, 0, MADV_HUGEPAGE)) return area + offset;
  padding().give(length - bytes);
  return nullptr;
}

void release_large(void* memory, std::size_t bytes) {
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(memory) % kHugePageBytes;
  if (offset > kHugePageBytes / 2) return unmap_apart(memory, bytes);
  unmap_apart(static_cast<std::byte*>(memory) - offset, padded(offset + bytes));
  padding().give(padded(offset + bytes) - bytes);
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

AllocationMap& allocations() {
  static AllocationMap& map = *new AllocationMap;
  return map;
}

void guard_allocations() { guarded = new Guarded; }

std::size_t guard_bytes(std::size_t bytes) {
  return std::clamp<std::size_t>(round_up(bytes, kPageBytes), 64 << 10, 256 << 20);
}

bool Budget::try_take(std::size_t bytes) {
  std::size_t left = left_;
  do {
    if (bytes > left / kPageBytes * kPageBytes) return false;
  } while (!left_.compare_exchange_weak(left, left - round_up(bytes, kPageBytes)));
  return true;
}

void Budget::take(std::size_t bytes) { require(try_take(bytes), hipErrorOutOfMemory); }

void Budget::give(std::size_t bytes) { left_ += round_up(bytes, kPageBytes); }

void* allocate_pages(std::size_t bytes) {
  if (Guarded* guards = guarded) return guards->allocate(bytes);
  bytes = round_up(std::max(bytes, 1UL), kPageBytes);
  return bytes < kLargeBytes ? Slots::get().allocate(bytes / kPageBytes) : allocate_large(bytes);
}

void release_pages(void* memory, std::size_t bytes) {
  if (Guarded* guards = guarded) return guards->release(memory, bytes);
  bytes = round_up(std::max(bytes, 1UL), kPageBytes);
  bytes < kLargeBytes ? Slots::get().release(memory, bytes / kPageBytes) : release_large(memory, bytes);
}

void* allocate_pages(Budget& budget, std::size_t bytes) {
  budget.take(bytes);
  const auto allocate = [&] {
    void* memory = allocate_pages(bytes);
    require(memory != nullptr, hipErrorOutOfMemory);
    return memory;
  };
  return or_undo(allocate, [&] { budget.give(bytes); });
}

void release_pages(Budget& budget, void* memory, std::size_t bytes) {
  release_pages(memory, bytes);
  budget.give(bytes);
}

}  // namespace rukh::device::cpu
