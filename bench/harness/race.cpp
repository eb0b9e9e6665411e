#include "harness/race.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

#include "harness/clock.hpp"

namespace rukh::bench {
namespace {

std::size_t digest_of(const Contender& contender) { return contender.digest ? contender.digest() : 0; }

Score warm_up(const Contender& contender) {
  if (!contender.check) {
    contender.run();
  } else if (!contender.check()) {
    throw std::runtime_error("wrong result from " + contender.name);
  }
  return {contender.name, HUGE_VAL, digest_of(contender)};
}

}  // namespace

double take_turn(const Contender& contender, const Method& method) {
  std::this_thread::sleep_for(std::chrono::duration<double>(method.pause));
  std::vector<double> times;
  const double end = now() + method.span;
  do times.push_back(contender.run());
  while (std::ssize(times) < method.runs && now() < end);
  const auto chosen = times.begin() + (method.median ? std::ssize(times) / 2 : 0);
  std::nth_element(times.begin(), chosen, times.end());
  return *chosen;
}

std::vector<Score> run_race(const Race& race) {
  std::vector<Score> scores;
  for (const Contender& contender : race.contenders) scores.push_back(warm_up(contender));
  for (int round = 1; round <= race.method.rounds; ++round) {
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const Contender& contender = race.contenders[i];
      Score& score = scores[i];
      // After two rounds, a peer that takes half as long again as another peer is out.
      if (round > 2 && i > 0 && score.seconds > 1.5 * best_peer(scores)->seconds) continue;
      score.seconds = std::min(score.seconds, take_turn(contender, race.method));
      if (round == race.method.rounds && digest_of(contender) != score.digest)
        throw std::runtime_error("the bits from " + contender.name + " changed between runs");
    }
  }
  return scores;
}

const Score* best_peer(const std::vector<Score>& scores) {
  if (scores.size() < 2) return nullptr;
  return &*std::ranges::min_element(scores.begin() + 1, scores.end(), {}, &Score::seconds);
}

}  // namespace rukh::bench
