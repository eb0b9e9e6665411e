// What follows a fault in a kernel. In ROCm 6 the process aborts. In ROCm 7 it goes on, but its devices do no more
// work.
#pragma once

#include <hip/api/base.h>

#include <atomic>
#include <string>

namespace rukh::device {

/// The status of the first fault that the process has survived. It stays for good.
inline constinit std::atomic<hipError_t> first_fault = hipSuccess;

inline bool has_faulted() { return first_fault.load(std::memory_order_acquire) != hipSuccess; }

/// Set as the runtime starts.
inline constinit bool faults_may_be_survived = false;

/// Never while core dumps are on, since whoever turned them on wants to see the process as it was at the fault.
bool would_survive_fault();

/// Reports the fault, if it is the first. Then it aborts, unless it `survives`.
void note_fault(hipError_t status, const std::string& message, bool survives = would_survive_fault());

}  // namespace rukh::device
