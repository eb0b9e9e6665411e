// The permutations of lanes that came with gfx10 and gfx950, the loads that transpose, and the wave's votes.

#include "compiler/devicelib/accesses.hpp"
#include "compiler/devicelib/waves.hpp"

using namespace rukh::waves;
using namespace rukh::words;

namespace {

/// Where the source is not active, a lane gets zero or keeps `old`. The instruction's FI bit would fetch that lane's
/// register, whose value is undefined, so zero serves.
[[gnu::always_inline]] u32 fetch(u32 old, u32 value, u32 source, bool fetches_inactive, bool zero_if_absent) {
  const u32 moved = read(value, source);
  return fetches_inactive || zero_if_absent || is_active(source) ? moved : old;
}

/// A lane of this row of 16, or of the row that is paired with it.
u32 in_row(u32 column, bool across) { return ((__rukh_lane() & ~15U) ^ (across ? 16 : 0)) | (column & 15); }

u32 chosen_column(u32 low, u32 high) { return field((__rukh_lane() & 8) != 0 ? high : low, 4, __rukh_lane()); }

/// The upper `distance` lanes of each group in `a` change places with the lower ones in `b`.
[[gnu::always_inline]] Pair<u32> swap(u32 a, u32 b, u32 distance, bool fetches_inactive, bool zero_if_absent) {
  const bool upper = (__rukh_lane() & distance) != 0;
  const u32 sent = upper ? a : b;
  const u32 received = fetch(sent, sent, __rukh_lane() ^ distance, fetches_inactive, zero_if_absent);
  return {upper ? received : a, upper ? b : received};
}

/// Element `index` of what lane `source` holds.
template <int N>
[[gnu::always_inline]] u32 element_of(Words<N> held, u32 bits, u32 source, u32 index) {
  const u32 first = bits * index / 32;
  u32 low = 0, high = 0;
#pragma unroll
  for (u32 i = 0; i < N; ++i) {
    const u32 word = read(held[i], source);
    low = i == first ? word : low;
    high = i == first + 1 && 32 % bits != 0 ? word : high;
  }
  return __builtin_elementwise_fshr(high, low, bits * index) & low_bits(bits);
}

/// What 16 lanes hold is a matrix with rows of 16, one row after another. Each lane gets its column.
template <int N>
[[gnu::always_inline]] Words<N> columns_of_16(Words<N> held, u32 bits) {
  const u32 each = 32 * N / bits, column = __rukh_lane() & 15;
  return from_fields<N>(bits, [&](u32 row) {
    return element_of<N>(held, bits, in_row(row * (16 / each) + column / each, false), column % each);
  });
}

/// Each of 8 lanes loads a row of 8, and gets a column. In a wave of 64, only the lower half loads, and the upper half
/// gets the columns' last four elements.
template <int N, class Load>
[[gnu::always_inline]] Words<N> columns_of_8(Load load, const char* address) {
  constexpr u32 kBits = 4 * N;
  const u32 lane = __rukh_lane();
  const Words<N> held = lane < 32 ? load(address, false) : 0;
  return from_fields<N>(kBits, [&](u32 row) {
    return row * __rukh_wave_size() < 256 ? element_of<N>(held, kBits, (lane & 24) + lane / 32 * 4 + row, lane & 7) : 0;
  });
}

/// The wave adds to a counter in shared memory once, and all its lanes get the old count.
u32 count_lanes(u32* counter, u32 sign) {
  const u32 lanes = __builtin_popcountl(__rukh_ballot(true));
  u32 old = 0;
  if (active_below() == 0)
    old = __scoped_atomic_fetch_add(counter, sign * lanes, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
  return read_first(old);
}

u64 read_wide(u64 value, u32 lane) { return u64{read(value >> 32, lane)} << 32 | read(value, lane); }

/// A lane whose source would be beyond 64 reads itself.
u32 lane_above(int distance) { return __rukh_lane() + distance < 64 ? __rukh_lane() + distance : __rukh_lane(); }

}  // namespace

#define RUKH_ROW_PERMUTATIONS(name, across)                                                               \
  RUKH_INTRINSIC("amdgcn." #name ".i32", u32, name,                                                       \
                 (u32 old, u32 value, u32 low, u32 high, bool fetches_inactive, bool zero_if_absent)) {   \
    return fetch(old, value, in_row(chosen_column(low, high), across), fetches_inactive, zero_if_absent); \
  }                                                                                                       \
  RUKH_INTRINSIC("amdgcn." #name ".var", u32, name##_var,                                                 \
                 (u32 old, u32 value, u32 column, bool fetches_inactive, bool zero_if_absent)) {          \
    return fetch(old, value, in_row(column, across), fetches_inactive, zero_if_absent);                   \
  }
RUKH_ROW_PERMUTATIONS(permlane16, false)
RUKH_ROW_PERMUTATIONS(permlanex16, true)

RUKH_INTRINSIC("amdgcn.permlane64.i32", u32, permlane64, (u32 value)) { return read(value, __rukh_lane() ^ 32); }

RUKH_INTRINSIC("amdgcn.permlane16.swap", Pair<u32>, swap_rows,
               (u32 a, u32 b, bool fetches_inactive, bool zero_if_absent)) {
  return swap(a, b, 16, fetches_inactive, zero_if_absent);
}
RUKH_INTRINSIC("amdgcn.permlane32.swap", Pair<u32>, swap_halves,
               (u32 a, u32 b, bool fetches_inactive, bool zero_if_absent)) {
  return swap(a, b, 32, fetches_inactive, zero_if_absent);
}

RUKH_INTRINSIC("amdgcn.mov.dpp8.i32", u32, dpp8, (u32 value, u32 sources)) {
  return read(value, (__rukh_lane() & ~7U) | field(sources, 3, __rukh_lane() & 7));
}

RUKH_INTRINSIC("amdgcn.ds.bpermute.fi.b32", u32, bpermute, (u32 address, u32 value)) {
  return read(value, address / 4);
}
RUKH_INTRINSIC("amdgcn.wave.shuffle.i32", u32, shuffle, (u32 value, u32 lane)) { return read(value, lane); }

/// The value and the lane come from scalar registers, and so from the first lane.
RUKH_INTRINSIC("amdgcn.writelane.i32", u32, writelane, (u32 value, u32 lane, u32 old)) {
  const u32 written = read_first(value);
  return __rukh_lane() == (read_first(lane) & (__rukh_wave_size() - 1)) ? written : old;
}

RUKH_INTRINSIC("amdgcn.inverse.ballot", bool, inverse_ballot, (u64 mask)) { return (mask >> __rukh_lane() & 1) != 0; }

RUKH_INTRINSIC("amdgcn.ds.append", u32, append, (u32 * counter, bool)) { return count_lanes(counter, 1); }
RUKH_INTRINSIC("amdgcn.ds.consume", u32, consume, (u32 * counter, bool)) { return count_lanes(counter, ~0U); }

RUKH_INTRINSIC("amdgcn.ds.read.tr4.b64", Words<2>, transpose_4, (const char* address)) {
  return columns_of_16<2>(__rukh_load_8(address, false), 4);
}
RUKH_INTRINSIC("amdgcn.ds.read.tr6.b96", Words<3>, transpose_6, (const char* address)) {
  return columns_of_16<3>(__rukh_load_12(address, false), 6);
}
RUKH_INTRINSIC("amdgcn.ds.read.tr8.b64", Words<2>, transpose_8, (const char* address)) {
  return columns_of_16<2>(__rukh_load_8(address, false), 8);
}
RUKH_INTRINSIC("amdgcn.ds.read.tr16.b64", Words<2>, transpose_16, (const char* address)) {
  return columns_of_16<2>(__rukh_load_8(address, false), 16);
}
RUKH_INTRINSIC("amdgcn.global.load.tr.b64", Words<2>, transpose_bytes, (const char* address)) {
  return columns_of_8<2>(__rukh_load_8, address);
}
RUKH_INTRINSIC("amdgcn.global.load.tr.b128", Words<4>, transpose_halves, (const char* address)) {
  return columns_of_8<4>(__rukh_load_16, address);
}

extern "C" {

bool __ockl_wfany_i32(int vote) { return __rukh_ballot(vote != 0) != 0; }
bool __ockl_wfall_i32(int vote) { return __rukh_ballot(vote == 0) == 0; }
bool __ockl_wfsame_i32(int vote) { return __ockl_wfall_i32(vote) || !__ockl_wfany_i32(vote); }
u32 __ockl_activelane_u32() { return __builtin_popcountl(active_below()); }
u32 __ockl_wfbcast_u32(u32 value, u32 lane) { return read(value, read_first(lane)); }
u64 __ockl_wfbcast_u64(u64 value, u32 lane) { return read_wide(value, read_first(lane)); }
u32 __ockl_readuplane_i32(u32 value, int distance) { return read(value, lane_above(distance)); }
u64 __ockl_readuplane_i64(u64 value, int distance) { return read_wide(value, lane_above(distance)); }
}
