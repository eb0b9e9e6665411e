// Applies a sequence of plane rotations to a matrix.
#pragma once

#include "libs/dense/lapack/steps/arithmetic.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg {

/// The rows that rotation k turns: k and k + 1, the first and k + 1, or k and the last.
enum class Planes : std::uint8_t { neighbours, first, last };

/// For each k in `order`, its two rows x and y of A become c_k x + s_k y and c_k y - s_k x.
template <class T>
struct RotateRows {
  Planes planes;
  Order order;
  Vectors<const Real<T>> cosines, sines;
  Matrices<T> as;

  Teamwork effort() const { return {as.count, as.cols * std::min<Index>(cosines.size, 8)}; }

  // Columns are independent, and each is one long chain. So a thread takes several through the rotations together.
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    constexpr int kChains = Team::kWarp > 1 ? 1 : 4;
    const Matrix<T> a = as[b];
    const Rotations all{planes, order, cosines[b].data, sines[b].data, a.rows - 1};
    if (Team::kWarp == 1 && (a.col_stride == 1 || (a.rows < kChains && !kIsComplex<T>)) && a.cols >= 4 * kChains) {
      const Index width = std::clamp<Index>(round_up(a.cols / 4, 64), 256, 2048);
      const bool is_shared = a.rows * a.cols * Index{sizeof(T)} > tuning::kUnsharedPassBytes;
      return in_strips(team, a.cols, is_shared ? width : 1024, is_shared ? a.rows : 0, [=](Index first, Index end) {
        [[clang::always_inline]] all.turn_rows(a.block(0, first, a.rows, end - first));
      });
    }
    in_strips(team, a.cols, 4 * kChains, 2 * a.rows, [=](Index first, Index end) {
      for (Index j = first; j < end; j += kChains) [[clang::always_inline]]
        all.template turn_columns<kChains>(a.block(0, j, a.rows, end - j));
    });
  }

 private:
  using R = Real<T>;

  struct Rotations {
    Planes planes;
    Order order;
    const R *c, *s;
    Index count;

    constexpr Index at(Index step) const { return order == Order::forward ? step : count - 1 - step; }
    constexpr Index upper(Index k) const { return planes == Planes::first ? 0 : k; }
    constexpr Index lower(Index k) const { return planes == Planes::last ? count : k + 1; }

    /// One rotation after the other, for rows that are contiguous or few.
    RUKH_ANYWHERE void turn_rows(Matrix<T> a) const {
      constexpr Index kParts = kIsComplex<T> ? 2 : 1;
      const Matrix<R> parts{reinterpret_cast<R*>(a.data), a.cols * kParts, a.rows, 1, a.row_stride * kParts};
      for (Index step = 0; step < count; ++step) {
        const Index k = at(step);
        const R cosine = c[k], sine = s[k];
        if (a.col_stride == 1) {
          [[clang::always_inline]] Rotation<R>(cosine, sine, upper(k), lower(k)).apply(parts);
          continue;
        }
        for (Index j = 0; j < a.cols; ++j) {
          const T x = a(upper(k), j), y = a(lower(k), j);
          a(upper(k), j) = cosine * x + sine * y, a(lower(k), j) = cosine * y - sine * x;
        }
      }
    }

    /// Each rotation shares a row with the one before, which stays in registers. It is the upper one, or with the
    /// sines negated the lower. The last column stands in for any that are missing.
    template <int kChains>
    RUKH_ANYWHERE void turn_columns(Matrix<T> a) const {
      const bool keeps_upper = planes == Planes::neighbours ? order == Order::forward : planes == Planes::first;
      T *columns[kChains], kept[kChains];
      Index place = keeps_upper ? 0 : count * a.row_stride;
      for (int j = 0; j < kChains; ++j) columns[j] = &a(0, std::min<Index>(j, a.cols - 1)), kept[j] = columns[j][place];
      const auto turn = [&](auto moves) __attribute__((always_inline)) {
        for (Index step = 0; step < count; ++step) {
          const Index k = at(step), other = (keeps_upper ? k + 1 : k) * a.row_stride;
          const R cosine = c[k], sine = keeps_upper ? s[k] : -s[k];
          T met[kChains];
          for (int j = 0; j < kChains; ++j) met[j] = columns[j][other];
          for (int j = 0; j < kChains; ++j) {
            const T x = cosine * kept[j] + sine * met[j], y = cosine * met[j] - sine * kept[j];
            columns[j][moves ? place : other] = moves ? x : y, kept[j] = moves ? y : x;
          }
          if (moves) place = other;
        }
      };
      planes == Planes::neighbours ? turn(std::true_type()) : turn(std::false_type());
      for (int j = 0; j < kChains; ++j) columns[j][place] = kept[j];
    }
  };
};

}  // namespace rukh::linalg
