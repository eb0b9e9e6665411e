// The compiler's one entry point: from Clang's device bitcode to the object that holds a kernel image.
#pragma once

#include <optional>
#include <string>

#include "compiler/support/target.hpp"

namespace rukh::compiler {

enum class DeviceOutput {
  object,
  assembly,  ///< for the CPU, or PTX if the target has no CPU code
  llvm_ir,   ///< for the CPU
};

struct DeviceJob {
  Target target;
  DeviceOutput output = DeviceOutput::object;
  std::string remarks;  ///< the pattern of -Rpass-missed, if any
};

/// Prints its diagnostics, and returns nothing if one of them is an error.
std::optional<std::string> compile_device_code(const std::string& bitcode_path, DeviceJob job);

}  // namespace rukh::compiler
