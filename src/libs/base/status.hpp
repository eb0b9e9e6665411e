// Failures inside the libraries are exceptions, which become a status at the C boundary.
#pragma once

#include <xmmintrin.h>

#include <cstdint>

#include "runtime/library.hpp"

// Marks what librukh_linalg offers to the libraries in front of it. They are always built together.
#define RUKH_LINALG_EXPORT __attribute__((visibility("default")))

namespace rukh::linalg {

/// How a call ends. Each library has its own codes for these.
enum class Status : std::uint8_t {
  success,
  invalid_handle,
  invalid_pointer,
  invalid_size,
  invalid_value,
  not_implemented,
  out_of_memory,
  no_kernel_for_device,
  internal_error,
  abnormal_number,  ///< the handle was told to refuse NaN, infinity or subnormal numbers
  size_increased,   ///< a query of the workspace's size has found a greater need
  size_unchanged,
  size_query_mismatch,
};

struct RUKH_LINALG_EXPORT Refusal {
  Status status;
};

inline void require(bool condition, Status otherwise) {
  if (!condition) throw Refusal{otherwise};
}
inline void require_values(bool valid) { require(valid, Status::invalid_value); }
inline void require_sizes(bool valid) { require(valid, Status::invalid_size); }
inline void require_pointers(bool valid) { require(valid, Status::invalid_pointer); }

/// Thrown when the runtime refuses a call.
struct DeviceError {
  int code;  ///< a hipError_t
};

inline void check(int code) {
  if (code != 0) throw DeviceError{code};
}

/// The status for the exception that is being handled.
RUKH_LINALG_EXPORT Status current_failure() noexcept;

/// For a scope, the thread computes as a GPU does: without traps, rounding to nearest, and with subnormal numbers. Then
/// it has its own mode again, and none of the exceptions that were raised meanwhile.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    if ((callers_ & ~kExceptions) != kDefault) _mm_setcsr(kDefault);
  }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;
  ~DefaultFloatingPoint() {
    if (_mm_getcsr() != callers_) _mm_setcsr(callers_);
  }

 private:
  static constexpr unsigned kDefault = 0x1f80, kExceptions = 0x3f;
  unsigned callers_ = _mm_getcsr();
};

/// Runs `body`, which returns a status or nothing, and leaves the caller's last HIP error as it was.
template <class Body>
Status guarded(Body&& body) noexcept {
  const library::KeepLastError keep;
  const DefaultFloatingPoint mode;
  try {
    if constexpr (std::is_void_v<decltype(body())>)
      return body(), Status::success;
    else
      return body();
  } catch (...) {
    return current_failure();
  }
}

}  // namespace rukh::linalg
