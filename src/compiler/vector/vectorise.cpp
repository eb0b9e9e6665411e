// vectorise_kernel: writes the vector function, block by block, by the plan of Shapes.
//
//   entry: br i1 %c, label %then, label %join        entry: mask(then) = %c; mask(join) = !%c; %x = 0
//   then:  %y = ...                             =>          if no lane of mask(then): goto join
//          br label %join                            then:  %y = ...; %x = select mask(then), %y, %x
//   join:  %x = phi [0, %entry], [%y, %then]         join:  mask = the entry's mask again
//
// Masks and phis are written as variables, which edges assign and which become SSA values at the end. A callee gets a
// vector form of its own for each pattern of uniform arguments, with the mask as its first parameter.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/matrix/matrix.hpp"
#include "compiler/support/primitives.hpp"
#include "compiler/vector/values.hpp"

namespace rukh::compiler {
namespace {

/// After this many patterns of uniform arguments, a function's further callers share the one with none.
constexpr unsigned kMostVariants = 4;

/// The vector forms of one kernel's callees.
class Callees {
 public:
  struct Variant {
    Function* scalar;
    uint64_t uniform_arguments;
    Function* vector;
  };

  explicit Callees(const StrandLayout& layout) : layout_(layout) {}

  Variant find(Function& scalar, uint64_t uniform_arguments) {
    SmallVector<Variant, 1>& known = variants_[&scalar];
    const auto with = [&](uint64_t pattern) {
      return find_if(known, [&](const Variant& variant) { return variant.uniform_arguments == pattern; });
    };
    if (with(uniform_arguments) == known.end() && known.size() >= kMostVariants) uniform_arguments = 0;
    if (const Variant* found = with(uniform_arguments); found != known.end()) return *found;
    known.push_back({&scalar, uniform_arguments, declare(scalar, uniform_arguments)});
    return undefined.emplace_back(known.back());
  }

  Function* declare(Function& scalar, uint64_t uniform_arguments) const {
    const auto widen = [&](Type* type, SmallVectorImpl<Type*>& types) {
      for (const Leaf& leaf : leaves_of(type, scalar.getDataLayout()))
        types.push_back(FixedVectorType::get(leaf.type, layout_.width));
    };
    SmallVector<Type*> parameters;
    SmallVector<Type*> results;
    if (!is_kernel(scalar)) widen(Type::getInt1Ty(scalar.getContext()), parameters);
    for (const Argument& argument : scalar.args()) {
      if (is_uniform(argument.getArgNo(), uniform_arguments)) {
        parameters.push_back(argument.getType());
      } else {
        widen(argument.getType(), parameters);
      }
    }
    widen(scalar.getReturnType(), results);
    Type* result =
        results.empty() ? Type::getVoidTy(scalar.getContext()) : StructType::get(scalar.getContext(), results);
    const std::string name = (scalar.getName() + (layout_.is_usual() ? ".rows" : ".any") + Twine(layout_.width)).str();
    Function* vector = Function::Create(FunctionType::get(result, parameters, false), GlobalValue::InternalLinkage,
                                        name, scalar.getParent());
    vector->setDoesNotThrow();
    if (is_kernel(scalar)) vector->addFnAttr(kKernelAttribute);
    return vector;
  }

  static bool is_uniform(unsigned argument, uint64_t pattern) {
    return argument < 64 && (pattern >> argument & 1) != 0;
  }

  SmallVector<Variant> undefined;

 private:
  const StrandLayout& layout_;
  DenseMap<Function*, SmallVector<Variant, 1>> variants_;
};

class Vectoriser {
 public:
  Vectoriser(Function& scalar, const Callees::Variant& variant, const StrandLayout& layout, Callees& callees)
      : scalar_(scalar),
        vector_(*variant.vector),
        callees_(callees),
        shapes_(scalar, layout, variant.uniform_arguments),
        builder_(vector_, layout),
        values_(builder_, shapes_),
        places_(shapes_.blocks().size()) {}

  void run() {
    take_arguments();
    declare_variables();
    builder_.CreateBr(places_.front().block);
    for (unsigned place = 0; place < shapes_.return_place(); ++place) write_block(place);
    write_return();
    finish_masked_code(vector_, variables_);
  }

 private:
  using Variables = SmallVector<AllocaInst*, 2>;

  struct Place {
    BasicBlock* block;
    AllocaInst* waiting = nullptr;  ///< the lanes that have been sent here, unless `mask` can be known otherwise
    Value* mask = nullptr;
    std::optional<unsigned> same_as;  ///< an earlier place with the same lanes
    SmallVector<unsigned, 2> resets;  ///< the places whose variables start afresh here
  };

  Type* mask_type() { return builder_.wide(builder_.getInt1Ty()); }
  AllocaInst* variable(Type* type) { return variables_.emplace_back(builder_.new_variable(type)); }
  Value* read(AllocaInst* variable) { return builder_.CreateLoad(variable->getAllocatedType(), variable); }

  Variables varying_variables(Type* type) {
    return map_to_vector<2>(leaves_of(type, builder_.data_layout()),
                            [&](const Leaf& leaf) { return variable(builder_.wide(leaf.type)); });
  }

  void take_arguments() {
    Argument* next = vector_.arg_begin();
    if (!is_kernel(scalar_)) {
      builder_.set_mask(next++);
    } else if (!builder_.layout().is_full() && !builder_.layout().tests_row_end) {
      builder_.set_mask(lanes_with_threads(builder_));
    }
    entry_mask_ = builder_.mask();
    for (Argument& argument : scalar_.args()) {
      if (shapes_.of(&argument).is_uniform()) {
        values_.define_base(&argument, next++);
        continue;
      }
      Leaves leaves(leaves_of(argument.getType(), builder_.data_layout()).size());
      for (Value*& leaf : leaves) leaf = next++;
      values_.define_leaves(&argument, leaves);
    }
  }

  Variables& variables_of(const PHINode& phi) { return phis_[{&phi, builder_.part().value_or(0)}]; }

  void declare_phi(const PHINode& phi) {
    const Shape shape = shapes_.of(&phi);
    Variables variables = shape.is_varying() ? varying_variables(phi.getType()) : Variables{variable(phi.getType())};
    if (shape.guarded)
      variables.append({variable(builder_.getInt1Ty()), variable(builder_.wide(values_.offset_type(phi.getType())))});
    variables_of(phi) = variables;
  }

  void declare_variables() {
    for (auto [index, facts, place] : enumerate(shapes_.blocks(), places_)) {
      place.block = builder_.new_block(facts.block ? facts.block->getName() : "return");
      if (index == 0 || !facts.block) continue;
      place.same_as = shapes_.same_lanes_as(index);
      if (!place.same_as) {
        place.waiting = variable(mask_type());
        builder_.CreateStore(Constant::getNullValue(mask_type()), place.waiting);
      }
      places_[shapes_.opening_place(index)].resets.push_back(index);
      for (PHINode& phi : facts.block->phis()) values_.for_each_base(&phi, [&] { declare_phi(phi); });
    }
    results_ = varying_variables(scalar_.getReturnType());
  }

  /// No lane is on its way to these places yet. Saying so keeps their variables from living round enclosing loops.
  void reset_variables(const Place& here) {
    for (const unsigned later : here.resets) {
      if (places_[later].waiting) builder_.CreateStore(Constant::getNullValue(mask_type()), places_[later].waiting);
      for (PHINode& phi : shapes_.blocks()[later].block->phis()) {
        values_.for_each_base(&phi, [&] {
          for (AllocaInst* variable : variables_of(phi))
            builder_.CreateStore(PoisonValue::get(variable->getAllocatedType()), variable);
        });
      }
    }
  }

  void write_block(unsigned index) {
    Place& place = places_[index];
    BasicBlock& block = *shapes_.blocks()[index].block;
    builder_.SetInsertPoint(place.block);
    builder_.SetCurrentDebugLocation(block.getFirstNonPHIIt()->getDebugLoc());
    place.mask = index == 0 ? entry_mask_ : place.same_as ? places_[*place.same_as].mask : read(place.waiting);
    builder_.set_mask(place.mask);
    values_.start_block();
    reset_variables(place);
    if (shapes_.skips_if_empty(index)) {
      BasicBlock* body = builder_.new_block();
      builder_.CreateCondBr(builder_.any(place.mask), body, places_[shapes_.next_place(index, {})].block);
      builder_.SetInsertPoint(body);
    }
    for (Instruction& instruction : block) {
      builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
      if (auto* phi = dyn_cast<PHINode>(&instruction)) {
        values_.for_each_base(phi, [&] { read_phi(*phi); });
      } else if (instruction.isTerminator()) {
        write_terminator(index, instruction);
      } else {
        write_instruction(instruction);
      }
    }
  }

  void read_phi(PHINode& phi) {
    const Leaves parts = map_to_vector<2>(variables_of(phi), [&](AllocaInst* variable) { return read(variable); });
    const Shape shape = shapes_.of(&phi);
    if (shape.is_varying()) return values_.define_leaves(&phi, parts);
    if (shape.guarded) return values_.define_guarded(&phi, parts[0], parts[1], parts[2]);
    values_.define_base(&phi, parts[0]);
  }

  void assign(ArrayRef<AllocaInst*> variables, ArrayRef<Value*> parts, Value* only_lanes) {
    for (auto [variable, part] : zip_equal(variables, parts)) {
      builder_.CreateStore(only_lanes ? builder_.CreateSelect(only_lanes, part, read(variable)) : part, variable);
    }
  }

  void send_lanes(const BasicBlock& from, BasicBlock& to, Value* lanes) {
    const unsigned target = shapes_.place_of(&to);
    const bool mixes = shapes_.blocks()[target].mixes_lanes;
    for (PHINode& phi : to.phis()) {
      Value* value = phi.getIncomingValueForBlock(&from);
      if (isa<UndefValue>(value)) continue;
      const Shape shape = shapes_.of(&phi);
      values_.for_each_base(&phi, [&] {
        Leaves parts = shape.is_varying() ? values_.leaves(value) : Leaves{values_.base(value)};
        if (shape.guarded) parts.append({values_.flag(value), values_.offsets(value)});
        assign(variables_of(phi), parts, mixes ? lanes : nullptr);
      });
    }
    if (AllocaInst* waiting = places_[target].waiting)
      builder_.CreateStore(mixes ? builder_.CreateOr(lanes, read(waiting)) : lanes, waiting);
  }

  void go_on(unsigned from, ArrayRef<unsigned> targets) {
    builder_.CreateBr(places_[shapes_.next_place(from, targets)].block);
  }

  void write_terminator(unsigned index, Instruction& terminator) {
    const BasicBlock& block = *terminator.getParent();
    if (auto* exit = dyn_cast<ReturnInst>(&terminator)) {
      if (exit->getReturnValue()) assign(results_, values_.leaves(exit->getReturnValue()), nullptr);
      return go_on(index, shapes_.return_place());
    }
    auto* branch = dyn_cast<BranchInst>(&terminator);
    if (!branch) {
      builder_.CreateUnreachable();
      return;
    }
    const auto targets =
        map_to_vector<2>(successors(&terminator), [&](const BasicBlock* to) { return shapes_.place_of(to); });
    if (branch->isConditional() && !shapes_.of(branch->getCondition()).is_uniform()) {
      Value* condition = builder_.CreateFreeze(values_.lanes(branch->getCondition()));
      send_lanes(block, *branch->getSuccessor(0), builder_.active(condition));
      send_lanes(block, *branch->getSuccessor(1), builder_.active(builder_.CreateNot(condition)));
      return go_on(index, targets);
    }
    SmallVector<BasicBlock*, 2> edges{builder_.GetInsertBlock()};
    if (branch->isConditional()) {
      edges = {builder_.new_block(), builder_.new_block()};
      builder_.CreateCondBr(values_.base(branch->getCondition()), edges[0], edges[1],
                            branch->getMetadata(LLVMContext::MD_prof));
    }
    for (auto [side, edge] : enumerate(edges)) {
      builder_.SetInsertPoint(edge);
      if (side != 0) values_.start_block();
      send_lanes(block, *branch->getSuccessor(side), builder_.mask());
      go_on(index, targets[side]);
    }
  }

  void write_return() {
    builder_.SetInsertPoint(places_.back().block);
    if (results_.empty()) {
      builder_.CreateRetVoid();
      return;
    }
    const Leaves parts = map_to_vector<2>(results_, [&](AllocaInst* variable) { return read(variable); });
    builder_.CreateAggregateRet(parts.data(), parts.size());
  }

  /// Whether doing it once does it for all lanes.
  bool is_done_once(const Instruction& instruction) const {
    if (isa<FenceInst>(instruction) || works_on_tables(instruction)) return true;
    if (isa<StoreInst, MemIntrinsic>(instruction)) {
      return all_of(instruction.operand_values(),
                    [&](const Value* operand) { return shapes_.of(operand).is_uniform(); }) &&
             !isa<MemMoveInst>(instruction);
    }
    return is_call_to<Primitive::barrier, Primitive::grid_barrier, Primitive::poll, Primitive::take_turns,
                      Primitive::check_stack, Primitive::sleep>(instruction);
  }

  void write_instruction(Instruction& instruction) {
    const Primitive primitive = primitive_of(instruction);
    if (primitive == Primitive::wave_sync || primitive == Primitive::lock_step) return;
    // Vector accesses are not volatile themselves.
    if (instruction.isVolatile()) builder_.CreateFence(AtomicOrdering::SequentiallyConsistent, SyncScope::SingleThread);
    if (primitive == Primitive::ballot) {
      values_.define_base(&instruction, widen_ballot(values_, cast<CallInst>(instruction)));
    } else if (is_question(instruction)) {
      values_.define_base(&instruction, answer_question(values_, cast<CallInst>(instruction)));
    } else if (primitive == Primitive::shuffle) {
      Value* result = widen_shuffle(values_, cast<CallInst>(instruction));
      shapes_.of(&instruction).is_uniform() ? values_.define_base(&instruction, result)
                                            : values_.define_leaves(&instruction, {result});
    } else if (const auto* hint = dyn_cast<IntrinsicInst>(&instruction);
               hint && hint->getIntrinsicID() == Intrinsic::prefetch) {
      values_.for_each_base(hint->getArgOperand(0), [&] { write_prefetch(*hint); });
    } else if (is_done_once(instruction)) {
      values_.scalar_copy(instruction, [&](Value* v) {
        return shapes_.of(v).is_varying() ? Constant::getNullValue(v->getType()) : values_.base(v);
      });
    } else if (!instruction.getType()->isVoidTy() && !shapes_.of(&instruction).is_varying()) {
      values_.compute_linear(instruction);
    } else {
      values_.define_leaves(&instruction, widen(instruction));
    }
  }

  /// Fetches the cache lines of a linear address. For any other it would cost more than it gains.
  void write_prefetch(const IntrinsicInst& hint) {
    Value* pointer = hint.getArgOperand(0);
    const Shape shape = shapes_.of(pointer);
    if (shape.is_varying() || shape.stride < 0 || shape.stride > 16) return;
    for (int64_t offset = 0; offset == 0 || offset < shape.stride * builder_.width(); offset += 64) {
      Value* line = builder_.CreatePtrAdd(values_.base(pointer), builder_.getInt64(offset));
      values_.scalar_copy(hint, [&](Value* operand) { return operand == pointer ? line : operand; });
    }
  }

  /// A store at one index of a private array may spoil the copies of the inactive lanes, if none will use its own
  /// again.
  bool needs_no_mask(const StoreInst& store) {
    const auto* array = dyn_cast<AllocaInst>(getUnderlyingObject(store.getPointerOperand(), 0));
    const Shape shape = shapes_.of(store.getPointerOperand());
    if (builder_.is_full() || !array || !array->hasMetadata(kInterleaved) || shape.is_varying() || shape.guarded ||
        shape.split ||
        shape.stride != static_cast<int64_t>(builder_.data_layout().getTypeStoreSize(store.getAccessType())))
      return false;
    const auto [last, is_new] = last_uses_.try_emplace(array);
    if (is_new) last->second = last_use(*array);
    const auto& waiting = shapes_.blocks()[shapes_.place_of(store.getParent())].pending;
    return waiting.empty() || waiting.front() > last->second;
  }

  /// The last place from which a lane can come to a use of the array.
  unsigned last_use(const AllocaInst& array) const {
    SmallSetVector<const Value*, 16> uses;
    uses.insert(&array);
    unsigned last = 0;
    for (size_t i = 0; i < uses.size(); ++i) {
      // A serial loop may return a pointer among its results.
      const Type* type = uses[i]->getType();
      if ((type->isPointerTy() || type->isStructTy()) && !isa<LoadInst>(uses[i])) uses.insert_range(uses[i]->users());
      const BasicBlock* block = cast<Instruction>(uses[i])->getParent();
      const Loop* loop = shapes_.loops().getLoopFor(block);
      last = std::max(last, shapes_.place_of(loop ? loop->getOutermostLoop()->getLoopLatch() : block));
    }
    return last;
  }

  Leaves widen(Instruction& instruction) {
    if (auto* load = dyn_cast<LoadInst>(&instruction)) return widen_load(values_, *load);
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return widen_atomic_update(values_, *update);
    if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      Value* mask = builder_.mask();
      if (needs_no_mask(*store)) builder_.set_mask(Constant::getAllOnesValue(mask_type()));
      widen_store(values_, *store);
      builder_.set_mask(mask);
      return {};
    }
    if (Function* called = callee(instruction); called && !called->isDeclaration()) {
      if (!called->hasFnAttribute(kForEachLane)) return call(cast<CallInst>(instruction), *called);
      remark(values_, instruction, "this loop is a loop over lanes, as vector code would be slower");
      return repeat_for_lanes(values_, instruction);
    }
    if (std::optional<Leaves> leaves = widen_operation(values_, instruction)) return *leaves;
    const bool ends = callee(instruction) && callee(instruction)->doesNotReturn();
    if (!ends)
      remark(values_, instruction,
             instruction.isAtomic() ? "this atomic operation is a loop over lanes"
                                    : "this operation is a loop over lanes");
    return repeat_for_lanes(values_, instruction);
  }

  Leaves call(CallInst& call, Function& called) {
    uint64_t pattern = 0;
    for (const Use& argument : call.args()) {
      if (argument.getOperandNo() < 64 && shapes_.of(argument).is_uniform())
        pattern |= uint64_t{1} << argument.getOperandNo();
    }
    const Callees::Variant variant = callees_.find(called, pattern);
    SmallVector<Value*> arguments{builder_.mask()};
    for (const Use& argument : call.args()) {
      const bool uniform = Callees::is_uniform(argument.getOperandNo(), variant.uniform_arguments);
      arguments.append(uniform ? Leaves{values_.base(argument)} : values_.leaves(argument));
    }
    Value* result = builder_.CreateCall(variant.vector, arguments);
    const unsigned count = result->getType()->getNumContainedTypes();
    return map_to_vector<2>(seq(count), [&](unsigned leaf) { return builder_.CreateExtractValue(result, leaf); });
  }

  Function& scalar_;
  Function& vector_;
  Callees& callees_;
  const Shapes shapes_;
  StrandBuilder builder_;
  StrandValues values_;
  SmallVector<Place, 0> places_;
  DenseMap<std::pair<const PHINode*, unsigned>, Variables> phis_;  ///< for each part, if it is split
  DenseMap<const AllocaInst*, unsigned> last_uses_;
  Variables results_;
  SmallVector<AllocaInst*> variables_;
  Value* entry_mask_ = nullptr;
};

void define(const Callees::Variant& variant, const StrandLayout& layout, Callees& callees) {
  ValueToValueMapTy clones;
  Function* copy = CloneFunction(variant.scalar, clones);
  prepare_to_vectorise(*copy, layout);
  outline_serial_loops(*copy, layout, variant.uniform_arguments);
  flatten_shared_updates(*copy, layout, variant.uniform_arguments);
  merge_loads(*copy, layout, variant.uniform_arguments);
  merge_runs(*copy, layout, variant.uniform_arguments);
  widen_indices(*copy, layout, variant.uniform_arguments);
  if (is_kernel(*copy) && (layout.is_full() || layout.tests_row_end) && layout.brevity == Brevity::none) {
    copy_guarded_code(*copy, layout);
    test_guards_at_once(*copy, layout);
    unpack_words(*copy, layout);
  }
  Vectoriser(*copy, variant, layout, callees).run();
  variant.vector->setSubprogram(copy->getSubprogram());
  copy->eraseFromParent();
}

}  // namespace

Function* vectorise_kernel(Function& kernel, const StrandLayout& layout) {
  Callees callees(layout);
  Function* vector = callees.declare(kernel, 0);
  define({&kernel, 0, vector}, layout, callees);
  while (!callees.undefined.empty()) define(callees.undefined.pop_back_val(), layout, callees);
  return vector;
}

}  // namespace rukh::compiler
