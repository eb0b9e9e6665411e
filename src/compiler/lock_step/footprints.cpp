#include "compiler/lock_step/footprints.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/lock_step/lock_step.hpp"
#include "compiler/support/accesses.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

using Objects = Footprint::Objects;

// The bits of each class of objects.
constexpr Objects kPrivate = 1;
constexpr Objects kUnchanging = 2;
constexpr Objects kDynamicShared = 4;
constexpr Objects kStaticShared = 0x00000000'00fffff8;
constexpr Objects kRestricted = 0x0000ffff'ff000000;  ///< a kernel's __restrict__ parameters
constexpr Objects kGlobal = 0xffff0000'00000000;      ///< variables, to any of which the other parameters may point
constexpr Objects kShared = kDynamicShared | kStaticShared;

/// A pointer that can come from more places than this may point anywhere.
constexpr size_t kMostOrigins = 2000;

/// What a function's callers pass, or what unoptimised code has stored in the variable that a pointer is loaded from.
std::optional<SmallVector<const Value*>> sources_of(const Value* object) {
  SmallVector<const Value*> sources;
  if (const auto* parameter = dyn_cast<Argument>(object)) {
    auto* function = const_cast<Function*>(parameter->getParent());
    if (is_kernel(*function) || function->use_empty() || function->hasAddressTaken()) return std::nullopt;
    for (const CallInst* call : calls_to(function)) sources.push_back(call->getArgOperand(parameter->getArgNo()));
    return sources;
  }
  const auto* load = dyn_cast<LoadInst>(object);
  const auto* variable = load ? dyn_cast<AllocaInst>(load->getPointerOperand()) : nullptr;
  if (!variable || !variable->getAllocatedType()->isPointerTy() || !isAllocaPromotable(variable)) return std::nullopt;
  for (const User* user : variable->users()) {
    if (const auto* store = dyn_cast<StoreInst>(user)) sources.push_back(store->getValueOperand());
  }
  return sources;
}

bool is_sum(const AtomicRMWInst& update) {
  using Op = AtomicRMWInst;
  return is_contained({Op::Add, Op::Sub, Op::FAdd, Op::FSub}, update.getOperation());
}

}  // namespace

Footprints::Footprints(Module& module, By by) : by_(by) {
  SmallSetVector<Function*, 16> grown;
  for (Function& function : module) {
    Footprint own;
    for (const Instruction& instruction : instructions(function)) own.add(of(instruction));
    if (functions_[&function].add(own)) grown.insert(&function);
  }
  while (!grown.empty()) {
    Function* function = grown.pop_back_val();
    for (CallInst* call : calls_to(function)) {
      if (functions_[call->getFunction()].add(of(*function))) grown.insert(call->getFunction());
    }
  }
}

Objects Footprints::bit_of(const Value* object, Objects choices) {
  Objects& bit = objects_[object];
  if (bit == 0) bit = Objects{1} << (countr_zero(choices) + given_[choices]++ % popcount(choices));
  return bit;
}

Objects Footprints::classes_of(const Value* object) {
  if (isa<AllocaInst>(object)) return kPrivate;
  if (isa<ConstantPointerNull, UndefValue>(object)) return 0;
  if (const auto* variable = dyn_cast<GlobalVariable>(object)) {
    if (is_shared(*variable)) return size_of(*variable) == 0 ? kDynamicShared : bit_of(object, kStaticShared);
    return variable->isConstant() || variable->hasAttribute(kConstantAttribute) ? kUnchanging : bit_of(object, kGlobal);
  }
  if (const auto* parameter = dyn_cast<Argument>(object); parameter && is_kernel(*parameter->getParent())) {
    if (!parameter->hasNoAliasAttr() && parameter->hasByValAttr()) return kPrivate;
    if (!parameter->hasNoAliasAttr()) return by_ == By::base ? bit_of(object, kRestricted) : kGlobal;
    return parameter->onlyReadsMemory() ? kUnchanging : bit_of(object, kRestricted);
  }
  // A pointer that the host has put in a kernel's argument, or in constant memory.
  const auto* load = dyn_cast<LoadInst>(object);
  const Value* holder = load ? getUnderlyingObject(load->getPointerOperand(), 0) : nullptr;
  return isa_and_nonnull<Argument, GlobalVariable>(holder) && classes_of(holder) == kUnchanging ? kGlobal
                                                                                                : Footprint::kAll;
}

Objects Footprints::classes_behind(const Value* pointer) {
  pointer = getUnderlyingObject(pointer, 0);
  if (const auto known = pointers_.find(pointer); known != pointers_.end()) return known->second;
  SmallSetVector<const Value*, 8> origins;
  const auto add = [&](const Value* source) {
    SmallVector<const Value*> objects;
    getUnderlyingObjects(source, objects, nullptr, 0);
    origins.insert_range(objects);
  };
  add(pointer);
  Objects found = 0;
  for (size_t i = 0; i < origins.size() && found != Footprint::kAll; ++i) {
    if (const auto known = pointers_.find(origins[i]); known != pointers_.end()) {
      found |= known->second;
    } else if (const auto sources = sources_of(origins[i]); sources && i < kMostOrigins) {
      for_each(*sources, add);
    } else {
      found |= classes_of(origins[i]);
    }
  }
  return pointers_[pointer] = found;
}

Objects Footprints::behind(const Value* pointer) { return classes_behind(pointer) & ~(kPrivate | kUnchanging); }
bool Footprints::may_be_shared(const Value* pointer) { return (classes_behind(pointer) & kShared) != 0; }
bool Footprints::may_be_unshared(const Value* pointer) { return (classes_behind(pointer) & ~kShared) != 0; }
bool Footprints::is_private(const Value* pointer) { return classes_behind(pointer) == kPrivate; }

Footprint Footprints::of_call(const CallInst& call) {
  const Function* called = call.getCalledFunction();
  if (called && !called->isDeclaration()) return of(*called);
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&call);
  const bool harmless = call.onlyAccessesInaccessibleMemory() || call.doesNotReturn() ||
                        is_call_to<Primitive::hook, Primitive::wave_sync>(call) ||
                        (intrinsic && intrinsic->isAssumeLikeIntrinsic());
  return harmless ? Footprint{} : Footprint::everything();
}

Footprint Footprints::of(const Instruction& instruction) {
  if (isa<FenceInst>(instruction)) return is_own_fence(instruction) ? Footprint::everything() : Footprint{};
  if (!instruction.mayReadOrWriteMemory()) return {};
  if (isa<CallInst>(instruction) && !isa<MemIntrinsic>(instruction)) return of_call(cast<CallInst>(instruction));
  // LLVM calls memory unchanging even if an atomic load is waiting for it to change.
  Objects ignored = instruction.isAtomic() || instruction.isVolatile() ? kPrivate : kPrivate | kUnchanging;
  if (instruction.hasMetadata(kApart)) ignored = ~kShared;
  Footprint touched;
  for (const Access& access : accesses_of(const_cast<Instruction&>(instruction)))
    (access.writes ? touched.writes : touched.reads) |= classes_behind(*access.address) & ~ignored;
  if (touched == Footprint{}) return touched;
  const auto* store = dyn_cast<StoreInst>(&instruction);
  if (store && store->getAlign() >= store->getDataLayout().getTypeStoreSize(store->getValueOperand()->getType()))
    touched.only_value = dyn_cast<Constant>(store->getValueOperand());
  if (!instruction.isAtomic() && !instruction.isVolatile()) return touched;
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  if (!update || !update->use_empty() || !is_sum(*update)) return Footprint::everything();
  return by_ == By::base ? Footprint{Footprint::kAll, touched.writes} : Footprint{.counts = true};
}

}  // namespace rukh::compiler
