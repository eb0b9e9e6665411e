// The passes that find what a kernel needs of the runtime and of a scheduler, and make its bodies.
//
// describe_kernels tells the runtime of its shared and private memory, whether it may wait for others, and
// whether several threads may share a block.
//
// A scalar body is the kernel as it stands. For a vector body, choose_layout, vectorise_body and simplify_vector_code
// put the vectoriser to work. plan_body then
// describes either as a straight body, or as one on fibers if it ever waits. keep_only_bodies drops the functions that
// no body calls, such as the scalar originals of vector code, and keeps one of the callees that are alike.

#include <llvm/Transforms/IPO/MergeFunctions.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/cpu/cpu.hpp"
#include "compiler/cpu/x86.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

static_assert(kAnyLength == schedule::kAnyLength && kMostDivisors == schedule::kMostDivisors);
static_assert(kSharedReach <= schedule::kSharedPadding);

/// Twice what an AMD GPU allows.
constexpr uint64_t kMostPrivateBytes = 256 << 10;

/// A bound on what the code generator adds to a frame: at worst it spills every value.
uint64_t spill_bytes(const Function& function) {
  uint64_t bytes = 1024;
  for (const Instruction& instruction : instructions(function)) {
    if (!instruction.getType()->isSized()) continue;
    bytes += std::max<uint64_t>(16, 2 * function.getDataLayout().getTypeAllocSize(instruction.getType()));
  }
  return bytes;
}

/// Fences within a block cost nothing because one thread runs it, so a kernel that has any keeps its blocks whole.
bool is_sliceable(Function& kernel, const Target& target) {
  return target.vectorises() && !target.check && !target.library && has_loose_waves(kernel) &&
         !reaches(kernel, [](const Instruction& instruction) { return isa<FenceInst>(instruction); });
}

constexpr StringLiteral kHiddenFreeze = "rukh.freeze";

/// To see whether a freeze is needed, LLVM climbs the whole dominator tree. A call is as opaque, and is left alone.
void hide_freezes(Function& function) {
  for (FreezeInst* freeze : all<FreezeInst>(function)) {
    std::string name;
    raw_string_ostream(name) << kHiddenFreeze << '.' << *freeze->getType();
    IRBuilder<> builder(freeze);
    CallInst* call = call_by_name(builder, name, freeze->getType(), freeze->getOperand(0));
    for (const Attribute::AttrKind kind : {Attribute::NoUnwind, Attribute::WillReturn}) call->addFnAttr(kind);
    call->setDoesNotAccessMemory();
    replace(*freeze, call);
  }
}

void show_freezes(Function& function) {
  for (CallInst* call : all<CallInst>(function)) {
    if (callee(*call) && callee(*call)->getName().starts_with(kHiddenFreeze))
      replace(*call, IRBuilder<>(call).CreateFreeze(call->getArgOperand(0)));
  }
}

}  // namespace

void describe_kernels(Module& module, const Target& target, Interface& interface) {
  interface.flag_kernels(functions_reaching(module, is_call_to<Primitive::poll, Primitive::grid_barrier>),
                         image::kMayWait);
  for (KernelInfo& info : interface.kernels) {
    Function& kernel = *module.getFunction(info.name);
    if (is_sliceable(kernel, target)) info.flags |= image::kSliceable;
    info.static_shared_bytes = static_shared_bytes(kernel);
    const uint64_t private_bytes = fixed_stack_bytes(kernel);
    info.private_bytes = private_bytes;
    if (private_bytes > kMostPrivateBytes) {
      report_error(kernel, "a thread's local variables take " + Twine(private_bytes) + " bytes; the limit is " +
                               Twine(kMostPrivateBytes));
    }
  }
}

void choose_layout(Module& module, image::Isa isa, Body& body) {
  const auto choose = body.layout.in_rows ? layout_in_rows : layout_for_any_block;
  const Brevity brevity = body.layout.brevity;
  body.layout = choose(*module.getFunction(body.kernel), x86_machine(isa), body.layout.wave_size);
  body.layout.brevity = brevity;
  if (brevity == Brevity::no_guards) body.layout.part = body.layout.width;  // parts only serve the guards
}

void vectorise_body(Module& module, Body& body) {
  body.function = vectorise_kernel(*module.getFunction(body.kernel), body.layout)->getName();
  if (body.layout.has_spans())
    body.limits = define_span_limits(*module.getFunction(body.kernel), body.layout)->getName();
}

void simplify_vector_code(Module& module, const Target& target, image::Isa isa, Body& body) {
  for (Function* function : functions_reached_from(*module.getFunction(body.function))) {
    use_x86_arithmetic_in(*function, isa);  // before LLVM sees an inactive lane divide by zero
    use_x86_bytes(*function, isa);
    shuffle_by_words(*function);
    if (is_long(*function, target)) hide_freezes(*function);
    run_llvm_passes(*function, "instsimplify,adce,simplifycfg,early-cse");
    show_freezes(*function);
  }
}

void plan_body(Module& module, const Target& target, const SharedLayout& offsets, Body& body) {
  Function& function = *module.getFunction(body.function);
  schedule::Plan& plan = body.plan;
  plan.width = body.layout.width;
  plan.part = body.layout.in_one_row ? body.layout.width : body.layout.part;
  plan.wave_size = body.layout.wave_size;
  plan.in_rows = body.layout.in_rows;
  plan.in_order = body.layout.in_order;
  plan.padded = body.layout.padded;
  plan.axis = body.layout.axis;
  plan.joins = body.layout.joins;
  plan.side_stacks = reaches(function, is_call_to<Primitive::side_stacks>);
  // A thread finds its side stack by its index in the block, and there is only room for the threads of a tile.
  plan.by_rows = body.layout.by_rows && plan.side_stacks == 0;
  plan.whole_rows = body.layout.whole_rows;
  plan.grid_axis = body.layout.grid_axis;
  plan.alone = body.layout.alone;
  plan.strided = body.layout.strided;
  plan.shortest_span = body.layout.divided ? body.layout.shortest_span : 0;
  Function& kernel = *module.getFunction(body.kernel);
  plan.sliceable = is_sliceable(kernel, target);
  plan_deferred_sums(kernel, plan);
  plan.shared_bytes = end_of_layout(offsets, kernel);
  for (const GlobalVariable* variable : shared_variables_of(kernel))
    plan.shared_alignment = std::max<uint32_t>(plan.shared_alignment, variable->getAlign().valueOrOne().value());
  plan.stack_bytes = std::min<uint64_t>(fixed_stack_bytes(function, spill_bytes), image::kRunStackBytes / 2);
  plan.recursive = reaches(function, is_call_to<Primitive::check_stack>);
  if (reaches(function, is_call_to<Primitive::barrier, Primitive::meet, Primitive::poll>)) body.form = Form::fibers;
}

void keep_only_bodies(Module& module, const Target& target, const Bodies& bodies) {
  for (Function* kernel : kernels(module)) kernel->setLinkage(GlobalValue::InternalLinkage);
  for (const Body& body : bodies) {
    for (const std::string& name : {body.function, body.limits}) {
      if (!name.empty()) module.getFunction(name)->setLinkage(GlobalValue::ExternalLinkage);
    }
  }
  SmallVector<GlobalValue*> variables(make_pointer_range(module.globals()));
  appendToCompilerUsed(module, variables);
  run_llvm_passes(module, "globaldce");
  removeFromUsedLists(module, [](Constant*) { return true; });
  if (!target.vectorises()) return;
  SmallVector<Function*> callees(make_pointer_range(module));
  erase_if(callees, [](const Function* function) { return !function->hasLocalLinkage(); });
  MergeFunctionsPass::runOnFunctions(callees);
}

}  // namespace rukh::compiler
