#include "compiler/matrix/sources.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

namespace rukh::compiler {
namespace {

struct LoadedBits {
  LoadInst* load;
  unsigned first;
};

/// The load that has brought `count` bits of the value, from bit `first` on.
std::optional<LoadedBits> loaded_bits(Value* value, unsigned first, unsigned count) {
  using namespace PatternMatch;
  const unsigned size = value->getType()->getScalarSizeInBits(), element = size == 0 ? 0 : first / size;
  if (auto* load = dyn_cast<LoadInst>(value))
    return size % 8 == 0 ? std::optional<LoadedBits>({load, first}) : std::nullopt;
  Value* a = nullptr;
  Value* b = nullptr;
  uint64_t number = 0;
  if (isa<BitCastInst, FreezeInst>(value) || (isa<TruncInst>(value) && element == 0 && first + count <= size))
    return loaded_bits(cast<Instruction>(value)->getOperand(0), first, count);
  if (first % std::max(size, 1U) + count > size) return std::nullopt;
  if (match(value, m_LShr(m_Value(a), m_ConstantInt(number))) && first + number + count <= size)
    return loaded_bits(a, first + number, count);
  if (match(value, m_ExtractElt(m_Value(a), m_ConstantInt(number))) && number < member_count(a->getType()))
    return loaded_bits(a, first + number * size, count);
  if (match(value, m_InsertElt(m_Value(a), m_Value(b), m_ConstantInt(number))))
    return number == element ? loaded_bits(b, first % size, count) : loaded_bits(a, first, count);
  const auto* shuffle = dyn_cast<ShuffleVectorInst>(value);
  if (!shuffle || shuffle->getMaskValue(element) < 0) return std::nullopt;
  const unsigned source = shuffle->getMaskValue(element), length = member_count(shuffle->getOperand(0)->getType());
  return loaded_bits(shuffle->getOperand(source / length), source % length * size + first % size, count);
}

bool may_change_memory(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return instruction.mayWriteToMemory() && !(call && call->onlyAccessesInaccessibleMemory());
}

bool are_alike(const AddressSum& a, const AddressSum& b) { return a.root == b.root && a.terms == b.terms; }

}  // namespace

std::optional<FactorSource> FactorSources::find(Value* items, const BasicBlock& block) {
  const unsigned bits = items->getType()->getScalarSizeInBits();
  std::optional<AddressSum> start;
  int64_t offset = 0, stride = bits / 8;
  Value* pointer = nullptr;
  Align alignment;
  LoadInst* earliest = nullptr;
  LoadInst* latest = nullptr;
  for (const unsigned item : seq(member_count(items->getType()))) {
    const std::optional<LoadedBits> origin = loaded_bits(items, item * bits, bits);
    if (!origin || origin->first % 8 != 0 || !origin->load->isSimple() || origin->load->getParent() != &block)
      return std::nullopt;
    LoadInst* load = origin->load;
    const AddressSum address(load->getPointerOperand(), block.getDataLayout(),
                             points_to_shared(load->getPointerOperand()));
    const int64_t place = address.offset + origin->first / 8;
    if (!start) {
      std::tie(start, offset, pointer) = std::tuple(address, place, load->getPointerOperand());
      earliest = latest = load;
      alignment = commonAlignment(std::max(load->getAlign(), getKnownAlignment(pointer, block.getDataLayout())),
                                  origin->first / 8);
    }
    if (item == 1) stride = place - offset;
    if (!are_alike(address, *start) || place != offset + item * stride) return std::nullopt;
    if (load->comesBefore(earliest)) earliest = load;
    if (latest->comesBefore(load)) latest = load;
  }
  if (isa<AllocaInst>(getUnderlyingObject(pointer, 0)) ||
      std::any_of(earliest->getIterator(), latest->getIterator(), may_change_memory))
    return std::nullopt;
  const auto serves = [&](const auto& base) {
    const auto* definition = dyn_cast<Instruction>(base.first);
    return are_alike(base.second, *start) &&
           (!definition || definition->getParent() != &block || definition->comesBefore(latest));
  };
  const auto* base = find_if(bases_, serves);
  if (base == bases_.end()) base = &bases_.emplace_back(pointer, *start);
  return FactorSource{base->first, offset - base->second.offset, stride, alignment, latest};
}

}  // namespace rukh::compiler
