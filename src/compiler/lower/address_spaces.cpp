// flatten_address_spaces: removes all that ties the IR's types and attributes to an AMD GPU.
//
//   @tile = addrspace(3) global [4 x i32] undef           @tile = global [4 x i32] undef "rukh-shared"
//   %a = alloca i32, addrspace(5)                   =>    %a = alloca i32
//   %p = addrspacecast ptr addrspace(5) %a to ptr         store i32 0, ptr %a
//   store i32 0, ptr %p
//
// A CPU has one address space, and NVPTX gives some of AMD's numbers another meaning and infers its own. Pointer types
// occur inside signatures, vtables and intrinsic names, so every global is made anew and every instruction remapped.
// Where the new data layout would move a field, the access is first spelled in bytes. A buffer's descriptor, which
// is a pointer of 128 bits, becomes an integer.

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "compiler/lower/lower.hpp"

namespace rukh::compiler {
namespace {

// Both back ends lay out memory like this. With no native 64-bit integers the optimiser keeps indices narrow, which
// halves the width of their vectors.
constexpr StringLiteral kDataLayout = "e-i64:64-i128:128-n32";

bool is_descriptor(const Type* type) {
  return type->isPointerTy() && type->getPointerAddressSpace() == AMDGPUAS::BUFFER_RESOURCE;
}

bool same_layout(Type* type, const DataLayout& a, const DataLayout& b) {
  if (auto* array = dyn_cast<ArrayType>(type)) return same_layout(array->getElementType(), a, b);
  if (type->isPointerTy() || !type->isSized()) return !is_descriptor(type);
  if (a.getTypeAllocSize(type) != b.getTypeAllocSize(type)) return false;
  auto* structure = dyn_cast<StructType>(type);
  if (!structure) return true;
  return a.getStructLayout(structure)->getMemberOffsets() == b.getStructLayout(structure)->getMemberOffsets() &&
         all_of(structure->elements(), [&](Type* member) { return same_layout(member, a, b); });
}

void pin_layouts(Module& module, const DataLayout& next) {
  const DataLayout& layout = module.getDataLayout();
  for (GetElementPtrInst* address : all<GetElementPtrInst>(module)) {
    if (same_layout(address->getSourceElementType(), layout, next)) continue;
    IRBuilder<> builder(address);
    replace(*address, builder.CreatePtrAdd(address->getPointerOperand(), emitGEPOffset(&builder, layout, address)));
  }
  for (GlobalVariable& variable : module.globals()) {
    if (variable.hasInitializer() && !variable.getInitializer()->isNullValue() &&
        !isa<UndefValue>(variable.getInitializer()) && !same_layout(variable.getValueType(), layout, next)) {
      module.getContext().emitError("the initialiser of '" + source_name(variable) +
                                    "' has an under-aligned 128-bit member, which is not supported");
    }
  }
}

class Flattener final : public ValueMapTypeRemapper, public ValueMaterializer {
 public:
  explicit Flattener(Module& module)
      : module_(module), mapper_(values_, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals, this, this) {}

  void run() {
    const SmallVector<GlobalVariable*> variables(make_pointer_range(module_.globals()));
    const SmallVector<Function*> functions(make_pointer_range(module_.functions()));
    for (GlobalVariable* variable : variables) values_[variable] = redeclare(*variable);
    for (Function* function : functions) values_[function] = redeclare(*function);

    for (GlobalVariable* variable : variables) {
      if (!variable->hasInitializer()) continue;
      cast<GlobalVariable>(values_[variable])->setInitializer(mapper_.mapConstant(*variable->getInitializer()));
      variable->setInitializer(nullptr);
    }
    for (Instruction* instruction : all(module_)) mapper_.remapInstruction(*instruction);
    for (CastInst* conversion : all<CastInst>(module_)) {
      if (CastInst::castIsValid(conversion->getOpcode(), conversion->getSrcTy(), conversion->getType())) continue;
      IRBuilder<> builder(conversion);
      replace(*conversion, reinterpret(builder, conversion->getOperand(0), conversion->getType()));
    }

    values_.clear();
    for (GlobalValue* old : concat<GlobalValue*>(variables, functions)) {
      old->removeDeadConstantUsers();
      old->replaceAllUsesWith(PoisonValue::get(old->getType()));  // metadata may still name it
      old->eraseFromParent();
    }
    for (Function& function : make_early_inc_range(module_)) {
      if (std::optional<Function*> renamed = Intrinsic::remangleIntrinsicFunction(&function)) {
        function.replaceAllUsesWith(*renamed);
        function.eraseFromParent();
      }
    }
  }

 private:
  Type* remapType(Type* type) override {
    if (is_descriptor(type)) return Type::getInt128Ty(type->getContext());
    if (type->isPointerTy()) return PointerType::getUnqual(type->getContext());
    if (type->getNumContainedTypes() == 0) return type;
    if (Type* known = types_.lookup(type)) return known;
    const SmallVector<Type*> parts = map_to_vector(type->subtypes(), [&](Type* part) { return remapType(part); });
    return types_[type] = ArrayRef(parts) == type->subtypes() ? type : rebuild(type, parts);
  }

  static Type* rebuild(Type* type, ArrayRef<Type*> parts) {
    if (auto* array = dyn_cast<ArrayType>(type)) return ArrayType::get(parts[0], array->getNumElements());
    if (auto* vector = dyn_cast<VectorType>(type)) return VectorType::get(parts[0], vector);
    if (auto* record = dyn_cast<StructType>(type))
      return StructType::get(type->getContext(), parts, record->isPacked());
    return FunctionType::get(parts[0], parts.drop_front(), type->isFunctionVarArg());
  }

  Value* materialize(Value* value) override {
    auto* expression = dyn_cast<ConstantExpr>(value);
    if (isa<ConstantPointerNull, ConstantExpr>(value) && is_descriptor(value->getType())) {
      const auto* bits = expression ? dyn_cast<ConstantInt>(expression->getOperand(0)) : nullptr;
      return ConstantInt::get(value->getContext(), bits ? bits->getValue().zextOrTrunc(128) : APInt(128, 0));
    }
    if (!expression || expression->getOpcode() != Instruction::AddrSpaceCast) return nullptr;
    return MapValue(expression->getOperand(0), values_, RF_NoModuleLevelChanges, this, this);
  }

  GlobalVariable* redeclare(GlobalVariable& old) {
    auto* variable = new GlobalVariable(module_, remapType(old.getValueType()), old.isConstant(), old.getLinkage(),
                                        nullptr, "", &old, GlobalValue::NotThreadLocal, 0);
    variable->copyAttributesFrom(&old);
    variable->copyMetadata(&old, 0);
    variable->takeName(&old);
    if (old.getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS) variable->addAttribute(kSharedAttribute);
    if (old.getAddressSpace() == AMDGPUAS::CONSTANT_ADDRESS) variable->addAttribute(kConstantAttribute);
    return variable;
  }

  Function* redeclare(Function& old) {
    Function* function = move_body(old, cast<FunctionType>(remapType(old.getFunctionType())));
    for (auto [from, to] : zip(old.args(), function->args())) {
      from.mutateType(to.getType());
      from.replaceAllUsesWith(&to);
      to.takeName(&from);
      if (Type* pointee = to.getParamByRefType()) {
        to.removeAttr(Attribute::ByRef);
        to.addAttr(Attribute::getWithByRefType(to.getContext(), remapType(pointee)));
      }
    }
    return function;
  }

  Module& module_;
  DenseMap<Type*, Type*> types_;
  ValueToValueMapTy values_;
  ValueMapper mapper_;
};

void make_ordinary(Function& function) {
  const Attribute bounds = function.getFnAttribute("amdgpu-flat-work-group-size");
  AttributeMask foreign;
  for (const Attribute& attribute : function.getAttributes().getFnAttrs()) {
    if (attribute.isStringAttribute() && !attribute.getKindAsString().starts_with("rukh-")) {
      foreign.addAttribute(attribute);
    }
  }
  for (Attribute::AttrKind kind :
       {Attribute::StackProtect, Attribute::StackProtectStrong, Attribute::StackProtectReq}) {
    foreign.addAttribute(kind);
  }
  function.removeFnAttrs(foreign);
  if (function.getCallingConv() != CallingConv::AMDGPU_KERNEL) return;

  function.setCallingConv(CallingConv::C);
  function.addFnAttr(kKernelAttribute);
  unsigned threads = 1024;  // AMD's compiler overlooks a bound that is greater
  if (bounds.isValid()) bounds.getValueAsString().split(',').second.getAsInteger(10, threads);
  function.addFnAttr(kMaxThreadsAttribute, std::to_string(std::min(threads, 1024U)));
  // What the constant address space said of an argument in memory: it never changes, so it need not be copied.
  for (Argument& argument : function.args()) {
    if (!argument.hasByRefAttr()) continue;
    argument.addAttr(Attribute::NoAlias);
    argument.addAttr(Attribute::ReadOnly);
  }
}

/// Drops "DW_OP_constu <space>, DW_OP_swap, DW_OP_xderef", which hides a variable from a CPU's debugger.
DIExpression* without_address_space(DIExpression* expression) {
  // LLVM's extractAddressClass keeps the wrong end of a longer expression, such as a structured binding's.
  const ArrayRef<uint64_t> words = expression->getElements();
  const bool names_space = words.size() >= 4 && words[0] == dwarf::DW_OP_constu && words[2] == dwarf::DW_OP_swap &&
                           words[3] == dwarf::DW_OP_xderef;
  return DIExpression::get(expression->getContext(), words.drop_front(names_space ? 4 : 0));
}

void flatten_debug_info(Module& module) {
  for (Instruction* instruction : all(module)) {
    for (DbgVariableRecord& record : filterDbgVars(instruction->getDbgRecordRange())) {
      record.setExpression(without_address_space(record.getExpression()));
    }
  }
  for (GlobalVariable& variable : module.globals()) {
    SmallVector<DIGlobalVariableExpression*> descriptions;
    variable.getDebugInfo(descriptions);
    variable.eraseMetadata(LLVMContext::MD_dbg);
    for (DIGlobalVariableExpression* old : descriptions) {
      variable.addDebugInfo(DIGlobalVariableExpression::get(module.getContext(), old->getVariable(),
                                                            without_address_space(old->getExpression())));
    }
  }
}

}  // namespace

void flatten_address_spaces(Module& module) {
  const DataLayout layout(kDataLayout);
  pin_layouts(module, layout);
  Flattener(module).run();
  module.setDataLayout(layout);
  module.setTargetTriple(Triple());
  for (Function& function : module) make_ordinary(function);
  for (Instruction* instruction : all(module)) instruction->setMetadata(LLVMContext::MD_noalias_addrspace, nullptr);
  flatten_debug_info(module);
}

}  // namespace rukh::compiler
