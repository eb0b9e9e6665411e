// announce_order: tells the runtime of all that orders one thread's accesses before another's.
//
//   call void @__rukh_barrier()        met_in_lock_step and barrier_passed(thread, site) follow it
//   call void @__rukh_lock_step()      met_in_lock_step(thread, null, ballot(true)) takes its place
//   call void @__rukh_wave_sync()      wave_synced(thread, ballot(true)) takes its place
//   fence seq_cst                      wave_synced too, as lanes that fence together are in step, and fence(thread, 1)
//
// mark_peeks marks the loads that only prepare an atomic operation, as in `old = *p; do ... while (atomicCAS(p, ...))`,
// or that decide whether to make one, as in `if (x > *p) atomicMax(p, x)`.

#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>

#include "compiler/check/check.hpp"
#include "compiler/check/hooks.hpp"

namespace rukh::compiler {
namespace {

using Hooks = image::Checks;

/// Whether the two compute the same thing in the same way. Unoptimised code repeats itself.
bool alike(const Value* a, const Value* b, unsigned depth = 8) {
  if (a == b) return true;
  const auto* x = dyn_cast<Instruction>(a);
  const auto* y = dyn_cast<Instruction>(b);
  return x && y && depth != 0 && !isa<PHINode, AllocaInst>(x) && x->isSameOperationAs(y) &&
         equal(x->operand_values(), y->operand_values(), [&](auto p, auto q) { return alike(p, q, depth - 1); });
}

/// Whether the update is right whatever was read before it: it looks again, or doing it needlessly changes nothing.
bool forgives_stale_peek(const Instruction* instruction) {
  const auto* update = dyn_cast<AtomicRMWInst>(instruction);
  if (!update) return isa<AtomicCmpXchgInst>(instruction);
  using Op = AtomicRMWInst;
  return !update->use_empty() ||
         is_contained({Op::And, Op::Or, Op::Max, Op::Min, Op::UMax, Op::UMin, Op::FMax, Op::FMin},
                      update->getOperation());
}

/// Whether some path from the load comes to the function's end, or to the load again, without the update.
bool may_skip(const LoadInst& load, const Instruction& update) {
  if (load.getParent() == update.getParent()) return false;
  SmallSetVector<const BasicBlock*, 16> reached;
  reached.insert(load.getParent());
  for (size_t i = 0; i < reached.size(); ++i) {
    if (succ_empty(reached[i])) return true;
    for (const BasicBlock* next : successors(reached[i])) {
      if (next == load.getParent()) return true;
      if (next != update.getParent()) reached.insert(next);
    }
  }
  return false;
}

bool beyond_block(const Instruction& instruction) {
  const StringRef scope = instruction.getContext().getSyncScopeName(*getAtomicSyncScopeID(&instruction)).value_or("");
  return !scope.starts_with("workgroup") && !scope.starts_with("wavefront") && !scope.starts_with("singlethread");
}

bool releases(const Instruction& instruction) {
  if (const auto* fence = dyn_cast<FenceInst>(&instruction)) return isReleaseOrStronger(fence->getOrdering());
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) return isReleaseOrStronger(store->getOrdering());
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return isReleaseOrStronger(update->getOrdering());
  const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
  return exchange && isReleaseOrStronger(exchange->getSuccessOrdering());
}

/// The fence of __syncthreads or __syncwarp says nothing that the meeting itself does not.
bool leads_to_meeting(const Instruction& fence) {
  const Instruction* next = fence.getNextNode();
  while (isa<FenceInst>(next) || primitive_of(*next) == Primitive::lock_step) next = next->getNextNode();
  return primitive_of(*next) == Primitive::barrier || primitive_of(*next) == Primitive::wave_sync;
}

void announce(Instruction& instruction, Sites& sites) {
  IRBuilder<> builder(&instruction);
  const auto present = [&] { return call_primitive(builder, Primitive::ballot, {builder.getTrue()}); };
  const auto go_after = [&] { builder.SetInsertPoint(instruction.getParent(), std::next(instruction.getIterator())); };
  switch (primitive_of(instruction)) {
    case Primitive::barrier: {
      Constant* site = sites.at(instruction);
      go_after();
      tell(builder, &Hooks::met_in_lock_step, {site, present()});
      tell(builder, &Hooks::barrier_passed, {site});
      return;
    }
    case Primitive::lock_step:
      tell(builder, &Hooks::met_in_lock_step, {ConstantPointerNull::get(builder.getPtrTy()), present()});
      instruction.eraseFromParent();
      return;
    case Primitive::wave_sync:
      tell(builder, &Hooks::wave_synced, {present()});
      instruction.eraseFromParent();
      return;
    case Primitive::name_lanes:
      tell(builder, &Hooks::mask_used, {sites.at(instruction), instruction.getOperand(0), present()});
      instruction.eraseFromParent();
      return;
    case Primitive::grid_barrier:
      tell(builder, &Hooks::grid_barrier, {builder.getInt32(0)});
      go_after();
      tell(builder, &Hooks::grid_barrier, {builder.getInt32(1)});
      return;
    default: break;
  }
  if (!releases(instruction)) return;
  if (isa<FenceInst>(instruction)) {
    if (!beyond_block(instruction) && leads_to_meeting(instruction)) return;
    tell(builder, &Hooks::wave_synced, {present()});
  }
  tell(builder, &Hooks::fence, {builder.getInt32(beyond_block(instruction))});
}

}  // namespace

void mark_peeks(Module& module) {
  for (Function& function : module) {
    SmallVector<Instruction*> updates = all(function);
    erase_if(updates, std::not_fn(forgives_stale_peek));
    if (updates.empty()) continue;
    const DominatorTree dominators(function);
    for (LoadInst* load : all<LoadInst>(function)) {
      const auto prepares = [&](const Instruction* update) {
        return alike(load->getPointerOperand(), update->getOperand(0)) && dominators.dominates(load, update) &&
               (isa<AtomicCmpXchgInst>(update) || may_skip(*load, *update));
      };
      if (any_of(updates, prepares)) load->setMetadata(kPeekMark, MDNode::get(module.getContext(), {}));
    }
  }
}

void announce_order(Module& module, unsigned wave_size) {
  Sites sites(module);
  for (Instruction* instruction : all(module)) announce(*instruction, sites);
  for (Function* kernel : kernels(module)) {
    IRBuilder<> builder = at_start_of_block(*kernel);
    tell(builder, &Hooks::start_block, {builder.getInt32(wave_size)});
  }
}

}  // namespace rukh::compiler
