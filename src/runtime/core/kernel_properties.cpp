#include "runtime/core/kernel_properties.hpp"

#include <algorithm>
#include <ranges>

#include "runtime/core/properties.hpp"

namespace rukh::runtime {
namespace {

const device::Function& loaded(Kernel& kernel) { return *kernel.on(current_device()).function; }

}  // namespace

hipFuncAttributes attributes_of(Kernel& kernel, Device& on) {
  const device::Function::Attributes& known = kernel.on(on).function->attributes();
  hipDeviceProp_t device = properties_of(on);
  return {.binaryVersion = 10 * device.major + device.minor,
          .cacheModeCA = 0,
          .constSizeBytes = 0,
          .localSizeBytes = known.private_bytes,
          .maxDynamicSharedSizeBytes = static_cast<int>(known.max_dynamic_shared_bytes),
          .maxThreadsPerBlock = static_cast<int>(known.max_threads),
          .numRegs = static_cast<int>(known.registers),
          .preferredShmemCarveout = 0,
          .ptxVersion = 10 * device.major + device.minor,
          .sharedSizeBytes = known.static_shared_bytes};
}

int occupancy(const device::Function& function, std::uint64_t threads, std::size_t shared_bytes) {
  const device::Function::Attributes& limits = function.attributes();
  if (threads > limits.max_threads || shared_bytes > limits.max_dynamic_shared_bytes) return 0;
  return function.occupancy(threads, shared_bytes);
}

int active_blocks(Kernel& kernel, int block_size, std::size_t shared_bytes) {
  require(block_size > 0);
  return occupancy(loaded(kernel), block_size, shared_bytes);
}

std::size_t spare_shared_bytes(Kernel& kernel, int blocks, int block_size) {
  require(blocks > 0 && block_size > 0);
  const device::Function& function = loaded(kernel);
  const int held = std::min(blocks, occupancy(function, block_size, 0));
  require(held > 0);
  const auto sizes = std::views::iota(1U, function.attributes().max_dynamic_shared_bytes + 1);
  const auto fits = [&](std::uint32_t bytes) { return occupancy(function, block_size, bytes) >= held; };
  return std::ranges::partition_point(sizes, fits) - sizes.begin();
}

std::pair<int, int> fullest_shape(Kernel& kernel, std::size_t shared_bytes, int limit) {
  require(limit >= 0);
  const device::Function& function = loaded(kernel);
  const int most = static_cast<int>(function.most_threads_at_full_speed());
  const int wave = program_target().wave_size;
  int best_blocks = 0;
  int best_size = 0;
  for (int size = limit ? std::min(limit, most) : most; size > 0; size = (size - 1) / wave * wave) {
    const int blocks = occupancy(function, size, shared_bytes);
    if (blocks * size <= best_blocks * best_size) continue;
    best_blocks = blocks;
    best_size = size;
  }
  return {best_blocks * current_device().description().multiprocessors, best_size};
}

}  // namespace rukh::runtime
