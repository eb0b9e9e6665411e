// place_ptx_variables: moves each variable to one of NVPTX's address spaces, behind a cast to the generic one.
//
// NVIDIA has two limits that AMD lacks, and the driver refuses a whole module that breaks either. Constant memory
// holds 64 KiB, so the __constant__ variables that do not fit become global. A kernel may declare only 48 KiB of shared
// memory, though it may ask for more when it is launched; so the variables of a larger kernel are laid out in dynamic
// shared memory, and the runtime adds KernelInfo::ptx_shared_bytes to each launch.
//
// On Hopper, a block's shared memory starts 1 KiB into its window, so no greater alignment holds by itself. A
// variable that asks for one gets room to spare, and its address is rounded up at run time.

#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include "compiler/nvptx/nvptx.hpp"
#include "compiler/support/shared_memory.hpp"

namespace rukh::compiler {
namespace {

constexpr uint64_t kConstantBytes = 63 << 10;
constexpr uint64_t kStaticSharedBytes = 48 << 10;
constexpr uint64_t kMostSharedAlignment = 1024;

/// With the most padding that it can need, since the order of variables is the driver's choice.
uint64_t room_for(const GlobalVariable& variable) {
  return size_of(variable) + std::max(Align(16), variable.getDataLayout().getPreferredAlign(&variable)).value();
}

void move_to(GlobalVariable& old, unsigned space) {
  auto* variable = new GlobalVariable(*old.getParent(), old.getValueType(), old.isConstant(), old.getLinkage(),
                                      old.hasInitializer() ? old.getInitializer() : nullptr, "", &old,
                                      GlobalValue::NotThreadLocal, space);
  variable->copyAttributesFrom(&old);
  variable->takeName(&old);
  old.replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(variable, old.getType()));
  old.eraseFromParent();
}

void align_at_run_time(GlobalVariable& variable, uint64_t alignment) {
  variable.setAlignment(Align(kMostSharedAlignment));
  if (size_of(variable) != 0) {
    const uint64_t bytes = size_of(variable) + alignment - kMostSharedAlignment;
    variable.replaceInitializer(UndefValue::get(ArrayType::get(Type::getInt8Ty(variable.getContext()), bytes)));
  }
  convertUsersOfConstantsToInstructions(&variable);
  readdress(variable, [&](IRBuilderBase& builder) {
    Value* gap = builder.CreateNeg(builder.Insert(new PtrToIntInst(&variable, builder.getInt64Ty())));
    return builder.CreatePtrAdd(&variable, builder.CreateAnd(gap, alignment - 1));
  });
}

/// The dynamic variables have one address, and so one alignment. Their room is added to each launch.
void align_shared_variables(Module& module, Interface& interface) {
  const auto alignment_of = [](const GlobalVariable& variable) { return variable.getAlign().valueOrOne().value(); };
  const auto is_dynamic = [](const GlobalVariable* variable) { return size_of(*variable) == 0; };
  uint64_t dynamic = kMostSharedAlignment;
  for (const GlobalVariable& variable : module.globals()) {
    if (is_shared(variable) && is_dynamic(&variable)) dynamic = std::max(dynamic, alignment_of(variable));
  }
  for (GlobalVariable& variable : module.globals()) {
    const uint64_t alignment = !is_shared(variable) ? 0 : is_dynamic(&variable) ? dynamic : alignment_of(variable);
    if (alignment > kMostSharedAlignment) align_at_run_time(variable, alignment);
  }
  for (KernelInfo& info : interface.kernels) {
    if (any_of(shared_variables_of(*module.getFunction(info.name)), is_dynamic))
      info.ptx_shared_bytes = dynamic - kMostSharedAlignment;
  }
}

/// The kernels with too much static shared memory, and those that share a variable with them.
FunctionSet kernels_to_lay_out(Module& module) {
  FunctionSet chosen;
  VariableSet moved;
  for (size_t before = SIZE_MAX; before != chosen.size();) {
    before = chosen.size();
    for (Function* kernel : kernels(module)) {
      const VariableSet variables = shared_variables_of(*kernel);
      if (sum_of(map_range(make_pointee_range(variables), room_for)) > kStaticSharedBytes ||
          any_of(variables, [&](GlobalVariable* variable) { return moved.contains(variable); })) {
        chosen.insert(kernel);
        moved.insert_range(variables);
      }
    }
  }
  return chosen;
}

void lay_out_large_kernels(Module& module, Interface& interface) {
  const FunctionSet large = kernels_to_lay_out(module);
  if (large.empty()) return;
  const auto offsets = lay_out_shared_memory(large.getArrayRef());
  for (KernelInfo& info : interface.kernels) {
    Function* kernel = module.getFunction(info.name);
    if (large.contains(kernel)) info.ptx_shared_bytes += end_of_layout(offsets, *kernel);
  }
  IRBuilder<> builder(module.getContext());
  auto* base = new GlobalVariable(module, ArrayType::get(builder.getInt8Ty(), 0), false, GlobalValue::ExternalLinkage,
                                  nullptr, "rukh.shared");
  base->addAttribute(kSharedAttribute);
  base->setAlignment(Align(kMostSharedAlignment));
  for (auto [variable, offset] : offsets) {
    variable->replaceAllUsesWith(builder.CreatePtrAdd(base, builder.getInt64(offset)));
    variable->eraseFromParent();
  }
}

}  // namespace

GlobalVariable& pointer_from_runtime(Module& module, StringRef name) {
  GlobalVariable* variable = module.getNamedGlobal(name);
  if (!variable) {
    variable = new GlobalVariable(module, PointerType::get(module.getContext(), NVPTXAS::ADDRESS_SPACE_GLOBAL), false,
                                  GlobalValue::ExternalLinkage, nullptr, name, nullptr, GlobalValue::NotThreadLocal,
                                  NVPTXAS::ADDRESS_SPACE_GLOBAL);
  }
  variable->setInitializer(Constant::getNullValue(variable->getValueType()));
  variable->setExternallyInitialized(true);
  return *variable;
}

void place_ptx_variables(Module& module, Interface& interface) {
  for (KernelInfo& info : interface.kernels)
    info.static_shared_bytes = static_shared_bytes(*module.getFunction(info.name));
  align_shared_variables(module, interface);
  lay_out_large_kernels(module, interface);

  uint64_t constant_bytes = 0;
  for (GlobalVariable* variable : SmallVector<GlobalVariable*>(make_pointer_range(module.globals()))) {
    if (variable->getAddressSpace() != NVPTXAS::ADDRESS_SPACE_GENERIC) continue;
    unsigned space = NVPTXAS::ADDRESS_SPACE_GLOBAL;
    if (is_shared(*variable)) {
      space = NVPTXAS::ADDRESS_SPACE_SHARED;
      // Programs cast dynamic shared memory to any type.
      if (variable->isDeclaration()) variable->setAlignment(std::max(Align(16), variable->getAlign().valueOrOne()));
    } else if (variable->hasAttribute(kConstantAttribute) && variable->isExternallyInitialized() &&
               constant_bytes + room_for(*variable) <= kConstantBytes) {
      constant_bytes += room_for(*variable);
      space = NVPTXAS::ADDRESS_SPACE_CONST;
    }
    move_to(*variable, space);
  }
}

}  // namespace rukh::compiler
