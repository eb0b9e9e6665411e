// AMD_LOG_LEVEL, AMD_LOG_MASK and AMD_LOG_LEVEL_FILE: a line for each call that fails, or for each call and kernel.
#pragma once

#include <hip/api/base.h>

#include <atomic>

namespace rukh::runtime::log {

/// The rest of this is only for when it is above 0.
inline constinit std::atomic<long> level = 0;

/// With the runtime's start. Throws if the file cannot be written.
void start();

void entering(const char* call);
void leaving(const char* call, hipError_t status);

}  // namespace rukh::runtime::log
