// The frame of HIP's entry points.
//
// The files of this folder are a front: they check and decode a call's arguments, ask the core, and encode its answer.
// A process may load one front for each version of ROCm, so they keep no state. What differs between versions, such as
// the rule for the last error, is decided here.
#pragma once

#include "runtime/core/runtime.hpp"

namespace rukh::runtime {

/// As in ROCm 6, success too replaces the thread's last error.
inline hipError_t returning(hipError_t status) { return this_thread.last_error = status; }

template <class Body>
hipError_t api_call(const Body& body, const char* name = __builtin_FUNCTION()) noexcept {
  return returning(guard(body, name));
}

}  // namespace rukh::runtime
