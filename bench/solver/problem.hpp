// A batch of square problems in device memory: Rukh's call for it, and the check of whoever solved it last.
#pragma once

#include <hip/hip_runtime_api.h>
#include <rocsolver/rocsolver.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace rukh::bench {

using Index = std::int64_t;
using Numbers = std::vector<double>;

/// HIP, CUDA and their libraries all say success with 0.
inline void require(int status) {
  if (status != 0) throw std::runtime_error("a call failed with status " + std::to_string(status));
}

/// One way to solve a problem. It has finished when it returns.
struct Contender {
  std::string name;
  std::function<void()> run;
};

class Problem {
 public:
  const std::string routine;  ///< such as "dgeqrf", or "dpotrf_upper"
  const int n, count;
  const Index size = Index{n} * n;  ///< of each matrix
  const bool upper = routine == "dpotrf_upper";
  double *a, *u, *vt;
  double *values, *spare;  ///< n for each problem. The first has tau, the eigenvalues or the singular values.
  int *infos, *sweeps;

  Problem(std::string name, int order, int batch) : routine(std::move(name)), n(order), count(batch) {
    const bool symmetric = is("dpotrf") || is("dsyev");
    input_ = random(size * count);
    for (Index b = 0; b < count; ++b) {
      double* const x = &input_[b * size];
      for (Index j = 0; j < n; ++j) {
        for (Index i = 0; symmetric && i < j; ++i) x[i + j * n] = x[j + i * n];
        if (is("dpotrf") || is("dgetrf")) x[j + j * n] += n;
      }
    }
    const Index vectors = is("dgesvd") ? size * count : 0;
    original_ = allocate<double>(size * count), a = allocate<double>(size * count);
    u = allocate<double>(vectors), vt = allocate<double>(vectors);
    values = allocate<double>(n * count), spare = allocate<double>(n * count);
    infos = allocate<int>(count), sweeps = allocate<int>(count);
    require(hipMemcpy(original_, input_.data(), size * count * sizeof(double), hipMemcpyDefault));
  }

  bool is(const char* family) const { return routine.starts_with(family); }

  /// Device memory that lasts as long as the problem.
  template <class T>
  T* allocate(Index elements) {
    constexpr Index kLeastBytes = 1 << 16;  // smaller allocations are managed memory on a GPU, which is slower
    void* data = nullptr;
    require(hipMalloc(&data, std::max<Index>(elements * sizeof(T), kLeastBytes)));
    allocations_.emplace_back(data, hipFree);
    return static_cast<T*>(data);
  }

  void reset() const {
    require(hipMemcpy(a, original_, size * count * sizeof(double), hipMemcpyDefault));
    require(hipMemset(values, 0xff, n * count * sizeof(double)));
    require(hipDeviceSynchronize());
  }

  rocblas_status queue(rocblas_handle handle) const {
    const rocblas_fill uplo = upper ? rocblas_fill_upper : rocblas_fill_lower;
    if (is("dpotrf")) return rocsolver_dpotrf_strided_batched(handle, uplo, n, a, n, size, infos, count);
    if (is("dgetrf_npvt")) return rocsolver_dgetrf_npvt_strided_batched(handle, n, n, a, n, size, infos, count);
    if (is("dgeqrf")) return rocsolver_dgeqrf_strided_batched(handle, n, n, a, n, size, values, n, count);
    if (is("dsyevd"))
      return rocsolver_dsyevd_strided_batched(handle, rocblas_evect_original, uplo, n, a, n, size, values, n, spare, n,
                                              infos, count);
    if (is("dsyevj"))
      return rocsolver_dsyevj_strided_batched(handle, rocblas_esort_ascending, rocblas_evect_original, uplo, n, a, n,
                                              size, 0, spare, 100, sweeps, values, n, infos, count);
    if (is("dgesvd"))
      return rocsolver_dgesvd_strided_batched(handle, rocblas_svect_all, rocblas_svect_all, n, n, a, n, size, values, n,
                                              u, n, size, vt, n, size, spare, n, rocblas_outofplace, infos, count);
    throw std::runtime_error("no routine " + routine);
  }

  /// Whether the factors of problem b, times a random vector, give what A does, and are orthogonal if they should be.
  bool is_solved(Index b) const {
    const Numbers x = random(n), f = read(a + b * size, size), d = read(values + b * n, n);
    const Numbers ax = times({&input_[b * size], &input_[b * size] + size}, false, x);
    const auto above = [](Index i, Index j) { return i <= j; };
    if (is("dpotrf")) {
      const auto stored = [&](Index i, Index j) { return upper ? i <= j : i >= j; };
      return close(times(f, upper, times(f, !upper, x, stored), stored), ax);
    }
    if (is("dgetrf") || is("dgeqrf")) {
      Numbers y = times(f, false, x, above);
      for (Index j = n - 1; j >= 0; --j) {
        const double* const column = &f[j * n];
        double amount = y[j];
        if (is("dgeqrf")) {
          for (Index i = j + 1; i < n; ++i) amount += column[i] * y[i];
          y[j] += amount *= -d[j];
        }
        for (Index i = j + 1; i < n; ++i) y[i] += amount * column[i];
      }
      return close(y, ax);
    }
    const bool svd = is("dgesvd");
    const Numbers left = svd ? read(u + b * size, size) : f, right = svd ? read(vt + b * size, size) : f;
    Numbers y = times(right, !svd, x);
    if (!close(times(right, svd, y), x) || !close(times(left, true, times(left, false, x)), x)) return false;
    for (Index i = 0; i < n; ++i) y[i] *= d[i];
    return close(times(left, false, y), ax);
  }

 private:
  static Numbers random(Index count) {
    static std::mt19937_64 generator(1);
    Numbers x(count);
    for (double& entry : x) entry = static_cast<std::int64_t>(generator()) * 0x1p-63;
    return x;
  }

  static Numbers read(const double* from, Index count) {
    Numbers x(count);
    require(hipMemcpy(x.data(), from, count * sizeof(double), hipMemcpyDefault));
    return x;
  }

  /// M x or M^T x, from the elements of M that are `stored`.
  Numbers times(const Numbers& m, bool transposed, const Numbers& x, auto... stored) const {
    Numbers y(n);
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < n; ++i) {
        if ((stored(i, j) && ...)) y[transposed ? j : i] += m[i + j * n] * x[transposed ? i : j];
      }
    }
    return y;
  }

  /// Within LAPACK's threshold. NaN is not.
  bool close(const Numbers& x, const Numbers& y) const {
    double error = 0, norm = 0;
    for (Index i = 0; i < n; ++i) error = std::hypot(error, x[i] - y[i]), norm = std::hypot(norm, y[i]);
    return error <= 30 * n * 0x1p-52 * norm;
  }

  Numbers input_;
  double* original_;
  std::vector<std::shared_ptr<void>> allocations_;
};

}  // namespace rukh::bench
