// The problems of BLAS's level 1.
#include <cmath>

#include "dense/shapes.hpp"

namespace rukh::bench {
namespace {

/// For results that sum nothing.
double few_roundings(const Case& c) { return 16 * epsilon(c.type); }

Problem copy(const Case& c) {
  const Matrices x = c.vector(0, c.n), y = c.output(c.type, Layout::vector(c.n, c.increments[1]));
  return {{c.n, x, y}, {{folded(y), folded(x)}}, few_roundings(c)};
}

Problem swap(const Case& c) {
  const Matrices x0 = c.vector(0, c.n), y0 = c.vector(1, c.n), x = x0.updated(), y = y0.updated();
  return {{c.n, x, y}, {{folded(x), folded(y0)}, {folded(y), folded(x0)}}, few_roundings(c)};
}

Problem axpy(const Case& c) {
  const Matrices x = c.vector(0, c.n), y0 = c.vector(1, c.n), y = y0.updated();
  return {{c.n, c.alpha().address, x, y}, {{folded(y), c.alpha().value * folded(x) + folded(y0)}}, few_roundings(c)};
}

/// The routines on one vector take only positive increments.
Matrices lone_vector(const Case& c) { return c.random(Layout::vector(c.n, std::abs(c.increments[0]))); }

/// With the scalars of a case that is not scaled, libraries would do nothing.
Case with_scalars(Case c) {
  c.scaled = true;
  return c;
}

Problem scal(const Case& c) {
  const Scalar alpha = with_scalars(c).alpha();
  const Matrices x0 = lone_vector(c), x = x0.updated();
  return {{c.n, alpha.address, x}, {{folded(x), alpha.value * folded(x0)}}, few_roundings(c)};
}

Problem rot(const Case& c) {
  const Scalar cosine = with_scalars(c).beta(true), sine = with_scalars(c).alpha(true);
  const Matrices x0 = c.vector(0, c.n), y0 = c.vector(1, c.n), x = x0.updated(), y = y0.updated();
  return {{c.n, x, y, cosine.address, sine.address},
          {{folded(x), cosine.value * folded(x0) + sine.value * folded(y0)},
           {folded(y), cosine.value * folded(y0) + -sine.value * folded(x0)}},
          few_roundings(c)};
}

/// The result stays on the device.
Problem reduction(const Case& c, const Arguments& vectors, Type type, const std::function<Exact(Index b)>& compute) {
  const Matrices result = c.output(type, 1);
  return {Arguments{c.n} + vectors + Arguments{{result, Argument::result}},
          {{result, column(1, [=](Index b) { return Vector{compute(b)}; })}}};
}

Problem dot(const Case& c) {
  const Matrices x = c.vector(0, c.n), y = c.vector(1, c.n);
  return reduction(c, {x, y}, c.type, [=, conjugates = c.is("dotc")](Index b) {
    Exact sum = 0;
    for_each_piece(y, b, [&](int first, Vector piece) {
      if (!conjugates) std::ranges::for_each(piece, [](Exact& z) { z = std::conj(z); });
      sum += x.block(first, 0, piece.size(), 1).times(b, piece, true)[0];
    });
    return conjugates ? sum : std::conj(sum);
  });
}

double magnitude(Exact z) { return std::abs(z.real()) + std::abs(z.imag()); }

Problem norm(const Case& c) {
  const Matrices x = lone_vector(c);
  return reduction(c, {x}, real_type(c.type), [=, squares = c.is("nrm2")](Index b) {
    double sum = 0;
    for_each_piece(x, b, [&](int, const Vector& piece) {
      for (const Exact z : piece) sum += squares ? std::norm(z) : magnitude(z);
    });
    return squares ? std::sqrt(sum) : sum;
  });
}

/// Magnitudes may tie once they are rounded, so the check is of the magnitude at the position that was found.
Problem search(const Case& c) {
  const Matrices x = lone_vector(c), position = c.output(Type::int32, 1);
  const auto found = [=](Index b) {
    const int i = position.read(b)[0].real();
    return Vector{i < 1 || i > x.rows ? NAN : magnitude(x.block(i - 1, 0, 1, 1).read(b)[0])};
  };
  const auto extreme = [=, sign = c.is("iamax") ? 1 : -1](Index b) {
    double best = -HUGE_VAL;
    for_each_piece(x, b, [&](int, const Vector& piece) {
      for (const Exact z : piece) best = std::max(best, sign * magnitude(z));
    });
    return Vector{sign * best};
  };
  return {{c.n, x, {position, Argument::result}}, {{column(1, found), column(1, extreme)}}, 2 * epsilon(c.type)};
}

}  // namespace

std::vector<Routine> level1_routines() {
  using namespace shapes;
  using enum Routine::Traits;
  constexpr int kOne = batches | one_vector, kTwo = batches | two_vectors;
  // clang-format off
  return {
      {"copy",     "sdcz", "", kVector, 2, kTwo,           copy},
      {"swap",     "sdcz", "", kVector, 4, kTwo,           swap},
      {"axpy",     "sdcz", "", kVector, 3, kTwo | scalars, axpy},
      {"scal",     "sdcz", "", kVector, 2, kOne,           scal},
      {"rot",      "sdcz", "", kVector, 4, kTwo,           rot},
      {"dot/dotu", "sdcz", "", kVector, 2, kTwo,           dot},
      {"dotc",     "cz",   "", kVector, 2, kTwo,           dot},
      {"asum",     "sdcz", "", kVector, 1, kOne,           norm},
      {"nrm2",     "sdcz", "", kVector, 1, kOne,           norm},
      {"iamax",    "sdcz", "", kVector, 1, kOne,           search},
      {"iamin",    "sdcz", "", kVector, 1, kOne,           search},
  };
  // clang-format on
}

}  // namespace rukh::bench
