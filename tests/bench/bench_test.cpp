// The benchmarks must not report the time of a wrong result. Nothing here reads a clock's value.
#include <gtest/gtest.h>

#include "dense/cases.hpp"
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
                           "dgemm 99999999999", "dsymv 4x5", "ddot 4 x 2", "saxpy 4", "int32 gemm 4"}) {
    EXPECT_FALSE(parse_case(name, false)) << name;
  }
}

TEST(DenseChecks, PassRightResultsAndNoOthers) {
  for (const char* name : {"ccopy 99",
                           "daxpy 99",
                           "ddot 99",
                           "dnrm2 99",
                           "dgemv T 9",
                           "dsymv 9",
                           "dger 9",
                           "dtrsv T 9",
                           "zgemm CT 5x7x9 x 3",
                           "fp16 gemm TN 5x7x9",
                           "bf16 gemm 5",
                           "int8 gemm NT 9",
                           "ctrsm RUC 5x7 x 9",
                           "strsm 7x5 x 2",
                           "dtrmm 9",
                           "dsyrk 9",
                           "dsymm 9",
                           "zgetrf 5x9 x 2",
                           "sgetrf 9x5",
                           "dgetrf_npvt 9 x 99",
                           "dpotrf 9",
                           "dpotrf upper 9 x 2",
                           "dgeqrf 9 x 2",
                           "dsyevd 9",
                           "dsyevj 9 x 2",
                           "dgesvd 9 x 2"}) {
    SCOPED_TRACE(name);
    const auto trial = std::make_shared<Trial>(parse_case(name, false).value());
    const Contender rukh = trial->rukh(Clock::host);
    EXPECT_TRUE(rukh.check());
    EXPECT_FALSE(trial->contender("idle", [] { return 0.0; }).check());

    const auto loses_one_element = [&] {
      rukh.run();
      const Matrices& output = trial->problem().outputs[std::string_view(name).starts_with("dgesvd") ? 2 : 0];
      require(hipMemset(output.at(output.count - 1), 0, size_of(output.type)));
      wait_for_device();
      return 0.0;
    };
    EXPECT_FALSE(trial->contender("careless", loses_one_element).check());
  }
}

}  // namespace
}  // namespace rukh::bench
