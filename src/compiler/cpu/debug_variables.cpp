// describe_coordinates: lets a debugger print threadIdx, blockIdx, blockDim, gridDim and the __shared__ variables.
//
// None of them is in memory of its own: the first are fields of the strand, and the others lie at an offset from one.
// So each function that is not optimised keeps the strand's address in its frame, and describes them as local variables
// whose locations start from there:
//
//   #dbg_declare(ptr %strand.address, !"blockIdx", !DIExpression(DW_OP_deref, DW_OP_plus_uconst, 16))
//
// It also describes the record of a fiber, by which src/tools/gdb/lanes.py finds the other lanes of the wave.

#include "compiler/cpu/debug_variables.hpp"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DIBuilder.h>

#include "compiler/cpu/cpu.hpp"
#include "compiler/devicelib/cpu/fiber.hpp"

namespace rukh::compiler {
namespace {

using schedule::Fiber;
using schedule::Strand;

DIType* triple_type(DIBuilder& info) {
  DIType* word = info.createBasicType("unsigned int", 32, dwarf::DW_ATE_unsigned);
  SmallVector<Metadata*> members;
  for (const StringRef axis : {"x", "y", "z"}) {
    members.push_back(
        info.createMemberType(nullptr, axis, nullptr, 0, 32, 32, 32 * members.size(), DINode::FlagZero, word));
  }
  return info.createStructType(nullptr, "__rukh_coordinates", nullptr, 0, 96, 32, DINode::FlagZero, nullptr,
                               info.getOrCreateArray(members));
}

void describe_fiber(Module& module, DICompileUnit& unit) {
  DIBuilder info(module, false);
  DIType* word = info.createBasicType("unsigned int", 32, dwarf::DW_ATE_unsigned);
  DIType* pointer = info.createPointerType(nullptr, 64);
  Metadata* line = info.createEnumerator("__rukh_line", static_cast<uint32_t>(schedule::Meeting::line), true);
  DIType* meeting = info.createEnumerationType(nullptr, "", nullptr, 0, 32, 32, info.getOrCreateArray(line), word);
  const Fiber fiber{};
  const auto member = [&](StringRef name, const auto& field, DIType* type) -> Metadata* {
    const auto offset = reinterpret_cast<const char*>(&field) - reinterpret_cast<const char*>(&fiber);
    return info.createMemberType(nullptr, name, nullptr, 0, type->getSizeInBits(), 0, 8 * offset, DINode::FlagZero,
                                 type);
  };
  Metadata* members[] = {
      member("index", fiber.index, word),          member("wave_size", fiber.wave_size, word),
      member("count", fiber.count, word),          member("stack_pointer", fiber.stack_pointer, pointer),
      member("position", fiber.position, pointer), member("meeting", fiber.meeting, meeting),
      member("value", fiber.value, word)};
  SmallVector<Metadata*> retained(unit.getRetainedTypes().begin(), unit.getRetainedTypes().end());
  retained.push_back(info.createStructType(nullptr, "__rukh_fiber", nullptr, 0, 8 * sizeof fiber, 0, DINode::FlagZero,
                                           nullptr, info.getOrCreateArray(members)));
  unit.replaceRetainedTypes(MDTuple::get(module.getContext(), retained));
}

void describe(Function& function, const SharedLayout& offsets) {
  DISubprogram* scope = function.getSubprogram();
  function.addFnAttr("frame-pointer", "all");  // by which gdb finds the end of the prologue
  DIBuilder info(*function.getParent(), false, scope->getUnit());
  IRBuilder<> builder(&function.getEntryBlock().front());
  builder.SetCurrentDebugLocation({});
  AllocaInst* strand = builder.CreateAlloca(builder.getPtrTy());
  StoreInst* store = builder.CreateStore(function.getArg(0), strand);
  const auto add = [&](StringRef name, DIType* type, ArrayRef<uint64_t> path) {
    SmallVector<uint64_t> steps;
    for (const uint64_t offset : path) steps.append({dwarf::DW_OP_deref, dwarf::DW_OP_plus_uconst, offset});
    DILocalVariable* variable = info.createAutoVariable(scope, name, scope->getFile(), scope->getLine(), type);
    info.insertDeclare(strand, variable, info.createExpression(steps),
                       DILocation::get(function.getContext(), scope->getLine(), 0, scope), store->getIterator());
  };

  DIType* triple = triple_type(info);
  add("threadIdx", triple, offsetof(Strand, thread));
  add("blockIdx", triple, offsetof(Strand, block));
  add("blockDim", triple, offsetof(Strand, block_size));
  add("gridDim", triple, offsetof(Strand, grid_size));
  for (const auto& [variable, offset] : offsets) {
    SmallVector<DIGlobalVariableExpression*> descriptions;
    variable->getDebugInfo(descriptions);
    for (const DIGlobalVariableExpression* description : descriptions) {
      const DIGlobalVariable* source = description->getVariable();
      const auto* owner = dyn_cast_or_null<DILocalScope>(source->getScope());
      if (!owner || owner->getSubprogram() == scope)
        add(source->getName(), source->getType(), {offsetof(Strand, shared), offset});
    }
  }
}

/// Clang's descriptions of the __shared__ variables have no location, and would hide the new ones.
void forget_originals(Module& module, const SharedLayout& offsets) {
  SmallVector<DIGlobalVariableExpression*> originals;
  for (GlobalVariable* variable : make_first_range(offsets)) {
    variable->getDebugInfo(originals);
    variable->clearMetadata();
  }
  for (DICompileUnit* unit : module.debug_compile_units()) {
    SmallVector<Metadata*> kept;
    copy_if(unit->getGlobalVariables(), std::back_inserter(kept), [&](auto* each) {
      return none_of(originals, [&](auto* original) { return original->getVariable() == each->getVariable(); });
    });
    unit->replaceGlobalVariables(MDTuple::get(module.getContext(), kept));
  }
}

}  // namespace

bool is_for_debugger(const Function& function) {
  const DISubprogram* scope = function.getSubprogram();
  return function.hasOptNone() && scope && scope->getUnit()->getEmissionKind() == DICompileUnit::FullDebug;
}

void describe_coordinates(Module& module, const SharedLayout& offsets) {
  SmallSetVector<DICompileUnit*, 2> units;
  for (Function& function : make_filter_range(module, is_for_debugger)) {
    describe(function, offsets);
    units.insert(function.getSubprogram()->getUnit());
  }
  for (DICompileUnit* unit : units) describe_fiber(module, *unit);
  if (!units.empty()) forget_originals(module, offsets);
}

}  // namespace rukh::compiler
