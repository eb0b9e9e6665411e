// The primitives with which vector code defers atomic sums. Each takes a handle, which names a slot and its kind.
//
// Integers for one address are summed in a tally, and scattered ones in the cells of a window. Floats are never summed
// among themselves, since no order of the atomics need give that result. They wait in a log, to be added to memory one
// after another under a single swap. There is one log for one address, or else a short one for each float in a window.

#include "compiler/devicelib/cpu/deferred.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace rukh::schedule {
namespace {

/// The longer a log, the fewer swaps, and the more work is lost when one fails.
constexpr u32 kLongestLog = 256;

/// To clear this much of a window, and to look through it later, costs less than one locked update. So a window is
/// opened only when the updates that missed have cost as much already.
constexpr u64 kBytesPerMiss = 64;
constexpr u64 kWindowUnit = 256;

constexpr u32 kLanes = 16;
template <class T>
using Lanes [[clang::ext_vector_type(kLanes)]] = T;

template <class T>
u32 nonzero_lanes(const T* from) {
  Lanes<T> lanes;
  __builtin_memcpy(&lanes, from, sizeof lanes);
  return std::bit_cast<std::uint16_t>(__builtin_convertvector(lanes, Lanes<bool>));
}

/// Floats that are appended together.
constexpr u32 kBatch = 8;

/// The logs of neighbouring floats. They are added up side by side, and their cache line is fetched once for all.
template <class T>
struct Bins {
  using Count = std::conditional_t<sizeof(T) == sizeof(u32), u32, u64>;
  static constexpr u32 kFull = 32;
  static constexpr u64 kCovers = kLanes * sizeof(T);
  Count counts[kLanes];
  T logs[kFull + kBatch][kLanes];
};

/// Calls `visit` with a zero of the kind's type.
RUKH_INLINE inline void with_type(SumKind kind, auto visit) {
  switch (kind) {
    case SumKind::add32:
    case SumKind::xor32: return visit(u32{});
    case SumKind::add64:
    case SumKind::xor64: return visit(u64{});
    case SumKind::float32: return visit(float{});
    case SumKind::float64: return visit(double{});
  }
}

bool is_xor(SumKind kind) { return kind == SumKind::xor32 || kind == SumKind::xor64; }

template <class T>
void add_integer(SumKind kind, u64 address, T value) {
  T* target = reinterpret_cast<T*>(address);
  is_xor(kind) ? __atomic_fetch_xor(target, value, __ATOMIC_RELAXED)
               : __atomic_fetch_add(target, value, __ATOMIC_RELAXED);
}

template <class T>
[[gnu::noinline]] void add_log(u64 address, const T* log, u32 count, u32 stride) {
  T* target = reinterpret_cast<T*>(address);
  T found;
  T sum;
  __atomic_load(target, &found, __ATOMIC_RELAXED);
  do {
    sum = found;
    for (u32 i = 0; i < count; ++i) sum += log[i * stride];
  } while (!__atomic_compare_exchange(target, &found, &sum, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
}

template <class T>
[[gnu::noinline]] void add_bins(u64 address, Bins<T>& bins) {
  using Count = Bins<T>::Count;
  u32 used = nonzero_lanes(bins.counts);
  if (used == 0) return;
  T* targets = reinterpret_cast<T*>(address);
  Lanes<T> found;  // only a guess, which each swap checks
  Lanes<Count> counts;
  __builtin_memcpy(&found, targets, sizeof found);
  __builtin_memcpy(&counts, bins.counts, sizeof counts);
  Lanes<T> sums = found;
  for (Count row = 0, rows = __builtin_reduce_max(counts); row < rows; ++row) {
    Lanes<T> addends;
    __builtin_memcpy(&addends, bins.logs[row], sizeof addends);
    sums += row < counts ? addends : -Lanes<T>{};
  }
  for (; used != 0; used &= used - 1) {
    const u32 lane = std::countr_zero(used);
    T old = found[lane];
    T sum = sums[lane];
    if (!__atomic_compare_exchange(targets + lane, &old, &sum, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      add_log(address + lane * sizeof(T), &bins.logs[0][lane], bins.counts[lane], kLanes);
  }
  __builtin_memset(bins.counts, 0, sizeof bins.counts);
}

template <class T>
RUKH_INLINE inline Bins<T>& bins_at(Slot& slot, u64 offset) {
  return reinterpret_cast<Bins<T>*>(slot.room)[offset / Bins<T>::kCovers];
}

/// All places are found before any is filled, since a processor may hold back each load until it knows where the
/// stores before it go.
template <u32 kCount, class T>
RUKH_INLINE inline void append_batch(Slot& slot, const u32* offsets, const T* floats) {
  u32 own[kCount];
  T addends[kCount];
  T* places[kCount];
  __builtin_memcpy(own, offsets, sizeof own);
  __builtin_memcpy(addends, floats, sizeof addends);
  const auto count_at = [&](u32 offset) -> auto& {
    return bins_at<T>(slot, offset).counts[offset / sizeof(T) % kLanes];
  };
  u32 rows = 0;
#pragma unroll
  for (u32 i = 0; i < kCount; ++i) {
    const u32 row = count_at(own[i])++;
    places[i] = &bins_at<T>(slot, own[i]).logs[row][own[i] / sizeof(T) % kLanes];
    rows |= row;
  }
#pragma unroll
  for (u32 i = 0; i < kCount; ++i) *places[i] = addends[i];
  for (u32 i = 0; rows >= Bins<T>::kFull && i < kCount; ++i) {
    if (count_at(offsets[i]) > Bins<T>::kFull)
      add_bins(slot.window.start + (offsets[i] & -Bins<T>::kCovers), bins_at<T>(slot, offsets[i]));
  }
}

template <class T>
[[gnu::noinline]] void append_to_bins(Slot& slot, const u32* offsets, const T* floats, u64 lanes) {
  constexpr u64 kWhole = (1 << kBatch) - 1;
  while (lanes != 0) {
    const u32 lane = std::countr_zero(lanes);
    const bool whole = (lanes >> lane & kWhole) == kWhole;
    whole ? append_batch<kBatch>(slot, offsets + lane, floats + lane)
          : append_batch<1>(slot, offsets + lane, floats + lane);
    lanes ^= (whole ? kWhole : 1) << lane;
  }
}

/// Empties the tally, or the log for one address.
template <class T>
[[gnu::noinline]] void leave_address(Slot& slot, SumKind kind) {
  if (slot.address == kNoAddress) return;
  if constexpr (std::is_floating_point_v<T>) {
    add_log(slot.address, reinterpret_cast<const T*>(slot.room), slot.logged, 1);
  } else {
    T sum = 0;
    for (const T part : std::bit_cast<std::array<T, sizeof slot.tally / sizeof(T)>>(slot.tally))
      sum = is_xor(kind) ? sum ^ part : sum + part;
    if (sum != 0) add_integer(kind, slot.address, sum);
    __builtin_memset(slot.tally, 0, sizeof slot.tally);
  }
  slot.logged = 0;
  slot.address = kNoAddress;
}

template <class T>
[[gnu::noinline]] void close_window(Slot& slot, SumKind kind) {
  for (u64 offset = 0; offset < slot.window.bytes; offset += kLanes * sizeof(T)) {
    const u64 address = slot.window.start + offset;
    if constexpr (std::is_floating_point_v<T>) {
      add_bins(address, bins_at<T>(slot, offset));
    } else {
      const T* cells = reinterpret_cast<const T*>(slot.room + offset);
      for (u32 used = nonzero_lanes(cells); used != 0; used &= used - 1)
        add_integer(kind, address + std::countr_zero(used) * sizeof(T), cells[std::countr_zero(used)]);
    }
  }
  slot.window.bytes = 0;
  slot.misses = 0;
}

/// Gives the slot's tally or log to another address. A bad one should fault in the thread that has it.
RUKH_INLINE inline void turn_to(Slot& slot, SumKind kind, const char* address) {
  with_type(kind, [&]<class T>(T) __attribute__((always_inline)) {
    if (std::is_floating_point_v<T>) close_window<T>(slot, kind);
    leave_address<T>(slot, kind);
  });
  static_cast<void>(*static_cast<const volatile char*>(address));
  slot.address = reinterpret_cast<u64>(address);
}

template <class T>
[[gnu::noinline]] void note_misses(Slot& slot, SumKind kind, u64 lowest, u64 highest, u32 count) {
  constexpr bool kHasBins = std::is_floating_point_v<T>;
  constexpr u64 kWidest = sizeof slot.room / (kHasBins ? sizeof(Bins<T>) / Bins<T>::kCovers : 1);
  // A window would be of no use to updates that only ever move on.
  if (lowest <= slot.highest && highest >= slot.lowest) slot.misses += count;
  slot.lowest = std::min(slot.lowest, lowest);
  slot.highest = std::max(slot.highest, highest);
  const u64 start = slot.lowest & -kWindowUnit;
  const u64 bytes = round_up(slot.highest + 1 - start, kWindowUnit);
  if (bytes > kWidest) {
    slot.lowest = lowest;
    slot.highest = highest;
    slot.misses = 0;
  } else if (slot.misses * (kHasBins ? sizeof(T) : kBytesPerMiss) >= bytes) {
    close_window<T>(slot, kind);
    slot.window = {start, bytes, slot.room};
    if constexpr (kHasBins) {
      for (u64 offset = 0; offset < bytes; offset += Bins<T>::kCovers)
        std::ranges::fill(bins_at<T>(slot, offset).counts, 0);
    } else {
      __builtin_memset(slot.room, 0, bytes);
    }
  }
}

RUKH_INLINE inline SumKind kind_in(u32 handle) { return static_cast<SumKind>(handle / kMostSlots); }
RUKH_INLINE inline Slot& slot_in(const Strand* strand, u32 handle) { return slot_of(*strand, handle % kMostSlots); }

}  // namespace

extern "C" {

RUKH_INLINE void __rukh_cpu_empty_slot(Slot* slot, SumKind kind) {
  with_type(kind, [&]<class T>(T) __attribute__((always_inline)) {
    leave_address<T>(*slot, kind);
    close_window<T>(*slot, kind);
  });
}

/// For the sums that can only wait in a launch which is apart.
RUKH_INLINE bool __rukh_cpu_may_defer(const Strand* strand) { return strand->context->apart != 0; }

/// 64 bytes of integers, all of which will be added to the address.
RUKH_INLINE void* __rukh_cpu_defer_to_tally(const Strand* strand, u32 handle, const char* address) {
  Slot& slot = slot_in(strand, handle);
  if (slot.address != reinterpret_cast<u64>(address)) [[unlikely]]
    turn_to(slot, kind_in(handle), address);
  return slot.tally;
}

/// Room for `count` floats that will be added to the address. To keep their order, a slot has this log or a window.
RUKH_INLINE void* __rukh_cpu_defer_to_log(const Strand* strand, u32 handle, const char* address, u32 count) {
  Slot& slot = slot_in(strand, handle);
  if (slot.address != reinterpret_cast<u64>(address) || slot.logged + count > kLongestLog) [[unlikely]]
    turn_to(slot, kind_in(handle), address);
  slot.logged += count;
  return slot.room + (slot.logged - count) * (kind_in(handle) == SumKind::float32 ? sizeof(float) : sizeof(double));
}

RUKH_INLINE const Window* __rukh_cpu_deferred_window(const Strand* strand, u32 handle) {
  Slot& slot = slot_in(strand, handle);
  with_type(kind_in(handle), [&]<class T>(T) __attribute__((always_inline)) {
    if (std::is_floating_point_v<T> && slot.address != kNoAddress) leave_address<T>(slot, kind_in(handle));
  });
  return &slot.window;
}

/// For each of the lanes, a float that will be added at an offset in the window.
RUKH_INLINE void __rukh_cpu_defer_to_bins(const Strand* strand, u32 handle, const u32* offsets, const void* floats,
                                          u64 lanes) {
  Slot& slot = slot_in(strand, handle);
  kind_in(handle) == SumKind::float32 ? append_to_bins(slot, offsets, static_cast<const float*>(floats), lanes)
                                      : append_to_bins(slot, offsets, static_cast<const double*>(floats), lanes);
}

/// That many updates, between these addresses, went straight to memory. The window moves or grows if that pays.
RUKH_INLINE void __rukh_cpu_miss_window(const Strand* strand, u32 handle, u64 lowest, u64 highest, u32 count) {
  with_type(kind_in(handle), [&]<class T>(T) __attribute__((always_inline)) {
    note_misses<T>(slot_in(strand, handle), kind_in(handle), lowest, highest, count);
  });
}
}

}  // namespace rukh::schedule
