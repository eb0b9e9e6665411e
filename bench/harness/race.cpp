#include "harness/race.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

#include "harness/clock.hpp"

namespace rukh::bench {

bool warm_up(const Contender& contender) {
  if (contender.check) return contender.check();
  contender.run();
  return true;
}

std::size_t digest_of(const Contender& contender) { return contender.digest ? contender.digest() : 0; }

double take_turn(const Contender& contender, const Method& method) {
  std::this_thread::sleep_for(std::chrono::duration<double>(method.pause));
  std::vector<double> times;
  const double end = now() + method.span;
  do times.push_back(contender.run());
  while (std::ssize(times) < method.runs && now() < end);
  return method.median ? median(times) : std::ranges::min(times);
}

std::vector<Score> run_race(const Race& race) {
  std::vector<Score> scores;
  for (const Contender& contender : race.contenders) {
    if (!warm_up(contender)) throw std::runtime_error("wrong result from " + contender.name);
    scores.push_back({contender.name, HUGE_VAL, digest_of(contender)});
  }
  for (int round = 1; round <= race.method.rounds; ++round) {
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const Contender& contender = race.contenders[i];
      Score& score = scores[i];
      const bool is_slow_peer = i > 0 && score.seconds > 1.5 * best_peer(scores)->seconds;
      if (race.method.drops_slow_peers && round > 2 && is_slow_peer) continue;
      score.turns.push_back(take_turn(contender, race.method));
      score.seconds = std::min(score.seconds, score.turns.back());
      if (round == race.method.rounds && digest_of(contender) != score.digest)
        throw std::runtime_error("the bits from " + contender.name + " changed between runs");
    }
  }
  return scores;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

const Score* best_peer(const std::vector<Score>& scores) {
  if (scores.size() < 2) return nullptr;
  return &*std::ranges::min_element(scores.begin() + 1, scores.end(), {}, &Score::seconds);
}

}  // namespace rukh::bench
