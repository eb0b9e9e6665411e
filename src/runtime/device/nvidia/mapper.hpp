// An NVIDIA GPU's Mapper, on the driver's virtual memory and IPC functions.
#pragma once

#include "runtime/device/mapper.hpp"
#include "runtime/device/nvidia/memory.hpp"

namespace rukh::device::nvidia {

std::unique_ptr<Mapper> make_mapper(Gpu& gpu, Memory& memory);

}  // namespace rukh::device::nvidia
