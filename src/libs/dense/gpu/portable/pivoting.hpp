// The search for a pivot among rows that stay where they are. Each row carries the position that LAPACK's swaps would
// have given it by now, and is written there at the end.
#pragma once

#include "libs/dense/gpu/portable/arithmetic.hpp"

namespace rukh::linalg::gpu {
namespace {

/// A row's bid to be the pivot. The greatest size wins, and of equal sizes the first position. A size is its size_key
/// and the bits that follow. A key of zero is no bid.
struct alignas(16) Bid {
  unsigned high = 0, low = 0;
  int position = 0;
  int tag = 0;  ///< for the bidder's own use

  RUKH_DEVICE bool beats(const Bid& other) const {
    const std::uint64_t mine = std::uint64_t{high} << 32 | low, theirs = std::uint64_t{other.high} << 32 | other.low;
    return (mine > theirs) | ((mine == theirs) & (position < other.position));
  }
};

/// The bid of the row at `position`, whose entry in column `step` is x. Without pivoting only one row may bid.
template <class T>
RUKH_DEVICE Bid bid_of(T x, int position, int step, bool pivoting, int tag = 0) {
  const bool eligible = (position == step) | (pivoting & (position > step));
  unsigned low = 0;
  if constexpr (sizeof(Real<T>) == 8) low = __builtin_bit_cast(std::uint64_t, kIsComplex<T> ? abs1(x) : real(x));
  return {eligible ? size_key(x) : 0, low, position, tag};
}

/// The best bid of a thread's rows, tagged with the row's index.
template <class T, int kHeight, int kWidth>
RUKH_DEVICE Bid best_bid(const T (&rows)[kHeight][kWidth], const int (&positions)[kHeight], int column, int step,
                         bool pivoting) {
  Bid best = bid_of(rows[0][column], positions[0], step, pivoting);
#pragma unroll
  for (int r = 1; r < kHeight; ++r) {
    const Bid bid = bid_of(rows[r][column], positions[r], step, pivoting, r);
    const bool better = bid.beats(best);
    best = {better ? bid.high : best.high, better ? bid.low : best.low, better ? bid.position : best.position,
            better ? r : best.tag};
  }
  return best;
}

/// rows[r][column], for an r that is known only at run time.
template <class T, int kHeight, int kWidth>
RUKH_DEVICE T entry_of(const T (&rows)[kHeight][kWidth], int r, int column) {
  T entry = rows[0][column];
#pragma unroll
  for (int other = 1; other < kHeight; ++other) {
    const T candidate = rows[other][column];
    entry = r == other ? candidate : entry;
  }
  return entry;
}

/// Whether the caller has the best bid of those in its group of kLanes whose high words lead.
template <int kLanes>
RUKH_DEVICE bool wins_tie(const Bid& bid, bool leads) {
  leads &= bid.low == group_max<kLanes>(leads ? bid.low : 0);
  const unsigned earliness = ~static_cast<unsigned>(bid.position);
  return leads & (earliness == group_max<kLanes>(leads ? earliness : 0));
}

/// The lane of the warp with the best bid, as a mask: lane 0 if none bids. The high words nearly always decide.
RUKH_DEVICE unsigned winner_mask(const Bid& bid) {
  const unsigned highest = group_max<32>(bid.high);
  const unsigned leaders = ballot(bid.high == highest);
  if ((leaders & (leaders - 1)) == 0) [[likely]]
    return leaders;
  return highest == 0 ? 1 : ballot(wins_tie<32>(bid, bid.high == highest));
}

RUKH_DEVICE int winning_lane(const Bid& bid) { return 31 - __builtin_clz(winner_mask(bid)); }

/// Where the row at `position` is once rows `step` and `pivot` have been swapped.
RUKH_DEVICE int after_swap(int position, int step, int pivot) {
  return position == pivot ? step : position == step ? pivot : position;
}

/// Divides by each pivot in turn, but not by zero, and remembers the first zero.
class Breakdown {
 public:
  template <class T>
  RUKH_DEVICE Divisor<T> divisor(T pivot, int step) {
    const bool zero = pivot == T(0);
    if (zero && step_ < 0) step_ = step;
    const Divisor<T> divisor = Divisor<T>::of(pivot);
    return {zero ? T(0x1p-64) : divisor.reciprocal, divisor.scale};  // which undoes the scale of a zero
  }

  /// Tells all kLanes lanes of a group the first zero that any of them has met.
  template <int kLanes>
  RUKH_DEVICE void gather() {
    step_ = ~group_max<kLanes>(~static_cast<unsigned>(step_));
  }

  /// One thread calls this for each problem.
  template <class T>
  RUKH_DEVICE void report(const Factorisation<T>& job, Index problem) const {
    if (job.clear_infos) job.infos.clear(problem);
    if (step_ >= 0) job.infos.report(problem, step_);
  }

 private:
  int step_ = -1;
};

}  // namespace
}  // namespace rukh::linalg::gpu
