// unpack_words: shows an integer that only carries smaller values, such as the two halves of a half2, as a record.
//
//   %word = load i32, ptr %p                     %pair = load <2 x i16>, ptr %p
//   %x = trunc i32 %word to i16           =>     %x = extractelement %pair, 0
//   %y = trunc (lshr %word, 16) to i16           %y = extractelement %pair, 1
//
// Stores get the reverse. Where the fields get the same arithmetic, interleave_fields then never takes them apart. Only
// consecutive words that all lanes access are rewritten, since words are better than records to mask and to gather.

#include <llvm/IR/PatternMatch.h>

#include "compiler/vector/builder.hpp"
#include "compiler/vector/shapes.hpp"

namespace rukh::compiler {
namespace {

/// A value that a word holds, from that bit on.
using Piece = std::pair<Value*, uint64_t>;

/// The record whose fields the pieces are, if they are all of them, each once.
FixedVectorType* record_of(ArrayRef<Piece> pieces, const Type& word) {
  if (pieces.size() < 2) return nullptr;
  Type* field = pieces.front().first->getType();
  const unsigned bits = field->getIntegerBitWidth();
  SmallDenseSet<uint64_t, 8> starts;
  const bool tiles = all_of(pieces, [&](const Piece& piece) {
    return piece.first->getType() == field && piece.second % bits == 0 && piece.second < word.getIntegerBitWidth() &&
           starts.insert(piece.second).second;
  });
  return tiles && is_packed_element(field) && pieces.size() * bits == word.getIntegerBitWidth()
             ? FixedVectorType::get(field, pieces.size())
             : nullptr;
}

void unpack_load(LoadInst& word) {
  using namespace PatternMatch;
  SmallVector<Piece> pieces;
  for (User* user : word.users()) {
    uint64_t start = 0;
    if (match(user, m_OneUse(m_LShr(m_Specific(&word), m_ConstantInt(start))))) user = user->user_back();
    if (!isa<TruncInst>(user)) return;
    pieces.emplace_back(user, start);
  }
  FixedVectorType* type = record_of(pieces, *word.getType());
  if (!type) return;
  IRBuilder<> builder(&word);
  Value* record = builder.CreateAlignedLoad(type, word.getPointerOperand(), word.getAlign());
  for (const auto& [value, start] : pieces)
    replace(*cast<Instruction>(value), builder.CreateExtractElement(record, start / type->getScalarSizeInBits()));
  while (!word.use_empty()) word.user_back()->eraseFromParent();
  word.eraseFromParent();
}

bool collect_pieces(Value* word, SmallVectorImpl<Piece>& pieces, unsigned depth = kMostFields) {
  using namespace PatternMatch;
  Value* a = nullptr;
  Value* b = nullptr;
  if (match(word, m_OneUse(m_Or(m_Value(a), m_Value(b)))))
    return depth != 0 && collect_pieces(a, pieces, depth - 1) && collect_pieces(b, pieces, depth - 1);
  uint64_t start = 0;
  if (!match(word, m_ZExt(m_Value(a))) && !match(word, m_Shl(m_ZExt(m_Value(a)), m_ConstantInt(start)))) return false;
  pieces.emplace_back(a, start);
  return true;
}

void unpack_store(StoreInst& store) {
  SmallVector<Piece> pieces;
  Value* word = store.getValueOperand();
  FixedVectorType* type = collect_pieces(word, pieces) ? record_of(pieces, *word->getType()) : nullptr;
  if (!type) return;
  IRBuilder<> builder(&store);
  Value* record = PoisonValue::get(type);
  for (const auto& [value, start] : pieces)
    record = builder.CreateInsertElement(record, value, start / type->getScalarSizeInBits());
  store.setOperand(0, record);
}

}  // namespace

void unpack_words(Function& kernel, const StrandLayout& layout) {
  const Shapes shapes(kernel, layout);
  SmallVector<Instruction*> accesses;
  for (const Shapes::Block& facts : drop_end(shapes.blocks())) {
    for (Instruction& access : *facts.block) {
      const Value* pointer = getLoadStorePointerOperand(&access);
      if (!pointer || !facts.pending.empty() || access.isAtomic() || access.isVolatile()) continue;
      const Type* type = getLoadStoreType(&access);
      const Shape shape = shapes.of(pointer);
      if ((type->isIntegerTy(32) || type->isIntegerTy(64)) && !shape.is_varying() && !shape.split &&
          shape.stride == type->getIntegerBitWidth() / 8)
        accesses.push_back(&access);
    }
  }
  for (Instruction* access : accesses)
    isa<LoadInst>(access) ? unpack_load(cast<LoadInst>(*access)) : unpack_store(cast<StoreInst>(*access));
}

}  // namespace rukh::compiler
