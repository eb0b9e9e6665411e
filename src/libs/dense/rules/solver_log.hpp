// rocSOLVER's log, which exists from rocsolver_log_begin to rocsolver_log_end: the trace of calls, their command lines
// in rocsolver-bench's form, and the profile of their times.
#pragma once

#include <functional>

#include "libs/base/handle.hpp"

namespace rukh::linalg::solver_log {

// Each of these is refused with internal_error if there is no log, and `begin` if there is one.
RUKH_LINALG_EXPORT void begin(const char* solver_version, const char* blas_version);
RUKH_LINALG_EXPORT void end();
RUKH_LINALG_EXPORT void set_layers(unsigned layers);
RUKH_LINALG_EXPORT void set_levels(int levels);
RUKH_LINALG_EXPORT void write_profile(bool restart);

bool active();
/// Makes the call, and logs it.
void around(const Handle& handle, const Entry& entry, std::span<const Argument> arguments,
            const std::function<void()>& call);

}  // namespace rukh::linalg::solver_log
