// The nodes are added one by one. A capture would be shorter, but fails if any thread waits for the context meanwhile.
#include "runtime/device/nvidia/driver_graph.hpp"

#include <algorithm>

#include "runtime/device/nvidia/module.hpp"

namespace rukh::device::nvidia {
namespace {

/// Work that the driver refuses in a graph still runs in a stream, so there is nothing to report.
void accept(Result result) { require(result == kSuccess, hipErrorNotSupported); }

/// A program that is held up by its own launches, and so needs the graph, leaves the GPU idle sooner than this.
constexpr Patience kPatience(200);

class Builder {
 public:
  explicit Builder(DriverContext& context) : context_(context) { accept(cuGraphCreate(&graph_, 0)); }
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;
  ~Builder() { cuGraphDestroy(graph_); }

  // The driver is fastest with a plain chain, so a junction that joins nothing gets no node.
  void add(const Bundle::Node& node) {
    after_.clear();
    for (const std::size_t dependency : node.dependencies) {
      if (nodes_[dependency]) after_.push_back(nodes_[dependency]);
    }
    std::ranges::sort(after_);
    after_.erase(std::ranges::unique(after_).begin(), after_.end());
    if (nodes_.size() > 1 && !std::ranges::binary_search(after_, nodes_.back())) ++forks_;
    CUgraphNode& added = nodes_.emplace_back();
    if (const auto* launch = std::get_if<Launch>(node.work)) return add(added, *launch);
    if (const auto* copy = std::get_if<Copy>(node.work)) return add(added, *copy);
    if (const auto* fill = std::get_if<Fill>(node.work)) return add(added, *fill);
    if (after_.size() > 1) return accept(cuGraphAddEmptyNode(&added, graph_, after_.data(), after_.size()));
    if (!after_.empty()) added = after_.front();
  }

  /// The driver keeps a stream for each branch, of which the core makes at most 16.
  [[nodiscard]] int most_streams() const { return 2 * std::min(1 + forks_, 16); }

  CUgraphExec instantiate() {
    CUgraphExec executable = nullptr;
    accept(cuGraphInstantiateWithFlags(&executable, graph_, 0));
    return executable;
  }

 private:
  void add(CUgraphNode& node, const Launch& launch) {
    Kernel& kernel = Kernel::of(launch);
    CUfunction function = kernel.place_at_once(context_, launch.stack_limit);
    require(function != nullptr, hipErrorNotReady);
    const Kernel::Call call(kernel, launch);
    const KernelNode parameters{function,
                                {launch.grid.x, launch.grid.y, launch.grid.z},
                                {call.block.x, call.block.y, call.block.z},
                                call.shared_bytes,
                                call.addresses,
                                call.extra};
    accept(cuGraphAddKernelNode(&node, graph_, after_.data(), after_.size(), &parameters));
    if (launch.cluster == 1) return;
    const LaunchAttribute cluster{LaunchAttribute::kClusterSize, {launch.cluster, 1, 1}};
    accept(cuGraphKernelNodeSetAttribute(node, cluster.id, cluster.value.data()));
  }

  void add(CUgraphNode& node, const Copy& copy) {
    const Copy3D parameters{{.address = copy.src.start}, {.address = copy.dst.start}, copy.box.width, 1, 1};
    accept(cuGraphAddMemcpyNode(&node, graph_, after_.data(), after_.size(), &parameters, context_.handle()));
  }

  void add(CUgraphNode& node, const Fill& fill) {
    const FillNode parameters{
        fill.dst.start, 0, fill.value, fill.element_bytes, fill.box.width / fill.element_bytes, 1};
    accept(cuGraphAddMemsetNode(&node, graph_, after_.data(), after_.size(), &parameters, context_.handle()));
  }

  DriverContext& context_;
  CUgraph graph_ = nullptr;
  std::vector<CUgraphNode> nodes_;  ///< null for a junction that nothing comes before
  std::vector<CUgraphNode> after_;
  int forks_ = 0;
};

}  // namespace

// The launches that are left out need their queue to do more than start them.
bool DriverGraph::can_hold(const Work& work) {
  if (const auto* launch = std::get_if<Launch>(&work))
    return !launch->cooperative && !Kernel::of(*launch).has_arguments_in_memory();
  if (const auto* copy = std::get_if<Copy>(&work))
    return copy->box.rows() == 1 && !copy->src.ordinary && !copy->dst.ordinary;
  const auto* fill = std::get_if<Fill>(&work);
  return fill && fill->box.rows() == 1;
}

DriverGraph::DriverGraph(DriverContext& context, std::span<const Node> nodes) : context_(context) {
  const DriverContext::IdleLock idle_lock = context.try_lock_idle(kPatience);
  require(idle_lock.owns_lock(), hipErrorNotReady);
  while (!nodes.empty() && !nodes.back().work) nodes = nodes.first(nodes.size() - 1);  // its end is a junction anyway
  Builder builder(context);
  for (const Node& node : nodes) builder.add(node);
  executable_ = builder.instantiate();
  // Or the first launch would. The driver's null stream has no other work.
  const auto upload = [&] {
    accept(cuGraphUpload(executable_, nullptr));
    check(cuStreamSynchronize(nullptr));
    context.replace_streams(builder.most_streams(), idle_lock);
  };
  or_undo(upload, [&] { cuGraphExecDestroy(executable_); });
}

}  // namespace rukh::device::nvidia
