// Stream capture: work that is given to a capturing stream becomes a node that depends on the stream's latest nodes.
// An event that is recorded there stands for those nodes, and a stream that waits for it joins the capture.
//
// These are the rules. What the nodes are is left to a Recording, which graph/ provides.
#pragma once

#include <hip/api/graph_types.h>

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "runtime/device/work.hpp"

namespace rukh::runtime {

class Device;
class Kernel;
class Stream;

namespace capture {

using NodeList = std::span<const hipGraphNode_t>;

/// The graph that a capture builds.
class Recording {
 public:
  virtual ~Recording() = default;

  [[nodiscard]] virtual hipGraph_t handle() const = 0;
  [[nodiscard]] virtual bool contains(hipGraphNode_t node) const = 0;
  [[nodiscard]] virtual std::vector<hipGraphNode_t> dependencies(hipGraphNode_t node) const = 0;

  // Each adds a node for the work.
  virtual hipGraphNode_t add(const std::shared_ptr<Kernel>& kernel, const device::Launch& launch,
                             NodeList dependencies) = 0;
  virtual hipGraphNode_t add(device::Work&& work, NodeList dependencies) = 0;

  /// The capture has ended well, and the graph is now the program's.
  virtual void complete() = 0;
};

/// Where in a capture an event was recorded.
struct Point;

/// The captures in progress. While there are none, no other function here need be asked anything.
inline std::atomic<int> count = 0;

void begin(Stream& stream, hipStreamCaptureMode mode, const std::shared_ptr<Recording>& recording,
           NodeList dependencies);
hipGraph_t end(Stream& stream);

/// The stream is being destroyed.
void abandon(Stream& stream);

struct Info {
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  unsigned long long id = 0;
  hipGraph_t graph = nullptr;
  NodeList dependencies;  ///< valid until the stream is next used
};

Info info(Stream& stream);
void update_dependencies(Stream& stream, NodeList nodes, bool replace);

/// Whether a capture is building this graph.
bool is_building(hipGraph_t graph);

/// `add_node` is given the stream's latest nodes, and the one that it adds takes their place.
hipGraphNode_t extend(Stream& stream, const std::function<hipGraphNode_t(Recording&, NodeList)>& add_node);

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

/// For a call that, from ROCm 7 on, no capture in the process allows.
void forbid_in_any();

/// For a call that may wait for the whole device, as the calling thread's capture mode allows.
void forbid_unsafe_call();

}  // namespace capture
}  // namespace rukh::runtime
