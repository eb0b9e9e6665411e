#include "compiler/nvptx/folded_waves.hpp"

#include <llvm/IR/IntrinsicsNVPTX.h>

#include "compiler/nvptx/nvptx.hpp"
#include "compiler/support/control_flow.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {

using image::FoldedBlock;

Type* folded_block_type(LLVMContext& context) {
  return ArrayType::get(Type::getInt32Ty(context), sizeof(FoldedBlock) / sizeof(uint32_t));
}

Value* WaveBuilder::any_thread(Value* vote) {
  return CreateIntrinsic(Intrinsic::nvvm_vote_any_sync, {getInt32(~0U), vote});
}

void WaveBuilder::meet() { CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, getInt32(~0U)); }

Value* WaveBuilder::index(unsigned half) {
  Value* thread = CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_tid_x, {});
  return CreateAdd(CreateAdd(thread, CreateAnd(thread, ~(kWarpLanes - 1))), getInt32(half * kWarpLanes));
}

Halves WaveBuilder::present() {
  return for_halves([&](unsigned half) { return CreateICmpULE(index(half), field(offsetof(FoldedBlock, last))); });
}

// The shuffle tells ptxas that the wave's number is uniform.
Halves WaveBuilder::start_in_rows() {
  Value* wave = CreateUDiv(CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_tid_x, {}), getInt32(kWarpLanes));
  first_index_ = CreateMul(read_thread(wave, getInt32(0)), getInt32(2 * kWarpLanes));
  return {getTrue(), getTrue()};
}

Value* WaveBuilder::lane_id() { return CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {}); }

Value* WaveBuilder::coordinate(Value* index, unsigned axis) {
  const auto beyond = [&](unsigned side) {
    Value* inverse = field(offsetof(FoldedBlock, inverses) + side * sizeof(uint32_t));
    return CreateLShr(CreateMul(index, inverse), FoldedBlock::kInverseBits);
  };
  for (const unsigned side : seq(axis)) index = beyond(side);
  if (axis == 2) return index;
  return CreateSub(index, CreateMul(beyond(axis), field(offsetof(FoldedBlock, sides) + axis * sizeof(uint32_t))));
}

Halves WaveBuilder::place(const CallInst& question) {
  const StringRef name = question.getCalledFunction()->getName();
  const unsigned axis = name.back() - 'x';
  if (name.contains(".ntid.")) {
    Value* side = field(offsetof(FoldedBlock, sides) + axis * sizeof(uint32_t));
    return {side, side};
  }
  if (first_index_ && is_call_to<Primitive::lane>(question))
    return for_halves([&](unsigned half) { return CreateOr(lane_id(), getInt32(half * kWarpLanes), "", true); });
  const auto answer = [&](Value* own) {
    if (is_call_to<Primitive::lane>(question)) return CreateAnd(own, 2 * kWarpLanes - 1);
    return is_call_to<Primitive::thread_index>(question) ? own : coordinate(own, axis);
  };
  if (first_index_) {
    Value* first = answer(first_index_);
    return {first, first};
  }
  return for_halves([&](unsigned half) {
    return answer(CreateBinaryIntrinsic(Intrinsic::umin, index(half), field(offsetof(FoldedBlock, last))));
  });
}

Halves WaveBuilder::zero_unless(Halves on, Halves values) {
  Constant* zero = Constant::getNullValue(values[0]->getType());
  return for_halves([&](unsigned half) { return CreateSelect(on[half], values[half], zero); });
}

/// The instruction ignores the bit of `source` that tells the halves apart.
Value* WaveBuilder::read_thread(Value* offered, Value* source) {
  return CreateIntrinsic(Intrinsic::nvvm_shfl_sync_idx_i32, {getInt32(~0U), offered, source, getInt32(31)});
}

/// One shuffle serves half a wave if that asks no thread for both its lanes. Otherwise the result is null.
Value* WaveBuilder::read_known_lanes(Halves offered, Value* source, ArrayRef<unsigned> sources) {
  std::array<uint32_t, 2> asked{};
  SmallVector<unsigned, kWarpLanes> threads;
  for (const unsigned lane : sources) asked[lane / kWarpLanes % 2] |= 1U << threads.emplace_back(lane % kWarpLanes);
  if ((asked[0] & asked[1]) != 0) return nullptr;
  Value* value = offered[asked[0] == 0 ? 1 : 0];
  if (asked[0] != 0 && asked[1] != 0) {
    Value* own_bit = CreateLShr(getInt32(asked[1]), lane_id());
    value = CreateSelect(CreateTrunc(own_bit, getInt1Ty()), offered[1], offered[0]);
  }
  if (equal(threads, seq(kWarpLanes))) return value;
  value = read_thread(value, source);
  use_own_mode(*cast<CallInst>(value), threads);
  return value;
}

Halves WaveBuilder::shuffle(CallInst& call, Halves offered, Halves sources) {
  const auto choose = [&](Value* source, Halves values) {
    return CreateSelect(CreateICmpULT(source, getInt32(kWarpLanes)), values[0], values[1]);
  };
  if (sources[0] == sources[1]) {
    Value* value = read_thread(choose(sources[0], offered), sources[0]);
    return {value, value};
  }
  const SmallVector<unsigned> known = values_in_lanes(call.getArgOperand(1), 2 * kWarpLanes);
  return for_halves([&](unsigned half) {
    Value* source = CreateFreeze(sources[half]);
    if (!known.empty()) {
      const ArrayRef<unsigned> own = ArrayRef(known).slice(size_t{half} * kWarpLanes, kWarpLanes);
      if (Value* value = read_known_lanes(offered, source, own)) return value;
    }
    return choose(source, for_halves([&](unsigned from) { return read_thread(offered[from], source); }));
  });
}

Halves WaveBuilder::joint_operation(CallInst& call, Halves on, ArrayRef<Halves> operands) {
  if (is_call_to<Primitive::lock_step, Primitive::wave_sync>(call)) {
    meet();
    return {};
  }
  if (is_call_to<Primitive::shuffle>(call)) return shuffle(call, zero_unless(on, operands[0]), operands[1]);
  if (is_call_to<Primitive::ballot>(call)) {
    const Halves votes = zero_unless(on, operands[0]);
    const Halves bits = for_halves([&](unsigned half) {
      return CreateZExt(CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {getInt32(~0U), votes[half]}), getInt64Ty());
    });
    Value* ballot = CreateOr(bits[0], CreateShl(bits[1], kWarpLanes));
    return {ballot, ballot};
  }
  if (!is_barrier(call)) {
    Module& module = *call.getModule();
    const Function& operation = *call.getCalledFunction();
    const AttributeList attributes = AttributeList::get(Context, operation.getAttributes().getFnAttrs(), {}, {});
    const std::string name = (operation.getName() + ".folded").str();
    return call_folded(module.getOrInsertFunction(name, folded_type(call.getFunctionType()), attributes), on, operands);
  }
  if (call.getType()->isVoidTy()) {
    Insert(call.clone());
    return {};
  }
  // The last operand of a barrier that counts is the vote.
  const Halves votes = zero_unless(on, operands.back());
  const Halves counts = for_halves([&](unsigned half) {
    Instruction* count = Insert(call.clone());
    count->setOperand(operands.size() - 1, votes[half]);
    return count;
  });
  Value* sum = CreateAdd(counts[0], counts[1]);
  return {sum, sum};
}

FunctionType* WaveBuilder::folded_type(FunctionType* type, ArrayRef<Type*> more) {
  SmallVector<Type*> half{Type::getInt1Ty(type->getContext())};
  append_range(half, type->params());
  Type* result = type->getReturnType();
  return FunctionType::get(result->isVoidTy() ? result : StructType::get(result, result),
                           to_vector(concat<Type* const>(half, half, more)), false);
}

Halves WaveBuilder::call_folded(FunctionCallee function, Halves on, ArrayRef<Halves> operands, Value* more) {
  SmallVector<Value*> arguments;
  for (const unsigned half : {0, 1}) {
    arguments.push_back(on[half]);
    for (const Halves& operand : operands) arguments.push_back(operand[half]);
  }
  if (more) arguments.push_back(more);
  Value* results = CreateCall(function, arguments);
  if (results->getType()->isVoidTy()) return {};
  return for_halves([&](unsigned half) { return CreateExtractValue(results, half); });
}

}  // namespace rukh::compiler
