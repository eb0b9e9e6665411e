// announce_order: tells the runtime of all that orders one thread's accesses before another's.
//
//   call void @__rukh_barrier()        met_in_lock_step and barrier_passed(thread, site) follow it
//   call void @__rukh_lock_step()      met_in_lock_step(thread, null, ballot(true)) takes its place
//   call void @__rukh_wave_sync()      wave_synced(thread, ballot(true)) takes its place
//   fence seq_cst                      wave_synced too, as lanes that fence together are in step, and fence(thread, 1)

#include "compiler/check/check.hpp"
#include "compiler/check/hooks.hpp"

namespace rukh::compiler {
namespace {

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
  return is_call_to<Primitive::barrier, Primitive::wave_sync>(*next);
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
    if (is_block_scoped(instruction) && leads_to_meeting(instruction)) return;
    tell(builder, &Hooks::wave_synced, {present()});
  }
  tell(builder, &Hooks::fence, {builder.getInt32(!is_block_scoped(instruction))});
}

}  // namespace

void announce_order(Module& module, const Target& target) {
  Sites sites(module);
  for (Instruction* instruction : all(module)) announce(*instruction, sites);
  for (Function* kernel : kernels(module)) {
    IRBuilder<> builder = at_start_of_block(*kernel);
    tell(builder, &Hooks::start_block, {builder.getInt32(target.wave_size)});
  }
}

}  // namespace rukh::compiler
