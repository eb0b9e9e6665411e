/* rocblas_float_complex and rocblas_double_complex: a pair {x, y} for host compilers, a class with arithmetic in HIP,
 * and HIP's own complex types under ROCM_MATHLIBS_API_USE_HIP_COMPLEX. */
#ifndef ROCBLAS_COMPLEX_TYPES_H
#define ROCBLAS_COMPLEX_TYPES_H

#if defined(ROCM_MATHLIBS_API_USE_HIP_COMPLEX)

#include <hip/hip_complex.h>

typedef hipFloatComplex rocblas_float_complex;
typedef hipDoubleComplex rocblas_double_complex;

#elif !defined(__cplusplus) || __cplusplus < 201402L || !defined(__HIPCC__)

typedef struct {
  float x, y;
} rocblas_float_complex;

typedef struct {
  double x, y;
} rocblas_double_complex;

#else

#include <hip/hip_runtime.h>
#include <math.h>

#include <complex>
#include <ostream>
#include <type_traits>

// Clang lets kernels call every constexpr function, so these need no __device__.
template <typename T>
class rocblas_complex_num {
  using Self = rocblas_complex_num;
  template <typename U, typename Result = Self>
  using IfReal = std::enable_if_t<std::is_convertible<U, T>::value, Result>;

  static constexpr T magnitude(T a) { return a < 0 ? -a : a; }

  T x;
  T y;

 public:
  using value_type = T;

  rocblas_complex_num() = default;
  constexpr rocblas_complex_num(T re, T im = 0) : x(re), y(im) {}
  constexpr rocblas_complex_num(const std::complex<T>& z) : x(z.real()), y(z.imag()) {}
  template <typename U>
  constexpr explicit rocblas_complex_num(const rocblas_complex_num<U>& z) : x(z.real()), y(z.imag()) {}

  constexpr operator std::complex<T>() const { return {x, y}; }
  constexpr explicit operator bool() const { return x != 0 || y != 0; }

  constexpr T real() const { return x; }
  constexpr T imag() const { return y; }
  constexpr void real(T re) { x = re; }
  constexpr void imag(T im) { y = im; }

  constexpr Self operator+() const { return *this; }
  constexpr Self operator-() const { return {-x, -y}; }
  constexpr Self operator+(const Self& b) const { return {x + b.x, y + b.y}; }
  constexpr Self operator-(const Self& b) const { return {x - b.x, y - b.y}; }
  constexpr Self operator*(const Self& b) const { return {x * b.x - y * b.y, x * b.y + y * b.x}; }
  constexpr Self operator/(const Self& b) const {
    if (magnitude(b.x) < magnitude(b.y)) return Self{y, -x} / Self{b.y, -b.x};
    const T ratio = b.y / b.x;
    const T divisor = b.x + b.y * ratio;
    return {(x + y * ratio) / divisor, (y - x * ratio) / divisor};
  }
  constexpr bool operator==(const Self& b) const { return x == b.x && y == b.y; }
  constexpr bool operator!=(const Self& b) const { return !(*this == b); }

  constexpr Self& operator+=(const Self& b) { return *this = *this + b; }
  constexpr Self& operator-=(const Self& b) { return *this = *this - b; }
  constexpr Self& operator*=(const Self& b) { return *this = *this * b; }
  constexpr Self& operator/=(const Self& b) { return *this = *this / b; }
  template <typename U>
  constexpr IfReal<U, Self&> operator*=(const U& b) {
    return *this = Self{x * T(b), y * T(b)};
  }
  template <typename U>
  constexpr IfReal<U, Self&> operator/=(const U& b) {
    return *this = Self{x / T(b), y / T(b)};
  }

  constexpr Self& operator++() { return *this += T(1); }
  constexpr Self& operator--() { return *this -= T(1); }
  constexpr Self operator++(int) { return {x++, y}; }
  constexpr Self operator--(int) { return {x--, y}; }

  template <typename U>
  friend constexpr IfReal<U> operator+(const U& a, const Self& b) {
    return {T(a) + b.x, b.y};
  }
  template <typename U>
  friend constexpr IfReal<U> operator-(const U& a, const Self& b) {
    return {T(a) - b.x, -b.y};
  }
  template <typename U>
  friend constexpr IfReal<U> operator*(const U& a, const Self& b) {
    return {T(a) * b.x, T(a) * b.y};
  }
  template <typename U>
  friend constexpr IfReal<U> operator/(const U& a, const Self& b) {
    return Self(T(a)) / b;
  }
  template <typename U>
  friend constexpr IfReal<U, bool> operator==(const U& a, const Self& b) {
    return b.x == T(a) && b.y == 0;
  }
  template <typename U>
  friend constexpr IfReal<U, bool> operator!=(const U& a, const Self& b) {
    return b.x != T(a) || b.y != 0;
  }
  template <typename U>
  constexpr IfReal<U, bool> operator==(const U& b) const {
    return x == T(b) && y == 0;
  }
  template <typename U>
  constexpr IfReal<U, bool> operator!=(const U& b) const {
    return x != T(b) || y != 0;
  }

  friend constexpr T asum(const Self& z) { return magnitude(z.x) + magnitude(z.y); }
  friend std::ostream& operator<<(std::ostream& out, const Self& z) { return out << '(' << z.x << ',' << z.y << ')'; }
};

using rocblas_float_complex = rocblas_complex_num<float>;
using rocblas_double_complex = rocblas_complex_num<double>;

// NOLINTBEGIN(bugprone-std-namespace-modification): ROCm's programs call these by these names.
namespace std {
template <typename T>
constexpr T real(const rocblas_complex_num<T>& z) {
  return z.real();
}
template <typename T>
constexpr T imag(const rocblas_complex_num<T>& z) {
  return z.imag();
}
template <typename T>
constexpr rocblas_complex_num<T> conj(const rocblas_complex_num<T>& z) {
  return {z.real(), -z.imag()};
}
template <typename T>
constexpr T norm(const rocblas_complex_num<T>& z) {
  return z.real() * z.real() + z.imag() * z.imag();
}
template <typename T>
__host__ __device__ T abs(const rocblas_complex_num<T>& z) {
  return ::hypot(z.real(), z.imag());
}
}  // namespace std
// NOLINTEND(bugprone-std-namespace-modification)

template <typename T>
constexpr bool rocblas_is_complex = false;
template <typename T>
constexpr bool rocblas_is_complex<rocblas_complex_num<T> > = true;

/** The conjugate of a complex number, and any other value unchanged. */
template <typename T, std::enable_if_t<!rocblas_is_complex<T>, int> = 0>
constexpr T conj(const T& z) {
  return z;
}
template <typename T, std::enable_if_t<rocblas_is_complex<T>, int> = 0>
constexpr T conj(const T& z) {
  return std::conj(z);
}

#endif
#endif
