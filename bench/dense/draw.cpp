// A case is drawn in two steps. First come its precision, options, strides, batch and proportions. Those leave a scale
// free, which is then drawn so that the case's duration is uniform on a logarithmic axis.
#include "dense/draw.hpp"

#include <cmath>
#include <random>

#include "dense/names.hpp"

namespace rukh::bench {
namespace {

constexpr double kShortest = 1e-6;  // seconds, by the estimate
constexpr int kAttempts = 50;
constexpr int kScales = 186;  // each a tenth more than the one before, up to about 10^8

/// The standard's distributions differ between libraries, but a seed must give the same cases everywhere.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  double uniform() { return (engine_() >> 11) * 0x1p-53; }
  bool chance(double probability) { return uniform() < probability; }
  double logarithmic(double low, double high) { return low * std::pow(high / low, uniform()); }
  auto among(const auto& choices) { return choices[engine_() % std::size(choices)]; }
  void shuffle(auto& items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[engine_() % i]);
  }

 private:
  std::mt19937_64 engine_;
};

double bytes_of(const Case& c) {
  Case padded = c;
  padded.m += c.padding;
  const double gaps = std::max(std::abs(c.increments[0]), std::abs(c.increments[1])) - 1;
  return (c.routine->shape.elements(padded) + gaps * std::max(c.m, c.n)) * size_of(c.type) * c.count;
}

/// A rough time, from nominal speeds in double precision.
double estimate(const Case& c) {
  const double bandwidth = c.gpu ? 1e12 : 30e9;
  const double speed = !c.routine->has(Routine::solver) ? (c.gpu ? 2e13 : 60e9) : (c.gpu ? 5e11 : 30e9);
  const bool computes = c.routine->shape.products != nullptr;
  // Small solvers are far from their nominal speed.
  const double passes = c.routine->has(Routine::iterates) ? 200 : c.routine->has(Routine::solver) ? 10 : 1;
  return work_of(c).amount / (computes ? speed : bandwidth) + (computes ? passes * bytes_of(c) / bandwidth : 0);
}

/// All but its sizes.
Case draw_variant(Dice& dice, const Routine& routine, const std::vector<Type>& types, bool gpu) {
  Case c{.type = dice.among(types), .routine = &routine, .options = {}, .m = 0, .n = 0, .k = 0, .gpu = gpu};
  for (const std::string& letters : options_of(routine)) c.options += dice.among(letters);
  if (routine.has(Routine::batches) && dice.chance(0.25)) c.count = dice.logarithmic(2, gpu ? 1e5 : 1e4);
  if (routine.has(Routine::leading) && dice.chance(0.4)) c.padding = dice.logarithmic(1, 40);
  for (int i = 0; i < vectors_of(routine); ++i) {
    if (dice.chance(0.2)) c.increments.at(i) = dice.among(std::array{2, 2, 3, 4, 7, 17, -1, -2});
  }
  c.scaled = routine.has(Routine::scalars) && dice.chance(0.5);
  return c;
}

/// One size is the scale. Each of the others is the same, or a fraction of it, or a small number.
std::optional<Case> draw_sizes(Dice& dice, Case c, const Sweep& sweep) {
  struct Size {
    double fraction, constant;
  };
  std::vector<Size> rules{{1, 0}};
  while (rules.size() < c.routine->shape.sizes.size()) {
    const double kind = dice.uniform();
    rules.push_back(kind < 0.25  ? Size{1, 0}
                    : kind < 0.7 ? Size{dice.logarithmic(0.03, 1), 1}
                                 : Size{0, dice.logarithmic(1, 33)});
  }
  dice.shuffle(rules);

  std::vector<Case> candidates;
  const double least = dice.logarithmic(2, 2.2);
  for (int step = 0; step < kScales; ++step) {
    const double scale = least * std::pow(1.1, step);
    std::vector<int> sizes;
    for (const Size& rule : rules) sizes.push_back(rule.fraction * scale + rule.constant);
    set_sizes(c, sizes);
    if (estimate(c) > sweep.longest || bytes_of(c) > sweep.megabytes * 1e6) break;
    const auto fits = c.routine->shape.fits;
    if (estimate(c) >= std::min(kShortest, sweep.longest / 100) && (!fits || fits(c))) candidates.push_back(c);
  }
  return candidates.empty() ? std::nullopt : std::optional(dice.among(candidates));
}

/// Whether a word of --only names the routine in this precision.
bool names(const std::string& word, const Routine& routine, Type type) {
  const std::string name = routine.name(type);
  return word == (routine.has(Routine::solver) ? "lapack" : "blas") ||
         word == (is_complex(type) ? "complex" : "real") || word == routine.name(Type::d) || word == name ||
         (type <= Type::z && word == "sdcz"[int(type)] + name);
}

struct Choice {
  const Routine* routine;
  std::vector<Type> types;
};

std::vector<Choice> choose_families(const std::vector<std::string>& only) {
  std::vector<Choice> families;
  std::vector<std::string> unused = only;
  for (const Routine& routine : routines()) {
    Choice choice{&routine, {}};
    for (Type type = Type::s; type != Type::int32; type = Type(int(type) + 1)) {
      if (!routine.takes(type)) continue;
      const auto names_it = [&](const std::string& word) { return names(word, routine, type); };
      if (only.empty() || std::ranges::any_of(only, names_it)) choice.types.push_back(type);
      std::erase_if(unused, names_it);
    }
    if (!choice.types.empty()) families.push_back(choice);
  }
  if (!unused.empty()) throw std::runtime_error("--only " + unused[0] + " names no routine");
  return families;
}

}  // namespace

std::vector<Case> draw_cases(const Sweep& sweep, bool gpu, bool (*wanted)(const Case&)) {
  Dice dice(sweep.seed);
  std::vector<Choice> families = choose_families(sweep.only);
  std::vector<Case> cases;
  while (std::ssize(cases) < sweep.draws) {
    const std::size_t before = cases.size();
    dice.shuffle(families);
    for (const auto& [routine, types] : families) {
      for (int attempt = 0; attempt < kAttempts && std::ssize(cases) < sweep.draws; ++attempt) {
        const std::optional<Case> c = draw_sizes(dice, draw_variant(dice, *routine, types, gpu), sweep);
        if (!c || !wanted(*c)) continue;
        cases.push_back(*c);
        break;
      }
    }
    if (cases.size() == before) throw std::runtime_error("no case of these routines has a peer and fits the limits");
  }
  return cases;
}

}  // namespace rukh::bench
