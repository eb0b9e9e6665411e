// What the compiler tells the schedulers that it links into CPU code. Both ship together, so this may change freely.
#pragma once

#include <cstdint>

namespace rukh::schedule {

/// The handle of a deferred sum is its kind times kMostSlots, plus its slot. The size leaves room for 65,536 bins.
enum class SumKind : std::uint32_t { add32, add64, xor32, xor64, float32, float64 };
inline constexpr std::uint32_t kMostSlots = 8;
inline constexpr std::uint32_t kDeferredBytes = (256 << 10) + 448;

/// A strand is what the CPU runs at a time: one thread as scalar code, or `width` consecutive threads as vector code.
struct Plan {
  std::uint32_t width;
  std::uint32_t part;  ///< the threads of a strand that lie in one row of the block
  std::uint32_t wave_size;
  std::uint32_t in_rows;  ///< each strand needs the x, y and z of its first thread
  // These are those of the vectoriser's StrandLayout.
  std::uint32_t in_order;
  std::uint32_t padded;
  std::uint32_t axis;
  std::uint32_t joins;
  std::uint32_t by_rows;
  std::uint32_t whole_rows;
  std::uint32_t grid_axis;
  std::uint32_t alone;
  std::uint32_t strided;
  std::uint32_t shortest_span;  ///< 0 unless it is divided

  std::uint32_t sliceable;         ///< see image::kSliceable
  std::uint32_t shared_bytes;      ///< where dynamic shared memory starts
  std::uint32_t shared_alignment;  ///< the greatest that a variable asks for, or 0
  std::uint32_t frame_bytes;       ///< what a strand keeps from one region to the next
  std::uint32_t stack_bytes;       ///< a bound on a strand's stack, without recursion
  std::uint32_t recursive;
  std::uint32_t side_stacks;
  std::uint32_t carried;  ///< how many of the carried words are in use
  std::uint32_t polls;    ///< a region may end with kPolling
  std::uint32_t slots;    ///< for deferred sums
  SumKind sum_kinds[kMostSlots];
};

/// In Plan::joins: whatever blockDim.x is.
inline constexpr std::uint32_t kAnyLength = ~0U;

inline constexpr std::uint32_t kMostDivisors = 4;

/// How one launch is cut into the spans of vector/spans.cpp.
struct Spans {
  std::uint64_t end;     ///< of the last round
  std::uint64_t period;  ///< a span starts at each multiple of this, unless it is 0
};

/// Strands that stay together hand values that they all have to the next region in this many words.
inline constexpr std::uint32_t kCarriedWords = 8;

/// Shared memory may be touched this far outside its bounds, so that its vector accesses need no mask.
inline constexpr std::uint32_t kSharedPadding = 4096;

/// What the lanes that meet do together. At a `line` of the source, they meet only for the sake of a debugger.
enum class Meeting : std::uint32_t { nothing, ballot, shuffle, barrier, line };

// A region returns the number of the region where its strand resumes, with one of these flags or none.
inline constexpr std::uint32_t kPolling = 1U << 29;
inline constexpr std::uint32_t kAtBarrier = 1U << 30;
inline constexpr std::uint32_t kFinished = 1U << 31;
/// Strands that stay together may add this: the region has nothing to do for the rest of the row.
inline constexpr std::uint32_t kRestIdle = 1U << 28;

}  // namespace rukh::schedule
