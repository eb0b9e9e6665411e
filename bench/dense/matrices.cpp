#include "dense/matrices.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <string_view>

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

/// Copies elements of a matrix to the host. The buffer keeps its memory from one piece to the next.
template <class T>
std::span<const T> fetch(const std::byte* matrix, Index first, Index size, std::vector<T>& buffer) {
  buffer.resize(size);
  copy_bytes(buffer.data(), matrix + first * sizeof(T), size * sizeof(T));
  return buffer;
}

}  // namespace

void require(rocblas_status status) {
  if (status != rocblas_status_success) throw std::runtime_error(rocblas_status_to_string(status));
}

Index size_of(Type type) {
  return with_element(type, []<class T>() { return sizeof(T); });
}

double epsilon(Type type) {
  constexpr double kEpsilons[] = {0x1p-23, 0x1p-52, 0x1p-23, 0x1p-52, 0x1p-10, 0x1p-7, 0, 0};
  return kEpsilons[int(type)];
}

Matrices::Matrices(Type element, int m, int n, int batch)
    : type(element), rows(m), cols(n), count(batch), stride(Index{m} * n), matrix_bytes_(stride * size_of(type)) {
  constexpr Index kLeastBytes = 1 << 16;  // on a GPU, smaller allocations are managed memory, which is slower
  std::byte* data = nullptr;
  require(hipMalloc(&data, std::max(bytes(), kLeastBytes)));
  memory_.reset(data, hipFree);
}

void Matrices::randomise(std::uint64_t seed) const {
  const Index period = std::min<Index>(count * stride, 4'000'037);
  with_element(type, [&]<class T>() {
    std::vector<T> values(period);
    for (T& value : values) value = element_of<T>({uniform(seed), is_complex(type) ? uniform(seed) : 0});
    copy_bytes(at(0), values.data(), period * sizeof(T));
  });
  for (Index done = period * size_of(type); done < bytes(); done *= 2)
    copy_bytes(at(0) + done, at(0), std::min(done, bytes() - done));
}

void Matrices::set_diagonal(double value) const {
  with_element(type, [&]<class T>() {
    const std::vector<T> values(std::max(rows, count), element_of<T>(value));
    T* const first = *this;
    // A copy for each matrix or for each column, whichever makes fewer.
    for (Index i = 0; i < std::min(rows, count); ++i) {
      require(count < rows ? rocblas_set_vector(rows, sizeof(T), values.data(), 1, first + i * stride, rows + 1)
                           : rocblas_set_vector(count, sizeof(T), values.data(), 1, first + i * (rows + 1), stride));
    }
  });
}

void Matrices::poison() const { require(hipMemset(at(0), 0xff, bytes())); }

Vector Matrices::read(Index b, Index first, Index size) const {
  return with_element(type, [&]<class T>() {
    std::vector<T> buffer;
    Vector values;
    for (const T element : fetch(at(b), first, size, buffer)) values.emplace_back(Wide<T>(element));
    return values;
  });
}

Vector Matrices::times(Index b, const Vector& x, rocblas_operation op, Part part) const {
  Vector y(op == rocblas_operation_none ? rows : cols);
  const Index width = 1 + kPiece / rows;
  with_element(type, [&]<class T>() {
    std::vector<T> piece;
    for (Index j = 0; j < cols; ++j) {
      if (j % width == 0) fetch(at(b), j * rows, std::min(width, cols - j) * rows, piece);
      const T* const column = &piece[j % width * rows];
      const Index first = std::max<Index>(j + part.first, 0), end = std::min<Index>(j + part.last + 1, rows);
      if (op == rocblas_operation_none) {
        const Exact factor = x[j];
        for (Index i = first; i < end; ++i) y[i] += Wide<T>(column[i]) * factor;
      } else {
        Exact sum = 0;
        for (Index i = first; i < end; ++i) {
          const Wide<T> element(column[i]);
          sum += (op == rocblas_operation_transpose ? element : conjugate(element)) * x[i];
        }
        y[j] = sum;
      }
    }
  });
  return y;
}

Vector Matrices::symmetric_times(Index b, const Vector& x, rocblas_fill fill) const {
  return times(b, x, rocblas_operation_none, triangle(fill)) +
         times(b, x, rocblas_operation_transpose, fill == rocblas_fill_lower ? kBelowDiagonal : kAboveDiagonal);
}

Exact Matrices::dot(const Matrices& other) const {
  return with_element(type, [&]<class T>() {
    std::vector<T> ours, theirs;
    Exact total = 0;
    for (Index first = 0; first < count * stride; first += kPiece) {
      const Index size = std::min(kPiece, count * stride - first);
      const std::span x = fetch(at(0), first, size, ours);
      const std::span y = other.memory_ == memory_ ? x : fetch(other.at(0), first, size, theirs);
      Wide<T> sum = 0;
      for (Index i = 0; i < size; ++i) sum += Wide<T>(x[i]) * conjugate(Wide<T>(y[i]));
      total += sum;
    }
    return total;
  });
}

std::size_t Matrices::digest() const {
  std::vector<char> tail;
  const Index size = std::min<Index>(bytes(), 1 << 22);
  fetch(at(0), bytes() - size, size, tail);
  return std::hash<std::string_view>()({tail.data(), tail.size()});
}

Vector signs(Index size) {
  Vector x(size);
  std::uint64_t state = 0;
  for (Exact& sign : x) sign = uniform(state) < 0 ? -1 : 1;
  return x;
}

Vector operator+(Vector x, const Vector& y) {
  for (std::size_t i = 0; i < std::min(x.size(), y.size()); ++i) x[i] += y[i];
  return x;
}

bool close(const Vector& x, const Vector& y, double tolerance) {
  double error = 0, size = 0;
  for (std::size_t i = 0; i < y.size(); ++i) {
    error += std::norm(x.at(i) - y[i]);
    size += std::norm(y[i]);
  }
  return std::sqrt(error) <= tolerance * std::sqrt(size);
}

}  // namespace rukh::bench
