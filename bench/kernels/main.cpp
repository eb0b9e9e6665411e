// Times each case on Rukh and on a peer in turn, checks both results, and prints the ratios.
#include <dlfcn.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <thread>

#include "cases.hpp"

namespace rukh::bench {
namespace {

/// Rukh's, then the peer's if there is one.
using Backends = std::vector<std::unique_ptr<Backend>>;

std::unique_ptr<Backend> load_peer(const std::string& path) {
  void* module = dlopen(path.c_str(), RTLD_NOW);
  void* maker = module ? dlsym(module, "make_backend") : nullptr;
  if (!maker) throw std::runtime_error(dlerror());
  return std::unique_ptr<Backend>(reinterpret_cast<decltype(&make_backend)>(maker)());
}

/// The seconds that one run of the loaded job takes, out of `runs` with a wait after each or only after the last.
double time_runs(Backend& backend, int runs, bool wait_each) {
  const auto start = std::chrono::steady_clock::now();
  for (int run = 1; run <= runs; ++run) {
    backend.enqueue();
    if (wait_each || run == runs) backend.wait();
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / runs;
}

/// Each backend's best time. They take turns, and a sample has enough runs to last a millisecond.
std::vector<double> race(const Backends& backends, const Job& job, int rounds, bool wait_each) {
  std::vector<double> best;
  for (const auto& backend : backends) {
    backend->load(job);
    best.push_back(time_runs(*backend, 1, true));
  }
  for (int round = 0; round < rounds; ++round) {
    for (size_t i = 0; i < backends.size(); ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));  // The other's workers stop spinning.
      for (int sample = 0; sample < (best[i] < 0.1 ? 3 : 1); ++sample) {
        best[i] = std::min(best[i], time_runs(*backends[i], 1 + int(1e-3 / best[i]), wait_each));
      }
    }
  }
  return best;
}

template <class T>
bool has_result(Backend& backend, const Case& c, const std::vector<T>& expected) {
  std::vector<T> got(expected.size());
  backend.read(Array{0}, got.data(), got.size() * sizeof(T));
  size_t wrong = 0, first = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    const double wanted = expected[i];
    if (!(std::abs(got[i] - wanted) <= c.tolerance * (1 + std::abs(wanted))) && wrong++ == 0) first = i;
  }
  if (wrong <= c.outliers * got.size()) return true;
  std::printf("WRONG on %s: %zu of %zu elements; [%zu] is %.9g, not %.9g\n", backend.name().c_str(), wrong, got.size(),
              first, double(got[first]), double(expected[first]));
  return false;
}

void print_row(const char* name, const std::vector<double>& seconds, double scale, const char* unit) {
  std::printf("%-16s", name);
  for (const double time : seconds) std::printf(" %10.3f %s", time * scale, unit);
  if (seconds.size() > 1) std::printf(" %7.2fx", seconds[1] / seconds[0]);
  std::printf("\n");
  std::fflush(stdout);
}

int run(int argc, char** argv) {
  CLI::App app("Times GPU kernels on Rukh and on a peer. A ratio is the peer's best time over Rukh's.");
  std::vector<std::string> known{"launch"}, names;
  for (const CaseMaker& maker : all_cases()) known.emplace_back(maker.name);
  std::string peer;
  bool quick = false, alone = false, list = false;
  int rounds = 0;
  app.add_option("cases", names, "The cases to run (default: all)")->check(CLI::IsMember(known));
  app.add_option("--peer", peer, "The peer's module");
  app.add_flag("--alone", alone, "Leave the peer out, as for a profile");
  app.add_flag("--list", list, "Only name the kernels");
  app.add_flag("--quick", quick, "A quarter of the work, for tuning");
  app.add_option("--rounds", rounds, "How many turns each side gets (default: 5, or 2 with --quick)")
      ->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);
  if (list) {
    for (const CaseMaker& maker : all_cases()) std::puts(maker.name);
    return 0;
  }
  if (rounds == 0) rounds = quick ? 2 : 5;
  const auto wanted = [&](const char* name) { return names.empty() || std::ranges::count(names, name) > 0; };

  Backends backends;
  backends.emplace_back(make_backend());
  if (!peer.empty() && !alone) backends.push_back(load_peer(peer));
  for (const auto& backend : backends)
    std::printf("%s: %s\n", backend == backends[0] ? "Rukh" : "peer", backend->name().c_str());
  std::printf("%-16s %13s%s\n", "case", "Rukh", backends.size() > 1 ? "          peer    ratio" : "");

  bool right = true;
  std::vector<double> ratios;
  for (const CaseMaker& maker : all_cases()) {
    if (!wanted(maker.name)) continue;
    const Case c = maker.make(quick ? 4 : 1);
    const std::vector<double> seconds = race(backends, c.job, rounds, false);
    print_row(maker.name, seconds, 1e3, "ms");
    if (seconds.size() > 1) ratios.push_back(seconds[1] / seconds[0]);
    for (const auto& backend : backends) {
      right &= std::visit([&](const auto& expected) { return has_result(*backend, c, expected); }, c.expected);
    }
  }
  if (!ratios.empty()) {
    double log_sum = 0;
    for (const double ratio : ratios) log_sum += std::log(ratio);
    std::printf("geometric mean %.2fx, least %.2fx\n", std::exp(log_sum / ratios.size()), std::ranges::min(ratios));
  }
  if (wanted("launch")) {
    const Job empty{{}, {{"empty", {1, 1}, {1, 1}, {}}}};
    print_row("launch and wait", race(backends, empty, 2 * rounds, true), 1e6, "us");
    print_row("queued launch", race(backends, empty, 2 * rounds, false), 1e6, "us");
  }
  return right ? 0 : 1;
}

}  // namespace
}  // namespace rukh::bench

int main(int argc, char** argv) {
  try {
    return rukh::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kernel_bench: %s\n", error.what());
    return 1;
  }
}
