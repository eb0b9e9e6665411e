// Compiled once for each version of ROCm, with that version's headers.
#include "abi/rocm.hpp"

#include <hip/hip_version.h>
#include <rocblas/internal/rocblas-version.h>
#include <rocm-core/rocm_version.h>
#include <rocsolver/rocsolver-version.h>

#define RUKH_QUOTED(text) #text
#define RUKH_JOINED(major, minor, patch, tweak) \
  RUKH_QUOTED(major) "." RUKH_QUOTED(minor) "." RUKH_QUOTED(patch) "." RUKH_QUOTED(tweak)
#define RUKH_VERSION_STRING(library) \
  RUKH_JOINED(library##_VERSION_MAJOR, library##_VERSION_MINOR, library##_VERSION_PATCH, library##_VERSION_TWEAK)

namespace rukh {

constexpr bool kSince7 = ROCM_VERSION_MAJOR >= 7;

constinit const Rocm front{
    .major = ROCM_VERSION_MAJOR,
    .minor = ROCM_VERSION_MINOR,
    .patch = ROCM_VERSION_PATCH,
    .build = ROCM_BUILD_INFO,
    .root = kSince7 ? "rocm-7" : "",
    .hip_version = HIP_VERSION,
    .rocblas_version = RUKH_VERSION_STRING(ROCBLAS),
    .rocsolver_version = RUKH_VERSION_STRING(ROCSOLVER),
    .keeps_last_error = kSince7,
    .survives_faults = kSince7,
    .frees_pool_memory_at_once = kSince7,
    .takes_null_pointers = kSince7,
    .guards_captures_closely = kSince7,
    .refuses_as_cuda = kSince7,
    .knows_hip_7_values = kSince7,
    .has_one_memset_layout = kSince7,
    .allows_atomics = !kSince7,
    .checks_device_side = kSince7,
    .hipblas_takes_hip_types = kSince7,
    .lwork_counts_elements = kSince7,
};

}  // namespace rukh
