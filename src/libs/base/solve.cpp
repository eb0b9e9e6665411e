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

void solve(Call& call, std::initializer_list<Needed> arguments, const std::function<void(Device)>& algorithm) {
  constexpr Index kSmallBytes = 128 << 10, kMostSlots = 256;
  const bool gpu = call.handle().gpu() != nullptr;
  const Index count = call.count();
  const auto bytes_for = [&](Index problems) { return count > 0 ? workspace_bytes(call, problems, algorithm) : 0; };

  std::vector<Operand> operands;
  const Index bytes_each = bytes_for(1);
  double footprint = bytes_each;
  for (const Needed& argument : arguments) {
    const Operand& operand = operands.emplace_back(argument.operand);
    footprint += static_cast<double>(operand.elements.rows) * operand.elements.cols * operand.element_bytes;
  }
  // Small problems come in multiples of the most lanes that a vector has.
  const Index small_group = 16 * static_cast<Index>(std::clamp(kSmallBytes / (footprint + 1), 1.0, 8.0));
  const Index most = gpu ? fitting(bytes_each) : footprint <= kSmallBytes ? small_group : 1;
  const Index group = std::max<Index>(std::min(most, count), 1), groups = ceil_div(count, group);
  // A smaller group may choose other block sizes.
  const Index bytes = group == 1 ? bytes_each : std::max(bytes_for(group), bytes_for((count - 1) % group + 1));
  const Index slots = gpu ? 1 : std::min({groups, fitting(bytes), kMostSlots});

  if (call.measure(bytes * slots)) return;
  for (const Needed& argument : arguments) require_pointers(argument.given);
  std::byte* const memory = call.workspace(bytes * slots).take<std::byte>(bytes * slots);
  if (count == 0) return;

  call.run(operands, [=](Device whole) {
    const int threads = gpu ? 1 : static_cast<int>(std::min<Index>(slots, library::worker_count()));
    cpu::run_jobs(threads, groups, [&](Index g, int slot) {
      algorithm(whole.group(g * group, std::min(group, count - g * group), Workspace(memory + slot * bytes, bytes)));
    });
  });
}

}  // namespace rukh::linalg
