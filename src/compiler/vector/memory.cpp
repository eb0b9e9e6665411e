// The vector forms of loads, stores and atomic updates.
//
// The address's shape picks the form: one scalar access, one plain vector access, a wide access with shuffles for small
// records, or an access for each lane. A guarded address tests its flag, and a partial mask is tested for being full
// where a masked instruction is slow or missing. No form writes global memory for an inactive lane, or reads it outside
// the page of an active one. Shared and private memory belong to the running strand alone, so there a partial store may
// read, blend and write back.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/vector/values.hpp"

namespace rukh::compiler {
namespace {

constexpr int64_t kPageBytes = 4096;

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
  return shape.split || gathers || likely_stride(values, pointer) != 0 ? builder.for_each_active_part(access)
                                                                       : access();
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
        owned_(points_to_shared(pointer) || is_interleaved(pointer)),
        base_(shape_.is_varying() ? nullptr : values.base(pointer)) {}

  Leaves load() {
    const auto gathered = [&] { return gather_any(addresses()); };
    if (is_scattered()) return try_guess([](StrandAccess& access) { return access.load(); }, gathered);
    if (shape_.stride == 0)
      return builder_.choose(flag(), [&] { return each_leaf(&StrandAccess::broadcast); }, gathered);
    if (is_consecutive()) {
      const bool masked = !owned_ && has_masked_instructions();
      return builder_.choose(
          owned_ || masked ? flag() : flag_and_readable(), [&] { return each_leaf(&StrandAccess::load_consecutive); },
          gathered);
    }
    const bool overlap = record_length() * size_of(leaves_.front()) > shape_.stride;
    if (is_shuffled() && leaves_.size() > 1 && !overlap) return load_shuffled(records_to_load());
    if (is_shuffled())
      return builder_.choose(flag_and_readable(), [&] { return load_shuffled(readable(base_)); }, gathered);
    return builder_.choose(flag(), [&] { return gather_any(linear_addresses()); }, gathered);
  }

  void store(const Leaves& data) {
    const auto scattered = [&] { return scatter(addresses(), data); };
    const auto consecutive = [&] { return store_consecutive(data); };
    if (is_scattered()) {
      const auto guessed = [&](StrandAccess& access) {
        access.store(data);
        return Leaves{};
      };
      try_guess(guessed, scattered);
    } else if (shape_.stride == 0) {
      builder_.choose(flag(), [&] { return store_last(data); }, scattered);
    } else if (is_consecutive() && owned_) {
      builder_.choose(flag(), consecutive, scattered);
    } else if (!is_consecutive() && is_shuffled() && is_dense()) {
      store_records(data);
    } else {
      const auto full = [&] {
        become_full();
        return is_consecutive() ? consecutive() : scatter(linear_addresses(), data);
      };
      const auto any_lanes = [&] {
        return is_consecutive() && has_masked_instructions() && !is_brief()
                   ? builder_.choose(flag(), consecutive, scattered)
                   : scattered();
      };
      const auto in_buffer = [&] {
        AllocaInst* buffer = builder_.new_variable(data.front()->getType());
        builder_.CreateAlignedStore(data.front(), buffer, buffer->getAlign());
        return buffer;
      };
      const auto partial = [&] {
        return is_consecutive() && !has_masked_instructions() && ends_rows() ? store_run(in_buffer, any_lanes)
                                                                             : any_lanes();
      };
      builder_.choose(flag_and_full(), full, partial);
    }
  }

  /// Keeps the uniform part of the address scalar, and the rest in 32 bits where it is known to fit.
  Addresses addresses() {
    if (!shape_.is_varying() && !shape_.guarded) return linear_addresses();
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
      separate_uniform_terms(terms);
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
  /// Takes the uniform terms out of sums that cannot wrap round. What is left is often the same in each round of a
  /// loop, or for several accesses, so that its lanes are taken out of their vector only once.
  void separate_uniform_terms(SmallMapVector<Value*, APInt, 4>& terms) {
    SmallMapVector<Value*, APInt, 4> separate;
    const auto add = [&](Value* term, const APInt& factor) {
      separate.try_emplace(term, 64, 0).first->second += factor;
    };
    const auto is_uniform = [&](const Value* term) { return values_.shape(term).is_uniform(); };
    for (auto [index, factor] : terms) {
      auto* step = dyn_cast<Instruction>(index);
      const bool extends = step && (isa<SExtInst>(step) || (isa<ZExtInst>(step) && step->hasNonNeg()));
      for (Value* rest = extends ? step->getOperand(0) : index;;) {
        Value* a = nullptr;
        Value* b = nullptr;
        if (!values_.shape(rest).is_varying() ||
            !PatternMatch::match(rest,
                                 PatternMatch::m_NSWAddLike(PatternMatch::m_Value(a), PatternMatch::m_Value(b))) ||
            !(is_uniform(a) || is_uniform(b)))
          break;
        add(is_uniform(a) ? a : b, factor);
        index = rest = is_uniform(a) ? b : a;
      }
      add(index, factor);
    }
    terms = std::move(separate);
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

  std::optional<Guess> test_consecutive() {
    const Addresses where = addresses();
    const int64_t size = size_of(leaves_.front());
    if (size % where.scale != 0) return std::nullopt;
    const Guess index = test_stride(builder_, where.index, size / static_cast<int64_t>(where.scale));
    return Guess{address_at(where, index.base), index.flag, size};
  }

  /// Takes `guessed` if the address turns out to be consecutive after all.
  Leaves try_guess(function_ref<Leaves(StrandAccess&)> guessed, function_ref<Leaves()> otherwise) {
    if (is_brief()) return otherwise();
    const std::optional<Guess> guess =
        likely_stride(values_, pointer_) == size_of(leaves_.front()) && leaves_.size() == 1
            ? test_consecutive()
            : guess_unit_strides(values_, pointer_);
    if (!guess) return otherwise();
    StrandAccess access = *this;
    access.shape_ = Shape::linear(guess->stride, 0);
    access.base_ = guess->base;
    if (!access.is_consecutive() && !(access.is_shuffled() && access.is_dense())) return otherwise();
    return builder_.choose(guess->flag, [&] { return guessed(access); }, otherwise, true);
  }

  Value* flag() const { return shape_.guarded ? values_.flag(pointer_) : builder_.getTrue(); }
  Value* flag_and_full() { return builder_.both(flag(), builder_.all(builder_.mask())); }
  /// Whether a load may take the elements of all lanes, because all are active or all lie in one page.
  Value* flag_and_readable() {
    if (builder_.is_full()) return flag();
    const int64_t span = shape_.stride * (builder_.width() - 1);
    const int64_t bytes = std::abs(span) + leaves_.back().offset + size_of(leaves_.back());
    Value* first = builder_.CreatePtrToInt(at(base_, std::min<int64_t>(span, 0)), builder_.getInt64Ty());
    Value* inside =
        builder_.CreateICmpSLE(builder_.CreateAnd(first, kPageBytes - 1), builder_.getInt64(kPageBytes - bytes));
    return builder_.both(flag(), bytes <= 64 ? inside : builder_.CreateOr(inside, builder_.all(builder_.mask())));
  }
  /// The address for such a load. LLVM must take it for one into the page, as the load may be longer than its object.
  Value* readable(Value* address) {
    if (builder_.is_full() || owned_) return address;
    Value* number = builder_.CreatePtrToInt(address, builder_.getInt64Ty());
    Value* page = builder_.CreateIntToPtr(builder_.CreateAnd(number, -kPageBytes), address->getType());
    return builder_.CreatePtrAdd(page, builder_.CreateAnd(number, kPageBytes - 1));
  }
  void become_full() { builder_.set_mask(Constant::getAllOnesValue(builder_.mask()->getType())); }

  bool is_brief() const { return builder_.layout().brevity != Brevity::none; }

  /// Brief code also leaves to a call what would take a test, or many shuffles for one field.
  bool is_scattered() const {
    if (shape_.is_varying() || !is_brief()) return shape_.is_varying();
    const bool terse = builder_.layout().brevity == Brevity::no_guards;
    if (terse && shape_.guarded) return true;
    if (shape_.stride == 0) return false;
    if (!is_consecutive()) return terse || !is_shuffled() || (leaves_.size() == 1 && !is_dense());
    return terse && !owned_ && !builder_.is_full() && !(isa<LoadInst>(instruction_) && has_masked_instructions());
  }

  bool is_consecutive() const {
    const auto fits = [&](const Leaf& leaf) { return size_of(leaf) == std::abs(shape_.stride); };
    return all_of(leaves_, fits) && (leaves_.size() == 1 || isa<LoadInst>(instruction_));
  }

  /// The elements are all alike, and the lanes' are a few elements apart.
  bool is_shuffled() const {
    const int64_t size = size_of(leaves_.front());
    return shape_.stride > 0 && shape_.stride % size == 0 && has_alike_leaves() &&
           shape_.stride / size <= (is_dense() && !is_brief() ? kLongestRecord : kMostFields);
  }
  bool has_alike_leaves() const {
    const Leaf& first = leaves_.front();
    return all_of(leaves_,
                  [&](const Leaf& leaf) { return leaf.type == first.type && leaf.offset % size_of(first) == 0; });
  }
  /// A load for each lane is long, so it is only written where it will be the usual way.
  bool is_small_record() const {
    return leaves_.size() > 1 && has_alike_leaves() &&
           record_length() * size_of(leaves_.front()) <= kMostGatheredBytes && builder_.layout().in_rows &&
           !builder_.on_unusual_path() && !is_brief();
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
    return builder_.splat(builder_.CreateAlignedLoad(leaf.type, at(base_, leaf.offset), alignment_of(leaf)));
  }

  Value* lowest_address(const Leaf& leaf) {
    return at(base_, leaf.offset + std::min<int64_t>(0, shape_.stride * (builder_.width() - 1)));
  }
  Value* in_address_order(Value* vector) { return shape_.stride < 0 ? builder_.CreateVectorReverse(vector) : vector; }

  Value* load_consecutive(const Leaf& leaf) {
    Type* type = builder_.wide(leaf.type);
    if (builder_.is_full() || owned_ || !has_masked_instructions()) {
      return in_address_order(builder_.CreateAlignedLoad(type, readable(lowest_address(leaf)), alignment_of(leaf)));
    }
    return in_address_order(
        builder_.CreateMaskedLoad(type, lowest_address(leaf), alignment_of(leaf), in_address_order(builder_.mask())));
  }

  /// Between two strands the scheduler stores their place. Intel's processors then no longer fetch the lines of a
  /// stream of stores ahead, unless they are asked to.
  void fetch_lines(Value* address) {
    if (owned_ || !builder_.layout().whole_rows || !builder_.is_full() || is_brief()) return;
    for (int64_t offset = 0; offset < std::abs(shape_.stride) * builder_.width(); offset += 64) {
      builder_.CreateIntrinsic(Intrinsic::prefetch, {builder_.getPtrTy()},
                               {at(address, offset), builder_.getInt32(0), builder_.getInt32(3), builder_.getInt32(1)});
    }
  }

  Leaves store_consecutive(const Leaves& data) {
    const Leaf& leaf = leaves_.front();
    fetch_lines(lowest_address(leaf));
    if (builder_.is_full() || owned_) {
      Value* merged = builder_.is_full() ? data.front() : builder_.blend(data.front(), load_consecutive(leaf));
      builder_.CreateAlignedStore(in_address_order(merged), lowest_address(leaf), alignment_of(leaf));
    } else {
      builder_.CreateMaskedStore(in_address_order(data.front()), lowest_address(leaf), alignment_of(leaf),
                                 in_address_order(builder_.mask()));
    }
    return {};
  }

  /// Whether the mask is likely to be that of a row's first or last strand, whose active lanes follow each other.
  bool ends_rows() const {
    return builder_.layout().tests_row_end && !builder_.is_full() && !is_brief() && shape_.stride > 0;
  }

  /// Copies the elements of such a run of lanes in one go, from their places in `buffer`.
  Leaves store_run(function_ref<Value*()> buffer, function_ref<Leaves()> otherwise) {
    Value* bits = builder_.bits(builder_.mask());
    Value* carried = builder_.CreateAdd(bits, builder_.CreateAnd(bits, builder_.CreateNeg(bits)));
    const auto copied = [&] {
      Value* stride = builder_.getInt64(shape_.stride);
      Value* count = builder_.CreateZExt(builder_.CreateUnaryIntrinsic(Intrinsic::ctpop, bits), stride->getType());
      Value* offset = builder_.CreateMul(builder_.first_active_lane(), stride);
      builder_.CreateMemCpy(builder_.CreatePtrAdd(base_, offset), Align(), builder_.CreatePtrAdd(buffer(), offset),
                            Align(), builder_.CreateMul(count, stride));
      return Leaves{};
    };
    return builder_.choose(builder_.both(flag(), builder_.CreateIsNull(builder_.CreateAnd(bits, carried))), copied,
                           otherwise);
  }

  /// In elements, from a record's start to the end of its last leaf.
  unsigned record_length() const { return leaves_.back().offset / size_of(leaves_.front()) + 1; }
  FixedVectorType* records_type() const {
    const unsigned step = shape_.stride / size_of(leaves_.front());
    return FixedVectorType::get(leaves_.front().type, step * (builder_.width() - 1) + record_length());
  }

  /// Copies each active lane's record between its address and its place in `buffer`.
  void copy_records(Value* buffer, bool to_buffer) {
    Type* record = FixedVectorType::get(leaves_.front().type, record_length());
    const Align alignment = alignment_of(leaves_.front());
    const Addresses where = addresses();
    builder_.for_each_lane({where.index, linear_addresses().index}, [&](ArrayRef<Value*> x) {
      Value* places[] = {address_at(where, x[0]), builder_.CreatePtrAdd(buffer, x[1])};
      builder_.CreateAlignedStore(builder_.CreateAlignedLoad(record, places[!to_buffer], alignment), places[to_buffer],
                                  alignment);
      return Leaves{};
    });
  }

  /// Where all the strand's records lie in a row: in their own place, or else in a buffer.
  Value* records_to_load() {
    const auto copied = [&] {
      Value* buffer = builder_.new_variable(records_type());
      copy_records(buffer, true);
      return Leaves{buffer};
    };
    return builder_.choose(flag_and_readable(), [&] { return Leaves{readable(base_)}; }, copied).front();
  }

  /// The records are `step` elements apart.
  Leaves take_fields(Value* records, unsigned step) {
    return map_to_vector<2>(leaves_, [&](const Leaf& leaf) {
      return builder_.CreateShuffleVector(records,
                                          createStrideMask(leaf.offset / size_of(leaf), step, builder_.width()));
    });
  }

  /// Reads `length` elements, and pads them to `padded`.
  Value* load_elements(Value* address, unsigned length, unsigned padded) {
    const Leaf& leaf = leaves_.front();
    Value* elements = builder_.CreateAlignedLoad(FixedVectorType::get(leaf.type, length), address, alignment_of(leaf));
    return length == padded ? elements
                            : builder_.CreateShuffleVector(elements, createSequentialMask(0, length, padded - length));
  }

  /// Reads nothing past the last lane's last field.
  Leaves load_shuffled(Value* address) {
    const int64_t size = size_of(leaves_.front());
    const unsigned width = builder_.width();
    const unsigned count = records_type()->getNumElements();
    // The code generator picks a lone field best from one load.
    if (leaves_.size() == 1) return take_fields(load_elements(address, count, count), shape_.stride / size);
    Leaves chunks;
    for (unsigned first = 0; first < count; first += width)
      chunks.push_back(load_elements(at(address, first * size), std::min(width, count - first), width));
    return take_fields(join_chunks(builder_, chunks), shape_.stride / size);
  }

  /// Lets each inactive lane read what an active one does, which needs no mask and no branch. In shared memory it may
  /// also read its own element, if that is sure to be near.
  Value* fill_inactive(const Addresses& where) {
    Value* indices = where.index;
    const bool is_near = !shape_.is_varying() && where.scale == 1 && indices == linear_addresses().index &&
                         std::abs(shape_.stride) <= kSharedReach / builder_.width();
    if (is_near && points_to_shared(pointer_)) return indices;
    return builder_.blend(indices,
                          builder_.splat(builder_.CreateExtractElement(indices, builder_.first_active_lane())));
  }

  Leaves gather_any(const Addresses& where) { return is_small_record() ? gather_records(where) : gather(where); }

  Leaves gather_records(const Addresses& where) {
    remark(values_, instruction_, "this load is a gather");
    Value* indices = fill_inactive(where);
    const unsigned length = record_length();
    const unsigned step = PowerOf2Ceil(length);
    const auto records = map_to_vector(seq(builder_.width()), [&](unsigned lane) {
      return load_elements(address_at(where, builder_.CreateExtractElement(indices, lane)), length, step);
    });
    return take_fields(concatenateVectors(builder_, records), step);
  }

  void store_records(const Leaves& data) {
    const Leaves chunks = interleave_fields(builder_, data);
    const auto store_at = [&](Value* address) {
      const Leaf& leaf = leaves_.front();
      for (const auto [index, chunk] : enumerate(chunks))
        builder_.CreateAlignedStore(chunk, at(address, index * builder_.width() * size_of(leaf)), alignment_of(leaf));
      return Leaves{};
    };
    const auto copied = [&] {
      Value* buffer = builder_.new_variable(records_type());
      store_at(buffer);
      const auto each_lane = [&] {
        copy_records(buffer, false);
        return Leaves{};
      };
      return ends_rows() ? store_run([&] { return buffer; }, each_lane) : each_lane();
    };
    builder_.choose(
        flag_and_full(),
        [&] {
          fetch_lines(base_);
          return store_at(base_);
        },
        copied);
  }

  /// Of lanes that store to one address, the highest wins, as it would if they ran in turn.
  Leaves store_last(const Leaves& data) {
    Value* lane = builder_.last_active_lane();
    for (auto [leaf, vector] : zip(leaves_, data)) {
      builder_.CreateAlignedStore(builder_.CreateExtractElement(vector, lane), at(base_, leaf.offset),
                                  alignment_of(leaf));
    }
    return {};
  }

  Addresses linear_addresses() {
    return {base_, builder_.steps(builder_.getIntNTy(isInt<24>(shape_.stride) ? 32 : 64), shape_.stride), 1};
  }

  Addresses moved(Addresses where, uint64_t offset) {
    Value*& pointer = where.base ? where.base : where.index;
    pointer = at(pointer, offset);
    return where;
  }

  /// Gathers the aligned word around each byte, which is in the same page.
  Value* gather_bytes(const Addresses& where) {
    Type* words = builder_.wide(builder_.getInt32Ty());
    const auto splat = [&](Value* n) {
      return builder_.splat(builder_.CreateTrunc(n, where.index->getType()->getScalarType()));
    };
    Value* address = builder_.CreatePtrToInt(where.base, builder_.getInt64Ty());
    Value* aligned = builder_.CreateIntToPtr(builder_.CreateAnd(address, -4), where.base->getType());
    Value* byte = builder_.CreateAdd(builder_.CreateAnd(where.index, 3), splat(builder_.CreateAnd(address, 3)));
    Value* word = builder_.CreateAdd(builder_.CreateAShr(where.index, 2), builder_.CreateLShr(byte, 2));
    Value* found = builder_.CreateMaskedGather(words, builder_.CreateGEP(builder_.getInt32Ty(), aligned, word),
                                               Align(4), builder_.mask());
    Value* shift = builder_.CreateShl(builder_.CreateTrunc(builder_.CreateAnd(byte, 3), words), 3);
    return builder_.CreateTrunc(builder_.CreateLShr(found, shift), builder_.wide(builder_.getInt8Ty()));
  }

  /// The last steps of a block's reduction leave few of a wave's lanes at work.
  Leaves gather(const Addresses& where) {
    remark(values_, instruction_, "this load is a gather");
    const auto all_at_once = [&] { return gather_all(where); };
    if (!owned_ || builder_.is_full() || builder_.width() <= builder_.machine().widest || is_brief())
      return all_at_once();
    if (leaves_.size() == 1 && (builder_.machine().gathered_sizes & size_of(leaves_.front())) != 0)
      return {gather_active_registers(where, leaves_.front())};
    Value* count = builder_.CreateUnaryIntrinsic(Intrinsic::ctpop, builder_.bits(builder_.mask()));
    Value* few = builder_.CreateICmpULE(count, ConstantInt::get(count->getType(), builder_.width() / 4));
    return builder_.choose(few, [&] { return load_each_lane(where, false); }, all_at_once, true);
  }

  Value* gather_active_registers(const Addresses& where, const Leaf& leaf) {
    const unsigned length = builder_.machine().register_bits() / 32;
    Type* type = FixedVectorType::get(leaf.type, length);
    Leaves registers;
    for (unsigned first = 0; first < builder_.width(); first += length) {
      const auto own = [&](Value* all) {
        return builder_.CreateShuffleVector(all, createSequentialMask(first, length, 0));
      };
      const auto gathered = [&] {
        return Leaves{builder_.CreateMaskedGather(type, address_at(where, own(where.index), leaf.offset),
                                                  alignment_of(leaf), own(builder_.mask()))};
      };
      registers.append(builder_.choose(
          builder_.any_of_lanes(first, length), gathered, [&] { return Leaves{PoisonValue::get(type)}; }, true));
    }
    return concatenateVectors(builder_, registers);
  }

  Leaves gather_all(const Addresses& where) {
    const Machine& machine = builder_.machine();
    const auto usable = [&](const Leaf& leaf) { return (machine.gathered_sizes & size_of(leaf)) != 0; };
    // Even a slow instruction takes a mask and is short.
    const bool suits = !builder_.is_full() || builder_.on_unusual_path();
    const bool by_instruction = is_brief() ? machine.fast_gathers && !shape_.guarded : machine.fast_gathers || suits;
    if (by_instruction && (machine.gathered_sizes & 4) != 0 && leaves_.size() == 1 && size_of(leaves_.front()) == 1 &&
        where.base && where.scale == 1)
      return {gather_bytes(where)};
    if (by_instruction && all_of(leaves_, usable)) {
      return map_to_vector<2>(leaves_, [&](const Leaf& leaf) -> Value* {
        return builder_.CreateMaskedGather(builder_.wide(leaf.type), address_at(where, where.index, leaf.offset),
                                           alignment_of(leaf), builder_.mask());
      });
    }
    if (is_brief()) {
      return map_to_vector<2>(leaves_, [&](const Leaf& leaf) {
        const Addresses own = moved(where, leaf.offset);
        return call_gather(builder_, own.base, own.index, own.scale, leaf.type);
      });
    }
    if (leaves_.size() > 4 || !builder_.unrolls_lanes()) return load_each_lane(where, false);
    const Addresses filled{where.base, fill_inactive(where), where.scale};
    Value* mask = builder_.mask();
    become_full();
    const Leaves loaded = load_each_lane(filled, true);
    builder_.set_mask(mask);
    return loaded;
  }

  Leaves load_each_lane(const Addresses& where, bool small) {
    return builder_.for_each_lane(
        {where.index},
        [&](ArrayRef<Value*> index) {
          return map_to_vector<2>(leaves_, [&](const Leaf& leaf) -> Value* {
            return builder_.CreateAlignedLoad(leaf.type, address_at(where, index.front(), leaf.offset),
                                              alignment_of(leaf));
          });
        },
        small);
  }

  Leaves scatter(const Addresses& where, Leaves data) {
    remark(values_, instruction_, "this store is a scatter");
    if (is_brief()) {
      for (auto [leaf, vector] : zip(leaves_, data)) {
        const Addresses own = moved(where, leaf.offset);
        call_scatter(builder_, own.base, own.index, own.scale, vector);
      }
      return {};
    }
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
  Value* base_;  ///< unless the address is varying
};

Leaves update_each_lane(StrandValues& values, AtomicRMWInst& update) {
  Value* pointer = update.getPointerOperand();
  if (values.shape(pointer).is_uniform() || update.getType()->isVectorTy()) {
    remark(values, update, "this atomic operation is a loop over lanes");
    return repeat_for_lanes(values, update);
  }
  const Addresses where = StrandAccess(values, update, pointer, update.getType(), update.getAlign()).addresses();
  return scatter_updates(values, update, where.base, where.index, where.scale);
}

}  // namespace

Leaves widen_load(StrandValues& values, LoadInst& load) {
  if (load.getType()->isEmptyTy()) return {};
  if (has_vector_form(load)) {
    return access_by_pattern(values, load, [&] {
      return in_parts(values, load.getPointerOperand(), [&] {
        return StrandAccess(values, load, load.getPointerOperand(), load.getType(), load.getAlign()).load();
      });
    });
  }
  remark(values, load, "this load is a loop over lanes");
  return repeat_for_lanes(values, load);
}

void widen_store(StrandValues& values, StoreInst& store) {
  Value* data = store.getValueOperand();
  if (data->getType()->isEmptyTy()) return;
  if (has_vector_form(store)) {
    access_by_pattern(values, store, [&] {
      return in_parts(values, store.getPointerOperand(), [&] {
        StrandAccess(values, store, store.getPointerOperand(), data->getType(), store.getAlign())
            .store(values.leaves(data));
        return Leaves{};
      });
    });
    return;
  }
  remark(values, store, "this store is a loop over lanes");
  repeat_for_lanes(values, store);
}

Leaves widen_atomic_update(StrandValues& values, AtomicRMWInst& update) {
  Value* pointer = update.getPointerOperand();
  const Shape shape = values.shape(pointer);
  if (update.hasMetadata(kDeferredIfApart)) return widen_both_ways(values, update);
  if (shape.split) return in_parts(values, pointer, [&] { return widen_atomic_update(values, update); });
  const auto each_lane = [&] { return update_each_lane(values, update); };
  if (shape.is_varying() || shape.stride != 0 || !can_combine(update)) return each_lane();
  return values.builder().choose(
      values.flag(pointer), [&] { return combine_updates(values, update, values.base(pointer)); }, each_lane);
}

}  // namespace rukh::compiler
