// Instantiating, updating and launching.
#include "runtime/graph/executable.hpp"

#include <algorithm>

#include "runtime/graph/graph_memory.hpp"
#include "runtime/library.hpp"

namespace rukh::runtime {

Sequence::Sequence(const Graph& graph) {
  for (const auto& entry : graph.user_objects) user_objects_.push_back(entry.second.object);
  const std::vector<hipGraphNode_t> order = graph.sorted();
  steps_.reserve(order.size());
  for (hipGraphNode_t node : order) {
    Step step{node, graph.node(node).action, {}, nullptr};
    for (hipGraphNode_t dependency : graph.dependencies(node)) step.dependencies.push_back(positions_.at(dependency));
    std::ranges::sort(step.dependencies);
    if (const std::shared_ptr<Graph> child = std::move(step.action.child)) {
      step.child = std::make_unique<Sequence>(*child);
      std::ranges::move(step.child->user_objects_, std::back_inserter(user_objects_));
    }
    if (step.action.type() == hipGraphNodeTypeMemAlloc) allocations_.push_back(step.action.memory);
    positions_[node] = steps_.size();
    steps_.push_back(std::move(step));
  }
}

Sequence::Step* Sequence::find(hipGraphNode_t node) {
  if (const auto position = positions_.find(node); position != positions_.end()) return &steps_[position->second];
  for (const Step& step : steps_) {
    if (Step* found = step.child ? step.child->find(node) : nullptr) return found;
  }
  return nullptr;
}

Sequence::Mismatch Sequence::compare(const Sequence& newer) const {
  if (steps_.size() != newer.steps_.size()) return {hipGraphExecUpdateErrorTopologyChanged};
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const Step& was = steps_[i];
    const Step& now = newer.steps_[i];
    if (was.dependencies != now.dependencies) return {hipGraphExecUpdateErrorTopologyChanged, now.node};
    if (was.action.type() != now.action.type()) return {hipGraphExecUpdateErrorNodeTypeChanged, now.node};
    if (!was.action.can_become(now.action)) return {hipGraphExecUpdateErrorParametersChanged, now.node};
    if (const Mismatch inner = was.child ? was.child->compare(*now.child) : Mismatch{}; inner.result) return inner;
  }
  return {};
}

void Sequence::adopt(Sequence& newer) {
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    steps_[i].action = std::move(newer.steps_[i].action);
    if (steps_[i].child) steps_[i].child->adopt(*newer.steps_[i].child);
  }
  user_objects_.swap(newer.user_objects_);
  allocations_.swap(newer.allocations_);
}

Sequence::Mismatch Sequence::update(Sequence&& newer) {
  const Mismatch mismatch = compare(newer);
  if (!mismatch.result) adopt(newer);
  return mismatch;
}

void Sequence::Step::run(Stream& stream) const {
  if (enabled) child ? child->run(stream) : action.run(stream);
}

void Sequence::run(Stream& stream) const {
  if (library::observed() && !stream.capturing()) return run_in_branches(stream);
  for (const Step& step : steps_) step.run(stream);
}

// A step goes on in the branch that ends with one of its dependencies, and otherwise begins another.
void Sequence::run_in_branches(Stream& stream) const {
  constexpr std::size_t kMostBranches = 16;
  struct Branch {
    StreamRef stream;
    std::size_t last;
  };
  std::vector<Branch> branches;
  std::vector<std::shared_ptr<device::Marker>> ends;
  const std::shared_ptr<device::Marker> start = stream.mark(false);
  for (const Step& step : steps_) {
    auto branch = std::ranges::find_if(
        branches, [&](const Branch& each) { return std::ranges::binary_search(step.dependencies, each.last); });
    if (branch == branches.end() && branches.size() < kMostBranches) {
      branch = branches.insert(branch, {std::make_shared<Stream>(stream.device(), Stream::Kind::non_blocking, 0), 0});
      branch->stream->follow(*start);
    } else if (branch == branches.end()) {
      branch = std::ranges::min_element(branches, {}, &Branch::last);
    }
    for (const std::size_t dependency : step.dependencies) branch->stream->follow(*ends[dependency]);
    step.run(*branch->stream);
    branch->last = ends.size();
    ends.push_back(branch->stream->mark(false));
  }
  for (const Branch& branch : branches) stream.follow(*ends[branch.last]);
  stream.submit(device::Task{.run = [kept = std::move(branches)] {}, .bookkeeping = true});
}

Executable::~Executable() {
  guard([&] { await_users(); });
}

/// User objects must outlast the launches that use them.
void Executable::await_users() {
  if (last_launch_ && !sequence_.user_objects_.empty()) last_launch_->wait();
}

void Executable::launch(Stream& stream) {
  const std::lock_guard lock(mutex_);
  if (stream.capturing()) return sequence_.run(stream);
  require(flags_ & hipGraphInstantiateFlagAutoFreeOnLaunch ||
          std::ranges::none_of(sequence_.allocations_, &GraphMemory::handed_out));
  if (last_launch_ && last_stream_ != stream.id()) stream.follow(*last_launch_);
  sequence_.run(stream);
  last_launch_ = stream.mark(false);
  last_stream_ = stream.id();
}

Sequence::Mismatch Executable::update(const Graph& graph) {
  Sequence newer(graph);
  const std::lock_guard lock(mutex_);
  await_users();
  return sequence_.update(std::move(newer));
}

void Executable::replace(hipGraphNode_t node, Action action) {
  const std::lock_guard lock(mutex_);
  Sequence::Step& step = deref(sequence_.find(node));
  require(step.action.type() == action.type() && !action.memory && step.action.can_become(action));
  if (!action.child) return step.action.replace_with(std::move(action));
  require(!step.child->update(Sequence(*action.child)).result, hipErrorUnknown);  // ROCm's status
  std::ranges::move(step.child->user_objects_, std::back_inserter(sequence_.user_objects_));
  step.child->user_objects_.clear();
}

bool& Executable::enabled(hipGraphNode_t node) {
  resolve(node);
  Sequence::Step& step = deref(sequence_.find(node));
  const hipGraphNodeType type = step.action.type();
  require(type == hipGraphNodeTypeKernel || type == hipGraphNodeTypeMemcpy || type == hipGraphNodeTypeMemset);
  return step.enabled;
}

}  // namespace rukh::runtime
