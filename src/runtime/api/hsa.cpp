// libhsa-runtime64: HSA never starts, and so no other call can succeed.
#include <hsa/hsa.h>

hsa_status_t hsa_init() { return HSA_STATUS_ERROR; }

hsa_status_t hsa_status_string(hsa_status_t /*status*/, const char** text) {
  if (!text) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  *text = "HSA is not supported: Rukh runs HIP without an AMD GPU.";
  return HSA_STATUS_SUCCESS;
}

/// The linker gives it all the other names.
extern "C" hsa_status_t rukh_hsa_absent() { return HSA_STATUS_ERROR_NOT_INITIALIZED; }
