// Device code that is linked before it is compiled: -fgpu-rdc, code objects, and hipRTC's linker.
//
// A unit is Clang's bitcode for one source, with a record of the flags that it was compiled with. Users store units,
// in objects and as hipRTC's bitcode, so that record is permanent.
#pragma once

#include <llvm/Support/MemoryBufferRef.h>

#include "compiler/support/ir.hpp"
#include "compiler/support/target.hpp"

namespace rukh::compiler {

/// An object holds each of its units in a section of this name and the unit's hash, which `ld -r` keeps apart.
inline constexpr StringLiteral kUnitSection = ".rukh.bitcode.";

struct Unit {
  MemoryBufferRef bitcode;
  bool in_archive = false;  ///< its definitions give way to others
};

/// Clang names a marker variable after each translation unit, as it does the image that the host code registers.
SmallVector<std::string> unit_hashes(const Module& module);

/// Whether it may be refused for what AMD's compiler refuses. A unit that was stored without that test must still link.
bool is_held_to_amd(const Module& module);

/// Makes a unit of Clang's module.
std::string write_unit(Module& module, const Target& target);

/// Gives `target` the units' flags. Problems are reported through the context, and the result is then null.
std::unique_ptr<Module> link_units(LLVMContext& context, ArrayRef<Unit> units, Target& target);

/// hipRTC defines `__rukh_name_N` as the address of its N-th name expression. This removes those variables, makes sure
/// that the host can find what they point to, and returns its name, a line for each.
std::string take_name_expressions(Module& module);

}  // namespace rukh::compiler
