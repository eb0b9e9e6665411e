// Has the driver compile a Hopper kernel when it is first launched. That takes a few tenths of a second, and would take
// a minute for all of them, so each kernel is a PTX module of its own.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "libs/dense/gpu/tier.hpp"

struct ihipModuleSymbol_t;

namespace rukh::linalg::gpu {

struct PtxModule {
  const char* entry;  ///< the name of its one kernel
  const char* text;
};

/// split_ptx.py defines this for each kernel that the device pass compiled, so any other fails to link.
template <std::uint64_t kId>
PtxModule ptx_module();

class HopperKernel {
 public:
  constexpr explicit HopperKernel(PtxModule (*module)()) : module_(module) {}

  void launch(const Queue& queue, const Grid& grid, unsigned problems, const void* parameter, std::size_t bytes);

 private:
  static constexpr int kMostDevices = 64;

  PtxModule (*module_)();
  std::array<std::atomic<ihipModuleSymbol_t*>, kMostDevices> functions_{};
};

}  // namespace rukh::linalg::gpu
