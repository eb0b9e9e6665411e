// merge_stores and merge_loads: make one access of those to the fields of a record, so that a strand can move its
// records with a few wide instructions. A record is a struct, or the run of items that one thread owns.
//
//   store float %x, ptr %p                      %v = <%x, %y, %z>
//   store float %y, ptr %p + 4          =>      store <3 x float> %v, ptr %p
//   store float %z, ptr %p + 8
//
// Stores are merged before the lock-step marks are placed, since each would get one. No program can rely on their
// order, as AMD's compiler merges them too. They sink to the last, and only past accesses to other bytes.
//
// Loads are merged once their shapes are known, since a uniform one is best left where it is used. They rise to the
// first, and past no effect of any kind.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

#include <map>

#include "compiler/lock_step/footprints.hpp"
#include "compiler/support/address_sum.hpp"
#include "compiler/support/primitives.hpp"
#include "compiler/vector/builder.hpp"
#include "compiler/vector/shapes.hpp"

namespace rukh::compiler {
namespace {

/// The bytes of each element that a plain access moves, or 0 if it cannot be merged.
int64_t element_bytes(const Instruction& instruction) {
  if (!isa<LoadInst, StoreInst>(instruction) || instruction.isAtomic() || instruction.isVolatile()) return 0;
  Type* element = getLoadStoreType(&instruction)->getScalarType();
  const bool number = element->isFloatingPointTy() || (element->isIntegerTy() && is_packed_element(element));
  return number && element->getScalarSizeInBits() <= 64 ? element->getScalarSizeInBits() / 8 : 0;
}

struct Field {
  Instruction* access;
  int64_t first, count;  ///< of its elements in the record
  int64_t record_length;

  int64_t end() const { return first + count; }
};

/// What the accesses to one record have in common.
using RecordKey = std::tuple<Value*, decltype(AddressSum::terms), int64_t, int64_t>;

/// Finds an access's place, if records are `stride` bytes apart.
std::optional<std::pair<RecordKey, Field>> locate(Instruction& access, const AddressSum& address, int64_t stride) {
  const int64_t size = element_bytes(access);
  if (stride <= size || stride > kLongestRecord * size || stride % size != 0 || address.offset % size != 0)
    return std::nullopt;
  const Field field{&access, mod(address.offset, stride) / size,
                    static_cast<int64_t>(getLoadStoreType(&access)->getPrimitiveSizeInBits()) / 8 / size,
                    stride / size};
  if (field.end() * size > stride) return std::nullopt;
  return {{{address.root, address.terms, size, divideFloorSigned(address.offset, stride)}, field}};
}

/// Records are taken to be as long as the shortest step, of several elements, that a thread's index can make.
int64_t shortest_step(const AddressSum& address, uint64_t size, function_ref<bool(const Value*)> moves) {
  using namespace PatternMatch;
  uint64_t shortest = kLongestRecord * size + 1;
  for (const auto& [term, factor] : address.terms) {
    uint64_t multiple = 1;
    if (match(term.first, m_Shl(m_Value(), m_ConstantInt(multiple)))) multiple = uint64_t{1} << (multiple & 63);
    match(term.first, m_Mul(m_Value(), m_ConstantInt(multiple)));
    if (moves(term.first) && factor * multiple > size) shortest = std::min(shortest, factor * multiple);
  }
  return static_cast<int64_t>(shortest);
}

/// One access that covers some fields, at the place of one of them.
struct Merged {
  Merged(ArrayRef<Field> fields, const Field& anchor) : builder(anchor.access) {
    const Field& lowest = *min_element(fields, [](const Field& a, const Field& b) { return a.first < b.first; });
    const Field& highest = *max_element(fields, [](const Field& a, const Field& b) { return a.end() < b.end(); });
    first = lowest.first;
    type = FixedVectorType::get(getLoadStoreType(lowest.access)->getScalarType(), highest.end() - first);
    alignment = getLoadStoreAlignment(lowest.access);
    pointer = getLoadStorePointerOperand(anchor.access);
    if (anchor.first != first)
      pointer = builder.CreatePtrAdd(pointer, builder.getInt64((first - anchor.first) * element_bytes(*anchor.access)));
  }

  IRBuilder<> builder;
  int64_t first;
  FixedVectorType* type;
  Align alignment;
  Value* pointer;
};

bool is_worth_merging(ArrayRef<Field> fields) {
  uint32_t present = 0;
  for (const Field& field : fields) present |= maskTrailingOnes<uint32_t>(field.count) << field.first;
  const int64_t length = fields.front().record_length;
  return fields.size() >= 2 && (length <= kMostFields || popcount(present) == length);
}

void load_at_once(ArrayRef<Field> fields) {
  if (!is_worth_merging(fields)) return;
  Merged merged(fields, fields.front());
  IRBuilder<>& builder = merged.builder;
  Value* record = builder.CreateAlignedLoad(merged.type, merged.pointer, merged.alignment);
  for (const Field& field : fields) {
    Type* type = field.access->getType();
    const unsigned first = field.first - merged.first;
    Value* part = type->isVectorTy() ? builder.CreateShuffleVector(record, createSequentialMask(first, field.count, 0))
                                     : builder.CreateExtractElement(record, first);
    field.access->replaceAllUsesWith(builder.CreateBitCast(part, type));
  }
  for (const Field& field : fields) field.access->eraseFromParent();
}

/// The fields do not overlap. They are merged if they leave no gap either.
void store_at_once(ArrayRef<Field> fields) {
  if (!is_worth_merging(fields)) return;
  int64_t first = kLongestRecord, end = 0, count = 0;
  for (const Field& field : fields) {
    first = std::min(first, field.first);
    end = std::max(end, field.end());
    count += field.count;
  }
  if (count != end - first) return;
  Merged merged(fields, fields.back());
  IRBuilder<>& builder = merged.builder;
  Value* record = PoisonValue::get(merged.type);
  for (const Field& field : fields) {
    Value* data = cast<StoreInst>(field.access)->getValueOperand();
    for (int64_t i = 0; i < field.count; ++i) {
      Value* element = data->getType()->isVectorTy() ? builder.CreateExtractElement(data, i) : data;
      record = builder.CreateInsertElement(record, builder.CreateBitCast(element, merged.type->getElementType()),
                                           field.first - first + i);
    }
  }
  StoreInst* store = builder.CreateAlignedStore(record, merged.pointer, merged.alignment);
  if (all_of(fields, [](const Field& field) { return field.access->hasMetadata(kApart); }))
    store->setMetadata(kApart, fields.back().access->getMetadata(kApart));
  for (const Field& field : fields) field.access->eraseFromParent();
}

/// Whether a thread's two accesses, in a launch that is apart, touch different bytes. Through different pointers, the
/// runtime has seen to that.
bool are_disjoint(Instruction& store, Instruction& later) {
  const MDNode* pointers[] = {store.getMetadata(kApart), later.getMetadata(kApart)};
  if (any_of(pointers, [](const MDNode* pointer) { return !pointer || pointer->getNumOperands() == 0; })) return false;
  if (pointers[0] != pointers[1]) return true;
  const DataLayout& layout = store.getDataLayout();
  const AddressSum a(getLoadStorePointerOperand(&store), layout), b(getLoadStorePointerOperand(&later), layout);
  const auto ends_before = [&](Instruction& access, const AddressSum& own, const AddressSum& other) {
    return own.offset < other.offset &&
           static_cast<uint64_t>(other.offset) - own.offset >= layout.getTypeStoreSize(getLoadStoreType(&access));
  };
  return a.root == b.root && a.terms == b.terms && (ends_before(store, a, b) || ends_before(later, b, a));
}

class StoreMerger {
 public:
  StoreMerger(Function& function, Footprints& footprints) : footprints_(footprints) {
    for (const Instruction& call : instructions(function)) {
      if (is_call_to<Primitive::thread_x, Primitive::thread_y, Primitive::thread_z>(call)) of_thread_.insert(&call);
    }
    for (size_t i = 0; i < of_thread_.size(); ++i) of_thread_.insert_range(of_thread_[i]->users());
  }

  /// Finds the stores of the block that can sink to the last of their record.
  void collect(BasicBlock& block, SmallVectorImpl<SmallVector<Field>>& found) {
    SmallVector<std::pair<RecordKey, size_t>> open;
    for (Instruction& instruction : block) {
      if (!instruction.mayHaveSideEffects() && !instruction.mayReadFromMemory()) continue;
      const auto own = place_of(instruction);
      bool joined = false;
      erase_if(open, [&](const auto& record) {
        SmallVector<Field>& fields = found[record.second];
        const auto overlaps = [&](const Field& f) {
          return f.first < own->second.end() && own->second.first < f.end();
        };
        if (!own || own->first != record.first || any_of(fields, overlaps))
          return !all_of(fields, [&](const Field& field) { return may_pass(*field.access, instruction); });
        fields.push_back(own->second);
        joined = true;
        return false;
      });
      if (!own || joined) continue;
      open.emplace_back(own->first, found.size());
      found.push_back({own->second});
    }
  }

 private:
  std::optional<std::pair<RecordKey, Field>> place_of(Instruction& instruction) {
    auto* store = dyn_cast<StoreInst>(&instruction);
    if (!store || element_bytes(*store) == 0 || footprints_.is_private(store->getPointerOperand())) return std::nullopt;
    const AddressSum address(store->getPointerOperand(), store->getDataLayout());
    const auto moves = [&](const Value* term) { return of_thread_.contains(term); };
    return locate(*store, address, shortest_step(address, element_bytes(*store), moves));
  }

  bool may_pass(Instruction& store, Instruction& other) {
    if (!isa<LoadInst, StoreInst>(other) || other.isAtomic() || other.isVolatile()) return false;
    if (are_disjoint(store, other)) return true;
    // Footprints leave out private memory, to which no variable or parameter of a kernel leads.
    const Value* object = getUnderlyingObject(getLoadStorePointerOperand(&store), 0);
    if (!isa<GlobalVariable>(object) && !(isa<Argument>(object) && is_kernel(*store.getFunction()))) return false;
    return (footprints_.behind(object) & footprints_.behind(getLoadStorePointerOperand(&other))) == 0;
  }

  Footprints& footprints_;
  SmallSetVector<const Value*, 32> of_thread_;  ///< what depends on the thread's index
};

}  // namespace

std::optional<int64_t> distance_between(Instruction& from, Instruction& to) {
  const DataLayout& layout = from.getDataLayout();
  const AddressSum a(getLoadStorePointerOperand(&from), layout), b(getLoadStorePointerOperand(&to), layout);
  if (a.root != b.root || a.terms != b.terms) return std::nullopt;
  return static_cast<int64_t>(static_cast<uint64_t>(b.offset) - a.offset);
}

bool are_neighbours(StoreInst& first, StoreInst& second) {
  const int64_t size = first.getDataLayout().getTypeStoreSize(getLoadStoreType(&first));
  return distance_between(first, second) == size;
}

void merge_stores(Module& module) {
  Footprints footprints(module);
  SmallVector<SmallVector<Field>> records;
  for (Function& function : module) {
    StoreMerger merger(function, footprints);
    for (BasicBlock& block : function) merger.collect(block, records);
  }
  for_each(records, store_at_once);
}

void merge_loads(Function& function, const StrandLayout& layout, uint64_t uniform_arguments) {
  const Shapes shapes(function, layout, uniform_arguments);
  // Those pay only where their fields need not be taken apart.
  const bool stores_long_records = any_of(all<StoreInst>(function), [](const StoreInst* store) {
    const auto* type = dyn_cast<FixedVectorType>(store->getValueOperand()->getType());
    return type && type->getNumElements() > kMostFields;
  });
  SmallVector<SmallVector<Field>> records;
  for (BasicBlock& block : function) {
    std::map<RecordKey, size_t> open;
    for (Instruction& instruction : block) {
      if (instruction.mayHaveSideEffects()) open.clear();
      auto* load = dyn_cast<LoadInst>(&instruction);
      const int64_t size = load ? element_bytes(*load) : 0;
      if (size == 0) continue;
      const Shape shape = shapes.of(load->getPointerOperand());
      if (!shape.is_varying() && shape.stride <= size) continue;
      const AddressSum address(load->getPointerOperand(), load->getDataLayout());
      const auto moves = [&](const Value* term) { return shapes.of(term).is_varying(); };
      const int64_t stride = shape.is_varying() ? shortest_step(address, size, moves) : shape.stride;
      if (shape.is_varying() && stride > kMostGatheredBytes) continue;
      const auto own = locate(*load, address, stride);
      if (!own || (own->second.record_length > kMostFields && !stores_long_records)) continue;
      const auto [known, is_new] = open.try_emplace(own->first, records.size());
      (is_new ? records.emplace_back() : records[known->second]).push_back(own->second);
    }
  }
  for_each(records, load_at_once);
}

}  // namespace rukh::compiler
