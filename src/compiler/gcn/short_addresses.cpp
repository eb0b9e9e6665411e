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
#include <llvm/IR/PatternMatch.h>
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

/// The values that addresses are computed from. The distance between two pointers has nothing left of either.
SmallSetVector<const Value*, 16> ingredients_of(ArrayRef<const Value*> addresses) {
  SmallSetVector<const Value*, 16> parts(from_range, addresses);
  for (size_t i = 0; i < parts.size(); ++i) {
    const auto* step = dyn_cast<Operator>(parts[i]);
    if (!step || isa<PtrToIntOperator, LoadInst>(step)) continue;
    if (step->getOpcode() == Instruction::Sub && is_address(step->getOperand(1))) continue;
    parts.insert_range(drop_begin(step->operand_values(), isa<SelectInst>(step) ? 1 : 0));
  }
  return parts;
}

/// Whether the value is an argument of a kernel, or a member of one.
bool comes_from_host(const Value* value) {
  const auto* load = dyn_cast<LoadInst>(value);
  const auto* argument = dyn_cast<Argument>(load ? getUnderlyingObject(load->getPointerOperand(), 0) : value);
  return argument && is_amd_kernel(*argument->getParent()) && (!load || argument->hasByRefAttr());
}

bool may_point_to_shared(const Value* pointer) {
  using namespace PatternMatch;
  const Value* object = getUnderlyingObject(pointer, 0);
  // That is how a kernel's argument comes to be a generic pointer.
  if (const Value* source = nullptr; match(object, m_IntToPtr(m_PtrToInt(m_Value(source)))))
    return may_point_to_shared(source);
  return isa<GlobalVariable>(object) ? is_shared_pointer(object) : !isa<AllocaInst>(object) && !comes_from_host(object);
}

bool shows_pointer(const Value* part) {
  const auto* conversion = dyn_cast<PtrToIntOperator>(part);
  return conversion && may_point_to_shared(conversion->getPointerOperand());
}

bool has_pointer(ArrayRef<const Value*> addresses) { return any_of(ingredients_of(addresses), shows_pointer); }

bool may_hide_pointer(const Value* part) {
  return isa<LoadInst>(part) ? !comes_from_host(part) : isa<CallInst>(part) && !isa<IntrinsicInst>(part);
}

/// Whether the function lets an address in shared memory go where it cannot be followed: to memory, or through a call.
bool gives_addresses_away(Function& function) {
  SmallVector<const Value*> numbers;
  for (const Function* reached : functions_reached_from(function)) {
    for (const Instruction& step : instructions(*reached)) {
      const auto* store = dyn_cast<StoreInst>(&step);
      if (store && store->getOperand(0)->getType()->isPointerTy() && may_point_to_shared(store->getOperand(0)))
        return true;
      if (callee(step) && callee(step)->getName() == kProbe) continue;
      if (!isa<ReturnInst>(step) && !step.mayWriteToMemory() && !may_hide_pointer(&step)) continue;
      copy_if(step.operand_values(), std::back_inserter(numbers),
              [](const Value* operand) { return !operand->getType()->isPointerTy(); });
    }
  }
  return has_pointer(numbers);
}

/// How many of a pointer's low bits an address keeps: none if it is an offset, and 16 after `& 0xffff`.
unsigned bits_of_pointer(const Value* address, bool may_be_hidden) {
  using namespace PatternMatch;
  const auto parts = ingredients_of(address);
  if (none_of(parts, shows_pointer)) return may_be_hidden && any_of(parts, may_hide_pointer) ? 32 : 0;
  unsigned bits = 32;
  for (const Value* part : parts) {
    const APInt* mask = nullptr;
    const unsigned kept = match(part, m_And(m_Value(), m_LowBitMask(mask))) ? mask->countr_one()
                          : isa<TruncInst>(part)                            ? part->getType()->getScalarSizeInBits()
                                                                            : 32;
    if (kept >= 16 && kept < bits && has_pointer(part)) bits = kept;
  }
  return bits;
}

/// bits_of_pointer for each conversion.
SmallVector<unsigned> find_origins(Module& module, ArrayRef<Instruction*> conversions) {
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

  SmallVector<unsigned> bits(conversions.size(), 32);
  DenseMap<Function*, bool> gives_away;
  for (CallInst* probe : calls_to(copy->getFunction(kProbe))) {
    Function* function = probe->getFunction();
    const auto [known, is_new] = gives_away.try_emplace(function);
    if (is_new) known->second = gives_addresses_away(*function);
    const unsigned kept = bits_of_pointer(probe->getArgOperand(1), known->second);
    if (kept != 0 || is_amd_kernel(*function)) bits[cast<ConstantInt>(probe->getArgOperand(0))->getZExtValue()] = kept;
  }
  return bits;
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

void widen(Instruction& conversion, const SharedMemory& memory, unsigned bits) {
  // With fewer bits than this, a distance from the anchor cannot have a sign.
  constexpr unsigned kSignedBits = 20;
  if (bits < kSignedBits && !memory.starts_at_anchor) {
    gcn::refuse_if_reached(
        conversion,
        "an address in shared memory must be made from a pointer, unless the kernel has just one __shared__ variable");
  }
  IRBuilder<> builder(&conversion);
  Value* anchor = builder.CreateAddrSpaceCast(memory.anchor, builder.getPtrTy());
  Value* start = builder.Insert(new PtrToIntInst(anchor, builder.getInt64Ty()));
  Value* offset = builder.CreateZExtOrTrunc(conversion.getOperand(0), builder.getInt32Ty());
  if (bits != 0) offset = builder.CreateSub(offset, builder.CreateTrunc(start, builder.getInt32Ty()));
  if (bits != 0) offset = builder.CreateTrunc(offset, builder.getIntNTy(bits));
  offset = builder.CreateIntCast(offset, builder.getInt64Ty(), bits == 0 || bits >= kSignedBits);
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
  gcn::shorten_stored_pointers(module);
  if (none_of(module, [](Function& function) { return any_of(instructions(function), makes_shared_pointer); })) return;
  inline_into_kernels(module, makes_shared_pointer);
  const SmallVector<Instruction*> conversions =
      filter_to_vector(all(module), [](Instruction* instruction) { return makes_shared_pointer(*instruction); });
  const SmallVector<unsigned> origins = find_origins(module, conversions);
  std::map<Function*, SharedMemory> memories;
  for (const auto [conversion, bits] : zip(conversions, origins)) {
    Function* function = conversion->getFunction();
    widen(*conversion, memories.try_emplace(function, *function).first->second, bits);
  }
}

}  // namespace rukh::compiler
