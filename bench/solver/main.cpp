// Times rocSOLVER beside the peers of its device, and prints a Markdown table. `run` describes the arguments.
//
// The contenders take turns on the same operands, and keep their best time on the host's clock. Each one's result is
// checked.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <sstream>
#include <thread>

#include "cpu_peers.hpp"
#include "nvidia_peers.hpp"

namespace rukh::bench {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

std::vector<std::string> listed_cases(bool on_gpu) {
  const auto large = [=](const char* routine, int n) { return fmt::format("{} {}", routine, on_gpu ? 2 * n : n); };
  return {large("dpotrf", 4096),    large("dpotrf_upper", 4096), large("dgeqrf", 2048), large("dsyevd", 1024),
          large("dgesvd", 1024),    "dpotrf 32 * 10000",         "dgeqrf 32 * 10000",   "dsyevj 32 * 10000",
          "dgetrf_npvt 16 * 20000", "dgetrf_npvt 65 * 2000"};
}

/// The best of a turn's runs, in milliseconds. Short runs repeat, so that a contender is timed with its threads awake.
double take_turn(const Problem& problem, const Contender& contender) {
  std::this_thread::sleep_for(3ms);  // until the threads of the one before have stopped spinning
  std::chrono::duration<double, std::milli> best = 1h;
  for (const auto end = Clock::now() + 20ms; Clock::now() < end;) {
    problem.reset();
    const auto start = Clock::now();
    contender.run();
    best = std::min<decltype(best)>(best, Clock::now() - start);
  }
  return best.count();
}

void race(rocblas_handle handle, bool on_gpu, const std::string& name) {
  constexpr int kRounds = 5;
  std::string routine, times;
  int n = 0, count = 1;
  std::istringstream(name) >> routine >> n >> times >> count;
  if (n <= 0 || count <= 0) throw std::runtime_error("no case " + name);
  Problem problem(routine, n, count);
  std::vector<Contender> contenders{
      {"Rukh", [&] { require(problem.queue(handle)), require(hipStreamSynchronize(nullptr)); }}};
  on_gpu ? add_nvidia_peers(problem, contenders) : add_cpu_peers(problem, contenders);

  Numbers best(contenders.size(), HUGE_VAL);
  const auto best_peer = [&] { return std::min_element(best.begin() + 1, best.end()) - best.begin(); };
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t i = 0; i < best.size(); ++i) {
      // After two rounds, a peer's way that takes half as long again as another's is out.
      if (round >= 2 && i > 0 && best[i] > 1.5 * best[best_peer()]) continue;
      best[i] = std::min(best[i], take_turn(problem, contenders[i]));
      for (int b = count - 1; round == 0 && b >= 0; b -= 1 + count / 50) {
        if (!problem.is_solved(b)) throw std::runtime_error(name + ": wrong result from " + contenders[i].name);
      }
    }
  }
  fmt::print("| {} | {:.4g} | {} | {:.4g} | {:.2f} |\n", name, best[0], contenders[best_peer()].name, best[best_peer()],
             best[best_peer()] / best[0]);
  std::fflush(stdout);
}

}  // namespace
}  // namespace rukh::bench

int main(int argc, char** argv) try {
  using namespace rukh::bench;
  const char* const device = std::getenv("RUKH_DEVICE");
  if (device == nullptr) throw std::runtime_error("set RUKH_DEVICE");
  const bool on_gpu = std::string_view(device) == "nvidia";
  rocblas_handle handle = nullptr;
  require(rocblas_create_handle(&handle));
  fmt::print("| case | Rukh, ms | best peer | its ms | ratio |\n|---|--:|---|--:|--:|\n");
  for (int i = 1; i < std::max(argc, 2); ++i) {
    std::vector<std::string> names = listed_cases(on_gpu);
    if (i < argc) std::erase_if(names, [&](const std::string& name) { return name.find(argv[i]) == name.npos; });
    if (names.empty()) names = {argv[i]};
    for (const std::string& name : names) race(handle, on_gpu, name);
  }
  require(rocblas_destroy_handle(handle));
} catch (const std::exception& error) {
  fmt::print(stderr, "bench/solver: {}\n", error.what());
  return 1;
}
