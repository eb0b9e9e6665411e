// fold_waves: runs each wave of 64 as one warp, whose thread t holds lanes t and t + 32.
//
//   entry: br i1 %c, then, join            entry: on0 = present0 && %c0;  on1 = present1 && %c1
//   then:  %v = load ptr %p         =>            if no thread has on0 || on1: goto join
//          %w = add i32 %v, 1              then:  if on0: %v0 = load %p0;  if on1: %v1 = load %p1
//          br join                                %w0 = add %v0, 1;  %w1 = add %v1, 1
//
// The warp goes through the blocks as AMD's hardware does, by a LanePlan, and never parts but for one guarded
// instruction, which ptxas then predicates. So barriers and wave operations always have all 32 threads. Uniform values
// are computed once. The two halves' instructions lie side by side, and hide each other's latency as two warps would.
//
// A callee that holds a wave operation or asks for its lane's place gets a folded form too. Any other is called once
// for each lane. A kernel whose lanes cannot tell how many they are stays as it is.
// One with wave operations gets a second entry, for blocks whose rows are whole waves.
//
// It requires the marks for lanes that run in any order, and that only kernels allocate on the stack, at their start.

#include <llvm/IR/IntrinsicsNVPTX.h>

#include "compiler/nvptx/fold_plan.hpp"
#include "compiler/nvptx/folded_waves.hpp"
#include "compiler/nvptx/nvptx.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

/// Each function with its folded form.
using FoldedForms = DenseMap<const Function*, Function*>;

class FunctionFolder {
 public:
  FunctionFolder(Function& function, const FoldedForms& forms, const FoldPlan& plan)
      : function_(function),
        folded_(*forms.at(&function)),
        forms_(forms),
        plan_(plan),
        builder_(folded_.getArg(folded_.arg_size() - 1)),
        places_(plan.blocks().size()) {}

  void run() {
    builder_.SetInsertPoint(BasicBlock::Create(folded_.getContext(), "", &folded_));
    for (Place& place : places_) place.block = BasicBlock::Create(folded_.getContext(), "", &folded_);
    take_arguments();
    declare_variables();
    builder_.CreateBr(places_.front().block);
    for (unsigned place = 0; place < plan_.return_place(); ++place) write_block(place);
    write_return();
    finish_masked_code(folded_, variables_);
  }

 private:
  struct Place {
    BasicBlock* block = nullptr;
    Halves on{};
    Halves waiting{};  ///< variables for the lanes that have been sent here, unless they are those of `same_as`
    std::optional<unsigned> same_as;
    SmallVector<unsigned, 2> opens;  ///< the places whose variables start afresh here
  };

  Halves of(Value* value) const { return isa<Instruction, Argument>(value) ? values_.at(value) : Halves{value, value}; }

  Halves make(bool is_uniform, function_ref<Value*(unsigned)> make_half) {
    Value* low = make_half(0);
    return {low, is_uniform ? low : make_half(1)};
  }

  Halves new_variables(Type* type, bool is_uniform = false) {
    return make(is_uniform, [&](unsigned) { return variables_.emplace_back(builder_.CreateAlloca(type)); });
  }

  Halves read(Halves variables) {
    Type* type = cast<AllocaInst>(variables[0])->getAllocatedType();
    return make(variables[0] == variables[1],
                [&](unsigned half) { return builder_.CreateLoad(type, variables[half]); });
  }

  void write(Halves variables, Halves values) {
    make(variables[0] == variables[1],
         [&](unsigned half) { return builder_.CreateStore(values[half], variables[half]); });
  }

  Halves choose(Halves conditions, Halves if_so, Halves otherwise) {
    return for_halves(
        [&](unsigned half) { return builder_.CreateSelect(conditions[half], if_so[half], otherwise[half]); });
  }

  BasicBlock* next_block() {
    return BasicBlock::Create(folded_.getContext(), "", &folded_, builder_.GetInsertBlock()->getNextNode());
  }

  void take_arguments() {
    const unsigned stride = is_kernel(function_) ? 0 : function_.arg_size() + 1;
    const auto arguments = [&](unsigned number) {
      return for_halves([&](unsigned half) { return folded_.getArg(half * stride + number); });
    };
    for (Argument& argument : function_.args()) values_[&argument] = arguments(argument.getArgNo() + (stride != 0));
    places_.front().on = !is_kernel(function_)   ? arguments(0)
                         : is_in_rows(function_) ? builder_.start_in_rows()
                                                 : builder_.present();
  }

  void declare_variables() {
    for (AllocaInst* local : all<AllocaInst>(function_)) {
      if (local->isStaticAlloca())
        values_[local] = for_halves([&](unsigned) { return builder_.Insert(local->clone()); });
    }
    for (unsigned index = 1; index < plan_.return_place(); ++index) {
      Place& place = places_[index];
      place.same_as = plan_.same_lanes_as(index);
      if (!place.same_as) write(place.waiting = new_variables(builder_.getInt1Ty()), of(builder_.getFalse()));
      places_[plan_.opening_place(index)].opens.push_back(index);
      for (PHINode& phi : plan_.blocks()[index].block->phis())
        phis_[&phi] = new_variables(phi.getType(), plan_.is_uniform(&phi));
    }
    if (!function_.getReturnType()->isVoidTy()) results_ = new_variables(function_.getReturnType());
  }

  void write_block(unsigned index) {
    Place& place = places_[index];
    builder_.SetInsertPoint(place.block);
    if (index != 0) place.on = place.same_as ? places_[*place.same_as].on : read(place.waiting);
    on_ = place.on;
    for (const unsigned later : place.opens) {
      if (!places_[later].same_as) write(places_[later].waiting, of(builder_.getFalse()));
      for (PHINode& phi : plan_.blocks()[later].block->phis())
        write(phis_.at(&phi), of(PoisonValue::get(phi.getType())));
    }
    if (plan_.skips_if_empty(index)) {
      BasicBlock* body = next_block();
      builder_.CreateCondBr(builder_.any_thread(builder_.CreateOr(on_[0], on_[1])), body, after(index, {}));
      builder_.SetInsertPoint(body);
    }
    BasicBlock& block = *plan_.blocks()[index].block;
    for (Instruction& instruction : drop_end(block)) {
      const Halves values = write_instruction(instruction);
      values_[&instruction] = values;
    }
    write_terminator(index, *block.getTerminator());
  }

  Halves write_instruction(Instruction& instruction) {
    if (values_.contains(&instruction)) return of(&instruction);
    if (isa<PHINode>(instruction)) return read(phis_.at(&instruction));
    if (isa<FenceInst>(instruction)) return {builder_.Insert(instruction.clone())};
    if (auto* call = dyn_cast<CallInst>(&instruction)) {
      const auto operands = map_to_vector(call->args(), [&](Value* operand) { return of(operand); });
      const auto* hint = dyn_cast<IntrinsicInst>(call);
      if (hint && hint->isAssumeLikeIntrinsic() && call->getType()->isVoidTy()) return {};
      if (asks_for_place(*call)) return builder_.place(*call);
      if (is_joint_operation(*call)) return builder_.joint_operation(*call, on_, operands);
      if (Function* form = forms_.lookup(callee(*call)))
        return builder_.call_folded(form, on_, operands, folded_.getArg(folded_.arg_size() - 1));
    }
    if (auto* load = dyn_cast<LoadInst>(&instruction); load && !load->isSimple()) return observe(*load);
    const bool is_guarded = plan_.needs_guard(instruction);
    const bool is_once = !is_guarded && !instruction.getType()->isVoidTy() && plan_.is_uniform(&instruction);
    return make(is_once, [&](unsigned half) {
      return guard(is_guarded ? on_[half] : builder_.getTrue(), copy_for(instruction, half));
    });
  }

  Instruction& copy_for(const Instruction& instruction, unsigned half) const {
    Instruction* copy = instruction.clone();
    for (Use& operand : copy->operands()) operand = of(operand)[half];
    copy->setMetadata(LLVMContext::MD_alias_scope, nullptr);  // which held for one lane
    copy->setMetadata(LLVMContext::MD_noalias, nullptr);
    if (is_harmless(instruction)) copy->dropUBImplyingAttrsAndMetadata();
    return *copy;
  }

  /// Lanes that watch one address must see one value, so the first instruction serves as many as it can.
  Halves observe(LoadInst& load) {
    const Halves addresses = of(load.getPointerOperand());
    Instruction& first = copy_for(load, 0);
    first.setOperand(0, builder_.CreateSelect(on_[0], addresses[0], addresses[1]));
    Value* seen = guard(builder_.CreateOr(on_[0], on_[1]), first);
    Value* both = builder_.CreateAnd(on_[0], on_[1]);
    Value* again = builder_.CreateLogicalAnd(both, builder_.CreateICmpNE(addresses[0], addresses[1]));
    return {seen, builder_.CreateSelect(again, guard(again, copy_for(load, 1)), seen)};
  }

  Value* guard(Value* on, Instruction& instruction) {
    if (on == builder_.getTrue()) return builder_.Insert(&instruction);
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* rest = next_block();
    BasicBlock* guarded = next_block();
    builder_.CreateCondBr(on, guarded, rest);
    builder_.SetInsertPoint(guarded);
    builder_.Insert(&instruction);
    builder_.CreateBr(rest);
    builder_.SetInsertPoint(rest);
    if (instruction.getType()->isVoidTy()) return nullptr;
    PHINode* result = builder_.CreatePHI(instruction.getType(), 2);
    result->addIncoming(&instruction, guarded);
    result->addIncoming(PoisonValue::get(instruction.getType()), before);
    return result;
  }

  BasicBlock* after(unsigned index, ArrayRef<unsigned> targets) const {
    return places_[plan_.next_place(index, targets)].block;
  }

  /// Returns the place of `to`.
  unsigned send_lanes(const BasicBlock& from, BasicBlock& to, Halves lanes) {
    const unsigned target = plan_.place_of(&to);
    const bool mixes = plan_.blocks()[target].mixes_lanes;
    const auto assign = [&](Halves variables, Halves values) {
      write(variables, mixes ? choose(lanes, values, read(variables)) : values);
    };
    for (PHINode& phi : to.phis()) assign(phis_.at(&phi), of(phi.getIncomingValueForBlock(&from)));
    if (!places_[target].same_as) assign(places_[target].waiting, mixes ? of(builder_.getTrue()) : lanes);
    return target;
  }

  void write_terminator(unsigned index, Instruction& terminator) {
    if (auto* exit = dyn_cast<ReturnInst>(&terminator)) {
      if (exit->getReturnValue()) write(results_, of(exit->getReturnValue()));
      builder_.CreateBr(after(index, plan_.return_place()));
    } else if (auto* branch = dyn_cast<BranchInst>(&terminator)) {
      write_branch(index, *branch);
    } else {
      // Some lane is ending the kernel, and may have to tell the host first.
      builder_.meet();
      builder_.CreateIntrinsic(Intrinsic::trap, {});
      builder_.CreateUnreachable();
    }
  }

  void write_branch(unsigned index, BranchInst& branch) {
    const auto send = [&](unsigned side, Halves lanes) {
      return send_lanes(*branch.getParent(), *branch.getSuccessor(side), lanes);
    };
    if (branch.isUnconditional()) {
      builder_.CreateBr(after(index, send(0, on_)));
      return;
    }
    const Halves conditions = of(branch.getCondition());
    if (!plan_.is_uniform(branch.getCondition())) {
      const Halves none = of(builder_.getFalse());
      const Halves negated = for_halves([&](unsigned half) { return builder_.CreateNot(conditions[half]); });
      builder_.CreateBr(after(index, {send(0, choose(on_, conditions, none)), send(1, choose(on_, negated, none))}));
      return;
    }
    // Not even a race on what the threads have loaded may part them.
    Value* condition = plan_.is_steady(branch.getCondition()) ? conditions[0] : builder_.any_thread(conditions[0]);
    const std::array edges{next_block(), next_block()};
    builder_.CreateCondBr(condition, edges[0], edges[1], branch.getMetadata(LLVMContext::MD_prof));
    for (const auto [side, edge] : enumerate(edges)) {
      builder_.SetInsertPoint(edge);
      builder_.CreateBr(after(index, send(side, on_)));
    }
  }

  void write_return() {
    builder_.SetInsertPoint(places_.back().block);
    results_[0] ? builder_.CreateAggregateRet(read(results_).data(), 2) : builder_.CreateRetVoid();
  }

  Function& function_;
  Function& folded_;
  const FoldedForms& forms_;
  const FoldPlan& plan_;
  WaveBuilder builder_;
  SmallVector<Place, 0> places_;
  Halves on_{};  ///< the lanes of the block that is being written
  DenseMap<const Value*, Halves> values_;
  DenseMap<const Value*, Halves> phis_;  ///< their variables
  Halves results_{};
  SmallVector<AllocaInst*> variables_;
};

uint64_t most_threads_of(const Function& kernel) {
  return kernel.getFnAttributeAsParsedInteger(kMaxThreadsAttribute, 1024);
}

/// Its last parameter is the image::FoldedBlock.
Function* declare_folded_form(Function& function) {
  LLVMContext& context = function.getContext();
  SmallVector<Type*> parameters(function.getFunctionType()->params());
  parameters.push_back(folded_block_type(context));
  FunctionType* type = is_kernel(function) ? FunctionType::get(function.getReturnType(), parameters, false)
                                           : WaveBuilder::folded_type(function.getFunctionType(), parameters.back());
  Function* form = Function::Create(type, function.getLinkage(), function.getName() + ".folded", function.getParent());
  if (is_kernel(function)) {
    form->copyAttributesFrom(&function);
    const uint64_t waves = divideCeil(most_threads_of(function), 2 * kWarpLanes);
    form->addFnAttr("nvvm.maxntid", std::to_string(waves * kWarpLanes));
    // LLVM would take the accesses through such a pointer past the marks.
    for (Argument& argument : form->args()) {
      if (!argument.onlyReadsMemory()) argument.removeAttr(Attribute::NoAlias);
    }
  } else {
    form->setAttributes(AttributeList::get(context, function.getAttributes().getFnAttrs(), {}, {}));
  }
  for (const auto promise : {Attribute::Memory, Attribute::NoSync, Attribute::Speculatable})
    form->removeFnAttr(promise);
  form->setConvergent();
  return form;
}

/// Gives each lane its own copy of the arguments that are passed in memory, unless all lanes only read the same.
void copy_own_arguments(Function& function) {
  for (Argument& argument : function.args()) {
    if (!argument.hasByValAttr() || (is_kernel(function) && argument.onlyReadsMemory())) continue;
    IRBuilder<> builder = at_start(function);
    AllocaInst* own = builder.CreateAlloca(argument.getParamByValType());
    own->setAlignment(std::max(own->getAlign(), argument.getParamAlign().valueOrOne()));
    argument.replaceAllUsesWith(own);
    builder.CreateMemCpy(own, own->getAlign(), &argument, argument.getParamAlign(),
                         argument.getPassPointeeByValueCopySize(function.getDataLayout()));
  }
}

/// Such a kernel mostly deals its work out by `threadIdx.x / 64`, which is uniform only in rows of whole waves.
bool gains_by_rows(Function* function) {
  return is_kernel(*function) && most_threads_of(*function) >= 2 * kWarpLanes &&
         any_of(instructions(*function), [](const Instruction& instruction) {
           return is_joint_operation(instruction) && !is_barrier(instruction) && !instruction.getType()->isVoidTy();
         });
}

/// In the kernels that stay as they are, and in their callees.
void number_unfolded_lanes(Module& module) {
  for (CallInst* question : all<CallInst>(module)) {
    if (!is_call_to<Primitive::lane, Primitive::thread_index>(*question)) continue;
    IRBuilder<> builder(question);
    const auto read = [&](Intrinsic::ID special) { return builder.CreateIntrinsic(special, {}); };
    Value* index = read(Intrinsic::nvvm_read_ptx_sreg_tid_z);
    for (const auto [side, coordinate] :
         {std::pair(Intrinsic::nvvm_read_ptx_sreg_ntid_y, Intrinsic::nvvm_read_ptx_sreg_tid_y),
          std::pair(Intrinsic::nvvm_read_ptx_sreg_ntid_x, Intrinsic::nvvm_read_ptx_sreg_tid_x)}) {
      index = builder.CreateMul(index, read(side));
      index = builder.CreateAdd(index, read(coordinate));
    }
    replace(*question, is_call_to<Primitive::lane>(*question) ? builder.CreateAnd(index, 2 * kWarpLanes - 1) : index);
  }
}

}  // namespace

void fold_waves(Module& module, Interface& interface) {
  const FunctionSet skipping = functions_skipping_barriers(module);
  const FunctionSet telling = functions_reaching(module, [&](const Instruction& instruction) {
    return (is_joint_operation(instruction) && !is_barrier(instruction)) || skipping.contains(callee(instruction));
  });
  const FunctionSet aware = functions_reaching(module, [](const Instruction& instruction) {
    return is_joint_operation(instruction) || asks_for_place(instruction);
  });
  FunctionSet folded;
  for (Function* kernel : kernels(module)) {
    if (!telling.contains(kernel) && !skipping.contains(kernel)) continue;
    for (Function* function : functions_reached_from(*kernel)) {
      if (aware.contains(function)) folded.insert(function);
    }
  }
  interface.flag_kernels(folded, image::kPtxFolded);

  const FunctionSet in_rows(from_range, make_filter_range(folded, gains_by_rows));
  interface.flag_kernels(in_rows, image::kPtxInRows);
  for (Function* kernel : in_rows) folded.insert(&copy_for_rows(*kernel));

  for (Function* function : folded) {
    copy_own_arguments(*function);
    simplify_control_flow(*function);
  }
  Footprints before_unrolling(module);
  for (Function* function : folded) {
    if (!is_kernel(*function) && !telling.contains(function)) continue;  // a kernel that is not folded may call it too
    if (unroll_masked_loops(FoldPlan(*function, folded, before_unrolling))) simplify_control_flow(*function);
  }
  Footprints footprints(module);
  FoldedForms forms;
  for (Function* function : folded) forms[function] = declare_folded_form(*function);
  for (Function* function : folded) FunctionFolder(*function, forms, FoldPlan(*function, folded, footprints)).run();
  for (Function* function : folded) {
    // InstCombine would pull the users of guarded loads into the guards, which ptxas then leaves as branches.
    run_llvm_passes(*forms[function], "instsimplify,early-cse,adce,simplifycfg");
    if (!is_kernel(*function)) continue;
    forms[function]->takeName(function);
    function->replaceAllUsesWith(forms[function]);
    function->eraseFromParent();
  }
  run_llvm_passes(module, "globaldce");
  number_unfolded_lanes(module);
}

}  // namespace rukh::compiler
