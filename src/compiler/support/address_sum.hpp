// Addresses as sums, which shows when two of them differ by a constant.
#pragma once

#include <llvm/IR/Operator.h>

#include <map>

#include "compiler/support/ir.hpp"

namespace rukh::compiler {

/// Whether it is an integer sum, difference, product or left shift.
inline bool is_sum_or_product(const Instruction& operation) {
  const auto* disjoint = dyn_cast<PossiblyDisjointInst>(&operation);
  return disjoint ? disjoint->isDisjoint()
                  : is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul, Instruction::Shl},
                                 operation.getOpcode());
}

/// Whether it is one that promises not to wrap round.
inline bool never_wraps(const Instruction& operation, bool is_signed) {
  return is_sum_or_product(operation) && (isa<PossiblyDisjointInst>(operation) ||
                                          (is_signed ? operation.hasNoSignedWrap() : operation.hasNoUnsignedWrap()));
}

enum class Extension { none, sign, zero };

/// An address as root + offset + a sum of terms, each with its factor.
struct AddressSum {
  Value* root;
  std::map<std::pair<Value*, Extension>, uint64_t> terms;
  int64_t offset = 0;

  /// If only the low 32 bits matter, as in shared memory, it also takes apart the indices that may wrap round.
  AddressSum(Value* pointer, const DataLayout& layout, bool is_short = false) : root(pointer), is_short_(is_short) {
    for (; auto* step = dyn_cast<GEPOperator>(root); root = step->getPointerOperand()) {
      SmallMapVector<Value*, APInt, 4> indices;
      APInt constant(64, 0);
      if (!step->collectOffset(layout, 64, indices, constant)) break;
      add_to_offset(constant.getZExtValue());
      for (const auto& [index, factor] : indices)
        add(index, factor.getZExtValue(), index->getType()->isIntegerTy(64) ? Extension::none : Extension::sign, 8);
    }
    if (is_short) offset = static_cast<int32_t>(offset);
  }

 private:
  void add_to_offset(uint64_t bytes) { offset = static_cast<int64_t>(offset + bytes); }

  void add(Value* term, uint64_t factor, Extension extension, unsigned depth) {
    if (is_short_ && term->getType()->getIntegerBitWidth() >= 32) extension = Extension::none;
    const auto extended = [&](const ConstantInt* number) -> uint64_t {
      return extension == Extension::zero ? number->getZExtValue() : number->getSExtValue();
    };
    const bool fits = term->getType()->getIntegerBitWidth() <= 64;
    if (const auto* number = dyn_cast<ConstantInt>(term); number && fits)
      return add_to_offset(extended(number) * factor);
    auto* operation = depth != 0 && fits ? dyn_cast<Instruction>(term) : nullptr;
    if (isa_and_nonnull<SExtInst, ZExtInst>(operation) && extension == Extension::none) {
      const bool is_signed = isa<SExtInst>(operation) || operation->hasNonNeg();
      return add(operation->getOperand(0), factor, is_signed ? Extension::sign : Extension::zero, depth - 1);
    }
    if (operation && (extension == Extension::none ? is_sum_or_product(*operation)
                                                   : never_wraps(*operation, extension == Extension::sign))) {
      const auto* number = dyn_cast<ConstantInt>(operation->getOperand(1));
      const unsigned opcode = operation->getOpcode();
      if (opcode != Instruction::Mul && opcode != Instruction::Shl) {
        add(operation->getOperand(0), factor, extension, depth - 1);
        return add(operation->getOperand(1), opcode == Instruction::Sub ? -factor : factor, extension, depth - 1);
      }
      if (number) {
        factor = opcode == Instruction::Mul ? factor * extended(number) : factor << number->getLimitedValue(63);
        return add(operation->getOperand(0), factor, extension, depth - 1);
      }
    }
    terms[{term, extension}] += factor;
  }

  bool is_short_;
};

}  // namespace rukh::compiler
