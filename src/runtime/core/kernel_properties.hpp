// What a kernel reports on the current device: its attributes, and how many of its blocks the device holds at once.
#pragma once

#include <hip/api/launch.h>

#include <utility>

#include "runtime/core/program.hpp"

namespace rukh::runtime {

hipFuncAttributes attributes_of(Kernel& kernel, Device& on = current_device());

/// How many such blocks a multiprocessor holds at once; 0 if the kernel cannot have them.
int occupancy(const device::Function& function, std::uint64_t threads, std::size_t shared_bytes);
int active_blocks(Kernel& kernel, int block_size, std::size_t shared_bytes);

/// The grid that fills the device, and the largest block with which a multiprocessor holds the most threads. A `limit`
/// other than 0 bounds that block.
std::pair<int, int> fullest_shape(Kernel& kernel, std::size_t shared_bytes, int limit);

/// The most dynamic shared memory with which a multiprocessor holds `blocks`, or as many of them as it ever does.
std::size_t spare_shared_bytes(Kernel& kernel, int blocks, int block_size);

}  // namespace rukh::runtime
