// A body is one way to run a kernel on the CPU. The kernel's entry picks one for each launch, and hands it to a
// scheduler.
#pragma once

#include <string>
#include <vector>

#include "compiler/devicelib/cpu/plan.hpp"
#include "compiler/vector/vector.hpp"

namespace rukh::compiler {

enum class Form {
  straight,  ///< each strand runs to its end
  regions,   ///< cut at its barriers; the function takes a region's number and returns where to resume
  fibers,    ///< each strand has a stack
};

struct Body {
  std::string kernel;             ///< or its copy for launches that are apart
  std::string function = kernel;  ///< the kernel itself, or its vector form
  std::string limits = {};        ///< the function of define_span_limits, if it has spans
  StrandLayout layout;            ///< of one thread, for scalar code
  Form form = Form::straight;
  schedule::Plan plan{};
  unsigned regions = 0;
  bool loop_per_region = false;  ///< rather than one loop that chooses the region for each strand
  bool together = false;         ///< all strands go through the same regions
};

/// Those of one kernel follow each other. Its last runs any block. One before that runs only launches that fill all
/// its strands, and that are apart if the kernel has a copy for those.
using Bodies = std::vector<Body>;

inline std::string entry_name(StringRef kernel) { return kernel.str() + ".run"; }

}  // namespace rukh::compiler
