// The version strings of the libraries.
#pragma once

#include <rocblas/internal/rocblas-enums.h>

#include <cstring>

#include "abi/rocm.hpp"

namespace rukh::linalg {

inline rocblas_status version_size(const char* version, std::size_t* size) {
  if (!size) return rocblas_status_invalid_pointer;
  *size = std::strlen(version) + 1;
  return rocblas_status_success;
}

inline rocblas_status copy_version(const char* version, char* buffer, std::size_t size) {
  if (!buffer) return rocblas_status_invalid_pointer;
  if (size <= std::strlen(version)) return rocblas_status_invalid_size;
  std::memcpy(buffer, version, std::strlen(version) + 1);
  return rocblas_status_success;
}

}  // namespace rukh::linalg
