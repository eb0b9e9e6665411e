// The one primitive behind all matrix instructions: a wave computes D = A B + C, and each lane holds a few items of
// each.
//
//   %d = call <4 x float> @__rukh_matrix.64.f16.abcd2301.f16.pqrs2301.pqrscdab(<4 x half> %a, <4 x half> %b, ... %c)
//
// The name has the wave's size, the numbers and the layout of A and of B, and the layout of C and D.
//
// An item's *place* is its lane plus the wave's size times its number in that lane. In all of AMD's and NVIDIA's
// instructions, each bit of the place is one bit of the item's coordinates. A *layout* names those, lowest first:
//
//   a-e  the row       p-t  the column       0-6  k, the index of the sum       w-z  which of several separate products
//   n    in a sparse A, which of the two items of a group of four k's; a fourth operand gives bits 0 and 1 of its k
//   _    nothing: only the lanes with a zero there are read
//
// So in "abcd2301", lane 16 g + i has the items A[i][4 g] to A[i][4 g + 3]. The sum runs from C up through k. An absent
// lane counts as holding zeros.
#pragma once

#include <string>

#include "compiler/matrix/numbers.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {

inline constexpr StringLiteral kRowBits = "abcde", kColumnBits = "pqrst", kSumBits = "0123456", kBlockBits = "wxyz";

struct Factor {
  const Number* number;
  std::string layout;
};

struct Product {
  unsigned wave_size;
  Factor a, b;
  std::string d;

  unsigned lane_bits() const { return Log2_32(wave_size); }
  unsigned items(StringRef layout) const { return (1U << layout.size()) / wave_size; }
  const Factor& factor(unsigned operand) const { return operand == 0 ? a : b; }
  bool is_sparse() const { return StringRef(a.layout).contains('n'); }
  /// The layout of a counter of the terms of one sum.
  std::string terms() const;
  std::string name() const;
};

/// What a call of the primitive computes.
Product product_of(const Instruction& call);
/// The operands are A, B, C and, if A is sparse, an i8 for each of its items.
CallInst* call_product(IRBuilderBase& builder, const Product& product, ArrayRef<Value*> operands);

/// Those of `bits` that the layout has, in their own order.
std::string bits_in(StringRef bits, StringRef layout);
/// Those that it lacks.
std::string bits_not_in(StringRef bits, StringRef layout);

/// The place in layout `to` of the item at `place` in layout `from`. The bits that `from` lacks are zero.
unsigned move_bits(unsigned place, StringRef from, StringRef to);
Value* move_bits(IRBuilderBase& builder, Value* place, StringRef from, StringRef to);

/// Applies `move` to each word of a value of up to 64 bits.
Value* move_words(IRBuilderBase& builder, Value* value, function_ref<Value*(Value*)> move);
/// That with the primitive `shuffle`.
Value* read_lane(IRBuilderBase& builder, Value* value, Value* lane);

/// Writes a loop of `count` rounds at the end of the builder's block. `round` gets the counter, and the values that the
/// last round returned.
using Carried = SmallVector<Value*, 16>;
Carried write_loop(IRBuilderBase& builder, unsigned count, const Carried& first,
                   function_ref<Carried(Value*, const Carried&)> round);

}  // namespace rukh::compiler
