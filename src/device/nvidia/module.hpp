// PTX that the driver has compiled, and the launch of its kernels.
#pragma once

#include <memory>

#include "device/device.hpp"
#include "device/nvidia/context.hpp"

namespace rukh::device::nvidia {

/// PTX that the driver refuses is reported with its log. `shared_bytes` is the most that a block may have.
std::unique_ptr<Module> load_module(Context& context, const char* ptx, std::size_t shared_bytes);

/// The function's context is current.
void launch_kernel(const Launch& launch, CUstream stream);

}  // namespace rukh::device::nvidia
