// The element types of the linear algebra, and scalar arguments that live on the host or on the device.
#pragma once

#include <cstdint>
#include <type_traits>

// Mark functions and lambdas that run on the host and in kernels alike.
#if defined(__HIP__) || defined(__CUDA__)
#define RUKH_ANYWHERE __attribute__((host, device))
#else
#define RUKH_ANYWHERE
#endif

// Expands X(T) for the four precisions, for explicit instantiations.
#define RUKH_FOR_EACH_PRECISION(X) \
  X(float) X(double) X(::rukh::linalg::Complex<float>) X(::rukh::linalg::Complex<double>)

namespace rukh::linalg {

using Index = std::int64_t;

constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
constexpr Index round_up(Index a, Index b) { return ceil_div(a, b) * b; }

/// Laid out as rocblas_float_complex and rocblas_double_complex are: users' arrays have only the alignment of R.
template <class R>
struct Complex {
  R re, im;

  Complex() = default;
  constexpr Complex(R real, R imaginary = 0) : re(real), im(imaginary) {}

  friend constexpr bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }
  friend constexpr Complex operator-(Complex a) { return {-a.re, -a.im}; }
  friend constexpr Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend constexpr Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend constexpr Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend constexpr Complex operator*(R a, Complex b) { return {a * b.re, a * b.im}; }
  friend constexpr Complex operator*(Complex a, R b) { return b * a; }
  friend constexpr Complex operator/(Complex a, R b) { return {a.re / b, a.im / b}; }
  /// Smith's division, which never squares a part of the divisor.
  friend constexpr Complex operator/(Complex a, Complex b) {
    if ((b.re < 0 ? -b.re : b.re) >= (b.im < 0 ? -b.im : b.im)) {
      const R ratio = b.im / b.re;
      return Complex{a.re + a.im * ratio, a.im - a.re * ratio} / (b.re + b.im * ratio);
    }
    const R ratio = b.re / b.im;
    return Complex{a.re * ratio + a.im, a.im * ratio - a.re} / (b.re * ratio + b.im);
  }
  constexpr Complex& operator+=(Complex b) { return *this = *this + b; }
  constexpr Complex& operator-=(Complex b) { return *this = *this - b; }
  constexpr Complex& operator*=(Complex b) { return *this = *this * b; }
  constexpr Complex& operator/=(Complex b) { return *this = *this / b; }
};

template <class T>
inline constexpr bool kIsComplex = false;
template <class R>
inline constexpr bool kIsComplex<Complex<R>> = true;

template <class T>
constexpr auto real(T x) {
  if constexpr (kIsComplex<T>)
    return x.re;
  else
    return x;
}

/// The type of T's real part.
template <class T>
using Real = decltype(real(std::remove_const_t<T>{}));

template <class T>
constexpr Real<T> imag([[maybe_unused]] T x) {
  if constexpr (kIsComplex<T>)
    return x.im;
  else
    return 0;
}

template <class T>
constexpr T conj(T x) {
  if constexpr (kIsComplex<T>) x.im = -x.im;
  return x;
}

/// |re| + |im|: the size by which BLAS and LAPACK choose pivots.
template <class T>
RUKH_ANYWHERE Real<T> abs1(T x) {
  if constexpr (kIsComplex<T>)
    return abs1(x.re) + abs1(x.im);
  else
    return __builtin_elementwise_abs(x);
}

template <class R>
RUKH_ANYWHERE R square_root(R x) {
  return __builtin_elementwise_sqrt(x);
}

/// |x|, which overflows only if the result does.
template <class T>
RUKH_ANYWHERE Real<T> magnitude(T x) {
  if constexpr (!kIsComplex<T>) return abs1(x);
  const Real<T> re = abs1(real(x)), im = abs1(imag(x)), larger = re > im ? re : im, smaller = re > im ? im : re;
  const Real<T> ratio = re == im ? 1 : smaller / larger;
  return larger * square_root(1 + ratio * ratio);
}

/// A scalar argument: a value, or a function of one in device memory, which can be read only in stream order.
template <class T>
class Scalar {
 public:
  constexpr Scalar(T value = T(0)) : value_(value) {}
  static constexpr Scalar at(const T* pointer) { return {T(0), pointer, Read::whole}; }
  static constexpr Scalar at_real(const Real<T>* pointer) { return {T(0), pointer, Read::real}; }

  /// Whether `get` may be called outside stream order.
  constexpr bool known() const { return pointer_ == nullptr; }
  constexpr bool known_to_be(T value) const { return known() && value_ == value; }

  RUKH_ANYWHERE T get() const {
    if (known()) return value_;
    const T stored = read_ == Read::real ? T(*static_cast<const Real<T>*>(pointer_)) : *static_cast<const T*>(pointer_);
    if (gate_) return stored == T(0) ? T(0) : value_;
    return read_ == Read::conjugate ? conj(stored) : stored;
  }

  /// `value`, or zero if this scalar is. It lets all the steps of an algorithm leave alone what alpha = 0 excludes.
  constexpr Scalar gating(T value) const {
    if (known()) return value_ == T(0) ? T(0) : value;
    Scalar result = *this;
    result.value_ = gate_ && value_ == T(0) ? T(0) : value;
    result.gate_ = true;
    return result;
  }

  constexpr Scalar conjugated() const {
    Scalar result = *this;
    result.value_ = conj(value_);
    if (read_ != Read::real) result.read_ = read_ == Read::whole ? Read::conjugate : Read::whole;
    return result;
  }

 private:
  enum class Read : std::uint8_t { whole, conjugate, real };
  constexpr Scalar(T value, const void* pointer, Read read) : value_(value), pointer_(pointer), read_(read) {}

  T value_;
  const void* pointer_ = nullptr;
  Read read_ = Read::whole;
  bool gate_ = false;
};

}  // namespace rukh::linalg
