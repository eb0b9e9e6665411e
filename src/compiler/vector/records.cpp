// interleave_fields: turns a vector for each field into the records as they lie in memory.
//
// Where every field gets the same arithmetic, as with sums of float4, the fields need never be taken apart:
//
//   %x = shuffle %in, <0, 2, ...>    %x2 = fmul %x, %scale
//   %y = shuffle %in, <1, 3, ...>    %y2 = fmul %y, %scale     =>    %out = fmul %in, <each lane's %scale, twice>
//   %out = interleave %x2, %y2
//
// Records come in chunks of the strand's width. The code generator would take a vector of any odd length apart into its
// elements, to pass it from one block to the next.

#include <llvm/Analysis/VectorUtils.h>

#include "compiler/vector/values.hpp"

namespace rukh::compiler {
namespace {

constexpr unsigned kMostSteps = 64;

unsigned length_of(const Value* vector) { return cast<FixedVectorType>(vector->getType())->getNumElements(); }

Leaves shuffle_together(IRBuilderBase& builder, ArrayRef<Value*> fields) {
  if (all_equal(fields) && getSplatValue(fields.front())) return Leaves(fields);
  const unsigned lanes = length_of(fields.front());
  Value* source = all_equal(fields) ? fields.front() : join_chunks(builder, fields);
  const auto order =
      all_equal(fields) ? createReplicatedMask(fields.size(), lanes) : createInterleaveMask(lanes, fields.size());
  return map_to_vector<2>(seq(fields.size()), [&](size_t chunk) {
    return builder.CreateShuffleVector(source, ArrayRef(order).slice(chunk * lanes, lanes));
  });
}

/// Undoes join_chunks where it can.
Value* chunk_at(IRBuilderBase& builder, Value* records, unsigned first, unsigned lanes) {
  if (length_of(records) == lanes) return records;
  const unsigned half = length_of(records) / 2;
  auto* joined = dyn_cast<ShuffleVectorInst>(records);
  if (!joined || length_of(joined->getOperand(0)) != half || !equal(joined->getShuffleMask(), seq<int>(2 * half)))
    return builder.CreateShuffleVector(records, createSequentialMask(first, lanes, 0));
  return chunk_at(builder, joined->getOperand(first / half), first % half, lanes);
}

/// The records from which the fields have been taken, if they are all of them, in order.
Value* records_of(ArrayRef<Value*> fields) {
  const auto* first = dyn_cast<ShuffleVectorInst>(fields.front());
  if (!first || length_of(first->getOperand(0)) != PowerOf2Ceil(fields.size()) * length_of(first)) return nullptr;
  for (const auto [index, field] : enumerate(fields)) {
    const auto* taken = dyn_cast<ShuffleVectorInst>(field);
    if (!taken || taken->getOperand(0) != first->getOperand(0) ||
        !equal(taken->getShuffleMask(), createStrideMask(index, fields.size(), length_of(first))))
      return nullptr;
  }
  return first->getOperand(0);
}

/// Whether each field is the same in all lanes, or each lane in all fields.
bool is_pattern(ArrayRef<Value*> fields) {
  return all_equal(fields) || all_of(fields, [](const Value* field) { return getSplatValue(field) != nullptr; });
}

Leaves operands_at(ArrayRef<Value*> fields, unsigned index) {
  return map_to_vector<2>(fields, [&](Value* field) { return cast<Instruction>(field)->getOperand(index); });
}

unsigned input_count(const Instruction& operation) { return operation.getNumOperands() - isa<CallInst>(operation); }

bool works_by_element(const Instruction& operation) {
  if (!all_of(seq(input_count(operation)),
              [&](unsigned i) { return operation.getOperand(i)->getType()->isVectorTy(); }))
    return false;
  if (const auto* call = dyn_cast<IntrinsicInst>(&operation)) return isTriviallyVectorizable(call->getIntrinsicID());
  if (isa<CastInst>(operation)) return length_of(operation.getOperand(0)) == length_of(&operation);
  return isa<UnaryOperator, BinaryOperator, CmpInst, SelectInst, FreezeInst>(operation) && !operation.isIntDivRem();
}

/// Whether the same operations lead to each field, from whole records and patterns alone.
bool are_alike(ArrayRef<Value*> fields, unsigned& steps) {
  if (records_of(fields) || is_pattern(fields)) return true;
  if (++steps > kMostSteps) return false;
  const auto* first = dyn_cast<Instruction>(fields.front());
  const auto like_first = [&](const Value* field) {
    const auto* other = dyn_cast<Instruction>(field);
    return other && other->getParent() == first->getParent() && other->isSameOperationAs(first) &&
           callee(*other) == callee(*first);
  };
  return first && works_by_element(*first) && all_of(fields, like_first) &&
         all_of(seq(input_count(*first)), [&](unsigned i) { return are_alike(operands_at(fields, i), steps); });
}

/// Each operation goes beside those that it replaces, so that no more values live across a cut than before.
Leaves work_on_records(IRBuilderBase& user, ArrayRef<Value*> fields) {
  const unsigned lanes = length_of(fields.front());
  if (Value* records = records_of(fields))
    return map_to_vector<2>(seq(fields.size()),
                            [&](size_t chunk) { return chunk_at(user, records, chunk * lanes, lanes); });
  if (is_pattern(fields)) return shuffle_together(user, fields);
  auto* last = cast<Instruction>(*max_element(
      fields, [](Value* a, Value* b) { return a != b && cast<Instruction>(a)->comesBefore(cast<Instruction>(b)); }));
  IRBuilder<> builder(last);
  const auto inputs = map_to_vector(seq(input_count(*last)),
                                    [&](unsigned i) { return work_on_records(builder, operands_at(fields, i)); });
  return map_to_vector<2>(seq(fields.size()), [&](size_t chunk) -> Value* {
    Instruction* operation = builder.Insert(last->clone());
    for (const auto [index, input] : enumerate(inputs)) operation->setOperand(index, input[chunk]);
    for (const Value* field : fields) operation->andIRFlags(field);
    return operation;
  });
}

}  // namespace

Value* join_chunks(IRBuilderBase& builder, ArrayRef<Value*> chunks) {
  Leaves padded(chunks);
  padded.resize(PowerOf2Ceil(chunks.size()), PoisonValue::get(chunks.front()->getType()));
  return concatenateVectors(builder, padded);
}

Leaves interleave_fields(StrandBuilder& builder, ArrayRef<Value*> fields) {
  unsigned steps = 0;
  return are_alike(fields, steps) ? work_on_records(builder, fields) : shuffle_together(builder, fields);
}

}  // namespace rukh::compiler
