// shuffle_by_words: takes a field of halves or bytes out of a strand's records in two steps, first the word that holds
// it and then the field.
//
//   %f = shuffle <128 x half> %records, <3, 11, 19, ...>   =>   %w = shuffle <64 x i32> %words, <1, 5, 9, ...>
//                                                               %f = trunc (lshr %w, 16)
//
// x86 moves words freely, and the fields of one word share that work. For anything smaller, the code generator searches
// long, and ends up with a shuffle and a blend for each field and each register.

#include <llvm/Analysis/VectorUtils.h>

#include "compiler/cpu/x86.hpp"

namespace rukh::compiler {

void shuffle_by_words(Function& function) {
  for (ShuffleVectorInst* shuffle : all<ShuffleVectorInst>(function)) {
    const ArrayRef<int> mask = shuffle->getShuffleMask();
    const unsigned bits = shuffle->getType()->getScalarSizeInBits();
    if ((bits != 8 && bits != 16) || mask.size() < 8 || mask[0] < 0 || mask[1] <= mask[0]) continue;
    const unsigned in_word = 32 / bits, first = mask[0], step = mask[1] - mask[0];
    Value* records = shuffle->getOperand(0);
    const unsigned length = member_count(records->getType());
    if (step % in_word != 0 || length % in_word != 0 || mask.back() >= static_cast<int>(length) ||
        !equal(mask, createStrideMask(first, step, mask.size())))
      continue;

    IRBuilder<> builder(shuffle);
    // Other fields of a word may be poison.
    Value* words = builder.CreateBitCast(builder.CreateFreeze(records),
                                         FixedVectorType::get(builder.getInt32Ty(), length / in_word));
    words = builder.CreateShuffleVector(words, createStrideMask(first / in_word, step / in_word, mask.size()));
    Value* field = builder.CreateTrunc(builder.CreateLShr(words, uint64_t{first % in_word} * bits),
                                       FixedVectorType::get(builder.getIntNTy(bits), mask.size()));
    replace(*shuffle, builder.CreateBitCast(field, shuffle->getType()));
  }
}

}  // namespace rukh::compiler
