// Applies a sequence of plane rotations to a matrix.
#pragma once

#include "libs/base/step.hpp"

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
    const Matrix<T> a = as[b];
    const Index width = Team::kWarp > 1 ? 1 : a.col_stride == 1 ? 256 : 8;
    team.spread(ceil_div(a.cols, width), 6 * width * a.rows, [=, *this](Index strip) {
      const Matrix<T> own = a.block(0, strip * width, a.rows, std::min(width, a.cols - strip * width));
      for (Index step = 0; step < a.rows - 1; ++step) {
        const Index k = order == Order::forward ? step : a.rows - 2 - step;
        rotate(cosines[b][k], sines[b][k], &own(planes == Planes::first ? 0 : k, 0),
               &own(planes == Planes::last ? a.rows - 1 : k + 1, 0), own.cols, own.col_stride);
      }
    });
  }

 private:
  static RUKH_ANYWHERE void rotate(Real<T> c, Real<T> s, T* __restrict x, T* __restrict y, Index n, Index stride) {
    for (Index j = 0; j < n; ++j) {
      const T first = x[j * stride], second = y[j * stride];
      x[j * stride] = c * first + s * second;
      y[j * stride] = c * second - s * first;
    }
  }
};

}  // namespace rukh::linalg
