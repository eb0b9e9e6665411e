// Accesses to shared memory whose lanes lie at distances from each other that are known at compile time.
//
//   tile[2 * y + x % 2][x]    =>    two plain loads, of rows 2 * y and 2 * y + 1, and a blend
//
// Checkerboards, butterflies, padded and swizzled indices and columns are all of that kind. Such an address is one
// scalar, that of the first lane, plus a constant for each lane. The lanes of a register are covered with *windows* of
// a register's length, and shuffles move the elements between the two. A store reads each window and writes it back,
// which only shared memory allows. Where windows would be too many, it takes one element after another. None of
// this needs a mask, since shared memory can be touched some way beyond its ends.
//
// The levels of a tree, a sort or a Fourier transform have a *step* that is doubled or halved. Their addresses have a
// pattern only once the step is known, so the access tests it for each of the few values that need few windows.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/vector/values.hpp"

namespace rukh::compiler {
namespace {

/// Each lane's value is its own constant plus one unknown multiple of 2^alignment, in wrapping arithmetic.
struct Pattern {
  SmallVector<APInt, 0> lanes;
  unsigned alignment;

  unsigned bits() const { return lanes.front().getBitWidth(); }
  bool is_exact() const { return alignment >= bits(); }
  std::optional<APInt> constant() const {
    return is_exact() && all_equal(lanes) ? std::optional(lanes.front()) : std::nullopt;
  }

  /// Whether the lanes agree in all but their `low` bits. The constants then keep only those.
  bool confine(unsigned low) {
    if (low >= bits()) return true;
    if (!all_equal(map_range(lanes, [&](const APInt& lane) { return lane.lshr(low); }))) return false;
    for (APInt& lane : lanes) lane.clearHighBits(bits() - low);
    return true;
  }

  template <class Operation>
  Pattern with(unsigned new_alignment, Operation operation) const {
    return {map_to_vector<0>(seq(lanes.size()), [&](size_t lane) -> APInt { return operation(lanes[lane], lane); }),
            new_alignment};
  }
};

/// To shared memory, in a function that tests its steps. More versions would use up the file's compile time.
constexpr unsigned kMostSteppedAccesses = 48;

/// A value that the step is taken to have.
struct Assumed {
  PHINode* step = nullptr;
  uint64_t value = 0;
};

/// The variable of a loop that is multiplied or divided in each round, if the value is computed from a uniform one.
PHINode* find_step(const StrandValues& values, Value* value, unsigned depth = 10) {
  if (auto* phi = dyn_cast<PHINode>(value)) {
    const auto scales = [&](const Value* next) {
      const auto* change = dyn_cast<BinaryOperator>(next);
      return change && change->getOperand(0) == phi && isa<ConstantInt>(change->getOperand(1)) &&
             (change->isShift() || is_contained({Instruction::Mul, Instruction::SDiv}, change->getOpcode()));
    };
    return values.shape(phi).is_uniform() && any_of(phi->incoming_values(), scales) ? phi : nullptr;
  }
  if (depth == 0 || !isa<BinaryOperator, CastInst, FreezeInst, GetElementPtrInst>(value)) return nullptr;
  for (Value* operand : cast<User>(value)->operand_values()) {
    if (PHINode* step = find_step(values, operand, depth - 1)) return step;
  }
  return nullptr;
}

/// Follows an address back to values that are linear. It sees one part of the strand.
class PatternFinder {
 public:
  PatternFinder(StrandValues& values, Assumed assumed) : values_(values), assumed_(assumed) {}

  /// In bytes from the first lane.
  std::optional<SmallVector<int64_t>> distances(Value* pointer) {
    const std::optional<Pattern> pattern = of(pointer, 0);
    if (!pattern) return std::nullopt;
    return map_to_vector(pattern->lanes, [&](const APInt& lane) { return (lane - pattern->lanes[0]).getSExtValue(); });
  }

  /// Writes the first lane's value of something that has a pattern.
  Value* first_lane(Value* value, DenseMap<Value*, Value*>& written) {
    if (is_linear(value)) return values_.base(value);
    if (Value* known = written.lookup(value)) return known;
    const auto& instruction = *cast<Instruction>(value);
    SmallDenseMap<Value*, Value*> operands;
    for (Value* operand : instruction.operands()) operands[operand] = first_lane(operand, written);
    return written[value] = values_.linear_copy(instruction, [&](Value* operand) { return operands[operand]; });
  }

  /// Writes the first lane's address. That lane may be inactive, and its index negative.
  Value* first_address(Value* pointer, DenseMap<Value*, Value*>& written) {
    if (is_linear(pointer)) return values_.base(pointer);
    const auto& address = *cast<GetElementPtrInst>(pointer);
    SmallDenseMap<Value*, Value*> operands;
    operands[address.getOperand(0)] = first_address(address.getOperand(0), written);
    for (Value* index : address.indices()) {
      Value* narrow = small_index(index);
      operands[index] = narrow ? values_.builder().CreateSExt(first_lane(narrow, written), index->getType())
                               : first_lane(index, written);
    }
    return values_.linear_copy(address, [&](Value* operand) { return operands[operand]; });
  }

 private:
  static constexpr unsigned kMostSteps = 16;

  bool is_linear(const Value* value) const {
    return !values_.shape(value).is_varying() && !values_.shape(value).guarded;
  }

  /// An index into shared memory is far from wrapping round, so its extension keeps the distances between lanes.
  Value* small_index(Value* index) const {
    using namespace PatternMatch;
    Value* narrow = nullptr;
    if (is_linear(index) || !match(index, m_ZExtOrSExt(m_Value(narrow))) || !narrow->getType()->isIntegerTy(32))
      return nullptr;
    const bool is_signed =
        match(index, m_SExtLike(m_Value())) || isKnownNonNegative(narrow, values_.builder().data_layout());
    return is_signed ? narrow : nullptr;
  }

  std::optional<Pattern> of(Value* value, unsigned depth) {
    if (!value->getType()->isIntOrPtrTy()) return std::nullopt;
    const unsigned bits = values_.offset_type(value->getType())->getIntegerBitWidth();
    const unsigned count = values_.builder().layout().part;
    if (const auto* number = dyn_cast<ConstantInt>(value))
      return Pattern{SmallVector<APInt, 0>(count, number->getValue()), bits};
    if (value == assumed_.step) return Pattern{SmallVector<APInt, 0>(count, APInt(bits, assumed_.value)), bits};
    if (assumed_.step && values_.shape(value).is_uniform() && find_step(values_, value) == assumed_.step) {
      std::optional<Pattern> number = of_step(*cast<Instruction>(value), depth);
      if (number && number->is_exact()) return number;
    }
    if (is_linear(value)) {
      const Shape shape = values_.shape(value).within_part(count);
      const auto step = [&](uint64_t lane) { return APInt(64, lane * shape.stride).sextOrTrunc(bits); };
      return Pattern{map_to_vector<0>(seq<uint64_t>(count), step), shape.alignment};
    }
    if (const auto known = known_.find(value); known != known_.end()) return known->second;
    auto* instruction = dyn_cast<Instruction>(value);
    std::optional<Pattern> found = instruction && depth < kMostSteps ? of_step(*instruction, depth + 1) : std::nullopt;
    return known_[value] = found;
  }

  std::optional<Pattern> of_step(Instruction& step, unsigned depth) {
    if (const auto* address = dyn_cast<GetElementPtrInst>(&step)) return of_address(*address, depth);
    if (!isa<BinaryOperator, TruncInst, ZExtInst, SExtInst, FreezeInst>(step) || step.getType()->isPointerTy())
      return std::nullopt;
    std::optional<Pattern> a = of(step.getOperand(0), depth);
    if (!a || isa<FreezeInst>(step)) return a;
    if (isa<CastInst>(step)) return of_cast(step, *a);
    const std::optional<Pattern> b = of(step.getOperand(1), depth);
    return b ? of_binary(step, *a, *b) : std::nullopt;
  }

  static std::optional<Pattern> of_cast(const Instruction& cast, Pattern a) {
    const unsigned bits = cast.getType()->getIntegerBitWidth();
    if (!isa<TruncInst>(cast) && !a.confine(a.alignment)) return std::nullopt;
    return a.with(a.is_exact() ? bits : a.alignment,
                  [&](const APInt& x, size_t) { return isa<SExtInst>(cast) ? x.sext(bits) : x.zextOrTrunc(bits); });
  }

  static std::optional<Pattern> of_binary(const Instruction& step, Pattern a, Pattern b) {
    using namespace PatternMatch;
    const unsigned least = std::min(a.alignment, b.alignment);
    if (step.isCommutative() && a.constant()) std::swap(a, b);
    const std::optional<APInt> constant = b.constant();
    const unsigned opcode = match(&step, m_AddLike(m_Value(), m_Value())) ? Instruction::Add : step.getOpcode();
    const auto combine = [&](unsigned alignment, auto operation) {
      return a.with(alignment, [&](const APInt& x, size_t lane) { return operation(x, b.lanes[lane]); });
    };
    if (opcode == Instruction::Add) return combine(least, std::plus());
    if (opcode == Instruction::Sub) return combine(least, std::minus());
    if (opcode == Instruction::And && constant && constant->getActiveBits() <= a.alignment)
      return combine(a.bits(), std::bit_and());
    if (step.isBitwiseLogicOp()) {
      if (!a.confine(least) || !b.confine(least)) return std::nullopt;
      if (opcode == Instruction::And) return combine(least, std::bit_and());
      return opcode == Instruction::Or ? combine(least, std::bit_or()) : combine(least, std::bit_xor());
    }
    if (!constant) return std::nullopt;
    if (opcode == Instruction::Mul) return combine(a.alignment + constant->countr_zero(), std::multiplies());
    if (!step.isShift() || constant->uge(a.bits())) return std::nullopt;
    const unsigned shift = constant->getZExtValue();
    if (opcode == Instruction::Shl)
      return a.with(a.alignment + shift, [&](const APInt& x, size_t) { return x << shift; });
    if (!a.confine(a.alignment)) return std::nullopt;
    return a.with(a.is_exact() ? a.bits() : a.alignment - std::min(a.alignment, shift),
                  [&](const APInt& x, size_t) { return opcode == Instruction::LShr ? x.lshr(shift) : x.ashr(shift); });
  }

  std::optional<Pattern> of_address(const GetElementPtrInst& address, unsigned depth) {
    SmallMapVector<Value*, APInt, 4> terms;
    APInt constant(64, 0);
    std::optional<Pattern> sum = of(address.getOperand(0), depth);
    if (!sum || !address.collectOffset(address.getDataLayout(), 64, terms, constant)) return std::nullopt;
    for (const auto& [index, factor] : terms) {
      Value* narrow = small_index(index);
      const std::optional<Pattern> term = of(narrow ? narrow : index, depth);
      if (!term || !index->getType()->isIntegerTy(64)) return std::nullopt;
      sum = sum->with(
          0, [&](const APInt& x, size_t lane) { return x + (term->lanes[lane] - term->lanes[0]).sext(64) * factor; });
    }
    return sum;
  }

  StrandValues& values_;
  Assumed assumed_;
  DenseMap<const Value*, std::optional<Pattern>> known_;
};

/// A register's length of elements, and for each lane of a register its place among them, if it has one.
struct Window {
  int64_t start;
  SmallVector<int> places;
};

/// Of lanes that store to one element, the higher gets a later window, and so wins.
SmallVector<Window> cover(ArrayRef<int64_t> elements, bool stores) {
  const int64_t length = std::ssize(elements);
  auto left = to_vector(seq<unsigned>(length));
  const auto window_at = [&](int64_t start) {
    Window window{start, SmallVector<int>(length, PoisonMaskElem)};
    for (const unsigned lane : left) {
      const int64_t place = elements[lane] - start;
      if (place >= 0 && place < length && !(stores && is_contained(window.places, place))) window.places[lane] = place;
    }
    return window;
  };
  SmallVector<Window> windows;
  while (!left.empty()) {
    const unsigned lowest = *min_element(left, [&](unsigned a, unsigned b) { return elements[a] < elements[b]; });
    // A window that leaves the lanes in their places needs only a blend.
    const Window in_place = window_at(elements[lowest] - lowest), furthest = window_at(elements[lowest]);
    const bool as_good = count(in_place.places, PoisonMaskElem) <= count(furthest.places, PoisonMaskElem);
    windows.push_back(as_good ? in_place : furthest);
    erase_if(left, [&](unsigned lane) { return windows.back().places[lane] != PoisonMaskElem; });
  }
  return windows;
}

class PatternAccess {
 public:
  PatternAccess(StrandValues& values, Instruction& access, Assumed assumed = {})
      : values_(values),
        builder_(values.builder()),
        access_(access),
        finder_(values, assumed),
        pointer_(getLoadStorePointerOperand(&access)),
        type_(getLoadStoreType(&access)),
        size_(builder_.data_layout().getTypeAllocSize(type_)),
        stores_(isa<StoreInst>(access)) {
    const Shape shape = values.shape(pointer_);
    const bool plain = !assumed.step && !shape.is_varying() && (shape.stride == 0 || std::abs(shape.stride) == size_);
    if (plain || type_->isVectorTy() || !type_->isSingleValueType() || size_ > 8 || !points_to_shared(pointer_)) return;
    if (const auto distances = finder_.distances(pointer_)) plan(*distances);
  }

  bool is_planned() const { return !registers_.empty(); }

  /// None if it moves single elements.
  size_t windows() const {
    return by_windows_ ? sum_of(map_range(registers_, [](auto& r) { return r.size(); })) : 0;
  }

  Leaves write() {
    return for_each_register([&](Value* base, unsigned number) {
      if (!stores_) return Leaves{by_windows_ ? load_windows(base, registers_[number]) : load_elements(base, number)};
      Value* own = in_register(values_.lanes(cast<StoreInst>(access_).getValueOperand()), number);
      Value* mask = in_register(builder_.mask(), number);
      by_windows_ ? store_windows(base, registers_[number], own, mask) : store_elements(base, number, own, mask);
      return Leaves{};
    });
  }

 private:
  void plan(ArrayRef<int64_t> distances) {
    if (any_of(distances, [&](int64_t distance) { return distance % size_ != 0 || !isInt<24>(distance); })) return;
    for (const int64_t distance : distances) elements_.push_back(distance / size_);
    const Machine& machine = builder_.machine();
    length_ = std::min<unsigned>(elements_.size(), std::max(16U, 4 * machine.permuted_lanes) / size_);
    size_t windows = 0;
    for (unsigned first = 0; first < elements_.size(); first += length_)
      windows += registers_.emplace_back(cover(ArrayRef(elements_).slice(first, length_), stores_)).size();
    by_windows_ = 2 * windows <= elements_.size();
    const bool is_faster =
        stores_ ? builder_.is_full() || DenseSet<int64_t>(from_range, elements_).size() == elements_.size()
                : !machine.fast_gathers || size_ < 4;
    const bool by_elements = is_faster && builder_.layout().brevity == Brevity::none && !builder_.on_unusual_path();
    if (!(by_windows_ || by_elements) || !stays_in_reach(by_windows_ ? elements_.size() : run_length()))
      registers_.clear();
  }

  /// Elements are moved in runs of at least this many lanes, and a run with no active lane is skipped.
  unsigned run_length() const { return std::max(length_, builder_.machine().narrowest); }

  /// Whether all that is touched lies near an active lane's element, if one of each `run` lanes is active.
  bool stays_in_reach(unsigned run) const {
    for (unsigned first = 0; first < elements_.size() && !builder_.is_full(); first += run) {
      const ArrayRef<int64_t> own = ArrayRef(elements_).slice(first, run);
      if ((*max_element(own) - *min_element(own) + length_) * size_ > kSharedReach) return false;
    }
    return true;
  }

  Value* in_register(Value* vector, unsigned number) {
    return builder_.CreateShuffleVector(vector, createSequentialMask(number * length_, length_, 0));
  }

  Leaves for_each_register(function_ref<Leaves(Value*, unsigned)> access) {
    return builder_.for_each_active_part([&] {
      DenseMap<Value*, Value*> written;
      Value* base = finder_.first_address(pointer_, written);
      Leaves results;
      const unsigned together = by_windows_ ? registers_.size() : run_length() / length_;
      for (unsigned first = 0; first < registers_.size(); first += together) {
        const auto run = [&] {
          Leaves loaded;
          for (const unsigned number : seq(first, first + together)) loaded.append(access(base, number));
          return loaded;
        };
        const auto nothing = [&] { return Leaves(stores_ ? 0 : together, PoisonValue::get(register_type())); };
        Value* wanted = together == registers_.size() ? builder_.getTrue()
                                                      : builder_.any_of_lanes(first * length_, together * length_);
        results.append(builder_.choose(wanted, run, nothing));
      }
      if (stores_) return Leaves{};
      return Leaves{results.size() == 1 ? results.front() : concatenateVectors(builder_, results)};
    });
  }

  Type* register_type() const { return FixedVectorType::get(type_, length_); }
  Value* address_of(Value* base, int64_t element) {
    return builder_.CreatePtrAdd(base, builder_.getInt64(element * size_));
  }
  Value* read(Type* type, Value* base, int64_t element) {
    return builder_.CreateAlignedLoad(type, address_of(base, element), Align(1));
  }

  Value* load_elements(Value* base, unsigned number) {
    Value* result = PoisonValue::get(register_type());
    for (unsigned lane = 0; lane < length_; ++lane)
      result = builder_.CreateInsertElement(result, read(type_, base, elements_[number * length_ + lane]), lane);
    return result;
  }

  /// An inactive lane writes back what it finds, so it must have an element of its own.
  void store_elements(Value* base, unsigned number, Value* data, Value* mask) {
    if (!builder_.is_full()) data = builder_.CreateSelect(mask, data, load_elements(base, number));
    for (unsigned lane = 0; lane < length_; ++lane) {
      builder_.CreateAlignedStore(builder_.CreateExtractElement(data, lane),
                                  address_of(base, elements_[number * length_ + lane]), Align(1));
    }
  }

  Value* load_windows(Value* base, ArrayRef<Window> windows) {
    Value* result = PoisonValue::get(register_type());
    for (const auto& [start, places] : windows) {
      const auto source = [&](int lane) -> int {
        return places[lane] == PoisonMaskElem ? lane : length_ + places[lane];
      };
      result = builder_.CreateShuffleVector(result, read(register_type(), base, start),
                                            map_to_vector(seq<int>(length_), source));
    }
    return result;
  }

  void store_windows(Value* base, ArrayRef<Window> windows, Value* data, Value* mask) {
    for (const auto& [start, places] : windows) {
      SmallVector<int> lanes(length_, length_);
      for (const auto [lane, place] : enumerate(places)) {
        if (place != PoisonMaskElem) lanes[place] = lane;
      }
      Value* written = builder_.CreateShuffleVector(mask, Constant::getNullValue(mask->getType()), lanes);
      Value* merged =
          builder_.CreateSelect(written, builder_.CreateShuffleVector(data, lanes), read(register_type(), base, start));
      builder_.CreateAlignedStore(merged, address_of(base, start), Align(1));
    }
  }

  StrandValues& values_;
  StrandBuilder& builder_;
  Instruction& access_;
  PatternFinder finder_;
  Value* pointer_;
  Type* type_;
  int64_t size_;
  bool stores_;
  SmallVector<int64_t> elements_;  ///< each lane's, counted from the first lane's
  unsigned length_ = 0;            ///< the lanes in a register
  SmallVector<SmallVector<Window>, 0> registers_;
  bool by_windows_ = false;
};

/// Tests for each step from `assumed` on, while there is room for its windows.
Leaves access_by_step(StrandValues& values, Instruction& access, Assumed assumed, size_t room,
                      function_ref<Leaves()> otherwise) {
  StrandBuilder& builder = values.builder();
  if (assumed.value >= builder.layout().part)
    return room == builder.layout().part ? otherwise() : builder.as_unusual(otherwise);
  PatternAccess pattern(values, access, assumed);
  const bool fits = pattern.windows() != 0 && pattern.windows() <= room;
  const auto larger = [&] {
    return access_by_step(values, access, {assumed.step, 2 * assumed.value}, room - (fits ? pattern.windows() : 0),
                          otherwise);
  };
  if (!fits) return larger();
  Value* holds =
      builder.CreateICmpEQ(values.base(assumed.step), ConstantInt::get(assumed.step->getType(), assumed.value));
  return builder.choose(holds, [&] { return pattern.write(); }, larger, true);
}

}  // namespace

Leaves access_by_pattern(StrandValues& values, Instruction& access, function_ref<Leaves()> otherwise) {
  if (PatternAccess pattern(values, access); pattern.is_planned()) return pattern.write();
  const StrandLayout& layout = values.builder().layout();
  Value* pointer = getLoadStorePointerOperand(&access);
  const auto takes_bits = [&](const Instruction& step) {
    return values.shape(&step).guard == Guard::low_mask || values.shape(&step).guard == Guard::high_bits;
  };
  const bool is_worth_tests = layout.is_usual() && layout.brevity == Brevity::none && points_to_shared(pointer) &&
                              (values.shape(pointer).is_varying() || is_computed_from(pointer, takes_bits));
  PHINode* step = is_worth_tests ? find_step(values, pointer) : nullptr;
  const auto is_shared_access = [](const Instruction& other) {
    return isa<LoadInst, StoreInst>(other) && points_to_shared(getLoadStorePointerOperand(&other));
  };
  const bool is_short = step && hasNItemsOrLess(inst_begin(access.getFunction()), inst_end(access.getFunction()),
                                                kMostSteppedAccesses, is_shared_access);
  return is_short ? access_by_step(values, access, {step, 1}, layout.part, otherwise) : otherwise();
}

}  // namespace rukh::compiler
