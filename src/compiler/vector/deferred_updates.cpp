// The vector forms of the atomic sums that the back end has marked as deferred. It keeps memory for them, which the
// primitives in this file lead to, and adds that to the program's own memory later.
//
// Integers for one address are added to a tally of 64 bytes, and floats for one address are appended to a log.
// Scattered updates go to a window, if their addresses lie in it: integers to its cells, with plain additions, and
// floats to its bins. The others go straight to memory, and the back end is told of them.

#include <llvm/Analysis/VectorUtils.h>

#include "compiler/vector/values.hpp"

namespace rukh::compiler {
namespace {

constexpr unsigned kTallyBits = 512;

Value* addends(StrandValues& values, AtomicRMWInst& update) {
  Value* operand = update.getValOperand();
  operand = values.shape(operand).is_uniform() ? values.base(operand) : values.lanes(operand);
  return update.getOperation() == AtomicRMWInst::Sub ? values.builder().CreateNeg(operand) : operand;
}

Value* join_addends(IRBuilderBase& builder, const AtomicRMWInst& update, Value* a, Value* b) {
  return update.getOperation() == AtomicRMWInst::Xor ? builder.CreateXor(a, b) : builder.CreateAdd(a, b);
}

void add_at(IRBuilderBase& builder, const AtomicRMWInst& update, Value* address, Value* addend) {
  Value* old = builder.CreateAlignedLoad(addend->getType(), address, update.getAlign());
  builder.CreateAlignedStore(join_addends(builder, update, old, addend), address, update.getAlign());
}

void add_to_tally(StrandValues& values, AtomicRMWInst& update, Value* address) {
  StrandBuilder& builder = values.builder();
  Value* sums = addends(values, update);
  if (!sums->getType()->isVectorTy()) sums = builder.splat(sums);
  sums = builder.blend(sums, Constant::getNullValue(sums->getType()));
  for (unsigned lanes = builder.width(); lanes * update.getType()->getIntegerBitWidth() > kTallyBits;) {
    lanes /= 2;
    Value* low = builder.CreateShuffleVector(sums, createSequentialMask(0, lanes, 0));
    sums = join_addends(builder, update, low, builder.CreateShuffleVector(sums, createSequentialMask(lanes, lanes, 0)));
  }
  add_at(builder, update, call_primitive(builder, Primitive::defer_to_tally, {deferred_handle(update), address}), sums);
}

void append_to_log(StrandValues& values, AtomicRMWInst& update, Value* address) {
  StrandBuilder& builder = values.builder();
  const auto append = [&](ArrayRef<Value*> floats) {
    Value* count = builder.getInt32(floats.front()->getType()->isVectorTy() ? builder.width() : 1);
    Value* room = call_primitive(builder, Primitive::defer_to_log, {deferred_handle(update), address, count});
    builder.CreateAlignedStore(floats.front(), room, update.getAlign());
    return Leaves{};
  };
  Value* floats = values.lanes(update.getValOperand());
  builder.choose(
      builder.all(builder.mask()), [&] { return append(floats); },
      [&] { return builder.for_each_lane(floats, append); }, true);
}

/// Updates at base + index * scale.
class ScatteredSums {
 public:
  ScatteredSums(StrandValues& values, AtomicRMWInst& update, Value* base, Value* index, uint64_t scale)
      : builder_(values.builder()),
        update_(update),
        handle_(deferred_handle(update)),
        index_(base ? index : builder_.CreatePtrToInt(index, builder_.wide(builder_.getInt64Ty()))),
        origin_(base ? builder_.CreatePtrToInt(base, builder_.getInt64Ty()) : builder_.getInt64(0)),
        shift_(Log2_64(scale)),
        addends_(addends(values, update)),
        window_(call_primitive(builder_, Primitive::deferred_window, handle_)),
        start_(builder_.CreateSub(window_member(builder_.getInt64Ty(), 0), origin_)) {}

  void write() {
    Value* low = first_index_from(start_);
    Value* high = first_index_from(builder_.CreateAdd(start_, window_member(builder_.getInt64Ty(), 1)));
    Value* outside = builder_.active(builder_.CreateICmpUGE(builder_.CreateSub(index_, builder_.splat(low)),
                                                            builder_.splat(builder_.CreateSub(high, low))));
    if (!update_.isFloatingPointOperation()) {
      builder_.choose(
          builder_.CreateNot(builder_.any(outside)), [&] { return add_to_cells(); }, [&] { return miss(); });
      return;
    }
    // A float must not pass those that wait in its bin.
    with_lanes(builder_.active(builder_.CreateNot(outside)), [&] { return append_to_bins(); });
    with_lanes(outside, [&] { return miss(); });
  }

 private:
  Value* window_member(Type* type, unsigned number) {
    return builder_.CreateLoad(type, builder_.CreateConstGEP1_32(builder_.getInt64Ty(), window_, number));
  }

  Value* offset_at(Value* index) {
    return builder_.CreateShl(builder_.CreateSExt(index, builder_.getInt64Ty()), shift_);
  }

  Value* first_index_from(Value* offset) {
    Type* type = index_->getType()->getScalarType();
    Value* first = builder_.CreateAShr(builder_.CreateAdd(offset, builder_.getInt64((1 << shift_) - 1)), shift_);
    first =
        builder_.CreateBinaryIntrinsic(Intrinsic::smax, first, builder_.getInt64(minIntN(type->getIntegerBitWidth())));
    first =
        builder_.CreateBinaryIntrinsic(Intrinsic::smin, first, builder_.getInt64(maxIntN(type->getIntegerBitWidth())));
    return builder_.CreateTrunc(first, type);
  }

  void with_lanes(Value* lanes, function_ref<Leaves()> body) {
    const auto masked = [&] {
      builder_.set_mask(lanes);
      return body();
    };
    Value* mask = builder_.mask();
    builder_.choose(builder_.any(lanes), masked, [] { return Leaves{}; }, true);
    builder_.set_mask(mask);
  }

  Leaves for_each_update(function_ref<void(Value* offset, Value* addend)> body, bool small = false) {
    const auto one_lane = [&](ArrayRef<Value*> x) {
      body(offset_at(x[0]), x[1]);
      return Leaves{};
    };
    return builder_.for_each_lane({index_, addends_}, one_lane, small);
  }

  Leaves add_to_cells() {
    Value* cells = builder_.CreatePtrAdd(window_member(builder_.getPtrTy(), 2), builder_.CreateNeg(start_));
    return for_each_update(
        [&](Value* offset, Value* addend) { add_at(builder_, update_, builder_.CreatePtrAdd(cells, offset), addend); },
        builder_.layout().brevity == Brevity::none);
  }

  Leaves append_to_bins() {
    const auto in_memory = [&](Value* value) {
      if (!value->getType()->isVectorTy()) value = builder_.splat(value);
      AllocaInst* buffer = builder_.new_variable(value->getType());
      builder_.CreateAlignedStore(value, buffer, buffer->getAlign());
      return buffer;
    };
    Type* word = builder_.getInt32Ty();
    Value* offsets = builder_.CreateShl(builder_.CreateTrunc(index_, builder_.wide(word)), shift_);
    offsets = builder_.CreateSub(offsets, builder_.splat(builder_.CreateTrunc(start_, word)));
    call_primitive(builder_, Primitive::defer_to_bins,
                   {handle_, in_memory(offsets), in_memory(addends_),
                    builder_.CreateZExt(builder_.bits(builder_.mask()), builder_.getInt64Ty())});
    return {};
  }

  Leaves miss() {
    const auto operation = update_.getOperation() == AtomicRMWInst::Sub ? AtomicRMWInst::Add : update_.getOperation();
    for_each_update([&](Value* offset, Value* addend) {
      builder_.CreateAtomicRMW(operation,
                               builder_.CreateIntToPtr(builder_.CreateAdd(origin_, offset), builder_.getPtrTy()),
                               addend, update_.getAlign(), AtomicOrdering::Monotonic);
    });
    Value* indices =
        builder_.blend(index_, builder_.splat(builder_.CreateExtractElement(index_, builder_.first_active_lane())));
    const auto address = [&](Intrinsic::ID extreme) {
      return builder_.CreateAdd(origin_, offset_at(builder_.CreateUnaryIntrinsic(extreme, indices)));
    };
    Value* count = builder_.CreateUnaryIntrinsic(Intrinsic::ctpop, builder_.bits(builder_.mask()));
    call_primitive(builder_, Primitive::miss_window,
                   {handle_, address(Intrinsic::vector_reduce_smin), address(Intrinsic::vector_reduce_smax),
                    builder_.CreateZExtOrTrunc(count, builder_.getInt32Ty())});
    return {};
  }

  StrandBuilder& builder_;
  AtomicRMWInst& update_;
  Value* handle_;
  Value* index_;
  Value* origin_;
  unsigned shift_;
  Value* addends_;
  Value* window_;
  Value* start_;  ///< of the window, from the origin
};

}  // namespace

Leaves widen_both_ways(StrandValues& values, AtomicRMWInst& update) {
  const auto without = [&](StringRef mark) {
    update.setMetadata(mark, nullptr);
    return widen_atomic_update(values, update);
  };
  StrandBuilder& builder = values.builder();
  return builder.choose(
      call_primitive(builder, Primitive::may_defer), [&] { return without(kDeferredIfApart); },
      [&] { return without(kDeferred); });
}

void defer_update(StrandValues& values, AtomicRMWInst& update, Value* address) {
  (update.isFloatingPointOperation() ? append_to_log : add_to_tally)(values, update, address);
}

void defer_updates(StrandValues& values, AtomicRMWInst& update, Value* base, Value* index, uint64_t scale) {
  ScatteredSums(values, update, base, index, scale).write();
}

}  // namespace rukh::compiler
