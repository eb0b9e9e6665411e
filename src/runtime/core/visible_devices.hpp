// ROCR_VISIBLE_DEVICES, HIP_VISIBLE_DEVICES and CUDA_VISIBLE_DEVICES, as ROCm reads them. The first chooses among the
// machine's devices. The second, or the third if the second is unset, then chooses among those.
#pragma once

#include <string>

#include "runtime/device/device.hpp"

namespace rukh::runtime {

/// Opens NVIDIA's devices. Its driver applies CUDA_VISIBLE_DEVICES itself, and may do so only if that comes first.
device::Devices open_nvidia_devices(std::string& reason);

/// If that leaves none, it says so and throws.
device::Devices keep_visible(device::Devices devices);

}  // namespace rukh::runtime
