// The images of Rukh's own libraries, of whose many kernels a program launches only a few.
#pragma once

#include <functional>
#include <string>

#include "runtime/device/device.hpp"

namespace rukh::device::nvidia {

/// A module with this one of the kernels in `ptx`, and with the functions that it calls.
std::string ptx_for_kernel(std::string_view ptx, const image::Kernel& kernel);

/// Calls `load` with such a module for each kernel, when that is first asked for. The kernels share no variable.
std::unique_ptr<Module> load_by_kernels(const char* ptx, std::function<std::unique_ptr<Module>(const char* ptx)> load);

}  // namespace rukh::device::nvidia
