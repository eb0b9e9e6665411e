// The CPU device's allocations. Each has whole pages to itself, which are committed as they are touched. They lie apart
// from the host's heap, and nothing that the allocator knows is stored among them.
#pragma once

#include <atomic>
#include <cstddef>

#include "runtime/device/spacing.hpp"

namespace rukh::device::cpu {

/// What is left of a memory's size. Pages are committed lazily, so the kernel would grant far more than there is.
class Budget {
 public:
  explicit Budget(std::size_t bytes) : left_(bytes) {}

  [[nodiscard]] std::size_t left() const { return left_; }

  // These count whole pages.
  [[nodiscard]] bool try_take(std::size_t bytes);
  void take(std::size_t bytes);  ///< throws hipErrorOutOfMemory
  void give(std::size_t bytes);

 private:
  std::atomic<std::size_t> left_;
};

/// Page-aligned. Null if there is no room.
void* allocate_pages(std::size_t bytes);
void release_pages(void* memory, std::size_t bytes);

/// The same, on a budget. The first throws hipErrorOutOfMemory.
void* allocate_pages(Budget& budget, std::size_t bytes);
void release_pages(Budget& budget, void* memory, std::size_t bytes);

/// Those that programs have asked any CPU device for.
AllocationMap& allocations();

/// For the checker. From now on each allocation has unused addresses on both sides, and those of one that is released
/// stay unused for a while.
void guard_allocations();
std::size_t guard_bytes(std::size_t bytes);
inline constexpr std::size_t kQuarantinedAllocations = 4096;

}  // namespace rukh::device::cpu
