// The simplest team for Teamwork: one thread, and plain loops that are compiled into the step.
#pragma once

#include "libs/base/step.hpp"

namespace rukh::linalg::cpu {

/// For operands so small that a call, or the choice of an instruction set, would take longer than the loop.
class PlainTeam {
 public:
  static constexpr int kWarp = 1;
  static constexpr bool kMakesRoundTrips = false;

  explicit PlainTeam(void* local = nullptr) : local_(local) {}

  template <class T>
  T* local() const {
    return static_cast<T*>(local_);
  }
  static bool leader() { return true; }
  static void sync() {}

  template <class F>
  static void each(Index n, F f) {
    for (Index i = 0; i < n; ++i) f(i);
  }
  template <class F>
  static void each(Index m, Index n, F f) {
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < m; ++i) f(i, j);
    }
  }
  template <class F>
  static void spread(Index n, Index /*cost*/, F f) {
    each(n, f);
  }
  template <class F>
  static void ranges(Index n, F f) {
    f(0, n);
  }
  template <class F>
  static void once(F f) {
    f();
  }
  template <class F>
  static void split(Index n, Index /*cost*/, F f) {
    for (Index i = 0; i < n; ++i) f(PlainTeam(), i);
  }
  template <class F>
  static void solo(F f) {
    f(PlainTeam());
  }
  template <class F>
  [[gnu::always_inline]] static auto sum(Index n, F f) {
    decltype(f(0)) result{};
    for (Index i = 0; i < n; ++i) result = result + f(i);
    return result;
  }

  template <class T>
  static T dot(Index n, const T* x, const T* y) {
    return sum(n, [=](Index i) { return conj(x[i]) * y[i]; });
  }
  template <class T>
  static void axpy(Index n, T alpha, const T* x, T* y) {
    each(n, [=](Index i) { y[i] += alpha * x[i]; });
  }
  template <class T>
  static void scale(Index n, T alpha, const T* x, T* y) {
    each(n, [=](Index i) { y[i] = alpha * x[i]; });
  }
  template <class T>
  static void subtract_outer(Matrix<T> a, const T* x, const T* y) {
    for (Index j = 0; j < a.cols; ++j) axpy(a.rows, -conj(y[j]), x, &a(0, j));
  }
  template <class T>
  static void subtract_mirrored(Matrix<T> a, const T* x, const T* y) {
    for (Index j = 0; j < a.cols; ++j) {
      T* const column = &a(0, j);
      const T p = conj(y[j]), q = conj(x[j]);
      for (Index i = j; i < a.rows; ++i) column[i] -= x[i] * p + y[i] * q;
    }
  }
  template <class T>
  static void product(T* y, T alpha, Matrix<T> a, Matrix<T> x, bool onto) {
    if (onto && a.cols == 0) return;
    for (Index i = 0; i < a.rows; ++i) {
      const T term = alpha * sum(a.cols, [=](Index j) { return a.data[i + j * a.col_stride] * x.load(j, 0); });
      y[i] = onto ? y[i] + term : term;
    }
  }
  template <class T>
  static void dots(T* y, T alpha, Matrix<T> a, const T* x) {
    for (Index j = 0; j < a.cols; ++j) y[j] = alpha * dot(a.rows, &a(0, j), x);
  }
  template <class T>
  static void hemv(T* y, T alpha, Matrix<T> a, const T* x) {
    for (Index j = a.cols - 1; j >= 0; --j) {
      const T* const column = &a(0, j);
      const T factor = alpha * x[j];
      T own = real(column[j]) * x[j];
      for (Index i = j + 1; i < a.rows; ++i) own += conj(column[i]) * x[i], y[i] += column[i] * factor;
      y[j] = alpha * own;
    }
  }

 private:
  void* local_;
};

}  // namespace rukh::linalg::cpu
