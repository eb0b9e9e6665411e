// separate_strides: keeps LLVM 22's merging of loads and stores from mistaking one address for another.
//
//   %p = getelementptr i32, ptr %in, i64 (zext %i)              %p as before
//   %q = getelementptr [4 x i32], ptr %in, i64 (zext %i)   =>   %q = getelementptr i8, ptr %in, i64 (16 * zext %i)
//
// It compares two extended indices from one base as if their elements had one size. So only the addresses with the
// smallest elements keep that form.

#include <llvm/Analysis/Utils/Local.h>

#include "compiler/nvptx/nvptx.hpp"

namespace rukh::compiler {

void separate_strides(Module& module) {
  const DataLayout& layout = module.getDataLayout();
  const auto stride_of = [&](const GetElementPtrInst* address) {
    return layout.getTypeAllocSize(address->getResultElementType()).getFixedValue();
  };
  for (Function& function : module) {
    MapVector<const Value*, SmallVector<GetElementPtrInst*, 4>> by_base;
    for (GetElementPtrInst* address : all<GetElementPtrInst>(function)) {
      if (!isa<SExtInst, ZExtInst>(address->getOperand(address->getNumIndices()))) continue;
      APInt offset(layout.getIndexTypeSizeInBits(address->getType()), 0);
      by_base[address->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true)].push_back(address);
    }
    for (const auto& addresses : make_second_range(by_base)) {
      const uint64_t least = *min_element(map_to_vector(addresses, stride_of));
      for (GetElementPtrInst* address : addresses) {
        if (stride_of(address) == least) continue;
        IRBuilder<> builder(address);
        Value* offset = emitGEPOffset(&builder, layout, address);
        replace(*address, builder.CreatePtrAdd(address->getPointerOperand(), offset, "", address->getNoWrapFlags()));
      }
    }
  }
}

}  // namespace rukh::compiler
