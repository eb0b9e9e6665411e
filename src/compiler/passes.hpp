// The named passes, and the pipelines that take Clang's device IR through them.
#pragma once

#include <string>

#include "compiler/check/check.hpp"
#include "compiler/cpu/cpu.hpp"

namespace rukh::compiler {

/// What passes work on. A pass is a plain function, and each of its parameters is given the member of its type.
struct Compilation {
  Module* module;
  Target target;
  Interface& interface;

  /// The passes after which the IR goes to standard error, or "all", and what the heading calls this module.
  ArrayRef<std::string> print_after = {};
  std::string label = "lowering";

  // For the CPU.
  Checks checks = Checks::none;
  image::Isa isa = image::kIsaV2;
  SharedLayout shared = {};
  Bodies bodies = {};
  Body* body = nullptr;  ///< the one that is being made
};

/// Lowers the module, and runs each back end that the target asks for. The module is left with the CPU's code, if any,
/// and the interface with the rest. Returns false if an error has been reported.
bool run_pipelines(Compilation compilation);

/// Each name once, in the order in which they first run.
SmallVector<StringRef> pass_names();

/// Runs one pass, whether or not its pipeline would. One that makes a body runs for each. Returns false if there is
/// none of that name.
bool run_pass(StringRef name, Compilation& compilation);

}  // namespace rukh::compiler
