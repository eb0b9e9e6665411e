// How a kernel's accesses move from one thread to the next, along each axis of the block.
//
// It is a guess, from which layouts.cpp chooses the axis of a strand and the order of the rows. No result depends on
// it.
#pragma once

#include "compiler/support/primitives.hpp"

namespace rukh::compiler {

/// Each number counts accesses, and those in loops for more.
struct Traffic {
  struct Axis {
    uint64_t near = 0;  ///< the next thread's address is close by
    uint64_t far = 0;   ///< it is anywhere else, but not the same
  };

  std::array<Axis, 3> along;
  uint64_t streamed = 0;  ///< near along x, another in each row of the block, and in no loop of the thread's own
  /// Some are indexed by the thread's number in its block. That suits any axis, so they are not counted.
  bool has_flat = false;
  bool in_loops = false;     ///< some are in a loop of the thread's own
  bool stores_by_y = false;  ///< all the threads of a row would store to one address
};

Traffic survey_traffic(Function& kernel);

/// Whether the value is that primitive's, in 32 bits or in more.
inline bool is_value_of(const Value* value, Primitive primitive) {
  if (isa<ZExtInst>(value)) value = cast<ZExtInst>(value)->getOperand(0);
  return isa<CallInst>(value) && primitive_of(*cast<CallInst>(value)) == primitive;
}

/// What an access in that many loops counts for.
inline uint64_t weight_at_depth(unsigned loops) { return uint64_t{1} << 2 * std::min(loops, 4U); }

}  // namespace rukh::compiler
