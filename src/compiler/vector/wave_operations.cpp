// Ballots and shuffles as vector instructions. A kernel that has them runs with a whole wave in each strand.

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/vector/values.hpp"

namespace rukh::compiler {
namespace {

/// Permutes each register of `data` by each register of `sources`, and selects by the sources' upper bits.
Value* permute_by_registers(StrandBuilder& builder, Value* data, Value* sources) {
  const unsigned size = builder.machine().permuted_lanes;
  const auto part = [&](Value* vector, unsigned first) {
    return builder.CreateShuffleVector(vector, createSequentialMask(first, size, 0));
  };
  SmallVector<Value*> results;
  for (unsigned first = 0; first < builder.width(); first += size) {
    Value* indices = part(sources, first);
    SmallVector<Value*> choices;
    for (unsigned from = 0; from < builder.width(); from += size)
      choices.push_back(builder.CreateIntrinsic(builder.machine().permute, {part(data, from), indices}));
    for (unsigned bit = Log2_32(size); choices.size() > 1; ++bit) {
      Value* upper = builder.CreateIsNeg(builder.CreateShl(indices, 31 - bit));
      for (unsigned i = 0; i < choices.size() / 2; ++i)
        choices[i] = builder.CreateSelect(upper, choices[2 * i + 1], choices[2 * i]);
      choices.truncate(choices.size() / 2);
    }
    results.push_back(choices.front());
  }
  return concatenateVectors(builder, results);
}

/// Lane i takes its value from lane i + distance, which wraps round, or from lane i ^ distance. Every register is then
/// permuted alike, and whole registers change places through memory.
Value* move_by(StrandBuilder& builder, Value* data, Instruction::BinaryOps operation, Value* distance) {
  const unsigned size = builder.machine().permuted_lanes;
  const unsigned count = builder.width() / size;
  Type* chunk = FixedVectorType::get(builder.getInt32Ty(), size);
  distance = builder.CreateFreeze(distance);
  Value* indices = builder.CreateBinOp(operation, builder.CreateStepVector(chunk),
                                       builder.CreateVectorSplat(size, builder.CreateAnd(distance, size - 1)));
  AllocaInst* table = builder.new_variable(data->getType());
  for (const unsigned number : seq(count)) {
    Value* own = builder.CreateShuffleVector(data, createSequentialMask(number * size, size, 0));
    builder.CreateStore(builder.CreateIntrinsic(builder.machine().permute, {own, indices}),
                        builder.CreateConstGEP1_32(chunk, table, number));
  }
  const auto moved = map_to_vector(seq(count), [&](unsigned number) -> Value* {
    Value* from = builder.CreateBinOp(operation, builder.getInt32(number), builder.CreateLShr(distance, Log2_32(size)));
    return builder.CreateLoad(chunk, builder.CreateGEP(chunk, table, builder.CreateAnd(from, count - 1)));
  });
  if (operation == Instruction::Xor) return concatenateVectors(builder, moved);
  Value* spills = builder.CreateICmpSGE(indices, ConstantInt::get(chunk, size));
  return concatenateVectors(builder, map_to_vector(seq(count), [&](unsigned number) {
                              return builder.CreateSelect(spills, moved[(number + 1) % count], moved[number]);
                            }));
}

/// For the sources that __shfl_up, __shfl_down and __shfl_xor compute from a uniform argument. Returns nothing for
/// others.
Value* move_by_pattern(StrandValues& values, Value* data, Value* source) {
  using namespace PatternMatch;
  StrandBuilder& builder = values.builder();
  const auto counts_lanes = [&](const Value* value) {
    const Shape shape = values.shape(value);
    return shape.stride == 1 && !shape.guarded && !shape.split;
  };
  const auto is_lane = [&](Value* value) { return counts_lanes(value) && match(values.base(value), m_Zero()); };
  Value* a = nullptr;
  Value* b = nullptr;
  Value* condition = nullptr;
  if (is_lane(source)) return data;
  if (match(source, m_And(m_Value(a), m_SpecificInt(builder.width() - 1)))) return move_by_pattern(values, data, a);
  if (counts_lanes(source)) return move_by(builder, data, Instruction::Add, values.base(source));
  if (match(source, m_Xor(m_Value(a), m_Value(b)))) {
    if (is_lane(b)) std::swap(a, b);
    return is_lane(a) && values.shape(b).is_uniform() ? move_by(builder, data, Instruction::Xor, values.base(b))
                                                      : nullptr;
  }
  if (match(source, m_c_Add(m_Select(m_Value(condition), m_Value(a), m_Zero()), m_Value(b))) && is_lane(b) &&
      values.shape(a).is_uniform())
    return builder.CreateSelect(values.lanes(condition), move_by(builder, data, Instruction::Add, values.base(a)),
                                data);
  if (!match(source, m_Select(m_Value(condition), m_Value(a), m_Value(b))) || (!is_lane(a) && !is_lane(b)))
    return nullptr;
  a = move_by_pattern(values, data, a);
  b = move_by_pattern(values, data, b);
  return a && b ? builder.CreateSelect(values.lanes(condition), a, b) : nullptr;
}

std::optional<SmallVector<int>> known_lanes(Value* sources, unsigned width) {
  SmallVector<int> lanes;
  for (unsigned lane = 0; lane < width; ++lane) {
    const Constant* source = isa<Constant>(sources) ? cast<Constant>(sources)->getAggregateElement(lane) : nullptr;
    if (!isa_and_nonnull<ConstantInt, UndefValue>(source)) return std::nullopt;
    lanes.push_back(isa<ConstantInt>(source) ? cast<ConstantInt>(source)->getZExtValue() % width : 0);
  }
  return lanes;
}

/// Moves the lanes of a word, of which the inactive ones count as zero. A half of a 64-bit value moves with the whole,
/// so that LLVM finds that the two halves are put together again.
Value* move_word(StrandValues& values, Value* word, function_ref<Value*(Value*)> move) {
  using namespace PatternMatch;
  StrandBuilder& builder = values.builder();
  Value* whole = word;
  uint64_t shift = 0;
  if (!match(word, m_Trunc(m_LShr(m_Value(whole), m_ConstantInt(shift))))) {
    whole = isa<TruncInst>(word) ? cast<TruncInst>(word)->getOperand(0) : word;
  }
  if (!whole->getType()->isIntegerTy(64)) std::tie(whole, shift) = std::pair(word, 0);
  Value* data = builder.CreateFreeze(values.lanes(whole));
  Value* moved = move(builder.blend(data, Constant::getNullValue(data->getType())));
  if (shift != 0) moved = builder.CreateLShr(moved, shift);
  return builder.CreateTrunc(moved, moved->getType()->getWithNewBitWidth(32));
}

}  // namespace

Value* widen_ballot(StrandValues& values, CallInst& call) {
  StrandBuilder& builder = values.builder();
  Value* votes = builder.active(builder.CreateFreeze(values.lanes(call.getArgOperand(0))));
  return builder.CreateZExt(builder.bits(votes), call.getType());
}

Value* widen_shuffle(StrandValues& values, CallInst& call) {
  StrandBuilder& builder = values.builder();
  Value* word = call.getArgOperand(0);
  if (values.shape(&call).is_uniform()) {
    return move_word(values, word, [&](Value* data) {
      return builder.CreateExtractElement(data, values.base(call.getArgOperand(1)));
    });
  }
  Value* sources = values.lanes(call.getArgOperand(1));
  if (const auto lanes = known_lanes(sources, builder.width()))
    return move_word(values, word, [&](Value* data) { return builder.CreateShuffleVector(data, *lanes); });

  Value* data = builder.CreateFreeze(values.lanes(word));
  data = builder.blend(data, Constant::getNullValue(data->getType()));
  sources = builder.CreateFreeze(sources);
  if (builder.machine().permute != Intrinsic::not_intrinsic) {
    Value* moved = move_by_pattern(values, data, call.getArgOperand(1));
    return moved ? moved : permute_by_registers(builder, data, sources);
  }

  AllocaInst* table = builder.new_variable(data->getType());
  builder.CreateAlignedStore(data, table, table->getAlign());
  const auto look_up = [&](ArrayRef<Value*> source) {
    return Leaves{builder.CreateLoad(call.getType(), builder.CreateInBoundsGEP(call.getType(), table, source.front()))};
  };
  return builder.for_each_lane({sources}, look_up, true).front();
}

}  // namespace rukh::compiler
