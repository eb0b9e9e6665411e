// How the CPU runs a step's general kernel: its teams for each kind of effort, as base/step.hpp specifies them.
#pragma once

#include <bit>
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
  static constexpr bool kMakesRoundTrips = true;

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
    if (m < kShort && n < kShort) return HostShare().each(m, n, f);
    spread(n, m, [=](Index j) {
      at_chosen_level([=](auto /*level*/) {
        for (Index i = 0; i < m; ++i) f(i, j);
      });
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
           [&](Index i) { at_chosen_level([&](auto /*level*/) { [[clang::always_inline]] f(i * kLanes); }); });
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
    spread(n, cost, [&](Index i) { at_chosen_level([&](auto /*level*/) { [[clang::always_inline]] f(Team(1), i); }); });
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
    if (n >= kShort) return long_dot(n, x, y);
    T sum = 0;
    for (Index i = 0; i < n; ++i) sum += conj(x[i]) * y[i];
    return sum;
  }
  template <class T>
  static void axpy(Index n, T alpha, const T* x, T* y) {
    if (n >= kShort) return long_axpy(n, alpha, x, y);
    for (Index i = 0; i < n; ++i) y[i] += alpha * x[i];
  }
  template <class T>
  static void scale(Index n, T alpha, const T* x, T* y) {
    if (n >= kShort) return long_scale(n, alpha, x, y);
    for (Index i = 0; i < n; ++i) y[i] = alpha * x[i];
  }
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
  /// In two loops that can be vectorised, of which the second goes if the key is not used. Sizes are not negative, so
  /// their bits have their order.
  template <class F, class R>
  [[gnu::always_inline]] static Largest<R> add(Index n, F f, Largest<R> /*zero*/) {
    using Bits = std::conditional_t<sizeof(R) == 4, std::int32_t, std::int64_t>;
    const auto find_size = [=](auto /*level*/) {
      Bits most = 0;
      for (Index i = 0; i < n; ++i) most = std::max(most, std::bit_cast<Bits>(f(i).size));
      return std::bit_cast<R>(most);
    };
    const R size = n < 2 * kShort ? find_size(AtLevel<Level::v2>()) : at_chosen_level(find_size);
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

  void share(Index n, Index cost, const void* data, void (*range)(const void*, Index first, Index end)) const;
  /// y += the `rows` sums that add(first, end, sums) adds to `sums`, for strips that cover so many columns.
  template <class T, class Add>
  void by_strips(T* y, Index rows, Index cols, Index elements, const Add& add) const;

  int threads_;
  void* local_;
};

/// Each calls work(step, team, t) for every team that the effort asks for.
void run_teams(Elementwise effort, const void* step, void (*work)(const void* step, HostShare team, Index t));
void run_teams(Reduction effort, const void* step, void (*work)(const void* step, SumTeam team, Index t));
void run_teams(Teamwork effort, const void* step, void (*work)(const void* step, Team team, Index t));

}  // namespace rukh::linalg::cpu
