// expose_accesses: leaves in memory what the program keeps there, and nothing else.
//
// Unoptimised IR holds every parameter and temporary in memory, which would be far too slow to check, and hides the
// object behind each pointer. So this inlines and promotes variables to registers, and does no other optimisation.
// Inlining also gives the code of HIP's headers the user's line, and each barrier its own identity.
//
// Promotion would hide two kinds of fault. It drops an access that is plainly out of bounds, so such a variable, and
// every array, stays in memory. And it makes up a value for what was never written, so each variable starts with a
// load that stands for that:
//
//   %x = alloca i32                   %first = load i32, ptr @site.of.x, !rukh.unwritten
//   if (%c) store 1, %x         =>    %v = phi [1, %then], [%first, %entry]
//   %v = load %x

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/check/check.hpp"
#include "compiler/check/hooks.hpp"
#include "compiler/lock_step/lock_step.hpp"
#include "compiler/support/code_generator.hpp"

namespace rukh::compiler {
namespace {

// In instructions.
constexpr unsigned kLargestCallee = 1500;
constexpr unsigned kLargestCaller = 30000;

/// A faulty program keeps none of these promises, and the hooks break those about memory.
template <class FunctionOrCall>
void drop_promises(FunctionOrCall& holder) {
  LLVMContext& context = holder.getContext();
  AttributeMask promises;
  for (const Attribute::AttrKind kind :
       {Attribute::Alignment, Attribute::Captures, Attribute::DeadOnReturn, Attribute::DeadOnUnwind,
        Attribute::Dereferenceable, Attribute::DereferenceableOrNull, Attribute::Initializes, Attribute::Memory,
        Attribute::NoAlias, Attribute::NoFree, Attribute::NonNull, Attribute::NoSync, Attribute::NoUndef,
        Attribute::ReadNone, Attribute::ReadOnly, Attribute::Speculatable, Attribute::Writable, Attribute::WriteOnly}) {
    promises.addAttribute(kind);
  }
  AttributeList attributes = holder.getAttributes();
  for (const unsigned index : attributes.indexes())
    attributes = attributes.removeAttributesAtIndex(context, index, promises);
  holder.setAttributes(attributes);
}

class Exposer {
 public:
  explicit Exposer(Module& module)
      : module_(module), recursive_(recursive_functions(module)), meeting_(functions_reaching(module, is_barrier)) {
    LLVMContext& context = module.getContext();
    hold_ = Function::Create(FunctionType::get(Type::getVoidTy(context), PointerType::getUnqual(context), false),
                             GlobalValue::ExternalLinkage, "rukh.hold", module);
    CallGraph graph(module);
    for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
      for (const CallGraphNode* node : *component) {
        if (node->getFunction() && is_checked(*node->getFunction())) checked_.insert(node->getFunction());
      }
    }
  }

  void run() {
    for (Function* function : checked_) prepare(*function);
    for (Function* function : checked_) {  // callees first
      inline_calls(*function);
      run_llvm_passes(*function, "mem2reg");
      hold_what_is_overrun(*function);
      run_llvm_passes(*function, "sroa<preserve-cfg>");
    }
    for (CallInst* call : calls_to(hold_)) call->eraseFromParent();
    hold_->eraseFromParent();
    mark_first_values();
    run_llvm_passes(module_, "globaldce");
  }

 private:
  void prepare(Function& function) {
    if (function.hasOptNone()) function.removeFnAttr(Attribute::NoInline);
    function.removeFnAttr(Attribute::OptimizeNone);
    if (!is_kernel(function)) drop_promises(function);
    for (CallInst* call : all<CallInst>(function)) {
      if (checked_.contains(call->getCalledFunction())) drop_promises(*call);
    }
    for (GetElementPtrInst* address : all<GetElementPtrInst>(function)) address->setNoWrapFlags(GEPNoWrapFlags::none());
    for (AllocaInst* variable : all<AllocaInst>(function)) {
      if (!variable->isStaticAlloca()) continue;
      IRBuilder<> builder = at_start(function);
      if (!variable->comesBefore(&*builder.GetInsertPoint())) builder.SetInsertPoint(variable->getNextNode());
      variable->getAllocatedType()->isArrayTy() ? static_cast<void>(builder.CreateCall(hold_, variable))
                                                : give_first_value(*variable, builder);
    }
  }

  void give_first_value(AllocaInst& variable, IRBuilderBase& builder) {
    Type* type = variable.getAllocatedType();
    auto* source = new GlobalVariable(module_, type, false, GlobalValue::ExternalLinkage, nullptr, "rukh.unwritten");
    first_values_.emplace_back(source, Declaration::of(variable));
    const auto give = [&] {
      if (type->isSingleValueType() && !variable.isArrayAllocation()) {
        builder.CreateStore(builder.CreateLoad(type, source), &variable);
      } else {
        builder.CreateMemCpy(&variable, Align(), source, Align(), *variable.getAllocationSize(module_.getDataLayout()));
      }
    };
    const SmallVector<Instruction*> starts = lifetime_starts(variable);
    if (starts.empty()) give();
    for (Instruction* start : starts) {
      builder.SetInsertPoint(start->getNextNode());
      give();
    }
  }

  void inline_calls(Function& function) {
    unsigned size = function.getInstructionCount();
    for (CallInst* call : all<CallInst>(function)) {
      Function* called = call->getCalledFunction();
      if (!checked_.contains(called) || recursive_.contains(called)) continue;
      const bool meets = meeting_.contains(called);
      if (called->hasFnAttribute(Attribute::NoInline) && !meets) continue;
      const unsigned added = called->getInstructionCount();
      const bool small = (added <= kLargestCallee || meets) && size <= kLargestCaller;
      if (!small && !called->hasOneUse() && !called->hasFnAttribute(Attribute::AlwaysInline)) continue;
      InlineFunctionInfo info;
      if (InlineFunction(*call, info).isSuccess()) size += added;
    }
  }

  void hold_what_is_overrun(Function& function) {
    const DataLayout& layout = module_.getDataLayout();
    for (Instruction* instruction : all(function)) {
      for (const Access& access : accesses_of(*instruction)) {
        APInt offset(64, 0);
        auto* variable =
            dyn_cast<AllocaInst>(access.address->get()->stripAndAccumulateConstantOffsets(layout, offset, true));
        const auto* bytes = dyn_cast<ConstantInt>(access.bytes);
        if (!variable || !variable->isStaticAlloca()) continue;
        const uint64_t size = *variable->getAllocationSize(layout);
        if (offset.ugt(size) || (bytes && bytes->getZExtValue() > size - offset.getZExtValue())) {
          IRBuilder<>(instruction).CreateCall(hold_, variable);
        }
      }
    }
  }

  /// A variable that has stayed in memory is made unwritten by its declaration.
  void mark_first_values() {
    Sites sites(module_);
    DenseMap<Value*, std::pair<const Declaration*, Constant*>> known;
    for (const auto& [source, declaration] : first_values_) known[source] = {&declaration, nullptr};
    for (Instruction* instruction : all(module_)) {
      const SmallVector<Access, 2> accesses = accesses_of(*instruction);
      const auto entry = accesses.empty() ? known.end() : known.find(accesses.back().root());
      if (entry == known.end()) continue;
      if (instruction->use_empty()) {
        instruction->eraseFromParent();
        continue;
      }
      auto& [declaration, site] = entry->second;
      if (!site) site = sites.of(*declaration);
      instruction->setOperand(0, site);
      instruction->setMetadata(kUnwrittenMark, MDNode::get(module_.getContext(), {}));
    }
    for (const auto& [source, declaration] : first_values_) {
      source->replaceAllUsesWith(PoisonValue::get(source->getType()));
      source->eraseFromParent();
    }
  }

  Module& module_;
  const FunctionSet recursive_;
  const FunctionSet meeting_;
  FunctionSet checked_;
  Function* hold_;
  std::vector<std::pair<GlobalVariable*, Declaration>> first_values_;
};

}  // namespace

void expose_accesses(Module& module) { Exposer(module).run(); }

void drop_value_markers(Module& module) {
  for (LoadInst* load : all<LoadInst>(module)) {
    if (load->hasMetadata(kUnwrittenMark)) replace(*load, Constant::getNullValue(load->getType()));
  }
  for (CallInst* call : calls_to(module, Primitive::name_lanes)) call->eraseFromParent();
}

}  // namespace rukh::compiler
