// The instruction sets, and a way to have the compiler vectorise a plain loop for each of them.
#pragma once

#include <cstdint>

namespace rukh::linalg::cpu {

/// The x86-64 levels: SSE4.2, AVX2 with FMA, and AVX-512.
enum class Level : std::uint8_t { v2, v3, v4 };

/// The highest that this CPU and the setting RUKH_LINALG_ISA allow.
Level chosen_level();

template <class Loop>
[[gnu::target("avx2,fma"), gnu::flatten]] auto at_v3(Loop loop) {
  return loop();
}

template <class Loop>
[[gnu::target("avx512f,avx512vl,avx512dq,avx512bw,fma"), gnu::flatten]] auto at_v4(Loop loop) {
  return loop();
}

/// Calls `loop` as compiled for the chosen level. What it calls in turn must be small enough to be inlined.
template <class Loop>
auto at_chosen_level(Loop loop) {
  const Level level = chosen_level();
  return level == Level::v4 ? at_v4(loop) : level == Level::v3 ? at_v3(loop) : loop();
}

}  // namespace rukh::linalg::cpu
