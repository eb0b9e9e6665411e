// What AMD's hardware gives a program that LLVM, which sees one thread, knows nothing of. Both back ends use it.
//
// A wave finishes each access, in all its lanes, before it starts the next. And every wave that has started gets its
// turns, so one may wait for another. AMD's compiler optimises each thread as if it were alone, and these promises hold
// for the code that results. So the places where they matter are found after the same optimisation here.
#pragma once

#include "compiler/support/control_flow.hpp"
#include "compiler/support/interface.hpp"

namespace rukh::compiler {

/// How a back end runs the lanes of a wave between two marks.
enum class LaneOrder {
  any,
  /// Together, until a divergent branch parts them. Its compiler may reorder accesses that differ within one thread.
  together,
};

// Each pass is described in its own file. Before optimisation:
void add_anchors(Module& module);

// After it:
void loop_tail_calls(Module& module);
void remove_anchors(Module& module);
void wrap_shared_addresses(Module& module, bool optimised);
void split_copies(Module& module, uint64_t least_bytes);
void flatten_blocks(Module& module, Interface& interface);
void copy_apart_kernels(Module& module, Interface& interface);
void mark_exchanges(Module& module, LaneOrder order);

class Footprints;

/// The accesses that need a mark. `bases` is null if lanes run in any order. Makes the function reducible.
SmallVector<Instruction*> find_exchanges(Function& function, Footprints& footprints, Footprints* bases = nullptr);

/// Gives kApart to the accesses that need no mark in a launch that is apart, and returns the words of the
/// image::Spacing that says which launches are. Returns none if it cannot tell.
std::vector<uint32_t> tag_apart_accesses(Function& kernel, Footprints& footprints);

inline std::string apart_name(StringRef kernel) { return kernel.str() + ".apart"; }

/// A loop that may be waiting for another thread, or for the host.
struct Wait {
  const Loop& loop;
  bool likely;                              ///< it looks like one; otherwise it only cannot be ruled out
  SmallVector<const Instruction*> watched;  ///< the reads that decide when it ends
};

/// Makes the functions that have loops reducible. `visit` must not change the blocks.
void for_each_wait(Module& module, function_ref<void(const Wait&)> visit);

/// A volatile access to memory that other threads may see.
bool is_volatile_access(const Instruction& instruction);

/// A fence that the program asked for, and not part of a barrier.
bool is_own_fence(const Instruction& instruction);

/// Whether it is there to see, or to let the thread see, what changes with time or with another thread's progress.
bool observes_others(const Instruction& instruction);

}  // namespace rukh::compiler
