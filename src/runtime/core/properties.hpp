// What a device reports: its own sizes, in the shape of the AMD GPU that the program was built for.
#pragma once

#include <hip/api/device_properties.h>

#include "runtime/core/runtime.hpp"

namespace rukh::runtime {

/// An access policy is a hint that neither device follows, so this is nominal.
inline constexpr int kMostPolicyWindowBytes = 1 << 27;

hipDeviceProp_t properties_of(const Device& device);
int attribute_of(const Device& device, hipDeviceAttribute_t attribute);

/// The first device that has at least these figures in the most respects.
Device& best_device(std::size_t memory_bytes, int multiprocessors, int clock_khz, int l2_bytes);

}  // namespace rukh::runtime
