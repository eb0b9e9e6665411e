// Gives each CPU device its own copy of the variables that kernels can write, away from the host program's data.
//
// They are laid out in one block with a margin on both sides, which the runtime fills with their initial values. The
// first device uses that block, where a debugger finds them. Any other has a copy, and tells its kernels how far away:
//
//   @n = global i32 7                 @rukh.variables = global { margin, i32, ptr, margin } zeroinitializer
//   @p = global ptr @n         =>     @rukh.initial = constant { i32 7, ptr @n }     ; the word at 8 is a pointer
//                                     @n = alias ..., @p = alias ...
//
//   store i32 1, ptr @n               %offset = call i64 @__rukh_cpu_variable_offset(ptr %strand)
//                                     store i32 1, ptr (@n + %offset)
//
// A constant that holds the address of such a variable differs between devices too, and so lies in the block. The
// offset is added after all analyses, which therefore see plain variables.
//
// There are three steps. mark_device_variables chooses the variables, once no pass will add one, and makes all
// external, for the copies of the functions. offset_device_variables follows bind_strand in each copy.
// gather_device_variables makes the block.

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/cpu/cpu.hpp"

namespace rukh::compiler {
namespace {

constexpr StringLiteral kPerDevice = "rukh-per-device";

SmallVector<GlobalVariable*> per_device_variables(Module& module) {
  return filter_to_vector(make_pointer_range(module.globals()),
                          [](const GlobalVariable* variable) { return variable->hasAttribute(kPerDevice); });
}

bool starts_as_zero(const GlobalVariable* variable) {
  return variable->getInitializer()->isNullValue() || isa<UndefValue>(variable->getInitializer());
}

bool is_address_in_block(const Value* value) {
  if (const auto* variable = dyn_cast<GlobalVariable>(value)) return variable->hasAttribute(kPerDevice);
  const auto* expression = dyn_cast<ConstantExpr>(value);
  return expression && any_of(expression->operand_values(), is_address_in_block);
}

void find_pointers(const Constant& value, uint64_t offset, const DataLayout& layout, std::vector<uint64_t>& found) {
  if (is_address_in_block(&value)) found.push_back(offset);
  if (!isa<ConstantAggregate>(value)) return;
  auto* record = dyn_cast<StructType>(value.getType());
  for (const Use& member : value.operands()) {
    const unsigned i = member.getOperandNo();
    const uint64_t place =
        record ? layout.getStructLayout(record)->getElementOffset(i) : i * layout.getTypeAllocSize(member->getType());
    find_pointers(*cast<Constant>(member), offset + place, layout, found);
  }
}

ArrayType* bytes_type(Module& module, uint64_t count) {
  return ArrayType::get(Type::getInt8Ty(module.getContext()), count);
}

Constant* address_in(GlobalVariable& block, uint64_t offset) {
  IRBuilder<> folder(block.getContext());
  return cast<Constant>(folder.CreateInBoundsPtrAdd(&block, folder.getInt64(offset)));
}

/// The name and the debug information stay.
void move_into(GlobalVariable& block, uint64_t offset, GlobalVariable& variable) {
  auto* alias = GlobalAlias::create(variable.getValueType(), 0, GlobalValue::InternalLinkage, "",
                                    address_in(block, offset), block.getParent());
  alias->takeName(&variable);
  SmallVector<DIGlobalVariableExpression*> descriptions;
  variable.getDebugInfo(descriptions);
  for (const DIGlobalVariableExpression* old : descriptions) {
    DIExpression* place = DIExpression::prepend(old->getExpression(), DIExpression::ApplyOffset, offset);
    block.addDebugInfo(DIGlobalVariableExpression::get(block.getContext(), old->getVariable(), place));
  }
  variable.replaceAllUsesWith(alias);
  variable.eraseFromParent();
}

}  // namespace

void mark_device_variables(Module& module) {
  for (GlobalVariable& variable : module.globals()) {
    if (variable.isExternallyInitialized()) variable.setConstant(false);
    if (variable.hasLocalLinkage()) variable.setName("rukh." + variable.getName());
    variable.setLinkage(GlobalValue::ExternalLinkage);
    variable.setDSOLocal(true);
  }
  SmallSetVector<Constant*, 16> holders;
  for (GlobalVariable& variable : module.globals()) {
    if (is_shared(variable) || variable.hasAttribute(kProcessWideAttribute)) continue;
    if (variable.hasInitializer() && !variable.isConstant()) holders.insert(&variable);
  }
  for (size_t i = 0; i < holders.size(); ++i) {
    if (auto* variable = dyn_cast<GlobalVariable>(holders[i])) variable->addAttribute(kPerDevice);
    for (User* user : holders[i]->users()) {
      if (auto* constant = dyn_cast<Constant>(user)) holders.insert(constant);
    }
  }
}

void offset_device_variables(Module& module) {
  const SmallVector<GlobalVariable*> variables = per_device_variables(module);
  convertUsersOfConstantsToInstructions(SmallVector<Constant*>(variables.begin(), variables.end()));
  DenseMap<Function*, CallInst*> offsets;
  for (GlobalVariable* variable : variables) {
    readdress(*variable, [&](IRBuilderBase& builder) {
      Function* function = builder.GetInsertBlock()->getParent();
      CallInst*& offset = offsets[function];
      if (!offset)
        offset = call_by_name(builder, "__rukh_cpu_variable_offset", builder.getInt64Ty(), function->getArg(0));
      builder.SetInsertPoint(offset->getNextNode());
      return builder.CreatePtrAdd(variable, offset);
    });
  }
}

StorageInfo gather_device_variables(Module& module) {
  const SmallVector<GlobalVariable*> marked = per_device_variables(module);
  if (marked.empty()) return {};
  SmallVector<GlobalVariable*> variables = filter_to_vector(marked, std::not_fn(starts_as_zero));
  copy_if(marked, std::back_inserter(variables), starts_as_zero);

  const DataLayout& layout = module.getDataLayout();
  StorageInfo storage;
  SmallVector<uint64_t> offsets;
  SmallVector<Constant*> initial;
  for (GlobalVariable* variable : variables) {
    const Align alignment = layout.getPreferredAlign(variable);
    const uint64_t offset = offsets.emplace_back(alignTo(storage.bytes, alignment));
    if (!starts_as_zero(variable)) {
      initial.push_back(Constant::getNullValue(bytes_type(module, offset - storage.bytes)));
      initial.push_back(variable->getInitializer());
      find_pointers(*initial.back(), offset, layout, storage.pointers);
    }
    // No two have one address, by which the runtime knows them.
    const uint64_t bytes = layout.getTypeAllocSize(variable->getValueType());
    storage.bytes = offset + (starts_as_zero(variable) ? std::max<uint64_t>(bytes, 1) : bytes);
    storage.alignment = std::max(storage.alignment, alignment.value());
  }
  if (!initial.empty()) {
    Constant* value = ConstantStruct::getAnon(initial, true);
    storage.initial =
        new GlobalVariable(module, value->getType(), true, GlobalValue::PrivateLinkage, value, "rukh.initial");
    storage.initial_bytes = layout.getTypeAllocSize(value->getType());
  }

  const uint64_t margin = alignTo(image::kStorageMarginBytes, storage.alignment);
  Constant* zeros = Constant::getNullValue(bytes_type(module, margin + storage.bytes + margin));
  auto* block =
      new GlobalVariable(module, zeros->getType(), false, GlobalValue::PrivateLinkage, zeros, "rukh.variables");
  block->setAlignment(Align(storage.alignment));
  storage.start = address_in(*block, margin);
  for (auto [variable, offset] : zip(variables, offsets)) move_into(*block, margin + offset, *variable);
  return storage;
}

}  // namespace rukh::compiler
