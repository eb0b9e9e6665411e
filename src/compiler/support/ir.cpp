#include "compiler/support/ir.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Verifier.h>

namespace rukh::compiler {
namespace {

void add_variables(Value& value, VariableSet& variables, SmallPtrSetImpl<Value*>& seen) {
  if (auto* variable = dyn_cast<GlobalVariable>(&value)) {
    variables.insert(variable);
  } else if (isa<ConstantExpr, ConstantAggregate>(value) && seen.insert(&value).second) {
    for (Value* part : cast<Constant>(value).operands()) add_variables(*part, variables, seen);
  }
}

}  // namespace

bool points_to_shared(const Value* pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  return all_of(objects, [](const Value* object) {
    const auto* variable = dyn_cast<GlobalVariable>(object);
    return variable && is_shared(*variable);
  });
}

SmallVector<Function*> kernels(Module& module) {
  SmallVector<Function*> found;
  for (Function& function : module) {
    if (is_kernel(function) && !function.isDeclaration()) found.push_back(&function);
  }
  return found;
}

SmallVector<CallInst*> calls_to(Function* function) {
  SmallVector<CallInst*> calls;
  if (!function) return calls;
  for (Use& use : function->uses()) {
    auto* call = dyn_cast<CallInst>(use.getUser());
    if (call && call->isCallee(&use)) calls.push_back(call);
  }
  return calls;
}

FunctionSet functions_reaching(Module& module, InstructionTest matches) {
  FunctionSet found;
  for (Function& function : module) {
    if (any_of(instructions(function), matches)) found.insert(&function);
  }
  for (size_t i = 0; i < found.size(); ++i) {
    for (CallInst* call : calls_to(found[i])) found.insert(call->getFunction());
  }
  return found;
}

FunctionSet functions_reached_from(Function& root) {
  FunctionSet found;
  found.insert(&root);
  for (size_t i = 0; i < found.size(); ++i) {
    for (Instruction& instruction : instructions(*found[i])) {
      Function* called = callee(instruction);
      if (called && !called->isDeclaration()) found.insert(called);
    }
  }
  return found;
}

bool reaches(Function& root, InstructionTest matches) {
  return any_of(functions_reached_from(root),
                [&](const Function* function) { return any_of(instructions(*function), matches); });
}

FunctionSet functions_running_with(Module& module, InstructionTest matches) {
  FunctionSet found;
  for (Function* function : functions_reaching(module, matches)) found.insert_range(functions_reached_from(*function));
  return found;
}

FunctionSet recursive_functions(Module& module) {
  FunctionSet found;
  CallGraph graph(module);
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
    if (!component.hasCycle()) continue;
    for (CallGraphNode* node : *component) {
      if (node->getFunction()) found.insert(node->getFunction());
    }
  }
  return found;
}

VariableSet variables_in(Value& value) {
  VariableSet variables;
  SmallPtrSet<Value*, 16> seen;
  add_variables(value, variables, seen);
  return variables;
}

VariableSet variables_named_by(Function& kernel) {
  VariableSet variables;
  SmallPtrSet<Value*, 16> seen;
  for (Function* function : functions_reached_from(kernel)) {
    for (Instruction& instruction : instructions(*function)) {
      for (Value* operand : instruction.operands()) add_variables(*operand, variables, seen);
    }
  }
  return variables;
}

uint64_t size_of(const GlobalVariable& variable) {
  return variable.getDataLayout().getTypeAllocSize(variable.getValueType());
}

unsigned member_count(Type* type) {
  if (auto* vector = dyn_cast<FixedVectorType>(type)) return vector->getNumElements();
  return type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
}

bool is_block_scoped(const Instruction& atomic) {
  const StringRef scope = atomic.getContext().getSyncScopeName(*getAtomicSyncScopeID(&atomic)).value_or("");
  return scope.starts_with("workgroup") || scope.starts_with("wavefront") || scope.starts_with("singlethread");
}

bool is_dynamic_alloca(const Instruction& instruction) {
  const auto* local = dyn_cast<AllocaInst>(&instruction);
  return local && !local->isStaticAlloca();
}

bool is_stack_scope(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return call && is_contained({Intrinsic::stacksave, Intrinsic::stackrestore}, call->getIntrinsicID());
}

void drop_lifetime_markers(AllocaInst& variable) {
  for (User* user : make_early_inc_range(variable.users())) {
    if (isa<LifetimeIntrinsic>(user)) cast<Instruction>(user)->eraseFromParent();
  }
}

void hoist_allocas(Function& function) {
  BasicBlock& entry = function.getEntryBlock();
  for (AllocaInst* variable : all<AllocaInst>(function)) {
    if (variable->isStaticAlloca() && variable != &entry.front()) variable->moveBefore(entry.begin());
  }
}

Function* move_body(Function& function, FunctionType* type) {
  Function* moved = Function::Create(type, function.getLinkage(), 0);
  function.getParent()->getFunctionList().insert(function.getIterator(), moved);
  moved->copyAttributesFrom(&function);
  moved->copyMetadata(&function, 0);
  function.clearMetadata();
  moved->takeName(&function);
  moved->updateAfterNameChange();
  moved->splice(moved->end(), &function);
  return moved;
}

Function* add_parameter(Function& function, function_ref<Value*(IRBuilderBase&)> argument) {
  const SmallVector<CallInst*> calls = calls_to(&function);
  const SmallVector<Value*> added = map_to_vector(calls, [&](CallInst* call) {
    IRBuilder<> builder(call);
    return argument(builder);
  });
  SmallVector<Type*> parameters(function.getFunctionType()->params());
  parameters.push_back(added.front()->getType());
  Function* longer = move_body(function, FunctionType::get(function.getReturnType(), parameters, false));
  for (auto [from, to] : zip(function.args(), longer->args())) from.replaceAllUsesWith(&to);
  for (auto [call, value] : zip(calls, added)) {
    SmallVector<Value*> arguments(call->args());
    arguments.push_back(value);
    CallInst* replacement = IRBuilder<>(call).CreateCall(longer, arguments);
    replacement->setAttributes(call->getAttributes());
    replacement->setCallingConv(call->getCallingConv());
    replace(*call, replacement);
  }
  function.eraseFromParent();
  return longer;
}

void readdress(GlobalVariable& variable, function_ref<Value*(IRBuilderBase&)> make) {
  SmallDenseMap<Function*, Value*> addresses;
  for (Use* use : SmallVector<Use*>(make_pointer_range(variable.uses()))) {
    auto* user = dyn_cast<Instruction>(use->getUser());
    if (!user) continue;
    Value*& address = addresses[user->getFunction()];
    if (!address) {
      IRBuilder<> builder = at_start(*user->getFunction());
      address = make(builder);
    }
    use->set(address);
  }
}

CallInst* call_by_name(IRBuilderBase& builder, const Twine& name, Type* result, ArrayRef<Value*> arguments) {
  auto* type = FunctionType::get(result, map_to_vector(arguments, [](Value* v) { return v->getType(); }), false);
  return builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(name.str(), type), arguments);
}

void replace(Instruction& old, Value* value) {
  if (!old.getType()->isVoidTy()) old.replaceAllUsesWith(value);
  old.eraseFromParent();
}

void report_error(const Instruction& where, const Twine& message) {
  if (!where.getDebugLoc()) return report_error(*where.getFunction(), message);
  where.getContext().diagnose(DiagnosticInfoUnsupported(*where.getFunction(), message, where.getDebugLoc()));
}

void report_error(const Function& where, const Twine& message) {
  where.getContext().diagnose(DiagnosticInfoUnsupported(where, message, where.getSubprogram()));
}

bool has_errors(const Module& module) { return module.getContext().getDiagHandlerPtr()->HasErrors; }

void verify(const Module& module) {
  if (verifyModule(module, &errs())) reportFatalInternalError("Rukh made invalid IR from this file");
}

std::string source_name(const GlobalValue& value) { return demangle(value.getName()); }

}  // namespace rukh::compiler
