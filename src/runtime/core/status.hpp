// The names and descriptions of HIP's statuses.
#pragma once

#include <hip/api/base.h>

namespace rukh::runtime {

struct Status {
  hipError_t value;
  const char* name;
  const char* text;
};

/// Null if HIP has no such status.
const Status* find_status(hipError_t value);

const Status& status_or_unknown(hipError_t value);

}  // namespace rukh::runtime
