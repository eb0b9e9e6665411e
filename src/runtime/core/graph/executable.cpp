// Instantiating, updating and launching.
#include "runtime/core/graph/executable.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "runtime/core/deferred.hpp"
#include "runtime/core/graph/graph_memory.hpp"
#include "runtime/core/observer.hpp"
#include "runtime/core/settings.hpp"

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
    if (step.action.memory) memory_bytes_ += step.action.memory->bytes();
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
    std::swap(steps_[i].action, newer.steps_[i].action);
    if (steps_[i].child) steps_[i].child->adopt(*newer.steps_[i].child);
  }
  user_objects_.swap(newer.user_objects_);
  allocations_.swap(newer.allocations_);
  std::swap(memory_bytes_, newer.memory_bytes_);
}

Sequence::Mismatch Sequence::update(Sequence& newer) {
  const Mismatch mismatch = compare(newer);
  if (!mismatch.result) adopt(newer);
  return mismatch;
}

void Sequence::flatten(std::vector<Schedule::Step>& flat) const {
  const std::size_t start = flat.size() - 1;
  std::vector<std::size_t> ends;
  std::vector<bool> followed(steps_.size());
  for (const Step& step : steps_) {
    std::vector<std::size_t> dependencies(step.dependencies.empty(), start);
    for (const std::size_t dependency : step.dependencies) {
      dependencies.push_back(ends[dependency]);
      followed[dependency] = true;
    }
    flat.push_back({step.child ? nullptr : &step.action, &step.enabled, std::move(dependencies)});
    if (step.child) step.child->flatten(flat);
    ends.push_back(flat.size() - 1);
  }
  Schedule::Step end{nullptr, nullptr, {}};
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    if (!followed[i]) end.dependencies.push_back(ends[i]);
  }
  if (!steps_.empty()) flat.push_back(std::move(end));
}

Executable::Executable(const Graph& graph, unsigned long long flags) : sequence_(graph), flags_(flags) {
  bundle(current_device());
}

void Executable::bundle(Device& device) {
  if (!device.backend().has_bundles() || !observers().empty()) return;
  unbundle();
  launches_to_bundle_ *= 2;
  std::vector<Schedule::Step> steps = flat_steps();
  bundles_ = std::make_unique<Bundles>(steps, device);
  schedule_.emplace(std::move(steps), device);
}

void Executable::unbundle() {
  if (bundles_ && !bundles_->empty()) schedule_.reset();
  bundles_.reset();
  steady_launches_ = 0;
}

Executable::~Executable() { retire(sequence_); }

/// User objects and memory must outlast the launches that use them.
void Executable::retire(Sequence& sequence) noexcept {
  if (!last_launch_ || (sequence.user_objects_.empty() && sequence.memory_bytes_ == 0)) return;
  std::shared_ptr<Sequence> kept;
  const auto hand_over = [&] {
    kept = std::make_shared<Sequence>(std::move(sequence));
    defer({last_launch_}, [kept] {}, kept->memory_bytes_);
  };
  if (guard(hand_over) != hipSuccess) guard([&] { last_launch_->wait(); });
}

std::vector<Schedule::Step> Executable::flat_steps() const {
  std::vector<Schedule::Step> flat(1);
  sequence_.flatten(flat);
  return flat;
}

/// The new nodes get the edges that these have.
void Executable::capture_again(Stream& stream) const {
  std::vector<std::vector<hipGraphNode_t>> ends;
  for (const auto& [action, enabled, dependencies] : flat_steps()) {
    std::vector<hipGraphNode_t> after;
    for (const std::size_t dependency : dependencies) std::ranges::copy(ends[dependency], std::back_inserter(after));
    if (!ends.empty()) capture::update_dependencies(stream, after, true);
    if (action && *enabled) action->run(stream);
    const std::span<const hipGraphNode_t> latest = capture::info(stream).dependencies;
    ends.emplace_back(latest.begin(), latest.end());
  }
}

void Executable::launch(Stream& stream) {
  const std::lock_guard lock(mutex_);
  if (stream.capturing()) return capture_again(stream);
  if (last_launch_ && last_stream_ != stream.id()) stream.follow(*last_launch_);
  for (const auto& memory : sequence_.allocations_) {
    if (!memory->handed_out()) continue;
    require(flags_ & hipGraphInstantiateFlagAutoFreeOnLaunch);
    memory->take_back(&stream);
  }
  if (bundles_ && &bundles_->device() != &stream.device()) unbundle();
  if ((!bundles_ || !bundles_->complete()) && ++steady_launches_ >= launches_to_bundle_) bundle(stream.device());
  if (!schedule_ || !schedule_->suits(stream.device())) schedule_.emplace(flat_steps(), stream.device());
  const auto note_end = [&] {
    last_launch_ = stream.mark(false);
    last_stream_ = stream.id();
  };
  // So that a launch that found no room can be repeated.
  const auto give_up = [&] {
    for (const auto& memory : sequence_.allocations_) {
      if (memory->handed_out()) guard([&] { memory->take_back(&stream); });
    }
    guard(note_end);
  };
  or_undo([&] { schedule_->run(stream); }, give_up);
  note_end();
}

Sequence::Mismatch Executable::update(const Graph& graph) {
  Sequence other(graph);
  const std::lock_guard lock(mutex_);
  const Sequence::Mismatch mismatch = sequence_.update(other);
  if (mismatch.result) return mismatch;
  unbundle();
  schedule_.reset();
  retire(other);
  return {};
}

void Executable::replace(hipGraphNode_t node, Action action) {
  const std::lock_guard lock(mutex_);
  Sequence::Step& step = deref(sequence_.find(node));
  require(step.action.type() == action.type() && !action.is_memory_node() && step.action.can_become(action));
  unbundle();
  if (action.child || action.may_wait != step.action.may_wait || action.pageable != step.action.pageable)
    schedule_.reset();
  if (!action.child) return step.action.replace_with(std::move(action));
  Sequence other(*action.child);
  require(!step.child->update(other).result, hipErrorUnknown);  // ROCm's status
  std::ranges::move(step.child->user_objects_, std::back_inserter(sequence_.user_objects_));
  step.child->user_objects_.clear();
}

void Executable::enable(hipGraphNode_t node, bool enabled) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(switch_of(node), enabled) != enabled) unbundle();
}

bool Executable::enabled(hipGraphNode_t node) {
  const std::lock_guard lock(mutex_);
  return switch_of(node);
}

bool& Executable::switch_of(hipGraphNode_t node) {
  resolve(node);
  Sequence::Step& step = deref(sequence_.find(node));
  const hipGraphNodeType type = step.action.type();
  require(type == hipGraphNodeTypeKernel || type == hipGraphNodeTypeMemcpy || type == hipGraphNodeTypeMemset);
  return step.enabled;
}

hipGraphExec_t instantiate(Graph& graph, unsigned long long flags) {
  require(graph.instance.expired() || !graph.has_memory_nodes(), hipErrorNotSupported);
  const auto executable = std::make_shared<Executable>(graph, flags);
  if (static std::atomic<int> printed = 0; settings.print_graphs)
    graph.print_dot(("graph_" + std::to_string(getpid()) + "_dot_print_" + std::to_string(++printed)).c_str());
  graph.instance = executable;
  return Executables::add(executable);
}

}  // namespace rukh::runtime
