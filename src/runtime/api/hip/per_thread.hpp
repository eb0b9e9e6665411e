// Lets the _spt twins of the calls that name no stream share their code.
#pragma once

#include <hip/api/base.h>

namespace rukh::runtime {

/// The stream of a blocking copy or fill. Null, but for the duration of an _spt call.
inline constinit thread_local hipStream_t default_stream = nullptr;

}  // namespace rukh::runtime
