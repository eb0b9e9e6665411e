#include "runtime/device/nvidia/scratch.hpp"

#include <algorithm>
#include <bit>

#include "runtime/device/nvidia/driver.hpp"

namespace rukh::device::nvidia {

Scratch::Loan Scratch::borrow(Space space, std::size_t bytes) {
  bytes = std::bit_ceil(bytes);
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(
      buffers_, [&](const Buffer& buffer) { return !buffer.lent && buffer.space == space && buffer.bytes == bytes; });
  Buffer& buffer = found == buffers_.end() ? buffers_.emplace_back(space, bytes) : *found;
  if (!buffer.start) {
    check(space == Space::pinned ? cuMemHostAlloc(&buffer.start, bytes, kHostPortableAndMapped)
                                 : cuMemAlloc(&buffer.start, bytes));
  }
  buffer.lent = true;
  return Loan(&buffer);
}

}  // namespace rukh::device::nvidia
