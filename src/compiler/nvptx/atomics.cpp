// translate_atomics: gives atomics and fences PTX's scopes, the order that they ask for, and sums that
// keep subnormals.

#include "compiler/nvptx/atomics.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/CodeGen/AtomicExpandUtils.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/lock_step/lock_step.hpp"
#include "compiler/lower/lower.hpp"
#include "compiler/nvptx/nvptx.hpp"

namespace rukh::compiler {
namespace {

/// PTX's atomic addition of floats flushes subnormals. With an addend this large, none can change the sum or be it.
constexpr double kLeastExactAddend = 0x1p-100;

/// Whether the closest access to memory before or after a fence is a barrier.
bool is_beside_barrier(const Instruction& fence) {
  const auto leads_to_barrier = [](auto range) {
    const auto access = find_if(range, [](const Instruction& other) { return other.mayReadOrWriteMemory(); });
    return access != range.end() && is_barrier(*access);
  };
  const BasicBlock& block = *fence.getParent();
  return leads_to_barrier(make_range(std::next(fence.getIterator()), block.end())) ||
         leads_to_barrier(make_range(std::next(fence.getReverseIterator()), block.rend()));
}

SyncScope::ID ptx_scope(LLVMContext& context, SyncScope::ID scope) {
  const StringRef name = context.getSyncScopeName(scope).value_or("");
  if (name.starts_with("agent") || name.starts_with("cluster")) return context.getOrInsertSyncScopeID("device");
  if (name.empty() || name == "one-as") return SyncScope::System;
  return name == "device" ? scope : context.getOrInsertSyncScopeID("block");
}

void translate_scope(Instruction& instruction) {
  const std::optional<SyncScope::ID> scope = getAtomicSyncScopeID(&instruction);
  if (!scope) return;
  LLVMContext& context = instruction.getContext();
  const SyncScope::ID translated = ptx_scope(context, *scope);
  const bool implied = isa<FenceInst>(instruction) && translated == context.getOrInsertSyncScopeID("block") &&
                       (*scope == SyncScope::SingleThread || is_beside_barrier(instruction));
  if (implied) {
    instruction.eraseFromParent();
  } else {
    setAtomicSyncScopeID(&instruction, translated);
  }
}

/// The end of the instruction's name, such as "min.s32". Empty if PTX has none.
std::string ptx_operation(const AtomicRMWInst& update) {
  const uint64_t bits = update.getDataLayout().getTypeSizeInBits(update.getType());
  if ((bits != 32 && bits != 64) || update.getType()->isVectorTy()) return "";
  const std::string width = std::to_string(bits);
  switch (update.getOperation()) {
    case AtomicRMWInst::Xchg: return "exch.b" + width;
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return "add.u" + width;
    case AtomicRMWInst::FAdd: return "add.f" + width;
    case AtomicRMWInst::And: return "and.b" + width;
    case AtomicRMWInst::Or: return "or.b" + width;
    case AtomicRMWInst::Xor: return "xor.b" + width;
    case AtomicRMWInst::Min: return "min.s" + width;
    case AtomicRMWInst::Max: return "max.s" + width;
    case AtomicRMWInst::UMin: return "min.u" + width;
    case AtomicRMWInst::UMax: return "max.u" + width;
    case AtomicRMWInst::UIncWrap: return bits == 32 ? "inc.u32" : "";
    case AtomicRMWInst::UDecWrap: return bits == 32 ? "dec.u32" : "";
    default: return "";
  }
}

void use_instruction(AtomicRMWInst& update, const std::string& operation) {
  IRBuilder<> builder(&update);
  Value* address = builder.CreateAddrSpaceCast(update.getPointerOperand(), builder.getPtrTy());
  Type* bits = builder.getIntNTy(update.getDataLayout().getTypeSizeInBits(update.getType()));
  Value* operand = builder.CreateBitOrPointerCast(update.getValOperand(), bits);
  if (update.getOperation() == AtomicRMWInst::Sub) operand = builder.CreateNeg(operand);
  InlineAsm* instruction = InlineAsm::get(FunctionType::get(bits, {address->getType(), bits}, false),
                                          "atom.relaxed.sys." + operation + " $0, [$1], $2;",
                                          bits->isIntegerTy(32) ? "=r,l,r,~{memory}" : "=l,l,l,~{memory}", true);
  replace(update,
          builder.CreateBitOrPointerCast(builder.CreateCall(instruction, {address, operand}), update.getType()));
}

/// Zero is a common addend, and small ones mostly vanish in the sum, so this writes only if the sum differs.
void add_with_subnormals(AtomicRMWInst& update) {
  BasicBlock* before = update.getParent();
  BasicBlock* after = before->splitBasicBlock(&update);
  BasicBlock* add = BasicBlock::Create(update.getContext(), "", before->getParent(), after);
  BasicBlock* swap = BasicBlock::Create(update.getContext(), "", before->getParent(), after);
  before->getTerminator()->setSuccessor(0, add);

  IRBuilder<> builder(add);
  LoadInst* bits = builder.CreateAlignedLoad(builder.getInt32Ty(), update.getPointerOperand(), update.getAlign());
  bits->setAtomic(AtomicOrdering::Monotonic, update.getSyncScopeID());
  Value* old = builder.CreateBitCast(bits, update.getType());
  Value* sum = builder.CreateBitCast(builder.CreateFAdd(old, update.getValOperand()), bits->getType());
  builder.CreateCondBr(builder.CreateICmpEQ(sum, bits), after, swap);
  builder.SetInsertPoint(swap);
  Value* pair =
      builder.CreateAtomicCmpXchg(update.getPointerOperand(), bits, sum, update.getAlign(), AtomicOrdering::Monotonic,
                                  AtomicOrdering::Monotonic, update.getSyncScopeID());
  builder.CreateCondBr(builder.CreateExtractValue(pair, 1), after, add);
  replace(update, old);
}

void keep_subnormals(AtomicRMWInst& update) {
  if (update.getOperation() != AtomicRMWInst::FAdd || !update.getType()->isFloatTy()) return;
  if (flushes_subnormals(*update.getModule())) return;
  if (is_in_shared_memory(update.getPointerOperand())) return;  // where the instruction keeps them
  const auto* known = dyn_cast<ConstantFP>(update.getValOperand());
  if (known && std::abs(known->getValue().convertToDouble()) >= kLeastExactAddend) return;
  IRBuilder<> builder(&update);
  Value* is_tiny = builder.CreateFCmpOLT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, update.getValOperand()),
                                         ConstantFP::get(update.getType(), kLeastExactAddend));
  add_with_subnormals(copy_where(is_tiny, update));
}

/// An atomic instruction faults on private memory, where a load and a store will do.
template <class T>
void allow_private_memory(Module& module, bool (*lower)(T*)) {
  for (T* atomic : all<T>(module)) {
    if (!may_be_private(atomic->getPointerOperand())) continue;
    IRBuilder<> builder(atomic);
    Value* address = builder.CreateAddrSpaceCast(atomic->getPointerOperand(), builder.getPtrTy());
    lower(&copy_where(builder.CreateIntrinsic(Intrinsic::nvvm_isspacep_local, {address}), *atomic));
  }
}

/// LLVM writes every atomic update as relaxed and device-wide, whatever it asks for.
void honour_order_and_scope(AtomicRMWInst& update) {
  const AtomicOrdering order = update.getOrdering();
  const bool total = order == AtomicOrdering::SequentiallyConsistent;
  IRBuilder<> builder(&update);
  if (isReleaseOrStronger(order)) builder.CreateFence(total ? order : AtomicOrdering::Release, update.getSyncScopeID());
  if (isAcquireOrStronger(order))
    IRBuilder<>(update.getNextNode()).CreateFence(AtomicOrdering::Acquire, update.getSyncScopeID());
  update.setOrdering(AtomicOrdering::Monotonic);
  keep_subnormals(update);
  if (update.getSyncScopeID() != SyncScope::System) return;

  // Compare-and-swap does keep its scope.
  const std::string operation = ptx_operation(update);
  operation.empty() ? use_loop(update) : use_instruction(update, operation);
}

}  // namespace

void use_loop(AtomicRMWInst& update) {
  expandAtomicRMWToCmpXchg(
      &update, [](IRBuilderBase& at, Value* address, Value* expected, Value* desired, Align alignment,
                  AtomicOrdering ordering, SyncScope::ID scope, Value*& succeeded, Value*& found, Instruction*) {
        Type* bits = at.getIntNTy(at.GetInsertBlock()->getDataLayout().getTypeSizeInBits(desired->getType()));
        Value* pair = at.CreateAtomicCmpXchg(address, at.CreateBitOrPointerCast(expected, bits),
                                             at.CreateBitOrPointerCast(desired, bits), alignment, ordering,
                                             AtomicCmpXchgInst::getStrongestFailureOrdering(ordering), scope);
        succeeded = at.CreateExtractValue(pair, 1);
        found = at.CreateBitOrPointerCast(at.CreateExtractValue(pair, 0), desired->getType());
      });
}

bool may_be_private(const Value* pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  return !all_of(objects, [](const Value* object) {
    const auto* argument = dyn_cast<Argument>(object);
    return argument ? is_kernel(*argument->getParent()) && !argument->hasByValAttr() : isa<GlobalVariable>(object);
  });
}

bool is_in_shared_memory(const Value* pointer) {
  return pointer->getType()->getPointerAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED || points_to_shared(pointer);
}

void translate_atomics(Module& module) {
  for (Instruction* instruction : all(module)) translate_scope(*instruction);
  allow_private_memory(module, lowerAtomicRMWInst);
  allow_private_memory(module, lowerAtomicCmpXchgInst);
  send_atomics_to_host(module);
  for (AtomicRMWInst* update : all<AtomicRMWInst>(module)) honour_order_and_scope(*update);
}

}  // namespace rukh::compiler
