#pragma once

#include "abi/gpus.hpp"
#include "runtime/device/device.hpp"

namespace rukh::device {

/// The shared memory that a block of the image's kernels may have.
inline std::uint32_t shared_bytes_of(const image::Image& image) {
  const amd::Gpu* gpu = amd::find_gpu(image.architecture);
  return gpu ? gpu->shared_bytes : kSharedBytes;
}

}  // namespace rukh::device
