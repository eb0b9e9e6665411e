// guard_accesses: compares each address with the bounds of the object that it was computed from, and with its type's
// alignment. An access that is out of bounds does not happen, and reads zero.
//
//   %p = getelementptr float, ptr %a, i64 %i    %offset = %a - object_start(%a) + 4 * %i
//   %v = load float, ptr %p                 =>  if (%offset + 4 <= object_bytes(%a) || outside_object(site, %a, %p, 4))
//                                                 %v = load float, ptr %p
//
// The bounds of a variable are known here, so no overrun of one escapes, however far it goes. Those of any other
// pointer are asked for once, where it is defined, which is usually outside every loop. Such a pointer may point
// outside its object for a good reason, so the runtime has the last word. The body that checks everything leaves those
// to the hooks that do the access.

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/check/check.hpp"
#include "compiler/check/hooks.hpp"

namespace rukh::compiler {
namespace {

/// Whether all that is done with the pointer is to access memory at addresses that plainly come from it.
bool only_addresses(Value& pointer) {
  return all_of(pointer.uses(), [](Use& use) {
    auto& user = *cast<Instruction>(use.getUser());
    if (isa<GetElementPtrInst>(user)) return only_addresses(user);
    return isa<LifetimeIntrinsic>(user) || primitive_of(user) == Primitive::hook ||
           any_of(accesses_of(user), [&](const Access& access) { return access.address == &use; });
  });
}

class AccessGuard {
 public:
  AccessGuard(Function& function, Checks checks, Sites& sites)
      : function_(function),
        checks_(checks),
        sites_(sites),
        builder_(function.getContext(), InstSimplifyFolder(function.getDataLayout())) {}

  void run() {
    SmallVector<AllocaInst*> undeclared = all<AllocaInst>(function_);
    erase_if(undeclared,
             [&](AllocaInst* variable) { return checks_ == Checks::everything || !only_addresses(*variable); });
    for (Instruction* instruction : all(function_)) {
      for (const Access& access : accesses_of(*instruction)) guard(access);
    }
    for (AllocaInst* variable : undeclared) {
      while (CallInst* declaration = declaration_of(*variable)) declaration->eraseFromParent();
    }
  }

 private:
  struct Variable {
    Value* bytes;
    Value* site;
  };

  std::optional<Variable> variable_at(Value* root) {
    if (auto* local = dyn_cast<AllocaInst>(root)) {
      const CallInst& declaration = *declaration_of(*local);
      return Variable{declaration.getArgOperand(4), declaration.getArgOperand(2)};
    }
    if (auto* global = dyn_cast<GlobalVariable>(root)) {
      const bool dynamic = is_shared(*global) && size_of(*global) == 0;
      Value* bytes = builder_.getInt64(size_of(*global));
      return Variable{dynamic ? call_primitive(builder_, Primitive::dynamic_shared_bytes) : bytes,
                      sites_.of(Declaration::of(*global))};
    }
    const auto* argument = dyn_cast<Argument>(root);
    if (!argument || !is_kernel(function_) || !argument->hasByRefAttr()) return std::nullopt;
    return Variable{builder_.getInt64(function_.getDataLayout().getTypeAllocSize(argument->getParamByRefType())),
                    sites_.of({})};
  }

  /// The start and the size.
  std::pair<Value*, Value*> bounds_of(Value* root) {
    auto [entry, added] = bounds_.try_emplace(root);
    if (!added) return entry->second;
    IRBuilder<> builder = at_start(function_);
    if (auto* definition = dyn_cast<Instruction>(root))
      builder.SetInsertPoint(*definition->getInsertionPointAfterDef());
    return entry->second = {ask(builder, &Hooks::object_start, root), ask(builder, &Hooks::object_bytes, root)};
  }

  Value* number(Value* pointer) { return builder_.CreatePtrToInt(pointer, builder_.getInt64Ty()); }

  Value* fits(Value* offset, Value* bytes, Value* size) {
    Value* last = builder_.CreateSub(bytes, builder_.getInt64(1));
    Value* inside = builder_.CreateICmpULT(offset, builder_.CreateBinaryIntrinsic(Intrinsic::usub_sat, size, last));
    return builder_.CreateOr(inside, builder_.CreateIsNull(bytes));
  }

  void guard(const Access& access) {
    const DataLayout& layout = function_.getDataLayout();
    builder_.SetInsertPoint(access.instruction);
    Value* const address = access.address->get();
    Value* const root = access.root();
    Value* const bytes = builder_.CreateZExt(access.bytes, builder_.getInt64Ty());
    Constant* const site = sites_.at(access);

    // As a base and a distance, since the base is often the same in all threads.
    Value* base = address;
    Value* distance = builder_.getInt64(0);
    for (; auto* step = dyn_cast<GEPOperator>(base); base = step->getPointerOperand()) {
      distance = builder_.CreateAdd(distance, emitGEPOffset(&builder_, layout, step, true));
    }

    const bool distance_aligned = computeKnownBits(distance, layout).countMinTrailingZeros() >= Log2(access.alignment);
    const bool base_aligned =
        isa<AllocaInst, GlobalVariable>(base) && base->getPointerAlignment(layout) >= access.alignment;
    Value* low_bits = builder_.CreateAdd(base_aligned ? builder_.getInt64(0) : number(base),
                                         distance_aligned ? builder_.getInt64(0) : distance);
    Value* misaligned = builder_.CreateIsNotNull(builder_.CreateAnd(low_bits, access.alignment.value() - 1));
    if (misaligned != builder_.getFalse()) {
      only_if(builder_, builder_.CreateAnd(misaligned, builder_.CreateIsNotNull(bytes)));
      report(builder_, &Hooks::misaligned, {site, number(address)});
      builder_.SetInsertPoint(access.instruction);
      allow_any_alignment(*access.instruction);
    }

    if (const std::optional<Variable> variable = variable_at(root)) {
      Value* offset =
          base == root ? distance : builder_.CreateAdd(builder_.CreateSub(number(base), number(root)), distance);
      make_conditional(*access.instruction, fits(offset, bytes, variable->bytes), [&] {
        report(builder_, &Hooks::outside_variable, {site, variable->site, offset, bytes, variable->bytes});
        return builder_.getFalse();
      });
    } else if (checks_ == Checks::addresses) {
      const auto [start, size] = bounds_of(root);
      Value* offset = builder_.CreateAdd(builder_.CreateSub(number(base), start), distance);
      make_conditional(*access.instruction, fits(offset, bytes, size), [&] {
        return builder_.CreateIsNotNull(report(builder_, &Hooks::outside_object, {site, root, address, bytes}));
      });
    }
  }

  static void allow_any_alignment(Instruction& access) {
    if (access.isAtomic()) return;
    if (isa<LoadInst, StoreInst>(access)) setLoadStoreAlignment(&access, Align());
    if (auto* range = dyn_cast<MemIntrinsic>(&access)) range->setDestAlignment(Align());
    if (auto* copy = dyn_cast<MemTransferInst>(&access)) copy->setSourceAlignment(Align());
  }

  /// `otherwise` writes the code for when the condition fails, and returns whether the access happens all the same.
  void make_conditional(Instruction& access, Value* condition, function_ref<Value*()> otherwise) {
    if (condition == builder_.getTrue()) return;
    BasicBlock* const tested = access.getParent();
    only_if(builder_, builder_.CreateNot(condition));
    Value* go = otherwise();
    if (go != builder_.getFalse()) {
      PHINode* either = PHINode::Create(go->getType(), 2, "", access.getIterator());
      either->addIncoming(builder_.getTrue(), tested);
      either->addIncoming(go, builder_.GetInsertBlock());
      condition = either;
    }

    BasicBlock* const before = access.getParent();
    Instruction* end = SplitBlockAndInsertIfThen(condition, access.getIterator(), false,
                                                 MDBuilder(access.getContext()).createLikelyBranchWeights());
    before->getTerminator()->setMetadata(kGuardMark, MDNode::get(access.getContext(), {}));
    BasicBlock* const after = access.getParent();
    access.moveBefore(end->getIterator());
    if (access.getType()->isVoidTy()) return;
    PHINode* result = PHINode::Create(access.getType(), 2, "", after->begin());
    access.replaceAllUsesWith(result);
    result->addIncoming(&access, access.getParent());
    result->addIncoming(Constant::getNullValue(access.getType()), before);
  }

  Function& function_;
  Checks checks_;
  Sites& sites_;
  IRBuilder<InstSimplifyFolder> builder_;
  DenseMap<Value*, std::pair<Value*, Value*>> bounds_;
};

}  // namespace

void guard_accesses(Module& module, Checks checks) {
  Sites sites(module);
  for (Function& function : module) {
    if (is_checked(function)) AccessGuard(function, checks, sites).run();
  }
}

}  // namespace rukh::compiler
