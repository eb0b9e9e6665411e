// Captures that build graphs, and the calls that either do their work or become a node.
#pragma once

#include "runtime/core/graph/graph.hpp"
#include "runtime/core/pool.hpp"

namespace rukh::runtime {

/// Into a new graph, if `graph` is null. That one is destroyed unless the capture ends well.
void begin_capture(Stream& stream, hipStreamCaptureMode mode, std::shared_ptr<Graph> graph,
                   capture::NodeList dependencies);

void run_or_capture(Action action, Stream& stream);

/// Null for 0 bytes.
void* allocate_or_capture(Pool& pool, std::size_t bytes, Stream& stream);
void free_or_capture(void* pointer, Stream& stream);

}  // namespace rukh::runtime
