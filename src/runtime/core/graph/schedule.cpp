// Dealing steps out to branches with vector clocks, and queueing them.
#include "runtime/core/graph/schedule.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "runtime/core/observer.hpp"

namespace rukh::runtime {
namespace {

/// On NVIDIA, queueing a copy of ordinary memory waits for the steps before it. So all that need not come after such
/// a copy is queued first. Events are still recorded and waited for in their own order.
std::vector<std::size_t> order_of(std::span<const Schedule::Step> steps, const Device& device) {
  std::vector<std::size_t> order(steps.size());
  std::iota(order.begin(), order.end(), 0);
  if (device.is_cpu()) return order;
  std::vector<std::size_t> copies(steps.size());
  std::size_t before_event = 0;
  for (const std::size_t i : order) {
    for (const std::size_t earlier : steps[i].dependencies) copies[i] = std::max(copies[i], copies[earlier]);
    const Action* action = steps[i].action;
    if (action && action->event) before_event = copies[i] = std::max(copies[i], before_event);
    if (action && action->pageable) ++copies[i];
  }
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(copies[i], i); });
  return order;
}

}  // namespace

/// Adds entries to a schedule, and knows which of them the queues will have put in order.
class Schedule::Builder {
 public:
  explicit Builder(Schedule& schedule) : schedule_(schedule), branches_(1) {}

  /// For each other branch, the latest of its entries that comes before. Entry 0 comes before all.
  using Clock = std::vector<std::uint32_t>;

  struct Place {
    std::uint32_t entry = 0;
    std::uint32_t branch = 0;
    std::shared_ptr<const Clock> clock = nullptr;  ///< shared along a branch, until it next waits
    std::uint32_t held_by = 0;  ///< the latest entry that may wait for any time, of this one and those before
  };

  /// `earlier` is sorted, the latest first.
  Place add(const Step& step, std::span<const Place* const> earlier) { return add(step, earlier, choose(earlier)); }

  /// Makes the first branch wait for the others.
  void join() {
    std::vector<const Place*> ends;
    for (const Place& end : branches_) ends.push_back(&end);
    std::ranges::sort(ends, std::greater(), &Place::entry);
    add({nullptr, nullptr, {}}, ends, 0);
    schedule_.branches_ = branches_.size();
  }

 private:
  static bool knows(const Clock* clock, const Place& place) {
    return clock && place.branch < clock->size() && (*clock)[place.branch] >= place.entry;
  }

  void merge(Clock& clock, const Place& place) const {
    clock.resize(branches_.size());
    if (place.clock) std::ranges::transform(*place.clock, clock, clock.begin(), std::ranges::max);
    clock[place.branch] = std::max(clock[place.branch], place.entry);
  }

  std::uint32_t choose(std::span<const Place* const> earlier) {
    std::uint32_t branch = UINT32_MAX;
    for (const Place* place : earlier) {
      if (branches_[place->branch].entry == place->entry) branch = std::min(branch, place->branch);
    }
    if (branch != UINT32_MAX) return branch;

    Clock known;
    for (const Place* place : earlier) {
      if (!knows(&known, *place)) merge(known, *place);
    }
    const auto finished = std::ranges::find_if(branches_, [&](const Place& end) { return knows(&known, end); });
    if (finished != branches_.end()) return finished->branch;
    if (branches_.size() < schedule_.most_branches_) return branches_.emplace_back(0, branches_.size()).branch;
    return std::ranges::min_element(branches_, {}, [](const Place& end) { return std::pair(end.held_by, end.entry); })
        ->branch;
  }

  Place add(const Step& step, std::span<const Place* const> earlier, std::uint32_t branch) {
    Entry entry{step.action, step.enabled, branch};
    Place end = branches_[branch];
    std::shared_ptr<Clock> clock;
    for (const Place* place : earlier) {
      if (place->branch == branch || knows(end.clock.get(), *place)) continue;
      if (!clock) end.clock = clock = std::make_shared<Clock>(end.clock ? *end.clock : Clock());
      merge(*clock, *place);
      end.held_by = std::max(end.held_by, place->held_by);
      schedule_.waits_.push_back(place->entry);
      ++schedule_.entries_[place->entry].followers;
      ++entry.waits;
    }
    end.entry = schedule_.entries_.size();
    if (step.action && step.action->may_wait) end.held_by = end.entry;
    schedule_.entries_.push_back(entry);
    return branches_[branch] = end;
  }

  Schedule& schedule_;
  std::vector<Place> branches_;  ///< the end of each
};

Schedule::Schedule(std::vector<Step> steps, const Device& device)
    : entries_{{nullptr, nullptr, 0}},
      may_wait_(std::ranges::any_of(steps, [](const Step& step) { return step.action && step.action->may_wait; })),
      most_branches_(most_branches(device)) {
  std::vector<std::uint32_t> dependents(steps.size());
  for (const Step& step : steps) {
    for (const std::size_t dependency : step.dependencies) ++dependents[dependency];
  }

  Builder builder(*this);
  std::vector<Builder::Place> places(steps.size());
  std::vector<const Builder::Place*> earlier;
  entries_.reserve(steps.size() + 1);
  for (const std::size_t i : order_of(steps, device)) {
    if (i == 0) continue;
    earlier.clear();
    for (const std::size_t dependency : steps[i].dependencies) earlier.push_back(&places[dependency]);
    std::ranges::sort(earlier, std::greater(), &Builder::Place::entry);
    places[i] = builder.add(steps[i], earlier);
    for (const std::size_t dependency : steps[i].dependencies) {
      if (--dependents[dependency] == 0) places[dependency].clock = nullptr;
    }
  }
  builder.join();
}

// On the CPU, branches beyond the number of workers serve only steps that wait for one another, and an observer that
// checks memory, which must see no order that the graph does not have. AMD's devices have 4 queues.
std::size_t Schedule::most_branches(const Device& device) const {
  if (!device.is_cpu()) return 16;
  return std::max(device.description().multiprocessors, may_wait_ ? 256 : memory_is_checked() ? 16 : 1);
}

bool Schedule::suits(const Device& device) const { return most_branches(device) == most_branches_; }

std::vector<Schedule::Step> Schedule::steps() const {
  std::vector<Step> steps;
  std::vector<std::size_t> ends(branches_);
  auto wait = waits_.begin();
  for (const Entry& entry : entries_) {
    Step& step = steps.emplace_back(entry.action, entry.enabled, std::vector<std::size_t>(wait, wait + entry.waits));
    wait += entry.waits;
    const std::size_t index = steps.size() - 1;
    if (index != 0) step.dependencies.push_back(std::exchange(ends[entry.branch], index));
  }
  return steps;
}

void Schedule::run(Stream& stream) const {
  if (branches_ == 1) return queue(std::array{&stream});
  const std::vector<Stream*> branches = stream.with_branches(branches_ - 1);
  const auto join = [&] {
    for (Stream* branch : branches) guard([&] { stream.follow(*branch->mark(false)); });
  };
  or_undo([&] { queue(branches); }, join);
}

void Schedule::queue(std::span<Stream* const> branches) const {
  struct Awaited {
    std::shared_ptr<device::Marker> marker;
    std::uint32_t followers;
  };
  std::unordered_map<std::uint32_t, Awaited> awaited;
  device::Markers copies;
  auto wait = waits_.begin();
  for (const Entry& entry : entries_) {
    Stream& branch = *branches[entry.branch];
    for (std::uint32_t i = 0; i < entry.waits; ++i) {
      const auto found = awaited.find(*wait++);
      branch.follow(*found->second.marker);
      if (--found->second.followers == 0) awaited.erase(found);
    }
    if (entry.action && *entry.enabled) {
      entry.action->run(branch);
      if (entry.action->to_pageable) copies.push_back(branch.mark(false));
    }
    if (entry.followers != 0) awaited[&entry - entries_.data()] = {branch.mark(false), entry.followers};
  }
  // As with hipMemcpyAsync, programs read ordinary memory as soon as the call returns.
  for (const auto& copy : copies) {
    copy->wait();
    notify(&Observer::saw_marker, copy.get());
  }
}

}  // namespace rukh::runtime
