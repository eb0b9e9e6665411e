// Deals teams to the CPU's threads.
#include "libs/dense/cpu/team.hpp"

namespace rukh::linalg::cpu {

using namespace tuning::cpu;

void run_teams(Elementwise effort, const void* step, void (*work)(const void*, HostShare, Index)) {
  const double cycles = static_cast<double>(effort.breadth) * effort.cost;
  run_batch(effort.teams, cycles + kCyclesToStart, [&](Index t, Workers workers) {
    if (workers.threads == 1 || effort.collides) return work(step, HostShare(), t);
    const Index parts = std::min<Index>(kSharesPerThread * workers.threads, effort.breadth);
    run_each(workers.threads, parts, [&](Index part, int) { work(step, HostShare(part, parts), t); });
  });
}

void run_teams(Reduction effort, const void* step, void (*work)(const void*, SumTeam, Index)) {
  run_batch(effort.teams, effort.terms + kCyclesToStart,
            [&](Index t, Workers workers) { work(step, SumTeam(workers.threads), t); });
}

void run_teams(Teamwork effort, const void* step, void (*work)(const void*, Team, Index)) {
  run_batch(effort.teams, 4.0 * effort.breadth * effort.rounds, [&](Index t, Workers workers) {
    Scratch scratch;
    work(step, Team(workers.threads, scratch.take<std::byte>(effort.local_bytes)), t);
  });
}

void Team::share(Index n, Index cost, const void* data, void (*range)(const void*, Index, Index)) const {
  const int threads = threads_ > 1 ? threads_for(static_cast<double>(n) * cost, threads_) : 1;
  run_ranges(threads, n, 1, [&](Index first, Index length, int) { range(data, first, first + length); });
}

}  // namespace rukh::linalg::cpu
