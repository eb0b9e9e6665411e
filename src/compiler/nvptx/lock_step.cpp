// The NVIDIA side of compiler/lock_step.
//
// meet_at_marks makes each mark a `bar.warp.sync`, which also keeps ptxas from moving accesses past it.
//
// keep_accesses and reload_in_waits make accesses volatile where AMD's code would really make them, and ptxas might
// not.
//
// mark_unchanging_loads lets a kernel read through the cache for constant data, and so in any order, what none of its
// threads can write. LLVM finds that only for a restricted parameter whose address is not looked at.
//
// mark_waiting_kernels sets image::kMayWait, as the CPU's back end does if there is one. A graph queues no other branch
// behind such a kernel.

#include "compiler/lock_step/lock_step.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include "compiler/lock_step/footprints.hpp"
#include "compiler/nvptx/atomics.hpp"
#include "compiler/nvptx/nvptx.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {

void meet_at_marks(Module& module) {
  for (CallInst* mark : calls_to(module, Primitive::lock_step)) {
    IRBuilder<> builder(mark);
    builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, builder.CreateIntrinsic(Intrinsic::nvvm_activemask, {}));
    mark->eraseFromParent();
  }
}

void keep_accesses(Module& module) {
  Footprints footprints(module);
  for (Instruction* access : all(module)) {
    if (access->isAtomic() || footprints.of(*access) == Footprint{}) continue;
    if (auto* load = dyn_cast<LoadInst>(access)) load->setVolatile(true);
    if (auto* store = dyn_cast<StoreInst>(access)) store->setVolatile(true);
    if (auto* range = dyn_cast<MemIntrinsic>(access)) range->setVolatile(ConstantInt::getTrue(module.getContext()));
  }
}

void reload_in_waits(Module& module) {
  for_each_wait(module, [](const Wait& wait) {
    // Shared memory is read again after a barrier anyway.
    const bool has_barrier =
        any_of(wait.loop.blocks(), [](const BasicBlock* block) { return any_of(*block, is_barrier); });
    for (const Instruction* read : wait.watched) {
      auto* load = dyn_cast<LoadInst>(const_cast<Instruction*>(read));
      if (load && has_barrier && is_in_shared_memory(load->getPointerOperand())) continue;
      if (load && !load->isAtomic() && (wait.likely || wait.loop.isLoopInvariant(load->getPointerOperand())))
        load->setVolatile(true);
    }
  });
  // LLVM reads a restricted parameter that is never written through the cache for constant data, even atomically.
  for (const LoadInst* load : all<LoadInst>(module)) {
    SmallVector<const Value*> objects;
    if (!load->isSimple()) getUnderlyingObjects(load->getPointerOperand(), objects, nullptr, 0);
    for (const Value* object : objects) {
      if (const auto* parameter = dyn_cast<Argument>(object))
        const_cast<Argument*>(parameter)->removeAttr(Attribute::NoAlias);
    }
  }
}

void mark_unchanging_loads(Module& module) {
  Footprints footprints(module);
  for (Function* kernel : kernels(module)) {
    Footprint::Objects written = 0;
    for (const Instruction& instruction : instructions(*kernel)) {
      const Footprint own = is_barrier(instruction) ? Footprint{} : footprints.of(instruction);
      const auto* sum = dyn_cast<AtomicRMWInst>(&instruction);
      written |= !own.counts ? own.writes : sum ? footprints.behind(sum->getPointerOperand()) : Footprint::kAll;
    }
    for (LoadInst* load : all<LoadInst>(*kernel)) {
      const Footprint::Objects read = footprints.of(*load).reads;
      if (read != 0 && (read & written) == 0 && !footprints.may_be_shared(load->getPointerOperand()) &&
          !may_be_private(load->getPointerOperand()))
        load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(module.getContext(), {}));
    }
  }
}

void mark_waiting_kernels(Module& module, Interface& interface) {
  SmallPtrSet<const BasicBlock*, 8> waits;
  for_each_wait(module, [&](const Wait& wait) {
    if (wait.likely) waits.insert(wait.loop.getHeader());
  });
  const auto is_in_wait = [&](const Instruction& instruction) { return waits.contains(instruction.getParent()); };
  interface.flag_kernels(functions_reaching(module, is_in_wait), image::kMayWait);
}

}  // namespace rukh::compiler
