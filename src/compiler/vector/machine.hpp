// What the vectoriser knows of the machine that will run its code. Each back end describes its own.
//
// It takes for granted that no other strand touches a block's shared memory while one runs, and that shared memory can
// be read and written back up to kSharedReach beyond its ends.
#pragma once

#include <llvm/IR/Intrinsics.h>

namespace rukh::compiler {

/// In bytes.
inline constexpr int kSharedReach = 4096;

struct Machine {
  // Widths, in lanes.
  unsigned narrowest;  ///< of a strand, or of a part of one
  unsigned widest;     ///< of a strand that need not be a whole wave

  /// The widest strand has two registers for each word.
  unsigned register_bits() const { return widest / 2 * 32; }

  // The sizes of element, in bytes and or-ed together, for which there are instructions.
  unsigned masked_sizes = 0;    ///< to load and store consecutive elements under a mask
  unsigned gathered_sizes = 0;  ///< to gather them
  /// Whether a gather is also faster than a load for each lane, where no lane need be left out.
  bool fast_gathers = false;

  /// Takes a vector of `permuted_lanes` words and one of indices, whose upper bits it ignores. Without it, a shuffle
  /// goes through memory.
  llvm::Intrinsic::ID permute = llvm::Intrinsic::not_intrinsic;
  unsigned permuted_lanes = 0;
};

}  // namespace rukh::compiler
