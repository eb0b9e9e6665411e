// wrap_shared_addresses: computes offsets into shared and private memory in 32 bits, as a GPU does.
//
//   %wide = zext i32 %i to i64                          %bytes = shl i32 %i, 2
//   %p = getelementptr i32, ptr @tile, i64 %wide   =>   %p = getelementptr i8, ptr @tile, i64 (sext %bytes)
//
// Programs rely on it without knowing, when an unsigned index stands for a negative one. An index that is known to be
// small is left alone. AMD's compiler wraps only what its optimiser has found to be in shared memory. Code that has
// not been optimised knows less, so there a pointer that may be in shared memory is asked at run time.

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>

#include "compiler/lock_step/footprints.hpp"
#include "compiler/lock_step/lock_step.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

bool may_wrap(const GetElementPtrInst& address) {
  SmallMapVector<Value*, APInt, 4> terms;
  APInt constant(64, 0);
  const DataLayout& layout = address.getDataLayout();
  if (address.getType()->isVectorTy() || !address.collectOffset(layout, 64, terms, constant)) return false;
  return !constant.isSignedIntN(32) || any_of(terms, [&](const auto& term) {
    return ComputeMaxSignificantBits(term.first, layout) + term.second.getSignificantBits() > 32;
  });
}

void wrap(GetElementPtrInst& address, bool ask) {
  IRBuilder<> builder(&address);
  SmallMapVector<Value*, APInt, 4> terms;
  APInt constant(64, 0);
  (void)address.collectOffset(address.getDataLayout(), 64, terms, constant);
  Value* narrow = builder.getInt(constant.trunc(32));
  for (auto& [index, factor] : terms) {
    Value* low = isa<ZExtInst, SExtInst>(index) ? cast<CastInst>(index)->getOperand(0) : index;
    low = builder.CreateIntCast(low, builder.getInt32Ty(), !isa<ZExtInst>(index));
    narrow = builder.CreateAdd(builder.CreateMul(low, builder.getInt(factor.trunc(32))), narrow);
  }
  Value* offset = builder.CreateSExt(narrow, builder.getInt64Ty());
  if (ask) {
    offset = builder.CreateSelect(call_primitive(builder, Primitive::is_shared, address.getPointerOperand()), offset,
                                  emitGEPOffset(&builder, address.getDataLayout(), &address, true));
  }
  replace(address, builder.CreatePtrAdd(address.getPointerOperand(), offset));
}

/// The optimiser makes a constant of s[t - 1] where it knows that t is 0.
void wrap_constant(Use& operand, const DataLayout& layout) {
  auto* address = dyn_cast<ConstantExpr>(operand.get());
  if (!address || !address->getType()->isPointerTy()) return;
  APInt offset(layout.getIndexTypeSizeInBits(address->getType()), 0);
  auto* variable = dyn_cast<GlobalVariable>(address->stripAndAccumulateConstantOffsets(layout, offset, true));
  if (!variable || !is_shared(*variable) || offset.isSignedIntN(32)) return;
  IRBuilder<> builder(address->getContext());
  operand.set(builder.CreatePtrAdd(ConstantExpr::getPointerBitCastOrAddrSpaceCast(variable, address->getType()),
                                   builder.getInt64(offset.trunc(32).getSExtValue())));
}

}  // namespace

void wrap_shared_addresses(Module& module, bool optimised) {
  const bool shares = any_of(module.globals(), [](const GlobalVariable& variable) { return is_shared(variable); });
  for (Instruction* instruction : all(module)) {
    for (Use& operand : instruction->operands()) wrap_constant(operand, module.getDataLayout());
  }
  Footprints footprints(module);
  SmallVector<std::pair<GetElementPtrInst*, bool>> found;
  for (GetElementPtrInst* address : all<GetElementPtrInst>(module)) {
    const bool own = footprints.is_private(address);
    if (!(own || (shares && footprints.may_be_shared(address))) || !may_wrap(*address)) continue;
    const bool unsure = !own && footprints.may_be_unshared(address);
    if (!unsure || !optimised) found.emplace_back(address, unsure);
  }
  for (const auto [address, unsure] : found) wrap(*address, unsure);
}

}  // namespace rukh::compiler
