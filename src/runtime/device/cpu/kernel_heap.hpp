// malloc and free in kernels. The memory is the device's, and counts against its size.
#pragma once

#include "runtime/device/cpu/memory.hpp"

namespace rukh::device::cpu {

/// Aligned to 16. Null if there is no room.
void* kernel_malloc(Budget& budget, std::size_t bytes) noexcept;
void kernel_free(void* memory) noexcept;

}  // namespace rukh::device::cpu
