// A graph as the program builds it. As in ROCm, a graph is used by one thread at a time.
//
// Nodes are named by their handles, which grow with time, so every list here is in the order of creation.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/core/graph/action.hpp"
#include "runtime/core/graph/user_object.hpp"

namespace rukh::runtime {

struct Node {
  Graph* graph;
  Action action;

  // A kernel node's attributes that are only hints.
  hipAccessPolicyWindow access_policy{};
  int priority = 0;
  int cooperative = 1;  ///< the value that last made the launch so
};

class Graph {
 public:
  using Edge = std::pair<hipGraphNode_t, hipGraphNode_t>;

  struct Reference {
    std::shared_ptr<UserObject> object;
    std::uint64_t count;
  };

  /// The handle stays valid until `Graphs::remove`.
  static std::shared_ptr<Graph> create();

  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  [[nodiscard]] hipGraph_t handle() const { return handle_; }

  // Each of these makes its whole change, or none.
  hipGraphNode_t add(Action action, std::span<const hipGraphNode_t> dependencies);
  void remove(hipGraphNode_t node);
  void connect(std::span<const Edge> edges);
  void disconnect(std::span<const Edge> edges);

  [[nodiscard]] bool has_memory_nodes() const;
  [[nodiscard]] bool frees_memory() const { return frees_memory_; }
  [[nodiscard]] bool contains(hipGraphNode_t node) const { return nodes_.contains(node); }
  [[nodiscard]] const Node& node(hipGraphNode_t handle) const { return *nodes_.at(handle); }
  [[nodiscard]] std::vector<hipGraphNode_t> nodes() const;
  [[nodiscard]] const std::set<Edge>& edges() const { return forward_; }
  [[nodiscard]] std::vector<hipGraphNode_t> dependencies(hipGraphNode_t node) const;
  [[nodiscard]] std::vector<hipGraphNode_t> dependents(hipGraphNode_t node) const;

  /// Each node after its dependencies, and otherwise as early as it was made. Fails if there is a cycle.
  [[nodiscard]] std::vector<hipGraphNode_t> sorted() const;

  [[nodiscard]] std::shared_ptr<Graph> clone() const;

  /// In a clone, the copy of one of the original's nodes.
  [[nodiscard]] hipGraphNode_t twin_of(hipGraphNode_t original) const;

  /// A clone for a child node. Its handle lasts as long as the pointer and its copies.
  [[nodiscard]] std::shared_ptr<Graph> embed() const;

  /// Writes a file in Graphviz's language.
  void print_dot(const char* path) const;

  /// `from_program` moves the references instead of adding them.
  void retain(hipUserObject_t object, unsigned count, bool from_program);
  void release(hipUserObject_t object, unsigned count);

  std::map<hipUserObject_t, Reference> user_objects;
  bool embedded = false;         ///< in a child node, so the program may not destroy it
  std::weak_ptr<void> instance;  ///< the latest executable

 private:
  /// Drops a node that has no edges.
  void forget(hipGraphNode_t node);

  hipGraph_t handle_ = nullptr;
  bool frees_memory_ = false;
  bool reuses_memory_ = false;  ///< which is safe only with the edges that it has
  std::map<hipGraphNode_t, std::shared_ptr<Node>> nodes_;
  std::set<Edge> forward_;   ///< (from, to)
  std::set<Edge> backward_;  ///< (to, from)
  std::unordered_map<hipGraphNode_t, hipGraphNode_t> twins_;
};

using Graphs = Handles<hipGraph_t, Graph>;
using Nodes = Handles<hipGraphNode_t, Node>;

std::shared_ptr<Graph> resolve(hipGraph_t graph);
std::shared_ptr<Node> resolve(hipGraphNode_t node);

}  // namespace rukh::runtime
