// The shape of a graph. Each operation takes time in proportion to what it touches, times a logarithm.
#include "runtime/core/graph/graph.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <queue>
#include <unordered_map>

#include "runtime/core/graph/graph_memory.hpp"
#include "runtime/core/memory.hpp"

namespace rukh::runtime {
namespace {

std::vector<hipGraphNode_t> neighbours(const std::set<Graph::Edge>& edges, hipGraphNode_t node) {
  std::vector<hipGraphNode_t> found;
  for (auto edge = edges.lower_bound({node, nullptr}); edge != edges.end() && edge->first == node; ++edge) {
    found.push_back(edge->second);
  }
  return found;
}

std::string dot_name(hipGraphNode_t node) { return "n" + std::to_string(reinterpret_cast<std::uintptr_t>(node)); }

/// An array, the device or the host.
char dot_place(hipArray_t array, const device::Pitched& place) {
  const AllocationRef allocation = find_allocation(place.start);
  return array ? 'A' : allocation && !allocation->on_host() ? 'D' : 'H';
}

std::string dot_label(const Action& action) {
  static constexpr std::array kTypes{"KERNEL",       "MEMCPY", "MEMSET", "HOST",      "GRAPH",    "EMPTY", "EVENT_WAIT",
                                     "EVENT_RECORD", "",       "",       "MEM_ALLOC", "MEM_FREE", "",      "",
                                     "BATCH_MEM_OP"};
  std::string label = kTypes.at(action.type());
  if (const auto* copy = action.work ? std::get_if<device::Copy>(&*action.work) : nullptr) {
    const hipMemcpy3DParms& given = action.params.memcpy.copyParams;
    return label + "\\n" + dot_place(given.srcArray, copy->src) + "to" + dot_place(given.dstArray, copy->dst) + ", " +
           std::to_string(copy->box.width * copy->box.rows()) + " bytes";
  }
  if (!action.call) return label;
  label += "\\n";
  for (const char letter : demangle(action.call->kernel->name())) {
    if (letter == '"' || letter == '\\') label += '\\';
    label += letter;
  }
  return label;
}

void write_dot(const Graph& graph, std::string& text) {
  for (hipGraphNode_t node : graph.nodes()) {
    const Action& action = graph.node(node).action;
    text += dot_name(node) + " [label=\"" + dot_label(action) + "\"];\n";
    if (!action.child) continue;
    text += "subgraph cluster_" + dot_name(node) + " {\n";
    write_dot(*action.child, text);
    text += "}\n";
  }
  for (const auto& [from, to] : graph.edges()) text += dot_name(from) + " -> " + dot_name(to) + ";\n";
}

}  // namespace

std::shared_ptr<Graph> Graph::create() {
  auto graph = std::make_shared<Graph>();
  graph->handle_ = Graphs::add(graph);
  return graph;
}

Graph::~Graph() {
  for (const auto& entry : nodes_) Nodes::remove(entry.first);
}

hipGraphNode_t Graph::add(Action action, std::span<const hipGraphNode_t> dependencies) {
  if (action.type() == hipGraphNodeTypeMemAlloc) {
    for (hipGraphNode_t dependency : dependencies) require(contains(dependency));
    action.memory = GraphMemory::create(action.params.alloc, *this, dependencies);
    action.params.alloc.dptr = action.memory->start();
    reuses_memory_ |= action.memory->inherited();
  }
  frees_memory_ |= action.type() == hipGraphNodeTypeMemFree;
  auto node = std::make_shared<Node>(Node{this, std::move(action)});
  hipGraphNode_t handle = Nodes::add(node);
  const auto link = [&] {
    nodes_.emplace_hint(nodes_.end(), handle, std::move(node));
    std::vector<Edge> edges;
    for (hipGraphNode_t dependency : dependencies) edges.emplace_back(dependency, handle);
    connect(edges);
  };
  or_undo(link, [&] { forget(handle); });
  return handle;
}

void Graph::remove(hipGraphNode_t node) {
  std::vector<Edge> edges;
  for (hipGraphNode_t from : dependencies(node)) edges.emplace_back(from, node);
  for (hipGraphNode_t to : dependents(node)) edges.emplace_back(node, to);
  disconnect(edges);
  forget(node);
}

void Graph::forget(hipGraphNode_t node) {
  nodes_.erase(node);
  Nodes::remove(node);
}

void Graph::connect(std::span<const Edge> edges) {
  std::set<Edge> forward;
  std::set<Edge> backward;
  for (const auto& [from, to] : edges) {
    require(from != to && contains(from) && contains(to) && !forward_.contains({from, to}));
    require(forward.emplace(from, to).second);
    backward.emplace(to, from);
  }
  // These cannot fail.
  forward_.merge(forward);
  backward_.merge(backward);
}

void Graph::disconnect(std::span<const Edge> edges) {
  require(!reuses_memory_ || edges.empty(), hipErrorNotSupported);
  std::set<Edge> distinct;
  for (const Edge& edge : edges) require(forward_.contains(edge) && distinct.insert(edge).second);
  for (const auto& [from, to] : edges) {
    forward_.erase({from, to});
    backward_.erase({to, from});
  }
}

bool Graph::has_memory_nodes() const {
  return std::ranges::any_of(nodes_, [](const auto& entry) { return entry.second->action.memory != nullptr; });
}

std::vector<hipGraphNode_t> Graph::nodes() const {
  std::vector<hipGraphNode_t> handles;
  handles.reserve(nodes_.size());
  for (const auto& entry : nodes_) handles.push_back(entry.first);
  return handles;
}

std::vector<hipGraphNode_t> Graph::dependencies(hipGraphNode_t node) const { return neighbours(backward_, node); }
std::vector<hipGraphNode_t> Graph::dependents(hipGraphNode_t node) const { return neighbours(forward_, node); }

std::vector<hipGraphNode_t> Graph::sorted() const {
  std::unordered_map<hipGraphNode_t, std::size_t> awaited;
  for (const Edge& edge : forward_) ++awaited[edge.second];
  std::priority_queue<hipGraphNode_t, std::vector<hipGraphNode_t>, std::greater<>> ready;
  for (const auto& entry : nodes_) {
    if (!awaited.contains(entry.first)) ready.push(entry.first);
  }
  std::vector<hipGraphNode_t> order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (hipGraphNode_t next : dependents(order.back())) {
      if (--awaited[next] == 0) ready.push(next);
    }
  }
  require(order.size() == nodes_.size());
  return order;
}

std::shared_ptr<Graph> Graph::clone() const {
  require(!has_memory_nodes(), hipErrorNotSupported);
  auto copy = std::make_shared<Graph>();
  auto& twins = copy->twins_;
  for (const auto& [handle, node] : nodes_) {
    hipGraphNode_t twin = twins[handle] =
        copy->add(node->action.child ? Action::from(node->action.params) : node->action, {});
    Node& added = *copy->nodes_[twin];
    added.access_policy = node->access_policy;
    added.priority = node->priority;
    added.cooperative = node->cooperative;
  }
  std::vector<Edge> edges;
  edges.reserve(forward_.size());
  for (const auto& [from, to] : forward_) edges.emplace_back(twins[from], twins[to]);
  copy->connect(edges);
  copy->user_objects = user_objects;
  copy->handle_ = Graphs::add(copy);
  return copy;
}

hipGraphNode_t Graph::twin_of(hipGraphNode_t original) const {
  const auto found = twins_.find(original);
  require(found != twins_.end() && contains(found->second));
  return found->second;
}

std::shared_ptr<Graph> Graph::embed() const {
  const std::shared_ptr<Graph> copy = clone();
  copy->embedded = true;
  return {copy.get(), [](Graph* graph) { Graphs::remove(graph->handle()); }};
}

void Graph::print_dot(const char* path) const {
  std::string text = "digraph dot {\nsubgraph cluster {\n";
  write_dot(*this, text);
  text += "}\n}\n";
  std::FILE* file = std::fopen(path, "w");
  require(file != nullptr, hipErrorOperatingSystem);
  const bool written = std::fputs(text.c_str(), file) >= 0;
  require(std::fclose(file) == 0 && written, hipErrorOperatingSystem);
}

void Graph::retain(hipUserObject_t object, unsigned count, bool from_program) {
  std::shared_ptr<UserObject> alive = change_references(object, count, from_program ? -1 : 0);
  if (!alive) return;
  Reference& reference = user_objects[object];
  reference = {std::move(alive), reference.count + count};
}

void Graph::release(hipUserObject_t object, unsigned count) {
  change_references(object, count, 0);
  const auto found = user_objects.find(object);
  if (found == user_objects.end() || found->second.count < count) return;
  found->second.count -= count;
  if (found->second.count == 0) user_objects.erase(found);
}

std::shared_ptr<Graph> resolve(hipGraph_t graph) { return Graphs::get(graph, hipErrorInvalidValue); }
std::shared_ptr<Node> resolve(hipGraphNode_t node) { return Nodes::get(node, hipErrorInvalidValue); }

}  // namespace rukh::runtime
