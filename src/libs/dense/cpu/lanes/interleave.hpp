// Moves a group of matrices into the lanes of vectors, and back.
#pragma once

#include "libs/dense/cpu/lanes.hpp"
#include "libs/dense/cpu/scratch.hpp"
#include "libs/dense/cpu/simd/move.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

/// The same element of every matrix. Comparisons give masks of integers, which `?:` takes lane by lane.
template <class R>
using Lanes = R __attribute__((ext_vector_type(kLanes<R>)));
template <class R>
using LaneMask = decltype(Lanes<R>() < Lanes<R>());

/// Where a run of elements starts in each lane's matrix.
template <class R>
struct Starts {
  R* of[kLanes<R>];

  /// Spare lanes repeat the last matrix.
  HWY_INLINE Starts(Matrices<R> a, const LaneGroup& group) {
    for (int lane = 0; lane < kLanes<R>; ++lane)
      of[lane] = a.start[group.first + std::min<Index>(lane, group.count - 1)];
  }

  HWY_NOINLINE void gather(Index offset, Index size, Lanes<R>* to) const {
    R* runs[kLanes<R>];
    RUKH_UNROLL for (int lane = 0; lane < kLanes<R>; ++lane) runs[lane] = of[lane] + offset;
    transpose<R>(kLanes<R>, size, &runs[0], Runs<R>{reinterpret_cast<R*>(to), kLanes<R>});
  }

  /// Stores nothing in the matrices that have a bit in `skipped`.
  HWY_NOINLINE void scatter(Index offset, Index size, Lanes<R>* from, unsigned skipped) const {
    R nowhere[2 * kMostLaneOrder];
    R* runs[kLanes<R>];
    RUKH_UNROLL for (int lane = 0; lane < kLanes<R>; ++lane) runs[lane] =
        skipped >> lane & 1 ? nowhere : of[lane] + offset;
    transpose<R>(size, kLanes<R>, Runs<R>{reinterpret_cast<R*>(from), kLanes<R>}, &runs[0]);
  }
};

/// A bit for each lane of the mask that is set.
template <class Mask>
HWY_INLINE unsigned bits_of(Mask mask) {
  unsigned bits = 0;
  RUKH_UNROLL for (unsigned lane = 0; lane < __builtin_vectorelements(Mask); ++lane) bits |= mask[lane] & 1U << lane;
  return bits;
}

/// The bits of the lanes that hold a problem.
HWY_INLINE unsigned bits_of(const LaneGroup& group) { return (1U << group.count) - 1; }

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
