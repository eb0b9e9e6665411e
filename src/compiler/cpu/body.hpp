// A kernel's entry: the image::Run function that picks one of its bodies and hands it to a scheduler.
#pragma once

#include <string>

#include "compiler/devicelib/cpu/plan.hpp"
#include "compiler/support/ir.hpp"
#include "compiler/support/target.hpp"

namespace rukh::compiler {

enum class Form {
  straight,  ///< each strand runs to its end
  regions,   ///< cut at its barriers; the function takes a region's number and returns where to resume
  fibers,    ///< each strand has a stack
};

/// One way to run a kernel.
struct Body {
  std::string function;
  Form form = Form::straight;
  schedule::Plan plan{};
  unsigned regions = 0;
  bool loop_per_region = false;  ///< rather than one loop that chooses the region for each strand
  bool together = false;         ///< all strands go through the same regions
};

struct Entry {
  std::string name;
  /// The last runs any block. One before it runs only blocks of whole strands, whose rows are a multiple of a part.
  SmallVector<Body, 2> bodies;
};

/// Describes `function`, which is a kernel as scalar or vector code, as a straight body or one on fibers.
Body plan_body(Function& function, unsigned width, const Target& target);

/// Defines the entries and links the schedulers. Requires bind_strand.
void define_entries(Module& module, ArrayRef<Entry> entries, const Target& target);

}  // namespace rukh::compiler
