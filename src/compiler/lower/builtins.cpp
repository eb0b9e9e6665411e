// lower_builtins: replaces each intrinsic that only an AMD GPU or a C library could run.
//
//   call i32 @llvm.amdgcn.ds.bpermute(i32 %a, i32 %v)    =>    call i32 @rukh.amdgcn.ds.bpermute(i32 %a, i32 %v)
//
// The table is the device library: intrinsic `llvm.X` is supported if the library defines `rukh.X`. An entry without
// the suffix of types serves them all. This pass only bridges types: it passes the same bits as the entry's own types,
// moves long values between lanes word by word, and takes vectors and halves element by element. An AMD builtin that
// is not in the table is an error at the user's line.

#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/lower/lower.hpp"
#include "compiler/support/bitcode.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

class BuiltinLowering {
 public:
  /// Finds a function of the device library by its name, or gives null.
  using Table = function_ref<const Function*(StringRef)>;

  BuiltinLowering(Module& module, Table table, bool is_library)
      : module_(module), table_(table), is_library_(is_library) {}

  void run() {
    for (CallInst* call : all<CallInst>(module_)) lower(*call);
    for (BinaryOperator* operation : all<BinaryOperator>(module_)) lower(*operation);
    for (CastInst* conversion : all<CastInst>(module_)) lower(*conversion);
  }

 private:
  using Builder = IRBuilder<>;

  void lower(CallInst& call) {
    const Intrinsic::ID id = call.getIntrinsicID();
    if (id == Intrinsic::not_intrinsic) return lower_votes(call);
    if (id == Intrinsic::amdgcn_implicitarg_ptr || id == Intrinsic::amdgcn_dispatch_ptr) return lower_packet(call);

    IRBuilder<> builder(&call);
    // A back end may have a quicker function for a call that need not be exact.
    builder.getFastMathFlags().setApproxFunc(isa<FPMathOperator>(call) && call.hasApproxFunc());
    const SmallVector<Value*> arguments(call.args());
    if (Value* result = expand(builder, call.getCalledFunction()->getName(), id, call.getType(), arguments)) {
      replace(call, result);
    } else if (call.getCalledFunction()->isTargetIntrinsic() || id == Intrinsic::get_fpenv ||
               id == Intrinsic::set_fpenv) {
      report_unsupported(call);
    }
  }

  /// __syncthreads_count and its kin reduce truth values, which a device can do as part of the barrier.
  void lower_votes(CallInst& call) {
    StringRef name = callee(call) ? callee(call)->getName() : "";
    if (!name.consume_front("__ockl_wgred_") || call.arg_size() != 1) return;
    const auto* widened = dyn_cast<ZExtInst>(call.getArgOperand(0));
    const Function* function = entry("votes." + name);
    if (!function || !widened || !widened->getSrcTy()->isIntegerTy(1)) return;
    Builder builder(&call);
    replace(call, reinterpret(builder, call_entry(builder, *function, widened->getOperand(0)), call.getType()));
  }

  void lower(BinaryOperator& operation) {
    if (operation.getOpcode() != Instruction::FRem) return;
    IRBuilder<> builder(&operation);
    replace(operation, elementwise(builder, "fmod", operation.getType(), SmallVector<Value*>(operation.operands())));
  }

  /// The library gives AMD's results for 64-bit integers, and converts those of 128 bits, which NVIDIA cannot.
  void lower(CastInst& conversion) {
    IRBuilder<> builder(&conversion);
    if (isa<FPToSIInst, FPToUIInst>(conversion) && conversion.getType()->isIntOrIntVectorTy(64) && !is_library_) {
      const std::string stem = conversion.getOpcodeName() + std::string(".i64");
      return replace(conversion, elementwise(builder, stem, conversion.getType(), conversion.getOperand(0)));
    }
    if (!isa<SIToFPInst, UIToFPInst>(conversion) || !conversion.getSrcTy()->isIntegerTy()) return;
    if (PowerOf2Ceil(conversion.getSrcTy()->getIntegerBitWidth()) != 128) return;
    Value* whole = builder.CreateIntCast(conversion.getOperand(0), builder.getInt128Ty(), isa<SIToFPInst>(conversion));
    const Function& function = *entry(conversion.getOpcodeName() + suffix(conversion.getType()) + ".i128");
    replace(conversion, builder.CreateFPCast(call_entry(builder, function, whole), conversion.getType()));
  }

  static StringRef suffix(Type* type) { return type->getScalarType()->isDoubleTy() ? ".f64" : ".f32"; }

  const Function* entry(const Twine& name) const { return table_(("rukh." + name).str()); }

  Value* call_entry(Builder& builder, const Function& function, ArrayRef<Value*> arguments) {
    SmallVector<Value*> passed;
    for (auto [value, parameter] : zip_equal(arguments, function.args()))
      passed.push_back(reinterpret(builder, value, parameter.getType()));
    CallInst* call =
        builder.CreateCall(module_.getOrInsertFunction(function.getName(), function.getFunctionType()), passed);
    // The extension of narrow arguments is part of the call.
    call->setAttributes(function.getAttributes().removeFnAttributes(module_.getContext()));
    return call;
  }

  Value* expand(Builder& builder, StringRef name, Intrinsic::ID id, Type* type, ArrayRef<Value*> arguments) {
    const StringRef stem = Intrinsic::getBaseName(id).drop_front(strlen("llvm."));
    switch (id) {
      case Intrinsic::amdgcn_mov_dpp:
      case Intrinsic::amdgcn_mov_dpp8:
      case Intrinsic::amdgcn_permlane64:
      case Intrinsic::amdgcn_readfirstlane:
      case Intrinsic::amdgcn_readlane:
      case Intrinsic::amdgcn_wave_shuffle: return by_words(builder, stem, arguments, {0});
      case Intrinsic::amdgcn_permlane16:
      case Intrinsic::amdgcn_permlanex16:
      case Intrinsic::amdgcn_update_dpp: return by_words(builder, stem, arguments, {0, 1});
      case Intrinsic::amdgcn_writelane: return by_words(builder, stem, arguments, {0, 2});
      case Intrinsic::amdgcn_icmp:
      case Intrinsic::amdgcn_fcmp: return compare_lanes(builder, type, arguments);
      case Intrinsic::amdgcn_class: return classify(builder, arguments[0], arguments[1]);
      default: break;
    }
    if (names_hardware(id, arguments)) return nullptr;
    for (const StringRef key : {name.drop_front(strlen("llvm.")), stem}) {
      if (const Function* function = entry(key))
        return as_result(builder, call_entry(builder, *function, arguments), type);
    }
    switch (id) {
      case Intrinsic::frexp: return pair(builder, "amdgcn.frexp.mant", "amdgcn.frexp.exp.i32", type, arguments);
      case Intrinsic::sincos: return pair(builder, "sin", "cos", type, arguments);
      case Intrinsic::modf: return pair(builder, "modf.fraction", "modf.whole", type, arguments);
      case Intrinsic::lrint:
      case Intrinsic::llrint: return to_integer(builder, Intrinsic::rint, type, arguments[0]);
      case Intrinsic::lround:
      case Intrinsic::llround: return to_integer(builder, Intrinsic::round, type, arguments[0]);
      case Intrinsic::fptosi_sat:
      case Intrinsic::fptoui_sat:
        return type->isIntegerTy(128) ? elementwise(builder, (stem + ".i128").str(), type, arguments) : nullptr;
      case Intrinsic::ldexp:
      case Intrinsic::powi: return elementwise(builder, stem, type, arguments);
      case Intrinsic::amdgcn_frexp_exp: return elementwise(builder, "amdgcn.frexp.exp.i32", type, arguments);
      default:
        if (arguments.empty() || !arguments[0]->getType()->isFPOrFPVectorTy()) return nullptr;
        return entry(stem + suffix(arguments[0]->getType())) ? elementwise(builder, stem, type, arguments) : nullptr;
    }
  }

  /// Whether the operand names a barrier other than the block's, or a message other than that for the time.
  static bool names_hardware(Intrinsic::ID id, ArrayRef<Value*> arguments) {
    using namespace PatternMatch;
    constexpr unsigned kGetTime = 0x83;
    switch (id) {
      case Intrinsic::amdgcn_s_barrier_signal:
      case Intrinsic::amdgcn_s_barrier_signal_isfirst:
      case Intrinsic::amdgcn_s_barrier_wait: return !match(arguments[0], m_AllOnes());
      case Intrinsic::amdgcn_s_sendmsg_rtn: return !match(arguments[0], m_SpecificInt(kGetTime));
      default: return false;
    }
  }

  /// An entry returns a pair of results as a vector.
  static Value* as_result(Builder& builder, Value* returned, Type* type) {
    if (!type->isStructTy()) return reinterpret(builder, returned, type);
    Value* result = PoisonValue::get(type);
    for (auto [index, member] : enumerate(type->subtypes())) {
      Value* element = builder.CreateExtractElement(returned, index);
      result = builder.CreateInsertValue(result, reinterpret(builder, element, member), index);
    }
    return result;
  }

  /// AMD numbers the classes as LLVM does.
  static Value* classify(Builder& builder, Value* real, Value* classes) {
    if (const auto* known = dyn_cast<ConstantInt>(classes))
      return builder.createIsFPClass(real, known->getZExtValue() & fcAllFlags);
    Value* own = builder.getInt32(0);
    for (unsigned one = 1; one < fcAllFlags; one *= 2)
      own = builder.CreateSelect(builder.createIsFPClass(real, one), builder.getInt32(one), own);
    return builder.CreateIsNotNull(builder.CreateAnd(own, classes));
  }

  Value* pair(Builder& builder, StringRef first, StringRef second, Type* type, ArrayRef<Value*> arguments) {
    Value* a = elementwise(builder, first, type->getStructElementType(0), arguments);
    Value* b = elementwise(builder, second, type->getStructElementType(1), arguments);
    return builder.CreateInsertValue(builder.CreateInsertValue(PoisonValue::get(type), a, 0), b, 1);
  }

  /// The lanes for which a comparison holds. The last argument is LLVM's own number for it.
  Value* compare_lanes(Builder& builder, Type* type, ArrayRef<Value*> arguments) {
    const auto* number = dyn_cast<ConstantInt>(arguments[2]);
    if (!number) return nullptr;
    const auto predicate = static_cast<CmpInst::Predicate>(number->getLimitedValue(0x3f));
    const bool real = arguments[0]->getType()->isFloatingPointTy();
    if (real ? !CmpInst::isFPPredicate(predicate) : !CmpInst::isIntPredicate(predicate)) return nullptr;
    Value* holds = builder.CreateCmp(predicate, arguments[0], arguments[1]);
    return builder.CreateTrunc(call_entry(builder, *entry("amdgcn.ballot.i64"), holds), type);
  }

  Value* to_integer(Builder& builder, Intrinsic::ID rounding, Type* type, Value* real) {
    Value* whole = builder.CreateUnaryIntrinsic(rounding, real);
    return type->isIntOrIntVectorTy(64) ? elementwise(builder, "fptosi.i64", type, whole)
                                        : builder.CreateIntrinsic(type, Intrinsic::fptosi_sat, {whole});
  }

  /// Applies the float or double entry `stem` to each element, widening narrower types on the way.
  Value* elementwise(Builder& builder, StringRef stem, Type* type, ArrayRef<Value*> arguments) {
    if (auto* vector = dyn_cast<FixedVectorType>(type)) {
      Value* result = PoisonValue::get(type);
      for (unsigned i = 0; i < vector->getNumElements(); ++i) {
        const SmallVector<Value*> elements = map_to_vector(arguments, [&](Value* argument) {
          return argument->getType()->isVectorTy() ? builder.CreateExtractElement(argument, i) : argument;
        });
        result = builder.CreateInsertElement(result, elementwise(builder, stem, type->getScalarType(), elements), i);
      }
      return result;
    }
    const auto convert = [&](Value* value, Type* to) {
      return to->isFloatingPointTy() ? builder.CreateFPCast(value, to) : builder.CreateSExtOrTrunc(value, to);
    };
    const Function& function = *entry(stem + suffix(arguments[0]->getType()));
    SmallVector<Value*> widened;
    for (auto [value, parameter] : zip(arguments, function.args()))
      widened.push_back(convert(value, parameter.getType()));
    return convert(call_entry(builder, function, widened), type);
  }

  /// Applies the 32-bit entry `stem` to each word of the arguments that are `moved`.
  Value* by_words(Builder& builder, StringRef stem, ArrayRef<Value*> arguments, ArrayRef<unsigned> moved) {
    Type* type = arguments[0]->getType();
    const unsigned bits = module_.getDataLayout().getTypeSizeInBits(type);
    Type* whole = builder.getIntNTy(alignTo(bits, 32));
    Value* result = nullptr;
    for (unsigned shift = 0; shift < bits; shift += 32) {
      SmallVector<Value*> words(arguments);
      for (const unsigned position : moved) {
        words[position] = reinterpret(builder, words[position], whole);
        if (shift != 0) words[position] = builder.CreateLShr(words[position], shift);
      }
      Value* word = builder.CreateZExt(call_entry(builder, *entry(stem + ".i32"), words), whole);
      result = shift == 0 ? word : builder.CreateOr(result, builder.CreateShl(word, shift));
    }
    return reinterpret(builder, result, type);
  }

  /// Clang reads the sizes of the block and the grid from the packets that AMD's hardware is launched with.
  static Value* packet_field(Builder& builder, Intrinsic::ID packet, uint64_t offset) {
    const bool dispatch = packet == Intrinsic::amdgcn_dispatch_ptr;
    for (unsigned axis = 0; axis < 3; ++axis) {
      const auto block = [&] { return call_primitive(builder, along(Primitive::block_dim_x, axis)); };
      if (offset == (dispatch ? 4 : 12) + 2 * axis) return block();
      if (offset != (dispatch ? 12 : 0) + 4 * axis) continue;
      Value* blocks = call_primitive(builder, along(Primitive::grid_dim_x, axis));
      return dispatch ? builder.CreateMul(blocks, block()) : blocks;
    }
    return nullptr;
  }

  bool lower_packet_uses(Instruction& pointer, Intrinsic::ID packet, uint64_t offset) {
    for (User* user : make_early_inc_range(pointer.users())) {
      APInt step(64, 0);
      auto* address = dyn_cast<GetElementPtrInst>(user);
      if (address && address->accumulateConstantOffset(module_.getDataLayout(), step)) {
        if (!lower_packet_uses(*address, packet, offset + step.getZExtValue())) return false;
        continue;
      }
      auto* load = dyn_cast<LoadInst>(user);
      if (!load || !load->getType()->isIntegerTy()) return false;
      Builder builder(load);
      Value* field = packet_field(builder, packet, offset);
      if (!field) return false;
      replace(*load, builder.CreateZExtOrTrunc(field, load->getType()));
    }
    pointer.eraseFromParent();
    return true;
  }

  void lower_packet(CallInst& call) {
    if (!lower_packet_uses(call, call.getIntrinsicID(), 0)) report_unsupported(call);
  }

  static void report_unsupported(CallInst& call) {
    std::string name = Intrinsic::getBaseName(call.getIntrinsicID()).drop_front(strlen("llvm.")).str();
    llvm::replace(name, '.', '_');
    if (!call.getCalledFunction()->isTargetIntrinsic()) name = "amdgcn_" + name;
    report_error(call, "the builtin '__builtin_" + name + "' is not supported");
  }

  Module& module_;
  Table table_;
  bool is_library_;
};

}  // namespace

Value* reinterpret(IRBuilderBase& builder, Value* value, Type* type) {
  if (value->getType() == type) return value;
  if (CastInst::isBitCastable(value->getType(), type)) return builder.CreateBitCast(value, type);
  const DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
  const auto integer_like = [&](Type* other) { return builder.getIntNTy(layout.getTypeSizeInBits(other)); };
  Value* bits = builder.CreateBitOrPointerCast(value, integer_like(value->getType()));
  return builder.CreateBitOrPointerCast(builder.CreateZExtOrTrunc(bits, integer_like(type)), type);
}

void lower_builtins_in_library(Module& library, const Module& base) {
  const auto table = [&](StringRef name) -> const Function* {
    const Function* function = base.getFunction(name);
    return function ? function : library.getFunction(name);
  };
  BuiltinLowering(library, table, true).run();
}

void lower_builtins(Module& module, const Target& target) {
  const std::unique_ptr<Module> usual = open_library(module, target, "device");
  std::unique_ptr<Module> further;
  const auto table = [&](StringRef name) -> const Function* {
    const Function* function = usual->getFunction(name);
    if (function || !name.starts_with("rukh.amdgcn.")) return function;
    if (!further) further = open_library(module, target, "instructions");
    return further->getFunction(name);
  };
  BuiltinLowering(module, table, false).run();
}

}  // namespace rukh::compiler
