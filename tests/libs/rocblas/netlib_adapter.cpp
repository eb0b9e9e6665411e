// A libblas.so.3 for Netlib's test programs, which passes each call on to rocBLAS. The arrays stay where they are, so
// it serves the CPU device alone.
#include <hip/hip_runtime_api.h>
#include <rocblas/rocblas.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <type_traits>
#include <utility>

namespace {

/// Fortran passes every argument by address. Reading more of them than it passed does no harm on x86-64.
using Addresses = std::array<void*, 14>;

rocblas_handle handle() {
  static rocblas_handle made = nullptr;
  if (made == nullptr && rocblas_create_handle(&made) != rocblas_status_success) std::abort();
  return made;
}

void finish(rocblas_status status) {
  if (status == rocblas_status_success && hipDeviceSynchronize() == hipSuccess) return;
  std::fprintf(stderr, "FAILED with %s\n", rocblas_status_to_string(status));
  std::exit(1);
}

template <class T>
T argument(void* address) {
  const auto counted_from = [&](T first, std::string_view letters) {
    return T(first + letters.find(*static_cast<char*>(address)));
  };
  if constexpr (std::is_same_v<T, rocblas_operation>) return counted_from(rocblas_operation_none, "NTC");
  if constexpr (std::is_same_v<T, rocblas_fill>) return counted_from(rocblas_fill_upper, "UL");
  if constexpr (std::is_same_v<T, rocblas_diagonal>) return counted_from(rocblas_diagonal_non_unit, "NU");
  if constexpr (std::is_same_v<T, rocblas_side>) return counted_from(rocblas_side_left, "LR");
  return *static_cast<T*>(address);
}

template <class T>
  requires std::is_pointer_v<T>
T argument(void* address) {
  return static_cast<T>(address);
}

template <class... Parameters>
void subroutine(rocblas_status (*routine)(rocblas_handle, Parameters...), const Addresses& addresses) {
  [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
    finish(routine(handle(), argument<Parameters>(addresses[kIndex])...));
  }(std::index_sequence_for<Parameters...>());
}

/// The last parameter receives the result.
template <class... Parameters>
auto function(rocblas_status (*routine)(rocblas_handle, Parameters...), Addresses addresses) {
  std::remove_pointer_t<typename decltype((std::type_identity<Parameters>(), ...))::type> result{};
  addresses[sizeof...(Parameters) - 1] = &result;
  subroutine(routine, addresses);
  return result;
}

/// rocBLAS's trmm has an output of its own, which here is B.
void in_place(auto* routine, Addresses addresses) {
  addresses[11] = addresses[9];
  addresses[12] = addresses[10];
  subroutine(routine, addresses);
}

}  // namespace

#pragma GCC visibility push(default)

extern "C" double dsdot_(const int* n, const float* x, const int* incx, const float* y, const int* incy) {
  constexpr rocblas_datatype kSingle = rocblas_datatype_f32_r, kDouble = rocblas_datatype_f64_r;
  double result = 0;
  finish(rocblas_dot_ex(handle(), *n, x, kSingle, *incx, y, kSingle, *incy, &result, kDouble, kDouble));
  return result;
}

extern "C" float sdsdot_(const int* n, const float* b, const float* x, const int* incx, const float* y,
                         const int* incy) {
  return *b + dsdot_(n, x, incx, y, incy);
}

// clang-format off
#define ADAPT(how, name)                                                                                           \
  extern "C" auto name##_(void* a, void* b, void* c, void* d, void* e, void* f, void* g, void* h, void* i, void* j, \
                          void* k, void* l, void* m) {                                                             \
    return how(rocblas_##name, {a, b, c, d, e, f, g, h, i, j, k, l, m});                                           \
  }
#define REAL(name) ADAPT(subroutine, s##name) ADAPT(subroutine, d##name)
#define COMPLEX(name) ADAPT(subroutine, c##name) ADAPT(subroutine, z##name)
#define ALL(name) REAL(name) COMPLEX(name)
#define FUNCTIONS(s, d, c, z) ADAPT(function, s) ADAPT(function, d) ADAPT(function, c) ADAPT(function, z)

ALL(axpy) ALL(copy) ALL(scal) ALL(swap) REAL(rot) REAL(rotg) REAL(rotm) REAL(rotmg)
ADAPT(subroutine, csscal) ADAPT(subroutine, zdscal) ADAPT(function, cdotc) ADAPT(function, zdotc)
FUNCTIONS(sdot, ddot, cdotu, zdotu) FUNCTIONS(sasum, dasum, scasum, dzasum)
FUNCTIONS(snrm2, dnrm2, scnrm2, dznrm2) FUNCTIONS(isamax, idamax, icamax, izamax)

ALL(gemv) ALL(gbmv) ALL(trmv) ALL(tbmv) ALL(tpmv) ALL(trsv) ALL(tbsv) ALL(tpsv)
REAL(symv) REAL(sbmv) REAL(spmv) REAL(ger) REAL(syr) REAL(spr) REAL(syr2) REAL(spr2)
COMPLEX(hemv) COMPLEX(hbmv) COMPLEX(hpmv) COMPLEX(geru) COMPLEX(gerc) COMPLEX(her) COMPLEX(hpr) COMPLEX(her2)
COMPLEX(hpr2)

ALL(gemm) ALL(symm) ALL(syrk) ALL(syr2k) ALL(trsm) COMPLEX(hemm) COMPLEX(herk) COMPLEX(her2k)
ADAPT(in_place, strmm) ADAPT(in_place, dtrmm) ADAPT(in_place, ctrmm) ADAPT(in_place, ztrmm)

#pragma GCC visibility pop
    // clang-format on
