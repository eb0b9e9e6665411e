// Small allocations come from the C library, where sanitizers see them, and large ones lie on huge pages.
#include "device/cpu/memory.hpp"

#include <atomic>
#include <cstdint>
#include <cstdlib>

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

}  // namespace

void Budget::take(std::size_t bytes) {
  std::size_t left = left_;
  do {
    require(bytes <= left / kPageBytes * kPageBytes, hipErrorOutOfMemory);
  } while (!left_.compare_exchange_weak(left, left - round_up(bytes, kPageBytes)));
}

void Budget::give(std::size_t bytes) { left_ += round_up(bytes, kPageBytes); }

void* allocate_pages(std::size_t bytes) {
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
  if (bytes < kHugePageBytes / 2) return std::free(memory);
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(memory) % kHugePageBytes;
  munmap(static_cast<std::byte*>(memory) - offset, mapped_bytes(offset + bytes));
}

}  // namespace rukh::device::cpu
