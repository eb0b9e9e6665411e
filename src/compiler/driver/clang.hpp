// Compiles one source: with Clang alone, or for HIP with its two passes and Rukh's compiler between them.
#pragma once

#include "compiler/driver/command_line.hpp"

namespace rukh::driver {

inline constexpr const char* kClang = RUKH_LLVM_BIN "/clang++";

/// What every compilation needs to find the headers of the prefix at `root`.
Words header_flags(const std::string& root);

/// Where the product of `source` goes when the command line does not link.
std::string product_of(const CommandLine& line, const Source& source);

/// Writes the host's object with the device code added to it or, with --offload-device-only, the device code alone.
/// `root` is the prefix. Diagnostics are printed.
bool compile(const CommandLine& line, const std::string& root, const Source& source, compiler::DeviceOutput device_code,
             const std::string& output);

}  // namespace rukh::driver
