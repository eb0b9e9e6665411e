// The memory in which a worker gathers atomic sums that nothing looks at before its run of blocks ends. Each group of
// them has a slot; cpu/deferred_sums.cpp chooses them.
#pragma once

#include "compiler/devicelib/cpu/strand.hpp"

namespace rukh::schedule {

/// The bytes for which a slot takes scattered updates. Integers are summed in cells that mirror them. Vector code reads
/// all three words.
struct Window {
  u64 start;
  u64 bytes;
  char* cells;
};

inline constexpr u64 kNoAddress = ~u64{0};

struct alignas(64) Slot {
  char tally[64];  ///< integers for `address`, whose sum is still to be added
  u64 address;
  u32 logged;  ///< how many floats for `address` wait in `room`, in their order
  Window window;
  // Where the updates went that have lately missed the window.
  u64 lowest;
  u64 highest;
  u64 misses;
  alignas(64) char room[kDeferredBytes - 128];
};
static_assert(sizeof(Slot) == kDeferredBytes);

/// Adds all that the slot holds to memory.
extern "C" void __rukh_cpu_empty_slot(Slot* slot, SumKind kind);

/// The slots follow the private memory, after a gap that keeps them from a kernel which overruns its shared memory.
RUKH_INLINE inline Slot& slot_of(const Strand& strand, u32 number) {
  return reinterpret_cast<Slot*>(__builtin_align_down(strand.private_end, alignof(Slot)))[number + 1];
}

/// A scheduler holds one while it runs blocks. With its loops unrolled, an image has code only for the kinds it uses.
class DeferredSums {
 public:
  RUKH_INLINE DeferredSums(const Strand& strand, const Plan& plan) : slots_(&slot_of(strand, 0)), plan_(plan) {
    for (u32 i = 0; i < plan.slots; ++i) {
      __builtin_memset(&slots_[i], 0, __builtin_offsetof(Slot, room));
      slots_[i].address = slots_[i].lowest = kNoAddress;
    }
  }
  DeferredSums(const DeferredSums&) = delete;
  RUKH_INLINE ~DeferredSums() {
#pragma unroll
    for (u32 i = 0; i < kMostSlots; ++i) {
      if (i < plan_.slots) __rukh_cpu_empty_slot(&slots_[i], plan_.sum_kinds[i]);
    }
  }

 private:
  Slot* slots_;
  const Plan& plan_;
};

}  // namespace rukh::schedule
