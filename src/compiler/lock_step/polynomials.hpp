// An address in a kernel as a polynomial in the thread's coordinates, the numbers of the launch, and other values.
//
// The optimiser has reordered the sums and moved the extensions, in different ways for different accesses. Expanding
// the products undoes the one. Knowing only the low bits of the result, which no extension changes, undoes the other.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <map>

#include "abi/image.hpp"
#include "compiler/support/ir.hpp"

namespace rukh::compiler {

struct Unknown {
  enum class Kind : uint8_t {
    launch,  ///< `id` is its number in abi/spacing.hpp
    thread,  ///< `id` is the axis
    round,   ///< how often the loop in question has come round
    block,   ///< any other value that a block's threads share, and that never changes
    other,
  };

  Kind kind;
  uint32_t id = 0;

  auto operator<=>(const Unknown&) const = default;
};

struct Polynomial {
  /// In order, so that the launch's numbers come first.
  using Product = std::vector<Unknown>;

  std::map<Product, uint64_t> factors;
  unsigned exact_bits = 64;
};

class Polynomials {
 public:
  Polynomials(Function& kernel, const DominatorTree& dominators, const LoopInfo& loops);

  /// Where the value lies among the arguments, if it is one or part of one.
  std::optional<uint32_t> place_of(const Value* value) const;

  /// The counters of the innermost loop that moves the address are expanded too, if each round makes the access.
  Polynomial of_access(const Value* address, const BasicBlock& block);

  /// Whether its polynomial is made of those of its operands.
  bool is_expanded(const Value* value);

  /// Whether it is a coordinate of the thread or a side of the block, or a product of two or three such, for different
  /// axes.
  bool is_small(const Value* value);

  /// Whether it keeps its value if the block's first two or three axes are laid out in one row. That takes the same of
  /// its unknowns, and of what it extends, unless that is small.
  bool is_same_when_flat(const Value* value, unsigned axes);

 private:
  Polynomial of(const Value* value, unsigned depth = 0);
  std::optional<Polynomial> expand(const Value* value, unsigned depth);
  Unknown unknown_for(const Value* value);
  bool is_common(const Value* value, unsigned depth = 6) const;

  const DataLayout& layout_;
  const DominatorTree& dominators_;
  const LoopInfo& loops_;
  std::vector<image::Argument> arguments_;
  DenseMap<const Value*, Polynomial> known_;
  DenseMap<const Value*, uint32_t> ids_;
};

}  // namespace rukh::compiler
