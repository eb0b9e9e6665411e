// Times rocBLAS and rocSOLVER on the CPU device beside other libraries. compare.py drives it.
//
//     linalg_cpu ROUNDS [NAME LIBRARY]...
//
// Each line of the input is a case, "ROUTINE OPTIONS M N K COUNT". Each line of the output is a JSON object with the
// best time, in seconds, of each way to run that case.
#include <chrono>
#include <cmath>
#include <iostream>
#include <thread>

#include "races.hpp"

namespace rukh::bench {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

/// The best of a turn's runs. Short runs repeat, so that a contender is timed with its threads awake.
double take_turn(const Race& race, const Contender& contender) {
  std::this_thread::sleep_for(3ms);  // until the threads of the one before have stopped spinning
  std::chrono::duration<double> best = 1h;
  const auto end = Clock::now() + 10ms;
  do {
    race.reset();
    const auto start = Clock::now();
    contender.run();
    best = std::min<std::chrono::duration<double>>(best, Clock::now() - start);
  } while (Clock::now() < end);
  return best.count();
}

void time_race(const Race& race, const Case& problem, int rounds) {
  std::vector<double> best(race.contenders.size(), HUGE_VAL);
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < best.size(); ++i) {
      // After two rounds, a peer's way that takes half as long again as another's is out.
      if (round >= 2 && i > 0 && best[i] > 1.5 * *std::min_element(best.begin() + 1, best.end())) continue;
      if (round == 0) race.spoil();
      best[i] = std::min(best[i], take_turn(race, race.contenders[i]));
      if (round == 0 && !race.check())
        throw std::runtime_error(problem.routine + ": wrong result from " + race.contenders[i].name);
    }
  }
  for (std::size_t i = 0; i < best.size(); ++i)
    std::cout << (i == 0 ? "{\"" : ", \"") << race.contenders[i].name << "\": " << best[i];
  std::cout << "}\n" << std::flush;
}

template <class T>
void time_case(rocblas_handle handle, const std::vector<Peer>& peers, const Case& problem, int rounds) {
  Races<T> races(handle, peers, problem);
  time_race(races.make(), problem, rounds);
}

}  // namespace
}  // namespace rukh::bench

int main(int argc, char** argv) try {
  using namespace rukh::bench;
  if (argc % 2 != 0) throw std::runtime_error("usage: linalg_cpu ROUNDS [NAME LIBRARY]...");
  const int rounds = std::stoi(argv[1]);
  std::vector<Peer> peers;
  for (int i = 2; i < argc; i += 2) peers.emplace_back(argv[i], argv[i + 1]);
  rocblas_handle handle = nullptr;
  require(rocblas_create_handle(&handle));

  for (Case c{}; std::cin >> c.routine >> c.options >> c.m >> c.n >> c.k >> c.count;) {
    switch (c.routine[0]) {
      case 's': time_case<float>(handle, peers, c, rounds); break;
      case 'd': time_case<double>(handle, peers, c, rounds); break;
      case 'c': time_case<std::complex<float>>(handle, peers, c, rounds); break;
      case 'z': time_case<std::complex<double>>(handle, peers, c, rounds); break;
      default: throw std::runtime_error("no routine " + c.routine);
    }
  }
  require(rocblas_destroy_handle(handle));
} catch (const std::exception& error) {
  std::cerr << "linalg_cpu: " << error.what() << '\n';
  return 1;
}
