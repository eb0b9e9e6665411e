// Shares numbered jobs among the CPU device's workers.
//
// No worker is certain to join. `run_jobs` hands its jobs out in order, so one may wait for an earlier one, which
// somebody is already running, and never for a later one. The other loops are for work that never waits.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>

#include "libs/base/scalar.hpp"
#include "runtime/library.hpp"

namespace rukh::linalg::cpu {

inline constexpr Index kCacheLine = 64;

/// How many threads, up to `most`, are worth waking for work that would take one of them this long. The first helper
/// costs much. Each further one adds a little, so the sum of both times is least at a square root.
inline int threads_for(double cycles, int most) {
  constexpr double kLeastShared = 1e4, kCyclesPerHelper = 600;
  return cycles < kLeastShared ? 1 : static_cast<int>(std::min<double>(std::sqrt(cycles / kCyclesPerHelper), most));
}

/// A count of finished jobs, which publishes what they wrote.
class alignas(kCacheLine) Progress {
 public:
  void add(Index jobs = 1) { count_.fetch_add(jobs, std::memory_order_release); }
  void await(Index jobs) const;

 private:
  std::atomic<Index> count_ = 0;
};

/// Calls `job(i, slot)` for each i below `jobs`. Calls that run at the same time have distinct slots below `threads`.
template <class Job>
void run_jobs(int threads, Index jobs, const Job& job) {
  struct Queue {
    const Job& job;
    Index size;
    alignas(kCacheLine) std::atomic<Index> next = 0;
  } queue{job, jobs};
  if (threads <= 1 || jobs <= 1) {
    for (Index i = 0; i < jobs; ++i) job(i, 0);
    return;
  }
  const auto work = [](void* data, int slot) {
    auto& q = *static_cast<Queue*>(data);
    for (Index i = 0; (i = q.next.fetch_add(1, std::memory_order_relaxed)) < q.size;) q.job(i, slot);
  };
  library::share(static_cast<int>(std::min<Index>(threads, jobs)), work, &queue);
}

/// Cuts `size` items into pieces of about equal length, which is a multiple of `grain` and at most about `longest`.
struct Cut {
  Index size, length, pieces;

  Cut(Index total, Index longest, Index grain = 1) : size(total), length(total), pieces(1) {
    if (total <= longest) return;
    length = round_up(ceil_div(total, ceil_div(total, std::max(longest / grain, Index{1}) * grain)), grain);
    pieces = ceil_div(total, length);
  }
  Index first(Index piece) const { return piece * length; }
  Index length_of(Index piece) const { return std::min(length, size - first(piece)); }
};

/// `run_ranges` for more than one thread and range.
void share_ranges(int threads, const Cut& cut, const void* job,
                  void (*run)(const void* job, Index first, Index length, int slot));

/// Calls `job(first, length, slot)` on ranges that cover `size` items. Each thread begins with a stretch of its own,
/// the same from one loop to the next, so that it finds in its cache what it left there. Then it helps the others.
template <class Job>
void run_ranges(int threads, Index size, Index grain, const Job& job) {
  constexpr int kRangesPerThread = 8;
  if (threads <= 1 || size <= grain) return job(0, size, 0);
  share_ranges(threads, Cut(size, ceil_div(size, kRangesPerThread * threads), grain), &job,
               [](const void* data, Index first, Index length, int slot) {
                 (*static_cast<const Job*>(data))(first, length, slot);
               });
}

/// The same with a call of `job(i, slot)` for each item.
template <class Job>
void run_each(int threads, Index size, const Job& job) {
  run_ranges(threads, size, 1, [&](Index first, Index length, int slot) {
    for (Index i = first; i < first + length; ++i) job(i, slot);
  });
}

/// The threads that one problem of a batch may use, and its place among the problems that run at the same time.
struct Workers {
  int threads;
  int slot, slots;
};

/// Calls `solve(b, workers)` for each problem of a batch. Threads take whole problems for as long as each can have one,
/// and then share those that are left, if that saves more than it costs. Several teams at once are slow to form.
template <class Solve>
void run_batch(Index count, double cycles_each, const Solve& solve) {
  const int threads = threads_for(cycles_each * count, library::worker_count());
  constexpr double kCyclesToFormTeams = 5e4;
  const int rest = threads_for(cycles_each, threads) > 1 ? static_cast<int>(count % threads) : 0;
  const int left = rest == 1 || cycles_each * (threads - rest) > kCyclesToFormTeams * threads ? rest : 0;
  const Index whole = count - left;
  run_each(threads, whole, [&](Index b, int slot) { solve(b, Workers{1, slot, threads}); });
  run_each(left, left,
           [&](Index i, int slot) { solve(whole + i, Workers{threads / left + (i < threads % left), slot, left}); });
}

}  // namespace rukh::linalg::cpu
