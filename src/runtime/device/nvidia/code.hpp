// A module's PTX as the driver has compiled it in one context.
#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <string>

#include "runtime/device/nvidia/gpu.hpp"

namespace rukh::device::nvidia {

/// The failure to load PTX, with the driver's log.
struct RefusedPtx : Error {
  Result result;
  std::string log;
};

class Code {
 public:
  /// Loads every kernel, since the driver would wait for all other work to load one later. A thread may hold
  /// so many of the program's, each with a stack.
  Code(Gpu& gpu, const Gpu::IdleContext& where, const char* ptx, std::size_t stacks_per_thread);
  Code(const Code&) = delete;
  Code& operator=(const Code&) = delete;
  ~Code();

  /// For code that has never run. Nothing but the destructor may follow.
  void unload(const DriverContext::IdleLock&);

  [[nodiscard]] DriverContext& context() const { return context_; }
  [[nodiscard]] bool has_function(std::string_view name) const { return functions_.contains(name); }
  [[nodiscard]] CUfunction function(std::string_view name) const;

  /// Enters the context. Null if there is no such variable.
  [[nodiscard]] void* variable(const char* name) const;

  /// What a launch needs of each thread's stack.
  struct Stack {
    std::size_t frame_bytes;
    std::optional<std::size_t> limit;  ///< hipLimitStackSize, if the kernel recurses or has a dynamic alloca
  };

  [[nodiscard]] std::size_t bytes_for(const Stack& stack) const;
  [[nodiscard]] bool has_room_for(const Stack& stack) const { return bytes_for(stack) <= context_.stack_bytes(); }

  /// Tells the kernels the limit, once the context has room.
  void use(const Stack& stack);

 private:
  void connect(Gpu& gpu);

  DriverContext& context_;
  CUmodule module_ = nullptr;
  std::size_t stacks_per_thread_;
  std::map<std::string, CUfunction, std::less<>> functions_;
  void* side_stack_bytes_ = nullptr;
  std::mutex limit_mutex_;
  // The greatest of the launches with a side stack.
  std::atomic<std::size_t> frame_bytes_ = 0;
  std::atomic<std::size_t> limit_ = 0;
};

}  // namespace rukh::device::nvidia
