// Where the compiler is, whether this machine has it, and what tells one installation of it from another.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace rukh::rtc {

using Words = std::vector<std::string>;

/// The root for the process's version of ROCm, in the prefix that holds this library.
std::filesystem::path prefix();

inline std::filesystem::path hipcc() { return prefix() / "bin/hipcc"; }

/// A part of the compiler that this machine lacks, if any.
std::optional<std::filesystem::path> missing_tool();

/// Changes with Clang, LLVM and lld, and with the variables that they read.
std::string llvm_identity();

/// The folders that the environment adds to the search for headers.
Words folders_from_environment();

/// Whether the file comes with Clang or the system's libraries, which a machine that cannot compile need not have.
bool is_system_header(const std::filesystem::path& file);

}  // namespace rukh::rtc
