// forward_shared_stores: lets the lanes of a wave that exchange values through shared memory do so in registers.
//
//   store <32 x i32> %v, ptr %p                     store <32 x i32> %v, ptr %p
//   %w = load <32 x i32>, ptr (%p + 4)        =>    %last = load <1 x i32>, ptr (%p + 128)
//                                                   %w = shufflevector %v, %last, <1, 2, ..., 32>
//
// A processor cannot serve a load from two stores that are still on their way, so each step of a wave's reduction or
// scan would wait for the cache. Fences are no obstacle, since no other strand runs between two calls. If the store is
// on only some of the paths to the load, %v is loaded again from its own place, which the processor does serve.

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>

#include "compiler/support/primitives.hpp"
#include "compiler/vector/vector.hpp"

namespace rukh::compiler {
namespace {

/// A kernel's arguments cannot point into shared memory.
bool leaves_shared_memory(const Instruction& instruction) {
  if (isa<FenceInst>(instruction)) return true;
  const Value* pointer = getLoadStorePointerOperand(&instruction);
  const auto* object = pointer ? dyn_cast<Instruction>(getUnderlyingObject(pointer)) : nullptr;
  return object && (isa<AllocaInst>(object) || object->hasMetadata(LLVMContext::MD_invariant_load));
}

FixedVectorType* shared_vector(Instruction& access) {
  auto* type = isa<LoadInst, StoreInst>(access) ? dyn_cast<FixedVectorType>(getLoadStoreType(&access)) : nullptr;
  return type && type->getScalarSizeInBits() >= 8 && points_to_shared(getLoadStorePointerOperand(&access)) ? type
                                                                                                           : nullptr;
}

/// The stores to shared memory that may still be on their way, on some path, the latest first.
SmallVector<StoreInst*> stores_shortly_before(LoadInst& load) {
  constexpr unsigned kMostInstructions = 150;
  SmallVector<StoreInst*> stores;
  SmallSetVector<Instruction*, 16> seen;
  seen.insert(&load);
  for (unsigned next = 0; next < seen.size() && next < kMostInstructions; ++next) {
    Instruction* instruction = seen[next];
    if (is_call_to<Primitive::barrier, Primitive::take_turns>(*instruction)) continue;
    if (isa<StoreInst>(instruction) && shared_vector(*instruction)) stores.push_back(cast<StoreInst>(instruction));
    if (instruction->getPrevNode()) {
      seen.insert(instruction->getPrevNode());
    } else {
      for (BasicBlock* before : predecessors(instruction->getParent())) seen.insert(before->getTerminator());
    }
  }
  return stores;
}

/// The load starts `shift` elements after the stored vector.
Value* shifted_from(Value* stored, LoadInst& load, int shift) {
  IRBuilder<> builder(&load);
  auto* type = cast<FixedVectorType>(load.getType());
  stored = builder.CreateBitCast(stored, type);
  if (shift == 0) return stored;
  const int count = static_cast<int>(type->getNumElements());
  const int missing = std::abs(shift);
  const int offset = shift > 0 ? (count - missing) * static_cast<int>(type->getScalarSizeInBits() / 8) : 0;
  Value* rest = builder.CreateAlignedLoad(FixedVectorType::get(type->getElementType(), missing),
                                          builder.CreatePtrAdd(load.getPointerOperand(), builder.getInt64(offset)),
                                          commonAlignment(load.getAlign(), offset));
  rest = builder.CreateShuffleVector(rest, createSequentialMask(0, missing, count - missing));
  return builder.CreateShuffleVector(stored, rest, map_to_vector(seq(count), [&](int lane) {
                                       return lane + shift < 0 ? count + lane : lane + shift;
                                     }));
}

class Forwarder {
 public:
  explicit Forwarder(Function& function)
      : dominators_(function),
        loops_(dominators_),
        assumptions_(function),
        evolution_(function, library_, assumptions_, dominators_, loops_) {}

  void forward_stores(BasicBlock& block) {
    SmallVector<StoreInst*> fresh;  // all that they wrote is still there
    for (Instruction& instruction : make_early_inc_range(block)) {
      const bool shared = shared_vector(instruction) != nullptr;
      if (auto* load = dyn_cast<LoadInst>(&instruction); load && shared) {
        forward(fresh, *load);
      } else if (auto* store = dyn_cast<StoreInst>(&instruction); store && shared) {
        erase_if(fresh, [&](StoreInst* earlier) { return may_overlap(*earlier, *store); });
        fresh.push_back(store);
      } else if (instruction.mayWriteToMemory() && !leaves_shared_memory(instruction)) {
        fresh.clear();
      }
    }
  }

  /// Each step of a reduction stores its values, and now nothing may read any but the last.
  void drop_overwritten_stores(BasicBlock& block) {
    SmallVector<StoreInst*> coming;
    for (Instruction& instruction : make_early_inc_range(reverse(block))) {
      if (auto* store = dyn_cast<StoreInst>(&instruction); store && shared_vector(*store)) {
        const auto covers = [&](StoreInst* later) {
          return size_of(*later) == size_of(*store) && distance(*store, *later) == 0;
        };
        if (any_of(coming, covers)) {
          store->eraseFromParent();
        } else {
          coming.push_back(store);
        }
      } else if (isa<LoadInst>(instruction) && shared_vector(instruction)) {
        erase_if(coming, [&](StoreInst* later) { return may_overlap(instruction, *later); });
      } else if (instruction.mayReadFromMemory() && !leaves_shared_memory(instruction)) {
        coming.clear();
      }
    }
  }

 private:
  bool may_overlap(Instruction& a, Instruction& b) {
    const std::optional<int64_t> bytes = distance(a, b);
    return !bytes || (*bytes < size_of(a) && -*bytes < size_of(b));
  }

  static int64_t size_of(Instruction& access) { return access.getDataLayout().getTypeStoreSize(shared_vector(access)); }

  std::optional<int64_t> distance(Instruction& from, Instruction& to) {
    const auto address = [&](Instruction& access) { return evolution_.getSCEV(getLoadStorePointerOperand(&access)); };
    const std::optional<APInt> bytes = evolution_.computeConstantDifference(address(to), address(from));
    return bytes && bytes->isSignedIntN(32) ? std::optional(bytes->getSExtValue()) : std::nullopt;
  }

  /// By how many elements the load lies after the store, if they have the same size and overlap.
  std::optional<int> shift_between(StoreInst& store, LoadInst& load) {
    const int64_t element = load.getType()->getScalarSizeInBits() / 8;
    const std::optional<int64_t> bytes = size_of(store) == size_of(load) ? distance(store, load) : std::nullopt;
    if (!bytes || std::abs(*bytes) >= size_of(load) || *bytes % element != 0) return std::nullopt;
    return *bytes / element;
  }

  void forward(ArrayRef<StoreInst*> fresh, LoadInst& load) {
    for (StoreInst* store : reverse(fresh)) {
      if (const std::optional<int> shift = shift_between(*store, load))
        return replace(load, shifted_from(store->getValueOperand(), load, *shift));
    }
    for (StoreInst* store : stores_shortly_before(load)) {
      const std::optional<int> shift = shift_between(*store, load);
      if (shift == 0) return;
      if (!shift) continue;
      IRBuilder<> builder(&load);
      const int64_t bytes = -*shift * static_cast<int64_t>(load.getType()->getScalarSizeInBits() / 8);
      Value* place = builder.CreatePtrAdd(load.getPointerOperand(), builder.getInt64(bytes));
      Value* stored = builder.CreateAlignedLoad(load.getType(), place, commonAlignment(load.getAlign(), bytes));
      return replace(load, shifted_from(stored, load, *shift));
    }
  }

  DominatorTree dominators_;
  LoopInfo loops_;
  TargetLibraryInfoImpl no_library_{Triple()};
  TargetLibraryInfo library_{no_library_};
  AssumptionCache assumptions_;
  ScalarEvolution evolution_;
};

}  // namespace

void forward_shared_stores(Function& function) {
  Forwarder forwarder(function);
  for (BasicBlock& block : function) forwarder.forward_stores(block);
  for (BasicBlock& block : function) forwarder.drop_overwritten_stores(block);
}

}  // namespace rukh::compiler
