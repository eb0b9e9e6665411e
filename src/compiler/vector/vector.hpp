// The vectoriser: turns the code of one thread into code for a strand of neighbouring threads, one to a SIMD lane.
//
// layouts.cpp chooses which threads share a strand. For a kernel and such a layout, the vectoriser prepares a copy of
// the scalar code (prepare.cpp), finds how each value differs between lanes and how lanes part and join (shapes.cpp),
// and writes the vector code (vectorise.cpp). Every instruction has a vector form or falls back to a loop over the
// active lanes, so no kernel is refused.
//
// The result still calls primitives, now once for the strand. Among them is `take_turns`, where the other strands of
// the block should catch up, those at the turn of the least rank first. Running the strands is left to the back end.
#pragma once

#include "compiler/support/ir.hpp"
#include "compiler/vector/machine.hpp"

namespace rukh::compiler {

/// How much speed is given up to keep the code short.
enum class Brevity {
  none,
  calls,      ///< gathers and scatters are calls, and no code has several versions
  no_guards,  ///< also, it is left to those calls to test whether an access is consecutive
};

/// Whether it is one of the functions that such code calls.
inline bool is_brief_access(const Function& function) {
  return function.getName().starts_with("rukh.gather.") || function.getName().starts_with("rukh.scatter.");
}

inline constexpr unsigned kAnyLength = ~0U;

/// Which threads share a strand.
struct StrandLayout {
  unsigned width = 1;  ///< the wave size if the kernel could tell, and else whatever suits the machine
  /// A strand has parts of this many lanes, each with scalar values and addresses of its own. So a wave that covers
  /// several rows of a block still reads each row with one plain load.
  unsigned part = 1;
  unsigned wave_size = 32;
  /// No part leaves its row. Its x counts up from a multiple of its width, and its y and z are uniform. Otherwise parts
  /// run on through the rows, and the block's last strand may be partly empty.
  bool in_rows = true;
  const Machine* machine = nullptr;
  Brevity brevity = Brevity::none;
  /// The whole strand stays in its row. Only the values that the kernel itself cuts into shorter rows then have parts.
  bool in_one_row = false;

  /// A strand holds consecutive threads of one block, and thread_index counts them. A kernel that cannot tell may have
  /// its threads dealt out in other ways. Its thread_index is then only a multiple of the width, plus the lane.
  bool in_order = true;
  /// Rows have any length, so the last strand of each may be partly empty.
  bool padded = false;
  /// A padded kernel then starts with all lanes and a bounds test of its own, behind which full strands need no mask.
  bool tests_row_end = false;
  /// It is padded although it is the faster body.
  bool padded_by_choice = false;
  /// The axis of the block that takes the place of x. If strands are in order, blockDim.x is 1.
  unsigned axis = 0;
  /// The blockDim.x with which a row may run on through the blocks to its right: 0 for none, or kAnyLength.
  unsigned joins = 0;
  /// The kernel streams through memory, so a row of many blocks should run before the next row of any.
  bool by_rows = false;
  /// Each row runs through the whole grid, and strands start at its multiples of the width. The kernel has no use for
  /// blockIdx.x, and gets a column of the grid for threadIdx.x. It is padded, and tests for the row's end.
  bool whole_rows = false;
  /// The axis of the grid that then takes the place of x: `axis`, or x itself.
  unsigned grid_axis = 0;
  // Whole rows may be cut into spans; see spans.cpp.
  bool strided = false;
  bool divided = false;
  unsigned shortest_span = 0;  ///< with which a divided body is still the better one

  /// The block is one row, and has just this strand.
  bool alone = false;

  unsigned parts() const { return width / part; }
  bool is_wave() const { return width == wave_size && in_order; }
  /// Whether each lane of each strand has a thread.
  bool is_full() const { return in_rows && !padded; }
  bool has_spans() const { return strided || divided; }
  /// Whether it is the layout that most launches get.
  bool is_usual() const { return is_full() || whole_rows; }
  /// Of such a one, whether the kernel needs no other. A launch has fewer than 2^32 threads along x.
  bool runs_any_launch() const { return whole_rows && joins == kAnyLength && axis == 0 && !has_spans(); }
};

/// The fastest layout for the blocks whose rows it divides, and one for all other blocks.
StrandLayout layout_in_rows(Function& kernel, const Machine& machine, unsigned wave_size);
StrandLayout layout_for_any_block(Function& kernel, const Machine& machine, unsigned wave_size);

/// What the layout's `joins` may be, as far as the kernel's arithmetic goes.
unsigned joinable_length(Function& kernel, const StrandLayout& layout);

/// A kernel's rows are cut at the multiples of up to this many numbers.
inline constexpr unsigned kMostDivisors = 4;
/// Shorter spans would leave a light kernel's strands too empty.
inline constexpr unsigned kShortestSpan = 16;

/// Finds whether a layout in whole rows can be strided, and divided.
void choose_spans(Function& kernel, StrandLayout& layout);

/// Adds a function that writes the bound of the kernel's loop, and then its divisors, to an array of 64-bit words.
Function* define_span_limits(Function& kernel, const StrandLayout& layout);

/// Rewrites the kernel to run within one span.
void use_spans(Function& kernel, const StrandLayout& layout);

/// A faster layout than layout_in_rows would otherwise choose, if the kernel's shared arrays show that its blocks have
/// no more than a wave.
std::optional<StrandLayout> layout_for_lone_strand(Function& kernel, const Machine& machine, unsigned wave_size);

/// Whether nothing but global memory ties a block's waves together.
bool has_loose_waves(Function& kernel);

/// Whether it has no poll, and no barrier in a callee. Only then can a back end let its strands take turns.
bool waits_only_at_own_barriers(Function& kernel);

/// Adds the vector forms of a kernel that takes no arguments and of its callees, and returns the kernel's.
Function* vectorise_kernel(Function& kernel, const StrandLayout& layout);

/// In vector code, takes what a load from shared memory would find from the store before it.
void forward_shared_stores(Function& function);

/// On an atomic sum that need not reach memory yet. Its operand is the handle that deferred_updates.cpp passes on.
inline constexpr StringLiteral kDeferred = "rukh.deferred";
/// On such a sum, if it depends on the launch, which the primitive may_defer tells.
inline constexpr StringLiteral kDeferredIfApart = "rukh.deferred_if_apart";
inline ConstantInt* deferred_handle(const Instruction& sum) {
  const MDNode* mark = sum.hasMetadataOtherThanDebugLoc() ? sum.getMetadata(kDeferred) : nullptr;
  return mark ? mdconst::extract<ConstantInt>(mark->getOperand(0)) : nullptr;
}

/// A copy or fill of up to this size becomes one load and one store.
inline constexpr uint64_t kMostUnrolledBytes = 64;

/// A strand moves records of up to this many elements with wide instructions and shuffles.
inline constexpr int64_t kMostFields = 8;
/// And longer ones, if the kernel moves all their elements.
inline constexpr int64_t kLongestRecord = 16;
/// It gathers records of up to this size with one load for each lane.
inline constexpr int64_t kMostGatheredBytes = 16;

/// Takes the place of phis whose values are all computed alike.
void merge_twin_values(Module& module);

/// Whether the second store begins where the first ends.
bool are_neighbours(StoreInst& first, StoreInst& second);

/// Copies the code for a thread's items, for when all pass their tests. It must come before merge_stores.
void test_items_at_once(Module& module);

/// Makes one store of those to the fields of a record. It must come before mark_exchanges.
void merge_stores(Module& module);

// The steps that it takes on the copy of each function, before it writes vector code.

/// Rewrites scalar code into the forms that the vectoriser expects, with the next four among others.
void prepare_to_vectorise(Function& function, const StrandLayout& layout);

/// Exchanges x with the layout's axis.
void turn_axes(Function& function, const StrandLayout& layout);

/// Makes the sums of blockIdx.x and threadIdx.x hold for a row that runs on through other blocks.
void prepare_to_join(Function& kernel, const StrandLayout& layout);

/// Behind a test for one threadIdx.x, computes addresses from that number.
void use_known_columns(Function& function);

/// Makes marks of the barriers of a strand that is alone.
void prepare_lone_strand(Function& function, const StrandLayout& layout);

/// Replaces each alloca by one that holds the variable of every lane.
void widen_private_arrays(Function& function, const StrandLayout& layout);

/// Whether it points into a variable of which each lane has its own.
bool is_private(const Value* pointer);

/// Marks such an alloca if a vector access at one index stays within its bounds, whichever lanes are active.
inline constexpr StringLiteral kInterleaved = "rukh.interleaved";

/// Unrolls the loops over the steps of a reduction within a wave.
void unroll_wave_loops(Function& function, const StrandLayout& layout);

/// Makes a select of a branch around a store to the lane's own place in shared memory.
void flatten_shared_updates(Function& function, const StrandLayout& layout, uint64_t uniform_arguments);

/// Makes the strands of a block take turns in loops that stride over the block or the grid.
void interleave_strided_loops(Function& kernel, const StrandLayout& layout);

/// Marks a function that stays scalar, and is called for each active lane.
inline constexpr StringLiteral kForEachLane = "rukh-for-each-lane";

/// Marks such a function if it has a loop whose rounds could run side by side.
inline constexpr StringLiteral kParallelRounds = "rukh-parallel-rounds";

/// Makes such a function of each loop that would be slower as vector code.
void outline_serial_loops(Function& function, const StrandLayout& layout, uint64_t uniform_arguments);

/// Makes one load of those from the fields of a record.
void merge_loads(Function& function, const StrandLayout& layout, uint64_t uniform_arguments);

/// That of the addresses of two loads or stores, in bytes, if it is constant.
std::optional<int64_t> distance_between(Instruction& from, Instruction& to);

/// Makes one load of neighbouring items that each lane reads far from the others', in straight code or in a loop.
void merge_runs(Function& function, const StrandLayout& layout, uint64_t uniform_arguments);

/// Extends the terms of an index to 64 bits, rather than their sum, where that spares a test at run time.
void widen_indices(Function& function, const StrandLayout& layout, uint64_t uniform_arguments);

/// Gives the code behind each bounds test a copy that needs no mask. Requires that strands start full.
void copy_guarded_code(Function& kernel, const StrandLayout& layout);

/// Gives straight code with several guarded addresses a copy that needs no guards. Requires the same.
void test_guards_at_once(Function& kernel, const StrandLayout& layout);

/// Turns loads and stores of words that only carry smaller values into those of records. Requires the same.
void unpack_words(Function& kernel, const StrandLayout& layout);

// The functions with which those steps ask about the strand. The answers are uniform, and may be false when in doubt.
inline constexpr StringLiteral kLanesAgree = "rukh.ask.lanes_agree";     ///< that the first argument equals the second
inline constexpr StringLiteral kIsLinear = "rukh.ask.is_linear";         ///< of a guarded pointer
inline constexpr StringLiteral kFewLanes = "rukh.ask.few_lanes";         ///< that no more than the argument are active
inline constexpr StringLiteral kSlicesApart = "rukh.ask.slices_apart.";  ///< see slices.cpp
inline bool is_question(const Instruction& call) {
  return callee(call) && callee(call)->getName().starts_with("rukh.ask.");
}

/// Marks a getelementptr that runs only where its guarded operand has been found linear.
inline constexpr StringLiteral kKnownLinear = "rukh.known_linear";

}  // namespace rukh::compiler
