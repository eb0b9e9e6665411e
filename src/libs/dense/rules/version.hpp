// The version strings of the libraries.
#pragma once

#include <rocblas/internal/rocblas-enums.h>

#include <cstring>

#define RUKH_QUOTED(text) #text
#define RUKH_JOINED(major, minor, patch, tweak) \
  RUKH_QUOTED(major) "." RUKH_QUOTED(minor) "." RUKH_QUOTED(patch) "." RUKH_QUOTED(tweak)
#define RUKH_VERSION_STRING(library) \
  RUKH_JOINED(library##_VERSION_MAJOR, library##_VERSION_MINOR, library##_VERSION_PATCH, library##_VERSION_TWEAK)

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
