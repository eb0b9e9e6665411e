// widen_shared_addresses: makes a whole pointer of each 32-bit address in shared memory.
//
//   %p = inttoptr i32 %a to ptr addrspace(3)    =>    %p = getelementptr i8, ptr @tile, i32 (%a - low bits of @tile)
//
// On AMD, shared memory starts at 0, and the low bits of a pointer into it are an offset from there. Programs use both
// facts. Here a pointer's low bits are no offset, and nothing at run time tells one from the other. So an optimised
// copy of the module is asked whether each address was made from a pointer. If not, it counts from the kernel's one
// shared variable. Of several, only AMD's compiler knows which is first.

#include "compiler/gcn/short_addresses.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include <map>

#include "compiler/gcn/contexts.hpp"
#include "compiler/gcn/gcn.hpp"
#include "compiler/lower/kernel_inlining.hpp"

namespace rukh::compiler {
namespace {

constexpr StringLiteral kSharedPointer = "rukh.shared_pointer";
constexpr StringLiteral kProbe = "rukh.probe";
constexpr StringLiteral kFollowValues =
    "function(sroa),always-inline,cgscc(inline,function(sroa,early-cse,instcombine<no-verify-fixpoint>))";

bool is_shared_pointer(const Value* value) {
  return value->getType()->isPointerTy() && value->getType()->getPointerAddressSpace() == AMDGPUAS::LOCAL_ADDRESS;
}

bool makes_shared_pointer(const Instruction& instruction) {
  if (const Function* called = callee(instruction)) return called->getName() == kSharedPointer;
  return isa<IntToPtrInst>(instruction) && is_shared_pointer(&instruction);
}

bool is_address(const Value* value) {
  const auto* step = dyn_cast<Operator>(value);
  return step &&
         (isa<PtrToIntOperator>(step) || (Instruction::isCast(step->getOpcode()) && is_address(step->getOperand(0))));
}

/// Whether the function lets the address of a shared variable become a number, or go to memory.
bool gives_addresses_away(Function& function) {
  return reaches(function, [](const Instruction& instruction) {
    return any_of(instruction.operands(), [&](const Use& use) {
      const bool is_pointer = use->getType()->isPointerTy();
      if (!is_pointer) return isa<ConstantExpr>(use) && any_of(variables_in(*use), is_shared_pointer);
      const bool leaves = isa<PtrToIntInst>(instruction) || (isa<StoreInst>(instruction) && use.getOperandNo() == 0);
      return leaves && !isa<Argument, AllocaInst>(getUnderlyingObject(use, 0));
    });
  });
}

enum class Origin : uint8_t { numbers, unknown, pointer };

Origin origin_of(const Value* address) {
  Origin origin = Origin::numbers;
  SmallSetVector<const Value*, 16> parts;
  parts.insert(address);
  for (size_t i = 0; i < parts.size(); ++i) {
    const Value* part = parts[i];
    const auto* step = dyn_cast<Operator>(part);
    if (isa<PtrToIntOperator>(part)) return Origin::pointer;
    if (const auto* load = dyn_cast<LoadInst>(part)) {
      if (!isa<Argument>(getUnderlyingObject(load->getPointerOperand(), 0))) origin = Origin::unknown;
    } else if (const auto* choice = dyn_cast<SelectInst>(part)) {
      parts.insert_range(drop_begin(choice->operand_values()));
    } else if (step && (step->getOpcode() != Instruction::Sub || !is_address(step->getOperand(1)))) {
      if (isa<CallInst>(step) && !isa<IntrinsicInst>(step)) origin = Origin::unknown;
      parts.insert_range(step->operand_values());
    }
  }
  return origin;
}

/// Those of the conversions whose operands are offsets from the start of shared memory.
DenseSet<const Instruction*> find_offsets(Module& module, ArrayRef<Instruction*> conversions) {
  ValueToValueMapTy copies;
  const std::unique_ptr<Module> copy = CloneModule(module, copies);
  for (const auto [number, conversion] : enumerate(conversions)) {
    auto* twin = cast<Instruction>(copies[conversion]);
    IRBuilder<> builder(twin);
    Value* address = builder.CreateZExtOrTrunc(twin->getOperand(0), builder.getInt32Ty());
    CallInst* probe = call_by_name(builder, kProbe, twin->getType(), {builder.getInt32(number), address});
    probe->setCannotMerge();
    replace(*twin, probe);
  }
  copies.clear();
  gcn::optimise_copy(*copy, kFollowValues);

  DenseSet<const Instruction*> offsets;
  DenseMap<Function*, bool> gives_away;
  for (CallInst* probe : calls_to(copy->getFunction(kProbe))) {
    Function* function = probe->getFunction();
    const auto [known, is_new] = gives_away.try_emplace(function);
    if (is_new) known->second = gives_addresses_away(*function);
    const Origin origin = origin_of(probe->getArgOperand(1));
    if (is_amd_kernel(*function) && (origin == Origin::numbers || (origin == Origin::unknown && !known->second)))
      offsets.insert(conversions[cast<ConstantInt>(probe->getArgOperand(0))->getZExtValue()]);
  }
  return offsets;
}

GlobalVariable* dynamic_shared_memory(Module& module) {
  constexpr StringLiteral kName = "rukh.dynamic_shared";
  if (GlobalVariable* known = module.getNamedGlobal(kName)) return known;
  auto* variable = new GlobalVariable(module, ArrayType::get(Type::getInt8Ty(module.getContext()), 0), false,
                                      GlobalValue::ExternalLinkage, nullptr, kName, nullptr,
                                      GlobalValue::NotThreadLocal, AMDGPUAS::LOCAL_ADDRESS);
  variable->setAlignment(Align(16));
  return variable;
}

/// What is known of the shared memory in which a function runs.
struct SharedMemory {
  explicit SharedMemory(Function& function) {
    const bool is_closed = is_amd_kernel(function) && !reaches(function, [](const Instruction& instruction) {
                             return isa<CallInst>(instruction) && cast<CallInst>(instruction).isIndirectCall();
                           });
    const auto variables = filter_to_vector(variables_named_by(function), is_shared_pointer);
    anchor = is_amd_kernel(function) && !variables.empty() ? variables.front()
                                                           : dynamic_shared_memory(*function.getParent());
    is_one_object = is_closed && variables.size() <= 1;
    // All dynamic variables start at the same place.
    starts_at_anchor = is_one_object || (is_closed && all_of(variables, std::mem_fn(&GlobalVariable::isDeclaration)));
  }

  GlobalVariable* anchor;
  bool is_one_object;
  bool starts_at_anchor;
};

void widen(Instruction& conversion, const SharedMemory& memory, bool is_offset) {
  if (is_offset && !memory.starts_at_anchor) {
    gcn::refuse_if_reached(
        conversion,
        "an address in shared memory must be made from a pointer, unless the kernel has just one __shared__ variable");
  }
  IRBuilder<> builder(&conversion);
  Value* anchor = builder.CreateAddrSpaceCast(memory.anchor, builder.getPtrTy());
  Value* start = builder.Insert(new PtrToIntInst(anchor, builder.getInt64Ty()));
  Value* offset = builder.CreateZExtOrTrunc(conversion.getOperand(0), builder.getInt32Ty());
  if (!is_offset) offset = builder.CreateSub(offset, builder.CreateTrunc(start, builder.getInt32Ty()));
  offset = builder.CreateSExt(offset, builder.getInt64Ty());
  // An offset from one variable could not reach another.
  Value* pointer = memory.is_one_object ? builder.CreatePtrAdd(anchor, offset)
                                        : builder.CreateIntToPtr(builder.CreateAdd(start, offset), builder.getPtrTy());
  replace(conversion, builder.CreateAddrSpaceCast(pointer, conversion.getType()));
  RecursivelyDeleteTriviallyDeadInstructions(start);
}

}  // namespace

Value* gcn::shared_pointer(IRBuilderBase& builder, Value* address) {
  return call_by_name(builder, kSharedPointer, builder.getPtrTy(AMDGPUAS::LOCAL_ADDRESS), address);
}

void widen_shared_addresses(Module& module) {
  if (none_of(module, [](Function& function) { return any_of(instructions(function), makes_shared_pointer); })) return;
  inline_into_kernels(module, makes_shared_pointer);
  const SmallVector<Instruction*> conversions =
      filter_to_vector(all(module), [](Instruction* instruction) { return makes_shared_pointer(*instruction); });
  const DenseSet<const Instruction*> offsets = find_offsets(module, conversions);
  std::map<Function*, SharedMemory> memories;
  for (Instruction* conversion : conversions) {
    Function* function = conversion->getFunction();
    widen(*conversion, memories.try_emplace(function, *function).first->second, offsets.contains(conversion));
  }
}

}  // namespace rukh::compiler
