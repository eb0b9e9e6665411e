// The vector forms of atomic updates. Those that all of a strand's lanes make to one address become one instruction.
//
// Memory and every lane's result are as if the lanes had taken their turns in order, with nobody in between. Integer
// operations are associative, so a scan over the lanes gives that. Floats are not: they are applied one after another
// to the number in memory, which is then swapped in if it has not changed meanwhile.

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/vector/values.hpp"

namespace rukh::compiler {
namespace {

using Update = AtomicRMWInst;

/// The reduction that sums up the operands of an associative update.
std::optional<Intrinsic::ID> reduction_of(const Update& update) {
  switch (update.getOperation()) {
    case Update::Add:
    case Update::Sub: return Intrinsic::vector_reduce_add;
    case Update::And: return Intrinsic::vector_reduce_and;
    case Update::Or: return Intrinsic::vector_reduce_or;
    case Update::Xor: return Intrinsic::vector_reduce_xor;
    case Update::Max: return Intrinsic::vector_reduce_smax;
    case Update::Min: return Intrinsic::vector_reduce_smin;
    case Update::UMax: return Intrinsic::vector_reduce_umax;
    case Update::UMin: return Intrinsic::vector_reduce_umin;
    default: return std::nullopt;
  }
}

Value* peek(StrandBuilder& builder, const Update& update, Value* address, Type* type) {
  LoadInst* found = builder.CreateAlignedLoad(type, address, update.getAlign());
  found->setAtomic(AtomicOrdering::Monotonic, update.getSyncScopeID());
  return found;
}

/// Most updates of an extreme or of flags leave them as they are. A relaxed one is then only a load, which takes the
/// line from nobody.
bool mostly_stays(const Update& update) {
  return is_contained({Update::Max, Update::Min, Update::UMax, Update::UMin, Update::And, Update::Or},
                      update.getOperation()) &&
         update.getOrdering() == AtomicOrdering::Monotonic && update.getSyncScopeID() != SyncScope::SingleThread;
}

Value* update_once(StrandBuilder& builder, const Update& update, Value* address, Value* operand) {
  const auto locked = [&] {
    return Leaves{builder.CreateAtomicRMW(update.getOperation(), address, operand, update.getAlign(),
                                          update.getOrdering(), update.getSyncScopeID())};
  };
  if (!mostly_stays(update)) return locked().front();
  Value* found = peek(builder, update, address, operand->getType());
  Value* stays = builder.CreateICmpEQ(buildAtomicRMWValue(update.getOperation(), builder, found, operand), found);
  return builder.choose(stays, [&] { return Leaves{found}; }, locked).front();
}

Leaves combine_by_scan(StrandValues& values, Update& update, Value* address, Intrinsic::ID reduction) {
  StrandBuilder& builder = values.builder();
  Value* identity = builder.splat(getReductionIdentity(reduction, update.getType(), {}));
  Value* scan = builder.blend(values.lanes(update.getValOperand()), identity);
  if (update.use_empty()) {
    const auto reduced = [&] {
      update_once(builder, update, address, builder.CreateUnaryIntrinsic(reduction, scan));
      return Leaves{};
    };
    if (!mostly_stays(update)) return reduced();
    Value* found = builder.splat(peek(builder, update, address, update.getType()));
    Value* stays = builder.CreateICmpEQ(buildAtomicRMWValue(update.getOperation(), builder, found, scan), found);
    return builder.choose(builder.all(stays), [] { return Leaves{}; }, reduced);
  }
  const unsigned width = builder.width();
  const auto shifted = [&](Value* vector, unsigned distance) {
    return builder.CreateShuffleVector(identity, vector, createSequentialMask(width - distance, width, 0));
  };
  const Update::BinOp sum = update.getOperation() == Update::Sub ? Update::Add : update.getOperation();
  for (unsigned distance = 1; distance < width; distance *= 2)
    scan = buildAtomicRMWValue(sum, builder, scan, shifted(scan, distance));
  Value* old = update_once(builder, update, address, builder.CreateExtractElement(scan, width - 1));
  return {buildAtomicRMWValue(update.getOperation(), builder, builder.splat(old), shifted(scan, 1))};
}

Leaves combine_in_turn(StrandValues& values, Update& update, Value* address) {
  StrandBuilder& builder = values.builder();
  Value* operands = values.lanes(update.getValOperand());
  Type* type = update.getType();
  Type* word = builder.getIntNTy(type->getScalarSizeInBits());
  AllocaInst* running = builder.new_variable(FixedVectorType::get(type, 1));
  Value* first_found = peek(builder, update, address, word);
  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* attempt = builder.new_block("attempt");
  builder.CreateBr(attempt);

  builder.SetInsertPoint(attempt);
  PHINode* found = builder.CreatePHI(word, 2);
  found->addIncoming(first_found, before);
  builder.CreateStore(builder.CreateBitCast(found, type), running);
  const auto take_turn = [&](ArrayRef<Value*> operand) {
    Value* old = builder.CreateLoad(type, running);
    builder.CreateStore(buildAtomicRMWValue(update.getOperation(), builder, old, operand.front()), running);
    return update.use_empty() ? Leaves{} : Leaves{old};
  };
  const Leaves results = builder.for_each_lane({operands}, take_turn, true);
  Value* swap = builder.CreateAtomicCmpXchg(
      address, found, builder.CreateBitCast(builder.CreateLoad(type, running), word), update.getAlign(),
      update.getOrdering(), AtomicOrdering::Monotonic, update.getSyncScopeID());
  found->addIncoming(builder.CreateExtractValue(swap, 0), builder.GetInsertBlock());
  BasicBlock* after = builder.new_block();
  builder.CreateCondBr(builder.CreateExtractValue(swap, 1), after, attempt);
  builder.SetInsertPoint(after);
  return results;
}

}  // namespace

bool can_combine(const AtomicRMWInst& update) {
  if (reduction_of(update) || update.getOperation() == Update::UIncWrap || update.getOperation() == Update::UDecWrap)
    return true;
  // Where subnormals are flushed, arithmetic and atomics differ in which numbers they flush.
  const Type* type = update.getType();
  return update.isFloatingPointOperation() && (type->isFloatTy() || type->isDoubleTy()) &&
         update.getFunction()->getDenormalMode(type->getFltSemantics()) == DenormalMode::getIEEE();
}

Leaves combine_updates(StrandValues& values, AtomicRMWInst& update, Value* address) {
  if (deferred_handle(update)) {
    defer_update(values, update, address);
    return {};
  }
  const std::optional<Intrinsic::ID> reduction = reduction_of(update);
  return reduction ? combine_by_scan(values, update, address, *reduction) : combine_in_turn(values, update, address);
}

Leaves scatter_updates(StrandValues& values, AtomicRMWInst& update, Value* base, Value* index, uint64_t scale) {
  StrandBuilder& builder = values.builder();
  remark(values, update, "this atomic operation is a loop over lanes");
  const auto address_at = [&](Value* one) {
    return base ? builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), scale), base, one) : one;
  };
  const bool locks = update.getSyncScopeID() != SyncScope::SingleThread;
  const auto each_lane = [&] {
    if (deferred_handle(update)) {
      defer_updates(values, update, base, index, scale);
      return Leaves{};
    }
    Value* operand = update.getValOperand();
    operand = values.shape(operand).is_uniform() ? values.base(operand) : values.lanes(operand);
    const auto one_lane = [&](ArrayRef<Value*> x) {
      Value* found = update_once(builder, update, address_at(x[0]), x[1]);
      return update.use_empty() ? Leaves{} : Leaves{found};
    };
    return builder.for_each_lane({index, operand}, one_lane, !locks);
  };
  if (!locks || !can_combine(update) || !values.shape(update.getPointerOperand()).is_varying() ||
      builder.layout().brevity != Brevity::none || (deferred_handle(update) && !update.isFloatingPointOperation()))
    return each_lane();
  // Where the keys are sorted, or few, all lanes often turn out to have one address.
  Value* first = builder.CreateExtractElement(index, builder.first_active_lane());
  Value* differ = builder.any(builder.active(builder.CreateICmpNE(index, builder.splat(first))));
  return builder.choose(differ, each_lane, [&] { return combine_updates(values, update, address_at(first)); });
}

}  // namespace rukh::compiler
