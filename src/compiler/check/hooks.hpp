// What the checker's passes share: calls of the runtime's hooks, and the sites that they name.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "abi/checks.hpp"
#include "compiler/support/accesses.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {

using Hooks = image::Checks;

/// On a branch that the checker added.
inline constexpr StringLiteral kGuardMark = "rukh.guard";
/// On a load that only prepares an atomic operation.
inline constexpr StringLiteral kPreparesAtomicMark = "rukh.prepares_atomic";

/// The offset of a member of image::Checks.
template <class Hook>
size_t slot_of(Hook Hooks::* member) {
  static const Hooks kHooks{};
  return reinterpret_cast<const char*>(&(kHooks.*member)) - reinterpret_cast<const char*>(&kHooks);
}

/// A hook that the optimiser may move, merge and drop.
template <class Hook>
CallInst* ask(IRBuilderBase& builder, Hook Hooks::* hook, Value* argument) {
  return call_primitive(builder, Primitive::query, {builder.getInt32(slot_of(hook)), argument});
}

/// A hook that takes the thread's index before these arguments.
template <class Hook>
CallInst* tell(IRBuilderBase& builder, Hook Hooks::* hook, ArrayRef<Value*> arguments) {
  SmallVector<Value*> all{builder.getInt32(slot_of(hook)), call_primitive(builder, Primitive::thread_index)};
  append_range(all, arguments);
  return call_primitive(builder, Primitive::hook, all);
}

/// The same, for a hook that touches none of the program's memory.
template <class Hook>
CallInst* report(IRBuilderBase& builder, Hook Hooks::* hook, ArrayRef<Value*> arguments) {
  CallInst* call = tell(builder, hook, arguments);
  call->setOnlyAccessesInaccessibleMemory();
  call->addFnAttr(Attribute::Cold);
  return call;
}

/// The call of Checks::declare for a local variable. Its last three arguments are the site, the start and the size.
CallInst* declaration_of(AllocaInst& variable);

SmallVector<Instruction*> lifetime_starts(AllocaInst& variable);

/// Moves the builder into a new block that runs only if `condition` holds, which is seldom.
void only_if(IRBuilderBase& builder, Value* condition);

/// Goes where thread 0 of each block passes before any other thread has started.
IRBuilder<> at_start_of_block(Function& kernel);

struct Declaration {
  std::string name;
  const DIFile* file = nullptr;
  unsigned line = 0;
  uint32_t flags = 0;

  static Declaration of(AllocaInst& variable);
  static Declaration of(const GlobalVariable& variable);
};

/// Makes image::SourceSite records. Each is a new one.
class Sites {
 public:
  explicit Sites(Module& module) : module_(module) {}

  Constant* at(const Instruction& instruction, uint32_t flags = 0, uint64_t bytes = 0, Align alignment = {});
  Constant* at(const Access& access);
  Constant* of(const Declaration& declaration);

 private:
  Constant* text(StringRef value);
  Constant* caller(const DILocation* inlined_at);
  Constant* make(const Declaration& place, Constant* caller, uint64_t bytes = 0, Align alignment = {});

  Module& module_;
  StringMap<Constant*> texts_;
  DenseMap<const DILocation*, Constant*> callers_;
};

/// False for the device library's arithmetic, which is taken as one instruction.
bool is_checked(const Function& function);

}  // namespace rukh::compiler
