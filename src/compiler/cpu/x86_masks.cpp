// widen_masks: before AVX-512, a comparison gives a word for each lane, and a blend or masked load takes the same. But
// the code generator works block by block, and passes a vector of i1 between blocks packed into bytes, at the price of
// several shuffles on each side. So masks cross blocks as words:
//
//   a: %m = icmp ...                           a: %m = icmp ...; %w = sext <8 x i1> %m to <8 x i32>
//   b: select <8 x i1> %m, ...           =>    b: %n = icmp slt <8 x i32> %w, 0; select <8 x i1> %n, ...

#include <llvm/IR/PatternMatch.h>

#include "compiler/cpu/cpu.hpp"
#include "compiler/cpu/x86.hpp"

namespace rukh::compiler {
namespace {

bool is_mask(const Value* value) { return value->getType()->isVectorTy() && value->getType()->isIntOrIntVectorTy(1); }

class MaskWidener {
 public:
  void run(Function& function) {
    SmallVector<Instruction*> masks = all(function);
    erase_if(masks, [](const Instruction* instruction) { return !is_mask(instruction); });
    for (Instruction* mask : masks) {
      if (isa<PHINode>(mask)) words_[mask] = IRBuilder<>(mask).CreatePHI(mask->getType()->getWithNewBitWidth(32), 2);
    }
    for (Instruction* mask : masks) {
      auto* phi = dyn_cast<PHINode>(mask);
      if (!phi) continue;
      for (auto [value, block] : zip(phi->incoming_values(), phi->blocks()))
        cast<PHINode>(words_[phi])->addIncoming(words(value, function), block);
    }
    for (Instruction* mask : masks) redirect_uses(*mask, function);
    for (auto [use, wide] : pending_) use->set(IRBuilder<>(cast<Instruction>(use->getUser())).CreateIsNeg(wide));
    for (Instruction* mask : masks) {
      if (isa<PHINode>(mask)) replace(*mask, PoisonValue::get(mask->getType()));
    }
  }

 private:
  /// Logic on masks is done on their words, so that they are never narrowed on the way.
  Value* words(Value* mask, Function& function) {
    using namespace PatternMatch;
    if (Value* known = words_.lookup(mask)) return known;
    IRBuilder<> builder = at_start(function);
    auto* definition = dyn_cast<Instruction>(mask);
    if (definition) builder.SetInsertPoint(definition->getNextNode());
    Value* a = nullptr;
    Value* b = nullptr;
    std::optional<Instruction::BinaryOps> logic;
    if (definition && match(mask, m_LogicalAnd(m_Value(a), m_Value(b)))) {
      logic = Instruction::And;
    } else if (definition && match(mask, m_LogicalOr(m_Value(a), m_Value(b)))) {
      logic = Instruction::Or;
    } else if (definition && match(mask, m_Xor(m_Value(a), m_Value(b)))) {
      logic = Instruction::Xor;
    }
    Value* result = nullptr;
    if (logic) {
      Value* first = words(a, function);
      result = builder.CreateBinOp(*logic, first, words(b, function));
    } else if (definition && match(mask, m_Freeze(m_Value(a)))) {
      result = words(a, function);
    } else {
      result = builder.CreateSExt(mask, mask->getType()->getWithNewBitWidth(32));
      extensions_.insert(result);
    }
    return words_[mask] = result;
  }

  void redirect_uses(Instruction& mask, Function& function) {
    for (Use* use : SmallVector<Use*>(make_pointer_range(mask.uses()))) {
      auto* user = cast<Instruction>(use->getUser());
      const bool direct = user->getParent() == mask.getParent() && isa<CmpInst>(mask);
      if (isa<PHINode>(user) || extensions_.contains(user) || direct) continue;
      pending_.emplace_back(use, words(&mask, function));
    }
  }

  DenseMap<Value*, Value*> words_;
  SmallPtrSet<Value*, 16> extensions_;
  SmallVector<std::pair<Use*, Value*>> pending_;
};

/// The code generator would make a masked store of a load, a blend and a store, which takes a dozen cycles on AMD's
/// processors.
void keep_blend(StoreInst& store) {
  const auto* blend = dyn_cast<SelectInst>(store.getValueOperand());
  if (blend && blend->getType()->isVectorTy() && any_of(blend->operand_values(), IsaPred<LoadInst>))
    store.setVolatile(true);
}

}  // namespace

void widen_masks(Module& module, const Target& target) {
  for (StoreInst* store : all<StoreInst>(module)) keep_blend(*store);
  for (Function& function : module) MaskWidener().run(function);
  x86_code_generator(target.opt_level).run_llvm_passes(module, "function(adce)");
}

}  // namespace rukh::compiler
