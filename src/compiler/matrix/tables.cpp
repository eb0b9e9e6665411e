// multiply_in_tables: makes each product a call for the whole wave, on tables in memory (routines.hpp).
//
//   loop:                                             for each item: store 0, sums[item][lane]
//     %c = phi [0, %before], [%d, %loop]            loop:
//     %a = load <4 x half>, ptr %p            =>      store %p, pointers[lane];  call @load(a, pointers, 0,
//     ballot(true)) %d = call @__rukh_matrix(%a, %b, %c)            ...
//                                                     call @multiply(sums, a, b, ...)
//
// What matters for speed is that nothing is copied. A factor is converted once for all the products of its block,
// straight from where the lanes have loaded it. And sums stay in their table from one product to the next: the
// products and phis that pass them on form a *web* with one table. Where the table has meanwhile been given another
// value of the web, a use reads a copy that was taken at the definition.

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/matrix/matrix.hpp"
#include "compiler/matrix/routines.hpp"
#include "compiler/matrix/sources.hpp"

namespace rukh::compiler {
namespace {

class WaveTables {
 public:
  WaveTables(Function& function, unsigned wave_size) : function_(function), wave_size_(wave_size) {
    IRBuilder<> builder = at_start(function);
    lane_ = builder.CreateZExt(call_primitive(builder, Primitive::lane), builder.getInt64Ty());
  }

  /// The back end keeps a variable across a barrier unless it is a vector.
  AllocaInst* add(uint64_t bytes, bool outlives_barriers) {
    BasicBlock& entry = function_.getEntryBlock();
    IRBuilder<> builder(&entry, entry.begin());
    Type* byte = builder.getInt8Ty();
    AllocaInst* table = builder.CreateAlloca(outlives_barriers ? static_cast<Type*>(ArrayType::get(byte, bytes))
                                                               : FixedVectorType::get(byte, bytes));
    table->setAlignment(Align(64));
    return added.emplace_back(table);
  }

  /// Of the table for a value of each lane.
  uint64_t bytes_for(const Value* items) const {
    return function_.getDataLayout().getTypeStoreSize(items->getType()) * wave_size_;
  }

  void put(IRBuilderBase& builder, Value* items, Value* table) {
    if (!items->getType()->isVectorTy()) {
      builder.CreateStore(items, address(builder, items->getType(), table, 0));
      return;
    }
    for (const uint64_t item : seq(member_count(items->getType())))
      builder.CreateStore(builder.CreateExtractElement(items, item), address(builder, items->getType(), table, item));
  }

  Value* get(IRBuilderBase& builder, Type* type, Value* table) {
    Value* items = PoisonValue::get(type);
    for (const uint64_t item : seq(member_count(type)))
      items = builder.CreateInsertElement(
          items, builder.CreateLoad(type->getScalarType(), address(builder, type, table, item)), item);
    return items;
  }

  SmallVector<AllocaInst*> added;

 private:
  Value* address(IRBuilderBase& builder, Type* type, Value* table, uint64_t item) {
    Value* row = builder.CreateConstGEP1_64(type->getScalarType(), table, item * wave_size_);
    return builder.CreateGEP(type->getScalarType(), row, lane_);
  }

  Function& function_;
  unsigned wave_size_;
  Value* lane_;
};

void call_routine(IRBuilderBase& builder, Function* routine, SmallVector<Value*, 5> arguments) {
  arguments.push_back(call_primitive(builder, Primitive::ballot, builder.getTrue()));
  builder.CreateCall(routine, arguments);
}

/// The tables of the sums.
class SumWebs {
 public:
  SumWebs(ArrayRef<CallInst*> products, WaveTables& tables) : tables_(tables) {
    members_.insert_range(products);
    for (size_t i = 0; i < members_.size(); ++i) {
      Instruction* member = members_[i];
      webs_.insert(member);
      for (Value* source : sources_of(*member)) join(*member, source);
      for (User* user : member->users()) {
        if (isa<PHINode>(user)) join(*member, user);
      }
    }
  }

  Value* table_of(Instruction* member) {
    Instruction* leader = webs_.getLeaderValue(member);
    const bool alone = is_alone(member);
    // One that has no other member is read at once.
    AllocaInst*& table = alone ? passing_[tables_.bytes_for(member)] : homes_[leader];
    return table ? table : table = tables_.add(tables_.bytes_for(member), !alone);
  }

  /// Fills the tables, and gives other users what they hold. Only members then use members.
  void route() {
    SmallPtrSet<Use*, 16> in_place;
    for (Instruction* member : members_) {
      for (Use& use : member->uses()) {
        if (is_passed_on(use) && is_held(member, point_of(use))) in_place.insert(&use);
      }
    }
    for (Instruction* member : members_) read_for_users(member, in_place);
    SmallVector<Put> puts;
    for (Instruction* member : members_) {
      for (Use& use : sources_of(*member)) {
        if (in_place.contains(&use) || isa<UndefValue>(use)) continue;
        puts.push_back(
            {member, use.get(), isa<PHINode>(member) ? cast<PHINode>(member)->getIncomingBlock(use) : nullptr});
      }
    }
    DenseSet<std::pair<Instruction*, BasicBlock*>> filled;
    for (const auto& [member, value, from] : puts) {
      if (!filled.insert({member, from}).second) continue;
      IRBuilder<> builder(from ? edge(from, member->getParent())->getTerminator() : member);
      tables_.put(builder, value, table_of(member));
    }
  }

  void erase_members() {
    for (Instruction* member : members_) replace(*member, PoisonValue::get(member->getType()));
  }

 private:
  struct Put {
    Instruction* member;
    Value* value;
    BasicBlock* from;  ///< if the member is a phi
  };

  static MutableArrayRef<Use> sources_of(Instruction& member) {
    return isa<PHINode>(member) ? MutableArrayRef(member.op_begin(), member.op_end())
                                : MutableArrayRef(member.getOperandUse(2));
  }

  /// A table cannot hold two phis of one block.
  void join(Instruction& member, Value* value) {
    auto* other = dyn_cast<Instruction>(value);
    if (!other || (!isa<PHINode>(other) && !members_.contains(other))) return;
    members_.insert(other);
    webs_.insert(other);
    if (webs_.isEquivalent(&member, other)) return;
    SmallPtrSet<const BasicBlock*, 8> blocks;
    for (Instruction* side : {&member, other}) {
      for (const Instruction* each : webs_.members(side)) {
        if (isa<PHINode>(each) && !blocks.insert(each->getParent()).second) return;
      }
    }
    webs_.unionSets(&member, other);
  }

  bool is_alone(Instruction* member) const {
    return !isa<PHINode>(member) && std::next(webs_.findLeader(member)) == webs_.member_end();
  }

  bool is_in_web_of(Instruction* member, Instruction* other) const {
    return members_.contains(other) && webs_.isEquivalent(member, other);
  }

  bool is_passed_on(const Use& use) const {
    auto* user = cast<Instruction>(use.getUser());
    return is_in_web_of(cast<Instruction>(use.get()), user) && (isa<PHINode>(user) || use.getOperandNo() == 2);
  }

  static Instruction* point_of(const Use& use) {
    auto* phi = dyn_cast<PHINode>(use.getUser());
    return phi ? phi->getIncomingBlock(use)->getTerminator() : cast<Instruction>(use.getUser());
  }

  /// Whether on all ways to `point`, the member is the last of its web.
  bool is_held(Instruction* member, Instruction* point) const {
    DenseMap<BasicBlock*, Instruction*> last;
    Instruction* before = nullptr;
    for (Instruction* each : webs_.members(member)) {
      Instruction*& known = last[each->getParent()];
      if (!known || known->comesBefore(each)) known = each;
      if (each->getParent() == point->getParent() && each->comesBefore(point) && (!before || before->comesBefore(each)))
        before = each;
    }
    if (before) return before == member;
    SmallSetVector<BasicBlock*, 16> blocks(from_range, predecessors(point->getParent()));
    for (size_t i = 0; i < blocks.size(); ++i) {
      const Instruction* found = last.lookup(blocks[i]);
      if (found && found != member) return false;
      if (!found) blocks.insert_range(predecessors(blocks[i]));
    }
    return true;
  }

  /// Reads the table once in each block that uses the member.
  void read_for_users(Instruction* member, const SmallPtrSetImpl<Use*>& in_place) {
    SmallMapVector<BasicBlock*, SmallVector<Use*, 4>, 4> uses;
    for (Use& use : member->uses()) {
      if (!in_place.contains(&use)) uses[point_of(use)->getParent()].push_back(&use);
    }
    const auto read_before = [&](Instruction* point) {
      IRBuilder<> builder(point);
      return tables_.get(builder, member->getType(), table_of(member));
    };
    Value* copy = nullptr;
    for (const auto& [block, served] : uses) {
      Instruction* first =
          point_of(**min_element(served, [](Use* a, Use* b) { return point_of(*a)->comesBefore(point_of(*b)); }));
      const bool held = !is_alone(member) && is_held(member, first);
      if (!held && !copy) copy = read_before(&**member->getInsertionPointAfterDef());
      Value* value = held ? read_before(first) : copy;
      for (Use* use : served) use->set(value);
    }
  }

  BasicBlock* edge(BasicBlock* from, BasicBlock* to) {
    BasicBlock*& block = edges_[{from, to}];
    return block ? block : block = SplitBlockPredecessors(to, from, "");
  }

  WaveTables& tables_;
  SmallSetVector<Instruction*, 16> members_;
  EquivalenceClasses<Instruction*> webs_;
  DenseMap<Instruction*, AllocaInst*> homes_;
  DenseMap<uint64_t, AllocaInst*> passing_;
  DenseMap<std::pair<BasicBlock*, BasicBlock*>, BasicBlock*> edges_;
};

/// The tables of the factors. Each serves within one block, and is then free for another.
class FactorTables {
 public:
  FactorTables(WaveTables& tables, unsigned register_bits) : tables_(tables), register_bits_(register_bits) {}

  void multiply(ArrayRef<CallInst*> products, SumWebs& sums) {
    sources_ = {};
    made_.clear();
    for (CallInst* call : products) {
      const Routines routines{*call->getModule(), product_of(*call), register_bits_};
      Value* a = factor(*call, 0, routines);
      Value* b = factor(*call, 1, routines);
      IRBuilder<> builder(call);
      Value* positions = routines.product.is_sparse() ? as_given(builder, call->getArgOperand(3))
                                                      : ConstantPointerNull::get(builder.getPtrTy());
      call_routine(builder, routines.multiplier(), {sums.table_of(call), a, b, positions});
    }
    share_tables();
  }

 private:
  Value* temporary(uint64_t bytes) { return temporaries_.emplace_back(tables_.add(bytes, false)); }

  Value* as_given(IRBuilderBase& builder, Value* items) {
    Value* table = temporary(tables_.bytes_for(items));
    tables_.put(builder, items, table);
    return table;
  }

  Value* factor(CallInst& call, unsigned operand, const Routines& routines) {
    Value* items = call.getArgOperand(operand);
    const auto source = sources_.find(items, *call.getParent());
    Function* routine = source ? routines.loader(operand, source->stride) : routines.converter(operand);
    if (Value* known = made_.lookup({items, routine})) return known;
    Value* table = temporary(routines.table_type(operand)->getPrimitiveSizeInBits() / 8);
    IRBuilder<> builder(source ? source->point : &call);
    if (source) {
      Value*& pointers = made_[{source->base, nullptr}];
      if (!pointers || source->point->comesBefore(span_of(pointers).first)) pointers = as_given(builder, source->base);
      call_routine(builder, routine,
                   {table, pointers, builder.getInt64(source->offset), builder.getInt64(source->stride)});
    } else {
      call_routine(builder, routine, {table, as_given(builder, items)});
    }
    return made_[{items, routine}] = table;
  }

  /// The first and the last instruction that name a temporary table.
  static std::pair<Instruction*, Instruction*> span_of(Value* table) {
    const auto users = map_to_vector(table->users(), [](User* user) { return cast<Instruction>(user); });
    const auto [first, last] = std::ranges::minmax_element(users, &Instruction::comesBefore);
    return {*first, *last};
  }

  void share_tables() {
    struct Need {
      AllocaInst* table;
      Instruction *first, *last;
    };
    SmallVector<Need> needs;
    for (AllocaInst* table : std::exchange(temporaries_, {})) {
      const auto [first, last] = span_of(table);
      needs.push_back({table, first, last});
    }
    sort(needs, [](const Need& a, const Need& b) { return a.first->comesBefore(b.first); });
    const auto may_wait = [](const Instruction& call) {
      return is_call_to<Primitive::barrier, Primitive::poll, Primitive::take_turns>(call);
    };
    for (const auto& [table, first, last] : needs) {
      Type* type = table->getAllocatedType();
      if (std::any_of(first->getIterator(), last->getIterator(), may_wait))
        table->setAllocatedType(type = ArrayType::get(type->getScalarType(), member_count(type)));
      auto* spare = find_if(pool_, [&](const auto& entry) {
        return entry.first->getAllocatedType() == type &&
               (entry.second->getParent() != first->getParent() || entry.second->comesBefore(first));
      });
      if (spare == pool_.end()) {
        pool_.emplace_back(table, last);
      } else {
        erase(tables_.added, table);
        replace(*table, spare->first);
        spare->second = last;
      }
    }
  }

  WaveTables& tables_;
  unsigned register_bits_;
  FactorSources sources_;
  DenseMap<std::pair<Value*, Function*>, Value*> made_;
  SmallVector<AllocaInst*> temporaries_;
  SmallVector<std::pair<AllocaInst*, Instruction*>> pool_;  ///< each with its last use so far
};

}  // namespace

SmallVector<AllocaInst*> multiply_in_tables(Function& function, unsigned register_bits) {
  const SmallVector<CallInst*> products = products_in(function);
  if (products.empty()) return {};
  WaveTables tables(function, product_of(*products.front()).wave_size);
  SumWebs sums(products, tables);
  sums.route();
  FactorTables factors(tables, register_bits);
  SmallVector<WeakTrackingVH> loaded;
  for (ArrayRef<CallInst*> rest = products; !rest.empty();) {
    const auto own = rest.take_while([&](CallInst* call) { return call->getParent() == rest.front()->getParent(); });
    factors.multiply(own, sums);
    rest = rest.drop_front(own.size());
  }
  for (CallInst* call : products) loaded.append({call->getArgOperand(0), call->getArgOperand(1)});
  sums.erase_members();
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(loaded);
  return tables.added;
}

bool works_on_tables(const Instruction& instruction) {
  return callee(instruction) && callee(instruction)->getName().starts_with(kTableRoutine);
}

}  // namespace rukh::compiler
