// The hooks that checked kernels call.
#pragma once

#include "runtime/check/operation.hpp"
#include "runtime/device/inspector.hpp"

namespace rukh::check {

/// For one launch.
std::shared_ptr<device::Inspector> make_inspector(OperationRef operation);

}  // namespace rukh::check
