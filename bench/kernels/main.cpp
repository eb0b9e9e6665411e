// The kernel suite: everyday kernels and the cost of a launch, beside Intel's OpenCL runtime or nvcc's build of the
// same source. It also has the costs of graphs.
#include <cmath>

#include "harness/clock.hpp"
#include "harness/process.hpp"
#include "harness/suite.hpp"
#include "kernels/cases.hpp"
#include "kernels/graphs.hpp"

namespace rukh::bench {
namespace {

constexpr const char *kLaunchAndWait = "launch and wait", *kQueuedLaunch = "queued launch";

/// Rukh's, and then the peer's. A peer is a module beside the program, so the program needs nothing but the prefix.
std::vector<std::pair<std::string, Backend*>> make_backends(const Options& options) {
  std::vector<std::pair<std::string, Backend*>> backends{{"Rukh", make_backend()}};
  if (const char* const peer = options.gpu ? "CUDA" : "OpenCL"; options.wants(peer)) {
    const Library module(this_program().replace_filename(options.gpu ? "libcuda_peer.so" : "libopencl_peer.so"));
    backends.emplace_back(peer, call<Backend*>(module["make_backend"]));
  }
  return backends;
}

template <class T>
bool has_result(Backend& backend, const KernelCase& c, const std::vector<T>& expected) {
  std::vector<T> got(expected.size());
  if (!got.empty()) backend.read(Array{0}, got.data(), got.size() * sizeof(T));
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const double wanted = expected[i];
    wrong += !(std::abs(got[i] - wanted) <= c.tolerance * (1 + std::abs(wanted)));
  }
  return wrong <= c.outliers * got.size();
}

/// A run repeats the job often enough to last a millisecond, with a wait after each time or only after the last.
Contender contender(const std::string& name, Backend* backend, const std::shared_ptr<const KernelCase>& c,
                    bool waits_each_time) {
  backend->load(c->job);
  const auto run = [=, best = std::make_shared<double>(HUGE_VAL)] {
    const auto enqueue = [&] {
      backend->enqueue();
      if (waits_each_time) backend->wait();
    };
    const auto finish = [&] {
      if (!waits_each_time) backend->wait();
    };
    const double seconds = time_queued(1 + int(1e-3 / *best), enqueue, finish);
    *best = std::min(*best, seconds);
    return seconds;
  };
  const auto check = [=] {
    run();
    return std::visit([&](const auto& expected) { return has_result(*backend, *c, expected); }, c->expected);
  };
  return {name, run, check};
}

std::vector<Listing> list(const Options& options) {
  std::vector<Listing> listed;
  for (const CaseMaker& maker : kernel_cases()) listed.push_back({"kernels", maker.name});
  for (const char* name : {kLaunchAndWait, kQueuedLaunch}) listed.push_back({"launches", name});
  for (const std::string& name : graph_cases(options.quick)) listed.push_back({"graphs", name});
  return listed;
}

Race prepare(const std::string& name, const Options& options) {
  const auto maker = std::ranges::find(kernel_cases(), name, &CaseMaker::name);
  const bool is_launch = name == kLaunchAndWait || name == kQueuedLaunch;
  if (maker == kernel_cases().end() && !is_launch) return graph_race(name, options.alone);

  static const auto backends = make_backends(options);
  const auto c = std::make_shared<const KernelCase>(is_launch ? KernelCase{{{}, {{"empty", {1, 1}, {1, 1}, {}}}}, {}}
                                                              : maker->make(options.quick ? 4 : 1));
  Race race{{.rounds = is_launch ? 10 : 5, .pause = 5e-3, .runs = 3, .span = 0.1}, {}};
  for (const auto& [label, backend] : backends)
    race.contenders.push_back(contender(label, backend, c, name == kLaunchAndWait));
  return race;
}

}  // namespace
}  // namespace rukh::bench

int main(int argc, char** argv) {
  using namespace rukh::bench;
  return run_suite(argc, argv,
                   {.description = "Times kernels, launches and graphs beside Intel's OpenCL runtime or, under "
                                   "RUKH_DEVICE=nvidia, beside nvcc's build of the same source.",
                    .list = list,
                    .prepare = prepare,
                    .peers = {"OpenCL", "CUDA"},
                    .has_kernels = true});
}
