// Matrix instructions: how AMD's become the primitive of product.hpp, and what the back ends share to implement that.
#pragma once

#include "compiler/matrix/product.hpp"
#include "compiler/support/address_sum.hpp"
#include "compiler/support/target.hpp"

namespace rukh::compiler {

void lower_matrix_instructions(Module& module, const Target& target);

/// Implements one call of the primitive with shuffles, or all.
void multiply_by_shuffles(CallInst& call);
void multiply_all_by_shuffles(Module& module);

/// Of all the forms of the primitive.
SmallVector<CallInst*> products_in(Function& function);

/// Where each lane has loaded its items of A or B from, in one piece: `base` plus `offset` bytes.
struct FactorSource {
  Value* base;
  int64_t offset;
  Align alignment;
  Instruction* point;  ///< before which memory still holds them
};

/// Finds such sources, in shared or global memory, for the products of one block.
class FactorSources {
 public:
  /// Only loads in the block count. Those whose addresses differ by a constant get the same base.
  std::optional<FactorSource> find(Value* items, const BasicBlock& block);

 private:
  SmallVector<std::pair<Value*, AddressSum>> bases_;
};

/// Rewrites one thread's products for a processor that runs a whole wave in vector registers of that size. Returns the
/// variables that it has added, each of which holds the items of all lanes.
SmallVector<AllocaInst*> multiply_in_tables(Function& function, unsigned register_bits);

/// Whether it is a call that this has added. One lane must make it for the whole wave.
bool works_on_tables(const Instruction& instruction);

}  // namespace rukh::compiler
