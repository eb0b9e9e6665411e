// Products on NVIDIA's tensor cores.
//
// Their instructions want other layouts than AMD's. So while the code is still that of one lane, each product is
// rewritten as one in such layouts, between calls that *rearrange* its operands, and most of those calls are then
// avoided. Once a wave is one warp, the products and the calls that are left become instructions.
//
//   %w = call <2 x i32> @rukh.rearrange.64.abcd231.12abcd3(<2 x i32> %v)      the wave's size, and the two layouts
//
// The instruction's first factor is the transpose of B. A layout for it starts with two bits of k and three of the
// column, and one for A with the same two and three of the row. That for D starts with the last two of those three bits
// of the row, and the three of the column.
#pragma once

#include "compiler/matrix/product.hpp"

namespace rukh::compiler {

/// Leaves to shuffles the products that tensor cores cannot do. It must come before the primitives are defined.
void spare_tensor_cores(Module& module);
void arrange_for_tensor_cores(Module& module);
void use_tensor_cores(Module& module);

inline constexpr StringLiteral kRearrange = "rukh.rearrange.";
inline constexpr unsigned kWarpBits = 5;

/// The lowest bits of k, which tell the items of one word apart.
inline StringRef bits_in_word(const Number& number) { return number.bits <= 8 ? "01" : "0"; }

/// That of `value` in the thread `source` of a whole warp.
Value* read_thread(IRBuilderBase& builder, Value* value, Value* source);

}  // namespace rukh::compiler
