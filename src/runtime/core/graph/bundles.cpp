#include "runtime/core/graph/bundles.hpp"

#include <algorithm>
#include <set>

namespace rukh::runtime {
namespace {

using Step = Schedule::Step;

constexpr bool kEnabled = true;

/// A shorter stretch is not worth the memory of a bundle, unless it is the whole graph.
constexpr std::ptrdiff_t kLeastWork = 4;

bool does_something(const Step& step) {
  return step.action && *step.enabled && step.action->type() != hipGraphNodeTypeEmpty &&
         (step.action->work || step.action->type() != hipGraphNodeTypeMemcpy);
}

/// Step i is one if each earlier step has a dependent up to i, and each later step has a dependency from i on.
std::vector<bool> waists_of(std::span<const Step> steps) {
  std::vector<bool> waists(steps.size());
  std::vector<std::size_t> first_dependent(steps.size(), steps.size());
  for (std::size_t i = steps.size(), lowest = i; i-- != 0;) {
    waists[i] = lowest >= i;
    for (const std::size_t dependency : steps[i].dependencies) first_dependent[dependency] = i;
    if (i != 0) lowest = std::min(lowest, std::ranges::max(steps[i].dependencies));
  }
  for (std::size_t i = 0, highest = 0; i < steps.size(); highest = std::max(highest, first_dependent[i++]))
    waists[i] = waists[i] && highest <= i;
  return waists;
}

/// For each step, whether it is in a stretch. The first is in none.
std::vector<bool> stretches_of(std::span<const Step> steps, const device::Device& device) {
  const std::vector<bool> waists = waists_of(steps);
  std::vector<bool> inside(steps.size());
  for (std::size_t start = 1, end = 1; start < steps.size(); start = end) {
    const auto fits = [&](const Step& step) {
      const Action* action = step.action;
      return !does_something(step) ||
             (action->work && !action->pageable && (waists[start] || !action->may_wait) &&
              (!action->call || action->call->kernel->loaded()) && device.can_bundle(*action->work));
    };
    for (++end; !waists[start] && end < steps.size() && !waists[end];) ++end;
    const bool all_fit = std::ranges::all_of(steps.subspan(start, end - start), fits);
    for (std::size_t i = start; i < end; ++i) inside[i] = all_fit;
  }
  return inside;
}

/// The steps from `first` on, after a junction that stands for all before them.
std::vector<Step> as_graph(std::span<const Step> stretch, std::size_t first) {
  std::vector<Step> steps(1);
  for (const Step& step : stretch) {
    std::vector<std::size_t>& dependencies = steps.emplace_back(step).dependencies;
    for (std::size_t& dependency : dependencies) dependency = dependency < first ? 0 : dependency - first + 1;
  }
  return steps;
}

}  // namespace

Bundles::Bundles(std::vector<Step>& steps, Device& device) : device_(device) {
  const std::vector<bool> inside = stretches_of(steps, device.backend());
  std::vector<Step> fewer;
  std::vector<std::size_t> places;  // of the old steps among those
  const auto add = [&](const Action* action, const bool* enabled, std::span<const Step> old) {
    std::set<std::size_t> dependencies;
    for (const Step& step : old) {
      for (const std::size_t dependency : step.dependencies) {
        if (dependency < places.size()) dependencies.insert(places[dependency]);
      }
    }
    places.insert(places.end(), old.size(), fewer.size());
    fewer.push_back({action, enabled, {dependencies.begin(), dependencies.end()}});
  };
  for (std::size_t start = 0, end = 0; start < steps.size(); start = end) {
    while (end < steps.size() && inside[end] == inside[start]) ++end;
    const std::span run = std::span(steps).subspan(start, end - start);
    const std::ptrdiff_t least_work = run.size() + 1 == steps.size() ? 1 : kLeastWork;
    const bool is_worth_it = inside[start] && complete_ && std::ranges::count_if(run, does_something) >= least_work;
    if (const Action* action = is_worth_it ? bundle(run, start) : nullptr) {
      add(action, &kEnabled, run);
    } else {
      for (const Step& step : run) add(step.action, step.enabled, {&step, 1});
    }
  }
  steps = std::move(fewer);
}

const Action* Bundles::bundle(std::span<const Step> stretch, std::size_t first) {
  Action action(hipGraphNodeTypeGraph);
  const auto bundled = std::make_shared<Action::Bundled>();
  std::vector<device::Bundle::Node> nodes;
  // With the few branches of a schedule, NVIDIA's driver is several times as fast as with very many.
  for (Step& step : Schedule(as_graph(stretch, first), device_).steps()) {
    device::Bundle::Node& node = nodes.emplace_back(nullptr, std::move(step.dependencies));
    if (!does_something(step)) continue;
    node.work = &*step.action->work;
    action.may_wait |= step.action->may_wait;
    if (step.action->call) bundled->kernels.insert(step.action->call->kernel);
  }
  bundled->bundle = device_.backend().bundle(nodes);
  complete_ = bundled->bundle != nullptr;
  action.bundled = bundled;
  return bundled->bundle ? &actions_.emplace_back(std::move(action)) : nullptr;
}

}  // namespace rukh::runtime
