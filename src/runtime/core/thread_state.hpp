// What HIP remembers for each host thread. Every front sees the same.
#pragma once

#include <hip/api/graph_types.h>

#include <array>
#include <cstdint>
#include <optional>

#include "runtime/device/error.hpp"

namespace rukh::runtime {

/// Has no destructor, so it lasts through the thread's exit.
struct ThreadState {
  // A device has exactly one context, so the stack of contexts is one of ordinals. Its top is the thread's device.

  [[nodiscard]] std::optional<int> top_context() const {
    return context_count > 0 ? std::optional<int>(contexts[context_count - 1]) : std::nullopt;
  }

  void push_context(int ordinal) {
    require(context_count < contexts.size(), hipErrorOutOfMemory);
    device = contexts[context_count++] = ordinal;
  }

  /// Does nothing if there is none.
  void pop_context() {
    if (context_count > 0) --context_count;
    if (context_count > 0) device = top_context();
  }

  hipError_t last_error = hipSuccess;        ///< the fronts decide when it changes
  hipError_t last_status = hipSuccess;       ///< of the very last call
  std::optional<int> device = std::nullopt;  ///< once the thread has chosen one
  bool in_callback = false;
  hipStreamCaptureMode capture_mode = hipStreamCaptureModeGlobal;
  hipStream_t default_stream = nullptr;  ///< of a blocking copy or fill: null, except during an _spt call
  std::size_t context_count = 0;
  std::array<std::uint8_t, 256> contexts{};
};

extern constinit thread_local ThreadState this_thread;

}  // namespace rukh::runtime
