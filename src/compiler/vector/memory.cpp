// The vector forms of loads, stores and atomic updates.
//
// The address's shape picks the form: one scalar access, one plain vector access, a wide access with shuffles for small
// strides, or an access for each lane. A guarded address tests its flag, and a partial mask is tested for being full
// where a masked instruction is slow or missing. No form touches global memory for an inactive lane. Shared and private
// memory belong to the running strand alone, so there a partial store may read, blend and write back.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/vector/values.hpp"

namespace rukh::compiler {
namespace {

/// Up to this stride, in elements, loading everything and shuffling beats loading each lane's element.
constexpr int64_t kMostShuffledStride = 4;

/// Each lane's address is base + index * scale. Without a base, `index` is the addresses.
struct Addresses {
  Value* base;
  Value* index;
  uint64_t scale;
};

bool is_interleaved(const Value* pointer) {
  const auto* variable = dyn_cast<AllocaInst>(getUnderlyingObject(pointer, 0));
  return variable && variable->hasMetadata(kInterleaved);
}

bool has_vector_form(const Instruction& access) {
  return !access.isAtomic() && all_of(leaves_of(getLoadStoreType(&access), access.getDataLayout()),
                                      [](const Leaf& leaf) { return is_packed_element(leaf.type); });
}

/// An access through a split pointer is made by one part of the strand after another. So is a gather where a small
/// block may leave whole parts empty.
Leaves in_parts(StrandValues& values, const Value* pointer, function_ref<Leaves()> access) {
  StrandBuilder& builder = values.builder();
  const Shape shape = values.shape(pointer);
  const bool gathers = shape.is_varying() && !builder.layout().in_rows && builder.layout().parts() == 2;
  return shape.split || gathers ? builder.for_each_active_part(access) : access();
}

class StrandAccess {
 public:
  StrandAccess(StrandValues& values, Instruction& instruction, Value* pointer, Type* type, Align alignment)
      : values_(values),
        builder_(values.builder()),
        instruction_(instruction),
        pointer_(pointer),
        shape_(values.shape(pointer)),
        leaves_(leaves_of(type, builder_.data_layout())),
        alignment_(alignment),
        owned_(points_to_shared(pointer) || is_interleaved(pointer)) {}

  Leaves load() {
    const auto gathered = [&] { return gather(addresses()); };
    if (shape_.is_varying()) return gathered();
    if (shape_.stride == 0)
      return builder_.choose(flag(), [&] { return each_leaf(&StrandAccess::broadcast); }, gathered);
    if (is_consecutive()) {
      const bool masked = !owned_ && has_masked_instructions();
      return builder_.choose(
          owned_ || masked ? flag() : flag_and_full(), [&] { return each_leaf(&StrandAccess::load_consecutive); },
          gathered);
    }
    return builder_.choose(
        flag_and_full(),
        [&] {
          become_full();
          return is_shuffled() ? load_shuffled() : gather(linear_addresses());
        },
        gathered);
  }

  void store(const Leaves& data) {
    const auto scattered = [&] { return scatter(addresses(), data); };
    const auto consecutive = [&] { return store_consecutive(data); };
    if (shape_.is_varying()) {
      scattered();
    } else if (shape_.stride == 0) {
      builder_.choose(flag(), [&] { return store_last(data); }, scattered);
    } else if (is_consecutive() && owned_) {
      builder_.choose(flag(), consecutive, scattered);
    } else {
      const auto full = [&] {
        become_full();
        if (is_consecutive()) return consecutive();
        return is_shuffled() && is_dense() ? store_shuffled(data) : scatter(linear_addresses(), data);
      };
      const auto partial = [&] {
        return is_consecutive() && has_masked_instructions() ? builder_.choose(flag(), consecutive, scattered)
                                                             : scattered();
      };
      builder_.choose(flag_and_full(), full, partial);
    }
  }

  /// Keeps the uniform part of the address scalar, and the rest in 32 bits where it is known to fit.
  Addresses addresses() {
    const DataLayout& layout = builder_.data_layout();
    SmallMapVector<Value*, APInt, 4> terms;
    APInt constant(64, 0);
    Value* root = pointer_;
    while (!values_.shape(root).is_uniform()) {
      auto* step = dyn_cast<GetElementPtrInst>(root);
      if (!step || !step->collectOffset(layout, 64, terms, constant)) return {nullptr, values_.lanes(pointer_), 1};
      root = step->getPointerOperand();
    }
    const auto term = [&](Value* index, Type* type, const APInt& factor) {
      return builder_.CreateMul(builder_.CreateSExtOrTrunc(index, type),
                                ConstantInt::get(type, factor.trunc(type->getScalarSizeInBits())));
    };
    Value* base = builder_.CreatePtrAdd(values_.base(root), builder_.getInt(constant));
    uint64_t factors = 8;
    for (auto& [index, factor] : terms) factors |= factor.getZExtValue();
    const unsigned shift = countr_zero(factors);

    // A whole variable in shared or private memory is small, though one term of an offset into it need not be.
    const bool small = owned_ && isa<GlobalVariable, AllocaInst>(root) && constant.isSignedIntN(24);
    if (!small) {
      for (auto& [index, factor] : terms) {
        if (values_.shape(index).is_uniform())
          base = builder_.CreatePtrAdd(base, term(values_.base(index), builder_.getInt64Ty(), factor));
      }
      terms.remove_if([&](const auto& entry) { return values_.shape(entry.first).is_uniform(); });
    }
    Type* type = builder_.wide(builder_.getIntNTy(small ? 32 : 64));
    Value* sum = nullptr;
    for (auto& [index, factor] : terms) {
      Value* lanes = builder_.CreateSExtOrTrunc(narrowed(index), type);
      if (factor.ashr(shift) != 1) lanes = term(lanes, type, factor.ashr(shift));
      sum = sum ? builder_.CreateAdd(sum, lanes) : lanes;
    }
    if (auto* extension = dyn_cast<SExtInst>(sum); extension && extension->getSrcTy()->getScalarSizeInBits() == 32) {
      sum = extension->getOperand(0);
    }
    return {base, sum, uint64_t{1} << shift};
  }

  /// `index` is one lane's, or all lanes'.
  Value* address_at(const Addresses& where, Value* index, uint64_t offset = 0) {
    if (!where.base) return at(index, offset);
    return builder_.CreateGEP(ArrayType::get(builder_.getInt8Ty(), where.scale), at(where.base, offset), index);
  }

 private:
  int64_t size_of(const Leaf& leaf) const { return builder_.data_layout().getTypeAllocSize(leaf.type); }
  Align alignment_of(const Leaf& leaf) const {
    return commonAlignment(commonAlignment(alignment_, leaf.offset), size_of(leaf));
  }
  Value* at(Value* pointer, uint64_t offset) {
    return offset == 0 ? pointer : builder_.CreatePtrAdd(pointer, builder_.getInt64(offset));
  }
  /// The lanes of an index, before its extension to 64 bits if that is, or equals, a sign extension from 32.
  Value* narrowed(Value* index) {
    if (!isa<SExtInst, ZExtInst>(index)) return values_.lanes(index);
    auto* extension = cast<CastInst>(index);
    const unsigned bits = extension->getSrcTy()->getScalarSizeInBits();
    if (bits > 32 || (bits == 32 && isa<ZExtInst>(extension) && !extension->hasNonNeg())) return values_.lanes(index);
    return builder_.CreateCast(extension->getOpcode(), values_.lanes(extension->getOperand(0)),
                               builder_.wide(builder_.getInt32Ty()));
  }

  Value* flag() const { return values_.flag(pointer_); }
  Value* flag_and_full() { return builder_.both(flag(), builder_.all(builder_.mask())); }
  void become_full() { builder_.set_mask(Constant::getAllOnesValue(builder_.mask()->getType())); }

  bool is_consecutive() const {
    const auto fits = [&](const Leaf& leaf) { return size_of(leaf) == std::abs(shape_.stride); };
    return all_of(leaves_, fits) && (leaves_.size() == 1 || isa<LoadInst>(instruction_));
  }

  /// The elements are all alike, and the lanes' are a few elements apart.
  bool is_shuffled() const {
    const int64_t size = size_of(leaves_.front());
    const auto alike = [&](const Leaf& leaf) { return leaf.type == leaves_.front().type && leaf.offset % size == 0; };
    return shape_.stride > 0 && shape_.stride % size == 0 && shape_.stride / size <= kMostShuffledStride &&
           all_of(leaves_, alike);
  }
  bool is_dense() const {
    const int64_t size = size_of(leaves_.front());
    return shape_.stride == std::ssize(leaves_) * size &&
           static_cast<int64_t>(leaves_.back().offset) + size == shape_.stride;
  }

  bool has_masked_instructions() const { return (builder_.machine().masked_sizes & size_of(leaves_.front())) != 0; }

  Leaves each_leaf(Value* (StrandAccess::*form)(const Leaf&)) {
    return map_to_vector<2>(leaves_, [&](const Leaf& leaf) { return (this->*form)(leaf); });
  }

  Value* broadcast(const Leaf& leaf) {
    return builder_.splat(
        builder_.CreateAlignedLoad(leaf.type, at(values_.base(pointer_), leaf.offset), alignment_of(leaf)));
  }

  Value* lowest_address(const Leaf& leaf) {
    return at(values_.base(pointer_), leaf.offset + std::min<int64_t>(0, shape_.stride * (builder_.width() - 1)));
  }
  Value* in_address_order(Value* vector) { return shape_.stride < 0 ? builder_.CreateVectorReverse(vector) : vector; }

  Value* load_consecutive(const Leaf& leaf) {
    Type* type = builder_.wide(leaf.type);
    if (builder_.is_full() || owned_ || !has_masked_instructions()) {
      return in_address_order(builder_.CreateAlignedLoad(type, lowest_address(leaf), alignment_of(leaf)));
    }
    return in_address_order(
        builder_.CreateMaskedLoad(type, lowest_address(leaf), alignment_of(leaf), in_address_order(builder_.mask())));
  }

  Leaves store_consecutive(const Leaves& data) {
    const Leaf& leaf = leaves_.front();
    if (builder_.is_full() || owned_) {
      Value* merged = builder_.is_full() ? data.front() : builder_.blend(data.front(), load_consecutive(leaf));
      builder_.CreateAlignedStore(in_address_order(merged), lowest_address(leaf), alignment_of(leaf));
    } else {
      builder_.CreateMaskedStore(in_address_order(data.front()), lowest_address(leaf), alignment_of(leaf),
                                 in_address_order(builder_.mask()));
    }
    return {};
  }

  Leaves load_shuffled() {
    const Leaf& first = leaves_.front();
    const unsigned step = shape_.stride / size_of(first);
    const unsigned count = step * (builder_.width() - 1) + leaves_.back().offset / size_of(first) + 1;
    Value* everything = builder_.CreateAlignedLoad(FixedVectorType::get(first.type, count), values_.base(pointer_),
                                                   alignment_of(first));
    return map_to_vector<2>(leaves_, [&](const Leaf& leaf) {
      return builder_.CreateShuffleVector(everything,
                                          createStrideMask(leaf.offset / size_of(first), step, builder_.width()));
    });
  }

  Leaves store_shuffled(const Leaves& data) {
    Value* everything = builder_.CreateShuffleVector(concatenateVectors(builder_, data),
                                                     createInterleaveMask(builder_.width(), data.size()));
    builder_.CreateAlignedStore(everything, values_.base(pointer_), alignment_of(leaves_.front()));
    return {};
  }

  /// Of lanes that store to one address, the highest wins, as it would if they ran in turn.
  Leaves store_last(const Leaves& data) {
    Value* lane = builder_.last_active_lane();
    for (auto [leaf, vector] : zip(leaves_, data)) {
      builder_.CreateAlignedStore(builder_.CreateExtractElement(vector, lane), at(values_.base(pointer_), leaf.offset),
                                  alignment_of(leaf));
    }
    return {};
  }

  Addresses linear_addresses() {
    return {values_.base(pointer_), builder_.steps(builder_.getInt64Ty(), shape_.stride), 1};
  }

  Leaves gather(const Addresses& where) {
    remark(values_, instruction_, "this load is a gather");
    const Machine& machine = builder_.machine();
    const auto usable = [&](const Leaf& leaf) { return (machine.gathered_sizes & size_of(leaf)) != 0; };
    // Even a slow instruction takes a mask and is short.
    if (all_of(leaves_, usable) && (machine.fast_gathers || !builder_.is_full() || builder_.on_unusual_path())) {
      return map_to_vector<2>(leaves_, [&](const Leaf& leaf) -> Value* {
        return builder_.CreateMaskedGather(builder_.wide(leaf.type), address_at(where, where.index, leaf.offset),
                                           alignment_of(leaf), builder_.mask());
      });
    }
    return builder_.for_each_lane(
        {where.index},
        [&](ArrayRef<Value*> index) {
          return map_to_vector<2>(leaves_, [&](const Leaf& leaf) -> Value* {
            return builder_.CreateAlignedLoad(leaf.type, address_at(where, index.front(), leaf.offset),
                                              alignment_of(leaf));
          });
        },
        leaves_.size() <= 4);
  }

  Leaves scatter(const Addresses& where, Leaves data) {
    remark(values_, instruction_, "this store is a scatter");
    data.push_back(where.index);
    return builder_.for_each_lane(
        data,
        [&](ArrayRef<Value*> scalars) {
          for (auto [leaf, scalar] : zip(leaves_, scalars)) {
            builder_.CreateAlignedStore(scalar, address_at(where, scalars.back(), leaf.offset), alignment_of(leaf));
          }
          return Leaves{};
        },
        leaves_.size() <= 4);
  }

  StrandValues& values_;
  StrandBuilder& builder_;
  Instruction& instruction_;
  Value* pointer_;
  Shape shape_;
  SmallVector<Leaf, 2> leaves_;
  Align alignment_;
  bool owned_;
};

/// The value that an atomic operation leaves memory unchanged with, for those that can be combined first.
Constant* identity_of(AtomicRMWInst::BinOp operation, Type* type) {
  const unsigned bits = type->getScalarSizeInBits();
  switch (operation) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Or:
    case AtomicRMWInst::Xor:
    case AtomicRMWInst::UMax: return Constant::getNullValue(type);
    case AtomicRMWInst::And:
    case AtomicRMWInst::UMin: return Constant::getAllOnesValue(type);
    case AtomicRMWInst::Max: return ConstantInt::get(type, APInt::getSignedMinValue(bits));
    case AtomicRMWInst::Min: return ConstantInt::get(type, APInt::getSignedMaxValue(bits));
    default: return nullptr;
  }
}

/// Many lanes update one address: a scan over the lanes, and one atomic instruction.
Value* combine_updates(StrandValues& values, AtomicRMWInst& update, Constant* identity) {
  StrandBuilder& builder = values.builder();
  const unsigned width = builder.width();
  const auto shifted = [&](Value* vector, unsigned distance) {
    return builder.CreateShuffleVector(identity, vector, createSequentialMask(width - distance, width, 0));
  };
  Value* scan = builder.blend(values.lanes(update.getValOperand()), identity);
  for (unsigned distance = 1; distance < width; distance *= 2) {
    scan = buildAtomicRMWValue(update.getOperation(), builder, scan, shifted(scan, distance));
  }
  Value* total = builder.CreateExtractElement(scan, width - 1);
  Value* old = builder.CreateAtomicRMW(update.getOperation(), values.base(update.getPointerOperand()), total,
                                       update.getAlign(), update.getOrdering(), update.getSyncScopeID());
  return buildAtomicRMWValue(update.getOperation(), builder, builder.splat(old), shifted(scan, 1));
}

}  // namespace

Leaves widen_load(StrandValues& values, LoadInst& load) {
  if (load.getType()->isEmptyTy()) return {};
  if (has_vector_form(load)) {
    return in_parts(values, load.getPointerOperand(), [&] {
      return StrandAccess(values, load, load.getPointerOperand(), load.getType(), load.getAlign()).load();
    });
  }
  remark(values, load, "this load is a loop over lanes");
  return repeat_for_lanes(values, load);
}

void widen_store(StrandValues& values, StoreInst& store) {
  Value* data = store.getValueOperand();
  if (data->getType()->isEmptyTy()) return;
  if (has_vector_form(store)) {
    in_parts(values, store.getPointerOperand(), [&] {
      StrandAccess(values, store, store.getPointerOperand(), data->getType(), store.getAlign())
          .store(values.leaves(data));
      return Leaves{};
    });
    return;
  }
  remark(values, store, "this store is a loop over lanes");
  repeat_for_lanes(values, store);
}

Leaves widen_atomic_update(StrandValues& values, AtomicRMWInst& update) {
  StrandBuilder& builder = values.builder();
  Value* pointer = update.getPointerOperand();
  if (values.shape(pointer).split)
    return in_parts(values, pointer, [&] { return widen_atomic_update(values, update); });
  if (values.shape(pointer).is_uniform() && update.getType()->isIntegerTy()) {
    Constant* identity = identity_of(update.getOperation(), builder.wide(update.getType()));
    if (identity) return {combine_updates(values, update, identity)};
  }
  remark(values, update, "this atomic operation is a loop over lanes");
  const bool unlocked = update.getSyncScopeID() == SyncScope::SingleThread;
  if (values.shape(pointer).is_uniform() || update.getType()->isVectorTy()) return repeat_for_lanes(values, update);

  StrandAccess access(values, update, pointer, update.getType(), update.getAlign());
  const Addresses where = access.addresses();
  Value* operand = update.getValOperand();
  operand = values.shape(operand).is_uniform() ? values.base(operand) : values.lanes(operand);
  return builder.for_each_lane(
      {where.index, operand},
      [&](ArrayRef<Value*> x) {
        Value* found = builder.CreateAtomicRMW(update.getOperation(), access.address_at(where, x[0]), x[1],
                                               update.getAlign(), update.getOrdering(), update.getSyncScopeID());
        return update.use_empty() ? Leaves{} : Leaves{found};
      },
      unlocked);
}

}  // namespace rukh::compiler
