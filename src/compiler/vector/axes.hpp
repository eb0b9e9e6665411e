// How a kernel's accesses move from one thread to the next, along each axis of the block.
//
// It is a guess, from which layouts.cpp chooses the axis of a strand and the order of the rows. No result depends on
// it.
#pragma once

#include "compiler/support/ir.hpp"

namespace rukh::compiler {

/// Each member counts accesses, and those in loops for more.
struct Traffic {
  struct Axis {
    uint64_t near = 0;  ///< the next thread's address is close by
    uint64_t far = 0;   ///< it is anywhere else, but not the same
  };

  std::array<Axis, 3> along;
  uint64_t flat = 0;      ///< indexed by the thread's number in the block, which suits any axis
  uint64_t streamed = 0;  ///< near along x, and in each row of the block another
};

Traffic survey_traffic(Function& kernel);

/// What an access in that many loops counts for.
inline uint64_t weight_at_depth(unsigned loops) { return uint64_t{1} << 2 * std::min(loops, 4U); }

}  // namespace rukh::compiler
