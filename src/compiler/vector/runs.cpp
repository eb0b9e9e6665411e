// merge_runs: makes one load of those that fetch neighbouring items for each lane, where the lanes are far apart.
//
//   for (j = 0; j < n; ++j) sum += a[row * n + j] * x[j];
//
// Each round would gather one word for each lane. So the loop is unrolled, and four rounds share one load of 16 bytes
// for each lane, which shuffles turn into four vectors. The fields of a large struct are merged in the same way. Bytes
// and halves are loaded as words, and taken apart by shifts.

#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include <map>

#include "compiler/vector/builder.hpp"
#include "compiler/vector/loops.hpp"

namespace rukh::compiler {
namespace {

constexpr unsigned kRoundsAtOnce = 4;
/// In instructions, of one loop and of all that a function has unrolled.
constexpr size_t kLongestUnrolled = 48, kMostUnrolled = 150;
/// The runs that a load is compared with.
constexpr size_t kMostOpenRuns = 16;

/// The bytes of a number that a plain load would gather, or else 0.
int64_t gathered_bytes(const Instruction& instruction, const Shapes& shapes) {
  const auto* load = dyn_cast<LoadInst>(&instruction);
  Type* type = instruction.getType();
  if (!load || !load->isSimple() || !(type->isFloatingPointTy() || (type->isIntegerTy() && is_packed_element(type))))
    return 0;
  const int64_t size = type->getScalarSizeInBits() / 8;
  const Shape shape = shapes.of(load->getPointerOperand());
  const bool far = shape.is_varying() || std::abs(shape.stride) > kMostFields * size;
  return far && size <= 8 && !is_private(load->getPointerOperand()) ? size : 0;
}

/// Returns the headers of the loops to unroll, which have become their own latches, as LLVM wants.
SmallVector<BasicBlock*> choose_row_walks(Function& function, const Shapes& shapes) {
  LoopAnalyses analyses(function);
  SmallVector<BasicBlock*> headers, latches;
  size_t length = 0;
  for (const Loop* loop : analyses.loops.getLoopsInPreorder()) {
    const auto walks = [&](Instruction& load) { return is_part_of_run(load, *loop, shapes, analyses.evolution); };
    if (length + instructions_in(*loop) > kMostUnrolled || none_of(*loop->getHeader(), walks)) continue;
    length += instructions_in(*loop);
    headers.push_back(loop->getHeader());
    latches.push_back(loop->getLoopLatch());
  }
  for (BasicBlock* latch : latches) TryToSimplifyUncondBranchFromEmptyBlock(latch);
  return headers;
}

void unroll(Function& function, ArrayRef<BasicBlock*> headers) {
  LoopAnalyses analyses(function);
  const TargetTransformInfo no_target(function.getDataLayout());
  OptimizationRemarkEmitter remarks(&function, nullptr);
  UnrollLoopOptions options{};
  options.Count = kRoundsAtOnce;
  options.Runtime = options.AllowExpensiveTripCount = true;
  for (const BasicBlock* header : headers) {
    UnrollLoop(analyses.loops.getLoopFor(header), options, &analyses.loops, &analyses.evolution, &analyses.dominators,
               &analyses.assumptions, &no_target, &remarks, true);
  }
  for (AssumeInst* hint : all<AssumeInst>(function)) hint->eraseFromParent();
}

/// Loads of one type, by their distance in items from the first.
struct Run {
  LoadInst* first;
  std::map<int64_t, LoadInst*> loads;
};

/// They are neighbours, and their number is a power of two.
void load_run(ArrayRef<LoadInst*> loads) {
  const auto* earliest = min_element(loads, [](LoadInst* a, LoadInst* b) { return a->comesBefore(b); });
  Type* item = loads.front()->getType();
  const unsigned bits = item->getScalarSizeInBits();
  IRBuilder<> builder(*earliest);
  auto* items = FixedVectorType::get(item, loads.size());
  const unsigned word = std::min<unsigned>(32, bits * loads.size());
  Type* type = bits >= 32 ? items : FixedVectorType::get(builder.getIntNTy(word), bits * loads.size() / word);
  Value* pointer = builder.CreatePtrAdd((*earliest)->getPointerOperand(),
                                        builder.getInt64((loads.begin() - earliest) * int64_t{bits / 8}));
  Value* all = builder.CreateBitCast(builder.CreateAlignedLoad(type, pointer, loads.front()->getAlign()), items);
  for (auto [index, load] : enumerate(loads)) load->replaceAllUsesWith(builder.CreateExtractElement(all, index));
  for (LoadInst* load : loads) load->eraseFromParent();
}

void load_in_pieces(const Run& run) {
  const size_t most = kMostGatheredBytes * 8 / run.first->getType()->getScalarSizeInBits();
  for (auto next = run.loads.begin(); next != run.loads.end();) {
    SmallVector<LoadInst*> piece;
    for (auto at = next; at != run.loads.end() && piece.size() < most && at->first == next->first + std::ssize(piece);
         ++at)
      piece.push_back(at->second);
    piece.resize(bit_floor(piece.size()));
    if (piece.size() > 1) load_run(piece);
    std::advance(next, piece.size());
  }
}

/// A load rises to the first of its piece, and past no effect of any kind.
void merge_neighbours(Function& function, const Shapes& shapes) {
  std::vector<Run> runs;
  for (BasicBlock& block : function) {
    size_t open = runs.size();
    for (Instruction& instruction : block) {
      if (instruction.mayHaveSideEffects()) open = runs.size();
      const int64_t size = gathered_bytes(instruction, shapes);
      if (size == 0) continue;
      auto* load = cast<LoadInst>(&instruction);
      const auto takes = [&](Run& run) {
        if (run.first->getType() != load->getType()) return false;
        const std::optional<int64_t> bytes = distance_between(*run.first, *load);
        return bytes && *bytes % size == 0 && run.loads.try_emplace(*bytes / size, load).second;
      };
      if (none_of(MutableArrayRef(runs).drop_front(open).take_back(kMostOpenRuns), takes))
        runs.push_back({load, {{0, load}}});
    }
  }
  for_each(runs, load_in_pieces);
}

}  // namespace

bool is_part_of_run(Instruction& load, const Loop& loop, const Shapes& shapes, ScalarEvolution& evolution) {
  const int64_t size = gathered_bytes(load, shapes);
  BasicBlock* body = loop.getHeader();
  if (size == 0 || loop.getNumBlocks() != 2 || loop.getExitingBlock() != body || body->size() > kLongestUnrolled ||
      !shapes.of(cast<BranchInst>(body->getTerminator())->getCondition()).is_uniform() ||
      isa<SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(&loop)) ||
      any_of(*body, std::mem_fn(&Instruction::mayHaveSideEffects)))
    return false;
  const auto* walk = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(getLoadStorePointerOperand(&load)));
  const auto* step =
      walk && walk->getLoop() == &loop ? dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution)) : nullptr;
  return step && step->getAPInt().abs() == size;
}

void merge_runs(Function& function, const StrandLayout& layout, uint64_t uniform_arguments) {
  if (!layout.in_rows) return;
  const Shapes shapes(function, layout, uniform_arguments);
  // The body for any block is kept short.
  const auto headers = layout.is_usual() && layout.brevity == Brevity::none && !shapes.loops().empty()
                           ? choose_row_walks(function, shapes)
                           : SmallVector<BasicBlock*>{};
  if (headers.empty()) return merge_neighbours(function, shapes);
  unroll(function, headers);
  simplify_control_flow(function);
  merge_neighbours(function, Shapes(function, layout, uniform_arguments));
}

}  // namespace rukh::compiler
