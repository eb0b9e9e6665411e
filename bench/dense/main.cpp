// The dense suite: rocBLAS and rocSOLVER beside the libraries that are native to the device.
#include "dense/cases.hpp"
#include "dense/draw.hpp"
#include "dense/names.hpp"
#include "dense/peers.hpp"
#include "harness/clock.hpp"
#include "harness/suite.hpp"

namespace rukh::bench {
namespace {

constexpr Method kOnHostClock{.rounds = 5, .pause = 3e-3, .span = 10e-3, .drops_slow_peers = true};
constexpr Method kByEvents{.rounds = 7, .runs = 1};  // a GPU that runs large products back to back throttles

/// On a GPU, BLAS and LU are timed by events. The other solvers may work on the host too, so they get its clock.
Clock clock_for(const Case& c) {
  const bool may_use_host = c.routine->has(Routine::solver) && !c.family().starts_with("getrf");
  return c.gpu && !may_use_host ? Clock::events : Clock::host;
}

std::vector<Listing> list(const Options& options) {
  std::vector<Listing> listed;
  for (const Group& group : dense_cases(options.gpu)) {
    for (const std::string& name : group.cases) listed.push_back({group.name, options.quick ? shrunk(name) : name});
  }
  for (const Case& c : draw_cases(options.sweep, options.gpu, options.gpu ? has_nvidia_peer : has_cpu_peer))
    listed.push_back({kSweep, name_of(c)});
  return listed;
}

Race prepare(const std::string& name, const Options& options) {
  const Case c = parse_case(name, options.gpu).value();
  const Clock clock = clock_for(c);
  const auto trial = std::make_shared<Trial>(c);
  Race race{clock == Clock::events ? kByEvents : kOnHostClock, {trial->rukh(clock)}};
  if (!c.routine->has(Routine::iterates)) race.work = work_of(c);
  if (c.gpu && options.wants("CUDA")) {
    for (const Way& way : nvidia_ways(c, trial->problem()))
      race.contenders.push_back(trial->contender(way.name, [=] { return time_with_cuda(way, clock); }));
  }
  for (const char* peer : {"OpenBLAS", "MKL"}) {
    if (c.gpu || !options.wants(peer)) continue;
    for (const Way& way : cpu_ways(peer, c, trial->problem()))
      race.contenders.push_back(trial->contender(way.name, [=] { return time_on_host(way.solve); }));
  }
  return race;
}

}  // namespace
}  // namespace rukh::bench

int main(int argc, char** argv) {
  using namespace rukh::bench;
  return run_suite(
      argc, argv,
      {.description = "Times rocBLAS and rocSOLVER beside MKL and OpenBLAS or, under RUKH_DEVICE=nvidia, beside CUDA's "
                      "cuBLAS and cuSOLVER.\nA case need not be listed: try 'zgemm NC 100x200x300 x 4', "
                      "'sgemv T 5x6000 pad 3 inc 2,1 scaled' or 'dsyevd 500'.",
       .list = list,
       .prepare = prepare,
       .is_case = [](const std::string& name) { return parse_case(name, false).has_value(); },
       .peers = {"MKL", "OpenBLAS", "CUDA"},
       .family = [](const std::string& name) { return parse_case(name, false).value().family(); }});
}
