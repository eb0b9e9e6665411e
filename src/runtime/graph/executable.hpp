// An executable graph: a snapshot of a graph as a list of checked work. A launch queues the list in the one stream, so
// each node costs what the device's queue does and no more, and branches run one after another. Under
// the checker they get streams of their own, so that it sees no order that the graph does not have.
#pragma once

#include <mutex>
#include <unordered_map>

#include "runtime/graph/graph.hpp"

namespace rukh::runtime {

/// A graph's nodes in an order that they can run in.
class Sequence {
 public:
  struct Step {
    hipGraphNode_t node;
    Action action;
    std::vector<std::size_t> dependencies;  ///< earlier steps
    std::unique_ptr<Sequence> child;
    bool enabled = true;

    void run(Stream& stream) const;
  };

  struct Mismatch {
    hipGraphExecUpdateResult result = hipGraphExecUpdateSuccess;
    hipGraphNode_t node = nullptr;  ///< in the newer graph
  };

  explicit Sequence(const Graph& graph);

  /// Looks in child graphs too. Null if the node is not here.
  Step* find(hipGraphNode_t node);

  /// Takes the newer one's actions if it has the same shape, and otherwise changes nothing.
  Mismatch update(Sequence&& newer);

  void run(Stream& stream) const;

 private:
  friend class Executable;

  [[nodiscard]] Mismatch compare(const Sequence& newer) const;
  void adopt(Sequence& newer);
  void run_in_branches(Stream& stream) const;

  std::vector<Step> steps_;
  std::unordered_map<hipGraphNode_t, std::size_t> positions_;
  std::vector<std::shared_ptr<UserObject>> user_objects_;  ///< those of child graphs too
  std::vector<std::shared_ptr<GraphMemory>> allocations_;
};

class Executable {
 public:
  Executable(const Graph& graph, unsigned long long flags) : sequence_(graph), flags_(flags) {}
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;
  ~Executable();

  [[nodiscard]] unsigned long long flags() const { return flags_; }

  /// It follows the previous launch, in whatever stream that was.
  void launch(Stream& stream);

  // Changes affect later launches only.
  Sequence::Mismatch update(const Graph& graph);
  void replace(hipGraphNode_t node, Action action);
  bool& enabled(hipGraphNode_t node);

 private:
  void await_users();

  std::mutex mutex_;
  Sequence sequence_;
  unsigned long long flags_;
  std::shared_ptr<device::Marker> last_launch_;
  std::uint64_t last_stream_ = 0;
};

using Executables = Handles<hipGraphExec_t, Executable>;

inline std::shared_ptr<Executable> resolve(hipGraphExec_t exec) { return Executables::get(exec, hipErrorInvalidValue); }

}  // namespace rukh::runtime
