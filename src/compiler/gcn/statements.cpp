// translate_assembly: replaces each `asm` statement by what its instructions do.
//
//   %r = call i32 asm "v_sad_u8 $0, $1, $2, 0", "=v,v,v"(i32 %a, i32 %b)
//                                             =>    %r = call i32 @llvm.amdgcn.sad.u8(i32 %a, i32 %b, i32 0)
//
// A statement is first made into a function, which serves all that are like it, and is then inlined. A statement
// without instructions is a hint to the optimiser: its outputs are the inputs that are tied to them.

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/gcn/contexts.hpp"
#include "compiler/gcn/gcn.hpp"
#include "compiler/gcn/meanings.hpp"
#include "compiler/gcn/named_registers.hpp"
#include "compiler/gcn/template.hpp"

namespace rukh::compiler {
namespace gcn {
namespace {

bool is_never_read(const Value& variable) {
  return all_of(variable.uses(), [](const Use& use) {
    const auto* user = cast<Instruction>(use.getUser());
    if (isa<AddrSpaceCastInst>(user)) return is_never_read(*user);
    return user->isLifetimeStartOrEnd() || (isa<StoreInst>(user) && use.getOperandNo() == 1);
  });
}

/// Whether an output goes only to variables that nothing reads, as a carry or a scratch mask often does. Computing it
/// would cost a ballot, which no later pass removes.
bool is_unused(const Value& value, unsigned result) {
  return all_of(value.users(), [&](const User* user) {
    if (const auto* part = dyn_cast<ExtractValueInst>(user))
      return part->getIndices()[0] != result || is_unused(*part, 0);
    const auto* store = dyn_cast<StoreInst>(user);
    const Value* variable = store ? store->getPointerOperand()->stripPointerCasts() : nullptr;
    return isa_and_nonnull<AllocaInst>(variable) && is_never_read(*variable);
  });
}

struct Translation {
  Function* function = nullptr;
  std::string error;
  SmallVector<std::string, 0> warnings;
};

class StatementWriter final : Homes {
 public:
  StatementWriter(Function& function, Template& text, const Target& target)
      : function_(function),
        text_(text),
        target_(target),
        builder_(BasicBlock::Create(function.getContext(), "", &function)) {}

  void write(const Assembler& assembler, bool is_volatile, ArrayRef<bool> unused, Translation& translation) {
    try {
      const Records records = text_.assemble(assembler, [&](unsigned argument) { return as_word(argument); });
      check_shape(records);
      Wave wave(builder_, target_, *this, any_of(records, std::mem_fn(&Record::changes_exec)));
      pass_inputs(wave);
      for (const Record& record : records) {
        line_ = record.line;
        const std::string warning = translate(wave, record);
        if (!warning.empty()) translation.warnings.push_back(subject() + ": " + warning);
      }
      Value* result = collect_outputs(wave, unused);
      wave.finish();
      finish(result, text_.clobbers_memory || (is_volatile && (records.empty() || !result || touches_memory(records))));
    } catch (const SyntaxError& error) {
      line_ = error.line;
      translation.error = subject() + " cannot be assembled for " + target_.architecture + ": " + error.message;
    } catch (const Refusal& refusal) {
      translation.error = subject() + " is not supported: " + refusal.reason;
    }
  }

 private:
  static bool is_named(Register name) { return name.index < kFirstOwnRegister && name.file != kExec.file; }

  static bool touches_memory(const Records& records) {
    return any_of(records, [](const Record& record) {
      const StringRef name = record.mnemonic;
      return name.contains("load") || name.contains("read_") || name.starts_with("ds_read");
    });
  }

  std::string subject() const { return "inline assembly '" + text_.line(line_) + "'"; }

  Value* as_word(unsigned argument) {
    Value* value = function_.getArg(argument);
    const unsigned bits = function_.getDataLayout().getTypeSizeInBits(value->getType());
    return builder_.CreateIntCast(builder_.CreateBitOrPointerCast(value, builder_.getIntNTy(bits)),
                                  builder_.getInt32Ty(), bits > 1);
  }

  /// The code around a statement knows nothing of its labels, or of lanes that it has switched off.
  void check_shape(const Records& records) {
    StringSet<> labels;
    for (const Record& record : records) {
      if (record.mnemonic.empty()) labels.insert(record.operands[0].text);
    }
    SmallVector<const Record*> changes;
    for (const Record& record : records) {
      line_ = record.line;
      if (StringRef(record.mnemonic).contains("branch") &&
          (record.operands.empty() || !labels.contains(record.operands[0].text)))
        throw Refusal{"a branch must go to a label in the same statement"};
      if (record.changes_exec()) changes.push_back(&record);
    }
    if (changes.empty()) return;
    const Record& last = *changes.back();
    line_ = last.line;
    const bool restores =
        StringRef(last.mnemonic).starts_with("s_mov_") || StringRef(last.mnemonic).starts_with("s_or_b");
    if (changes.size() == 1 || !restores || last.operands.back().kind != Operand::Kind::registers)
      throw Refusal{"a statement may switch lanes off only if it ends by restoring a saved value of exec"};
  }

  Value* of(Register name) override {
    AllocaInst*& home = homes_[name];
    if (home) return home;
    IRBuilder<> start(&function_.front(), function_.front().begin());
    home = start.CreateAlloca(start.getInt32Ty());
    if (is_named(name))
      start.CreateStore(start.CreateLoad(start.getInt32Ty(), &variable_for(*function_.getParent(), name)), home);
    return home;
  }

  Value* note_use(Value* loaded, Register name) override {
    if (!is_named(name)) return loaded;
    return expect_set(builder_, loaded,
                      subject() + " is not supported: it reads the physical register " + name.name() +
                          ", which no statement has set");
  }

  /// An output that is not written whole starts from zero.
  void pass_inputs(Wave& wave) {
    for (const Binding& binding : text_.bindings) {
      if (binding.kind != Binding::Kind::registers || (binding.result && binding.is_pinned)) continue;
      wave.write(binding.first, binding.result ? static_cast<Value*>(Constant::getNullValue(binding.type))
                                               : function_.getArg(*binding.argument));
    }
  }

  Value* collect_outputs(Wave& wave, ArrayRef<bool> unused) {
    Type* type = function_.getReturnType();
    Value* result = type->isVoidTy() ? nullptr : Constant::getNullValue(type);
    for (const Binding& binding : text_.bindings) {
      if (!binding.result || unused[*binding.result]) continue;
      if (binding.kind != Binding::Kind::registers)
        throw Refusal{"an output must fit registers of the kinds v, a or s"};
      Value* output = wave.read(binding.first, binding.type);
      // A product must not be fused with a sum on the other side of the statement.
      if (isa<Argument>(output) && binding.type->isFPOrFPVectorTy())
        output = builder_.CreateArithmeticFence(output, binding.type);
      result = type->isStructTy() ? builder_.CreateInsertValue(result, output, *binding.result) : output;
    }
    return result;
  }

  void finish(Value* result, bool orders_memory) {
    for (const auto& [name, home] : homes_) {
      if (is_named(name) && count_if(home->users(), IsaPred<StoreInst>) > 1)
        builder_.CreateStore(builder_.CreateLoad(builder_.getInt32Ty(), home),
                             &variable_for(*function_.getParent(), name));
    }
    ReturnInst* end = result ? builder_.CreateRet(result) : builder_.CreateRetVoid();
    DominatorTree dominators(function_);
    PromoteMemToReg(to_vector(make_second_range(homes_)), dominators);
    for (bool changed = true; std::exchange(changed, false);) {
      for (BasicBlock& block : reverse(function_))
        changed |= DeleteDeadPHIs(&block) || SimplifyInstructionsInBlock(&block);
    }
    if (!orders_memory) return;
    const auto fence_before = [](Instruction& place) {
      IRBuilder<>(&place).CreateFence(AtomicOrdering::SequentiallyConsistent, SyncScope::SingleThread);
    };
    if (any_of(instructions(function_), std::mem_fn(&Instruction::mayReadOrWriteMemory)))
      fence_before(function_.front().front());
    fence_before(*end);
  }

  Function& function_;
  Template& text_;
  const Target& target_;
  IRBuilder<> builder_;
  std::map<Register, AllocaInst*> homes_;
  unsigned line_ = 0;
};

class StatementTranslator {
 public:
  StatementTranslator(Module& module, const Target& target) : module_(module), target_(target), assembler_(target) {}

  ~StatementTranslator() {
    for (const Translation& translation : make_second_range(known_)) {
      if (translation.function) translation.function->eraseFromParent();
    }
  }

  void translate(CallInst& statement) {
    const Translation& translation = translation_of(statement);
    for (const std::string& warning : translation.warnings) {
      module_.getContext().diagnose(
          DiagnosticInfoUnsupported(*statement.getFunction(), warning, statement.getDebugLoc(), DS_Warning));
    }
    if (!translation.function) {
      refuse_if_reached(statement, translation.error);
      return replace(statement,
                     statement.getType()->isVoidTy() ? nullptr : Constant::getNullValue(statement.getType()));
    }
    CallInst* call = IRBuilder<>(&statement).CreateCall(translation.function, SmallVector<Value*>(statement.args()));
    replace(statement, call);
    InlineFunctionInfo unused;
    InlineFunction(*call, unused);
  }

 private:
  const Translation& translation_of(const CallInst& statement) {
    Template text(statement);
    SmallVector<bool> unused;
    SmallVector<const Value*> key{statement.getCalledOperand()};
    for (const Binding& binding : text.bindings) {
      if (binding.result) unused.push_back(target_.opt_level != 0 && is_unused(statement, *binding.result));
      key.push_back(binding.result && unused.back() ? key.front() : binding.constant);
    }
    const auto [known, is_new] = known_.try_emplace(key);
    Translation& translation = known->second;
    if (!is_new) return translation;
    Function* function = Function::Create(statement.getFunctionType(), GlobalValue::InternalLinkage, "", module_);
    StatementWriter(*function, text, target_)
        .write(assembler_, cast<InlineAsm>(key.front())->hasSideEffects(), unused, translation);
    if (translation.error.empty()) {
      translation.function = function;
    } else {
      function->eraseFromParent();
    }
    return translation;
  }

  Module& module_;
  const Target& target_;
  const Assembler assembler_;
  std::map<SmallVector<const Value*>, Translation> known_;
};

}  // namespace
}  // namespace gcn

void translate_assembly(Module& module, const Target& target) {
  const SmallVector<CallBase*> statements =
      filter_to_vector(all<CallBase>(module), std::mem_fn(&CallBase::isInlineAsm));
  if (statements.empty()) return;
  gcn::StatementTranslator translator(module, target);
  for (CallBase* statement : statements) {
    if (auto* call = dyn_cast<CallInst>(statement)) {
      translator.translate(*call);
    } else {
      report_error(*statement, "inline assembly with 'goto' is not supported in device code");
    }
  }
}

}  // namespace rukh::compiler
