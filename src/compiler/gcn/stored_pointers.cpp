// shorten_stored_pointers: keeps a pointer of address space 3 within the four bytes that it has in a struct or array.
//
//   store ptr addrspace(3) %p, ptr %field    =>    store i32 (ptrtoint %p), ptr %field
//
// Elsewhere such a pointer is as wide as any other. A reference does not tell whether it is to a member, so a module
// with one such aggregate shortens all that it stores.

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

#include "compiler/gcn/short_addresses.hpp"

namespace rukh::compiler {
namespace {

bool holds_shared_pointer(const Type* type) {
  if (type->isPointerTy()) return type->getPointerAddressSpace() == AMDGPUAS::LOCAL_ADDRESS;
  return type->isAggregateType() && any_of(type->subtypes(), holds_shared_pointer);
}

bool steps_over_shared_pointer(const GetElementPtrInst* step) {
  return holds_shared_pointer(step->getSourceElementType());
}

unsigned count_members(const Type* type) {
  return type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
}

Constant* null_of(Type* pointer) {
  return ConstantExpr::getAddrSpaceCast(Constant::getNullValue(PointerType::getUnqual(pointer->getContext())), pointer);
}

/// As on AMD, since 0 is an address in shared memory.
constexpr uint32_t kStoredNull = ~0U;

Value* load(IRBuilderBase& builder, Type* type, Value* address) {
  if (!holds_shared_pointer(type)) return builder.CreateAlignedLoad(type, address, Align(1));
  if (type->isPointerTy()) {
    Value* bits = builder.CreateLoad(builder.getInt32Ty(), address);
    Value* is_null = builder.CreateICmpEQ(bits, builder.getInt32(kStoredNull));
    return builder.CreateSelect(is_null, null_of(type), builder.CreateIntToPtr(bits, type));
  }
  Value* whole = PoisonValue::get(type);
  for (const unsigned i : seq(count_members(type))) {
    Value* place = builder.CreateConstInBoundsGEP2_32(type, address, 0, i);
    whole = builder.CreateInsertValue(whole, load(builder, ExtractValueInst::getIndexedType(type, i), place), i);
  }
  return whole;
}

void store(IRBuilderBase& builder, Value* value, Value* address) {
  Type* type = value->getType();
  if (!holds_shared_pointer(type)) {
    builder.CreateAlignedStore(value, address, Align(1));
  } else if (type->isPointerTy()) {
    Value* is_null = builder.CreateICmpEQ(value, null_of(type));
    Value* bits = builder.CreatePtrToInt(value, builder.getInt32Ty());
    builder.CreateStore(builder.CreateSelect(is_null, builder.getInt32(kStoredNull), bits), address);
  } else {
    for (const unsigned i : seq(count_members(type)))
      store(builder, builder.CreateExtractValue(value, i), builder.CreateConstInBoundsGEP2_32(type, address, 0, i));
  }
}

}  // namespace

void gcn::shorten_stored_pointers(Module& module) {
  if (none_of(all<GetElementPtrInst>(module), steps_over_shared_pointer)) return;
  for (Instruction* access : all(module)) {
    if (!isa<LoadInst, StoreInst>(access) || !holds_shared_pointer(getLoadStoreType(access))) continue;
    Value* address = getLoadStorePointerOperand(access);
    IRBuilder<> builder(access);
    if (isa<LoadInst>(access)) {
      replace(*access, load(builder, access->getType(), address));
    } else {
      store(builder, access->getOperand(0), address);
      access->eraseFromParent();
    }
  }
  for (GetElementPtrInst* step : filter_to_vector(all<GetElementPtrInst>(module), steps_over_shared_pointer)) {
    IRBuilder<> builder(step);
    Value* offset = emitGEPOffset(&builder, module.getDataLayout(), step);
    replace(*step, builder.CreatePtrAdd(step->getPointerOperand(), offset));
  }
}

}  // namespace rukh::compiler
