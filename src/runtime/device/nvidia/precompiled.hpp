// Compiles PTX on many threads. The driver compiles only one module at a time, but any number of its "libraries".
#pragma once

#include <span>
#include <string>

#include "runtime/device/nvidia/driver_context.hpp"

namespace rukh::device::nvidia {

/// The results stay for good. What the driver refuses is left out, and fails again where it is loaded.
void precompile(std::span<const std::string> modules, const DriverContext& context, const DriverContext::IdleLock&);

/// The module in the current context, which is idle, or null if it was not precompiled. The driver refuses to unload
/// it.
CUmodule precompiled_module(std::string_view ptx);

}  // namespace rukh::device::nvidia
