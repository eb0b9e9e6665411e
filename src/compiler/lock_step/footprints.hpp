// Which memory an instruction may touch that other threads can touch too.
//
// LLVM's alias analysis compares the accesses of one thread, and would part s[t] from s[t + 1]. Between threads only
// whole objects can be told apart. Each object gets a bit. Objects may share one, which costs time and nothing else.
#pragma once

#include "compiler/support/ir.hpp"

namespace rukh::compiler {

/// On an access that conflicts with no other thread's in global memory; see apart.cpp. If it goes through just one of
/// the kernel's pointers, the operand is that pointer's place among the arguments.
inline constexpr StringLiteral kApart = "rukh.apart";

struct Footprint {
  using Objects = uint64_t;
  static constexpr Objects kAll = ~Objects{0};

  Objects reads = 0;
  Objects writes = 0;
  /// An atomic sum whose result is not used. Another thread may be waiting for it, so it keeps its place among all
  /// accesses but those of its own kind.
  bool counts = false;
  /// If all the writes store this one constant, as when flags are set, their order does not matter.
  const Constant* only_value = nullptr;

  /// For what orders accesses, or may tell another thread of them.
  static Footprint everything() { return {kAll, kAll}; }

  /// Whether it can matter which of the two comes first, if different threads make them.
  bool conflicts_with(const Footprint& other) const {
    const bool agree = only_value && only_value == other.only_value;
    return (writes & other.reads) != 0 || (reads & other.writes) != 0 || (!agree && (writes & other.writes) != 0) ||
           (counts && (other.reads | other.writes) != 0) || (other.counts && (reads | writes) != 0);
  }

  /// Returns whether that added anything.
  bool add(const Footprint& other) {
    const Constant* value = writes == 0 ? other.only_value : only_value;
    if (other.writes != 0 && other.only_value != value) value = nullptr;
    const Footprint sum{reads | other.reads, writes | other.writes, counts || other.counts, value};
    return std::exchange(*this, sum) != sum;
  }

  bool operator==(const Footprint&) const = default;
};

/// Requires direct calls, and kernels that still have their parameters.
class Footprints {
 public:
  enum class By {
    object,
    /// As a compiler that looks for accesses to reorder sees them: it can only compare addresses that have one base. So
    /// a kernel's parameters all count as different objects.
    base,
  };

  explicit Footprints(Module& module, By by = By::object);

  /// That of a call is all that the callee does.
  Footprint of(const Instruction& instruction);
  Footprint of(const Function& function) const { return functions_.lookup(&function); }

  /// None for the thread's own memory, and for what never changes.
  Footprint::Objects behind(const Value* pointer);

  /// Whether it can point into shared memory, and whether it can point anywhere else.
  bool may_be_shared(const Value* pointer);
  bool may_be_unshared(const Value* pointer);

  /// Whether it can only point to the thread's own memory.
  bool is_private(const Value* pointer);

 private:
  Footprint::Objects classes_behind(const Value* pointer);
  Footprint::Objects classes_of(const Value* object);
  Footprint::Objects bit_of(const Value* object, Footprint::Objects choices);
  Footprint of_call(const CallInst& call);

  By by_;
  DenseMap<const Function*, Footprint> functions_;
  DenseMap<const Value*, Footprint::Objects> pointers_;
  DenseMap<const Value*, Footprint::Objects> objects_;
  SmallDenseMap<Footprint::Objects, unsigned> given_;
};

}  // namespace rukh::compiler
