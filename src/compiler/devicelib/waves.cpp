// AMD's builtins that move values between lanes, in terms of ballot and shuffle.

#include "compiler/devicelib/waves.hpp"

using namespace rukh::waves;

namespace {

/// How many of the bits of `mask`, which stand for the lanes from `first` on, are below this lane.
u32 count_below(u32 mask, u32 first) {
  const u32 below = __builtin_elementwise_min(__builtin_elementwise_sub_sat(__rukh_lane(), first), 32U);
  return mask == ~0U ? below : __builtin_popcount(mask & static_cast<u32>((u64{1} << below) - 1));
}

/// The lane that a data-parallel primitive's control word reads, or -1. Rows have 16 lanes.
[[gnu::always_inline]] int dpp_source(int control, int lane) {
  const int row = lane & ~15;
  const int column = lane & 15;
  const int amount = control & 15;
  const int size = static_cast<int>(__rukh_wave_size());
  if (control < 0x100) return (lane & ~3) | (control >> 2 * (lane & 3) & 3);
  switch (control & ~15) {
    case 0x100: return column + amount < 16 ? lane + amount : -1;  // row_shl
    case 0x110: return column >= amount ? lane - amount : -1;      // row_shr
    case 0x120: return row | ((column - amount) & 15);             // row_ror
    case 0x150: return row | amount;                               // row_share
    case 0x160: return lane ^ amount;                              // row_xmask
    default: break;
  }
  switch (control) {
    case 0x130: return lane + 1 < size ? lane + 1 : -1;  // wave_shl
    case 0x134: return (lane + 1) & (size - 1);          // wave_rol
    case 0x138: return lane - 1;                         // wave_shr
    case 0x13c: return (lane - 1) & (size - 1);          // wave_ror
    case 0x140: return lane ^ 15;                        // row_mirror
    case 0x141: return lane ^ 7;                         // row_half_mirror
    case 0x142: return row - 1;                          // row_bcast:15
    case 0x143: return lane >= 32 ? 31 : -1;             // row_bcast:31
    default: return -1;
  }
}

[[gnu::always_inline]] u32 dpp(u32 old, u32 value, int control, u32 rows, u32 banks, bool zero_if_absent) {
  const u32 lane = __rukh_lane();
  const int source = dpp_source(control, static_cast<int>(lane));
  const u32 moved = read(value, source);
  const bool present = is_active(source & 63) && source >= 0;
  const bool written = (rows >> (lane >> 4) & banks >> (lane >> 2 & 3) & 1) != 0;
  return !written ? old : present ? moved : zero_if_absent ? 0 : old;
}

}  // namespace

RUKH_INTRINSIC("amdgcn.ballot.i32", u32, ballot32, (bool vote)) { return __rukh_ballot(vote); }
RUKH_INTRINSIC("amdgcn.ballot.i64", u64, ballot64, (bool vote)) { return __rukh_ballot(vote); }

RUKH_INTRINSIC("amdgcn.mbcnt.lo", u32, mbcnt_lo, (u32 mask, u32 base)) { return base + count_below(mask, 0); }
RUKH_INTRINSIC("amdgcn.mbcnt.hi", u32, mbcnt_hi, (u32 mask, u32 base)) { return base + count_below(mask, 32); }

RUKH_INTRINSIC("amdgcn.readlane.i32", u32, readlane, (u32 value, u32 lane)) { return read(value, lane); }
RUKH_INTRINSIC("amdgcn.readfirstlane.i32", u32, readfirstlane, (u32 value)) { return read_first(value); }

RUKH_INTRINSIC("amdgcn.ds.bpermute", u32, ds_bpermute, (u32 address, u32 value)) { return read(value, address / 4); }

/// Each lane sends its value. The highest sender to a lane wins, and a lane that nobody sends to gets zero.
RUKH_INTRINSIC("amdgcn.ds.permute", u32, ds_permute, (u32 address, u32 value)) {
  u64 senders = __rukh_ballot(true);
  for (u32 bit = 1; bit < __rukh_wave_size(); bit *= 2) {
    const u64 set = __rukh_ballot((address / 4 & bit) != 0);
    senders &= (__rukh_lane() & bit) != 0 ? set : ~set;
  }
  const u32 received = read(value, 63 - __builtin_clzl(senders | 1));
  return senders != 0 ? received : 0;
}

RUKH_INTRINSIC("amdgcn.ds.swizzle", u32, ds_swizzle, (u32 value, u32 pattern)) {
  const u32 lane = __rukh_lane();
  const u32 keep = pattern & 31;
  u32 source = ((lane & keep) | (pattern >> 5 & 31)) ^ (pattern >> 10 & 31);
  if (pattern >= 0xe000) {  // FFT
    source = __builtin_bitreverse32(lane & 31) >> 27 >> __builtin_popcount(keep) | (lane & keep);
  } else if (pattern >= 0xc000) {  // rotate
    const u32 amount = pattern >> 5 & 31;
    source = (lane & keep) | (((pattern & 0x400) != 0 ? lane - amount : lane + amount) & ~keep);
  } else if (pattern >= 0x8000) {  // within each four lanes
    source = (lane & ~3U) | (pattern >> 2 * (lane & 3) & 3);
  }
  return read(value, (lane & 32) | (source & 31));
}

RUKH_INTRINSIC("amdgcn.update.dpp.i32", u32, update_dpp,
               (u32 old, u32 value, int control, u32 rows, u32 banks, bool zero_if_absent)) {
  return dpp(old, value, control, rows, banks, zero_if_absent);
}
RUKH_INTRINSIC("amdgcn.mov.dpp.i32", u32, mov_dpp, (u32 value, int control, u32 rows, u32 banks, bool zero_if_absent)) {
  return dpp(value, value, control, rows, banks, zero_if_absent);
}
