#include "dense/maps.hpp"

#include <algorithm>
#include <stdexcept>

namespace rukh::bench {
namespace {

void require_equal(Index one_size, Index other) {
  if (one_size != other) throw std::logic_error("the sizes in a check do not fit");
}

Vector conjugated(Vector x) {
  for (Exact& element : x) element = std::conj(element);
  return x;
}

Vector reversed_if(bool condition, Vector x) {
  if (condition) std::ranges::reverse(x);
  return x;
}

/// The position, from 0, that a pivot names. Nonsense stays within the matrix, and fails the check.
Index position(Exact pivot, Index order) { return std::clamp<Index>(std::abs(pivot.real()), 1, order) - 1; }

}  // namespace

Map::Map(const Matrices& a)
    : Map(a.rows, a.cols, [a](Index b, const Vector& x, bool adjoint) { return a.times(b, x, adjoint); }) {}

Map operator+(const Map& a, const Map& b) {
  require_equal(a.rows, b.rows);
  require_equal(a.cols, b.cols);
  return {a.rows, a.cols, [=](Index p, const Vector& x, bool adjoint) {
            Vector y = a.apply(p, x, adjoint);
            std::ranges::transform(y, b.apply(p, x, adjoint), y.begin(), std::plus());
            return y;
          }};
}

Map operator*(const Map& a, const Map& b) {
  require_equal(a.cols, b.rows);
  return {a.rows, b.cols, [=](Index p, Vector x, bool adjoint) {
            return (adjoint ? b : a).apply(p, (adjoint ? a : b).apply(p, std::move(x), adjoint), adjoint);
          }};
}

Map operator*(Exact factor, const Map& a) {
  return {a.rows, a.cols, [=](Index b, Vector x, bool adjoint) {
            if (factor == 0.0) return Vector(adjoint ? a.cols : a.rows);
            for (Exact& element : x) element *= adjoint ? std::conj(factor) : factor;
            return a.apply(b, std::move(x), adjoint);
          }};
}

Map adjoint(const Map& a) {
  return {a.cols, a.rows, [=](Index b, Vector x, bool adjoint) { return a.apply(b, std::move(x), !adjoint); }};
}

Map transpose(const Map& a) {
  return {a.cols, a.rows,
          [=](Index b, Vector x, bool adjoint) { return conjugated(a.apply(b, conjugated(std::move(x)), !adjoint)); }};
}

Map column(Index rows, const std::function<Vector(Index)>& compute) {
  return {rows, 1, [=](Index b, const Vector& x, bool adjoint) {
            if (adjoint) throw std::logic_error("a computed column has no adjoint");
            Vector y = compute(b);
            for (Exact& element : y) element *= x[0];
            return y;
          }};
}

Map identity(Index rows, Index cols, Index offset) {
  return {rows, cols, [=](Index, const Vector& x, bool adjoint) {
            Vector y(adjoint ? cols : rows);
            for (Index i = std::max<Index>(offset, 0); i < std::min(rows, cols + offset); ++i)
              y[adjoint ? i - offset : i] = x[adjoint ? i : i - offset];
            return y;
          }};
}

Map diagonal(const Map& values) {
  return {values.rows, values.rows, [=](Index b, Vector x, bool adjoint) {
            const Vector d = values.apply(b, {1}, false);
            std::ranges::transform(x, adjoint ? conjugated(d) : d, x.begin(), std::multiplies());
            return x;
          }};
}

Map mirrored(const Matrices& a, Part triangle, bool hermitian) {
  const Map half = a.only(triangle.first == 0 ? kBelowDiagonal : kAboveDiagonal) + 0.5 * a.only(kDiagonal);
  return half + (hermitian ? adjoint(half) : transpose(half));
}

void for_each_piece(const Matrices& x, Index b, const std::function<void(int, const Vector&)>& visit) {
  constexpr Index kPiece = 1 << 16;
  for (Index first = 0; first < x.rows; first += kPiece)
    visit(first, x.block(first, 0, std::min(kPiece, x.rows - first), 1).read(b));
}

Map folded(const Matrices& x) {
  constexpr int kRows = 61;
  return column(kRows, [=](Index b) {
    Vector sums(kRows);
    for_each_piece(x, b, [&](int first, const Vector& piece) {
      for (int i = 0; i < std::ssize(piece); ++i) sums[(first + i) % kRows] += piece[i];
    });
    return sums;
  });
}

Map permutation(const Matrices& pivots, Index order) {
  return {order, order, [=](Index b, Vector x, bool adjoint) {
            const Vector rows = pivots.read(b);
            for (Index step = 0; step < pivots.rows; ++step) {
              const Index i = adjoint ? step : pivots.rows - 1 - step;
              std::swap(x[i], x[position(rows[i], order)]);
            }
            return x;
          }};
}

Map rotations(const Matrices& cosines, const Matrices& sines, char planes, char order) {
  const Index count = cosines.rows;
  return {count + 1, count + 1, [=](Index b, Vector x, bool adjoint) {
            const Vector c = cosines.read(b), s = sines.read(b);
            for (Index step = 0; step < count; ++step) {
              const Index k = (order == 'F') != adjoint ? step : count - 1 - step;
              Exact &first = x[planes == 'T' ? 0 : k], &second = x[planes == 'B' ? count : k + 1];
              const Exact sine = adjoint ? -s[k] : s[k];
              std::tie(first, second) = std::pair(c[k] * first + sine * second, c[k] * second - sine * first);
            }
            return x;
          }};
}

/// Each is I - tau v vᴴ, where v starts with a 1 that is not stored.
Map reflections(const Matrices& a, const Matrices& tau, Reflectors stored) {
  const Index order = stored.in_rows ? a.cols : a.rows;
  return {order, order, [=](Index b, Vector x, bool adjoint) {
            const Vector all = reversed_if(stored.backward, a.read(b));
            const Vector scalars = reversed_if(stored.backward, tau.read(b));
            x = reversed_if(stored.backward, std::move(x));
            Vector v(order);
            for (Index step = 0; step < tau.rows; ++step) {
              const Index j = adjoint ? step : tau.rows - 1 - step, first = j + stored.shift;
              Exact product = 0;
              for (Index i = first; i < order; ++i) {
                v[i] = i == first ? 1 : stored.in_rows ? std::conj(all[i * a.rows + j]) : all[j * a.rows + i];
                product += std::conj(v[i]) * x[i];
              }
              product *= adjoint ? std::conj(scalars[j]) : scalars[j];
              for (Index i = first; i < order; ++i) x[i] -= product * v[i];
            }
            return reversed_if(stored.backward, std::move(x));
          }};
}

/// L is a product of a swap and a unit triangle for each block of D. U is the same, counted from the last.
Map block_product(const Matrices& factors, const Matrices& pivots, bool upper) {
  const Index n = factors.rows;
  return {n, n, [=](Index b, Vector x, bool adjoint) {
            if (adjoint) throw std::logic_error("a block product has no adjoint");
            const Vector a = reversed_if(upper, factors.read(b)), rows = reversed_if(upper, pivots.read(b));
            const auto swap = [&](Index i) {
              std::swap(x[i], x[upper ? n - 1 - position(rows[i], n) : position(rows[i], n)]);
            };
            x = reversed_if(upper, std::move(x));
            std::vector<Index> starts{0};
            for (Index k = 0; k < n; k = starts.back()) {
              const Index end = starts.emplace_back(std::min(n, k + (rows[k].real() < 0 ? 2 : 1)));
              swap(end - 1);
              for (Index j = k; j < end; ++j) {
                for (Index i = end; i < n; ++i) x[j] += a[j * n + i] * x[i];
              }
              const Exact first = x[k];
              x[k] *= a[k * n + k];
              if (end == k + 1) continue;
              x[k] += a[k * n + k + 1] * x[k + 1];
              x[k + 1] = a[k * n + k + 1] * first + a[(k + 1) * (n + 1)] * x[k + 1];
            }
            for (Index block = std::ssize(starts) - 1; block > 0; --block) {
              const Index end = starts[block];
              for (Index j = starts[block - 1]; j < end; ++j) {
                for (Index i = end; i < n; ++i) x[i] += a[j * n + i] * x[j];
              }
              swap(end - 1);
            }
            return reversed_if(upper, std::move(x));
          }};
}

bool Equation::holds(Index b, double tolerance) const {
  require_equal(found.rows, expected.rows);
  require_equal(found.cols, expected.cols);
  const Vector probe = signs(found.cols), x = found.apply(b, probe, false), y = expected.apply(b, probe, false);
  double error = 0, size = 0;
  for (std::size_t i = 0; i < y.size(); ++i) {
    error += std::norm(x[i] - y[i]);
    size += std::norm(y[i]);
  }
  return std::sqrt(error) <= tolerance * std::max(std::sqrt(size), 1.0);
}

}  // namespace rukh::bench
