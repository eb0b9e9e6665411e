// Which AMD GPU a process takes its devices for. The tools that answer build scripts use this without a runtime.
#pragma once

#include <cstdlib>
#include <string>

#include "abi/gpus.hpp"

namespace rukh {

/// The value of RUKH_ARCH, or nothing.
inline std::string_view asked_gpu() {
  const char* value = std::getenv("RUKH_ARCH");
  return value ? value : "";
}

/// The target ID of a GPU that runs code which was built for `built`, or of any GPU if that is empty. It is the one
/// that RUKH_ARCH names if that will do, and never a generic family.
inline std::string seen_gpu(std::string_view built = {}) {
  const amd::Gpu* target = amd::find_gpu(built);
  const std::string_view asked = amd::is_target_id(asked_gpu()) ? asked_gpu() : amd::kDefaultGpu;
  const bool as_asked = !target || amd::find_gpu(asked)->runs(*target);
  const amd::Gpu& named = as_asked ? *amd::find_gpu(asked) : *target;
  const amd::Gpu* gpu = amd::kGpus;
  while (gpu->version != named.version) ++gpu;
  const std::string_view suffixes = amd::suffixes_of(as_asked && amd::suffixes_of(built).empty() ? asked : built);
  return std::string(gpu->name).append(suffixes);
}

}  // namespace rukh
