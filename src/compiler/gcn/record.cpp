#include "compiler/gcn/record.hpp"

#include <llvm/ADT/StringExtras.h>

namespace rukh::compiler::gcn {
namespace {

constexpr std::pair<StringLiteral, Register> kSpecialRegisters[] = {
    {"vcc_lo", kVcc}, {"vcc_hi", {kVcc.file, 1}}, {"exec_lo", kExec}, {"exec_hi", {kExec.file, 1}},
    {"m0", kM0},      {"src_scc", kScc},          {"scc", kScc}};

/// Removes `open` and `close` from around the text, if they are there.
bool unwrap(StringRef& text, StringRef open, StringRef close) {
  if (!text.starts_with(open) || !text.ends_with(close)) return false;
  text = text.drop_front(open.size()).drop_back(close.size());
  return true;
}

bool read_registers(StringRef text, Operand& operand) {
  for (const auto& [name, special] : kSpecialRegisters) {
    if (text != name && text.str() + "_lo" != name) continue;
    operand.first = special;
    operand.words = text == name ? 1 : 2;
    return true;
  }
  const size_t file = StringRef("vas").find(text.take_front());
  if (text.empty() || file == StringRef::npos) return false;
  text = text.drop_front();
  operand.first.file = static_cast<Register::File>(file);
  operand.high = text.consume_back(".h");
  text.consume_back(".l");
  unwrap(text, "[", "]");
  const auto [from, to] = text.split(':');
  unsigned last = 0;
  if (from.getAsInteger(10, operand.first.index) || (to.empty() ? from : to).getAsInteger(10, last)) return false;
  operand.words = last - operand.first.index + 1;
  return true;
}

/// Takes the text up to the first comma or space that is outside brackets.
StringRef take_token(StringRef& text) {
  int depth = 0;
  const StringRef token = text.take_until([&](char c) {
    depth += (c == '(' || c == '[') - (c == ')' || c == ']');
    return depth == 0 && (c == ',' || isSpace(c));
  });
  text = text.drop_front(token.size()).ltrim();
  return token;
}

bool has_name(StringRef token) {
  return token.drop_while([](char c) { return isAlnum(c) || c == '_'; }).starts_with(":");
}

}  // namespace

std::string Register::name() const {
  for (const auto& [name, special] : kSpecialRegisters) {
    if (special == *this) return name.substr(name.starts_with("src_") ? 4 : 0).str();
  }
  return "vas"[static_cast<int>(file)] + std::to_string(index);
}

Value* Number::value(IRBuilderBase& builder) const {
  Value* sum = builder.getInt32(static_cast<uint32_t>(constant));
  for (const auto& [term, factor] : terms)
    sum = builder.CreateAdd(builder.CreateMul(term, builder.getInt32(static_cast<uint32_t>(factor))), sum);
  return sum;
}

Operand::Operand(StringRef printed) : text(printed) {
  const bool is_negative_number = printed.size() > 1 && printed[0] == '-' && isDigit(printed[1]);
  negated = unwrap(printed, "neg(", ")") || (!is_negative_number && printed.consume_front("-"));
  absolute = unwrap(printed, "|", "|");
  extended = unwrap(printed, "sext(", ")");
  unwrap(printed, "lit(", ")");
  if (printed == "off" || printed == "null") {
    kind = Kind::absent;
  } else if (read_registers(printed, *this)) {
    kind = Kind::registers;
  } else if (APInt bits; printed.starts_with("0x") && !printed.getAsInteger(0, bits)) {
    kind = Kind::literal;
    number.constant = static_cast<int64_t>(bits.getLimitedValue());
  } else if (!printed.getAsInteger(0, number.constant)) {
    kind = Kind::integer;
  } else if (printed.contains('.') && !printed.getAsDouble(real)) {
    kind = Kind::real;
  }
}

Modifier::Modifier(StringRef printed) : name(printed.split(':').first), word(printed.split(':').second) {
  StringRef list = word;
  if (!unwrap(list, "[", "]")) {
    list.getAsInteger(0, number.constant);
    return;
  }
  const unsigned bits = name == "dpp8" ? 3 : name == "quad_perm" ? 2 : 1;
  number.constant = 0;
  for (const StringRef item : split(list, ',')) number.constant |= int64_t{item.trim()[0] - '0'} << bits * length++;
}

Record::Record(StringRef printed) {
  printed = printed.trim();
  if (printed.consume_back(":")) {
    operands.emplace_back(printed);
    return;
  }
  StringRef name = take_token(printed);
  for (const StringRef encoding : {"_dpp", "_sdwa", "_e32", "_e64"}) name.consume_back(encoding);
  mnemonic = name;
  for (bool is_operand = true; !printed.empty(); is_operand = printed.consume_front(",")) {
    printed = printed.ltrim();
    const StringRef token = take_token(printed);
    if (is_operand && !has_name(token)) {
      operands.emplace_back(token);
    } else {
      modifiers.emplace_back(token);
    }
  }
}

const Modifier* Record::find(StringRef name) const {
  const Modifier* found = find_if(modifiers, [&](const Modifier& modifier) { return modifier.name == name; });
  return found == modifiers.end() ? nullptr : found;
}

bool Record::changes_exec() const {
  const StringRef name = mnemonic;
  if (name.starts_with("v_cmpx_") || name.contains("exec_b")) return true;
  return !operands.empty() && operands[0].is(kExec.file) && !name.starts_with("s_cmp") && !name.starts_with("s_bitcmp");
}

}  // namespace rukh::compiler::gcn
