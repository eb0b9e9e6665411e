// Steps: the one way in which an algorithm touches the numbers. A step is a struct of views that `Device::run` takes.
//
// Most steps are kernels, which are written once for a team of threads:
//
//     effort()      how many teams the step needs, and how much work each has
//     (team, t)     the work of team t, which is usually problem t of the batch
//
// All threads of a team run the step's scalar code and take the same branches. They store only inside the team's
// operations, or as its leader(). The type that effort() returns says which operations those are: Elementwise,
// Reduction or Teamwork. The less that a step asks for, the less its team costs.
//
// A step may instead be an algorithm, `(device)`, which runs further steps. In both cases that is its general form. A
// device may have a special form of it, which that device's table lists (dense/cpu/forms.cpp, dense/gpu/forms.cpp). A
// step such as Gemm, of which every device has its own, needs no general form. One that is no kernel has `empty()`.
//
// For all steps:
//  - Operands have the same `count`, and any of them may be a pointer array.
//  - What a zero scalar excludes is not read, and may be null, array of pointers and all.
//  - The bits of a result depend on the shapes, the values and the instruction set alone: not on the number of
//    threads, on addresses, or on the size or content of the workspace.
#pragma once

#include <algorithm>
#include <limits>

#include "libs/base/pivots.hpp"
#include "libs/base/view.hpp"

namespace rukh::linalg {

/// No thread reads what another stores, so the team has no barrier. It offers
///
///     each(n, f)       f(i) for i below n, in no order
///     each(m, n, f)    f(i, j), with neighbouring threads on neighbouring i
struct Elementwise {
  Index teams;
  Index breadth;          ///< the calls of f in each team
  Index cost = 1;         ///< about how many operations each takes
  bool collides = false;  ///< a team's calls all update one element, so one thread makes them in order, as BLAS does

  constexpr bool empty() const { return teams <= 0 || breadth <= 0; }
};

/// For a step that stores to these vectors, of equal shapes.
template <class T, class... More>
constexpr Elementwise elementwise(Vectors<T> x, More... more) {
  return {x.count, x.size, 1, ((x.stride == 0) || ... || (more.stride == 0))};
}
template <class T>
constexpr Elementwise elementwise(Matrices<T> a, Index cost = 1) {
  return {a.count, a.rows * a.cols, cost};
}

/// The team's whole work is one sum, which may be very long, and is zero if it has no terms:
///
///     reduce(n, term, finish)    finish(the sum of term(i)) on one thread
///
/// A term's type has an associative +, and a zero by default.
struct Reduction {
  Index teams;
  Index terms;

  constexpr bool empty() const { return teams <= 0; }
};

/// The threads work together. On a GPU they are a block or, for a large problem, several. On the CPU they are one
/// thread, which shares out its long loops. Each of these operations ends with a barrier:
///
///     each(n, f)                   f(i) for i below n, in no order
///     each(m, n, f)                f(i, j), with neighbouring threads on neighbouring i
///     spread(n, cost, f)           f(i), where each call takes about `cost` operations
///     ranges(n, f)                 f(first, end) on ranges that cover n items, for loops that the CPU can vectorise
///     in_lanes(n, cost, f)         f(first) for each Team::kLanes of the n items, which it keeps in one vector
///     once(f)                      f() on one thread
///     split(n, cost, f)            f(part, i), where `part` is a smaller team
///     split_finely(n, cost, f)     the same with teams of Team::kWarp threads, for many sums that are not long
///     solo(f)                      f(part) on one such team: for a chain of short operations, whose barriers cost less
///     sum(n, f)                    returns the sum of f(i) to all. Its type has a commutative + and a zero by default
///     dot(n, x, y), axpy(n, a, x, y)    x^H y, and y += a x, on contiguous elements
///     scale(n, a, x, y)            y := a x, likewise. y may be x
///     subtract_outer(a, x, y)      A -= x y^H
///     subtract_mirrored(a, x, y)   A -= x y^H + y x^H, in its lower triangle
///
/// So a barrier must also lie between the scalar code's load of an element and a store to it. These products have none
/// of their own, so that independent ones can share a sync(). Several in a row may accumulate in the same y.
///
///     product(y, alpha, a, x, onto)    y := alpha A x, added to y if `onto`. x is a column of any stride
///     dots(y, alpha, a, x)             y := alpha A^H x
///     hemv(y, alpha, a, x)             y := alpha A x, for the Hermitian matrix that A's lower triangle stands for
///
/// A team with kMakesRoundTrips has a cache that holds a few columns, and does two products in one pass over A:
///
///     round_trip(y, alpha, a, x, u, weight, z)    y += alpha A^H x, then u -= y, and then z := weight A u
///
/// Each A is column-major. Every sum has an order that the shapes and the instruction set alone decide.
struct Teamwork {
  Index teams;
  Index breadth;                    ///< the elements that a team can work on between two barriers
  Index local_bytes = 0;            ///< of team.local(), the fastest memory that a team shares; at most kLocalBytes
  bool is_local_to_blocks = false;  ///< each block of a GPU's team may have its own local memory
  Index rounds = 1;                 ///< about how often it goes over them, where the CPU should know

  constexpr bool empty() const { return teams <= 0 || breadth <= 0; }
};

inline constexpr Index kLocalBytes = 40 << 10;

/// A host thread as one of the `parts` members of an Elementwise team. Each has a run of consecutive elements.
class HostShare {
 public:
  explicit HostShare(Index part = 0, Index parts = 1) : part_(part), parts_(parts) {}

  bool leader() const { return part_ == 0; }

  // The function comes by value, so that the compiler sees that no store changes what it holds.
  template <class F>
  void each(Index n, F f) const {
    for (Index i = start(part_, n), end = start(part_ + 1, n); i < end; ++i) f(i);
  }
  template <class F>
  void each(Index m, Index n, F f) const {
    const Index begin = start(part_, m * n), end = start(part_ + 1, m * n);
    for (Index j = begin > 0 ? begin / m : 0; j * m < end; ++j) {
      for (Index i = std::max<Index>(begin - j * m, 0), last = std::min(end - j * m, m); i < last; ++i) f(i, j);
    }
  }

 private:
  Index start(Index part, Index size) const { return part == 0 ? 0 : part == parts_ ? size : size / parts_ * part; }

  Index part_, parts_;
};

/// Runs an Elementwise step at once, on the caller's thread, for operands that only the host may reach.
template <class Step>
void run_on_host(const Step& step) {
  const Elementwise effort = step.effort();
  for (Index t = 0; !effort.empty() && t < effort.teams; ++t) step(HostShare(), t);
}

/// The greatest of some sizes, as a sum. NaN counts as infinite, and of equals the least key wins.
template <class R>
struct Largest {
  R size;
  int key;

  static RUKH_ANYWHERE Largest of(R size, Index key = 0) {
    return {size <= std::numeric_limits<R>::max() ? size : std::numeric_limits<R>::infinity(), static_cast<int>(key)};
  }
  friend constexpr Largest operator+(Largest a, Largest b) {
    return b.size > a.size || (b.size == a.size && b.key < a.key) ? b : a;
  }
};

/// A sum that the compiler may spread over vector lanes, which fixes its order once and for all.
template <class T>
struct Tally {
  T value;

  friend constexpr Tally operator+(Tally a, Tally b) {
#pragma clang fp reassociate(on)
    if constexpr (kIsComplex<T>)
      return {{a.value.re + b.value.re, a.value.im + b.value.im}};
    else
      return {a.value + b.value};
  }
};

/// The team's sum of the numbers term(i).
template <class Team, class Term>
RUKH_ANYWHERE auto total(Team team, Index n, Term term) {
  return team.sum(n, [&](Index i) { return Tally<decltype(term(i))>{term(i)}; }).value;
}

}  // namespace rukh::linalg
