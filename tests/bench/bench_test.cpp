// The benchmarks must not report the time of a wrong result. Nothing here reads a clock's value.
#include <gtest/gtest.h>

#include <set>

#include "dense/cases.hpp"
#include "dense/draw.hpp"
#include "dense/names.hpp"
#include "dense/trial.hpp"
#include "harness/clock.hpp"

namespace rukh::bench {
namespace {

TEST(Race, ContendersWarmUpAndThenTakeTurns) {
  std::string order;
  const auto contender = [&](char name, const std::vector<double>& times) {
    return Contender{{name}, [&order, name, times, next = 0]() mutable { return order += name, times.at(next++); }};
  };
  const auto scores =
      run_race({{.rounds = 2, .runs = 2}, {contender('a', {1, 5, 4, 3, 6}), contender('b', {9, 7, 8, 8, 9})}});
  EXPECT_EQ(order, "abaabbaabb");
  EXPECT_EQ(scores[0].seconds, 3);
  EXPECT_EQ(best_peer(scores)->seconds, 7);
}

TEST(Race, FailsOnAWrongResultOrChangingBits) {
  const auto run = [] { return 1.0; };
  EXPECT_THROW(run_race({{.runs = 1}, {{"wrong", run, [] { return false; }}}}), std::runtime_error);
  EXPECT_THROW(run_race({{.runs = 1}, {{"unsteady", run, {}, [bits = 0U]() mutable { return ++bits; }}}}),
               std::runtime_error);
}

TEST(DenseNames, EveryListedCaseParses) {
  for (const bool gpu : {false, true}) {
    for (const Group& group : dense_cases(gpu)) {
      for (const std::string& name : group.cases)
        EXPECT_TRUE(parse_case(name, gpu) && parse_case(shrunk(name), gpu)) << name;
    }
  }
}

TEST(DenseNames, DefaultsFillIn) {
  const Case c = parse_case("zgemm conjugated 2^3x5 * 4", false).value();
  EXPECT_EQ(std::tuple(c.type, c.options, c.m, c.n, c.k, c.count), std::tuple(Type::z, "CN", 8, 5, 5, 4));
  for (const char* name : {"", "dgemm", "dgemm X 4", "dgemm NNN 4", "dgemm 0", "dgemm 4x", "dgemm -4", "dgemm 2^31",
                           "dgemm 99999999999", "dsymv 4x5", "dlauum 4 x 2", "shemv 4", "dorgqr 4x5", "daxpy 4 inc 0",
                           "dspmv 4 pad 1", "dgemm 4 pad -1", "int32 gemm 4"}) {
    EXPECT_FALSE(parse_case(name, false)) << name;
  }
}

std::vector<Case> draw(const Sweep& sweep) {
  return draw_cases(sweep, false, [](const Case&) { return true; });
}

std::vector<std::string> drawn_names(const Sweep& sweep) {
  std::vector<std::string> names;
  for (const Case& c : draw(sweep)) names.push_back(name_of(c));
  return names;
}

TEST(DenseSweep, TheSeedDecidesTheCasesAndTheirNamesParse) {
  const std::vector<std::string> names = drawn_names({.seed = 1});
  EXPECT_EQ(names, drawn_names({.seed = 1}));
  EXPECT_NE(names, drawn_names({.seed = 2}));
  for (const std::string& name : names) EXPECT_EQ(name_of(parse_case(name, false).value()), name);
}

TEST(DenseSweep, KeepsToTheChosenRoutines) {
  std::set<std::string> drawn;
  for (const Case& c : draw({.only = {"zgemv", "heevd"}})) drawn.insert(function_name(c.type, c.routine->name(c.type)));
  EXPECT_EQ(drawn, (std::set<std::string>{"cheevd", "zgemv", "zheevd"}));
  EXPECT_THROW(draw({.only = {"gemv", "nothing"}}), std::runtime_error);
}

TEST(DenseChecks, PassRightResultsAndNoOthers) {
  const int draws = 3 * std::ssize(routines());
  std::set<const Routine*> tried;
  for (const Case& c : draw({.seed = 1, .draws = draws, .longest = 2e-5})) {
    SCOPED_TRACE(name_of(c));
    tried.insert(c.routine);
    const auto trial = std::make_shared<Trial>(c);
    const Contender rukh = trial->rukh(Clock::host);
    EXPECT_TRUE(rukh.check());

    const auto loses_the_last_problem = [&] {
      rukh.run();
      for (const Matrices& output : trial->outputs())
        require(hipMemset(output.at(c.count - 1), 0, output.size * size_of(output.type)));
      wait_for_device();
      return 0.0;
    };
    EXPECT_FALSE(trial->contender("careless", loses_the_last_problem).check());
  }
  EXPECT_EQ(tried.size(), routines().size());
}

TEST(DenseChecks, NoticeOneWrongElement) {
  for (const char* name : {"ccopy 99", "daxpy 99 inc 2,-1", "dgemv T 9", "dspmv 9", "dger 9", "zgemm CT 5x7x9 x 3",
                           "fp16 gemm TN 5x7x9", "int8 gemm NT 9", "ctrsm RUC 5x7 x 9", "dsyrk 9", "zgetrf 5x9 x 2",
                           "dpotrf upper 9 x 2", "dgeqrf 9 x 2", "dsyevd 9", "dsyevd N 9", "dgesvd 9 x 2"}) {
    SCOPED_TRACE(name);
    const auto trial = std::make_shared<Trial>(parse_case(name, false).value());
    const Contender rukh = trial->rukh(Clock::host);
    EXPECT_FALSE(trial->contender("idle", [] { return 0.0; }).check());

    const auto loses_one_element = [&] {
      rukh.run();
      const Matrices& output = trial->outputs().back();
      require(hipMemset(output.at(output.count - 1), 0, size_of(output.type)));
      wait_for_device();
      return 0.0;
    };
    EXPECT_FALSE(trial->contender("careless", loses_one_element).check());
  }
}

}  // namespace
}  // namespace rukh::bench
