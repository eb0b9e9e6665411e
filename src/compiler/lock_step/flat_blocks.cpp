// flatten_blocks: finds the kernels that cannot tell a block of several rows from one long row.
//
//   t = threadIdx.y * blockDim.x + threadIdx.x                t = threadIdx.x
//   i = blockIdx.x * blockDim.x * blockDim.y + t       =>     i = blockIdx.x * blockDim.x + t
//
// Such a kernel is rewritten for one row, and gets a flag by which the runtime launches it so. Its waves have the same
// threads either way. If it uses threadIdx.z or blockDim.z on their own, only the first two axes become one.
//
// Sums and products may have other values in the flat block. Everything that any other instruction takes must be the
// same polynomial in both.

#include <llvm/Analysis/InstructionSimplify.h>

#include "compiler/lock_step/lock_step.hpp"
#include "compiler/lock_step/polynomials.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

bool asks_along(const Instruction& call, unsigned axis) {
  return is_contained({along(Primitive::thread_x, axis), along(Primitive::block_dim_x, axis)}, primitive_of(call));
}

bool asks_within(const Instruction& call, unsigned axes) {
  return any_of(seq(axes), [&](unsigned axis) { return asks_along(call, axis); });
}

/// The instructions whose values change when that many axes become one, unless the kernel could tell.
std::optional<SmallSetVector<Instruction*, 16>> changed_by_flattening(Function& kernel, unsigned axes) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  Polynomials polynomials(kernel, dominators, loops);
  SmallSetVector<Instruction*, 16> changed;
  for (Instruction& call : instructions(kernel)) {
    if (asks_within(call, axes)) changed.insert(&call);
  }
  for (size_t i = 0; i < changed.size(); ++i) {
    for (User* user : changed[i]->users()) {
      // Only the low bits of a polynomial are known, and they are all that a coordinate or a side has.
      const bool extends = isa<ZExtInst, SExtInst>(user) && polynomials.is_small(changed[i]);
      const bool adds_up = isa<TruncInst, GetElementPtrInst, PossiblyDisjointInst, OverflowingBinaryOperator>(user);
      if ((!extends && !adds_up) || !polynomials.is_expanded(user)) return std::nullopt;
      const auto* address = dyn_cast<GetElementPtrInst>(user);
      if (address && changed[i]->getType()->isIntegerTy(32)) return std::nullopt;
      if (!polynomials.is_same_when_flat(user, axes)) changed.insert(cast<Instruction>(user));
    }
  }
  return changed;
}

void flatten(ArrayRef<Instruction*> changed, unsigned axes) {
  SmallVector<std::pair<WeakVH, bool>> known;
  for (Instruction* step : changed) {
    // Partial sums change, and so do the operands of whole ones.
    for (User* user : step->users()) {
      if (!isa<PossiblyDisjointInst>(user)) cast<Instruction>(user)->dropPoisonGeneratingFlags();
    }
    if (asks_within(*step, axes) && !asks_along(*step, 0))
      known.emplace_back(step, is_call_to<Primitive::block_dim_y, Primitive::block_dim_z>(*step));
  }
  for (const auto& [call, value] : known) {
    if (call) replaceAndRecursivelySimplify(cast<Instruction>(call), ConstantInt::get(call->getType(), value));
  }
}

}  // namespace

void flatten_blocks(Module& module, Interface& interface) {
  for (KernelInfo& info : interface.kernels) {
    Function& kernel = *module.getFunction(info.name);
    const auto in_callee = [&](const Instruction& call) {
      return call.getFunction() != &kernel && asks_within(call, 3);
    };
    if (none_of(instructions(kernel), is_call_to<Primitive::thread_y>) || reaches(kernel, in_callee)) continue;
    for (const unsigned axes : {3, 2}) {
      const auto changed = changed_by_flattening(kernel, axes);
      if (!changed) continue;
      flatten(changed->getArrayRef(), axes);
      info.flags |= axes == 3 ? image::kFlatRows | image::kFlatPlanes : image::kFlatRows;
      break;
    }
  }
}

}  // namespace rukh::compiler
