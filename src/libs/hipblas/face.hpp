// What hipBLAS and hipSOLVER share. Each is a face: it renames arguments and statuses, and enters the same routines as
// rocBLAS and rocSOLVER do. Its handle is rocBLAS's.
#pragma once

#include <hipblas-common/hipblas-common.h>
#include <rocblas/internal/rocblas-auxiliary.h>

#include <initializer_list>

#include "abi/rocm.hpp"
#include "libs/base/entry.hpp"

namespace rukh::linalg::face {

/// For what rocBLAS has no status for. hipSOLVER's statuses have the same numbers.
[[noreturn]] void refuse(hipblasStatus_t status);

inline void require_enum(bool valid) {
  if (!valid) refuse(HIPBLAS_STATUS_INVALID_ENUM);
}
[[noreturn]] inline void not_supported() { refuse(HIPBLAS_STATUS_NOT_SUPPORTED); }

using linalg::check;
void check(rocblas_status status);

/// The status for the exception that is being handled.
hipblasStatus_t failure() noexcept;

/// Takes the arguments of the routine's strided form, or only those that the entry's form has.
rocblas_status attempt(const Entry& entry, void* handle, std::initializer_list<Argument> arguments);
/// The same, but a failure is thrown.
void serve(const Entry& entry, void* handle, std::initializer_list<Argument> arguments);

void create(void** handle);

}  // namespace rukh::linalg::face
