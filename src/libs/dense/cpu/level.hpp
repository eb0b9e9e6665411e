// The instruction sets, and the one place that chooses among them.
#pragma once

#include <cstdint>
#include <type_traits>

namespace rukh::linalg::cpu {

/// The x86-64 levels: SSE4.2, AVX2 with FMA, and AVX-512.
enum class Level : std::uint8_t { v2, v3, v4 };

constexpr int vector_bytes(Level level) { return 16 << static_cast<int>(level); }

/// The highest that this CPU and the setting RUKH_LINALG_ISA allow.
Level highest_level();

template <Level kLevel>
using AtLevel = std::integral_constant<Level, kLevel>;

// Each calls a copy, which lives in registers, so that the compiler sees that no store changes what `work` holds.
template <class Work>
[[gnu::target("avx2,fma"), gnu::flatten]] auto at_v3(const Work& work) {
  return Work(work)(AtLevel<Level::v3>());
}

template <class Work>
[[gnu::target("avx512f,avx512vl,avx512dq,avx512bw,fma"), gnu::flatten]] auto at_v4(const Work& work) {
  return Work(work)(AtLevel<Level::v4>());
}

inline Level chosen_level() {
  static const Level level = highest_level();
  return level;
}

/// Returns `work(level)`, compiled for the process's level, which it gets as a constant. So the compiler vectorises a
/// plain loop for each. What `work` calls in turn has those instructions only if it is inlined.
template <class Work>
auto at_chosen_level(const Work& work) {
  const Level level = chosen_level();
  return level == Level::v4 ? at_v4(work) : level == Level::v3 ? at_v3(work) : Work(work)(AtLevel<Level::v2>());
}

}  // namespace rukh::linalg::cpu
