// Entry points: the last error, and the names of statuses. None of them starts the runtime.
#include <hip/api/error.h>

#include <utility>

#include "runtime/core/runtime.hpp"
#include "runtime/core/status.hpp"

using namespace rukh::runtime;

namespace {

hipError_t look_up(hipError_t error, const char* Status::* field, const char** result) {
  const Status* status = find_status(error);
  if (!result || !status) return hipErrorInvalidValue;
  *result = status->*field;
  return hipSuccess;
}

/// A kernel's fault hides every other status, and reading it does not clear it.
hipError_t unless_faulted(hipError_t status) { return kernel_fault() != hipSuccess ? kernel_fault() : status; }

}  // namespace

hipError_t hipGetLastError() { return unless_faulted(std::exchange(this_thread.last_error, hipSuccess)); }
hipError_t hipExtGetLastError() {
  return rocm().keeps_last_error ? unless_faulted(std::exchange(this_thread.last_status, hipSuccess))
                                 : hipGetLastError();
}
hipError_t hipPeekAtLastError() { return unless_faulted(this_thread.last_error); }

const char* hipGetErrorName(hipError_t error) { return status_or_unknown(error).name; }
const char* hipGetErrorString(hipError_t error) { return status_or_unknown(error).text; }
hipError_t hipDrvGetErrorName(hipError_t error, const char** name) { return look_up(error, &Status::name, name); }
hipError_t hipDrvGetErrorString(hipError_t error, const char** text) { return look_up(error, &Status::text, text); }
