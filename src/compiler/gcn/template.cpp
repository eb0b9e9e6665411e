// The operands get registers, as they would from AMD's compiler, and the text goes to the assembler. Two things about
// its answer are then learnt by filling the text in again, and seeing what changes:
//
// - Which registers are the operands', and which the text names, perhaps by an expression. The first move with them.
// - Where an immediate goes that is not yet a constant, as "i"(offset) is not before inlining and unrolling. The fields
//   that follow it get its value at run time, and so the statement works without the optimiser too.

#include "compiler/gcn/template.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace rukh::compiler::gcn {
namespace {

bool is_immediate_code(StringRef code) { return is_contained({"i", "n", "I", "J", "A", "B", "C", "DA", "DB"}, code); }

void bind_register(Binding& binding, StringRef code) {
  if (unsigned output = 0; !code.getAsInteger(10, output)) {
    binding.tied_to = output;
  } else if (code.consume_front("{")) {
    const Operand named(code.drop_back());
    if (named.kind != Operand::Kind::registers || named.is(kExec.file)) return;
    binding.first = named.first;
    binding.is_pinned = true;
  } else if (is_contained({"v", "VA", "a", "s", "r"}, code)) {
    binding.first.file = code == "a"                  ? Register::File::a
                         : code == "s" || code == "r" ? Register::File::s
                                                      : Register::File::v;
    binding.is_general = code == "r" && binding.argument;
  } else {
    return;
  }
  binding.kind = Binding::Kind::registers;
}

void choose_kind(Binding& binding, ArrayRef<std::string> codes, Value* input) {
  if (auto* real = dyn_cast_or_null<ConstantFP>(input))
    input = ConstantInt::get(real->getContext(), real->getValue().bitcastToAPInt());
  for (const std::string& code : codes) {
    if (binding.kind == Binding::Kind::memory) bind_register(binding, code);
  }
  const auto* constant = dyn_cast_or_null<ConstantInt>(input);
  if (!input || none_of(codes, is_immediate_code) || (!constant && binding.kind == Binding::Kind::registers)) return;
  binding.kind = Binding::Kind::immediate;
  binding.constant = constant;
}

bool is_unknown(const Binding& binding) { return binding.kind == Binding::Kind::immediate && !binding.constant; }

/// Calls `visit` with each field of the records, and what the same field is in `others`.
void zip_numbers(Records& records, const Records& others, function_ref<void(const Record&, Number&, int64_t)> visit) {
  const auto differ = [](unsigned line) { throw SyntaxError{line, "its immediate must be a constant expression"}; };
  if (records.size() != others.size()) differ(0);
  for (auto [record, other] : zip(records, others)) {
    if (record.mnemonic != other.mnemonic || record.operands.size() != other.operands.size() ||
        record.modifiers.size() != other.modifiers.size())
      differ(record.line);
    for (auto [operand, twin] : zip(record.operands, other.operands)) {
      if (operand.kind == Operand::Kind::registers && operand.first != twin.first) differ(record.line);
      visit(record, operand.number, twin.number.constant);
    }
    for (auto [modifier, twin] : zip(record.modifiers, other.modifiers))
      visit(record, modifier.number, twin.number.constant);
  }
}

}  // namespace

Template::Template(const CallInst& statement) {
  const auto& assembly = *cast<InlineAsm>(statement.getCalledOperand());
  text_ = assembly.getAsmString();
  unsigned arguments = 0;
  unsigned results = 0;
  for (const InlineAsm::ConstraintInfo& constraint : assembly.ParseConstraints()) {
    if (constraint.Type == InlineAsm::isClobber) {
      clobbers_memory |= constraint.Codes.front() == "{memory}";
      continue;
    }
    Binding& binding = bindings.emplace_back();
    Value* input = constraint.hasArg() ? statement.getArgOperand(arguments) : nullptr;
    if (input) {
      binding.argument = arguments++;
      binding.type = input->getType();
    } else {
      binding.result = results++;
      auto* several = dyn_cast<StructType>(statement.getType());
      binding.type = several ? several->getElementType(*binding.result) : statement.getType();
    }
    clobbers_memory |= constraint.isIndirect;
    if (constraint.isIndirect || binding.type->isAggregateType()) continue;
    binding.words = divideCeil(statement.getDataLayout().getTypeSizeInBits(binding.type), 32);
    choose_kind(binding, constraint.isMultipleAlternative ? constraint.multipleAlternatives[0].Codes : constraint.Codes,
                input);
  }
  allocate();
}

/// No two operands share a register, so each output is as if it were early-clobber.
void Template::allocate() {
  unsigned next[3] = {};
  for (Binding& binding : bindings) {
    if (binding.kind != Binding::Kind::registers || binding.is_pinned) continue;
    if (binding.tied_to) {
      const Binding& output = bindings[*binding.tied_to];
      std::tie(binding.kind, binding.first, binding.is_pinned) = std::tie(output.kind, output.first, output.is_pinned);
      continue;
    }
    unsigned& free = next[static_cast<int>(binding.first.file)];
    binding.first.index = alignTo(free, std::min(bit_ceil(binding.words), binding.first.is_per_lane() ? 2U : 4U));
    free = binding.first.index + binding.words;
  }
}

std::string Template::spell(const Binding& binding, StringRef modifier, const Trial& trial) const {
  if (binding.kind == Binding::Kind::immediate) {
    const bool is_raised = trial.raised == binding.argument;
    const int64_t value = !binding.constant                      ? trial.unknowns + is_raised
                          : binding.constant->getBitWidth() == 1 ? binding.constant->isOne()
                                                                 : binding.constant->getSExtValue();
    return std::to_string(modifier == "n" ? static_cast<int64_t>(0 - static_cast<uint64_t>(value)) : value);
  }
  const Register first = binding.first + (binding.is_pinned ? 0 : trial.shift);
  if (binding.words == 1) return first.name();
  if (first == kVcc) return "vcc";
  return first.name().substr(0, 1) + "[" + std::to_string(first.index) + ":" +
         std::to_string(first.index + binding.words - 1) + "]";
}

std::string Template::fill_in(const Trial& trial) const {
  std::string filled;
  for (StringRef rest = text_; !rest.empty();) {
    const StringRef plain = rest.take_until([](char c) { return c == '$'; });
    filled += plain;
    rest = rest.drop_front(plain.size());
    if (!rest.consume_front("$") || rest.empty()) break;
    if (const size_t escape = StringRef("$(|)").find(rest.front()); escape != StringRef::npos) {
      filled += "${|}"[escape];
      rest = rest.drop_front();
      continue;
    }
    const bool is_braced = rest.consume_front("{");
    const StringRef reference = is_braced ? rest.split('}').first : rest.take_while(isDigit);
    rest = rest.substr(reference.size() + is_braced);
    const auto [number, modifier] = reference.split(':');
    const auto line = [&] { return static_cast<unsigned>(count(filled, '\n')); };
    if (unsigned index = 0; number.empty()) {
      filled += '0';  // for %=, as each statement has its own labels anyway
    } else if (number.getAsInteger(10, index) || index >= bindings.size() ||
               !is_contained({"", "c", "n", "r"}, modifier)) {
      throw SyntaxError{line(), "invalid operand in inline asm"};
    } else if (bindings[index].kind != Binding::Kind::memory) {
      filled += spell(bindings[index], modifier, trial);
    } else if (filled.find(';', filled.rfind('\n') + 1) == std::string::npos) {  // not in a comment
      throw SyntaxError{line(), "an operand must be a number, or fit registers of the kinds v, a or s"};
    }
  }
  return filled;
}

std::string Template::line(unsigned index) const {
  StringRef rest = text_;
  while (index-- != 0 && rest.contains('\n')) rest = rest.split('\n').second;
  std::string written = rest.split('\n').first.split(';').first.trim().str();
  for (size_t at = 0; (at = written.find('$', at)) != std::string::npos; ++at)
    written.replace(at, 1, written[at + 1] == '|' ? "" : "%");
  return written;
}

/// AMD's compiler gives "r" a scalar register only if the value is the same in all lanes.
Records Template::assemble_first(const Assembler& assembler) {
  try {
    return assembler.assemble(fill_in({}));
  } catch (const SyntaxError&) {
    if (none_of(bindings, [](const Binding& binding) { return binding.is_general; })) throw;
  }
  for (Binding& binding : bindings) {
    if (binding.is_general) binding.first.file = Register::File::v;
  }
  allocate();
  return assembler.assemble(fill_in({}));
}

void Template::find_unknowns(const Assembler& assembler, Records& records,
                             function_ref<Value*(unsigned)> arguments) const {
  if (none_of(bindings, is_unknown)) return;
  for (const Binding& binding : make_filter_range(bindings, is_unknown)) {
    zip_numbers(records, assembler.assemble(fill_in({.raised = binding.argument})),
                [&](const Record&, Number& field, int64_t raised) {
                  if (raised != field.constant)
                    field.terms.emplace_back(arguments(*binding.argument), raised - field.constant);
                });
  }
  zip_numbers(records, assembler.assemble(fill_in({.unknowns = 3})),
              [&](const Record& record, Number& field, int64_t at_three) {
                int64_t slope = 0;
                for (const auto& term : field.terms) slope += term.second;
                // Three small values cannot show that a mask or a quotient is not linear.
                static const Regex kNotLinear("[0-9)}]( *([&^]|/[^/]|>>|\\| *[0-9(%])|%| +% )");
                if (at_three != field.constant + 2 * slope || (slope != 0 && kNotLinear.match(line(record.line))))
                  throw SyntaxError{record.line, "its immediate must be a constant expression"};
                field.constant -= slope;
              });
}

void Template::renumber(const Assembler& assembler, Records& records) {
  static const Regex kNamesRegisters("(^|[^[:alnum:]_])([vsa]|acc)([0-9$\\\\]| *\\[)");
  const bool has_names = kNamesRegisters.match(text_) || any_of(bindings, [](const Binding& b) { return b.is_pinned; });
  const Records moved = has_names ? assembler.assemble(fill_in({.shift = 4})) : Records();
  for (auto [i, record] : enumerate(records)) {
    for (auto [j, operand] : enumerate(record.operands)) {
      if (operand.kind != Operand::Kind::registers || operand.first.file > Register::File::s) continue;
      if (!has_names || moved[i].operands[j].first != operand.first) operand.first.index += kFirstOwnRegister;
    }
  }
  for (Binding& binding : bindings) {
    if (!binding.is_pinned) binding.first.index += kFirstOwnRegister;
  }
}

Records Template::assemble(const Assembler& assembler, function_ref<Value*(unsigned)> arguments) {
  Records records = assemble_first(assembler);
  find_unknowns(assembler, records, arguments);
  renumber(assembler, records);
  return records;
}

}  // namespace rukh::compiler::gcn
