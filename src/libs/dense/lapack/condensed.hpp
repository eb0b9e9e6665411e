// The eigenvalues of a symmetric tridiagonal matrix and the singular values of an upper bidiagonal one, with vectors.
//
// Vectors come from divide and conquer, whose leaves use the QR iteration, or if they are few from inverse iteration.
// Values alone come from Laguerre's iteration, or for a small matrix from the QR iteration. Where the method that a
// routine names would be more accurate, `sharpen` makes up the difference. Nothing waits for the device.
#pragma once

#include "libs/dense/blas/gemm.hpp"
#include "libs/dense/blas/move.hpp"
#include "libs/dense/lapack/mix.hpp"
#include "libs/dense/lapack/steps/graded.hpp"
#include "libs/dense/lapack/steps/inverse_iteration.hpp"
#include "libs/dense/lapack/steps/merge.hpp"
#include "libs/dense/lapack/steps/scale.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg {

template <class R>
struct CondensedProblem {
  Method method;
  bool is_bidiagonal;
  Vectors<R> d, e;               ///< only read, and apart from the results
  Vectors<const int> flat = {};  ///< optional: see FindFlat
};

/// For a problem that will be reduced from a plain, tall A. One that is a single leaf does not ask.
template <class T>
Vectors<int> find_flat(Device& device, Matrices<T> a, bool wants_vectors) {
  if (!wants_vectors || a.cols < SolveLeaves<Real<T>>::kMostSize) return {};
  const Vectors<int> flat = device.vectors<int>(1);
  device.run(FindFlat<T>{a, flat, Device(device).vectors<Real<T>>(a.rows)});
  return flat;
}

/// A copy of the two diagonals, padded with zeros to `size` and divided by its unit.
template <class R>
struct Diagonals {
  Vectors<R> d, e, units;

  /// Interleaved beside a zero diagonal, they give Golub and Kahan's matrix of a bidiagonal one.
  Diagonals(Device& device, Vectors<R> from_d, Vectors<R> from_e, Index size, R ceiling = 1, bool interleaved = false) {
    const Matrices<R> both = device.matrices<R>(size, 2);
    d = column(both, 0), e = column(both, 1), units = device.vectors<R>(1);
    device.run(TakeDiagonals<R>{from_d, from_e, interleaved, both, units, Device(device).vectors<R>(2), ceiling});
  }
};

/// The highest that the QR iteration can take, so that the smallest values do not underflow.
template <class R>
inline constexpr R kIterationCeiling = std::numeric_limits<R>::max() / 1024;

template <class R>
void bisect(Device device, const CondensedProblem<R>& problem, Vectors<R> values, bool only_small, Range<R> range,
            Infos infos) {
  const Index size = (problem.is_bidiagonal ? 2 : 1) * values.size;
  const Diagonals<R> x(device, problem.d, problem.e, size, 1, problem.is_bidiagonal);
  device.run(Bisect<R>{x.d, x.e, x.units, problem.is_bidiagonal ? reversed(values) : values, only_small, range, infos,
                       device.vectors<Search<R>>(range.size())});
}

template <class R>
void iterate_if_graded(Device device, const CondensedProblem<R>& problem, Vectors<R> values, Matrices<R> u,
                       Matrices<R> v, Infos infos, Vectors<int> missing = {}) {
  const Diagonals<R> x(device, problem.d, problem.e, values.size, kIterationCeiling<R>);
  const Matrices<Rotation<R>> logs = device.matrices<Rotation<R>>(IterateIfGraded<R>::kSweeps * v.rows, 2);
  device.run(IterateIfGraded<R>{problem.method, problem.is_bidiagonal, x.d, x.e, x.units, problem.flat, values, u, v,
                                infos, logs, device.vectors<int>(3), missing});
}

/// Gives results that are accurate relative to the largest value the accuracy of the problem's method.
template <class R>
void sharpen(Device device, const CondensedProblem<R>& problem, Vectors<R> values, Matrices<R> u, Matrices<R> v,
             Infos infos) {
  if (problem.method != Method::divide) bisect(device, problem, values, true, {0, values.size}, infos);
  iterate_if_graded(device, problem, values, u, v, infos);
}

/// values := the eigenvalues, ascending, or the singular values, descending. Only `count` from `first` on need be
/// right.
template <class R>
void condensed_values(Device device, CondensedProblem<R> problem, Vectors<R> values, Infos infos, Index first = 0,
                      Index count = tuning::kNever) {
  clear(device, infos);
  if (values.size == 0) return;
  if (values.size > (count <= values.size / 4 ? tuning::kMostIteratedForFew : tuning::kMostIterated)(device)) {
    problem.method = Method::bisect;
    count = std::min(count, values.size - first);
    if (problem.is_bidiagonal) first = values.size - first - count;
    bisect(device, problem, values, false, {first, first + count}, infos);
    return iterate_if_graded<R>(device, problem, values, {}, {}, infos);
  }
  const Diagonals<R> x(device, problem.d, problem.e, values.size, kIterationCeiling<R>);
  device.run(SolveForValues<R>{{problem.is_bidiagonal, x.d, x.e, values, infos}});
  device.run(RestoreValues<R>{values, x.units, infos});
  if (problem.method == Method::bisect) sharpen<R>(device, problem, values, {}, {}, infos);
}

template <class R>
void divide_and_conquer(Device device, const CondensedProblem<R>& problem, Vectors<R> values, Matrices<R> u,
                        Matrices<R> v, Infos infos, bool refines) {
  const bool is_bidiagonal = problem.is_bidiagonal;
  const Index size = v.rows;
  const Diagonals<R> x(device, problem.d, problem.e, size, size > SolveLeaves<R>::kMostSize ? 1 : kIterationCeiling<R>);
  const Condensed<R> matrix{is_bidiagonal, x.d, x.e, device.vectors<R>(size), infos};

  // Each level multiplies from one buffer into the other, and the last must end in the caller's.
  Level level{size, 1};
  while (size > level.nodes * SolveLeaves<R>::kMostSize) level = level.children();
  const Index v_size = level.nodes > 1 ? size : 0, u_size = is_bidiagonal ? v_size : 0;
  Matrices<R> other_u = device.matrices<R>(u_size, u_size), other_v = device.matrices<R>(v_size, v_size);
  for (Index nodes = level.nodes; nodes > 1; nodes /= 2) std::swap(u, other_u), std::swap(v, other_v);
  device.run(SolveLeaves<R>{matrix, level, u, v});

  const Matrices<R> u_mix = device.matrices<R>(u_size, u_size).transposed();
  const Matrices<R> v_mix = device.matrices<R>(v_size, v_size).transposed();
  const Matrices<double> reals = device.matrices<double>(v_size, Merge<R>::kReals);
  const Matrices<int> integers = device.matrices<int>(v_size, Merge<R>::kIntegers);
  for (; level.nodes > 1; level.nodes /= 2) {
    const Level parents{size, level.nodes / 2};
    device.run(Merge<R>{matrix, parents, v, u_mix, v_mix, reals, integers});
    for (Index node = 0; node < level.nodes; ++node) {
      const Index i = level.begin(node), m = level.length(node), j = parents.begin(node / 2),
                  n = parents.length(node / 2);
      device.run(ApplyMix<R>{v.block(i, i, m, m), v_mix.block(i, j, m, n), other_v.block(i, j, m, n)});
      if (is_bidiagonal)
        device.run(ApplyMix<R>{u.block(i, i, m, m), u_mix.block(i, j, m, n), other_u.block(i, j, m, n)});
    }
    std::swap(u, other_u), std::swap(v, other_v);
  }
  copy(device, matrix.values.segment(0, values.size), values);
  if (refines) device.run(RefineValues<R>{x.d, x.e, v, values});
  device.run(RestoreValues<R>{values, x.units, infos});
}

/// condensed_values with the eigenvectors in V, or with the singular vectors in U and V. Those have one more row and
/// column than the matrix. With `refines`, one more pass over V takes the iterations' errors out of the eigenvalues.
template <class R>
void condensed_vectors(Device device, const CondensedProblem<R>& problem, Vectors<R> values, Matrices<R> u,
                       Matrices<R> v, Infos infos, bool refines = false) {
  const Index n = values.size;
  clear(device, infos);
  if (n == 0) return;
  divide_and_conquer(device, problem, values, u, v, infos, refines);
  if (v.rows > SolveLeaves<R>::kMostSize)
    sharpen(device, problem, values, u.block(0, 0, problem.is_bidiagonal ? n : 0, n), v.block(0, 0, n, n), infos);
  else if (problem.method == Method::bisect)
    sharpen<R>(device, problem, values, {}, {}, infos);
}

/// condensed_vectors for a tridiagonal matrix, where only a few columns of V from `first` on need be right.
template <class R>
void few_vectors(Device device, const CondensedProblem<R>& problem, Vectors<R> values, Matrices<R> v, Index first,
                 Index count, Infos infos) {
  const Index n = values.size;
  condensed_values(device, problem, values, infos);
  const Diagonals<R> x(device, problem.d, problem.e, n);
  const Vectors<int> failed = device.vectors<int>(1);
  device.run(InverseIteration<R>{x.d,
                                 x.e,
                                 x.units,
                                 {},
                                 {},
                                 {},
                                 values.segment(first, count),
                                 v.col_range(first, count),
                                 device.vectors<int>(count),
                                 failed,
                                 device.vectors<int>(2),
                                 device.vectors<R>(count),
                                 device.matrices<R>(std::min(count, tuning::kInverseIterations(device)), 3 * n)});
  iterate_if_graded<R>(device, problem, values, {}, v, infos, failed);
}

/// C := C X, for a real X.
template <class T>
void multiply_by_real(Device device, Matrices<T> c, Matrices<Real<T>> x) {
  if (c.empty()) return;
  const Matrices<T> product = device.matrices<T>(c.rows, x.cols), wide = device.matrices<T>(x.rows, x.cols);
  copy_real(device, x, wide);
  gemm(device, T(1), c, wide, T(0), product);
  copy(device, product, c.col_range(0, x.cols));
}

/// Where the values of a range go.
template <class R>
struct Selection {
  Range<R> range;
  Vectors<R> values;
  Vectors<int> counts;
  Vectors<int> failures = {};  ///< optional

  Selection problems(Index first, Index n) const {
    return {range, values.problems(first, n), counts.problems(first, n), failures.problems(first, n)};
  }

  /// Picks from all the values, and returns the windows in which to Copy the vectors of the range.
  Vectors<int> choose(Device& device, Vectors<R> all, bool descending, Infos infos) const {
    const Vectors<int> windows = device.vectors<int>(2);
    device.run(Choose<R>{all, range, descending, infos, values, counts, windows, failures});
    return windows;
  }
};

}  // namespace rukh::linalg
