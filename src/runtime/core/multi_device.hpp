// One launch on each of several devices.
#pragma once

#include "runtime/core/launch.hpp"
#include "runtime/core/stream.hpp"

namespace rukh::runtime {

struct DeviceLaunch {
  KernelRef kernel;
  Shape shape;
  void** arguments;
  hipStream_t handle;
  StreamRef stream = resolve(handle, hipErrorInvalidValue);
};

/// All are checked before any starts, since one might wait for another. `flags` are hipCooperativeLaunchMultiDevice*.
void launch_on_devices(std::int64_t count, unsigned flags, bool cooperative,
                       const std::function<DeviceLaunch(std::int64_t)>& part_at);

}  // namespace rukh::runtime
