// track_values: gives each value a shadow, with a bit set for each of its bits that nothing has written, and an origin.
// Every access goes to a hook, which moves both along with the value.
//
//   %v = load i32, ptr %p            load(thread, site, root, %p, %buffer), which holds %v, %v.shadow and %v.origin
//   %w = and i32 %v, 255       =>    %w.shadow = and i32 %v.shadow, 255
//   br i1 (%w < 7), ...              if (%w.shadow != 0) unwritten_used(thread, site, %v.origin, branch)
//
// Operations that only move bits are followed exactly, so that padding and bit-fields raise no alarm. Any other spoils
// its whole result, and marks it as computed. Arguments and results pass their shadows through Checks::call_shadows,
// since no other thread runs between a call and the start of its function.

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstVisitor.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/check/check.hpp"
#include "compiler/check/hooks.hpp"

namespace rukh::compiler {
namespace {

using image::Decision;

struct Taint {
  Value* shadow;
  Value* origin;

  [[nodiscard]] bool clean() const { return isa<Constant>(shadow) && cast<Constant>(shadow)->isNullValue(); }
};

/// The same shape, in integers.
Type* shadow_type(Type* type) {
  if (auto* array = dyn_cast<ArrayType>(type))
    return ArrayType::get(shadow_type(array->getElementType()), array->getNumElements());
  if (type->isStructTy()) {
    return StructType::get(type->getContext(), map_to_vector(type->subtypes(), shadow_type),
                           cast<StructType>(type)->isPacked());
  }
  return type->getWithNewType(
      IntegerType::get(type->getContext(), type->isPtrOrPtrVectorTy() ? 64 : type->getScalarSizeInBits()));
}

class ValueTracker : public InstVisitor<ValueTracker> {
 public:
  ValueTracker(Function& function, const FunctionSet& checked, Sites& sites)
      : function_(function), checked_(checked), sites_(sites), builder_(function.getContext()) {}

  void run() {
    removeUnreachableBlocks(function_);
    SmallVector<Instruction*> order;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function_))
      append_range(order, make_pointer_range(*block));
    BasicBlock& entry = function_.getEntryBlock();
    buffer_ = IRBuilder<>(&entry, entry.begin()).CreateAlloca(builder_.getInt8Ty());
    buffer_->setAlignment(Align(8));
    builder_.SetInsertPoint(entry.getFirstNonPHIOrDbgOrAlloca());
    uint64_t passed = 0;
    for (Argument& argument : function_.args()) {
      if (!is_kernel(function_)) taints_[&argument] = receive(argument.getType(), passed);
    }
    for (Instruction* instruction : order) {
      builder_.SetInsertPoint(instruction);
      visit(instruction);
    }
    for (PHINode* phi : phis_) {
      for (auto [value, block] : zip(phi->incoming_values(), phi->blocks())) {
        cast<PHINode>(of(phi).shadow)->addIncoming(of(value).shadow, block);
        cast<PHINode>(of(phi).origin)->addIncoming(of(value).origin, block);
      }
    }
    for (const Requirement& requirement : requirements_) enforce(requirement);
    for (Instruction* instruction : replaced_) instruction->eraseFromParent();
  }

  // Operations.

  void visitInstruction(Instruction& instruction) {
    if (instruction.getType()->isVoidTy() || isa<AllocaInst>(instruction)) return;
    Type* type = shadow_type(instruction.getType());
    Value* shadow = Constant::getNullValue(type);
    for (const Taint& operand : tainted_operands(instruction)) {
      const bool by_element =
          type->isVectorTy() && operand.shadow->getType()->isVectorTy() &&
          cast<VectorType>(type)->getElementCount() == cast<VectorType>(operand.shadow->getType())->getElementCount();
      shadow = spoil(shadow, by_element ? builder_.CreateIsNotNull(operand.shadow) : any(operand.shadow));
    }
    define(instruction, shadow, true);
  }

  void visitBinaryOperator(BinaryOperator& operation) {
    if (tainted_operands(operation).empty()) return;
    Value* a = known(operation.getOperand(0));
    Value* b = known(operation.getOperand(1));
    Value* sa = of(operation.getOperand(0)).shadow;
    Value* sb = of(operation.getOperand(1)).shadow;
    if (operation.isShift()) {
      Value* moved = builder_.CreateBinOp(operation.getOpcode(), sa, b);
      return define(operation, spoil(moved, builder_.CreateIsNotNull(sb)), !isa<Constant>(b));
    }
    // A written zero decides its bit.
    const auto conjunction = [&](Value* x, Value* y) {
      return builder_.CreateAnd({builder_.CreateOr(sa, sb), builder_.CreateOr(x, sa), builder_.CreateOr(y, sb)});
    };
    switch (operation.getOpcode()) {
      case Instruction::Or: {
        Value* first = origin_when_joined(operation.getOperand(0));
        Value* second = origin_when_joined(operation.getOperand(1));
        Value* not_a = builder_.CreateNot(a);
        Value* shadow = conjunction(not_a, builder_.CreateNot(b));
        taints_[&operation] = {shadow, builder_.CreateSelect(any(sb), second, first)};
        return;
      }
      case Instruction::And: return define(operation, conjunction(a, b), !isa<Constant>(a) && !isa<Constant>(b));
      case Instruction::Xor: return define(operation, builder_.CreateOr(sa, sb), true);
      case Instruction::Mul: {  // and here the product
        const auto nonzero = [&](Value* x, Value* y) { return builder_.CreateIsNotNull(builder_.CreateOr(x, y)); };
        Value* spoiled = builder_.CreateAnd({nonzero(sa, sb), nonzero(a, sa), nonzero(b, sb)});
        return define(operation, builder_.CreateSExt(spoiled, sa->getType()), true);
      }
      default: return visitInstruction(operation);
    }
  }

  /// Two values are known to differ if any written bits of them do.
  void visitICmpInst(ICmpInst& compare) {
    if (!compare.isEquality() || !compare.getOperand(0)->getType()->isIntOrIntVectorTy())
      return visitInstruction(compare);
    if (tainted_operands(compare).empty()) return;
    Value* unwritten = builder_.CreateOr(of(compare.getOperand(0)).shadow, of(compare.getOperand(1)).shadow);
    Value* differing = builder_.CreateXor(known(compare.getOperand(0)), known(compare.getOperand(1)));
    Value* undecided = builder_.CreateIsNull(builder_.CreateAnd(differing, builder_.CreateNot(unwritten)));
    define(compare, builder_.CreateAnd(builder_.CreateIsNotNull(unwritten), undecided), true);
  }

  void visitCastInst(CastInst& conversion) {
    Value* shadow = of(conversion.getOperand(0)).shadow;
    Type* type = shadow_type(conversion.getType());
    if (isa<BitCastInst>(conversion)) return define(conversion, builder_.CreateBitCast(shadow, type));
    if (!isa<TruncInst, ZExtInst, SExtInst, PtrToIntInst, IntToPtrInst>(conversion))
      return visitInstruction(conversion);
    define(conversion, builder_.CreateIntCast(shadow, type, isa<SExtInst>(conversion)));
  }

  void visitSelectInst(SelectInst& select) {
    if (tainted_operands(select).empty()) return;
    const Taint condition = of(select.getCondition());
    const Taint yes = of(select.getTrueValue());
    const Taint no = of(select.getFalseValue());
    Value* shadow = spoil(builder_.CreateSelect(select.getCondition(), yes.shadow, no.shadow), condition.shadow);
    if (select.getCondition()->getType()->isVectorTy()) return define(select, shadow);
    Value* origin = builder_.CreateSelect(select.getCondition(), yes.origin, no.origin);
    Value* chosen_blindly = builder_.CreateOr(condition.origin, image::kComputed);
    taints_[&select] = {shadow, builder_.CreateSelect(condition.shadow, chosen_blindly, origin)};
  }

  void visitFreezeInst(FreezeInst& freeze) { define(freeze, of(freeze.getOperand(0)).shadow); }
  void visitExtractValueInst(ExtractValueInst& instruction) { mirror(instruction, 1); }
  void visitInsertValueInst(InsertValueInst& instruction) { mirror(instruction, 2); }
  void visitExtractElementInst(ExtractElementInst& instruction) { mirror(instruction, 1); }
  void visitInsertElementInst(InsertElementInst& instruction) { mirror(instruction, 2); }
  void visitShuffleVectorInst(ShuffleVectorInst& instruction) { mirror(instruction, 2); }

  void visitPHINode(PHINode& phi) {
    phis_.push_back(&phi);
    taints_[&phi] = {builder_.CreatePHI(shadow_type(phi.getType()), 2), builder_.CreatePHI(builder_.getInt32Ty(), 2)};
  }

  // Decisions and calls.

  void visitBranchInst(BranchInst& branch) {
    if (branch.isConditional() && !branch.hasMetadata(kGuardMark)) require(branch.getCondition(), Decision::branch);
  }
  void visitSwitchInst(SwitchInst& choice) { require(choice.getCondition(), Decision::branch); }

  void visitReturnInst(ReturnInst& exit) {
    uint64_t passed = 0;
    if (exit.getReturnValue()) pass(exit.getReturnValue(), passed);
  }

  void visitCallInst(CallInst& call) {
    const Primitive primitive = primitive_of(call);
    if (primitive == Primitive::ballot) return require(call.getArgOperand(0), Decision::wave_operation);
    if (primitive == Primitive::shuffle) return shuffle(call);
    if (primitive != Primitive::none) return;
    if (call.getCalledOperand()->getName() == "printf") {
      for (Value* argument : call.args()) require(argument, Decision::output);
      return;
    }
    if (is_contained({Intrinsic::bswap, Intrinsic::bitreverse}, call.getIntrinsicID())) return mirror(call, 1);
    if (is_contained({Intrinsic::fshl, Intrinsic::fshr}, call.getIntrinsicID()) ||
        call.getCalledOperand()->getName() == "rukh.amdgcn.perm")
      return pick_bits(call);
    if (!checked_.contains(call.getCalledFunction())) return visitInstruction(call);
    uint64_t passed = 0;
    for (Value* argument : call.args()) pass(argument, passed);
    builder_.SetInsertPoint(call.getNextNode());
    if (!call.getType()->isVoidTy()) taints_[&call] = receive(call.getType(), passed = 0);
  }

  /// For a function whose third argument picks constants, and bits of the first two.
  void pick_bits(CallInst& call) {
    if (tainted_operands(call).empty()) return;
    Value* choice = call.getArgOperand(2);
    const auto pick = [&](Value* high, Value* low) {
      return builder_.CreateCall(call.getCalledFunction(), {high, low, known(choice)});
    };
    Value* none = Constant::getNullValue(call.getType());
    Value* constants = pick(none, none);
    Value* moved = pick(of(call.getArgOperand(0)).shadow, of(call.getArgOperand(1)).shadow);
    define(call, spoil(builder_.CreateXor(moved, constants), builder_.CreateIsNotNull(of(choice).shadow)),
           !isa<Constant>(choice));
  }

  // Memory.

  void visitLoadInst(LoadInst& load) {
    Type* type = load.getType();
    if (load.hasMetadata(kUnwrittenMark)) {
      Value* origin =
          builder_.CreateTrunc(ask(builder_, &Hooks::origin_of, load.getPointerOperand()), builder_.getInt32Ty());
      Value* shadow = spoil(Constant::getNullValue(shadow_type(type)), builder_.getTrue());
      return substitute(load, builder_.Insert(new FreezeInst(Constant::getNullValue(type))), {shadow, origin});
    }
    const Access access = checked_access(load, 0);
    if (never_changes(access)) return;
    tell(builder_, &Hooks::load, {sites_.at(access), access.root(), *access.address, buffer_});
    substitute(load, builder_.CreateAlignedLoad(type, in_buffer(type, 0), Align()), unpack(type));
  }

  void visitStoreInst(StoreInst& store) {
    const Access access = checked_access(store, 0);
    pack(store.getValueOperand());
    tell(builder_, &Hooks::store, {sites_.at(access), access.root(), *access.address, buffer_});
    replaced_.push_back(&store);
  }

  void visitMemSetInst(MemSetInst& fill) {
    const Access to = checked_access(fill, 0);
    Value* value = builder_.CreateZExt(fill.getValue(), builder_.getInt32Ty());
    tell(builder_, &Hooks::fill, {sites_.at(to), to.root(), *to.address, value, length(fill)});
    replaced_.push_back(&fill);
  }

  void visitMemTransferInst(MemTransferInst& copy) {
    const Access to = checked_access(copy, 0);
    const Access from = checked_access(copy, 1);
    Constant* from_site = never_changes(from) ? ConstantPointerNull::get(builder_.getPtrTy()) : sites_.at(from);
    tell(builder_, &Hooks::copy,
         {sites_.at(to), to.root(), *to.address, from_site, from.root(), *from.address, length(copy)});
    replaced_.push_back(&copy);
  }

  void visitAtomicRMWInst(AtomicRMWInst& instruction) {
    taints_[&instruction] =
        update(instruction, instruction.getValOperand(), instruction.getOperation() == AtomicRMWInst::Xchg);
  }

  void visitAtomicCmpXchgInst(AtomicCmpXchgInst& exchange) {
    const Taint old = update(exchange, exchange.getNewValOperand(), false);
    Value* shadow = builder_.CreateInsertValue(Constant::getNullValue(shadow_type(exchange.getType())), old.shadow, 0);
    taints_[&exchange] = {builder_.CreateInsertValue(shadow, any(old.shadow), 1), old.origin};
  }

 private:
  struct Requirement {
    Instruction* failed;
    Value* origin;
    Decision decision;
    Constant* site;
  };

  Taint of(Value* value) {
    const auto found = taints_.find(value);
    return found != taints_.end() ? found->second
                                  : Taint{Constant::getNullValue(shadow_type(value->getType())), builder_.getInt32(0)};
  }

  /// An `or` of masked and shifted parts assembles bit-fields or members. Any other computes, as in `flags |= 4`.
  Value* origin_when_joined(Value* operand) {
    using namespace PatternMatch;
    const bool part = match(operand, m_CombineOr(m_And(m_Value(), m_Constant()), m_Shl(m_Value(), m_Constant()))) ||
                      isa<ZExtInst>(operand);
    return part ? of(operand).origin : builder_.CreateOr(of(operand).origin, image::kComputed);
  }

  /// A value that is safe to compute shadows with.
  Value* known(Value* value) { return isa<ConstantInt>(value) ? value : builder_.CreateFreeze(value); }

  SmallVector<Taint, 2> tainted_operands(Instruction& instruction) {
    SmallVector<Taint, 2> found;
    for (Value* operand : instruction.operand_values()) {
      if (taints_.contains(operand) && !of(operand).clean()) found.push_back(of(operand));
    }
    return found;
  }

  Value* any(Value* shadow) {
    if (!shadow->getType()->isAggregateType()) {
      return builder_.CreateIsNotNull(
          builder_.CreateBitCast(shadow, builder_.getIntNTy(shadow->getType()->getPrimitiveSizeInBits())));
    }
    Value* result = builder_.getFalse();
    for (const unsigned i : seq(member_count(shadow->getType())))
      result = builder_.CreateOr(any(builder_.CreateExtractValue(shadow, i)), result);
    return result;
  }

  /// All unwritten where `condition` holds.
  Value* spoil(Value* shadow, Value* condition) {
    Type* type = shadow->getType();
    if (!type->isAggregateType()) return builder_.CreateSelect(condition, Constant::getAllOnesValue(type), shadow);
    for (const unsigned i : seq(member_count(type))) {
      shadow = builder_.CreateInsertValue(shadow, spoil(builder_.CreateExtractValue(shadow, i), condition), i);
    }
    return shadow;
  }

  /// The origin is that of an operand with unwritten bits.
  void define(Instruction& instruction, Value* shadow, bool computed = false) {
    Value* origin = nullptr;
    for (const Taint& operand : tainted_operands(instruction)) {
      origin = origin ? builder_.CreateSelect(any(operand.shadow), operand.origin, origin) : operand.origin;
    }
    if (origin) taints_[&instruction] = {shadow, computed ? builder_.CreateOr(origin, image::kComputed) : origin};
  }

  /// The shadow is the same operation on the shadows of the first `count` operands.
  void mirror(Instruction& instruction, unsigned count) {
    if (tainted_operands(instruction).empty()) return;
    Instruction* copy = instruction.clone();
    copy->mutateType(shadow_type(instruction.getType()));
    for (const unsigned i : seq(count)) copy->setOperand(i, of(instruction.getOperand(i)).shadow);
    define(instruction, builder_.CreateFreeze(builder_.Insert(copy)));
  }

  void substitute(Instruction& old, Value* value, Taint taint) {
    old.replaceAllUsesWith(value);
    taints_[value] = taint;
    replaced_.push_back(&old);
  }

  /// Splitting blocks waits until all shadows are made.
  void require(Value* value, Decision decision) {
    if (of(value).clean()) return;
    auto* point = cast<Instruction>(builder_.CreateFreeze(any(of(value).shadow)));
    requirements_.push_back({point, of(value).origin, decision, sites_.at(*builder_.GetInsertPoint())});
  }

  void enforce(const Requirement& requirement) {
    const auto& [failed, origin, decision, site] = requirement;
    builder_.SetInsertPoint(failed->getNextNode());
    only_if(builder_, failed);
    report(builder_, &Hooks::unwritten_used, {site, origin, builder_.getInt32(static_cast<uint32_t>(decision))});
  }

  /// A second shuffle carries the origin, and a bit for each unwritten byte.
  void shuffle(CallInst& call) {
    require(call.getArgOperand(1), Decision::wave_operation);
    const Taint taint = of(call.getArgOperand(0));
    if (taint.clean()) return;
    static_assert(image::kOriginBits + 4 == 32);
    auto* bytes = FixedVectorType::get(builder_.getInt8Ty(), 4);
    Value* flags = builder_.CreateBitCast(builder_.CreateIsNotNull(builder_.CreateBitCast(taint.shadow, bytes)),
                                          builder_.getIntNTy(4));
    Value* packed = builder_.CreateOr(builder_.CreateShl(taint.origin, 4), builder_.CreateZExt(flags, call.getType()));
    Value* moved = call_primitive(builder_, Primitive::shuffle, {packed, call.getArgOperand(1)});
    flags = builder_.CreateBitCast(builder_.CreateTrunc(moved, flags->getType()), bytes->getWithNewBitWidth(1));
    taints_[&call] = {builder_.CreateBitCast(builder_.CreateSExt(flags, bytes), call.getType()),
                      builder_.CreateLShr(moved, 4)};
  }

  /// The place of a value's origin, which its shadow follows. Null if there is no more room.
  Value* in_call_shadows(Type* type, uint64_t& used) {
    const uint64_t start = std::exchange(used, used + alignTo(sizeof(image::ValueHeader) + size_of(type), 8));
    if (used > sizeof(Hooks::call_shadows)) return nullptr;
    return builder_.CreatePtrAdd(call_primitive(builder_, Primitive::checks),
                                 builder_.getInt64(offsetof(Hooks, call_shadows) + start));
  }

  Value* after_origin(Value* place, uint64_t more = 0) {
    return builder_.CreatePtrAdd(place, builder_.getInt64(sizeof(image::ValueHeader) + more));
  }

  void pass(Value* value, uint64_t& used) {
    Value* place = in_call_shadows(value->getType(), used);
    if (!place) return;
    builder_.CreateStore(of(value).origin, place);
    builder_.CreateAlignedStore(of(value).shadow, after_origin(place), Align());
  }

  Taint receive(Type* type, uint64_t& used) {
    Value* place = in_call_shadows(type, used);
    if (!place) return of(Constant::getNullValue(type));
    return {builder_.CreateAlignedLoad(shadow_type(type), after_origin(place), Align()),
            builder_.CreateLoad(builder_.getInt32Ty(), place)};
  }

  uint64_t size_of(Type* type) const { return function_.getDataLayout().getTypeStoreSize(type); }

  /// Part 0 is the value, and part 1 its shadow.
  Value* in_buffer(Type* type, unsigned part) {
    const uint64_t needed = sizeof(image::ValueHeader) + 2 * size_of(type);
    if (cast<ConstantInt>(buffer_->getArraySize())->getZExtValue() < needed)
      buffer_->setOperand(0, builder_.getInt64(needed));
    return after_origin(buffer_, part * size_of(type));
  }

  void pack(Value* value) {
    Type* type = value->getType();
    if (type->isAggregateType())
      builder_.CreateMemSet(in_buffer(type, 0), builder_.getInt8(0), 2 * size_of(type), Align());
    builder_.CreateStore(of(value).origin, buffer_);
    builder_.CreateAlignedStore(value, in_buffer(type, 0), Align());
    builder_.CreateAlignedStore(of(value).shadow, in_buffer(type, 1), Align());
  }

  Taint unpack(Type* type) {
    return {builder_.CreateAlignedLoad(shadow_type(type), in_buffer(type, 1), Align()),
            builder_.CreateLoad(builder_.getInt32Ty(), buffer_)};
  }

  Access checked_access(Instruction& instruction, unsigned index) {
    const Access access = accesses_of(instruction)[index];
    require(*access.address, Decision::address);
    return access;
  }

  Value* length(MemIntrinsic& range) {
    require(range.getLength(), Decision::address);
    return builder_.CreateZExt(range.getLength(), builder_.getInt64Ty());
  }

  /// Its bounds have been checked, and nothing else can be wrong with reading it.
  bool never_changes(const Access& access) const {
    if (const auto* variable = dyn_cast<GlobalVariable>(access.root()))
      return variable->isConstant() && !variable->isExternallyInitialized();
    const auto* argument = dyn_cast<Argument>(access.root());
    return argument && is_kernel(function_) && argument->hasByRefAttr();
  }

  /// Returns what was known of the old value.
  Taint update(Instruction& instruction, Value* operand, bool replaces) {
    const Access access = checked_access(instruction, 0);
    pack(operand);
    Value* target = tell(builder_, &Hooks::begin_update,
                         {sites_.at(access), access.root(), *access.address, buffer_, builder_.getInt32(replaces)});
    access.address->set(builder_.CreateIntToPtr(target, builder_.getPtrTy()));
    const Taint old = unpack(operand->getType());
    builder_.SetInsertPoint(instruction.getNextNode());
    tell(builder_, &Hooks::end_update,
         {builder_.CreateZExt(changed_memory(instruction, operand), builder_.getInt32Ty())});
    return old;
  }

  /// The runtime cannot tell by looking, since another thread may have changed it back.
  Value* changed_memory(Instruction& update, Value* operand) {
    Type* bits = builder_.getIntNTy(8 * size_of(operand->getType()));
    const auto differ = [&](Value* a, Value* b) {
      return builder_.CreateICmpNE(builder_.CreateBitOrPointerCast(known(a), bits),
                                   builder_.CreateBitOrPointerCast(known(b), bits));
    };
    if (const auto* operation = dyn_cast<AtomicRMWInst>(&update))
      return differ(&update, buildAtomicRMWValue(operation->getOperation(), builder_, &update, operand));
    Value* replaced = differ(builder_.CreateExtractValue(&update, 0), operand);
    return builder_.CreateAnd(builder_.CreateExtractValue(&update, 1), replaced);
  }

  Function& function_;
  const FunctionSet& checked_;
  Sites& sites_;
  IRBuilder<> builder_;
  AllocaInst* buffer_ = nullptr;
  DenseMap<Value*, Taint> taints_;
  SmallVector<PHINode*> phis_;
  SmallVector<Requirement> requirements_;
  SmallVector<Instruction*> replaced_;
};

}  // namespace

void track_values(Module& module) {
  FunctionSet checked;
  for (Function& function : module) {
    if (is_checked(function)) checked.insert(&function);
  }
  Sites sites(module);
  for (Function* function : checked) ValueTracker(*function, checked, sites).run();
}

}  // namespace rukh::compiler
