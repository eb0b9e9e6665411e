// Small IR utilities that several passes share.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace rukh::compiler {

using namespace llvm;

using FunctionSet = SmallSetVector<Function*, 16>;
using VariableSet = SmallSetVector<GlobalVariable*, 8>;
using InstructionTest = function_ref<bool(const Instruction&)>;

// Lowered IR has one address space and one calling convention. These attributes keep what they used to tell.
inline constexpr StringLiteral kKernelAttribute = "rukh-kernel";
inline constexpr StringLiteral kMaxThreadsAttribute = "rukh-max-threads";
inline constexpr StringLiteral kSharedAttribute = "rukh-shared";
inline constexpr StringLiteral kConstantAttribute = "rukh-constant";

/// Marks a variable of Rukh's own that all CPU devices share.
inline constexpr StringLiteral kProcessWideAttribute = "rukh-process-wide";

inline bool is_kernel(const Function& function) { return function.hasFnAttribute(kKernelAttribute); }
inline bool is_shared(const GlobalVariable& variable) { return variable.hasAttribute(kSharedAttribute); }

/// Whether every object that `pointer` can point into is a __shared__ variable.
bool points_to_shared(const Value* pointer);

SmallVector<Function*> kernels(Module& module);

/// A snapshot of the instructions of class T, so that the caller may add and erase instructions.
template <class T = Instruction>
SmallVector<T*> all(Function& function) {
  SmallVector<T*> found;
  for (Instruction& instruction : instructions(function)) {
    if (auto* match = dyn_cast<T>(&instruction)) found.push_back(match);
  }
  return found;
}

template <class T = Instruction>
SmallVector<T*> all(Module& module) {
  SmallVector<T*> found;
  for (Function& function : module) found.append(all<T>(function));
  return found;
}

SmallVector<CallInst*> calls_to(Function* function);

/// The function that `instruction` calls, if it is a direct call.
inline Function* callee(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call ? call->getCalledFunction() : nullptr;
}

/// The functions that hold an instruction which satisfies `matches`, and their callers at any depth.
FunctionSet functions_reaching(Module& module, InstructionTest matches);

/// `root` and the defined functions that it calls at any depth.
FunctionSet functions_reached_from(Function& root);

/// Whether one of those holds an instruction which satisfies `matches`.
bool reaches(Function& root, InstructionTest matches);

/// The functions that may run in the same kernel as such an instruction.
FunctionSet functions_running_with(Module& module, InstructionTest matches);

/// The functions on a cycle of the call graph.
FunctionSet recursive_functions(Module& module);

/// The variables that are part of a value, but not those in their initial values.
VariableSet variables_in(Value& value);

/// Those that a kernel or its callees name.
VariableSet variables_named_by(Function& kernel);

uint64_t size_of(const GlobalVariable& variable);

/// Of a vector, an array or a structure.
unsigned member_count(Type* type);

/// Whether an atomic operation or a fence concerns only the threads of one block.
bool is_block_scoped(const Instruction& atomic);

bool is_dynamic_alloca(const Instruction& instruction);

/// Whether it saves or restores the stack pointer, as at the ends of the scope of such a variable.
bool is_stack_scope(const Instruction& instruction);

void drop_lifetime_markers(AllocaInst& variable);

/// Moves the function's fixed allocas to its start, where they stay fixed when the entry block is split.
void hoist_allocas(Function& function);

/// Moves the name, attributes and body of `function` to a new function of another type. The caller must redirect the
/// uses of the old arguments and of the old function, and then erase it.
Function* move_body(Function& function, FunctionType* type);

/// Replaces the function by one with a further, last parameter. `argument` is asked for its value at each call, and
/// there must be one.
Function* add_parameter(Function& function, function_ref<Value*(IRBuilderBase&)> argument);

/// A builder that inserts after the function's leading allocas.
inline IRBuilder<> at_start(Function& function) {
  BasicBlock& entry = function.getEntryBlock();
  return {&entry, entry.getFirstNonPHIOrDbgOrAlloca()};
}

/// Gives the instructions that use a variable another address, which `make` computes once at the start of each
/// function. Requires that no constant expression stands between.
void readdress(GlobalVariable& variable, function_ref<Value*(IRBuilderBase&)> make);

/// Calls a function of a bitcode library that is yet to be linked.
CallInst* call_by_name(IRBuilderBase& builder, const Twine& name, Type* result, ArrayRef<Value*> arguments = {});

/// Erases `old`, and gives its users `value`.
void replace(Instruction& old, Value* value);

/// Errors go to the context's diagnostic handler, and compilation continues so that more can be found.
void report_error(const Instruction& where, const Twine& message);
void report_error(const Function& where, const Twine& message);
bool has_errors(const Module& module);

/// Ends the program if a pass has made invalid IR.
void verify(const Module& module);

/// The name as the user wrote it.
std::string source_name(const GlobalValue& value);

}  // namespace rukh::compiler
