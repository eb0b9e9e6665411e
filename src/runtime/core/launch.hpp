// From a kernel, a shape and arguments in any of HIP's forms to a checked launch.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "runtime/core/program.hpp"

namespace rukh::runtime {

struct Shape {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  bool cooperative = false;
};

/// Exactly one is used, unless the kernel has no arguments.
struct Arguments {
  void** addresses = nullptr;  ///< of each argument
  void** extra = nullptr;      ///< a list of HIP_LAUNCH_PARAM_* keys and values, which holds them packed
};

/// A launch, with room for its arguments. Only unusually large ones make it allocate.
class PreparedLaunch {
 public:
  PreparedLaunch(Kernel& kernel, Device& device, const Shape& shape, const Arguments& arguments);
  PreparedLaunch(const PreparedLaunch&) = delete;
  PreparedLaunch& operator=(const PreparedLaunch&) = delete;

  /// Valid while this object lives.
  device::Launch launch;

 private:
  std::span<const std::byte> pack(const image::Kernel* kernel, const Arguments& arguments);

  std::array<std::byte, 1024> few_;
  std::vector<std::byte> many_;
};

/// Makes `extra` for arguments that are already packed.
class PackedArguments {
 public:
  PackedArguments(const void* data, std::size_t bytes);
  PackedArguments(const PackedArguments&) = delete;
  PackedArguments& operator=(const PackedArguments&) = delete;

  Arguments get() { return {.extra = extra_.data()}; }

 private:
  std::size_t bytes_;
  std::array<void*, 5> extra_;
};

/// How many such blocks a multiprocessor holds at once; 0 if the kernel cannot have them.
int occupancy(const device::Function& function, std::uint64_t threads, std::size_t shared_bytes);

}  // namespace rukh::runtime
