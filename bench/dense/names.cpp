#include "dense/names.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace rukh::bench {
namespace {

/// Takes pieces from the front of a name.
struct Reader {
  std::string_view rest;

  bool skip(std::string_view text) {
    if (!rest.starts_with(text)) return false;
    rest.remove_prefix(text.size());
    return true;
  }

  /// Up to the next space, which goes too.
  std::string word() {
    std::string taken(rest.substr(0, rest.find(' ')));
    skip(taken);
    skip(" ");
    return taken;
  }

  bool at_digit() const { return !rest.empty() && std::isdigit(rest[0]) != 0; }

  /// 0 if there is none, or if it is too large.
  int number() {
    const bool power = skip("2^");
    int value = 0;
    rest.remove_prefix(std::from_chars(rest.data(), rest.data() + rest.size(), value).ptr - rest.data());
    return !power ? value : value > 0 && value < 31 ? 1 << value : 0;
  }
};

/// The letters for all of a routine's options, given those for the first few.
std::optional<std::string> complete_options(const Routine& routine, std::string letters) {
  if (!letters.empty() && std::islower(letters[0]) != 0) letters.assign(1, std::toupper(letters[0]));
  if (letters.size() > routine.options.size()) return {};
  for (std::size_t i = 0; i < routine.options.size(); ++i) {
    if (i == letters.size()) letters += routine.options[i][0];
    if (routine.options[i].find(letters[i]) == std::string::npos) return {};
  }
  return letters;
}

}  // namespace

std::string type_prefix(Type type) {
  constexpr const char* kPrefixes[] = {"s", "d", "c", "z", "fp16 ", "bf16 ", "int8 ", "int32 "};
  return kPrefixes[int(type)];
}

const Routine* find_routine(Type type, const std::string& name) {
  static const std::vector<Routine> tables[] = {blas_routines(), lapack_routines()};
  for (const std::vector<Routine>& table : tables) {
    for (const Routine& routine : table) {
      if (routine.name == name && routine.first_type <= type && type <= routine.last_type) return &routine;
    }
  }
  return nullptr;
}

std::optional<Case> parse_case(const std::string& name, bool gpu) {
  Reader reader{name};
  Type type = Type::s;
  while (type != Type::int32 && !reader.skip(type_prefix(type))) type = Type(int(type) + 1);
  const Routine* const routine = find_routine(type, reader.word());
  if (!routine) return {};
  const std::optional<std::string> options = complete_options(*routine, reader.at_digit() ? "" : reader.word());

  const int m = reader.number();
  const int n = routine->sizes > 1 && reader.skip("x") ? reader.number() : m;
  const int k = routine->sizes > 2 && reader.skip("x") ? reader.number() : n;
  const bool has_batch = routine->batches == Routine::batched && (reader.skip(" x ") || reader.skip(" * "));
  const int count = has_batch ? reader.number() : 1;
  if (!options || !reader.rest.empty() || std::min({m, n, k, count}) < 1) return {};
  return Case{type, routine->name, *options, m, n, k, count, gpu};
}

std::string shrunk(const std::string& name) {
  std::string smaller;
  for (Reader reader{name}; !reader.rest.empty();) {
    if (reader.skip("2^")) {
      smaller += "2^" + std::to_string(reader.number() - 2);
    } else if (reader.at_digit()) {
      const int number = reader.number();
      smaller += std::to_string(number > 1000 ? number / 2 : number);
    } else {
      smaller += reader.rest[0];
      reader.rest.remove_prefix(1);
    }
  }
  return smaller;
}

}  // namespace rukh::bench
