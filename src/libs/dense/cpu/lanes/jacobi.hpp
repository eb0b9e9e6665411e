// Jacobi's method for the symmetric eigenproblem, in lanes.
//
// Each round matches up pairs of columns, so that the four rotations of such a quartet load its columns once.
// Rotations are fast ones (Gentleman, 1973). The matrix is kept as D H D and the vectors as V D, and a diagonal D takes
// the cosines, which leaves two multiplications for each pair of elements. D is multiplied out after each sweep.
#pragma once

#include "libs/dense/cpu/lanes/interleave.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

template <class R>
class LaneJacobi {
 public:
  using V = Lanes<R>;
  static constexpr int kQuartet = 4;

  /// Columns of zeros make their number a multiple of kQuartet.
  HWY_INLINE LaneJacobi(Index n, bool wants_vectors, Scratch& scratch)
      : n_(round_up(n, kQuartet)),
        quartets_(n_ / kQuartet),
        rounds_(n_ / 2),
        h_(scratch.take<V>(n_ * (n_ + 1) / 2)),
        v_{scratch.take<V>((n_ + 1) * n_), wants_vectors ? n : 0, n_, 1, n_ + 1},
        record_(scratch.take<Quartet>(rounds_ * quartets_)) {
    std::memset(h_, 0, n_ * (n_ + 1) / 2 * sizeof(V));
    for (int i = 0; i < n_; ++i) {
      for (int j = 0; j <= i; ++j) places_[i][j] = places_[j][i] = (i * (i + 1) / 2 + j) * sizeof(V);
      for (int row = 0; row < v_.rows; ++row) v_(row, i) = R(row == i);
      squares_[i] = 1;
    }
  }

  /// The rows of the lower triangle are contiguous. Its diagonal is that of D H D.
  HWY_INLINE V& h(int i, int j) const { return *reinterpret_cast<V*>(reinterpret_cast<char*>(h_) + places_[i][j]); }
  HWY_INLINE V* vector(int j) const { return &v_(0, j); }

  /// Rotates where the square of an element is above `negligible`.
  HWY_INLINE void sweep(V negligible) {
    run_round<true>(0, negligible);
    for (int round = 1; round < rounds_; ++round) run_round<false>(round, negligible);
    // The rotations are applied to a strip of V at a time, which stays in the cache.
    constexpr Index kStrip = 8;
    for (Index top = 0; top < v_.rows; top += kStrip) {
      const Matrix<V> strip = v_.block(top, 0, std::min(kStrip, v_.rows - top), n_);
      for (int k = 0; k < quartets_; ++k) replay<true>(record_[k], strip);
      for (int k = quartets_; k < rounds_ * quartets_; ++k) replay<false>(record_[k], strip);
    }

    V d[kMostLaneOrder];
    for (int i = 0; i < n_; ++i) {
      d[i] = __builtin_elementwise_sqrt(squares_[i]), squares_[i] = 1;
      V* const row = &h(i, 0);
      for (int j = 0; j < i; ++j) row[j] *= d[i] * d[j];
      for (V *x = vector(i), *const end = x + v_.rows; x != end; ++x) *x *= d[i];
    }
  }

  /// The square of the off-diagonal part's norm.
  HWY_INLINE V off_diagonal() const {
    V sum = 0;
    for (int i = 0; i < n_; ++i) {
      V row = 0;
      for (int j = 0; j < i; ++j) row += h(i, j) * h(i, j);
      sum += 2 * row;
    }
    return sum;
  }

 private:
  struct Rotation {
    V a, b;

    HWY_INLINE void apply(V& x, V& y) const {
      const V first = x;
      x -= a * y, y += b * first;
    }
  };

  struct Quartet {
    Rotation rotations[kQuartet];
    int columns[kQuartet];

    /// Calls visit(number, p, q) for each rotation. Round 0 has those within the two pairs, and the others those
    /// across.
    template <bool kWithin, class Visit>
    static HWY_INLINE void for_each(Visit visit) {
      if constexpr (kWithin)
        visit(0, 0, 1), visit(1, 2, 3);
      else
        visit(0, 0, 2), visit(1, 1, 3), visit(2, 0, 3), visit(3, 1, 2);
    }
  };

  template <bool kWithin>
  HWY_INLINE void run_round(int round, V negligible) {
    Quartet* const quartets = record_ + round * quartets_;
    for (int k = 0; k < quartets_; ++k) {
      const auto [p, q] = Pairing(n_ / 2, kWithin ? 0 : round - 1, k);
      int* const columns = quartets[k].columns;
      columns[0] = 2 * p, columns[1] = 2 * p + 1, columns[2] = 2 * q, columns[3] = 2 * q + 1;
    }
    // A rotation has a long latency, so the same one of all quartets is made together.
    Quartet::template for_each<kWithin>([&](int number, int p, int q) RUKH_INLINE_LAMBDA {
      for (int k = 0; k < quartets_; ++k) annihilate(quartets[k], number, p, q, negligible);
    });
    for (int r = 1; r < quartets_; ++r) {
      for (int c = 0; c < r; ++c) update_tile<kWithin>(quartets[r], quartets[c]);
    }
  }

  /// Finds a rotation, and applies it to the quartet's own tile.
  HWY_INLINE void annihilate(Quartet& quartet, int number, int first, int second, V negligible) {
    const int p = quartet.columns[first], q = quartet.columns[second];
    const V element = h(p, q), by_p = element * squares_[p], by_q = element * squares_[q], square = by_p * by_q;
    const V gap = h(q, q) - h(p, p);
    const V sum = gap + __builtin_elementwise_copysign(__builtin_elementwise_sqrt(gap * gap + 4 * square), gap);
    const LaneMask<R> wanted = square > negligible;
    const V slope = wanted ? 2 / sum : V(0);
    const Rotation rotation = quartet.rotations[number] = {slope * by_q, slope * by_p};
    const V tangent_squared = rotation.a * rotation.b, sine_squared = tangent_squared / (1 + tangent_squared);
    squares_[p] -= sine_squared * squares_[p], squares_[q] -= sine_squared * squares_[q];
    h(p, p) -= slope * square, h(q, q) += slope * square, h(p, q) = wanted ? V(0) : element;
    RUKH_UNROLL for (int other = 0; other < kQuartet; ++other) {
      if (other != first && other != second) rotation.apply(h(p, quartet.columns[other]), h(q, quartet.columns[other]));
    }
  }

  template <bool kWithin>
  HWY_INLINE void update_tile(const Quartet& left, const Quartet& right) {
    V tile[kQuartet][kQuartet];
    V* places[kQuartet][kQuartet];
    RUKH_UNROLL for (int i = 0; i < kQuartet; ++i) {
      RUKH_UNROLL for (int j = 0; j < kQuartet; ++j) tile[i][j] =
          *(places[i][j] = &h(left.columns[i], right.columns[j]));
    }
    Quartet::template for_each<kWithin>([&](int number, int p, int q) RUKH_INLINE_LAMBDA {
      RUKH_UNROLL for (int i = 0; i < kQuartet; ++i) right.rotations[number].apply(tile[i][p], tile[i][q]);
    });
    Quartet::template for_each<kWithin>([&](int number, int p, int q) RUKH_INLINE_LAMBDA {
      RUKH_UNROLL for (int j = 0; j < kQuartet; ++j) left.rotations[number].apply(tile[p][j], tile[q][j]);
    });
    RUKH_UNROLL for (int i = 0; i < kQuartet; ++i) {
      RUKH_UNROLL for (int j = 0; j < kQuartet; ++j) * places[i][j] = tile[i][j];
    }
  }

  template <bool kWithin>
  static HWY_INLINE void replay(const Quartet& quartet, Matrix<V> strip) {
    Rotation rotations[kQuartet];
    V* columns[kQuartet];
    Quartet::template for_each<kWithin>([&](int number, int, int)
                                            RUKH_INLINE_LAMBDA { rotations[number] = quartet.rotations[number]; });
    RUKH_UNROLL for (int j = 0; j < kQuartet; ++j) columns[j] = &strip(0, quartet.columns[j]);
    for (Index i = 0; i < strip.rows; ++i) {
      V row[kQuartet];
      RUKH_UNROLL for (int j = 0; j < kQuartet; ++j) row[j] = columns[j][i];
      Quartet::template for_each<kWithin>([&](int number, int p, int q)
                                              RUKH_INLINE_LAMBDA { rotations[number].apply(row[p], row[q]); });
      RUKH_UNROLL for (int j = 0; j < kQuartet; ++j) columns[j][i] = row[j];
    }
  }

  const int n_, quartets_, rounds_;
  V* const h_;
  const Matrix<V> v_;
  Quartet* const record_;                                 // of a sweep
  V squares_[kMostLaneOrder];                             // of D
  std::uint32_t places_[kMostLaneOrder][kMostLaneOrder];  // of H's elements, in bytes
};

template <class R>
unsigned jacobi_in_lanes(const JacobiEigen<R>& step, LaneGroup& group) {
  using V = Lanes<R>;
  const int n = step.as.rows;
  const bool lower = step.fill == Fill::lower;
  Scratch scratch;
  LaneJacobi<R> jacobi(n, step.wants_vectors, scratch);
  const Starts<R> starts(step.as, group);

  V largest = 0, unit;
  LaneMask<R> ordinary = -1;
  for (int j = 0; j < n; ++j) {
    const int top = lower ? j : 0, size = lower ? n - j : j + 1;
    V column[kMostLaneOrder];
    starts.gather(top + j * step.as.col_stride, size, column);
    for (int i = 0; i < size; ++i) {
      const V element = __builtin_elementwise_abs(jacobi.h(top + i, j) = column[i]);
      ordinary &= element<1 / kTiny<R>, largest = element> largest ? element : largest;
    }
  }
  ordinary &= largest >= kTiny<R>;
  for (int lane = 0; lane < kLanes<R>; ++lane) unit[lane] = power_of_two_near<R>(largest[lane]);
  V on_diagonal = 0;
  const V scale = 1 / unit;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j <= i; ++j) jacobi.h(i, j) = ordinary ? jacobi.h(i, j) * scale : V(0);
    on_diagonal += jacobi.h(i, i) * jacobi.h(i, i);
  }

  // Graded matrices are left undone too.
  V most = 0, least = std::numeric_limits<R>::max();
  for (int i = 0; i < n; ++i) {
    V row = 0;
    for (int j = 0; j < n; ++j) row += jacobi.h(i, j) * jacobi.h(i, j);
    most = row > most ? row : most, least = row > 0 ? __builtin_elementwise_min(row, least) : least;
  }
  ordinary &= least >= most / R(kGradedRatio);

  // A lane that has converged goes on with rotations that change nothing.
  V off = jacobi.off_diagonal();
  const V goal = (off + on_diagonal) * square(step.sweeps.goal());
  const V negligible = __builtin_elementwise_max(goal / R(4 * n * n), V(kTiny<R>));
  LaneMask<R> counts = 0;
  for (int count = 0; count < step.sweeps.most && bits_of(off > goal) != 0; ++count) {
    counts -= off > goal;
    jacobi.sweep(off > goal ? negligible : V(std::numeric_limits<R>::infinity()));
    off = jacobi.off_diagonal();
  }

  const unsigned done = bits_of(ordinary) & bits_of(group), converged = done & bits_of(off <= goal);
  for (int j = 0; j < n; ++j) {
    LaneMask<R> place = step.sorts ? 0 : j;
    const V value = jacobi.h(j, j);
    for (int i = 0; step.sorts && i < n; ++i) place -= i < j ? jacobi.h(i, i) <= value : jacobi.h(i, i) < value;
    Starts<R> columns = starts;
    for (int lane = 0; lane < group.count; ++lane) {
      columns.of[lane] += place[lane] * step.as.col_stride;
      step.values[group.first + lane][place[lane]] = value[lane] * unit[lane];
    }
    if (step.wants_vectors) columns.scatter(0, n, jacobi.vector(j), ~converged);
  }
  for (int lane = 0; lane < group.count; ++lane)
    step.sweeps.report(group.first + lane, square_root<R>(off[lane]) * unit[lane], counts[lane], converged >> lane & 1);
  return bits_of(group) & ~done;
}

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
