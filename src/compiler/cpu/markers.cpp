// Marks where threads rely on each other without saying so, before the optimiser can move or copy those places.
//
// mark_lock_step puts `lock_step` before each volatile access and each fence that is not part of a barrier. Programs
// use both to exchange data within a wave, trusting that its lanes run one instruction at a time.
//
// mark_polls puts `poll` at the head of each loop that might be waiting for another thread. Being convergent, it also
// stops the optimiser from moving a critical section out of its retry loop, where the lanes that still wait for the
// lock would keep the holder from running.
//
// Unoptimised code hides too much to be exact, so both mark generously; drop_needless_markers looks again afterwards.

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

#include "compiler/cpu/cpu.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

bool is_volatile_access(const Instruction& instruction) {
  if (!instruction.isVolatile() || instruction.isAtomic()) return false;
  const Value* pointer = getLoadStorePointerOperand(&instruction);
  return !pointer || !isa<AllocaInst>(getUnderlyingObject(pointer, 0));
}

bool is_barrier(const Instruction* instruction) {
  const Function* called = instruction ? callee(*instruction) : nullptr;
  return called && (primitive_of(called) == Primitive::barrier || called->getName() == "rukh.amdgcn.s.barrier");
}

bool expects_lock_step(const Instruction& instruction) {
  const auto* fence = dyn_cast<FenceInst>(&instruction);
  if (!fence) return is_volatile_access(instruction);
  return !is_barrier(fence->getPrevNode()) && !is_barrier(fence->getNextNode());
}

/// Whether the result can change with nothing but time or another thread's progress.
bool observes_others(const Instruction& instruction) {
  if (instruction.use_empty()) return false;
  return instruction.isAtomic() || is_volatile_access(instruction) || primitive_of(instruction) == Primitive::clock;
}

/// Older programs poll with a plain load, and trust a fence or an empty assembly statement to keep it in the loop.
bool forces_reloads(const Instruction& instruction) {
  const auto* fence = dyn_cast<FenceInst>(&instruction);
  return fence && expects_lock_step(*fence) &&
         !fence->getContext().getSyncScopeName(fence->getSyncScopeID()).value_or("").starts_with("wavefront");
}

bool may_observe(const Instruction& instruction) { return observes_others(instruction) || forces_reloads(instruction); }

/// Unoptimised code loads even a fixed address from its variable.
bool may_reload(const Instruction& instruction, const Loop& loop) {
  const auto* load = dyn_cast<LoadInst>(&instruction);
  if (!load) return false;
  const Value* object = getUnderlyingObject(load->getPointerOperand(), 0);
  return !isa<AllocaInst>(object) && (loop.isLoopInvariant(load->getPointerOperand()) || isa<LoadInst>(object));
}

const Value* strip_conversions(const Value* value) {
  while (isa<BitCastInst, ExtractValueInst>(value)) value = cast<Instruction>(value)->getOperand(0);
  return value;
}

bool tests_success(const Value* condition, const AtomicCmpXchgInst& exchange, unsigned depth = 4) {
  if (strip_conversions(condition) == &exchange) return true;
  const auto* test = dyn_cast<Instruction>(condition);
  if (depth != 0 && isa_and_nonnull<BinaryOperator, SelectInst>(test))
    return any_of(test->operand_values(), [&](const Value* part) { return tests_success(part, exchange, depth - 1); });
  const auto has = [&](const Value* wanted) {
    return any_of(test->operand_values(), [&](const Value* side) { return strip_conversions(side) == wanted; });
  };
  return isa_and_nonnull<CmpInst>(test) && has(&exchange) && has(strip_conversions(exchange.getCompareOperand()));
}

/// A compare-and-swap that expects what the last attempt found fails only when another thread has made progress. So a
/// loop that ends with its success waits for nobody.
bool is_lock_free_retry(const Instruction& instruction, const Loop& loop) {
  const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
  if (!exchange) return false;
  const auto* phi = dyn_cast<PHINode>(strip_conversions(exchange->getCompareOperand()));
  const auto is_found = [&](const Value* next) { return strip_conversions(next) == exchange; };
  const auto ends_on_success = [&](const BasicBlock* block) {
    const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    return branch && loop.isLoopExiting(block) && tests_success(branch->getCondition(), *exchange);
  };
  return phi && phi->getParent() == loop.getHeader() && any_of(phi->incoming_values(), is_found) &&
         any_of(loop.blocks(), ends_on_success);
}

bool may_read(const Instruction& instruction, const Value* object) {
  if (const auto* call = dyn_cast<CallInst>(&instruction))
    return call->mayReadFromMemory() && primitive_of(*call) == Primitive::none;
  const auto* load = dyn_cast<LoadInst>(&instruction);
  if (!load) return false;
  SmallVector<const Value*> objects;
  getUnderlyingObjects(load->getPointerOperand(), objects, nullptr, 0);
  return is_contained(objects, object);
}

/// Whether something that `loop` observes can decide one of its branches.
bool may_wait(const Loop& loop, const FunctionSet& observers) {
  SmallSetVector<const Instruction*, 16> affected;
  SmallVector<const Instruction*> body;
  for (const BasicBlock* block : loop.blocks()) append_range(body, make_pointer_range(*block));
  const bool reloads = any_of(make_pointee_range(body), forces_reloads);
  for (const Instruction* instruction : body) {
    if (observers.contains(callee(*instruction))) return true;
    if (observes_others(*instruction) ? !is_lock_free_retry(*instruction, loop)
                                      : reloads && may_reload(*instruction, loop))
      affected.insert(instruction);
  }
  SmallPtrSet<const Value*, 4> written;
  for (size_t i = 0; i < affected.size(); ++i) {
    for (const User* user : affected[i]->users()) {
      const auto* instruction = cast<Instruction>(user);
      if (!loop.contains(instruction)) continue;
      if (instruction->isTerminator()) return true;
      const auto* store = dyn_cast<StoreInst>(instruction);
      if (!store) {
        affected.insert(instruction);
        continue;
      }
      // A local variable in memory, or one that a callee may hold the address of.
      const Value* object = getUnderlyingObject(store->getPointerOperand(), 0);
      if (!isa<Argument, GlobalVariable>(object) || !is_kernel(*store->getFunction())) return true;
      // One thread often polls for its whole block.
      if (!written.insert(object).second) continue;
      for (const Instruction* reader : body) {
        if (may_read(*reader, object)) affected.insert(reader);
      }
    }
  }
  return false;
}

}  // namespace

void mark_lock_step(Module& module) {
  for (Instruction* instruction : all(module)) {
    if (!expects_lock_step(*instruction)) continue;
    IRBuilder<> builder(instruction);
    call_primitive(builder, Primitive::lock_step);
  }
  // The device library was compiled without knowing of these.
  const auto is_marker = [](const Instruction& call) { return primitive_of(call) == Primitive::lock_step; };
  for (Function* function : functions_reaching(module, is_marker)) function->setConvergent();
}

void mark_polls(Module& module) {
  const FunctionSet observers = functions_reaching(module, may_observe);
  for (Function* function : observers) {
    SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
    FindFunctionBackedges(*function, back_edges);
    SmallSetVector<const BasicBlock*, 8> heads;
    for (auto [from, to] : back_edges) heads.insert(to);
    const DominatorTree dominators(*function);
    const LoopInfo loops(dominators);
    for (const BasicBlock* head : heads) {
      const auto observes = [&](const BasicBlock* block) {
        return any_of(*block, [&](const Instruction& i) { return may_observe(i) || observers.contains(callee(i)); });
      };
      if (loops.isLoopHeader(head) && none_of(loops.getLoopFor(head)->blocks(), observes)) continue;
      IRBuilder<> builder(&*const_cast<BasicBlock*>(head)->getFirstInsertionPt());
      call_primitive(builder, Primitive::poll);
    }
  }
}

void drop_needless_markers(Module& module) {
  const FunctionSet observers = functions_reaching(module, may_observe);
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    const DominatorTree dominators(function);
    const LoopInfo loops(dominators);
    const bool lock_step = any_of(instructions(function), expects_lock_step);
    DenseMap<const Loop*, bool> waits;
    for (CallInst* call : all<CallInst>(function)) {
      const Primitive primitive = primitive_of(*call);
      bool needless = primitive == Primitive::lock_step && !lock_step;
      if (primitive == Primitive::poll) {
        const Loop* loop = loops.getLoopFor(call->getParent());
        if (loop && !waits.contains(loop)) waits[loop] = may_wait(*loop, observers);
        needless = !waits.lookup(loop);
      }
      if (needless) call->eraseFromParent();
    }
  }
}

}  // namespace rukh::compiler
