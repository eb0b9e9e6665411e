// The threads that the devices start for themselves.
#pragma once

#include <cstddef>

namespace rukh::device {

/// Starts a detached thread, and returns 0 or an error number. The thread takes no signal but those that its own code
/// or a profiler raises.
int start_thread(void* (*body)(void*), void* data, std::size_t stack_bytes = std::size_t{8} << 20);

}  // namespace rukh::device
