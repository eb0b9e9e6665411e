// send_atomics_to_host: makes atomic updates of pinned memory atomic with the host's.
//
//   %old = atomicrmw add ptr %p, i32 1    =>    %old = is_host_page(%p) ? __rukh_update_on_host(add, 4, %p, 1)
//                                                                       : atomicrmw add ptr %p, i32 1
//
// AMD's GPUs send such updates over PCIe as atomic requests. NVIDIA's read the word and write it back, which loses
// what the host did in between. So the host does them. It would in turn lose the GPU's own updates, so a kernel that
// has one of the system's scope sends those of every scope. Other kernels stay as they are.

#include <llvm/Support/NVPTXAddrSpace.h>

#include "abi/channel.hpp"
#include "compiler/nvptx/atomics.hpp"
#include "compiler/nvptx/nvptx.hpp"

namespace rukh::compiler {
namespace {

using image::Update;

/// The address of an update that may be in the host's memory, or null.
Value* address_of(const Instruction& instruction) {
  if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return nullptr;
  Value* address = instruction.getOperand(0);
  return is_in_shared_memory(address) ? nullptr : address;
}

std::optional<Update> kind_of(const AtomicRMWInst& update) {
  switch (update.getOperation()) {
    case AtomicRMWInst::Xchg: return Update::exchange;
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return Update::add;
    case AtomicRMWInst::And: return Update::bit_and;
    case AtomicRMWInst::Or: return Update::bit_or;
    case AtomicRMWInst::Xor: return Update::bit_xor;
    case AtomicRMWInst::Min: return Update::signed_min;
    case AtomicRMWInst::Max: return Update::signed_max;
    case AtomicRMWInst::UMin: return Update::unsigned_min;
    case AtomicRMWInst::UMax: return Update::unsigned_max;
    case AtomicRMWInst::UIncWrap: return Update::increment;
    case AtomicRMWInst::UDecWrap: return Update::decrement;
    case AtomicRMWInst::FAdd:
      if (update.getType()->isFloatTy() || update.getType()->isDoubleTy()) return Update::add_floats;
      [[fallthrough]];
    default: return std::nullopt;
  }
}

// A plain load will do: a kernel that is given new memory while it runs has acquired the pointer.
Value* is_on_host(Instruction& update) {
  IRBuilder<> builder(&update);
  Type* global = builder.getPtrTy(NVPTXAS::ADDRESS_SPACE_GLOBAL);
  Value* pages = builder.CreateLoad(global, &pointer_from_runtime(*update.getModule(), image::kPtxHostPages));
  Value* address = builder.CreateAddrSpaceCast(address_of(update), builder.getPtrTy());
  Value* page = builder.CreateLShr(builder.CreatePtrToInt(address, builder.getInt64Ty()), image::kHostPageBits);
  Value* index = builder.CreateAnd(builder.CreateLShr(page, 3), image::kHostPagesBytes - 1);
  Value* bits = builder.CreateLoad(builder.getInt8Ty(), builder.CreatePtrAdd(pages, index));
  Value* bit = builder.CreateLShr(bits, builder.CreateTrunc(builder.CreateAnd(page, 7), bits->getType()));
  return builder.CreateTrunc(bit, builder.getInt1Ty());
}

/// Gives the old value.
Value* ask_host(Instruction& update, Update kind, Value* operand, Value* expected) {
  IRBuilder<> builder(&update);
  const uint64_t bytes = update.getDataLayout().getTypeStoreSize(operand->getType());
  Type* bits = builder.getIntNTy(8 * bytes);
  const auto word = [&](Value* value) {
    return builder.CreateZExt(builder.CreateBitOrPointerCast(value, bits), builder.getInt64Ty());
  };
  Value* old = call_by_name(
      builder, "__rukh_update_on_host", builder.getInt64Ty(),
      {builder.getInt64(static_cast<uint64_t>(kind)), builder.getInt64(bytes),
       builder.CreateAddrSpaceCast(address_of(update), builder.getPtrTy()), word(operand), word(expected)});
  return builder.CreateBitOrPointerCast(builder.CreateTrunc(old, bits), operand->getType());
}

void send(AtomicRMWInst& update) {
  Value* operand = update.getValOperand();
  if (update.getOperation() == AtomicRMWInst::Sub) operand = IRBuilder<>(&update).CreateNeg(operand);
  replace(update, ask_host(update, *kind_of(update), operand, operand));
}

void send(AtomicCmpXchgInst& update) {
  Value* old = ask_host(update, Update::compare_exchange, update.getNewValOperand(), update.getCompareOperand());
  IRBuilder<> builder(&update);
  Value* pair = builder.CreateInsertValue(PoisonValue::get(update.getType()), old, 0);
  replace(update, builder.CreateInsertValue(pair, builder.CreateICmpEQ(old, update.getCompareOperand()), 1));
}

template <class T>
void send_all(Function& function) {
  for (T* update : all<T>(function)) {
    if (address_of(*update)) send(copy_where(is_on_host(*update), *update));
  }
}

}  // namespace

void send_atomics_to_host(Module& module) {
  const auto is_system_wide = [](const Instruction& instruction) {
    return address_of(instruction) && getAtomicSyncScopeID(&instruction) == SyncScope::System;
  };
  for (Function* function : functions_running_with(module, is_system_wide)) {
    for (AtomicRMWInst* update : all<AtomicRMWInst>(*function)) {
      if (address_of(*update) && !kind_of(*update)) use_loop(*update);
    }
    send_all<AtomicRMWInst>(*function);
    send_all<AtomicCmpXchgInst>(*function);
  }
}

}  // namespace rukh::compiler
