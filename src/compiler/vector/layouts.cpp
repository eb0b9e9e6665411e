#include "compiler/vector/vector.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/cpu/cpu.hpp"
#include "compiler/lock_step/divergence.hpp"
#include "compiler/lock_step/lock_step.hpp"
#include "compiler/support/code_generator.hpp"
#include "compiler/support/primitives.hpp"
#include "compiler/vector/shapes.hpp"

namespace rukh::compiler {
namespace {

/// Instructions that inlining for the sake of regions may add to a kernel. Past that it runs on fibers.
constexpr unsigned kInliningBudget = 20000;

constexpr unsigned kNarrowest = 8;
/// In all the parts of the body that runs any block.
constexpr size_t kMostAccesses = 64;

bool reaches(Function& kernel, function_ref<bool(const Instruction&)> matches) {
  return any_of(functions_reached_from(kernel),
                [&](const Function* function) { return any_of(instructions(*function), matches); });
}

bool is_call_to(const Instruction& instruction, Primitive primitive) { return primitive_of(instruction) == primitive; }

/// Whether all of its waiting is at barriers of its own.
bool can_be_cut(Function& kernel) {
  return none_of(functions_reached_from(kernel), [&](const Function* function) {
    return any_of(instructions(*function), [&](const Instruction& call) {
      return is_call_to(call, Primitive::poll) || (function != &kernel && is_barrier(call));
    });
  });
}

/// Many kernels read all that they need and then store once. At that one mark, narrow strands can take turns instead.
bool is_lone_mark(const Instruction& operation, Function& kernel) {
  if (!is_call_to(operation, Primitive::lock_step) || operation.getFunction() != &kernel ||
      isa<MemTransferInst>(operation.getNextNode()) || !can_be_cut(kernel))
    return false;
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  // The turns of a loop that strides over the grid would have to come first.
  const auto is_grid_size = [](const Instruction& call) { return is_call_to(call, Primitive::grid_dim_x); };
  return !loops.getLoopFor(operation.getParent()) && (loops.empty() || none_of(instructions(kernel), is_grid_size));
}

/// Lanes can tell how they are grouped at a wave operation, at a mark, and at a barrier that some of them skip.
bool needs_whole_waves(Function& kernel) {
  SmallVector<const Instruction*> operations;
  for (const Function* function : functions_reached_from(kernel)) {
    for (const Instruction& call : instructions(*function)) {
      if (is_wave_operation(primitive_of(call))) operations.push_back(&call);
    }
  }
  if (operations.size() > 1 || (!operations.empty() && !is_lone_mark(*operations.front(), kernel))) return true;
  if (!reaches(kernel, is_barrier)) return false;
  return !can_be_cut(kernel) || !branches_guarding(kernel, divergent_branches(kernel), is_barrier).empty();
}

/// How many of the kernel's own accesses would be gathers or scatters. Those in loops count for more.
uint64_t count_scattered(Function& prepared, const WaveLayout& layout) {
  const Shapes shapes(prepared, layout);
  uint64_t count = 0;
  for (const Instruction& access : instructions(prepared)) {
    const Value* pointer = getLoadStorePointerOperand(&access);
    if (pointer && shapes.of(pointer).is_varying())
      count += uint64_t{1} << 2 * std::min(shapes.loops().getLoopDepth(access.getParent()), 4U);
  }
  return count;
}

/// Narrower parts pay where the kernel cuts the thread's index into short rows itself.
unsigned choose_part(Function& kernel, WaveLayout layout) {
  ValueToValueMapTy clones;
  Function* copy = CloneFunction(&kernel, clones);
  prepare_for_waves(*copy, layout);
  unsigned best = layout.part;
  for (uint64_t least = count_scattered(*copy, layout); least != 0 && layout.part > kNarrowest;) {
    layout.part /= 2;
    if (const uint64_t count = count_scattered(*copy, layout); 2 * count <= least) {
      least = count;
      best = layout.part;
    }
  }
  copy->eraseFromParent();
  return best;
}

WaveLayout layout_in_rows(Function& kernel, image::Isa isa, unsigned wave_size) {
  // Blocks of two dimensions are seldom wider than 16.
  const bool flat = !reaches(kernel, [](const Instruction& call) { return is_call_to(call, Primitive::thread_y); });
  if (!needs_whole_waves(kernel)) {
    // Two registers for each value hide most of the latency of an instruction, and still leave enough registers.
    const unsigned width = isa == image::kIsaV2 ? kNarrowest : isa == image::kIsaV4 && flat ? 32 : 16;
    return {width, width, wave_size, true, isa};
  }
  WaveLayout layout{wave_size, flat ? wave_size : 16, wave_size, true, isa};
  layout.part = choose_part(kernel, layout);
  return layout;
}

/// Each part repeats the code of every access, so a large kernel gets fewer.
WaveLayout layout_for_any_block(Function& kernel, image::Isa isa, unsigned wave_size) {
  WaveLayout layout{needs_whole_waves(kernel) ? wave_size : kNarrowest, kNarrowest, wave_size, false, isa};
  size_t accesses = 0;
  for (const Function* function : functions_reached_from(kernel))
    accesses += count_if(instructions(*function), IsaPred<LoadInst, StoreInst>);
  while (layout.parts() > 2 && layout.parts() * accesses > kMostAccesses) layout.part *= 2;
  return layout;
}

Body form_body(Function& kernel, const WaveLayout& layout, const Target& target) {
  Function& vector = *vectorise_kernel(kernel, layout);
  for (Function* function : functions_reached_from(vector)) {
    use_x86_arithmetic(*function, layout.isa);
    run_passes(*function, "instsimplify,adce,simplifycfg,early-cse");
  }
  Body body = plan_body(vector, layout.width, target);
  body.plan.in_rows = layout.in_rows;
  body.plan.part = layout.part;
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
  FunctionSet waiting = functions_reaching(module, [](const Instruction& call) { return is_barrier(call); });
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
  return {form_body(kernel, layout_in_rows(kernel, isa, target.wave_size), target),
          form_body(kernel, layout_for_any_block(kernel, isa, target.wave_size), target)};
}

}  // namespace rukh::compiler
