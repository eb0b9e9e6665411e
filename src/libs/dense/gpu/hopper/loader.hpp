// Launches a Hopper kernel. The driver takes a few tenths of a second to compile one, and would take a minute for all
// of them, so each is a PTX module of its own.
#pragma once

#include <cstddef>
#include <cstdint>

#include "libs/dense/gpu/tier.hpp"

namespace rukh::linalg::gpu {

struct PtxModule {
  const char* entry;  ///< the name of its one kernel
  const char* text;
};

/// split_ptx.py defines this for each kernel that the device pass compiled, so any other fails to link.
template <std::uint64_t kId>
PtxModule ptx_module();

void launch_module(Gpu& gpu, PtxModule module, const Grid& grid, unsigned problems, const void* parameter,
                   std::size_t bytes);

}  // namespace rukh::linalg::gpu
