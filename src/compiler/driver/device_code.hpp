// Where the driver hands over to the compiler: from Clang's device bitcode to the object that holds a kernel image.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/support/target.hpp"

namespace rukh::compiler {

struct Unit;

enum class DeviceOutput {
  object,          ///< with an image that the host code registers
  objects,         ///< the same, as several if that is quicker
  module_object,   ///< with an image that a code object exports
  assembly,        ///< for the CPU, or PTX if the target has no CPU code
  llvm_ir,         ///< for the CPU
  unit,            ///< see relocatable.hpp
  object_of_unit,  ///< an object that only holds that
};

struct DeviceJob {
  Target target;
  DeviceOutput output = DeviceOutput::object;
  std::string remarks;                   ///< the pattern of -Rpass-missed, if any
  std::string name_list;                 ///< the file to which hipRTC's lowered names go, if any
  std::string time_trace;                ///< the file to which the passes' times go, if any
  std::vector<std::string> print_after;  ///< see Compilation
};

/// The contents of files. Only DeviceOutput::objects may have more than one.
using DeviceCode = std::vector<std::string>;

// These print their diagnostics, and return nothing if one of them is an error.
std::optional<DeviceCode> compile_device_code(const std::string& bitcode_path, const DeviceJob& job);
std::optional<DeviceCode> link_device_code(std::span<const Unit> units, DeviceJob job);

}  // namespace rukh::compiler
