// The registers of a wave, as one of its threads sees them while its instructions are translated.
//
// Each thread has its own copy of the scalar registers. Registers remember the value that they are words of, so that a
// pointer or a vector which is read as it was written is never taken apart. A mask of lanes is likewise kept as the
// thread's own bit, and costs a ballot only if something reads it as a number.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <map>

#include "compiler/gcn/record.hpp"
#include "compiler/support/target.hpp"

namespace rukh::compiler::gcn {

/// Where registers are kept from one basic block to the next.
class Homes {
 public:
  virtual Value* of(Register name) = 0;
  /// Is shown what has been loaded from a home, if it matters that the register was set. Returns the value to use.
  virtual Value* note_use(Value* loaded, Register name) = 0;

 protected:
  ~Homes() = default;
};

class Wave {
 public:
  Wave(IRBuilder<>& builder, const Target& target, Homes& homes, bool changes_exec);

  IRBuilder<>& builder;
  const Target& target;

  /// Reads the low bits of as many registers as the type fills.
  Value* read(Register first, Type* type);
  /// The same, for what an instruction leaves unchanged, which need never have been set.
  Value* read_old(Register first, Type* type);
  /// Fills the rest of the last register with zeros.
  void write(Register first, Value* value);

  /// This lane's bit of a mask.
  Value* read_bit(Register first);
  Value* bit_of(Value* mask);
  void write_bit(Register first, Value* bit);

  Type* mask_type() const { return builder.getIntNTy(target.wave_size); }
  Value* lane();
  Value* ballot(Value* bit);
  /// Whether `exec` has this lane's bit.
  Value* active();

  /// Runs what `make` emits only where the condition holds. Elsewhere its result, if it has one, is that of
  /// `otherwise`, or zero. Neither may use the registers.
  Value* when(Value* condition, function_ref<Value*()> make, function_ref<Value*()> otherwise = {});

  void define_label(StringRef name);
  void jump(StringRef label, Value* condition);

  /// Sends the registers home. The lanes must be those that began.
  void finish();

  /// The same bits as another type. Those that are added are zero.
  Value* reinterpret(Value* value, Type* type);
  unsigned bits_of(Type* type) const;

 private:
  struct Word {
    Value* whole;  ///< a number of words, or the lane's bit of a mask
    unsigned index;
    bool is_new;
  };

  const Word& word_in(Register name, bool needed);
  Value* value_of(const Word& word);
  Value* gather(Register first, Type* type, bool needed);
  Value* whole_in(Register first, unsigned words) const;
  void trap_unless(Value* condition);
  void send_home();
  BasicBlock* new_block();
  BasicBlock* block_of(StringRef label);

  Homes& homes_;
  bool changes_exec_;
  std::map<Register, Word> words_;
  DenseMap<Value*, Value*> ballots_;
  StringMap<BasicBlock*> labels_;
};

/// Calls `llvm.amdgcn.<name>` for these types.
Value* call_builtin(IRBuilderBase& builder, const Twine& name, Type* result, ArrayRef<Value*> arguments = {});

/// The type of that intrinsic, or null if it has several or there is none.
FunctionType* type_of_builtin(LLVMContext& context, const Twine& name);

}  // namespace rukh::compiler::gcn
