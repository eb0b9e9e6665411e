// lower_buffers: turns the accesses through a buffer's descriptor into calls of the device library.
//
//   %r = make.buffer.rsrc(%p, 0, %n, %flags)          %r = the 128 bits, as a pointer
//   %v = raw.ptr.buffer.load.f32(%r, %at, 0, 0)  =>   %w = call i32 @rukh.buffer.load.4(base(%r), ..., %at, 0)
//                                                     %v = bitcast i32 %w to float
//
// A descriptor is four words, or a pointer of address space 8, which flatten_address_spaces then makes an integer.
// Each access takes it apart, and the optimiser finds the parts that it was made of. Only the ranges and addresses are
// left to devicelib/instructions/buffers.cpp. The accesses that convert a format are for graphics, and stay as they
// are.

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/lower/lower.hpp"
#include "compiler/support/code_generator.hpp"

namespace rukh::compiler {
namespace {

constexpr unsigned kBaseBits = 48;
constexpr uint64_t kBaseMask = (uint64_t{1} << kBaseBits) - 1;

/// LLVM splits a pointer of address space 7 into a descriptor and an offset.
void split_buffer_pointers(Module& module, const Target& target) {
  const auto makes_one = [](const Instruction& instruction) {
    const Type* type = instruction.getType();
    return type->isPointerTy() && type->getPointerAddressSpace() == AMDGPUAS::BUFFER_FAT_POINTER;
  };
  if (none_of(module, [&](const Function& function) { return any_of(instructions(function), makes_one); })) return;
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  CodeGenerator(module.getTargetTriple().str(), target.architecture, "", 0)
      .run_llvm_passes(module, "amdgpu-lower-buffer-fat-pointers");
  // It copies the description of the source file, and does not list the copy.
  NamedMDNode* listed = module.getNamedMetadata("llvm.dbg.cu");
  for (const Function& function : module) {
    DICompileUnit* unit = function.getSubprogram() ? function.getSubprogram()->getUnit() : nullptr;
    if (unit && !is_contained(listed->operands(), unit)) listed->addOperand(unit);
  }
}

void make_descriptor(CallInst& call) {
  IRBuilder<> builder(&call);
  Value* low = builder.CreatePtrToInt(call.getArgOperand(0), builder.getInt64Ty());
  Value* shape = builder.CreateShl(builder.CreateZExt(call.getArgOperand(1), low->getType()), kBaseBits);
  if (shape != builder.getInt64(0)) low = builder.CreateOr(builder.CreateAnd(low, kBaseMask), shape);
  const auto at = [&](Value* part, unsigned bit) {
    return builder.CreateShl(builder.CreateZExt(part, builder.getInt128Ty()), bit);
  };
  Value* records = builder.CreateTrunc(call.getArgOperand(2), builder.getInt32Ty());
  Value* whole = builder.CreateOr({at(low, 0), at(records, 64), at(call.getArgOperand(3), 96)});
  replace(call, builder.CreateIntToPtr(whole, call.getType()));
}

std::optional<AtomicRMWInst::BinOp> atomic_operation(StringRef name) {
  using Update = AtomicRMWInst;
  return StringSwitch<std::optional<Update::BinOp>>(name)
      .Case("swap", Update::Xchg)
      .Case("add", Update::Add)
      .Case("sub", Update::Sub)
      .Case("smin", Update::Min)
      .Case("smax", Update::Max)
      .Case("umin", Update::UMin)
      .Case("umax", Update::UMax)
      .Case("and", Update::And)
      .Case("or", Update::Or)
      .Case("xor", Update::Xor)
      .Case("inc", Update::UIncWrap)
      .Case("dec", Update::UDecWrap)
      .Case("cond.sub.u32", Update::USubCond)
      .Case("sub.clamp.u32", Update::USubSat)
      .Case("fadd", Update::FAdd)
      .Case("fmin", Update::FMin)
      .Case("fmax", Update::FMax)
      .Default(std::nullopt);
}

class BufferAccess {
 public:
  /// `form` is what the intrinsic's name has before "buffer".
  BufferAccess(CallInst& call, StringRef form) : call_(call), form_(form), builder_(&call), rest_(call.arg_begin()) {}

  void lower(StringRef operation) {
    if (operation == "load") {
      load();
    } else if (operation == "store") {
      store();
    } else if (operation == "load.lds") {
      load_to_shared();
    } else if (operation.consume_front("atomic.")) {
      update(atomic_operation(operation));
    } else if (operation == "prefetch.data") {
      call_.eraseFromParent();
    }
  }

 private:
  /// The operands of the library's entries.
  enum Operand : unsigned { kBase, kShape, kRecords, kFlags, kIndexed, kIndex, kStart, kOffset, kPolicy, kOperands };

  Value* next() { return *rest_++; }

  void take_descriptor() {
    Value* descriptor = next();
    const bool is_pointer = descriptor->getType()->isPointerTy();
    if (is_pointer) descriptor = builder_.CreatePtrToInt(descriptor, builder_.getInt128Ty());
    const auto word = [&](unsigned i) {
      return is_pointer ? builder_.CreateTrunc(builder_.CreateLShr(descriptor, uint64_t{32} * i), builder_.getInt32Ty())
                        : builder_.CreateExtractElement(descriptor, i);
    };
    Value* low = reinterpret(builder_, is_pointer ? descriptor : builder_.CreateShuffleVector(descriptor, {0, 1}),
                             builder_.getInt64Ty());
    // The upper bits are taken off the pointer, so that the optimiser still knows which object it came from.
    operands_[kBase] = builder_.CreatePtrAdd(builder_.CreateIntToPtr(low, builder_.getPtrTy()),
                                             builder_.CreateNeg(builder_.CreateAnd(low, ~kBaseMask)));
    operands_[kShape] = builder_.CreateTrunc(builder_.CreateLShr(low, kBaseBits), builder_.getInt32Ty());
    operands_[kRecords] = word(2);
    operands_[kFlags] = word(3);
  }

  void take_position() {
    constexpr uint32_t kVolatile = 1U << 31, kRawBytes = 0x30020000;
    const bool indexed = form_.starts_with("struct"), scalar = form_ == "s";
    operands_[kIndexed] = builder_.getInt32(indexed);
    operands_[kIndex] = indexed ? next() : builder_.getInt32(0);
    operands_[kOffset] = next();
    operands_[kStart] = scalar ? builder_.getInt32(0) : next();
    operands_[kPolicy] =
        builder_.CreateOr(call_.getArgOperand(call_.arg_size() - 1), form_.ends_with("atomic") ? kVolatile : 0);
    if (!scalar) return;
    // A scalar load heeds only the size.
    Value* stride = builder_.CreateAnd(operands_[kShape], 0x3fff);
    operands_[kRecords] = builder_.CreateMul(
        operands_[kRecords], builder_.CreateBinaryIntrinsic(Intrinsic::umax, stride, builder_.getInt32(1)));
    operands_[kFlags] = builder_.getInt32(kRawBytes);
  }

  Value* call_entry(const Twine& name, Type* result, ArrayRef<Value*> further = {}) {
    SmallVector<Value*> arguments(operands_.begin(), operands_.end());
    append_range(arguments, further);
    return call_by_name(builder_, "rukh.buffer." + name, result, arguments);
  }

  unsigned bytes_of(Type* type) const { return call_.getDataLayout().getTypeStoreSize(type); }

  /// The words in which the library passes such data, or null if no instruction moves it.
  Type* words_for(Type* data) {
    const unsigned bytes = bytes_of(data);
    if (data->isAggregateType() || !is_contained({1U, 2U, 4U, 8U, 12U, 16U}, bytes)) return nullptr;
    return bytes <= 4 ? static_cast<Type*>(builder_.getInt32Ty())
                      : FixedVectorType::get(builder_.getInt32Ty(), bytes / 4);
  }

  void load() {
    Type* words = words_for(call_.getType());
    if (!words) return;
    take_descriptor();
    take_position();
    Value* loaded = call_entry("load." + Twine(bytes_of(call_.getType())), words);
    replace(call_, reinterpret(builder_, loaded, call_.getType()));
  }

  void store() {
    Value* data = next();
    Type* words = words_for(data->getType());
    if (!words) return;
    take_descriptor();
    take_position();
    call_entry("store." + Twine(bytes_of(data->getType())), builder_.getVoidTy(), reinterpret(builder_, data, words));
    call_.eraseFromParent();
  }

  void load_to_shared() {
    take_descriptor();
    Value* shared = builder_.CreateAddrSpaceCast(next(), builder_.getPtrTy());
    Value* bytes = next();
    take_position();
    call_entry("load.lds", builder_.getVoidTy(), {shared, bytes, next()});
    call_.eraseFromParent();
  }

  /// Without an operation, it compares and exchanges. Out of range, it gives zero.
  void update(std::optional<AtomicRMWInst::BinOp> operation) {
    Value* data = next();
    Value* expected = operation ? nullptr : next();
    take_descriptor();
    take_position();
    Value* holds = call_entry("holds", builder_.getInt32Ty(), builder_.getInt32(bytes_of(data->getType())));
    BasicBlock* outside = call_.getParent();
    builder_.SetInsertPoint(SplitBlockAndInsertIfThen(builder_.CreateIsNotNull(holds), call_.getIterator(), false));
    builder_.SetCurrentDebugLocation(call_.getDebugLoc());
    Value* address = call_entry("address", builder_.getPtrTy());
    const SyncScope::ID scope = call_.getContext().getOrInsertSyncScopeID("agent");
    constexpr AtomicOrdering kRelaxed = AtomicOrdering::Monotonic;
    Value* old = operation
                     ? builder_.CreateAtomicRMW(*operation, address, data, {}, kRelaxed, scope)
                     : builder_.CreateExtractValue(
                           builder_.CreateAtomicCmpXchg(address, expected, data, {}, kRelaxed, kRelaxed, scope), 0);
    PHINode* result = IRBuilder<>(&call_).CreatePHI(call_.getType(), 2);
    result->addIncoming(old, builder_.GetInsertBlock());
    result->addIncoming(Constant::getNullValue(call_.getType()), outside);
    replace(call_, result);
  }

  CallInst& call_;
  StringRef form_;
  IRBuilder<> builder_;
  const Use* rest_;
  std::array<Value*, kOperands> operands_{};
};

}  // namespace

void lower_buffers(Module& module, const Target& target) {
  split_buffer_pointers(module, target);
  for (Function* function : SmallVector<Function*>(make_pointer_range(module))) {
    if (!function->isTargetIntrinsic()) continue;
    StringRef name = Intrinsic::getBaseName(function->getIntrinsicID());
    name.consume_front("llvm.amdgcn.");
    const auto [form, operation] = name.split(".buffer.");
    if (operation.empty()) continue;
    for (CallInst* call : calls_to(function)) {
      if (form != "make") {
        BufferAccess(*call, form).lower(operation);
      } else if (call->getType()->getPointerAddressSpace() == AMDGPUAS::BUFFER_RESOURCE) {
        make_descriptor(*call);
      }
    }
    if (function->use_empty()) function->eraseFromParent();
  }
}

}  // namespace rukh::compiler
