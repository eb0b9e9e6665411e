// The ways in which cuSOLVER and cuBLAS can solve a problem. They are loaded at run time, so the build needs neither.
#pragma once

#include <dlfcn.h>

#include "problem.hpp"

namespace rukh::bench {

/// A function of cuSOLVER, or of cuBLAS, which it loads, or of the driver.
class Cuda {
 public:
  explicit Cuda(const char* name) {
    static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL);
    static void* const solver = dlopen("libcusolver.so", RTLD_NOW | RTLD_GLOBAL);
    if (!driver || !solver) throw std::runtime_error("put a CUDA toolkit's libcusolver.so on LD_LIBRARY_PATH");
    address_ = dlsym(RTLD_DEFAULT, name);
    if (address_ == nullptr) throw std::runtime_error(dlerror());
  }

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    require(reinterpret_cast<int (*)(Arguments...)>(address_)(arguments...));
  }
  /// For a function that creates a handle.
  void* create() const {
    void* handle = nullptr;
    (*this)(&handle);
    return handle;
  }

 private:
  void* address_;
};

inline void add_nvidia_peers(Problem& p, std::vector<Contender>& contenders) {
  static void* const solver = Cuda("cusolverDnCreate").create();
  static void* const blas = Cuda("cublasCreate_v2").create();
  static void* const jacobi = Cuda("cusolverDnCreateSyevjInfo").create();
  constexpr int kVectors = 1;
  const int n = p.n, uplo = p.upper ? 1 : 0;
  const auto add = [&](const std::string& name, const char* function, auto... arguments) {
    contenders.push_back(
        {name, [=, run = Cuda(function), wait = Cuda("cuCtxSynchronize")] { run(arguments...), wait(); }});
  };
  int work_size = 0;
  const auto workspace = [&](const char* query, auto... arguments) {
    Cuda{query}(solver, arguments...);
    return p.allocate<double>(work_size);
  };
  const auto pointers = [&](double* first, Index stride) {
    std::vector<double*> starts(p.count);
    for (Index b = 0; b < p.count; ++b) starts[b] = first + b * stride;
    double** const array = p.allocate<double*>(p.count);
    require(hipMemcpy(array, starts.data(), p.count * sizeof(double*), hipMemcpyDefault));
    return array;
  };

  if (p.is("dgetrf")) {
    add("cuBLAS, batched", "cublasDgetrfBatched", blas, n, pointers(p.a, p.size), n, nullptr, p.infos, p.count);
  } else if (p.is("dsyevj")) {
    double* const work = workspace("cusolverDnDsyevjBatched_bufferSize", kVectors, uplo, n, p.a, n, p.values,
                                   &work_size, jacobi, p.count);
    add("cuSOLVER, batched", "cusolverDnDsyevjBatched", solver, kVectors, uplo, n, p.a, n, p.values, work, work_size,
        p.infos, jacobi, p.count);
  } else if (p.count > 1 && p.is("dpotrf")) {
    add("cuSOLVER, batched", "cusolverDnDpotrfBatched", solver, uplo, n, pointers(p.a, p.size), n, p.infos, p.count);
  } else if (p.count > 1 && p.is("dgeqrf")) {
    static int status = 0;
    add("cuBLAS, batched", "cublasDgeqrfBatched", blas, n, n, pointers(p.a, p.size), n, pointers(p.values, n), &status,
        p.count);
  } else if (p.count > 1) {
    throw std::runtime_error("no peer for a batch of " + p.routine);
  } else if (p.is("dpotrf")) {
    double* const work = workspace("cusolverDnDpotrf_bufferSize", uplo, n, p.a, n, &work_size);
    add("cuSOLVER", "cusolverDnDpotrf", solver, uplo, n, p.a, n, work, work_size, p.infos);
  } else if (p.is("dgeqrf")) {
    double* const work = workspace("cusolverDnDgeqrf_bufferSize", n, n, p.a, n, &work_size);
    add("cuSOLVER", "cusolverDnDgeqrf", solver, n, n, p.a, n, p.values, work, work_size, p.infos);
  } else if (p.is("dsyevd")) {
    double* const work = workspace("cusolverDnDsyevd_bufferSize", kVectors, uplo, n, p.a, n, p.values, &work_size);
    add("cuSOLVER", "cusolverDnDsyevd", solver, kVectors, uplo, n, p.a, n, p.values, work, work_size, p.infos);
  } else {
    double* const work = workspace("cusolverDnDgesvd_bufferSize", n, n, &work_size);
    add("cuSOLVER", "cusolverDnDgesvd", solver, 'A', 'A', n, n, p.a, n, p.values, p.u, n, p.vt, n, work, work_size,
        p.spare, p.infos);
  }
}

}  // namespace rukh::bench
