// A test at run time that no lane of a strand touches what another writes in a loop. Its marks then mean nothing.
//
//   for (j = 0; j < k; ++j) out[i * k + j] = f(in[i * k + j]);    slices: out + [i * k, i * k + k), and the same of in
//
// An address that is affine in the rounds of the loops around it is least and greatest where each loop is in its first
// or its last round. So a slice is bounded by a few points, which scalar evolution can write down before the loop.
//
// That holds only for true integers. A narrow index is therefore computed in 64 bits, on condition that it would have
// fitted, and counts and steps must be so small that nothing wraps round in 64.

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include <map>

#include "compiler/support/primitives.hpp"
#include "compiler/vector/loops.hpp"
#include "compiler/vector/values.hpp"

namespace rukh::compiler {
namespace {

constexpr int64_t kMostRounds = 1 << 24, kWidestStep = int64_t{1} << 32;
// These bound the length of the test.
constexpr size_t kMostPoints = 8, kMostSlices = 8, kMostConditions = 24;
constexpr unsigned kMostBoundingSteps = 400;

class SliceFinder {
 public:
  SliceFinder(const Loop& nest, LoopAnalyses& analyses)
      : nest_(nest),
        analyses_(analyses),
        evolution_(analyses.evolution),
        word_(Type::getInt64Ty(nest.getHeader()->getContext())) {}

  std::optional<Slices> find() {
    DenseMap<const SCEV*, size_t> known;
    for (BasicBlock* block : nest_.blocks()) {
      for (Instruction& access : *block) {
        if (!access.mayReadOrWriteMemory() || is_call_to<Primitive::lock_step>(access)) continue;
        Value* pointer = getLoadStorePointerOperand(&access);
        if (!pointer || access.isAtomic() || access.isVolatile()) return std::nullopt;
        if (is_private(pointer) || never_changes(access)) continue;
        const SCEV* address = evolution_.getPtrToIntExpr(evolution_.getSCEV(pointer), word_);
        const auto [entry, is_new] = known.try_emplace(address, found_.slices.size());
        if (is_new && !add_points(widen(address), {}, found_.slices.emplace_back().addresses)) return std::nullopt;
        Slices::Slice& slice = found_.slices[entry->second];
        slice.bytes =
            std::max<uint64_t>(slice.bytes, access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)));
        slice.written |= isa<StoreInst>(access);
      }
    }
    if (found_.slices.size() > kMostSlices || found_.conditions.size() > kMostConditions) return std::nullopt;
    return found_;
  }

 private:
  /// The rounds at the start and at the end of each loop that do not count, since an inner loop has none in them.
  using Skipped = std::map<const Loop*, std::pair<int64_t, int64_t>>;

  static bool never_changes(const Instruction& access) {
    const auto* variable = dyn_cast<GlobalVariable>(getUnderlyingObject(getLoadStorePointerOperand(&access)));
    return access.hasMetadata(LLVMContext::MD_invariant_load) ||
           (variable && (variable->isConstant() || variable->hasAttribute(kConstantAttribute)));
  }

  bool is_fixed(const SCEV* value) const { return evolution_.isLoopInvariant(value, &nest_); }
  const SCEV* number(int64_t value) const { return evolution_.getConstant(word_, value, true); }

  /// A value of 64 bits whose low bits are those of `value`, with as few extensions of what varies as possible.
  const SCEV* widen(const SCEV* value) {
    if (isa<SCEVCouldNotCompute>(value) || evolution_.getTypeSizeInBits(value->getType()) > 64 ||
        ++steps_ > kMostBoundingSteps)
      return nullptr;
    if (is_fixed(value) || !isa<SCEVAddExpr, SCEVMulExpr, SCEVAddRecExpr, SCEVIntegralCastExpr>(value))
      return evolution_.getNoopOrSignExtend(value, word_);
    SmallVector<const SCEV*> operands;
    for (const SCEV* operand : value->operands()) {
      if (!operands.emplace_back(widen(operand))) return nullptr;
    }
    if (const auto* walk = dyn_cast<SCEVAddRecExpr>(value))
      return evolution_.getAddRecExpr(operands, walk->getLoop(), SCEV::FlagAnyWrap);
    if (isa<SCEVAddExpr>(value)) return evolution_.getAddExpr(operands);
    if (isa<SCEVMulExpr>(value)) return evolution_.getMulExpr(operands);
    if (isa<SCEVTruncateExpr>(value)) return operands.front();

    // An extension. What cannot be followed any further, such as a loaded byte, has the range of its type.
    const SCEV* narrow = value->operands().front();
    const bool is_signed = isa<SCEVSignExtendExpr>(value);
    if (isa<SCEVUnknown, SCEVTruncateExpr>(narrow))
      return is_signed ? evolution_.getSignExtendExpr(narrow, word_) : evolution_.getZeroExtendExpr(narrow, word_);
    const unsigned bits = evolution_.getTypeSizeInBits(narrow->getType());
    return require(operands.front(), is_signed ? minIntN(bits) : 0, maxIntN(bits + !is_signed)) ? operands.front()
                                                                                                : nullptr;
  }

  bool require(const SCEV* value, int64_t least, int64_t most, const Skipped& skipped = {}) {
    Slices::Points points;
    if (!add_points(value, skipped, points)) return false;
    for (const SCEV* point : points) {
      const ConstantRange range = evolution_.getSignedRange(point);
      if (range.getSignedMax().slt(least) || range.getSignedMin().sgt(most)) return false;
      if (range.getSignedMin().slt(least) || range.getSignedMax().sgt(most))
        found_.conditions.insert({point, least, most});
    }
    return true;
  }

  /// The number of the last round that a loop can have, counted from 0.
  const SCEV* last_round(const Loop& loop, Skipped& skipped) {
    const SCEV* narrow = evolution_.getSymbolicMaxBackedgeTakenCount(&loop);
    const SCEV* last = widen(narrow);
    if (!last) return nullptr;
    // A negative number stands for a huge one, unless the loop is then not entered, as at the tip of a triangle.
    const auto* most = dyn_cast<SCEVConstant>(evolution_.getConstantMaxBackedgeTakenCount(&loop));
    const bool is_signed = most && most->getType() == narrow->getType() && most->getAPInt().getBitWidth() >= 32 &&
                           most->getAPInt().isNonNegative();
    const auto* walk = dyn_cast<SCEVAddRecExpr>(last);
    if (is_signed && walk && walk->isAffine() && !is_fixed(walk)) {
      const SCEV* step = walk->getStepRecurrence(evolution_);
      const SCEV* outer = step->isAllOnesValue() ? last_round(*walk->getLoop(), skipped) : nullptr;
      if (step->isOne() && walk->getStart()->isAllOnesValue()) skipped[walk->getLoop()].first = 1;
      if (outer && walk->evaluateAtIteration(outer, evolution_)->isAllOnesValue()) skipped[walk->getLoop()].second = 1;
    }
    return require(last, is_signed ? -kMostRounds : 0, kMostRounds, skipped) ? last : nullptr;
  }

  /// Adds fixed values between which `value` stays.
  bool add_points(const SCEV* value, Skipped skipped, Slices::Points& points) {
    if (!value || ++steps_ > kMostBoundingSteps) return false;
    if (is_fixed(value)) {
      points.insert(value);
      return points.size() <= kMostPoints && analyses_.can_write_before(nest_, value);
    }
    if (const auto* walk = dyn_cast<SCEVAddRecExpr>(value)) {
      const SCEV* step = walk->getStepRecurrence(evolution_);
      const SCEV* last = is_fixed(step) ? last_round(*walk->getLoop(), skipped) : nullptr;
      if (!last || !require(step, -kWidestStep, kWidestStep)) return false;
      const auto [before, after] = skipped[walk->getLoop()];
      return all_of(ArrayRef{number(before), evolution_.getAddExpr(last, number(-after))}, [&](const SCEV* round) {
        return add_points(walk->evaluateAtIteration(round, evolution_), skipped, points);
      });
    }
    if (isa<SCEVAddExpr>(value)) return add_sums(value->operands(), skipped, points);
    if (const auto* product = dyn_cast<SCEVMulExpr>(value); product && product->getNumOperands() == 2) {
      const auto* factor = dyn_cast<SCEVConstant>(product->getOperand(0));
      Slices::Points inner;
      return factor && factor->getAPInt().abs().ule(kMostRounds) &&
             require(product->getOperand(1), -kWidestStep, kWidestStep, skipped) &&
             add_points(product->getOperand(1), skipped, inner) && all_of(inner, [&](const SCEV* point) {
               return add_points(evolution_.getMulExpr(factor, point), {}, points);
             });
    }
    return add_choices(value, points) || add_range(value, points);
  }

  bool add_sums(ArrayRef<const SCEV*> terms, const Skipped& skipped, Slices::Points& points) {
    if (terms.size() == 1) return add_points(terms.front(), skipped, points);
    Slices::Points firsts, rests;
    if (!add_points(terms.front(), skipped, firsts) || !add_sums(terms.drop_front(), skipped, rests)) return false;
    return all_of(firsts, [&](const SCEV* first) {
      return all_of(rests,
                    [&](const SCEV* rest) { return add_points(evolution_.getAddExpr(first, rest), {}, points); });
    });
  }

  /// A phi where ways join is one of its inputs. It must not be one that carries a value round a loop.
  bool add_choices(const SCEV* value, Slices::Points& points) {
    const bool is_cast = isa<SCEVCastExpr>(value);
    const auto* unknown = dyn_cast<SCEVUnknown>(is_cast ? value->operands().front() : value);
    auto* phi = unknown ? dyn_cast<PHINode>(unknown->getValue()) : nullptr;
    if (!phi || !open_.insert(phi).second) return false;
    const bool found = all_of(phi->incoming_values(), [&](Value* input) {
      const SCEV* choice = evolution_.getSCEV(input);
      return add_points(widen(is_cast ? evolution_.getCastExpr(value->getSCEVType(), choice, word_) : choice), {},
                        points);
    });
    open_.erase(phi);
    return found;
  }

  bool add_range(const SCEV* value, Slices::Points& points) {
    const ConstantRange range = evolution_.getSignedRange(value);
    return range.getMinSignedBits() <= 17 && add_points(evolution_.getConstant(range.getSignedMin()), {}, points) &&
           add_points(evolution_.getConstant(range.getSignedMax()), {}, points);
  }

  const Loop& nest_;
  LoopAnalyses& analyses_;
  ScalarEvolution& evolution_;
  Type* word_;
  Slices found_;
  SmallPtrSet<const PHINode*, 4> open_;
  unsigned steps_ = 0;
};

}  // namespace

/// A value from within an earlier loop would need a new phi at that loop's exit.
bool LoopAnalyses::can_write_before(const Loop& nest, const SCEV* value) {
  const auto in_other_loop = [&](const SCEV* part) {
    const auto* unknown = dyn_cast<SCEVUnknown>(part);
    const auto* source = unknown ? dyn_cast<Instruction>(unknown->getValue()) : nullptr;
    const auto* walk = dyn_cast<SCEVAddRecExpr>(part);
    const Loop* loop = walk ? walk->getLoop() : source ? loops.getLoopFor(source->getParent()) : nullptr;
    return loop && !loop->contains(&nest);
  };
  return !SCEVExprContains(value, in_other_loop) &&
         SCEVExpander(evolution, "slice").isSafeToExpandAt(value, nest.getLoopPreheader()->getTerminator());
}

std::optional<Slices> find_slices(const Loop& loop, LoopAnalyses& analyses) {
  return SliceFinder(loop, analyses).find();
}

// The question's arguments are whether the conditions hold, and for each slice its start, its end, and whether it is
// written.
CallInst* ask_slices_apart(const Slices& slices, const Loop& loop, ScalarEvolution& evolution) {
  IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
  SCEVExpander expander(evolution, "slice");
  const auto expand = [&](const SCEV* value) {
    return builder.CreateFreeze(expander.expandCodeFor(value, builder.getInt64Ty(), builder.GetInsertPoint()));
  };
  SmallVector<Value*> arguments{builder.getTrue()};
  for (const auto [value, least, most] : slices.conditions) {
    Value* excess = builder.CreateSub(expand(value), builder.getInt64(least));
    arguments[0] = builder.CreateAnd(builder.CreateICmpULE(excess, builder.getInt64(most - least)), arguments[0]);
  }
  for (const Slices::Slice& slice : slices.slices) {
    // Distances from one of the points are mostly the same in all lanes.
    const SCEV* origin = slice.addresses.front();
    Value* least = builder.getInt64(0);
    Value* most = least;
    for (const SCEV* address : drop_begin(slice.addresses)) {
      Value* distance = expand(evolution.getMinusSCEV(address, origin));
      least = builder.CreateBinaryIntrinsic(Intrinsic::smin, least, distance);
      most = builder.CreateBinaryIntrinsic(Intrinsic::smax, most, distance);
    }
    Value* start = expand(origin);
    arguments.push_back(builder.CreateAdd(start, least));
    arguments.push_back(builder.CreateAdd(start, builder.CreateAdd(most, builder.getInt64(slice.bytes))));
    arguments.push_back(builder.getInt1(slice.written));
  }
  return call_by_name(builder, kSlicesApart + Twine(slices.slices.size()), builder.getInt1Ty(), arguments);
}

/// Each lane compares its slices with the hulls of those of the lanes before it.
Value* slices_are_apart(StrandValues& values, CallInst& question) {
  StrandBuilder& builder = values.builder();
  const unsigned count = question.arg_size() / 3;
  const auto variable = [&](Value* initial) {
    AllocaInst* memory = builder.new_variable(initial->getType());
    builder.CreateStore(initial, memory);
    return memory;
  };
  const auto read = [&](AllocaInst* memory) { return builder.CreateLoad(memory->getAllocatedType(), memory); };
  AllocaInst* apart = variable(lanes_agree(values, question.getArgOperand(0), true, kMostLogicDepth));
  SmallVector<Value*> ends;
  SmallVector<AllocaInst*> hulls;
  for (const unsigned slice : seq(count)) {
    for (const unsigned end : {0, 1}) {
      ends.push_back(values.lanes(question.getArgOperand(1 + 3 * slice + end)));
      hulls.push_back(variable(builder.getInt64(end == 0 ? INT64_MAX : INT64_MIN)));
    }
  }
  const auto written = [&](unsigned slice) { return question.getArgOperand(3 + 3 * slice) == builder.getTrue(); };
  builder.for_each_lane(ends, [&](ArrayRef<Value*> own) {
    Value* holds = read(apart);
    for (const unsigned a : seq(count)) {
      for (const unsigned b : seq(count)) {
        if (!written(a) && !written(b)) continue;
        Value* above = builder.CreateICmpSGE(own[2 * a], read(hulls[2 * b + 1]));
        holds = builder.CreateAnd(holds,
                                  builder.CreateOr(above, builder.CreateICmpSLE(own[2 * a + 1], read(hulls[2 * b]))));
      }
    }
    builder.CreateStore(holds, apart);
    for (const auto [index, hull] : enumerate(hulls)) {
      const Intrinsic::ID extreme = index % 2 == 0 ? Intrinsic::smin : Intrinsic::smax;
      builder.CreateStore(builder.CreateBinaryIntrinsic(extreme, read(hull), own[index]), hull);
    }
    return Leaves{};
  });
  return read(apart);
}

}  // namespace rukh::compiler
