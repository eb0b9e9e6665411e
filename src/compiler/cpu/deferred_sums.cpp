// mark_deferred_sums: finds the atomic sums that a worker may keep to itself until its run of blocks ends.
//
//   atomicrmw add ptr %bin, i32 1 monotonic    =>    atomicrmw add ptr %bin, i32 1 monotonic, !rukh.deferred !{i32 0}
//
// Such a sum needs no lock, and its cache line does not travel between the cores. devicelib/cpu/deferred.cpp keeps it.
//
// A relaxed update whose result is not used can only be seen by a later access. To other blocks it is as if its thread
// were slow, which they must allow for unless this kernel waits for them in turn. So it is enough that the kernel never
// waits, and that all which its block does afterwards is one of these:
//
// - An access that cannot reach the same memory. Where that takes two pointers to lie in different allocations, the
//   runtime tests it at each launch (abi/spacing.hpp), and the code has both ways.
// - An integer sum of the same kind, since those commute.
// - A float sum in the same slot, which keeps their order.
//
// A kernel that reads the same array earlier, say to stop when a count is reached, is left alone too.
//
// Requires mark_polls. It must come before unlock_shared_atomics and load_arguments, which forget scopes and `noalias`.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/Local.h>

#include <map>

#include "abi/spacing.hpp"
#include "compiler/cpu/cpu.hpp"
#include "compiler/lock_step/footprints.hpp"
#include "compiler/lock_step/lock_step.hpp"
#include "compiler/lock_step/polynomials.hpp"
#include "compiler/support/accesses.hpp"
#include "compiler/support/control_flow.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

using schedule::SumKind;

std::optional<SumKind> kind_of_sum(const Instruction& instruction) {
  const auto* sum = dyn_cast<AtomicRMWInst>(&instruction);
  if (!sum || !sum->use_empty() || sum->isVolatile() || sum->getOrdering() != AtomicOrdering::Monotonic ||
      sum->getSyncScopeID() == SyncScope::System)
    return std::nullopt;
  const Type* type = sum->getType();
  const bool wide = type->isIntegerTy(64) || type->isDoubleTy();
  if ((!wide && !type->isIntegerTy(32) && !type->isFloatTy()) || sum->getAlign() < (wide ? 8 : 4)) return std::nullopt;
  switch (sum->getOperation()) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return wide ? SumKind::add64 : SumKind::add32;
    case AtomicRMWInst::Xor: return wide ? SumKind::xor64 : SumKind::xor32;
    case AtomicRMWInst::FAdd:
      if (sum->getFunction()->getDenormalMode(type->getFltSemantics()) != DenormalMode::getIEEE()) return std::nullopt;
      return wide ? SumKind::float64 : SumKind::float32;
    default: return std::nullopt;
  }
}

/// Somewhere in an array, or at a fixed place in it.
struct Spot {
  const Value* array;
  std::optional<int64_t> offset = {};
  int64_t bytes = 0;

  explicit Spot(const Access& access) : array(getUnderlyingObject(*access.address, 0)) {
    APInt distance(64, 0);
    const auto* size = dyn_cast<ConstantInt>(access.bytes);
    const DataLayout& layout = access.instruction->getDataLayout();
    if (!size || access.address->get()->stripAndAccumulateConstantOffsets(layout, distance, true) != array) return;
    offset = distance.getSExtValue();
    bytes = size->getSExtValue();
  }

  bool is_beside(const Spot& other) const {
    return offset && other.offset && (*offset + bytes <= *other.offset || *other.offset + other.bytes <= *offset);
  }
};

/// Whether the step may tell other threads of all that came before it, or learn from them.
bool synchronises(Instruction& step) {
  const auto* update = dyn_cast<AtomicRMWInst>(&step);
  const bool blind = update && update->getOrdering() == AtomicOrdering::Monotonic && update->use_empty();
  return accesses_of(step).empty() || step.isVolatile() || (step.isAtomic() && !blind);
}

class SumFinder {
 public:
  SumFinder(Function& kernel, Footprints& footprints)
      : footprints_(footprints), order_(kernel), dominators_(kernel), arguments_(kernel, dominators_, order_.loops()) {
    for (BasicBlock* block : order_.blocks()) {
      for (Instruction& instruction : *block) {
        if (is_call_to<Primitive::lock_step>(instruction)) continue;
        if (is_barrier(instruction) || footprints.of(instruction) != Footprint{}) steps_.push_back(&instruction);
      }
    }
  }

  void mark_sums() {
    std::map<std::tuple<const Value*, std::optional<int64_t>, SumKind>, uint32_t> slots;
    for (const auto [place, sum] : enumerate(steps_)) {
      const std::optional<SumKind> kind = kind_of_sum(*sum);
      Arrays rivals;
      if (!kind || !can_wait(*sum, place, rivals)) continue;
      const Spot spot(accesses_of(*sum).front());
      const uint32_t slot = slots.try_emplace({spot.array, spot.offset, *kind}, slots.size()).first->second;
      if (slot >= schedule::kMostSlots) continue;
      Constant* handle = IRBuilder<>(sum).getInt32(static_cast<uint32_t>(*kind) * schedule::kMostSlots + slot);
      sum->setMetadata(kDeferred, MDNode::get(sum->getContext(), ConstantAsMetadata::get(handle)));
      if (rivals.empty()) continue;
      sum->setMetadata(kDeferredIfApart, MDNode::get(sum->getContext(), {}));
      keep_apart(*spot.array, image::Walk::kWrites);
      for (const Value* rival : rivals) keep_apart(*rival, 0);
    }
  }

  /// The words of an image::Spacing, by which each array of such sums must have an allocation to itself.
  std::vector<uint32_t> spacing() const {
    std::vector<uint32_t> words;
    if (walks_.empty()) return words;
    const auto append = [&](const auto& record) {
      append_range(words, std::bit_cast<std::array<uint32_t, sizeof record / sizeof(uint32_t)>>(record));
    };
    append(image::Spacing{sizeof(image::Spacing), static_cast<uint32_t>(walks_.size()), names_variables_});
    for (const auto [pointer, flags] : walks_) append(image::Walk{pointer, flags, 0, 0, 0, 0, 0});
    return words;
  }

 private:
  using Arrays = SmallSetVector<const Value*, 4>;

  bool is_fixed(const Value* array) const { return isa<GlobalVariable>(array) || arguments_.place_of(array); }

  void keep_apart(const Value& array, uint32_t flags) {
    const std::optional<uint32_t> place = arguments_.place_of(&array);
    if (place) walks_[*place] |= flags;
    names_variables_ |= !place;
  }

  /// The first of the steps that the block may take after this one.
  size_t first_after(size_t place) const {
    const Loop* loop = order_.loops().getLoopFor(steps_[place]->getParent());
    while (loop && place != 0 && loop->getOutermostLoop()->contains(steps_[place - 1])) --place;
    return any_of(drop_begin(steps_, place), [](const Instruction* step) { return is_barrier(*step); }) ? 0 : place;
  }

  /// Collects the arrays behind `pointer` that only the launch can tell from `own`. Fails if even that cannot.
  bool add_rivals(const Value* own, const Value* pointer, Arrays& rivals) {
    SmallVector<const Value*> arrays;
    getUnderlyingObjects(pointer, arrays, nullptr, 0);
    return all_of(arrays, [&](const Value* array) {
      if ((footprints_.behind(array) & footprints_.behind(own)) == 0) return true;
      const bool two_variables = isa<GlobalVariable>(array) && isa<GlobalVariable>(own);
      if (!two_variables) rivals.insert(array);
      return is_fixed(array) && array != own &&
             (two_variables || arguments_.place_of(array) != arguments_.place_of(own));
    });
  }

  bool can_wait(Instruction& sum, size_t place, Arrays& rivals) {
    const Spot spot(accesses_of(sum).front());
    if (!is_fixed(spot.array) || footprints_.may_be_shared(spot.array)) return false;
    const size_t first = first_after(place);
    for (const auto [other_place, other] : enumerate(steps_)) {
      const bool same_kind = kind_of_sum(*other) == kind_of_sum(sum);
      if (other == &sum || is_barrier(*other) || (same_kind && sum.getType()->isIntegerTy())) continue;
      const bool follows = other_place >= first;
      if (follows && synchronises(*other)) return false;
      for (const Access& access : accesses_of(*other)) {
        const Spot there(access);
        const bool same_slot = same_kind && there.offset == spot.offset && other->getParent() == sum.getParent();
        if (there.array == spot.array ? !same_slot && !spot.is_beside(there)
                                      : follows && !add_rivals(spot.array, *access.address, rivals))
          return false;
      }
    }
    return true;
  }

  Footprints& footprints_;
  const BlockOrder order_;
  const DominatorTree dominators_;
  const Polynomials arguments_;
  SmallVector<Instruction*> steps_;     ///< the barriers, and all that other threads could notice
  std::map<uint32_t, uint32_t> walks_;  ///< the flags for each pointer among the arguments
  bool names_variables_ = false;
};

}  // namespace

void mark_deferred_sums(Module& module, Interface& interface) {
  // It compares each sum with each access.
  constexpr unsigned kLongestKernel = 5000;
  std::optional<Footprints> footprints;
  for (KernelInfo& info : interface.kernels) {
    Function& kernel = *module.getFunction(info.name);
    if (none_of(instructions(kernel), [](const Instruction& i) { return kind_of_sum(i).has_value(); }) ||
        !info.spacing.empty() || kernel.getInstructionCount() > kLongestKernel ||
        reaches(kernel, is_call_to<Primitive::poll, Primitive::grid_barrier>))
      continue;
    if (!footprints) footprints.emplace(module);
    removeUnreachableBlocks(kernel);
    make_reducible(kernel);
    SumFinder finder(kernel, *footprints);
    finder.mark_sums();
    info.spacing = finder.spacing();
  }
}

void plan_deferred_sums(Function& kernel, schedule::Plan& plan) {
  for (const Instruction& sum : instructions(kernel)) {
    const ConstantInt* handle = deferred_handle(sum);
    if (!handle) continue;
    const uint32_t slot = handle->getZExtValue() % schedule::kMostSlots;
    plan.slots = std::max(plan.slots, slot + 1);
    plan.sum_kinds[slot] = static_cast<SumKind>(handle->getZExtValue() / schedule::kMostSlots);
  }
}

}  // namespace rukh::compiler
