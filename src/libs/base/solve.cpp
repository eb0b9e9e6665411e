// Cuts a batch into groups, so that its workspace stays bounded. The arguments alone decide the groups.
//
// A GPU takes one group after the other, and each step of the algorithm has all of a group's problems. On the CPU a
// thread takes a problem, or a few small ones, through the whole algorithm while they are in its cache.
#include "libs/base/solve.hpp"

#include <vector>

#include "libs/base/parallel.hpp"

namespace rukh::linalg {

Index workspace_bytes(const Call& call, Index problems, const std::function<void(Device)>& algorithm) {
  std::size_t peak = 0;
  algorithm(Device(call.handle().gpu(), problems).measuring(peak));
  return static_cast<Index>(peak);
}

namespace {

/// How many problems a thread of the CPU takes at a time: few enough that many threads get some, and that they stay in
/// its cache, but enough to repay the algorithm's own steps.
Index group_for_cpu(Index count, double footprint, bool side_by_side) {
  constexpr double kLeastBytes = 12 << 10, kMostBytes = 192 << 10;
  constexpr Index kGroups = 16, kMostLanes = 16, kMost = 128;
  const Index cached = std::clamp<double>(kMostBytes / (footprint + 1), 1, kMost);
  const Index group = std::min(std::max<Index>(count / kGroups, 1 + kLeastBytes / (footprint + 1)), cached);
  return side_by_side || group > kMostLanes ? round_up(group, kMostLanes) : group;
}

}  // namespace

void solve(Call& call, std::initializer_list<Needed> arguments, const std::function<void(Device)>& algorithm,
           bool side_by_side) {
  constexpr Index kMostSlots = 256;
  const bool gpu = call.handle().gpu() != nullptr;
  const Index count = call.count();
  const auto bytes_for = [&](Index problems) { return count > 0 ? workspace_bytes(call, problems, algorithm) : 0; };

  std::vector<Operand> operands;
  operands.reserve(arguments.size());
  const Index bytes_each = bytes_for(1);
  double footprint = bytes_each;
  for (const Needed& argument : arguments) {
    const Operand& operand = operands.emplace_back(argument.operand);
    footprint += static_cast<double>(operand.elements.rows) * operand.elements.cols * operand.element_bytes;
  }
  const Index most = gpu ? fitting(bytes_each) : group_for_cpu(count, footprint, side_by_side);
  const Index group = std::max<Index>(std::min(most, count), 1), groups = ceil_div(count, group);
  // A smaller group may choose other block sizes.
  Index bytes = group == 1 ? bytes_each : bytes_for(group);
  if (count % group > 0) bytes = std::max(bytes, bytes_for(count % group));
  const Index slots = gpu ? 1 : std::min({groups, fitting(bytes), kMostSlots});

  if (call.measure(bytes * slots)) return;
  for (const Needed& argument : arguments) require_pointers(argument.given);
  std::byte* const memory = call.workspace(bytes * slots).take<std::byte>(bytes * slots);
  if (count == 0) return;

  call.run(operands, [=](Device whole) {
    const int threads = gpu ? 1 : static_cast<int>(std::min<Index>(slots, library::worker_count()));
    cpu::run_each(threads, groups, [&](Index g, int slot) {
      algorithm(whole.group(g * group, std::min(group, count - g * group), Workspace(memory + slot * bytes, bytes)));
    });
  });
}

}  // namespace rukh::linalg
