#include "compiler/waves/waves.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/cpu/cpu.hpp"
#include "compiler/support/pipeline.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

/// Instructions that inlining for the sake of regions may add to a kernel. Past that it runs on fibers.
constexpr unsigned kInliningBudget = 20000;

bool reaches(Function& kernel, function_ref<bool(const Instruction&)> matches) {
  return any_of(functions_reached_from(kernel),
                [&](const Function* function) { return any_of(instructions(*function), matches); });
}

bool is_call_to(const Instruction& instruction, Primitive primitive) { return primitive_of(instruction) == primitive; }

/// A kernel with no wave operation cannot tell how its threads are grouped. Two registers for each value hide most of
/// the latency of an instruction, and still leave enough registers.
unsigned choose_width(Function& kernel, image::Isa level, bool in_rows, unsigned wave_size) {
  if (reaches(kernel, [](const Instruction& call) { return is_wave_operation(primitive_of(call)); })) return wave_size;
  if (!in_rows) return 8;
  if (level == image::kIsaV2) return 8;
  // Blocks of two dimensions are seldom wider than 16.
  const bool flat = !reaches(kernel, [](const Instruction& call) { return is_call_to(call, Primitive::thread_y); });
  return level == image::kIsaV4 && flat ? 32 : 16;
}

/// Whether all of its waiting is at barriers of its own.
bool can_be_cut(Function& kernel) {
  return none_of(functions_reached_from(kernel), [&](const Function* function) {
    return any_of(instructions(*function), [&](const Instruction& call) {
      return is_call_to(call, Primitive::poll) || (function != &kernel && is_call_to(call, Primitive::barrier));
    });
  });
}

Body form_body(Function& kernel, const WaveLayout& layout, const Target& target) {
  Function& vector = *vectorise_kernel(kernel, layout);
  for (Function* function : functions_reached_from(vector)) {
    use_x86_arithmetic(*function, layout.isa);
    run_passes(*function, "instsimplify,adce,simplifycfg,early-cse");
  }
  Body body = plan_body(vector, layout.width, target);
  body.plan.in_rows = layout.in_rows;
  const bool takes_turns =
      reaches(vector, [](const Instruction& call) { return is_call_to(call, Primitive::take_turns); });
  if ((body.form == Form::fibers || takes_turns) && can_be_cut(vector)) {
    cut_into_regions(vector, body);
  } else {
    for (CallInst* call : calls_to(*kernel.getParent(), Primitive::take_turns)) call->eraseFromParent();
  }
  return body;
}

}  // namespace

void inline_barriers(Module& module) {
  FunctionSet waiting =
      functions_reaching(module, [](const Instruction& call) { return is_call_to(call, Primitive::barrier); });
  const FunctionSet recursive = recursive_functions(module);
  for (Function* kernel : kernels(module)) {
    SmallVector<CallBase*> work = all<CallBase>(*kernel);
    for (unsigned added = 0; !work.empty() && added < kInliningBudget;) {
      CallBase* call = work.pop_back_val();
      Function* called = call->getCalledFunction();
      if (!waiting.contains(called) || recursive.contains(called)) continue;
      added += called->getInstructionCount();
      InlineFunctionInfo info;
      if (InlineFunction(*call, info).isSuccess()) append_range(work, info.InlinedCallSites);
    }
  }
}

SmallVector<Body, 2> form_waves(Function& kernel, image::Isa isa, const Target& target) {
  SmallVector<Body, 2> bodies;
  for (const bool in_rows : {true, false}) {
    const WaveLayout layout{choose_width(kernel, isa, in_rows, target.wave_size), target.wave_size, in_rows, isa};
    bodies.push_back(form_body(kernel, layout, target));
  }
  return bodies;
}

}  // namespace rukh::compiler
