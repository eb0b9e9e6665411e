// define_entries: gives each kernel its entry, the image::Run function that picks one of its bodies and hands it to a
// scheduler of devicelib/cpu. The schedulers are linked and inlined, with the body's plan as a constant.
//
// Requires bind_strand.

#include <llvm/IR/DIBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/cpu/cpu.hpp"
#include "compiler/cpu/x86.hpp"
#include "compiler/lock_step/lock_step.hpp"
#include "compiler/support/bitcode.hpp"

namespace rukh::compiler {
namespace {

class EntryBuilder {
 public:
  explicit EntryBuilder(Module& module) : module_(module), builder_(module.getContext()) {}

  Function* define(const KernelInfo& kernel, ArrayRef<Body> bodies) {
    Type* pointer = builder_.getPtrTy();
    Function* run = start(entry_name(kernel.name), builder_.getVoidTy(), {pointer, pointer, pointer});
    run->setLinkage(GlobalValue::ExternalLinkage);
    // Then the kernel's arguments, and all that follows from them, can be hoisted out of the loops over strands.
    run->addParamAttrs(0, AttrBuilder(module_.getContext())
                              .addDereferenceableAttr(kernel.argument_bytes)
                              .addAlignmentAttr(kernel.argument_alignment));
    run->getArg(1)->addAttr(Attribute::NoAlias);
    describe(*run, *module_.getFunction(bodies.front().function));
    for (const Body& body : drop_end(bodies)) {
      Value* full = call_scheduler("fills_strands", builder_.getInt1Ty(), {run->getArg(1), store_plan(body.plan)});
      if (body.layout.has_spans()) full = builder_.CreateAnd(measure_spans(body, *run), full);
      if (body.kernel != kernel.name)
        full = builder_.CreateAnd(call_scheduler("is_apart", builder_.getInt1Ty(), run->getArg(2)), full);
      BasicBlock* fits = BasicBlock::Create(module_.getContext(), "rows", run);
      BasicBlock* other = BasicBlock::Create(module_.getContext(), "any", run);
      builder_.CreateCondBr(full, fits, other);
      builder_.SetInsertPoint(fits);
      schedule_body(body, *run);
      builder_.SetInsertPoint(other);
    }
    schedule_body(bodies.back(), *run);
    return run;
  }

 private:
  Function* start(const Twine& name, Type* result, ArrayRef<Type*> parameters) {
    Function* function =
        Function::Create(FunctionType::get(result, parameters, false), GlobalValue::InternalLinkage, name, module_);
    function->setDoesNotThrow();
    builder_.SetInsertPoint(BasicBlock::Create(module_.getContext(), "", function));
    builder_.SetCurrentDebugLocation({});
    return function;
  }

  /// Code that is inlined keeps its debug information only in a function that has some.
  void describe(Function& run, const Function& body) {
    const DISubprogram* kernel = body.getSubprogram();
    if (!kernel) return;
    DIBuilder info(module_, false, kernel->getUnit());
    DISubprogram* scope =
        info.createFunction(kernel->getFile(), run.getName(), "", kernel->getFile(), kernel->getLine(),
                            info.createSubroutineType(info.getOrCreateTypeArray({})), 0, DINode::FlagArtificial,
                            DISubprogram::SPFlagDefinition);
    run.setSubprogram(scope);
    builder_.SetCurrentDebugLocation(DILocation::get(module_.getContext(), 0, 0, scope));
  }

  CallInst* call_scheduler(StringRef name, Type* result, ArrayRef<Value*> arguments) {
    return call_by_name(builder_, "__rukh_cpu_" + name, result, arguments);
  }

  Constant* store_plan(const schedule::Plan& plan) {
    const auto words = std::bit_cast<std::array<uint32_t, sizeof(plan) / sizeof(uint32_t)>>(plan);
    Constant* value = ConstantDataArray::get(module_.getContext(), words);
    return new GlobalVariable(module_, value->getType(), true, GlobalValue::PrivateLinkage, value, "rukh.plan");
  }

  /// Returns whether the body can run the launch's spans.
  Value* measure_spans(const Body& body, Function& run) {
    Function* limits = module_.getFunction(body.limits);
    limits->setLinkage(GlobalValue::InternalLinkage);
    limits->addFnAttr(Attribute::AlwaysInline);
    spans_ = at_start(run).CreateAlloca(builder_.getInt64Ty(), builder_.getInt32(sizeof(schedule::Spans) / 8));
    return call_scheduler("measure_spans", builder_.getInt1Ty(),
                          {run.getArg(0), run.getArg(1), store_plan(body.plan), limits, spans_});
  }

  Function* define_dispatch(const Body& body, Constant* plan, Function* region) {
    const IRBuilderBase::InsertPointGuard guard(builder_);
    Function* dispatch = start("rukh.regions", builder_.getInt32Ty(), {builder_.getPtrTy(), builder_.getInt32Ty()});
    dispatch->addFnAttr(Attribute::AlwaysInline);
    const auto sweep = [&](Value* number) {
      builder_.CreateRet(call_scheduler(body.together ? "sweep_together" : "sweep", builder_.getInt32Ty(),
                                        {dispatch->getArg(0), number, plan, region}));
    };
    if (!body.loop_per_region) {
      sweep(dispatch->getArg(1));
      return dispatch;
    }
    SwitchInst* choice = builder_.CreateSwitch(dispatch->getArg(1), nullptr);
    for (unsigned number = 0; number < body.regions; ++number) {
      BasicBlock* block = BasicBlock::Create(module_.getContext(), "region", dispatch);
      if (number == 0) {
        choice->setDefaultDest(block);
      } else {
        choice->addCase(builder_.getInt32(number), block);
      }
      builder_.SetInsertPoint(block);
      sweep(builder_.getInt32(number));
    }
    return dispatch;
  }

  void schedule_body(const Body& body, Function& run) {
    Function* function = module_.getFunction(body.function);
    function->setLinkage(GlobalValue::InternalLinkage);
    if (body.form != Form::fibers && !function->hasOptNone()) {
      function->removeFnAttr(Attribute::NoInline);
      function->addFnAttr(Attribute::AlwaysInline);
    }
    Constant* plan = store_plan(body.plan);
    if (body.form == Form::regions) function = define_dispatch(body, plan, function);
    SmallVector<Value*> arguments{run.getArg(0), run.getArg(1), run.getArg(2), plan, function};
    if (body.layout.whole_rows)
      arguments.push_back(body.layout.has_spans() ? spans_ : ConstantPointerNull::get(builder_.getPtrTy()));
    constexpr StringLiteral kSchedulers[] = {"run_straight", "run_regions", "run_fibers"};
    call_scheduler(body.layout.whole_rows ? "run_rows" : kSchedulers[static_cast<int>(body.form)], builder_.getVoidTy(),
                   arguments);
    builder_.CreateRetVoid();
  }

  Module& module_;
  IRBuilder<> builder_;
  Value* spans_ = nullptr;
};

/// Inlines from the top down, so that function pointers and region numbers are constants by the time they are used.
void inline_schedulers(Function& run) {
  SmallVector<CallBase*> work(all<CallBase>(run));
  while (!work.empty()) {
    CallBase* call = work.pop_back_val();
    const Function* called = call->getCalledFunction();
    if (!called || called->isDeclaration() || !called->hasFnAttribute(Attribute::AlwaysInline)) continue;
    const bool ours = called->getName().starts_with("__rukh_cpu_") || called->getName().starts_with("rukh.regions");
    if (!ours && !is_kernel(*called)) continue;
    InlineFunctionInfo info;
    if (InlineFunction(*call, info, false, nullptr, false).isSuccess()) append_range(work, info.InlinedCallSites);
  }
}

}  // namespace

void define_entries(Module& module, const Target& target, const Interface& interface, const Bodies& bodies) {
  x86_code_generator(target.opt_level).adopt(module);
  EntryBuilder builder(module);
  SmallVector<Function*> runs;
  ArrayRef<Body> rest = bodies;
  for (const KernelInfo& kernel : interface.kernels) {
    const ArrayRef<Body> own = rest.take_while(
        [&](const Body& body) { return body.kernel == kernel.name || body.kernel == apart_name(kernel.name); });
    runs.push_back(builder.define(kernel, own));
    rest = rest.drop_front(own.size());
  }
  link_library(module, open_library(module, target, "cpu"));
  for (Function* run : runs) inline_schedulers(*run);
}

}  // namespace rukh::compiler
