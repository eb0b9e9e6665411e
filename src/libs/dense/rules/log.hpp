// ROCBLAS_LAYER: the trace of calls, the rocblas-bench command lines that repeat them, and the profile of their counts.
#pragma once

#include <string_view>

#include "libs/dense/rules/handle.hpp"

namespace rukh::linalg {

/// Opens the destinations that the environment names for these layers.
void open_logs(unsigned layers);

void log_call(const RocblasHandle& handle, const Entry& entry, std::span<const Argument> arguments);

/// Traces a call that is no routine, if the handle is being traced. `text` is its name and arguments.
RUKH_LINALG_EXPORT void trace(const RocblasHandle& handle, std::string_view text);
RUKH_LINALG_EXPORT void trace(const RocblasHandle& handle, const char* function, int mode);
RUKH_LINALG_EXPORT void trace(const RocblasHandle& handle, const char* function, const void* pointer);

/// Writes the profile so far, and starts a new one. It is also written at exit.
RUKH_LINALG_EXPORT void write_profile();

}  // namespace rukh::linalg
