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
  /// A kernel's fault becomes the status of every later call, and does not end the process.
  bool survives_faults;
  /// hipFree does not wait for the device if the memory is a pool's.
  bool frees_pool_memory_at_once;
  /// In hipFreeAsync and hipPointerGetAttributes.
  bool takes_null_pointers;
  /// A capture also forbids changes to pools and to a device's settings, advice, and hipMemcpyWithStream.
  bool guards_captures_closely;
  /// A bad launch or a null texture gets the status that CUDA has for it.
  bool refuses_as_cuda;
  /// The flags, limits, attributes and statuses that came with HIP 7.
  bool knows_hip_7_values;
  /// The driver's functions for memset nodes take hipMemsetParams, and no structure of their own.
  bool has_one_memset_layout;

  /// Of rocBLAS's new handles.
  bool allows_atomics;
  /// rocblas_set_vector and its kin refuse ordinary memory in the place of the device's.
  bool checks_device_side;
  /// The plain names of hipBLAS take hipDataType and hipblasComputeType_t.
  bool hipblas_takes_hip_types;
  /// In most of hipSOLVER's functions, and not bytes.
  bool lwork_counts_elements;
};

/// The version of the library or program that asks.
extern const Rocm front;

}  // namespace rukh
