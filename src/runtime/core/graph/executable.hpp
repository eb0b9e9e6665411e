// An executable graph: a snapshot of a graph as a list of checked work.
#pragma once

#include <mutex>
#include <optional>
#include <unordered_map>

#include "runtime/core/graph/bundles.hpp"
#include "runtime/core/graph/graph.hpp"
#include "runtime/core/graph/schedule.hpp"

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
  };

  struct Mismatch {
    hipGraphExecUpdateResult result = hipGraphExecUpdateSuccess;
    hipGraphNode_t node = nullptr;  ///< in the newer graph
  };

  explicit Sequence(const Graph& graph);

  /// Looks in child graphs too. Null if the node is not here.
  Step* find(hipGraphNode_t node);

  /// Swaps actions with the newer one if it has the same shape, and otherwise changes nothing.
  Mismatch update(Sequence& newer);

  /// Adds the steps, and those of child graphs, after the last that is there. The last one added comes after them all.
  void flatten(std::vector<Schedule::Step>& flat) const;

 private:
  friend class Executable;

  [[nodiscard]] Mismatch compare(const Sequence& newer) const;
  void adopt(Sequence& newer);

  std::vector<Step> steps_;
  std::unordered_map<hipGraphNode_t, std::size_t> positions_;
  std::vector<std::shared_ptr<UserObject>> user_objects_;  ///< those of child graphs too
  std::vector<std::shared_ptr<GraphMemory>> allocations_;
  std::size_t memory_bytes_ = 0;  ///< that its nodes allocate or free
};

class Executable {
 public:
  Executable(const Graph& graph, unsigned long long flags);
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;
  ~Executable();

  [[nodiscard]] unsigned long long flags() const { return flags_; }

  /// It follows the previous launch, in whatever stream that was.
  void launch(Stream& stream);

  // Changes affect later launches only.
  Sequence::Mismatch update(const Graph& graph);
  void replace(hipGraphNode_t node, Action action);
  void enable(hipGraphNode_t node, bool enabled);
  bool enabled(hipGraphNode_t node);

 private:
  bool& switch_of(hipGraphNode_t node);
  void bundle(Device& device);
  void unbundle();
  [[nodiscard]] std::vector<Schedule::Step> flat_steps() const;
  void capture_again(Stream& stream) const;
  void retire(Sequence& sequence) noexcept;

  std::mutex mutex_;
  Sequence sequence_;
  std::unique_ptr<Bundles> bundles_;
  std::optional<Schedule> schedule_;  ///< made with the bundles, or by a launch, which tells the device
  // Bundling costs as much as several launches. So after a change it waits for launches with none between them, and
  // for twice as many each time.
  std::uint64_t steady_launches_ = 0;
  std::uint64_t launches_to_bundle_ = 1;
  unsigned long long flags_;
  std::shared_ptr<device::Marker> last_launch_;
  std::uint64_t last_stream_ = 0;
};

using Executables = Handles<hipGraphExec_t, Executable>;

inline std::shared_ptr<Executable> resolve(hipGraphExec_t exec) { return Executables::get(exec, hipErrorInvalidValue); }

/// A graph that has memory nodes may have only one executable at a time.
hipGraphExec_t instantiate(Graph& graph, unsigned long long flags);

}  // namespace rukh::runtime
