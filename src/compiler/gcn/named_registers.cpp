// place_named_registers: makes a local variable of the kernel out of each register that outlives a statement.
//
//   asm("s_mov_b32 m0, %0" :: "s"(to));           store i32 %to, ptr @rukh.register.m0
//   asm("buffer_load_dword %0, %1, 0 offen lds")  %m0 = load i32, ptr @rukh.register.m0       =>    %to
//
// Most named registers are only scratch, and are dropped with what computes them. For the others, the functions on the
// way are inlined. What AMD's compiler or hardware would have left in a register is unknown here, so it is an error to
// use one that nothing can have set.

#include "compiler/gcn/named_registers.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/gcn/contexts.hpp"
#include "compiler/gcn/gcn.hpp"
#include "compiler/gcn/short_addresses.hpp"
#include "compiler/lower/kernel_inlining.hpp"

namespace rukh::compiler {
namespace {

constexpr StringLiteral kRegisterPrefix = "rukh.register.";
/// Metadata on a freeze, with the message.
constexpr StringLiteral kExpectedSet = "rukh.expected";

GlobalVariable* register_of(const Instruction& access) {
  auto* variable = dyn_cast_or_null<GlobalVariable>(getLoadStorePointerOperand(&access));
  return variable && variable->getName().starts_with(kRegisterPrefix) ? const_cast<GlobalVariable*>(variable) : nullptr;
}

SmallVector<GlobalVariable*> register_variables(Module& module) {
  return filter_to_vector(make_pointer_range(module.globals()),
                          [](GlobalVariable* variable) { return variable->getName().starts_with(kRegisterPrefix); });
}

/// The instruction takes its destination from m0. AMD's compiler sets that to a constant only once, far ahead, so
/// programs pass a null pointer to the builtin, and set m0 themselves.
void load_to_m0(Module& module) {
  GlobalVariable* m0 = module.getNamedGlobal(kRegisterPrefix.str() + gcn::kM0.name());
  if (!m0) return;
  for (IntrinsicInst* call : all<IntrinsicInst>(module)) {
    const StringRef name = Intrinsic::getBaseName(call->getIntrinsicID());
    if (!name.ends_with(".lds") || !isa<ConstantPointerNull>(call->getArgOperand(1)->stripPointerCasts())) continue;
    IRBuilder<> builder(call);
    Value* address =
        gcn::expect_set(builder, builder.CreateLoad(builder.getInt32Ty(), m0), "this loads to a null pointer");
    call->setArgOperand(1, gcn::shared_pointer(builder, address));
  }
}

void drop_if_never_read(GlobalVariable& variable) {
  if (any_of(variable.users(), IsaPred<LoadInst>)) return;
  while (!variable.use_empty()) {
    auto* store = cast<StoreInst>(variable.user_back());
    Value* value = store->getValueOperand();
    store->eraseFromParent();
    RecursivelyDeleteTriviallyDeadInstructions(value);
  }
  variable.eraseFromParent();
}

void check_uses(Function& function, const Instruction* unset) {
  for (FreezeInst* use : all<FreezeInst>(function)) {
    const MDNode* message = use->getMetadata(kExpectedSet);
    if (!message) continue;
    if (use->getOperand(0) == unset) gcn::refuse_if_reached(*use, cast<MDString>(message->getOperand(0))->getString());
    replace(*use, use->getOperand(0));
  }
}

void make_local(Function& function) {
  IRBuilder<> builder(&function.front().front());
  Instruction* unset = builder.Insert(new FreezeInst(builder.getInt32(0)));
  MapVector<GlobalVariable*, AllocaInst*> locals;
  SmallVector<WeakTrackingVH> stored;
  for (Instruction* access : all(function)) {
    GlobalVariable* variable = register_of(*access);
    if (!variable) continue;
    AllocaInst*& local = locals[variable];
    if (!local) builder.CreateStore(unset, local = builder.CreateAlloca(builder.getInt32Ty()));
    access->replaceUsesOfWith(variable, local);
    if (isa<StoreInst>(access) && isa<Instruction>(access->getOperand(0))) stored.emplace_back(access->getOperand(0));
    if (isa<LoadInst>(access) && !is_amd_kernel(function)) {
      gcn::refuse_if_reached(*access,
                             "inline assembly cannot keep '" + variable->getName().drop_front(kRegisterPrefix.size()) +
                                 "' between statements in a function that recurses or is called through a pointer");
    }
  }
  DominatorTree dominators(function);
  PromoteMemToReg(to_vector(make_second_range(locals)), dominators);
  check_uses(function, unset);
  replace(*unset, unset->getOperand(0));
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(stored);  // as nothing would remove a ballot later
}

}  // namespace

GlobalVariable& gcn::variable_for(Module& module, Register name) {
  return *module.getOrInsertGlobal(kRegisterPrefix.str() + name.name(), Type::getInt32Ty(module.getContext()));
}

Value* gcn::expect_set(IRBuilderBase& builder, Value* value, const Twine& message) {
  LLVMContext& context = builder.getContext();
  Instruction* use = builder.Insert(new FreezeInst(value));
  use->setMetadata(kExpectedSet, MDNode::get(context, MDString::get(context, message.str())));
  return use;
}

void place_named_registers(Module& module) {
  if (register_variables(module).empty()) return;
  load_to_m0(module);
  for (GlobalVariable* variable : register_variables(module)) drop_if_never_read(*variable);
  if (!register_variables(module).empty()) inline_into_kernels(module, register_of);
  for (Function& function : module) {
    if (any_of(instructions(function), register_of)) {
      make_local(function);
    } else {
      check_uses(function, nullptr);
    }
  }
  for (GlobalVariable* variable : register_variables(module)) variable->eraseFromParent();
}

}  // namespace rukh::compiler
