/* hipFloatComplex and hipDoubleComplex, with their arithmetic, for host and device code and for C. */
#ifndef HIP_INCLUDE_HIP_HIP_COMPLEX_H
#define HIP_INCLUDE_HIP_HIP_COMPLEX_H
#define HIP_INCLUDE_HIP_AMD_DETAIL_HIP_COMPLEX_H

#include <hip/hip_vector_types.h>

typedef float2 hipFloatComplex;
typedef double2 hipDoubleComplex;
typedef hipFloatComplex hipComplex;

/* `f` is the suffix of the function names: f for float, nothing for double. */
#define __HIP_COMPLEX_FUNCTIONS(Z, T, f)                                                             \
  __HIP_FN Z make_##Z(T real, T imaginary) { return make_##T##2(real, imaginary); }                  \
  __HIP_FN T hipCreal##f(Z z) { return z.x; }                                                        \
  __HIP_FN T hipCimag##f(Z z) { return z.y; }                                                        \
  __HIP_FN Z hipConj##f(Z z) { return make_##Z(z.x, -z.y); }                                         \
  __HIP_FN T hipCsqabs##f(Z z) { return z.x * z.x + z.y * z.y; }                                     \
  __HIP_FN T hipCabs##f(Z z) { return __builtin_sqrt##f(hipCsqabs##f(z)); }                          \
  __HIP_FN Z hipCadd##f(Z p, Z q) { return make_##Z(p.x + q.x, p.y + q.y); }                         \
  __HIP_FN Z hipCsub##f(Z p, Z q) { return make_##Z(p.x - q.x, p.y - q.y); }                         \
  __HIP_FN Z hipCmul##f(Z p, Z q) { return make_##Z(p.x * q.x - p.y * q.y, p.y * q.x + p.x * q.y); } \
  __HIP_FN Z hipCdiv##f(Z p, Z q) {                                                                  \
    const T norm = hipCsqabs##f(q);                                                                  \
    return make_##Z((p.x * q.x + p.y * q.y) / norm, (p.y * q.x - p.x * q.y) / norm);                 \
  }                                                                                                  \
  __HIP_FN Z hipCfma##f(Z p, Z q, Z r) {                                                             \
    return make_##Z((p.x * q.x + r.x) - p.y * q.y, (p.y * q.x + r.y) + p.x * q.y);                   \
  }
__HIP_COMPLEX_FUNCTIONS(hipFloatComplex, float, f)
__HIP_COMPLEX_FUNCTIONS(hipDoubleComplex, double, )
#undef __HIP_COMPLEX_FUNCTIONS

__HIP_FN hipComplex make_hipComplex(float real, float imaginary) { return make_hipFloatComplex(real, imaginary); }
__HIP_FN hipFloatComplex hipComplexDoubleToFloat(hipDoubleComplex z) {
  return make_hipFloatComplex((float)z.x, (float)z.y);
}
__HIP_FN hipDoubleComplex hipComplexFloatToDouble(hipFloatComplex z) { return make_hipDoubleComplex(z.x, z.y); }

#endif
