#include "compiler/support/accesses.hpp"

#include <llvm/Analysis/ValueTracking.h>

namespace rukh::compiler {

Value* Access::root() const {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(*address, objects, nullptr, 0);
  return objects.size() == 1 ? const_cast<Value*>(objects.front()) : getUnderlyingObject(address->get(), 0);
}

SmallVector<Access, 2> accesses_of(Instruction& instruction) {
  const auto one = [&](unsigned operand, const Value* value, Align alignment) {
    const uint64_t bytes = instruction.getDataLayout().getTypeStoreSize(value->getType());
    Value* size = ConstantInt::get(Type::getInt64Ty(instruction.getContext()), bytes);
    return SmallVector<Access, 2>{
        {&instruction, &instruction.getOperandUse(operand), size, alignment, !isa<LoadInst>(instruction)}};
  };
  if (auto* load = dyn_cast<LoadInst>(&instruction)) {
    if (load->hasMetadata(kUnwrittenMark)) return {};
    // Clang reads the pointer to a __managed__ variable with the alignment of what it points to.
    const auto* variable = dyn_cast<GlobalVariable>(load->getPointerOperand());
    return one(0, load, variable && variable->getValueType() == load->getType() ? Align() : load->getAlign());
  }
  if (auto* store = dyn_cast<StoreInst>(&instruction)) return one(1, store->getOperand(0), store->getAlign());
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return one(0, update, update->getAlign());
  if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction))
    return one(0, exchange->getOperand(1), exchange->getAlign());
  auto* range = dyn_cast<MemIntrinsic>(&instruction);
  if (!range) return {};
  SmallVector<Access, 2> found{
      {range, &range->getRawDestUse(), range->getLength(), range->getDestAlign().valueOrOne(), true}};
  if (auto* copy = dyn_cast<MemTransferInst>(range))
    found.push_back({copy, &copy->getRawSourceUse(), copy->getLength(), copy->getSourceAlign().valueOrOne(), false});
  return found;
}

}  // namespace rukh::compiler
