#include "compiler/matrix/product.hpp"

#include <llvm/ADT/StringExtras.h>

#include <map>

namespace rukh::compiler {
namespace {

/// For each distance by which bits move up, those bits.
std::map<int, unsigned> moves_between(StringRef from, StringRef to) {
  std::map<int, unsigned> moves;
  for (const auto [position, bit] : enumerate(from)) {
    if (bit != '_' && to.contains(bit)) moves[static_cast<int>(to.find(bit) - position)] |= 1U << position;
  }
  return moves;
}

}  // namespace

std::string Product::terms() const { return bits_in(("n" + kSumBits).str(), a.layout); }

std::string Product::name() const {
  return join_items('.', utostr(wave_size), a.number->name, a.layout, b.number->name, b.layout, d);
}

Product product_of(const Instruction& call) {
  SmallVector<StringRef, 8> words;
  callee(call)->getName().split(words, '.');
  const auto factor = [&](unsigned first) { return Factor{find_number(words[first]), words[first + 1].str()}; };
  return {words[1] == "64" ? 64U : 32U, factor(2), factor(4), words[6].str()};
}

CallInst* call_product(IRBuilderBase& builder, const Product& product, ArrayRef<Value*> operands) {
  CallInst* call = call_by_name(builder, "__rukh_matrix." + product.name(), operands[2]->getType(), operands);
  describe_primitive(*call->getCalledFunction());
  return call;
}

std::string bits_in(StringRef bits, StringRef layout) { return bits_not_in(bits, bits_not_in(bits, layout)); }

std::string bits_not_in(StringRef bits, StringRef layout) {
  std::string left = bits.str();
  std::erase_if(left, [&](char bit) { return layout.contains(bit); });
  return left;
}

unsigned move_bits(unsigned place, StringRef from, StringRef to) {
  unsigned moved = 0;
  for (const auto [distance, bits] : moves_between(from, to)) moved |= std::rotl(place & bits, distance);
  return moved;
}

Value* move_bits(IRBuilderBase& builder, Value* place, StringRef from, StringRef to) {
  Value* moved = builder.getInt32(0);
  for (const auto [distance, bits] : moves_between(from, to)) {
    Value* own = builder.CreateAnd(place, bits);
    moved =
        builder.CreateOr(distance < 0 ? builder.CreateLShr(own, -distance) : builder.CreateShl(own, distance), moved);
  }
  return moved;
}

Value* move_words(IRBuilderBase& builder, Value* value, function_ref<Value*(Value*)> move) {
  const unsigned bits = value->getType()->getPrimitiveSizeInBits();
  Value* whole = builder.CreateBitCast(value, builder.getIntNTy(bits));
  Value* result = Constant::getNullValue(whole->getType());
  for (unsigned shift = 0; shift < bits; shift += 32) {
    Value* word = builder.CreateZExtOrTrunc(builder.CreateLShr(whole, shift), builder.getInt32Ty());
    word = builder.CreateZExtOrTrunc(move(word), whole->getType());
    result = builder.CreateOr(builder.CreateShl(word, shift), result);
  }
  return builder.CreateBitCast(result, value->getType());
}

Value* read_lane(IRBuilderBase& builder, Value* value, Value* lane) {
  return move_words(builder, value,
                    [&](Value* word) { return call_primitive(builder, Primitive::shuffle, {word, lane}); });
}

Carried write_loop(IRBuilderBase& builder, unsigned count, const Carried& first,
                   function_ref<Carried(Value*, const Carried&)> round) {
  if (count == 1) return round(builder.getInt32(0), first);
  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* head = BasicBlock::Create(builder.getContext(), "round", before->getParent());
  builder.CreateBr(head);
  builder.SetInsertPoint(head);
  const auto start_at = [&](Value* value) -> Value* {
    PHINode* phi = builder.CreatePHI(value->getType(), 2);
    phi->addIncoming(value, before);
    return phi;
  };
  auto* counter = cast<PHINode>(start_at(builder.getInt32(0)));
  const Carried phis = map_to_vector<16>(first, start_at);
  Carried last = round(counter, phis);
  for (const auto [phi, value] : zip_equal(phis, last))
    cast<PHINode>(phi)->addIncoming(value, builder.GetInsertBlock());
  Value* next = builder.CreateNUWAdd(counter, builder.getInt32(1));
  counter->addIncoming(next, builder.GetInsertBlock());
  BasicBlock* after = BasicBlock::Create(builder.getContext(), "done", before->getParent());
  builder.CreateCondBr(builder.CreateICmpNE(next, builder.getInt32(count)), head, after);
  builder.SetInsertPoint(after);
  return last;
}

}  // namespace rukh::compiler
