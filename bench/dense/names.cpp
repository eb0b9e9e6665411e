#include "dense/names.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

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
  const std::vector<std::string> options = options_of(routine);
  if (letters.size() > options.size()) return {};
  for (std::size_t i = 0; i < options.size(); ++i) {
    if (i == letters.size()) letters += options[i][0];
    if (options[i].find(letters[i]) == std::string::npos) return {};
  }
  return letters;
}

std::string type_prefix(Type type) {
  constexpr const char* kPrefixes[] = {"s", "d", "c", "z", "fp16 ", "bf16 ", "int8 ", "int32 "};
  return kPrefixes[int(type)];
}

}  // namespace

std::vector<std::string> options_of(const Routine& routine) {
  std::vector<std::string> words;
  for (Reader reader{routine.options}; !reader.rest.empty();) words.push_back(reader.word());
  return words;
}

int vectors_of(const Routine& routine) {
  return routine.has(Routine::two_vectors) ? 2 : routine.has(Routine::one_vector) ? 1 : 0;
}

void set_sizes(Case& c, std::span<const int> sizes) {
  const std::string_view has = c.routine->shape.sizes;
  c.m = sizes[0];
  c.n = sizes[has.find('n')];
  c.k = sizes[has.size() - 1];
}

std::optional<Case> parse_case(const std::string& name, bool gpu) {
  Reader reader{name};
  Case c{.type = Type::s, .routine = nullptr, .options = {}, .m = 0, .n = 0, .k = 0, .gpu = gpu};
  while (c.type != Type::int32 && !reader.skip(type_prefix(c.type))) c.type = Type(int(c.type) + 1);
  const std::string word = reader.word();
  const auto routine =
      std::ranges::find_if(routines(), [&](const Routine& r) { return r.takes(c.type) && r.name(c.type) == word; });
  if (routine == routines().end()) return {};
  c.routine = &*routine;
  const std::optional<std::string> options = complete_options(*routine, reader.at_digit() ? "" : reader.word());
  if (!options) return {};
  c.options = *options;

  std::vector<int> sizes{reader.number()};
  while (sizes.size() < routine->shape.sizes.size()) sizes.push_back(reader.skip("x") ? reader.number() : sizes.back());
  set_sizes(c, sizes);
  if (routine->has(Routine::batches) && (reader.skip(" x ") || reader.skip(" * "))) c.count = reader.number();
  if (routine->has(Routine::leading) && reader.skip(" pad ")) c.padding = reader.number();
  for (int i = 0; i < vectors_of(*routine) && reader.skip(i == 0 ? " inc " : ","); ++i)
    c.increments.at(i) = reader.number();
  c.scaled = routine->has(Routine::scalars) && reader.skip(" scaled");

  const bool in_range = std::min({c.m, c.n, c.k, c.count}) > 0 && c.padding >= 0 &&
                        c.padding <= std::numeric_limits<int>::max() - std::max({c.m, c.n, c.k}) &&
                        c.increments[0] != 0 && c.increments[1] != 0;
  if (!reader.rest.empty() || !in_range || (routine->shape.fits && !routine->shape.fits(c))) return {};
  return c;
}

std::string name_of(const Case& c) {
  std::string name = type_prefix(c.type) + c.routine->name(c.type) + (c.options.empty() ? "" : " ") + c.options;
  char separator = ' ';
  for (const char size : c.routine->shape.sizes)
    name += std::exchange(separator, 'x') + std::to_string(size == 'm' ? c.m : size == 'n' ? c.n : c.k);
  if (c.count > 1) name += " x " + std::to_string(c.count);
  if (c.padding > 0) name += " pad " + std::to_string(c.padding);
  for (int i = 0; i < vectors_of(*c.routine) && c.increments != std::array{1, 1}; ++i)
    name += (i == 0 ? " inc " : ",") + std::to_string(c.increments.at(i));
  return c.scaled ? name + " scaled" : name;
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
