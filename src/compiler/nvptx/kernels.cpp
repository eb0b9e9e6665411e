// form_ptx_kernels: gives each kernel NVPTX's calling convention, and parameters that PTX can have.
//
//   define void @k(ptr byref([0 x i32]) %none, ptr byref(%S) %s)    =>    define ptx_kernel void @k(ptr byval(%S) %s)
//
// PTX has no parameter of zero bytes, so those are left out. Its parameters are also limited in size and alignment, as
// AMD's are not. A kernel that is beyond either limit takes one pointer, to all of its arguments as the host packed
// them.

#include <llvm/Support/NVPTXAddrSpace.h>

#include "compiler/nvptx/nvptx.hpp"

namespace rukh::compiler {
namespace {

constexpr uint32_t kMostParameterBytes = 4096;
constexpr uint32_t kMostParameterAlignment = 128;

/// The caller redirects the uses of the old arguments, and erases the old kernel.
Function& with_parameters(Function& old, ArrayRef<Type*> types, ArrayRef<AttributeSet> attributes) {
  Function* kernel = move_body(old, FunctionType::get(old.getReturnType(), types, false));
  kernel->setAttributes(AttributeList::get(old.getContext(), old.getAttributes().getFnAttrs(), {}, attributes));
  return *kernel;
}

Function& take_pointer(Function& old, const KernelInfo& info) {
  Function& kernel = with_parameters(old, PointerType::get(old.getContext(), NVPTXAS::ADDRESS_SPACE_GLOBAL), {});
  kernel.addParamAttr(0, Attribute::NoAlias);
  IRBuilder<> builder = at_start(kernel);
  Value* packed = builder.CreateAddrSpaceCast(kernel.getArg(0), builder.getPtrTy());
  for (auto [argument, place] : zip(old.args(), info.arguments)) {
    Value* address = builder.CreateInBoundsPtrAdd(packed, builder.getInt64(place.offset));
    argument.replaceAllUsesWith(argument.hasByRefAttr() ? address : builder.CreateLoad(argument.getType(), address));
  }
  return kernel;
}

/// LLVM would write a type such as .u100.
bool is_odd_integer(const Type* type) {
  return type->isIntegerTy() && !is_contained({1U, 8U, 16U, 32U, 64U, 128U}, type->getIntegerBitWidth());
}

Function& take_values(Function& old, const KernelInfo& info) {
  SmallVector<Type*> types;
  SmallVector<AttributeSet> attributes;
  for (auto [argument, place] : zip(old.args(), info.arguments)) {
    if (place.size == 0) continue;
    AttrBuilder own(old.getContext(), argument.getAttributes());
    if (Type* type = argument.getParamByRefType()) own.removeAttribute(Attribute::ByRef).addByValAttr(type);
    const bool is_odd = is_odd_integer(argument.getType());
    if (is_odd) own.clear();
    types.push_back(is_odd ? Type::getIntNTy(old.getContext(), 8 * place.size) : argument.getType());
    attributes.push_back(AttributeSet::get(old.getContext(), own));
  }
  Function& kernel = with_parameters(old, types, attributes);
  Argument* next = kernel.arg_begin();
  for (auto [argument, place] : zip(old.args(), info.arguments)) {
    Value* value = nullptr;
    if (place.size != 0) {
      value = at_start(kernel).CreateTruncOrBitCast(next++, argument.getType());
    } else if (argument.hasByRefAttr()) {
      AllocaInst* nothing = at_start(kernel).CreateAlloca(argument.getParamByRefType());
      nothing->setAlignment(argument.getParamAlign().valueOrOne());
      value = nothing;
    } else {
      value = Constant::getNullValue(argument.getType());
    }
    if (isa<Argument>(value)) value->takeName(&argument);
    argument.replaceAllUsesWith(value);
  }
  return kernel;
}

}  // namespace

bool is_exit(const BasicBlock& start) {
  const auto matters = [](const Instruction& step) {
    return step.mayHaveSideEffects() && !step.isLifetimeStartOrEnd();
  };
  SmallPtrSet<const BasicBlock*, 4> seen;
  for (const BasicBlock* block = &start; block && seen.insert(block).second; block = block->getSingleSuccessor()) {
    if (any_of(*block, matters)) return false;
    if (isa<ReturnInst>(block->getTerminator())) return is_kernel(*block->getParent());
  }
  return false;
}

void form_ptx_kernels(Module& module, const Target& target, Interface& interface) {
  const uint32_t room = kMostParameterBytes - (folds(target) ? sizeof(image::FoldedBlock) : 0);
  for (KernelInfo& info : interface.kernels) {
    Function& old = *module.getFunction(info.name);
    const bool fit = info.argument_bytes <= room && info.argument_alignment <= kMostParameterAlignment;
    if (!fit) info.flags |= image::kPtxArgumentsInMemory;
    Function& kernel = fit ? take_values(old, info) : take_pointer(old, info);
    old.replaceAllUsesWith(&kernel);
    old.eraseFromParent();
    kernel.setCallingConv(CallingConv::PTX_Kernel);
    // AMD's compiler makes sure that a block of this size can be launched; so must NVIDIA's.
    kernel.addFnAttr("nvvm.maxntid", kernel.getFnAttribute(kMaxThreadsAttribute).getValueAsString());
  }
}

}  // namespace rukh::compiler
