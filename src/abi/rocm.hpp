// All that differs at run time between the versions of ROCm. front/rocm.cpp has the values.
//
// hipcc and each of ROCm's libraries is compiled once, and linked once for each version with that version's `front`.
#pragma once

namespace rukh {

struct Rocm {
  unsigned major, minor, patch;
  const char* build;
  const char* root;  ///< within the prefix
  int hip_version;
  const char* rocblas_version;
  const char* rocsolver_version;

  /// A call that succeeds leaves the thread's last error as it was.
  bool keeps_last_error;

  /// Of rocBLAS's new handles.
  bool allows_atomics;
  /// The plain names of hipBLAS take hipDataType and hipblasComputeType_t.
  bool hipblas_takes_hip_types;
  /// In most of hipSOLVER's functions, and not bytes.
  bool lwork_counts_elements;
};

/// The version of the library or program that asks.
extern const Rocm front;

}  // namespace rukh
