// Tells kernels which addresses are the host's, since the host must do their atomic updates there.
#pragma once

#include <cstddef>

#include "runtime/device/nvidia/gpu.hpp"

namespace rukh::device::nvidia {

// For all pinned and registered memory of the process. They may enter any GPU's primary context.
void add_host_pages(const void* start, std::size_t bytes);
void remove_host_pages(const void* start);

/// The GPU's table for image::kPtxHostPages, which is kept current from now on. Enters its primary context.
void* host_pages_on(Gpu& gpu);

}  // namespace rukh::device::nvidia
