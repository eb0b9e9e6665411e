// Reading other lanes of the wave.
#pragma once

#include "compiler/devicelib/primitives.hpp"

namespace rukh::waves {

/// A lane that is not active gives zero.
[[gnu::always_inline]] inline u32 read(u32 value, u32 lane) {
  return __rukh_shuffle(value, lane & (__rukh_wave_size() - 1));
}

[[gnu::always_inline]] inline u32 read_first(u32 value) { return read(value, __builtin_ctzl(__rukh_ballot(true))); }

[[gnu::always_inline]] inline bool is_active(u32 lane) { return (__rukh_ballot(true) >> lane & 1) != 0; }

/// The active lanes below this one.
[[gnu::always_inline]] inline u64 active_below() { return __rukh_ballot(true) & ((u64{1} << __rukh_lane()) - 1); }

}  // namespace rukh::waves
