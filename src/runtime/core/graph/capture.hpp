// Stream capture: work that is given to a capturing stream becomes a node that depends on the stream's latest nodes.
// An event that is recorded there stands for those nodes, and a stream that waits for it joins the capture.
#pragma once

#include <hip/api/graph_types.h>

#include <atomic>
#include <memory>
#include <span>

namespace rukh::runtime {

class Device;
class Graph;
class Stream;
struct Action;

namespace capture {

/// Where in a capture an event was recorded.
struct Point;

/// The captures in progress. While there are none, no other function here need be asked anything.
inline std::atomic<int> count = 0;

/// Into a new graph, if `graph` is null.
void begin(Stream& stream, hipStreamCaptureMode mode, std::shared_ptr<Graph> graph,
           std::span<const hipGraphNode_t> dependencies);
hipGraph_t end(Stream& stream);

/// The stream is being destroyed.
void abandon(Stream& stream);

struct Info {
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  unsigned long long id = 0;
  hipGraph_t graph = nullptr;
  std::span<const hipGraphNode_t> dependencies;  ///< valid until the stream is next used
};

Info info(Stream& stream);
void update_dependencies(Stream& stream, std::span<const hipGraphNode_t> nodes, bool replace);

hipGraphNode_t add(Stream& stream, Action action);
std::shared_ptr<const Point> mark(Stream& stream);

/// Does nothing if the point's capture has ended.
void follow(Stream& stream, const Point& point);

// Each of these refuses a call that a capture forbids: it invalidates the capture and throws.

/// For a wait or a query of the stream.
void forbid_wait(Stream& stream, hipError_t status = hipErrorStreamCaptureUnsupported);

/// For a wait or a query of an event that was recorded at the point.
void forbid_wait(const Point& point);

/// For a use of the device's null stream, which would have to wait for the blocking streams.
void forbid_null_stream(Device& device);

/// For a wait for the whole device, which no capture on it allows.
void forbid_wait(Device& device);

/// For a call that may wait for the whole device, as the calling thread's capture mode allows.
void forbid_unsafe_call();

}  // namespace capture
}  // namespace rukh::runtime
