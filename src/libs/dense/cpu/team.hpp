// How the CPU runs a step's general kernel: its teams for each kind of effort, as base/step.hpp specifies them.
#pragma once

#include <bit>
#include <vector>

#include "libs/base/parallel.hpp"
#include "libs/base/step.hpp"
#include "libs/dense/cpu/level.hpp"
#include "libs/dense/cpu/plain_team.hpp"
#include "libs/dense/cpu/scratch.hpp"
#include "libs/dense/lapack/steps/arithmetic.hpp"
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
class Team : private PlainTeam {
 public:
  static constexpr int kLanes = 32;
  static constexpr bool kMakesRoundTrips = true;
  using PlainTeam::kWarp, PlainTeam::local, PlainTeam::leader, PlainTeam::sync, PlainTeam::once, PlainTeam::ranges;

  explicit Team(int threads, void* local = nullptr) : PlainTeam(local), threads_(threads) {}

  template <class F>
  void each(Index n, F f) const {
    PlainTeam::each(n, f);
  }
  template <class F>
  void each(Index m, Index n, F f) const {
    share(n, m, [m, f](Index first, Index end) {
      at_chosen_level([=](auto /*level*/) {
        for (Index j = first; j < end; ++j) {
          for (Index i = 0; i < m; ++i) f(i, j);
        }
      });
    });
  }
  template <class F>
  void spread(Index n, Index cost, const F& f) const {
    share(n, cost, [&](Index first, Index end) {
      for (Index i = first; i < end; ++i) f(i);
    });
  }
  template <class F>
  void in_lanes(Index n, Index cost, F f) const {
    spread(ceil_div(n, kLanes), cost * kLanes,
           [&](Index i) { at_chosen_level([&](auto /*level*/) { [[clang::always_inline]] f(i * kLanes); }); });
  }
  template <class F>
  void split(Index n, Index cost, F f) const {
    spread(n, cost / 4, [&](Index i) { f(Team(1), i); });
  }
  template <class F>
  void split_finely(Index n, Index cost, F f) const {
    share(n, cost, [&](Index first, Index end) {
      at_chosen_level([&f, first, end](auto /*level*/) {
        for (Index i = first; i < end; ++i) [[clang::always_inline]]
          f(Team(1), i);
      });
    });
  }
  template <class F>
  void solo(F f) const {
    f(Team(1));
  }
  template <class F>
  [[gnu::always_inline]] auto sum(Index n, F f) const {
    return add(n, f, decltype(f(0)){});
  }

  template <class T>
  static T dot(Index n, const T* x, const T* y) {
    return n < kShort ? PlainTeam::dot(n, x, y) : long_dot(n, x, y);
  }
  template <class T>
  static void axpy(Index n, T alpha, const T* x, T* y) {
    n < kShort ? PlainTeam::axpy(n, alpha, x, y) : long_axpy(n, alpha, x, y);
  }
  template <class T>
  static void scale(Index n, T alpha, const T* x, T* y) {
    n < kShort ? PlainTeam::scale(n, alpha, x, y) : long_scale(n, alpha, x, y);
  }
  /// The greatest abs1 among n > 0 contiguous elements but for x[skipped], with its place as the key. Of equals it is
  /// the first, or the last if `from_end`.
  template <class T>
  static Largest<Real<T>> largest(Index n, const T* x, Index skipped, bool from_end);
  template <class T>
  void subtract_outer(Matrix<T> a, const T* x, const T* y) const;
  template <class T>
  static void subtract_mirrored(Matrix<T> a, const T* x, const T* y);
  template <class T>
  void product(T* y, T alpha, Matrix<T> a, Matrix<T> x, bool onto) const;
  template <class T>
  void dots(T* y, T alpha, Matrix<T> a, const T* x) const;
  template <class T>
  void hemv(T* y, T alpha, Matrix<T> a, const T* x) const;
  template <class T>
  void round_trip(T* y, T alpha, Matrix<T> a, const T* x, T* u, Real<T> weight, T* z) const;

 private:
  static constexpr Index kShort = tuning::cpu::kShortLoop;

  template <class T>
  static T long_dot(Index n, const T* x, const T* y);
  template <class T>
  static void long_axpy(Index n, T alpha, const T* x, T* y);
  template <class T>
  static void long_scale(Index n, T alpha, const T* x, T* y);

  template <class F, class Sum>
  static Sum add(Index n, F f, Sum result) {
    for (Index i = 0; i < n; ++i) result = result + f(i);
    return result;
  }
  template <class F, class R>
  [[gnu::always_inline]] static Greatest<R> add(Index n, F f, Greatest<R> /*zero*/) {
    const auto find = [=](auto /*level*/) { return PlainTeam::sum(n, f); };
    return n < 4 * kShort ? find(AtLevel<Level::v2>()) : at_chosen_level(find);
  }
  /// In two loops that can be vectorised, of which the second goes if the key is not used.
  template <class F, class R>
  [[gnu::always_inline]] static Largest<R> add(Index n, F f, Largest<R> /*zero*/) {
    const R size = add(n, [=](Index i) { return Greatest<R>::of(f(i).size); }, Greatest<R>()).size();
    constexpr int kNone = std::numeric_limits<int>::max();
    int key = size > 0 ? kNone : 0;
    for (Index i = 0; i < n; ++i) {
      const Largest<R> term = f(i);
      key = std::min(key, term.size >= size ? term.key : kNone);
    }
    if (key != kNone) return {size, key};
    // The first loop may have fused a product that this one has rounded.
    Largest<R> most{};
    for (Index i = 0; i < n; ++i) most = most + f(i);
    return {size, most.key};
  }

  /// Calls range(first, end) on ranges that cover n items.
  template <class Range>
  void share(Index n, Index cost, const Range& range) const {
    const auto call = [](const void* own, Index first, Index end)
                          __attribute__((noinline)) { (*static_cast<const Range*>(own))(first, end); };
    threads_ > 1 ? share(n, cost, &range, call) : call(&range, 0, n);
  }
  void share(Index n, Index cost, const void* data, void (*range)(const void*, Index first, Index end)) const;
  /// y += the `rows` sums that add(first, end, sums) adds to `sums`, for strips that cover so many columns.
  template <class T, class Add>
  void by_strips(T* y, Index rows, Index cols, Index elements, const Add& add) const;

  int threads_;
};

/// Each calls work(step, team, t) for every team that the effort asks for.
void run_teams(Elementwise effort, const void* step, void (*work)(const void* step, HostShare team, Index t));
void run_teams(Reduction effort, const void* step, void (*work)(const void* step, SumTeam team, Index t));
void run_teams(Teamwork effort, const void* step, void (*work)(const void* step, Team team, Index t));

}  // namespace rukh::linalg::cpu
