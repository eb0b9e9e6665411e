// The wave compiler: turns the code of one thread into code for a strand of consecutive threads, one to a SIMD lane.
//
// For each kernel and layout it prepares a copy of the scalar code (prepare.cpp, private_arrays.cpp), finds how each
// value differs between lanes and how lanes part and join (shapes.cpp), writes the vector code (vectorise.cpp), and
// cuts that at its barriers (regions.cpp). Every instruction has a vector form or falls back to a loop over the
// active lanes, so no kernel is refused.
#pragma once

#include "abi/image.hpp"
#include "compiler/cpu/body.hpp"

namespace rukh::compiler {

/// Which threads share a strand.
struct WaveLayout {
  unsigned width;  ///< the wave size if the kernel could tell, and else whatever suits the instruction set
  /// A strand has parts of this many lanes, each with scalar values and addresses of its own. So a wave that covers
  /// several rows of a block still reads each row with one plain load.
  unsigned part;
  unsigned wave_size;
  /// The part's width divides blockDim.x, and every strand is full. Then a part's x counts up from a multiple of that
  /// width, and its y and z are uniform. Otherwise parts run on through the rows, and the block's last strand may be
  /// partly empty.
  bool in_rows;
  image::Isa isa;

  unsigned parts() const { return width / part; }
};

/// Adds vector code for the kernel and its callees, and returns the ways to run it.
SmallVector<Body, 2> form_waves(Function& kernel, image::Isa isa, const Target& target);

/// Inlines the functions that lead to a barrier, where that is possible and does not blow up the code.
void inline_barriers(Module& module);

/// Rewrites scalar code into the forms that the vectoriser expects.
void prepare_for_waves(Function& function, const WaveLayout& layout);

/// Marks an alloca in which a vector access at one index stays within bounds, whichever lanes are active.
inline constexpr StringLiteral kInterleaved = "rukh.interleaved";

/// A copy or fill of up to this size becomes one load and one store.
inline constexpr uint64_t kMostUnrolledBytes = 64;

/// Replaces each alloca by one that holds the variable of every lane.
void widen_private_arrays(Function& function, unsigned width);

/// Makes the strands of a block take turns in loops that stride over the block or the grid.
void interleave_strided_loops(Function& kernel, const WaveLayout& layout);

/// Marks a function that stays scalar, and is called for each active lane.
inline constexpr StringLiteral kForEachLane = "rukh-for-each-lane";

/// Makes such a function of each loop in which lanes walk rows of different lengths, and compute little.
void outline_ragged_loops(Function& function, const WaveLayout& layout, uint64_t uniform_arguments);

/// The vector form of a kernel that takes no arguments.
Function* vectorise_kernel(Function& kernel, const WaveLayout& layout);

/// Turns a vector kernel into a function that runs from one barrier to the next. Requires that no callee has one.
void cut_into_regions(Function& kernel, Body& body);

/// Whether all strands of a block reach the same barriers, and which values are then the same in all of them.
struct BlockUniformity {
  bool together = true;
  DenseSet<const Value*> differing;
};
BlockUniformity find_block_uniformity(Function& kernel);

/// Just before code generation: keeps masks in full-width vector registers where there are no mask registers.
void widen_masks(Function& function);

}  // namespace rukh::compiler
