// The primitives: the few operations to which lowering reduces all of AMD's builtins, and which each back end
// implements. In IR each is a call to `__rukh_<name>`; devicelib/primitives.hpp gives their meaning.
#pragma once

#include "compiler/support/ir.hpp"

namespace rukh::compiler {

enum class Primitive {
  none,
  // Without side effects.
  thread_x,
  thread_y,
  thread_z,
  thread_index,
  block_x,
  block_y,
  block_z,
  block_dim_x,
  block_dim_y,
  block_dim_z,
  grid_dim_x,
  grid_dim_y,
  grid_dim_z,
  lane,
  is_shared,
  is_private,
  multi_grid,
  cooperative,
  // Where threads meet.
  barrier,
  wave_sync,
  ballot,
  shuffle,
  matrix,  ///< has a form for each shape; see matrix/product.hpp
  // Services.
  clock,
  sleep,
  print,
  allocate,
  release,
  trap,
  assert_fail,
  grid_barrier,
  // Only within the compiler; see lock_step/.
  anchor,
  lock_step,
  // Only in code for the CPU. devicelib/cpu gives their meaning.
  arguments,
  shared_memory,
  side_stacks,
  side_stack_bytes,
  frame,
  carried,
  row_length,
  column,
  span_start,
  poll,
  take_turns,
  check_stack,
  meet,
  enter,
  leave,
  may_defer,
  defer_to_tally,
  defer_to_log,
  deferred_window,
  defer_to_bins,
  miss_window,
  // Only in checked code; see check/hooks.hpp.
  checks,
  dynamic_shared_bytes,
  name_lanes,
  query,
  hook,
};

Primitive primitive_of(const Function* function);
inline Primitive primitive_of(const Instruction& instruction) { return primitive_of(callee(instruction)); }

template <Primitive... primitives>
bool is_call_to(const Instruction& instruction) {
  return is_contained({primitives...}, primitive_of(instruction));
}

StringRef name_of(Primitive primitive);

/// Whether the result depends only on the arguments and on which thread asks.
bool is_pure(Primitive primitive);

/// Whether the lanes of a wave that reach it together must run it together.
bool is_wave_operation(Primitive primitive);

/// Declares the primitive, or completes its declaration, with all that the optimiser may assume of it.
Function* declare(Module& module, Primitive primitive);

/// Completes the declaration of a primitive in the same way, or those of all that a library has brought in.
void describe_primitive(Function& function);
void describe_primitives(Module& module);

CallInst* call_primitive(IRBuilderBase& builder, Primitive primitive, ArrayRef<Value*> arguments = {});

SmallVector<CallInst*> calls_to(Module& module, Primitive primitive);

/// The x, y or z member of the triple that starts at `x`.
inline Primitive along(Primitive x, unsigned axis) { return static_cast<Primitive>(static_cast<unsigned>(x) + axis); }

}  // namespace rukh::compiler
