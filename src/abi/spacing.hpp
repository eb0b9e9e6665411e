// Where a kernel's threads read and write, relative to its pointer arguments. From this the runtime finds whether a
// launch is *apart*: no thread touches what another thread of its block writes, as far as these accesses go. The kernel
// then has a faster form, which does not keep lanes in lock-step for them.
//
// A runtime may always answer no. So this layout binds it only to know when it cannot read a table.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <span>

namespace rukh::image {

/// A thread accesses pointer + offset + x * threadIdx.x + y * threadIdx.y + z * threadIdx.z + step * round + a rest,
/// which is the same for its whole block. These five sums, in bytes, are known at the launch.
enum Sum : std::uint32_t { kOffset, kAlongX, kAlongY, kAlongZ, kStep, kSumCount };
using Sums = std::array<std::int64_t, kSumCount>;

/// Part of a sum: the product of a constant and some numbers of the launch.
struct Term {
  Sum sum;
  std::int32_t factor;
  std::array<std::uint32_t, 4> numbers;  ///< 0 for none
};

/// The number of a signed integer among the arguments.
constexpr std::uint32_t argument_number(std::uint32_t offset, std::uint32_t bytes) { return offset << 4 | bytes; }
/// That of a side of the block (0 to 2), or of the grid (3 to 5).
constexpr std::uint32_t side_number(std::uint32_t side) { return (side + 1) << 4; }

/// One access of the kernel.
struct Walk {
  static constexpr std::uint32_t kWrites = 1;
  static constexpr std::uint32_t kInLoop = 2;
  static constexpr std::uint32_t kInLockStep = 4;  ///< the faster form keeps its order with others that have this flag
  static constexpr std::uint32_t kRestricted = 8;  ///< no other pointer leads to its memory

  std::uint32_t pointer;  ///< its offset among the arguments
  std::uint32_t flags;
  /// Those of one family have the same rest, and the same sums along the axes. With 0, the address may be anywhere in
  /// the pointer's allocation, and the next three members mean nothing.
  std::uint32_t family;
  std::uint32_t bytes;
  std::uint32_t exact_bits;  ///< narrow indices wrap, so only this many low bits of the address are known
  std::uint32_t term_count;
  /// Within one stretch, a store may sink past the later accesses through other pointers.
  std::uint32_t stretch;
};

/// It is followed by its walks, in the order of the code, and then by the terms of each in turn.
struct Spacing {
  std::uint32_t size;
  std::uint32_t walk_count;
  std::uint32_t names_variables;  ///< 1 if the kernel does, so that a pointer must not lead to one

  [[nodiscard]] std::span<const Walk> walks() const { return {reinterpret_cast<const Walk*>(this + 1), walk_count}; }
  [[nodiscard]] const Term* terms() const { return reinterpret_cast<const Term*>(walks().data() + walk_count); }
};

inline constexpr std::size_t kMostWalks = 128;

template <class Numbers>
Sums add_up(std::span<const Term> terms, Numbers value_of) {
  Sums sums{};
  for (const Term& term : terms) {
    std::uint64_t product = term.factor;
    for (const std::uint32_t number : term.numbers) product *= number == 0 ? 1 : value_of(number);
    sums[term.sum] = static_cast<std::int64_t>(sums[term.sum] + product);
  }
  return sums;
}

/// Whether their order can matter at all. `first` does not come after `second`.
inline bool needs_room(const Walk& first, const Walk& second) {
  const std::uint32_t either = first.flags | second.flags;
  return (either & Walk::kWrites) != 0 && (first.flags & second.flags & Walk::kInLockStep) == 0 &&
         (&first != &second || (either & Walk::kInLoop) != 0) &&
         (first.pointer == second.pointer || (either & Walk::kRestricted) == 0);
}

/// The distance between two accesses moves by up to `reach` strides, either way.
struct Leeway {
  std::int64_t stride;
  std::int64_t reach;
  bool between_threads;
};

/// Whether a sum of such moves can lie strictly between the bounds. One must lead to another thread, unless an earlier
/// one has. It gives up, and says yes, if a stride is much shorter than the later ones reach.
inline bool can_land(std::span<const Leeway> ways, std::int64_t low, std::int64_t high, bool left_thread) {
  if (ways.empty()) return left_thread && low < 0 && 0 < high;
  const Leeway& way = ways.front();
  ways = ways.subspan(1);
  if (way.stride == 0 || way.reach == 0)
    return can_land(ways, low, high, left_thread || (way.between_threads && way.reach != 0));
  std::int64_t rest = 0;
  for (const Leeway& later : ways) rest += later.stride * later.reach;
  const auto round_down = [&](std::int64_t bytes) { return bytes / way.stride - (bytes % way.stride < 0); };
  const std::int64_t least = std::max(-way.reach, round_down(low - rest) + 1);
  const std::int64_t most = std::min(way.reach, round_down(high + rest - 1));
  if (most - least > 3) return true;
  for (std::int64_t count = least; count <= most; ++count) {
    if (can_land(ways, low - count * way.stride, high - count * way.stride,
                 left_thread || (way.between_threads && count != 0)))
      return true;
  }
  return false;
}

/// A walk in one launch. The offset includes the pointer.
struct Course {
  const Walk* walk;
  Sums sums;
  std::uint64_t allocation_bytes;  ///< at most
};

/// Whether two threads of a block may touch the same byte, the one in `first` and the other in `second`.
inline bool may_collide(const Course& first, const Course& second, const std::array<std::uint32_t, 3>& block) {
  const Walk& a = *first.walk;
  const Walk& b = *second.walk;
  if (a.family == 0 || a.family != b.family) return true;
  const unsigned bits = std::min({a.exact_bits, b.exact_bits, 48U});
  const auto exact = [&](std::uint64_t value) {
    return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
  };
  const std::int64_t limit = std::int64_t{1} << (bits - 1);

  // Each round of a loop makes the access. So the index cannot wrap round, if the allocation is too small for that.
  const std::int64_t steps[] = {std::abs(exact(first.sums[kStep])), std::abs(exact(second.sums[kStep]))};
  const std::int64_t step = std::max(steps[0], steps[1]);
  if (step != 0 && (std::min(steps[0], steps[1]) % step != 0 ||
                    std::max(first.allocation_bytes, second.allocation_bytes) >= static_cast<std::uint64_t>(limit)))
    return true;

  const std::int64_t distance = exact(static_cast<std::uint64_t>(first.sums[kOffset]) - second.sums[kOffset]);
  std::array<Leeway, 4> ways{{{step, limit, false}}};
  std::int64_t span = std::int64_t{a.bytes} + b.bytes;
  for (const unsigned axis : {0, 1, 2}) {
    ways[axis + 1] = {std::abs(exact(first.sums[kAlongX + axis])), block[axis] - 1, true};
    span += ways[axis + 1].stride * ways[axis + 1].reach;
  }
  if (span + std::abs(distance) >= limit) return true;
  if (step == 0 && std::abs(distance) >= span) return false;
  std::sort(ways.begin() + 1, ways.end(), [](const Leeway& p, const Leeway& q) { return p.stride > q.stride; });
  const bool may_sink = (a.flags & Walk::kWrites) != 0 && a.stretch == b.stretch && a.pointer != b.pointer;
  return can_land(ways, -distance - a.bytes, -distance + b.bytes, may_sink);
}

}  // namespace rukh::image
