// The CPU device's allocations. Each has whole pages to itself, which are committed as they are touched.
#pragma once

#include <cstddef>

namespace rukh::device::cpu {

/// Page-aligned. Null if there is no room.
void* allocate_pages(std::size_t bytes);
void release_pages(void* memory, std::size_t bytes);

}  // namespace rukh::device::cpu
