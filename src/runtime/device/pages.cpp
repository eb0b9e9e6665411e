// Mappings that have no neighbours.
#include "runtime/device/pages.hpp"

#include <algorithm>

namespace rukh::device {
namespace {

constexpr std::size_t kFenceBytes = std::size_t{1} << 20;

}  // namespace

std::byte* reserve_apart(std::size_t bytes, std::size_t alignment, std::size_t phase, void* hint) {
  alignment = std::max(alignment, kPageBytes);
  if (bytes > PTRDIFF_MAX / 2 || alignment > PTRDIFF_MAX / 2) return nullptr;
  const std::size_t kept = round_up(bytes, kPageBytes) + 2 * kFenceBytes;
  const std::size_t play = alignment - kPageBytes;
  void* mapped = mmap(hint ? static_cast<std::byte*>(hint) - kFenceBytes : nullptr, kept + play, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  auto* area = static_cast<std::byte*>(mapped);
  const std::size_t lead = (phase - reinterpret_cast<std::uintptr_t>(area + kFenceBytes)) % alignment;
  if (lead != 0) munmap(area, lead);
  if (lead != play) munmap(area + lead + kept, play - lead);
  return area + lead + kFenceBytes;
}

std::byte* map_apart(std::size_t bytes, std::size_t alignment, std::size_t phase, int advice) {
  std::byte* start = reserve_apart(bytes, alignment, phase);
  if (!start) return nullptr;
  const std::size_t open = round_up(bytes, kPageBytes) + 2 * kSlackBytes;
  if (mprotect(start - kSlackBytes, open, PROT_READ | PROT_WRITE) != 0) {
    unmap_apart(start, bytes);
    return nullptr;
  }
  madvise(start - kSlackBytes, open, advice);
  return start;
}

void unmap_apart(void* start, std::size_t bytes) {
  munmap(static_cast<std::byte*>(start) - kFenceBytes, round_up(bytes, kPageBytes) + 2 * kFenceBytes);
}

}  // namespace rukh::device
