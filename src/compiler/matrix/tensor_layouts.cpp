// arrange_for_tensor_cores: gives products the layouts of tensor_cores.hpp, and moves as little as it can for that.
//
// - A factor that the lanes have just loaded is loaded again, by the lanes that need its items. They fetch the
// addresses
//   from each other, outside the loops in which those stay the same.
// - Sums keep the new layout from one product to the next, also round a loop.
//
// Tensor cores need all the lanes of a wave. Each block that relies on that ends the kernel if some are absent.

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <map>

#include "compiler/matrix/matrix.hpp"
#include "compiler/matrix/sources.hpp"
#include "compiler/matrix/tensor_cores.hpp"

namespace rukh::compiler {
namespace {

/// In bits of k: four threads have a word each.
size_t least_terms(const Number& number) { return bits_in_word(number).size() + 2; }

/// Pads a short sum with zeros.
void lengthen(CallInst& call) {
  Product product = product_of(call);
  if (product.terms().size() >= least_terms(*product.a.number)) return;
  IRBuilder<> builder(&call);
  SmallVector<Value*> operands(call.args());
  const char bit = kSumBits[product.terms().size()];
  product.a.layout += bit;
  product.b.layout += bit;
  for (Value*& items : MutableArrayRef(operands).take_front(2))
    items = concatenateVectors(builder, {items, Constant::getNullValue(items->getType())});
  replace(call, call_product(builder, product, operands));
}

/// Four neighbouring threads share 16 bytes of a row, as in NVIDIA's own kernels. Wider loads would save nothing, since
/// the words that one instruction needs must be in neighbouring registers.
Product for_tensor_cores(Product product) {
  const std::string k = product.terms(), rows = bits_in(kRowBits, product.d), columns = bits_in(kColumnBits, product.d);
  const size_t packed = bits_in_word(*product.a.number).size(), in_lanes = product.lane_bits() - 2;
  const auto lay_out = [&](const std::string& side) {
    return k.substr(packed, 2) + side.substr(0, in_lanes) + k.substr(0, packed) + side.substr(in_lanes) +
           k.substr(packed + 2);
  };
  product.a.layout = lay_out(rows);
  product.b.layout = lay_out(columns);
  product.d = "bc" + columns.substr(0, in_lanes) + "a" + columns.substr(in_lanes) + rows.substr(3);
  return product;
}

class Arranger {
 public:
  explicit Arranger(Function& function) : dominators_(function), loops_(dominators_) {
    for (Loop* loop : to_vector(loops_)) {
      simplifyLoop(loop, &dominators_, &loops_, nullptr, nullptr, nullptr, false);
      formLCSSARecursively(*loop, dominators_, &loops_, nullptr);
    }
  }

  void run(ArrayRef<CallInst*> products) {
    wave_size_ = product_of(*products.front()).wave_size;
    for (CallInst* call : products) rewrite(*call);
    cancel_round_trips();
    const auto loops = loops_.getLoopsInPreorder();
    for (const Loop* loop : reverse(loops)) {
      for (PHINode* phi : SmallVector<PHINode*>(make_pointer_range(loop->getHeader()->phis())))
        carry_round(*loop, *phi);
      cancel_round_trips();
    }
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused_);
    for (Value* call : changes_.keys()) whole_.insert(cast<Instruction>(call)->getParent());
    for (BasicBlock* block : whole_) require_all_lanes(*block);
  }

 private:
  struct Rearrangement {
    std::string from, to;
  };

  void rewrite(CallInst& call) {
    whole_.insert(call.getParent());
    if (std::exchange(block_, call.getParent()) != call.getParent()) {
      sources_ = {};
      factors_.clear();
      addresses_.clear();
    }
    const Product given = product_of(call);
    Product wanted = for_tensor_cores(given);
    SmallVector<Value*, 3> operands;
    IRBuilder<> builder(&call);
    for (const unsigned index : {0, 1}) {
      Value* items = call.getArgOperand(index);
      const Factor &from = given.factor(index), &to = wanted.factor(index);
      Value*& known = factors_[{items, (from.number->name + from.layout).str()}];
      if (!known) {
        const std::optional<FactorSource> source = sources_.find(items, *call.getParent());
        known = source ? load_again(*source, items->getType()->getScalarType(), from.layout, to.layout)
                       : move_factor(builder, items, from, to.layout);
        if (from.number->kind == Number::Kind::small) known = from.number->widen(builder, known, builder.getHalfTy());
      }
      operands.push_back(known);
      unused_.emplace_back(items);
    }
    if (given.a.number->kind == Number::Kind::small) wanted.a.number = wanted.b.number = find_number("f16");
    operands.push_back(rearrange(builder, call.getArgOperand(2), {given.d, wanted.d}));
    replace(call, rearrange(builder, call_product(builder, wanted, operands), {wanted.d, given.d}));
  }

  Value* rearrange(IRBuilderBase& builder, Value* words, const Rearrangement& change) {
    auto* type = FixedVectorType::get(words->getType()->getScalarType(), (1U << change.to.size()) / wave_size_);
    if (Constant* same = isa<Constant>(words) ? cast<Constant>(words)->getSplatValue() : nullptr)
      return ConstantVector::getSplat(type->getElementCount(), same);
    const std::string name = (kRearrange + Twine(wave_size_) + "." + change.from + "." + change.to +
                              (type->isFPOrFPVectorTy() ? ".f32" : ".i32"))
                                 .str();
    CallInst* call = call_by_name(builder, name, type, words);
    call->getCalledFunction()->setAttributes(declare(*call->getModule(), Primitive::shuffle)->getAttributes());
    changes_[call] = change;
    return call;
  }

  Value* move_factor(IRBuilderBase& builder, Value* items, const Factor& from, StringRef to) {
    const StringRef packed = bits_in_word(*from.number);
    Type* words = FixedVectorType::get(builder.getInt32Ty(), items->getType()->getPrimitiveSizeInBits() / 32);
    Value* moved = rearrange(builder, builder.CreateBitCast(items, words),
                             {bits_not_in(from.layout, packed), bits_not_in(to, packed)});
    return builder.CreateBitCast(
        moved, FixedVectorType::get(items->getType()->getScalarType(), (1U << to.size()) / wave_size_));
  }

  // Factors in memory.

  Value* load_again(const FactorSource& source, Type* item, StringRef from, StringRef to) {
    IRBuilder<> builder(source.point);
    const unsigned count = (1U << to.size()) / wave_size_, bits = item->getScalarSizeInBits();
    const unsigned together = 8 * source.stride == bits ? 32 / bits : 1;
    Type* piece = builder.getIntNTy(together * bits);
    Value* pieces = PoisonValue::get(FixedVectorType::get(piece, count / together));
    for (const uint64_t number : seq(count / together)) {
      const unsigned place = move_bits(number * together * wave_size_, to, from);
      Value* address = address_in_other_lane(source, from, to.take_front(Log2_32(wave_size_)), place % wave_size_);
      address = builder.CreatePtrAdd(address, builder.getInt64(source.offset + place / wave_size_ * source.stride));
      const Align alignment = commonAlignment(source.alignment, together * source.stride);
      pieces = builder.CreateInsertElement(pieces, builder.CreateAlignedLoad(piece, address, alignment), number);
    }
    return builder.CreateBitCast(pieces, FixedVectorType::get(item, count));
  }

  /// That of the item whose place in `from` is made of `fixed` and of the bits that `lanes` gives to this lane.
  Value* address_in_other_lane(const FactorSource& source, StringRef from, StringRef lanes, unsigned fixed) {
    Value*& known = addresses_[{source.base, (from + lanes + Twine(fixed) + "." + Twine(source.stride)).str()}];
    const auto* earlier = dyn_cast_or_null<Instruction>(known);
    if (earlier && dominators_.dominates(earlier, source.point)) return known;
    Instruction* point = source.point;
    for (const Loop* loop = loops_.getLoopFor(point->getParent());
         loop && loop->isLoopInvariant(source.base) && runs_in_each_round(*point, *loop); loop = loop->getParentLoop())
      point = loop->getLoopPreheader()->getTerminator();
    whole_.insert(point->getParent());

    IRBuilder<> builder(point);
    const bool is_warp = wave_size_ == 1U << kWarpBits;
    Value* lane = is_warp ? builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {})
                          : call_primitive(builder, Primitive::lane);
    Value* place = builder.CreateOr(move_bits(builder, lane, lanes, from), fixed);
    Value* holder = builder.CreateAnd(place, wave_size_ - 1);
    Value* own = builder.CreatePtrToInt(source.base, builder.getIntNTy(points_to_shared(source.base) ? 32 : 64));
    Value* other = is_warp ? read_thread(builder, own, holder) : read_lane(builder, own, holder);
    Value* item = builder.CreateZExt(builder.CreateLShr(place, Log2_32(wave_size_)), own->getType());
    other = builder.CreateAdd(
        other, builder.CreateMul(item, builder.CreateTrunc(builder.getInt64(source.stride), own->getType())));
    return known = builder.CreatePtrAdd(source.base,
                                        builder.CreateSExt(builder.CreateSub(other, own), builder.getInt64Ty()));
  }

  // Sums.

  /// If all lanes come to the instruction, they then also enter the loop together, and leave it together.
  bool runs_in_each_round(const Instruction& instruction, const Loop& loop) const {
    const BasicBlock* block = instruction.getParent();
    return loop.isLoopSimplifyForm() && loop.contains(block) && loop.getExitingBlock() && loop.getExitBlock() &&
           dominators_.dominates(block, loop.getExitingBlock()) && dominators_.dominates(block, loop.getLoopLatch());
  }

  bool undoes(Value* second, Value* first) const {
    const auto *a = changes_.find(first), *b = changes_.find(second);
    return a != changes_.end() && b != changes_.end() && a->second.from == b->second.to &&
           a->second.to == b->second.from;
  }

  void drop(Value* call, Value* result) {
    changes_.erase(call);
    replace(*cast<Instruction>(call), result);
  }

  static Value* input_of(Value* call) { return cast<CallInst>(call)->getArgOperand(0); }

  void cancel_round_trips() {
    for (Value* call : SmallVector<Value*>(changes_.keys())) {
      if (undoes(call, input_of(call))) drop(call, input_of(input_of(call)));
    }
    for (Value* call : SmallVector<Value*>(changes_.keys())) {
      if (call->use_empty()) drop(call, PoisonValue::get(call->getType()));
    }
  }

  void carry_round(const Loop& loop, PHINode& phi) {
    if (!phi.hasOneUse() || !runs_in_each_round(*phi.user_back(), loop)) return;
    Value* entering = phi.user_back();
    Value* leaving = phi.getIncomingValueForBlock(loop.getLoopLatch());
    if (!undoes(entering, leaving)) return;
    IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
    Value* first = rearrange(builder, phi.getIncomingValueForBlock(loop.getLoopPreheader()), changes_.lookup(entering));
    phi.setIncomingValueForBlock(loop.getLoopPreheader(), first);
    phi.setIncomingValueForBlock(loop.getLoopLatch(), input_of(leaving));
    drop(entering, &phi);
    for (PHINode* result : SmallVector<PHINode*>(make_pointer_range(loop.getExitBlock()->phis()))) {
      if (result->getIncomingValue(0) != leaving) continue;
      builder.SetInsertPoint(result->getParent()->getFirstInsertionPt());
      replace(*result, rearrange(builder, input_of(leaving), changes_.lookup(leaving)));
    }
  }

  void require_all_lanes(BasicBlock& block) const {
    IRBuilder<> builder(&block, block.getFirstNonPHIOrDbgOrAlloca());
    Value* present = wave_size_ == 1U << kWarpBits ? builder.CreateIntrinsic(Intrinsic::nvvm_activemask, {})
                                                   : call_primitive(builder, Primitive::ballot, builder.getTrue());
    Value* partial = builder.CreateIsNotNull(builder.CreateNot(present));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(partial, builder.GetInsertPoint(), true));
    builder.CreateIntrinsic(Intrinsic::trap, {});
  }

  DominatorTree dominators_;
  LoopInfo loops_;
  unsigned wave_size_ = 0;
  MapVector<Value*, Rearrangement> changes_;
  SmallSetVector<BasicBlock*, 8> whole_;
  SmallVector<WeakTrackingVH> unused_;
  // In the block that is being rewritten.
  BasicBlock* block_ = nullptr;
  FactorSources sources_;
  std::map<std::pair<Value*, std::string>, Value*> factors_, addresses_;
};

}  // namespace

void spare_tensor_cores(Module& module) {
  for (Function* function : SmallVector<Function*>(make_pointer_range(module))) {
    for (CallInst* call : products_in(*function)) {
      const Product product = product_of(*call);
      const bool suits = product.a.number->bits <= 16 && product.a.number->kind != Number::Kind::scaled &&
                         !product.is_sparse() && bits_in(kBlockBits, product.d).empty();
      suits ? lengthen(*call) : multiply_by_shuffles(*call);
    }
  }
}

void arrange_for_tensor_cores(Module& module) {
  for (Function& function : module) {
    if (products_in(function).empty()) continue;
    hoist_allocas(function);
    Arranger arranger(function);
    arranger.run(products_in(function));
  }
}

}  // namespace rukh::compiler
