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

/// The status for a block with more threads than any kernel may have.
hipError_t block_too_large();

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

/// Checks a launch and queues it. The events, if there are any, are recorded just before and just after it.
void launch(const KernelRef& kernel, const Shape& shape, const Arguments& arguments, hipStream_t stream,
            hipEvent_t start = nullptr, hipEvent_t stop = nullptr);

/// What stands between <<< and >>>.
struct Configuration {
  Shape shape;
  hipStream_t stream = nullptr;
};

/// Launches nest, since the arguments of one are evaluated between its push and its pop.
class ConfigurationStack {
 public:
  [[nodiscard]] bool empty() const { return size_ == 0; }

  /// False if the stack is full.
  bool push(const Configuration& configuration) {
    if (size_ == stack_.size()) return false;
    stack_[size_++] = configuration;
    return true;
  }

  /// Null if the stack is empty. Valid until the next push.
  const Configuration* pop() { return empty() ? nullptr : &stack_[--size_]; }

 private:
  std::array<Configuration, 16> stack_;
  std::size_t size_ = 0;
};

extern constinit thread_local ConfigurationStack configurations;

// HIP's oldest way to launch: the thread pushes a configuration, stages each argument, and then names the kernel.
void stage_argument(const void* argument, std::size_t bytes, std::size_t offset);
void launch_staged(const void* stub);

}  // namespace rukh::runtime
