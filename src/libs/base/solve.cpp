// Cuts a batch into groups, so that its workspace stays bounded. The arguments alone decide the groups.
//
// A GPU takes one group after the other, and each step of the algorithm has all of a group's problems. On the CPU a
// thread takes a problem, or a few small ones, through the whole algorithm while they are in its cache.
#include "libs/base/solve.hpp"

#include <array>
#include <vector>

#include "libs/base/parallel.hpp"

namespace rukh::linalg {

Index workspace_bytes(const Call& call, Index problems, const std::function<void(Device)>& algorithm) {
  std::size_t peak = 0;
  algorithm(Device(call.handle().gpu(), problems).measuring(peak));
  return static_cast<Index>(peak);
}

namespace {

/// How many problems that need so much workspace each make a group: as many as fit in 256 MiB, or one.
constexpr Index fitting(Index bytes) { return std::max<Index>((256 << 20) / std::max<Index>(bytes, 1), 1); }

/// How many problems a thread of the CPU takes at a time: few enough that many threads get some, and that they stay in
/// its cache, but enough to repay the algorithm's own steps.
Index group_for_cpu(Index count, double operand_bytes, Index workspace, bool side_by_side) {
  constexpr double kLeastOperandBytes = 3 << 10, kLeastBytes = 12 << 10, kMostBytes = 192 << 10;
  constexpr Index kGroups = 16, kMostLanes = 16, kMost = 128;
  const double footprint = operand_bytes + workspace + 1;
  const Index least = 1 + std::max(kLeastBytes / footprint, kLeastOperandBytes / (operand_bytes + 1));
  const Index group =
      std::min<Index>(std::max(count / kGroups, least), std::clamp<double>(kMostBytes / footprint, 1, kMost));
  return side_by_side || group > kMostLanes ? round_up(group, kMostLanes) : group;
}

/// The problems of a group, and its workspace.
struct Plan {
  Index group = 1, bytes = 0;
};

Plan make_plan(const Call& call, std::span<const Operand> operands, const std::function<void(Device)>& algorithm,
               bool side_by_side) {
  const Index count = call.count();
  if (count == 0) return {};
  double operand_bytes = 0;
  for (const Operand& operand : operands)
    operand_bytes += std::max(1.0 * operand.elements.rows * operand.elements.cols, 0.0) * operand.element_bytes;
  const Index each = workspace_bytes(call, 1, algorithm);
  const Index most = call.handle().gpu() ? fitting(each) : group_for_cpu(count, operand_bytes, each, side_by_side);
  const Index group = std::min(most, count), bytes = group == 1 ? each : workspace_bytes(call, group, algorithm);
  // A smaller group may choose other block sizes.
  return {group, count % group == 0 ? bytes : std::max(bytes, workspace_bytes(call, count % group, algorithm))};
}

/// All that a plan for the CPU depends on: the routine, its numbers, and which of its pointers are null.
struct Shapes {
  const Routine* routine = nullptr;
  std::array<std::int64_t, 32> values{};

  static Shapes of(const Call& call) {
    Shapes shapes{&call.entry().routine};
    for (std::size_t i = 0; i < call.arguments().size(); ++i) {
      const Parameter::Kind kind = shapes.routine->parameters[i].kind;
      const std::int64_t value = call.arguments()[i].value;
      shapes.values.at(i) = kind == Parameter::array || kind == Parameter::pointer ? value != 0 : value;
    }
    return shapes;
  }
  bool operator==(const Shapes&) const = default;
};

}  // namespace

void solve(Call& call, std::initializer_list<Needed> arguments, const std::function<void(Device)>& algorithm,
           bool side_by_side) {
  constexpr Index kMostSlots = 256;
  const bool gpu = call.handle().gpu() != nullptr;
  std::vector<Operand> operands;
  operands.reserve(arguments.size());
  for (const Needed& argument : arguments) operands.push_back(argument.operand);

  // Planning a tiny problem takes nearly as long as solving it, and programs solve many of one shape.
  static thread_local constinit Shapes planned;
  static thread_local constinit Plan plan;
  if (const Shapes shapes = gpu ? Shapes() : Shapes::of(call); gpu || shapes != planned)
    plan = make_plan(call, operands, algorithm, side_by_side), planned = shapes;
  const Index count = call.count(), group = plan.group, bytes = plan.bytes, groups = ceil_div(count, group);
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
