// The frame of HIP's entry points.
//
// The files of this folder are a front: they check and decode a call's arguments, ask the core, and encode its answer.
// A process may load one front for each version of ROCm, so they keep no state. Where versions differ in a layout, a
// front follows its own, `front`. Where they differ in behaviour, all follow `rocm()`.
#pragma once

#include "runtime/core/runtime.hpp"

namespace rukh::runtime {

inline hipError_t returning(hipError_t status) {
  const bool is_failure = status != hipSuccess && status != hipErrorNotReady;
  if (is_failure || !rocm().keeps_last_error) this_thread.last_error = status;
  return this_thread.last_status = status;
}

template <class Body>
hipError_t api_call(const Body& body, const char* name = __builtin_FUNCTION()) noexcept {
  return returning(guard(body, name));
}

}  // namespace rukh::runtime
