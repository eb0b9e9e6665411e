// copy_apart_kernels: gives a kernel a copy for the launches in which its threads keep to memory of their own.
//
//   %v = load ptr %in[i]                          %v = load ptr %in[i], !rukh.apart
//   store %v, ptr %out[i]        => a copy with   store %v, ptr %out[i], !rukh.apart
//
// Few kernels say __restrict__, so `out` may be `in + 1`, and the store needs a lock-step mark. In the copy, such
// accesses conflict with nothing. That holds for a launch if, for each two of them, the pointers lie in different
// allocations, or the addresses cannot meet in two threads of a block. The second also covers updates in place, and
// arrays that share an allocation. The runtime tests it, from a table of the accesses (abi/spacing.hpp).
//
// Two accesses through one pointer may collide in any likely launch, as a[i] and a[i + 1] do. They keep their marks.
// A kernel gets no copy if it would gain nothing, or if it has an atomic operation, a fence, a call that touches
// memory, or a pointer that does not come from its arguments.
//
// The optimiser is never told any of this, so each thread's code stays what AMD's compiler would make of it.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include <set>

#include "abi/spacing.hpp"
#include "compiler/lock_step/footprints.hpp"
#include "compiler/lock_step/lock_step.hpp"
#include "compiler/lock_step/polynomials.hpp"
#include "compiler/support/accesses.hpp"
#include "compiler/support/control_flow.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

class SpacingFinder {
 public:
  SpacingFinder(Function& kernel, Footprints& footprints)
      : kernel_(kernel),
        footprints_(footprints),
        dominators_(kernel),
        loops_(dominators_),
        polynomials_(kernel, dominators_, loops_) {}

  /// Returns false if the table cannot describe the kernel.
  bool survey() {
    for (BasicBlock& block : kernel_) {
      ++stretch_;
      for (Instruction& instruction : block) {
        if (footprints_.of(instruction) == Footprint{} || is_barrier(instruction)) continue;
        if (!isa<LoadInst, StoreInst, MemIntrinsic>(instruction) || instruction.isAtomic() || instruction.isVolatile())
          return false;
        if (!all_of(reverse(accesses_of(instruction)), [&](const Access& access) { return add(access); })) return false;
      }
    }
    if (entries_.size() > image::kMostWalks) forget_addresses();
    if (entries_.size() > image::kMostWalks) return false;
    keep_likely_collisions();
    return true;
  }

  void tag_accesses() const {
    for (const auto& [instruction, pointers] : pointers_) {
      if (in_lock_step_.contains(instruction)) continue;
      SmallVector<Metadata*, 1> operands;
      if (pointers.size() == 1)
        operands.push_back(ConstantAsMetadata::get(IRBuilder<>(kernel_.getContext()).getInt32(pointers.front())));
      instruction->setMetadata(kApart, MDNode::get(kernel_.getContext(), operands));
    }
  }

  std::vector<uint32_t> table() const {
    std::vector<uint32_t> words;
    const auto append = [&](const auto& record) {
      append_range(words, std::bit_cast<std::array<uint32_t, sizeof record / sizeof(uint32_t)>>(record));
    };
    append(image::Spacing{sizeof(image::Spacing), static_cast<uint32_t>(entries_.size()), names_variables_});
    for (const Entry& entry : entries_) append(entry.walk);
    for (const Entry& entry : entries_) for_each(entry.terms, append);
    return words;
  }

 private:
  struct Entry {
    SmallVector<Instruction*, 1> instructions;
    image::Walk walk;
    SmallVector<image::Term, 4> terms = {};
  };

  bool add(const Access& access) {
    if (footprints_.behind(*access.address) == 0) return true;
    SmallVector<const Value*> objects;
    getUnderlyingObjects(*access.address, objects, nullptr, 0);
    for (const Value* object : objects) {
      if (footprints_.behind(object) == 0) continue;
      if (const auto* variable = dyn_cast<GlobalVariable>(object)) {
        if (is_shared(*variable)) continue;
        names_variables_ = true;
        in_lock_step_.insert(access.instruction);
        continue;
      }
      const std::optional<uint32_t> pointer = polynomials_.place_of(object);
      if (!pointer) return false;
      const auto* parameter = dyn_cast<Argument>(object);
      const uint32_t flags = (access.writes ? image::Walk::kWrites : 0) |
                             (loops_.getLoopFor(access.instruction->getParent()) ? image::Walk::kInLoop : 0) |
                             (parameter && parameter->hasNoAliasAttr() ? image::Walk::kRestricted : 0);
      Entry& entry = entries_.emplace_back(Entry{{access.instruction}, {*pointer, flags, 0, 0, 0, 0, stretch_}});
      describe(access, entry);
      pointers_[access.instruction].push_back(*pointer);
    }
    return true;
  }

  /// Gives the entry a family and terms, if its address has that form.
  void describe(const Access& access, Entry& entry) {
    using Kind = Unknown::Kind;
    const auto* bytes = dyn_cast<ConstantInt>(access.bytes);
    if (!bytes || !bytes->getValue().isIntN(30)) return;
    Polynomial address = polynomials_.of_access(*access.address, *access.instruction->getParent());
    const auto root = address.factors.find({{Kind::launch, image::argument_number(entry.walk.pointer, 8)}});
    if (root == address.factors.end() || root->second != 1) return;
    address.factors.erase(root);

    decltype(address.factors) family;
    SmallVector<image::Term, 4> terms;
    for (const auto& [product, factor] : address.factors) {
      const auto numbers = ArrayRef(product).take_while([](Unknown u) { return u.kind == Kind::launch; });
      const auto rest = ArrayRef(product).drop_front(numbers.size());
      if (!rest.empty() && all_of(rest, [](Unknown u) { return u.kind == Kind::block; })) {
        family[product] = factor;
        continue;
      }
      image::Term term{image::kOffset, static_cast<int32_t>(factor), {}};
      if (rest.size() > 1 || numbers.size() > term.numbers.size() || !isInt<32>(static_cast<int64_t>(factor))) return;
      if (!rest.empty() && rest.front().kind == Kind::other) return;
      if (!rest.empty() && rest.front().kind == Kind::round) term.sum = image::kStep;
      if (!rest.empty() && rest.front().kind == Kind::thread) {
        term.sum = static_cast<image::Sum>(image::kAlongX + rest.front().id);
        family[product] = factor;
        for (const Unknown number : numbers) strides_.insert(number.id);
      }
      for (auto [slot, number] : zip(term.numbers, numbers)) slot = number.id;
      terms.push_back(term);
    }
    entry.walk.family = families_.try_emplace(family, families_.size() + 1).first->second;
    entry.walk.bytes = bytes->getZExtValue();
    entry.walk.exact_bits = address.exact_bits;
    entry.walk.term_count = terms.size();
    entry.terms = terms;
  }

  /// Leaves one entry for the reads through each pointer, and one for the writes.
  void forget_addresses() {
    MapVector<std::pair<uint32_t, uint32_t>, Entry> merged;
    for (const Entry& entry : entries_) {
      const auto [known, is_new] = merged.try_emplace({entry.walk.pointer, entry.walk.flags & image::Walk::kWrites},
                                                      Entry{{}, {entry.walk.pointer, 0, 0, 0, 0, 0, 0}});
      known->second.instructions.append(entry.instructions);
      known->second.walk.flags |= entry.walk.flags | (is_new ? 0 : image::Walk::kInLoop);
    }
    entries_ = to_vector<0>(make_second_range(merged));
  }

  /// Tries a small block. Rows are longer than it is wide, and whatever else the arguments give is larger still.
  void keep_likely_collisions() {
    const auto uses = [&](InstructionTest axis) { return any_of(instructions(kernel_), axis); };
    std::array<uint32_t, 3> block{uses(is_call_to<Primitive::thread_x>) ? 32U : 1U,
                                  uses(is_call_to<Primitive::thread_y>) ? 2U : 1U,
                                  uses(is_call_to<Primitive::thread_z>) ? 2U : 1U};
    if (block[1] * block[2] != 1) block[0] = std::min(block[0], 4U);
    const auto value_of = [&](uint32_t number) -> uint64_t {
      for (const unsigned axis : {0, 1, 2}) {
        if (number == image::side_number(axis)) return block[axis];
      }
      return strides_.contains(number) ? 67 + number % 61 : 40'009 + 1'009 * (number % 61);
    };
    const auto courses = map_to_vector(entries_, [&](const Entry& entry) {
      return image::Course{&entry.walk, image::add_up(entry.terms, value_of), 0};
    });
    for (const size_t later : seq(courses.size())) {
      for (const size_t earlier : seq(later + 1)) {
        const image::Walk &a = entries_[earlier].walk, &b = entries_[later].walk;
        if (a.pointer != b.pointer || !image::needs_room(a, b) ||
            !image::may_collide(courses[earlier], courses[later], block))
          continue;
        for (const size_t index : {earlier, later}) in_lock_step_.insert_range(entries_[index].instructions);
      }
    }
    for (Entry& entry : entries_) {
      if (all_of(entry.instructions, [&](Instruction* access) { return in_lock_step_.contains(access); }))
        entry.walk.flags |= image::Walk::kInLockStep;
    }
  }

  Function& kernel_;
  Footprints& footprints_;
  const DominatorTree dominators_;
  const LoopInfo loops_;
  Polynomials polynomials_;
  SmallVector<Entry, 0> entries_;
  MapVector<Instruction*, SmallVector<uint32_t, 2>> pointers_;
  SmallPtrSet<Instruction*, 16> in_lock_step_;
  std::map<decltype(Polynomial::factors), uint32_t> families_;
  std::set<uint32_t> strides_;  ///< the numbers that lie between the addresses of two threads
  uint32_t stretch_ = 0;
  bool names_variables_ = false;
};

}  // namespace

std::vector<uint32_t> tag_apart_accesses(Function& kernel, Footprints& footprints) {
  removeUnreachableBlocks(kernel);
  make_reducible(kernel);
  SpacingFinder finder(kernel, footprints);
  if (!finder.survey()) return {};
  finder.tag_accesses();
  return finder.table();
}

void copy_apart_kernels(Module& module, Interface& interface) {
  const auto holds_lanes = [](const Instruction& call) { return is_wave_operation(primitive_of(call)); };
  Footprints footprints(module);
  for (KernelInfo& info : interface.kernels) {
    Function& kernel = *module.getFunction(info.name);
    const size_t marks = reaches(kernel, holds_lanes) ? 0 : find_exchanges(kernel, footprints).size();
    if (marks == 0) continue;
    std::vector<uint32_t> table = tag_apart_accesses(kernel, footprints);
    if (table.empty()) continue;
    // With more marks than one, it would still run as whole waves.
    if (find_exchanges(kernel, footprints).size() < std::min<size_t>(marks, 2)) {
      ValueToValueMapTy clones;
      Function* copy = CloneFunction(&kernel, clones);
      copy->setName(apart_name(info.name));
      copy->setLinkage(GlobalValue::InternalLinkage);
      info.spacing = std::move(table);
    }
    for (Instruction& instruction : instructions(kernel)) instruction.setMetadata(kApart, nullptr);
  }
}

}  // namespace rukh::compiler
