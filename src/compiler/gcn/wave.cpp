#include "compiler/gcn/wave.hpp"

#include "compiler/lower/lower.hpp"

namespace rukh::compiler::gcn {
namespace {

Intrinsic::ID builtin_named(const Twine& name) {
  const std::string full = ("llvm.amdgcn." + name).str();
  const Intrinsic::ID id = Intrinsic::lookupIntrinsicID(full);
  return id != Intrinsic::not_intrinsic && Intrinsic::getBaseName(id) == full ? id : Intrinsic::not_intrinsic;
}

bool is_bit(const Value* value) { return value->getType()->isIntegerTy(1); }

}  // namespace

Value* call_builtin(IRBuilderBase& builder, const Twine& name, Type* result, ArrayRef<Value*> arguments) {
  const Intrinsic::ID id = builtin_named(name);
  auto* type = FunctionType::get(result, map_to_vector(arguments, [](Value* v) { return v->getType(); }), false);
  SmallVector<Type*> overloads;
  if (id == Intrinsic::not_intrinsic || !Intrinsic::getIntrinsicSignature(id, type, overloads))
    throw Refusal{"Rukh has no meaning for this form of it"};
  return builder.CreateIntrinsic(id, overloads, arguments);
}

FunctionType* type_of_builtin(LLVMContext& context, const Twine& name) {
  const Intrinsic::ID id = builtin_named(name);
  return id == Intrinsic::not_intrinsic || Intrinsic::isOverloaded(id) ? nullptr : Intrinsic::getType(context, id);
}

Wave::Wave(IRBuilder<>& builder, const Target& target, Homes& homes, bool changes_exec)
    : builder(builder), target(target), homes_(homes), changes_exec_(changes_exec) {
  if (changes_exec) write_bit(kExec, builder.getTrue());
}

unsigned Wave::bits_of(Type* type) const { return builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(type); }

Value* Wave::reinterpret(Value* value, Type* type) {
  const bool are_pointers = type->isPointerTy() && value->getType()->isPointerTy();
  if (are_pointers && bits_of(value->getType()) == bits_of(type)) return builder.CreateAddrSpaceCast(value, type);
  return compiler::reinterpret(builder, value, type);
}

const Wave::Word& Wave::word_in(Register name, bool needed) {
  if (const auto known = words_.find(name); known != words_.end()) return known->second;
  if (name.file == kExec.file && !changes_exec_) return words_[name] = {builder.getTrue(), name.index, false};
  Value* value = builder.CreateLoad(builder.getInt32Ty(), homes_.of(name));
  return words_[name] = {needed ? homes_.note_use(value, name) : value, 0, false};
}

Value* Wave::value_of(const Word& word) {
  Value* whole = is_bit(word.whole) ? ballot(word.whole) : word.whole;
  const unsigned bits = std::max(bits_of(whole->getType()), 32 * (word.index + 1));
  if (bits > 64 || (bits == 64 && whole->getType()->isVectorTy())) {
    return builder.CreateExtractElement(reinterpret(whole, FixedVectorType::get(builder.getInt32Ty(), bits / 32)),
                                        word.index);
  }
  whole = reinterpret(whole, builder.getIntNTy(bits));
  return builder.CreateTrunc(word.index == 0 ? whole : builder.CreateLShr(whole, 32), builder.getInt32Ty());
}

/// The value that these registers, and no others, hold.
Value* Wave::whole_in(Register first, unsigned words) const {
  const auto start = words_.find(first);
  if (start == words_.end()) return nullptr;
  Value* whole = start->second.whole;
  for (unsigned i = 0; i < words; ++i) {
    const auto word = words_.find(first + i);
    if (word == words_.end() || word->second.whole != whole || word->second.index != i) return nullptr;
  }
  return (is_bit(whole) ? target.wave_size : bits_of(whole->getType())) == 32 * words ? whole : nullptr;
}

Value* Wave::gather(Register first, Type* type, bool needed) {
  const unsigned count = divideCeil(bits_of(type), 32);
  for (unsigned i = 0; i < count; ++i) word_in(first + i, needed);
  if (Value* whole = whole_in(first, count)) return reinterpret(is_bit(whole) ? ballot(whole) : whole, type);
  const auto word = [&](unsigned i) { return value_of(words_.at(first + i)); };
  if (count == 1) return reinterpret(word(0), type);
  if (count == 2 && !type->isVectorTy()) {
    Value* low = builder.CreateZExt(word(0), builder.getInt64Ty());
    Value* high = builder.CreateShl(builder.CreateZExt(word(1), builder.getInt64Ty()), 32);
    return reinterpret(builder.CreateOr(high, low), type);
  }
  Value* words = PoisonValue::get(FixedVectorType::get(builder.getInt32Ty(), count));
  for (unsigned i = 0; i < count; ++i) words = builder.CreateInsertElement(words, word(i), i);
  return reinterpret(words, type);
}

Value* Wave::read(Register first, Type* type) { return gather(first, type, true); }
Value* Wave::read_old(Register first, Type* type) { return gather(first, type, false); }

void Wave::write(Register first, Value* value) {
  const unsigned count = divideCeil(bits_of(value->getType()), 32);
  if (bits_of(value->getType()) != 32 * count) value = reinterpret(value, builder.getIntNTy(32 * count));
  for (unsigned i = 0; i < count; ++i) words_[first + i] = {value, i, true};
  if (first.file != kExec.file) return;
  // The lanes that a branch of the program has switched off are not here to be switched on.
  trap_unless(
      builder.CreateIsNull(builder.CreateAnd(read(kExec, mask_type()), builder.CreateNot(ballot(builder.getTrue())))));
}

Value* Wave::read_bit(Register first) {
  word_in(first, true);
  if (target.wave_size == 64) word_in(first + 1, true);
  Value* whole = whole_in(first, target.wave_size / 32);
  return whole && is_bit(whole) ? whole : bit_of(read(first, mask_type()));
}

Value* Wave::bit_of(Value* mask) {
  return builder.CreateTrunc(builder.CreateLShr(mask, builder.CreateZExt(lane(), mask_type())), builder.getInt1Ty());
}

void Wave::write_bit(Register first, Value* bit) {
  for (unsigned i = 0; i < target.wave_size / 32; ++i) words_[first + i] = {bit, i, true};
}

Value* Wave::lane() {
  Value* all = builder.getInt32(~0U);
  Value* low = call_builtin(builder, "mbcnt.lo", all->getType(), {all, builder.getInt32(0)});
  return target.wave_size == 32 ? low : call_builtin(builder, "mbcnt.hi", all->getType(), {all, low});
}

Value* Wave::ballot(Value* bit) {
  Value*& mask = ballots_[bit];
  if (!mask) mask = call_builtin(builder, "ballot", mask_type(), bit);
  return mask;
}

Value* Wave::active() { return read_bit(kExec); }

BasicBlock* Wave::new_block() {
  return BasicBlock::Create(builder.getContext(), "", builder.GetInsertBlock()->getParent());
}

Value* Wave::when(Value* condition, function_ref<Value*()> make, function_ref<Value*()> otherwise) {
  if (condition == builder.getTrue()) return make();
  BasicBlock* yes = new_block();
  BasicBlock* no = new_block();
  BasicBlock* after = new_block();
  builder.CreateCondBr(condition, yes, no);
  builder.SetInsertPoint(yes);
  Value* made = make();
  yes = builder.CreateBr(after)->getParent();
  builder.SetInsertPoint(no);
  Value* other = otherwise ? otherwise() : nullptr;
  no = builder.CreateBr(after)->getParent();
  builder.SetInsertPoint(after);
  if (made->getType()->isVoidTy()) return made;
  PHINode* result = builder.CreatePHI(made->getType(), 2);
  result->addIncoming(made, yes);
  result->addIncoming(other ? other : Constant::getNullValue(made->getType()), no);
  return result;
}

void Wave::trap_unless(Value* condition) {
  when(builder.CreateNot(condition), [&] { return builder.CreateIntrinsic(Intrinsic::trap, {}); });
}

void Wave::send_home() {
  for (auto& [name, word] : words_) {
    if (std::exchange(word.is_new, false)) builder.CreateStore(value_of(word), homes_.of(name));
  }
}

BasicBlock* Wave::block_of(StringRef label) {
  BasicBlock*& block = labels_[label];
  if (!block) block = new_block();
  return block;
}

void Wave::define_label(StringRef name) {
  send_home();
  builder.CreateBr(block_of(name));
  builder.SetInsertPoint(block_of(name));
  words_.clear();
  ballots_.clear();
}

void Wave::jump(StringRef label, Value* condition) {
  send_home();
  BasicBlock* next = new_block();
  builder.CreateCondBr(condition, block_of(label), next);
  builder.SetInsertPoint(next);
}

void Wave::finish() {
  if (changes_exec_) trap_unless(active());
  send_home();
}

}  // namespace rukh::compiler::gcn
