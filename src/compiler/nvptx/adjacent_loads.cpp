// gather_adjacent_loads: moves a load from global memory up to the load of the word before it, past stores that it
// plainly does not read.
//
//   %a = load p[i]; store p[i]; %b = load p[i + 1]; store p[i + 1]    =>    %a = load; %b = load; store; store
//
// AMD's compiler makes one wide load of such words, whatever their alignment, so no program can rely on their order.
// ptxas would start them together too, but the lock-step marks that follow this pass would hold each back.

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>

#include "compiler/lock_step/footprints.hpp"
#include "compiler/nvptx/atomics.hpp"
#include "compiler/nvptx/nvptx.hpp"

namespace rukh::compiler {
namespace {

constexpr int64_t kWordBytes = 4;
constexpr int64_t kWidestLoadBytes = 64;

/// How many accesses a load may pass.
constexpr size_t kFarthestMove = 32;

class AdjacentLoads {
 public:
  AdjacentLoads(Function& function, Footprints& footprints)
      : footprints_(footprints),
        dominators_(function),
        loops_(dominators_),
        assumptions_(function),
        evolution_(function, library_, assumptions_, dominators_, loops_) {}

  void gather(BasicBlock& block) {
    SmallVector<Instruction*> accesses;  // since the last thing that nothing may pass
    for (Instruction& step : make_early_inc_range(block)) {
      if (!isa<LoadInst, StoreInst>(step) || step.isAtomic() || step.isVolatile()) {
        if (step.mayHaveSideEffects()) accesses.clear();
      } else if (footprints_.of(step) != Footprint{}) {
        accesses.insert(isa<LoadInst>(step) ? move_up(cast<LoadInst>(step), accesses) : accesses.end(), &step);
      }
    }
  }

 private:
  static int64_t bytes_of(const Instruction& access) {
    return static_cast<int64_t>(access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)).getFixedValue());
  }

  /// Modulo 2^32, since most indices have only so many bits.
  std::optional<int64_t> distance(Instruction& from, Instruction& to) {
    const auto address = [&](Instruction& access) {
      const SCEV* pointer = evolution_.getSCEV(getLoadStorePointerOperand(&access));
      return evolution_.getPtrToIntExpr(pointer, Type::getInt32Ty(access.getContext()));
    };
    const auto* bytes = dyn_cast<SCEVConstant>(evolution_.getMinusSCEV(address(to), address(from)));
    return bytes ? std::optional(bytes->getAPInt().getSExtValue()) : std::nullopt;
  }

  /// Moves up what it takes to compute the value. Returns whether it is then known at `place`.
  static bool compute_before(Value* value, Instruction& place) {
    auto* step = dyn_cast<Instruction>(value);
    if (!step || step->getParent() != place.getParent() || step->comesBefore(&place)) return true;
    if (!isa<GetElementPtrInst, CastInst, BinaryOperator>(step) || step == &place ||
        !all_of(step->operand_values(), [&](Value* operand) { return compute_before(operand, place); }))
      return false;
    step->moveBefore(place.getIterator());
    return true;
  }

  /// Returns its new place among the accesses.
  Instruction** move_up(LoadInst& load, MutableArrayRef<Instruction*> accesses) {
    const int64_t bytes = bytes_of(load);
    if (bytes % kWordBytes != 0 || load.getAlign() < kWordBytes ||
        footprints_.may_be_shared(load.getPointerOperand()) || may_be_private(load.getPointerOperand()))
      return accesses.end();
    bool passes_store = false;
    for (Instruction*& earlier : reverse(accesses.take_back(kFarthestMove))) {
      if ((footprints_.behind(getLoadStorePointerOperand(earlier)) & footprints_.of(load).reads) == 0) continue;
      if (isa<StoreInst>(earlier)) {
        const std::optional<int64_t> ahead = distance(*earlier, load);
        if (!ahead || (*ahead > -bytes && *ahead < bytes_of(*earlier))) break;
        passes_store = true;
      } else if (passes_store && earlier->getType() == load.getType() && distance(*earlier, load) == bytes) {
        const int64_t width = std::max(widths_.lookup(earlier), bytes) + bytes;
        if (width > kWidestLoadBytes || !compute_before(load.getPointerOperand(), *earlier)) break;
        widths_[&load] = width;
        load.moveAfter(earlier);
        return &earlier + 1;
      }
    }
    return accesses.end();
  }

  Footprints& footprints_;
  DominatorTree dominators_;
  LoopInfo loops_;
  AssumptionCache assumptions_;
  const TargetLibraryInfoImpl no_target_{Triple()};
  TargetLibraryInfo library_{no_target_};
  ScalarEvolution evolution_;
  DenseMap<const Instruction*, int64_t> widths_;  ///< of the run of loads that ends with each
};

}  // namespace

void gather_adjacent_loads(Module& module) {
  Footprints footprints(module);
  for (Function& function : module) {
    if (footprints.of(function).writes == 0) continue;
    AdjacentLoads loads(function, footprints);
    for (BasicBlock& block : function) loads.gather(block);
  }
}

}  // namespace rukh::compiler
