// Keeps clear of valid PTX that ptxas, and so the driver, compiles wrongly. All was seen with CUDA 13.0.
//
// - avoid_irreducible_loops: lanes that enter one cycle at different blocks can hang in the code that it makes.
// - hide_dynamic_allocations keeps it from reasoning about their addresses.
// - rejoin_after_recursion makes the lanes of a warp wait for each other when they return. compute_wave_masks follows.

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include "compiler/nvptx/nvptx.hpp"
#include "compiler/support/control_flow.hpp"

namespace rukh::compiler {
namespace {

// ptxas takes an allocation's address for the stack pointer, even after the next allocation has moved that. So the
// address gets a zero added that it cannot see through. It also moves a frame of up to 64 bytes into registers if it
// sees only loads and stores of local memory, and takes those of the allocation for the frame's. A generic load, which
// never runs, stops that. A prefetch of local memory would too, but can crash the driver.
constexpr StringRef kHiddenAddress =
    "{ .reg .u32 zero; .reg .u64 wide; .reg .pred never; mov.u32 zero, %smid; shr.u32 zero, zero, 31; "
    "cvt.u64.u32 wide, zero; add.u64 $0, $1, wide; "
    "setp.ne.u32 never, zero, 0; cvta.local.u64 wide, $0; @never ld.volatile.u32 zero, [wide]; }";

// ptxas assumes that lanes return from a call together, which is not so after recursions of different depths. It even
// drops a wait for them, unless the mask seems to depend on the lane.
constexpr StringRef kHiddenWait =
    "{ .reg .u32 zero, lane; mov.u32 zero, %smid; shr.u32 zero, zero, 31; mov.u32 lane, %laneid; "
    "and.b32 zero, zero, lane; or.b32 zero, zero, $0; bar.warp.sync zero; }";

/// 0 for an operand that is not a register.
unsigned register_bits(StringRef operand) {
  return operand.starts_with("%rd") ? 64 : operand.starts_with("%rs") ? 16 : operand.starts_with("%r") ? 32 : 0;
}

/// st.b32 [%rd1], %rd2;    =>    { .reg .u64 part0; mov.b64 part0, %rd2; st.b32 [%rd1], part0; }
std::string type_store(StringRef store) {
  auto [target, rest] = store.rsplit("], ");
  unsigned stored_bits = 0;
  if (getToken(target).first.rsplit(".b").second.getAsInteger(10, stored_bits)) return store.str();
  SmallVector<StringRef> operands;
  SplitString(rest, operands, "{, };");
  std::string copies;
  SmallVector<std::string> values(operands.begin(), operands.end());
  for (auto [index, value] : enumerate(values)) {
    const unsigned bits = register_bits(value);
    if (bits <= stored_bits) continue;
    copies += formatv(".reg .u{0} part{1}; mov.b{0} part{1}, {2}; ", bits, index, value).str();
    value = "part" + std::to_string(index);
  }
  if (copies.empty()) return store.str();
  const std::string list = values.size() > 1 ? "{" + join(values, ", ") + "}" : values.front();
  return "\t{ " + copies + target.ltrim().str() + "], " + list + "; }";
}

}  // namespace

void avoid_irreducible_loops(Module& module) {
  for (Function& function : module) {
    if (!function.isDeclaration()) make_reducible(function);
  }
}

void hide_dynamic_allocations(Module& module) {
  for (AllocaInst* allocation : all<AllocaInst>(module)) {
    if (allocation->isStaticAlloca()) continue;
    IRBuilder<> builder(allocation->getNextNode());
    Type* type = builder.getPtrTy(NVPTXAS::ADDRESS_SPACE_LOCAL);
    Value* local = builder.CreateAddrSpaceCast(allocation, type);
    InlineAsm* hide = InlineAsm::get(FunctionType::get(type, {type}, false), kHiddenAddress, "=l,l", true);
    Value* hidden = builder.CreateAddrSpaceCast(builder.CreateCall(hide, {local}), allocation->getType());
    allocation->replaceUsesWithIf(hidden, [&](const Use& use) {
      return use.getUser() != local && !cast<Instruction>(use.getUser())->isLifetimeStartOrEnd();
    });
  }
}

void rejoin_after_recursion(Module& module) {
  const FunctionSet recursive = recursive_functions(module);
  const auto is_meeting = [](const Instruction& instruction) {
    const auto* call = dyn_cast<IntrinsicInst>(&instruction);
    return call && call->isConvergent();
  };
  const FunctionSet affected = functions_running_with(module, is_meeting);
  for (Function* function : recursive) {
    for (CallInst* call : calls_to(function)) {
      if (recursive.contains(call->getFunction()) || !affected.contains(call->getFunction())) continue;
      IRBuilder<> builder(call->getNextNode());
      auto* type = FunctionType::get(builder.getVoidTy(), {builder.getInt32Ty()}, false);
      Value* lanes = builder.CreateIntrinsic(Intrinsic::nvvm_activemask, {});
      builder.CreateCall(InlineAsm::get(type, kHiddenWait, "r,~{memory}", true), {lanes})->setConvergent();
    }
  }
}

// Where a store takes the low bits of a register that a floating-point instruction has written, ptxas converts the
// number to an integer instead. It does not if the register has an integer type, but LLVM's have none.
std::string type_narrowing_stores(StringRef ptx) {
  std::string result;
  for (const StringRef line : split(ptx.rtrim(), '\n')) {
    result += line.starts_with("\tst.") && line.count(';') == 1 ? type_store(line) : line.str();
    result += '\n';
  }
  return result;
}

}  // namespace rukh::compiler
