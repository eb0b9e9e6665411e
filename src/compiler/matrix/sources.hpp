// Follows a lane's items of A or B back to memory. Both back ends then load them again in the arrangement that they
// need, which costs less than moving them between lanes.
#pragma once

#include "compiler/support/address_sum.hpp"

namespace rukh::compiler {

/// Each lane has loaded its item i from `base` + `offset` + i * `stride`, in bytes.
struct FactorSource {
  Value* base;
  int64_t offset, stride;
  Align alignment;     ///< of the first item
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

}  // namespace rukh::compiler
