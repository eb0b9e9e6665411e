#include "dense/matrices.hpp"

#include <rocblas/rocblas.h>

#include <algorithm>
#include <bit>
#include <string>

#include "harness/clock.hpp"

namespace rukh::bench {
namespace {

/// The host reads large operands in pieces of about this many elements.
constexpr Index kPiece = 1 << 18;

struct Bfloat16 {
  Bfloat16() = default;
  explicit Bfloat16(float x) : bits(std::bit_cast<std::uint32_t>(x) >> 16) {}
  explicit operator double() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

  std::uint16_t bits;
};

/// Calls the template `body` for the C++ type of these elements.
auto with_element(Type type, const auto& body) {
  switch (type) {
    case Type::s: return body.template operator()<float>();
    case Type::d: return body.template operator()<double>();
    case Type::c: return body.template operator()<std::complex<float>>();
    case Type::z: return body.template operator()<std::complex<double>>();
    case Type::fp16: return body.template operator()<_Float16>();
    case Type::bf16: return body.template operator()<Bfloat16>();
    case Type::int8: return body.template operator()<std::int8_t>();
    default: return body.template operator()<std::int32_t>();
  }
}

/// Real elements stay real, which makes the checks several times quicker.
template <class T>
using Wide = std::conditional_t<requires(T x) { x.imag(); }, Exact, double>;

double conjugate(double x) { return x; }
Exact conjugate(Exact z) { return std::conj(z); }

template <class T>
T element_of(Exact x) {
  if constexpr (std::is_same_v<Wide<T>, Exact>) {
    return T(x);
  } else {
    return T(std::is_integral_v<T> ? 127 * x.real() : x.real());
  }
}

/// The next number in [-1, 1) of a linear congruential sequence.
double uniform(std::uint64_t& state) {
  state = state * 6364136223846793005U + 1442695040888963407U;
  return static_cast<std::int32_t>(state >> 32) * 0x1p-31;
}

void copy_bytes(void* to, const void* from, Index bytes) { require(hipMemcpy(to, from, bytes, hipMemcpyDefault)); }

}  // namespace

Index size_of(Type type) {
  return with_element(type, []<class T>() { return sizeof(T); });
}

double epsilon(Type type) {
  constexpr double kEpsilons[] = {0x1p-23, 0x1p-52, 0x1p-23, 0x1p-52, 0x1p-10, 0x1p-7, 0, 0};
  return kEpsilons[int(type)];
}

Layout Layout::full(int rows, int cols, int padding) {
  const int leading = rows + padding;
  return {.rows = rows, .cols = cols, .size = Index{leading} * cols, .step = leading, .across = leading};
}

Layout Layout::band(int rows, int cols, Part diagonals, int padding) {
  Layout layout = full(diagonals.last - diagonals.first + 1, cols, padding);
  layout.rows = rows;
  layout.origin = -diagonals.first;
  layout.across -= 1;
  layout.part = diagonals;
  return layout;
}

Layout Layout::packed(int order, Part triangle) {
  const bool lower = triangle.first == 0;
  return {.rows = order,
          .cols = order,
          .size = order * (order + Index{1}) / 2,
          .across = lower ? order : 0,
          .growth = lower ? -1 : 1,
          .part = triangle};
}

Layout Layout::vector(int size, int increment) {
  const Index reach = (size - Index{1}) * std::abs(increment);
  return {.rows = size, .size = reach + 1, .step = increment, .origin = increment < 0 ? reach : 0, .down = increment};
}

Matrices::Matrices(Type element, const Layout& layout, int batch) : Layout(layout), type(element), count(batch) {
  constexpr Index kLeastBytes = 1 << 16;  // on a GPU, smaller allocations are managed memory, which is slower
  std::byte* data = nullptr;
  require(hipMalloc(&data, std::max(bytes(), kLeastBytes)));
  memory_.reset(data, hipFree);
}

Matrices Matrices::written() const {
  Matrices output = *this;
  output.is_output = true;
  return output;
}

Matrices Matrices::updated() const {
  Matrices output = Matrices(type, *this, count).written();
  output.initial = std::make_shared<Matrices>(*this);
  return output;
}

Matrices Matrices::kept() const {
  Matrices input = *this;
  input.is_output = false;
  input.initial = nullptr;
  return input;
}

Matrices Matrices::only(Part diagonals) const {
  Matrices view = *this;
  view.part = {std::max(part.first, diagonals.first), std::min(part.last, diagonals.last)};
  return view;
}

Matrices Matrices::block(int row, int col, int m, int n) const {
  Matrices view = *this;
  view.origin = offset(row, col);
  view.rows = m;
  view.cols = n;
  return view;
}

Matrices Matrices::randomised(std::uint64_t seed, double scale) const {
  const Index period = std::min<Index>(count * size, 1'000'003);
  with_element(type, [&]<class T>() {
    std::vector<T> values(period);
    for (T& value : values) value = element_of<T>(scale * Exact{uniform(seed), is_complex(type) ? uniform(seed) : 0});
    copy_bytes(at(0), values.data(), period * sizeof(T));
  });
  for (Index done = period * size_of(type); done < bytes(); done *= 2)
    copy_bytes(at(0) + done, at(0), std::min(done, bytes() - done));
  return *this;
}

Matrices Matrices::with_diagonal(double value) const {
  const int length = std::min(rows, cols);
  with_element(type, [&]<class T>() {
    const std::vector<T> values(std::max(length, count), element_of<T>(value));
    const auto set = [&](int number, Index first, Index distance) {
      T* const to = reinterpret_cast<T*>(at(0)) + first;
      if (rocblas_set_vector(number, sizeof(T), values.data(), 1, to, distance) != rocblas_status_success)
        throw std::runtime_error("cannot set a diagonal");
    };
    // A copy for each matrix or for each column, whichever makes fewer.
    if (count < length && growth == 0) {
      for (Index b = 0; b < count; ++b) set(length, b * size + origin, down + across);
    } else {
      for (Index i = 0; i < length; ++i) set(count, offset(i, i), size);
    }
  });
  return *this;
}

void Matrices::poison() const { require(hipMemset(at(0), 0xff, bytes())); }

/// Calls visit(j, first, end, element) for the rows of each column that count. element(i) is one of them, on the host.
void Matrices::for_each_column(Index b, const auto& visit) const {
  with_element(type, [&]<class T>() {
    std::vector<T> piece;
    Index start = 0;
    for (Index j = 0; j < cols; ++j) {
      const Index first = std::max<Index>(j + part.first, 0), end = std::min<Index>(j + part.last + 1, rows);
      if (first >= end) continue;
      const auto [low, high] = std::minmax({offset(first, j), offset(end - 1, j)});
      if (low < start || high >= start + std::ssize(piece)) {
        start = low;
        piece.resize(std::min(std::max(high - low + 1, j + 1 < cols ? kPiece : 0), size - low));
        copy_bytes(piece.data(), at(b) + low * sizeof(T), piece.size() * sizeof(T));
      }
      visit(j, first, end, [&, top = offset(0, j) - start](Index i) { return Wide<T>(piece[top + i * down]); });
    }
  });
}

Vector Matrices::read(Index b) const {
  Vector values(Index{rows} * cols);
  for_each_column(b, [&](Index j, Index first, Index end, const auto& element) {
    for (Index i = first; i < end; ++i) values[j * rows + i] = element(i);
  });
  return values;
}

Vector Matrices::times(Index b, const Vector& x, bool adjoint) const {
  Vector y(adjoint ? cols : rows);
  for_each_column(b, [&](Index j, Index first, Index end, const auto& element) {
    if (adjoint) {
      Exact sum = 0;
      for (Index i = first; i < end; ++i) sum += conjugate(element(i)) * x[i];
      y[j] = sum;
    } else {
      const Exact factor = x[j];
      for (Index i = first; i < end; ++i) y[i] += element(i) * factor;
    }
  });
  return y;
}

std::size_t Matrices::digest() const {
  std::string tail(std::min<Index>(bytes(), 1 << 22), 0);
  copy_bytes(tail.data(), at(0) + bytes() - tail.size(), tail.size());
  return std::hash<std::string>()(tail);
}

Vector signs(Index size) {
  Vector x(size);
  std::uint64_t state = 0;
  for (Exact& sign : x) sign = uniform(state) < 0 ? -1 : 1;
  return x;
}

}  // namespace rukh::bench
