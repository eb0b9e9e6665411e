// librocm-core.
#include <dlfcn.h>
#include <rocm-core/rocm_core_functions.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "abi/rocm.hpp"

using rukh::front;

VerErrors getROCmVersion(unsigned int* major, unsigned int* minor, unsigned int* patch) {
  if (!major || !minor || !patch) return VerIncorrecPararmeters;
  *major = front.major;
  *minor = front.minor;
  *patch = front.patch;
  return VerSuccess;
}

VerErrors printBuildInfo() {
  std::printf("ROCm %s\n", front.build);
  return VerSuccess;
}

PathErrors_t getROCmInstallPath(char** path, unsigned int* length) try {
  if (!path || !length) return PathIncorrecPararmeters;
  Dl_info library{};
  dladdr(&front, &library);
  const char* given = std::getenv("ROCM_PATH");
  const std::filesystem::path root =
      given && *given ? given : std::filesystem::canonical(library.dli_fname).parent_path().parent_path();
  *path = strdup((root / "").c_str());
  if (!*path) return PathLinuxRuntimeErrors;
  *length = std::strlen(*path);
  return PathSuccess;
} catch (const std::exception&) {
  return PathLinuxRuntimeErrors;
}
