// compute_wave_masks: gives each wave operation the lanes that AMD's hardware would bring to it.
//
// On AMD, lanes that part at a branch rejoin where their paths meet, and programs rely on it. NVIDIA's need not, unless
// an operation's mask names them. The device library asks for `activemask`, the lanes that happen to be together, and
// this pass computes the right answer instead:
//
//         br %c, then, join                          %all = activemask
//   then: shfl.sync(activemask, ...)         =>      %some = vote.sync(%all, %c);  br %c, then, join
//   join: shfl.sync(activemask, ...)           then: shfl.sync(%some, ...)
//                                              join: shfl.sync(%all, ...)
//
// A block's mask comes from its dominator. If no lane can leave the region between the two, it is the same. If the
// region is one branch, it is a vote on that. Otherwise every way out of the region is first led through a new block,
// where all the lanes meet and part again. Loops carry their mask in a phi, and callees get it as an argument. Only
// the masks that are needed are made, so most divergent code is left alone.
//
// It requires that whole warps come to each barrier. Otherwise lanes could wait for others that wait at one.

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include "compiler/lock_step/divergence.hpp"
#include "compiler/nvptx/nvptx.hpp"
#include "compiler/support/code_generator.hpp"
#include "compiler/support/control_flow.hpp"

namespace rukh::compiler {
namespace {

bool asks_for_mask(const Instruction& instruction) {
  return callee(instruction) && callee(instruction)->getIntrinsicID() == Intrinsic::nvvm_activemask;
}

Value* lanes_together(IRBuilderBase& builder) { return builder.CreateIntrinsic(Intrinsic::nvvm_activemask, {}); }

/// The blocks from a block's dominator, its `head`, up to that block.
struct Region {
  BasicBlock* head;
  SmallSetVector<BasicBlock*, 8> blocks;
  SmallVector<Use*> escapes;  ///< the edges by which some lanes may leave, while others go on
};

class Masks {
 public:
  Masks(Function& function, Value* entry_mask)
      : function_(function), entry_mask_(entry_mask), divergent_(divergent_branches(function)) {}

  void answer() {
    for (Instruction* instruction : all(function_)) {
      if (asks_for_mask(*instruction)) questions_.push_back(instruction);
    }
    if (find_loose_join()) {
      run_llvm_passes(function_, "reg2mem");  // so that edges can be moved freely
      while (BasicBlock* join = find_loose_join()) gather_before(*join);
    }
    for (Instruction* question : questions_) replace(*question, mask_of(question->getParent()));
    if (is_kernel(function_)) name_whole_warps();
  }

 private:
  Region region_before(BasicBlock* block) const {
    Region region{dominators_.getNode(block)->getIDom()->getBlock(), {}, {}};
    for (const Loop* loop = loops_.getLoopFor(region.head); loop && !loop->contains(block);
         loop = loop->getParentLoop())
      region.head = loop->getLoopPreheader();
    region.blocks.insert_range(predecessors(block));
    for (size_t i = 0; i < region.blocks.size(); ++i) {
      if (region.blocks[i] != region.head) region.blocks.insert_range(predecessors(region.blocks[i]));
    }
    SmallSetVector<BasicBlock*, 8> parted;
    for (BasicBlock* member : region.blocks) {
      if (divergent_.contains(member->getTerminator())) parted.insert(member);
    }
    for (size_t i = 0; i < parted.size(); ++i) {
      for (Use& edge : parted[i]->getTerminator()->operands()) {
        auto* next = dyn_cast<BasicBlock>(edge);
        if (!next || next == block || is_dead_end(*next)) continue;
        if (region.blocks.contains(next) && next != region.head) {
          parted.insert(next);
        } else {
          region.escapes.push_back(&edge);
        }
      }
    }
    return region;
  }

  /// A block whose mask is needed, and which lanes reach by several ways while others go elsewhere.
  BasicBlock* find_loose_join() {
    dominators_.recalculate(function_);
    loops_ = LoopInfo(dominators_);
    SmallSetVector<BasicBlock*, 16> needed;
    for (Instruction* question : questions_) needed.insert(question->getParent());
    for (size_t i = 0; i < needed.size(); ++i) {
      BasicBlock* block = needed[i];
      if (block->isEntryBlock()) continue;
      if (loops_.isLoopHeader(block)) {
        needed.insert_range(predecessors(block));
      } else {
        const Region region = region_before(block);
        if (region.blocks.size() > 1 && !region.escapes.empty()) return block;
        needed.insert(region.head);
      }
    }
    return nullptr;
  }

  /// Leads the edges into `join`, and those that escape its region, to one block that sends each lane on its way.
  void gather_before(BasicBlock& join) {
    const auto new_block = [&] { return BasicBlock::Create(function_.getContext(), "gather", &function_, &join); };
    SmallVector<Use*> edges(make_pointer_range(join.uses()));
    edges.append(region_before(&join).escapes);
    IRBuilder<> builder(new_block());
    PHINode* way = builder.CreatePHI(builder.getInt32Ty(), edges.size());
    SmallSetVector<BasicBlock*, 4> targets;
    for (Use* edge : edges) {
      targets.insert(cast<BasicBlock>(edge->get()));
      BasicBlock* approach = new_block();
      BranchInst::Create(way->getParent(), approach);
      way->addIncoming(builder.getInt32(find(targets, edge->get()) - targets.begin()), approach);
      edge->set(approach);
    }
    for (const auto [index, target] : enumerate(targets)) {
      if (target == targets.back()) {
        builder.CreateBr(target);
      } else {
        BasicBlock* rest = new_block();
        divergent_.insert(builder.CreateCondBr(builder.CreateICmpEQ(way, builder.getInt32(index)), target, rest));
        builder.SetInsertPoint(rest);
      }
    }
  }

  Value* mask_of(BasicBlock* block) {
    if (Value* known = masks_.lookup(block)) return known;
    Value* mask = make_mask(block);
    return masks_[block] = mask;
  }

  Value* make_mask(BasicBlock* block) {
    if (block->isEntryBlock()) {
      IRBuilder<> builder = at_start(function_);
      return entry_mask_ ? entry_mask_ : entry_mask_ = lanes_together(builder);
    }
    if (loops_.isLoopHeader(block)) {
      PHINode* carried = PHINode::Create(Type::getInt32Ty(block->getContext()), 2, "", block->begin());
      masks_[block] = carried;
      for (BasicBlock* from : predecessors(block)) carried->addIncoming(mask_of(from), from);
      return carried;
    }
    const Region region = region_before(block);
    Value* before = mask_of(region.head);
    if (Value* known = masks_.lookup(block)) return known;  // it was needed on the way round a loop
    if (region.escapes.empty()) return before;
    auto* branch = cast<BranchInst>(region.head->getTerminator());
    IRBuilder<> builder(branch);
    const bool if_true = branch->getSuccessor(0) == block;
    Value* comes = if_true ? branch->getCondition() : builder.CreateNot(branch->getCondition());
    CallInst* vote = builder.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {before, comes});
    if (is_exit(*branch->getSuccessor(if_true ? 1 : 0))) survivors_[vote] = before;
    return vote;
  }

  /// Whether it has all the lanes that do not exit instead.
  bool is_whole(Value* mask) const {
    SmallSetVector<Value*, 8> origins;
    origins.insert(mask);
    for (size_t i = 0; i < origins.size(); ++i) {
      if (auto* phi = dyn_cast<PHINode>(origins[i])) origins.insert_range(phi->incoming_values());
      if (Value* before = survivors_.lookup(origins[i])) origins.insert(before);
    }
    return all_of(origins, [&](Value* origin) {
      return isa<PHINode>(origin) || survivors_.contains(origin) || origin == entry_mask_;
    });
  }

  /// An operation does not wait for lanes that have exited or never were, and ptxas does best with a constant mask.
  void name_whole_warps() {
    for (IntrinsicInst* call : all<IntrinsicInst>(function_)) {
      const bool masked = is_contained(
          {Intrinsic::nvvm_vote_ballot_sync, Intrinsic::nvvm_shfl_sync_idx_i32, Intrinsic::nvvm_bar_warp_sync},
          call->getIntrinsicID());
      if (masked && is_whole(call->getArgOperand(0)))
        call->setArgOperand(0, Constant::getAllOnesValue(call->getArgOperand(0)->getType()));
    }
    for (Value* vote : make_first_range(survivors_)) {
      if (!is_read(vote)) replace(*cast<Instruction>(vote), PoisonValue::get(vote->getType()));
    }
  }

  static bool is_read(Value* mask) {
    SmallSetVector<Value*, 8> carriers;
    carriers.insert(mask);
    for (size_t i = 0; i < carriers.size(); ++i) {
      if (!all_of(carriers[i]->users(), IsaPred<PHINode>)) return true;
      carriers.insert_range(carriers[i]->users());
    }
    return false;
  }

  Function& function_;
  Value* entry_mask_;
  Branches divergent_;
  SmallVector<Instruction*> questions_;
  DominatorTree dominators_;
  LoopInfo loops_;
  DenseMap<const BasicBlock*, Value*> masks_;
  MapVector<Value*, Value*> survivors_;  ///< the votes whose losers exit, each with the mask before it
};

}  // namespace

void compute_wave_masks(Module& module) {
  SmallVector<std::pair<Function*, Value*>> masked;
  for (Function* function : functions_reaching(module, asks_for_mask)) {
    const bool passed =
        !is_kernel(*function) && !function->isVarArg() && !function->hasAddressTaken() && !function->use_empty();
    if (passed) function = add_parameter(*function, lanes_together);
    masked.emplace_back(function, passed ? function->getArg(function->arg_size() - 1) : nullptr);
  }
  for (const auto [function, entry_mask] : masked) {
    simplify_control_flow(*function);
    Masks(*function, entry_mask).answer();
    run_llvm_passes(*function, "mem2reg,instsimplify,simplifycfg");
  }
}

}  // namespace rukh::compiler
