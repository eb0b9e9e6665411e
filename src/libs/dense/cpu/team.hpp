// How the CPU runs a step's general kernel: its teams for each kind of effort, as base/step.hpp specifies them.
#pragma once

#include <vector>

#include "libs/base/parallel.hpp"
#include "libs/base/step.hpp"
#include "libs/dense/cpu/level.hpp"
#include "libs/dense/cpu/scratch.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg::cpu {

/// For a Reduction. Runs of terms are added in vectors, jobs add runs, and a tree adds the jobs.
class SumTeam {
 public:
  explicit SumTeam(int threads) : threads_(threads) {}

  template <class Term, class Finish>
  void reduce(Index n, Term term, Finish finish) const {
    constexpr Index kJob = tuning::cpu::kSumJob;
    if (n <= kJob) return finish(add(0, n, term));
    const Index parts = ceil_div(n, kJob);
    std::vector<decltype(term(0))> sums(parts);
    run_jobs(threads_, parts, [&](Index p, int) { sums[p] = add(p * kJob, std::min((p + 1) * kJob, n), term); });
    for (Index gap = 1; gap < parts; gap *= 2) {
      for (Index p = 0; p + gap < parts; p += 2 * gap) sums[p] = sums[p] + sums[p + gap];
    }
    finish(sums[0]);
  }

 private:
  template <class Term>
  [[gnu::noinline]] static auto add(Index first, Index end, Term term) {
    return at_chosen_level([=](auto /*level*/) {
      decltype(term(0)) total{};
      for (Index start = first; start < end; start += tuning::cpu::kSumRun) {
        decltype(total) run{};
        for (Index i = start, last = std::min(start + tuning::cpu::kSumRun, end); i < last; ++i) run = run + term(i);
        total = total + run;
      }
      return total;
    });
  }

  int threads_;
};

/// For Teamwork: one thread, which shares out the loops that repay it.
class Team {
 public:
  static constexpr int kWarp = 1, kLanes = 32;

  explicit Team(int threads, void* local = nullptr) : threads_(threads), local_(local) {}

  template <class T>
  T* local() const {
    return static_cast<T*>(local_);
  }
  static bool leader() { return true; }
  static void sync() {}

  template <class F>
  void each(Index n, F f) const {
    for (Index i = 0; i < n; ++i) f(i);
  }
  template <class F>
  void each(Index m, Index n, F f) const {
    spread(n, m, [=](Index j) {
      const F own = f;  // a copy that no store can change
      for (Index i = 0; i < m; ++i) own(i, j);
    });
  }
  template <class F>
  void spread(Index n, Index cost, const F& f) const {
    share(n, cost, &f, [](const void* function, Index first, Index end) {
      for (Index i = first; i < end; ++i) (*static_cast<const F*>(function))(i);
    });
  }
  template <class F>
  void ranges(Index n, F f) const {
    f(0, n);
  }
  template <class F>
  void in_lanes(Index n, Index cost, F f) const {
    spread(ceil_div(n, kLanes), cost * kLanes,
           [&](Index i) { at_chosen_level([&](auto /*level*/) { f(i * kLanes); }); });
  }
  template <class F>
  void once(F f) const {
    f();
  }
  template <class F>
  void split(Index n, Index cost, F f) const {
    spread(n, cost / 4, [&](Index i) { f(Team(1), i); });
  }
  template <class F>
  void split_finely(Index n, Index cost, F f) const {
    spread(n, cost, [&](Index i) { at_chosen_level([&](auto /*level*/) { f(Team(1), i); }); });
  }
  template <class F>
  void solo(F f) const {
    f(Team(1));
  }
  template <class F>
  auto sum(Index n, F f) const {
    decltype(f(0)) result{};
    for (Index i = 0; i < n; ++i) result = result + f(i);
    return result;
  }

  template <class T>
  static T dot(Index n, const T* x, const T* y);
  template <class T>
  static void axpy(Index n, T alpha, const T* x, T* y);
  template <class T>
  void product(T* y, T alpha, Matrix<T> a, Matrix<T> x, bool onto) const;
  template <class T>
  void dots(T* y, T alpha, Matrix<T> a, const T* x) const;
  template <class T>
  void hemv(T* y, T alpha, Matrix<T> a, const T* x) const;

 private:
  void share(Index n, Index cost, const void* data, void (*range)(const void*, Index first, Index end)) const;
  /// y += the sums that add(first, count, sums) adds to `sums`, for strips that cover A's columns.
  template <class T, class Add>
  void by_strips(T* y, Matrix<T> a, Index elements, const Add& add) const;

  int threads_;
  void* local_;
};

/// Each calls work(step, team, t) for every team that the effort asks for.
void run_teams(Elementwise effort, const void* step, void (*work)(const void* step, HostShare team, Index t));
void run_teams(Reduction effort, const void* step, void (*work)(const void* step, SumTeam team, Index t));
void run_teams(Teamwork effort, const void* step, void (*work)(const void* step, Team team, Index t));

}  // namespace rukh::linalg::cpu
