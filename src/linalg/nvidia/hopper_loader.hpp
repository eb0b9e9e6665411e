// Finds Hopper kernels in the library's PTX, and has the driver compile each one when it is first launched.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "linalg/nvidia/routines.hpp"

struct ihipModuleSymbol_t;

namespace rukh::linalg::gpu {

/// How a kernel runs on each problem of a batch.
struct Grid {
  Index blocks;
  int threads;
  std::size_t shared_bytes = 0;
  int cluster = 1;
};

class HopperKernel {
 public:
  /// `id` is the first template argument of the kernel's entry point, and so a part of its mangled name.
  constexpr explicit HopperKernel(std::uint64_t id) : id_(id) {}

  void launch(const Queue& queue, const Grid& grid, unsigned problems, const void* argument, std::size_t bytes);

 private:
  static constexpr int kMostDevices = 64;

  std::uint64_t id_;
  std::array<std::atomic<ihipModuleSymbol_t*>, kMostDevices> functions_{};
};

}  // namespace rukh::linalg::gpu
