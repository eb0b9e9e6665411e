// widen_private_arrays: gives each lane its own copy of each local variable that is still in memory.
//
// Where every access to a variable can be seen, the lanes' copies are interleaved, as in a GPU's scratch memory:
//
//   address = base + offset * width + lane * granule
//
// Lanes that use the same index then touch consecutive elements. Pointer arithmetic is left as it was, and only the
// accesses are redirected. If the address escapes, each lane's copy must be in one piece, and they follow each other.

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/support/primitives.hpp"
#include "compiler/vector/builder.hpp"

namespace rukh::compiler {
namespace {

/// Turns a copy or fill of known size into loads and stores, if it is short or would make a variable escape.
void expand(MemIntrinsic& operation) {
  const auto* length = dyn_cast<ConstantInt>(operation.getLength());
  if (!length || length->isZero()) return;
  const uint64_t bytes = length->getZExtValue();
  auto* copy = dyn_cast<MemTransferInst>(&operation);
  const bool local = is_private(operation.getRawDest()) || (copy && is_private(copy->getRawSource()));
  if (bytes > kMostUnrolledBytes && (!local || isa<MemMoveInst>(operation))) return;

  Align alignment = std::min(commonAlignment(operation.getDestAlign().valueOrOne(), bytes), Align(8));
  if (copy) alignment = std::min(alignment, copy->getSourceAlign().valueOrOne());
  IRBuilder<> builder(&operation);
  Type* word = builder.getIntNTy(8 * alignment.value());
  Type* type = bytes <= kMostUnrolledBytes ? FixedVectorType::get(word, bytes / alignment.value()) : word;
  Value* destination = operation.getRawDest();
  Value* source = copy ? copy->getRawSource() : nullptr;
  if (type == word) {
    auto [position, index] =
        SplitBlockAndInsertSimpleForLoop(builder.getInt64(bytes / alignment.value()), operation.getIterator());
    builder.SetInsertPoint(position);
    destination = builder.CreateInBoundsGEP(word, destination, index);
    if (copy) source = builder.CreateInBoundsGEP(word, source, index);
  }
  const unsigned count = type->getPrimitiveSizeInBits() / 8;
  Value* value =
      copy ? builder.CreateAlignedLoad(type, source, alignment)
           : builder.CreateBitCast(builder.CreateVectorSplat(count, cast<MemSetInst>(operation).getValue()), type);
  builder.CreateAlignedStore(value, destination, alignment);
  operation.eraseFromParent();
}

struct Accesses {
  SmallVector<Instruction*> all;
  Align granule = Align(8);  ///< divides each one's size and offset
};

/// What divides every offset that the step can add. Programs read words at any byte and AMD allows it, so the alignment
/// that an access claims proves nothing.
Align least_step(const GetElementPtrInst& step) {
  SmallMapVector<Value*, APInt, 4> terms;
  APInt constant(64, 0);
  if (!step.collectOffset(step.getDataLayout(), 64, terms, constant)) return {};
  unsigned zeros = std::min(constant.countr_zero(), 3U);
  for (const auto& [index, scale] : terms)
    zeros =
        std::min(zeros, scale.countr_zero() + computeKnownBits(index, step.getDataLayout()).countMinTrailingZeros());
  return Align(1U << zeros);
}

/// The loads and stores of a variable, if nothing else can see its address or confuse it with another.
std::optional<Accesses> visible_accesses(AllocaInst& variable) {
  SmallSetVector<Value*, 16> pointers;
  pointers.insert(&variable);
  Accesses accesses;
  for (size_t i = 0; i < pointers.size(); ++i) {
    for (Use& use : pointers[i]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      if (isa<GetElementPtrInst, PHINode, SelectInst>(user)) {
        pointers.insert(user);
        if (const auto* step = dyn_cast<GetElementPtrInst>(user))
          accesses.granule = std::min(accesses.granule, least_step(*step));
      } else if (isa<LoadInst>(user) ||
                 (isa<StoreInst>(user) && use.getOperandNo() == StoreInst::getPointerOperandIndex())) {
        Type* type = getLoadStoreType(user);
        if (user->isAtomic() || type->isAggregateType() || !is_packed_element(type->getScalarType()))
          return std::nullopt;
        accesses.all.push_back(user);
        accesses.granule = commonAlignment(std::min(accesses.granule, getLoadStoreAlignment(user)),
                                           variable.getDataLayout().getTypeStoreSize(type));
      } else if (!isa<ICmpInst>(user)) {
        return std::nullopt;
      }
    }
  }
  for (Value* pointer : pointers) {
    const auto foreign = [&](Value* operand) {
      return operand->getType()->isPointerTy() && !pointers.contains(operand);
    };
    if (any_of(cast<Instruction>(pointer)->operand_values(), foreign)) return std::nullopt;
  }
  return accesses;
}

Value* offset_in(IRBuilderBase& builder, AllocaInst& variable, Value* pointer) {
  if (pointer == &variable) return builder.getInt64(0);
  auto* step = dyn_cast<GetElementPtrInst>(pointer);
  if (!step) return builder.CreatePtrDiff(builder.getInt8Ty(), pointer, &variable);
  return builder.CreateAdd(emitGEPOffset(&builder, variable.getDataLayout(), step),
                           offset_in(builder, variable, step->getPointerOperand()));
}

Value* reinterpret(IRBuilderBase& builder, Value* value, Type* type) {
  const auto as_numbers = [&](Type* any) {
    return any->isPtrOrPtrVectorTy() ? any->getWithNewType(builder.getInt64Ty()) : any;
  };
  value = builder.CreateBitOrPointerCast(value, as_numbers(value->getType()));
  return builder.CreateBitOrPointerCast(builder.CreateBitCast(value, as_numbers(type)), type);
}

/// Moves an access to the interleaved address, in pieces if it is larger than the granule.
void interleave(Instruction& access, AllocaInst& variable, Value* lane, unsigned width, Align granule) {
  IRBuilder<> builder(&access);
  const DataLayout& layout = access.getDataLayout();
  Value* row =
      builder.CreateMul(offset_in(builder, variable, getLoadStorePointerOperand(&access)), builder.getInt64(width));
  Value* first = builder.CreateGEP(builder.getIntNTy(8 * granule.value()), builder.CreatePtrAdd(&variable, row), lane);
  Type* type = getLoadStoreType(&access);
  const unsigned count = layout.getTypeStoreSize(type) / granule.value();
  auto* store = dyn_cast<StoreInst>(&access);
  if (count == 1 && !type->isVectorTy()) {
    access.setOperand(store ? StoreInst::getPointerOperandIndex() : LoadInst::getPointerOperandIndex(), first);
    return setLoadStoreAlignment(&access, granule);
  }

  auto* pieces = FixedVectorType::get(builder.getIntNTy(8 * granule.value()), count);
  Value* value = store ? reinterpret(builder, store->getValueOperand(), pieces) : PoisonValue::get(pieces);
  for (unsigned i = 0; i < count; ++i) {
    Value* address = builder.CreatePtrAdd(first, builder.getInt64(i * width * granule.value()));
    if (store) {
      builder.CreateAlignedStore(builder.CreateExtractElement(value, i), address, granule);
    } else {
      value =
          builder.CreateInsertElement(value, builder.CreateAlignedLoad(pieces->getElementType(), address, granule), i);
    }
  }
  replace(access, store ? nullptr : reinterpret(builder, value, type));
}

}  // namespace

bool is_private(const Value* pointer) { return isa<AllocaInst>(getUnderlyingObject(pointer, 0)); }

void widen_private_arrays(Function& function, const StrandLayout& strand) {
  const unsigned width = strand.width;
  const DataLayout& layout = function.getDataLayout();
  for (MemIntrinsic* operation : all<MemIntrinsic>(function)) expand(*operation);
  const SmallVector<AllocaInst*> variables = all<AllocaInst>(function);
  if (variables.empty()) return;

  BasicBlock& entry = function.getEntryBlock();
  for (AllocaInst* variable : variables) variable->moveBefore(entry, entry.begin());
  IRBuilder<> builder = at_start(function);
  Value* lane = builder.CreateZExt(builder.CreateAnd(call_primitive(builder, Primitive::thread_index), width - 1),
                                   builder.getInt64Ty());
  for (AllocaInst* variable : variables) {
    builder.SetInsertPoint(cast<Instruction>(lane)->getNextNode());
    uint64_t bytes = *variable->getAllocationSize(layout);
    const auto accesses = visible_accesses(*variable);
    if (accesses) {
      for (Instruction* access : accesses->all) interleave(*access, *variable, lane, width, accesses->granule);
      bytes = alignTo(bytes, accesses->granule);
    } else {
      bytes = alignTo(bytes, variable->getAlign());
      Value* own = builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), bytes), variable, lane);
      variable->replaceUsesWithIf(own, [&](const Use& use) { return use.getUser() != own; });
    }
    variable->setAllocatedType(ArrayType::get(builder.getInt8Ty(), bytes * width));
    if (accesses) variable->setMetadata(kInterleaved, MDNode::get(function.getContext(), {}));
    variable->setOperand(0, builder.getInt32(1));
    variable->setAlignment(std::max(variable->getAlign(), Align(64)));
  }
}

}  // namespace rukh::compiler
