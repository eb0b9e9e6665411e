/* The atomic functions. All are relaxed. They are atomic across the device, or with _system across the host too. */
#ifndef HIP_AMD_DETAIL_ATOMICS_H
#define HIP_AMD_DETAIL_ATOMICS_H

#include <hip/api/qualifiers.h>

#define __HIP_ATOMIC_AT(name, T, builtin, scope) \
  __HIP_DEVICE_FN T name(T* address, T value) { return builtin(address, value, __ATOMIC_RELAXED, scope); }
#define __HIP_ATOMIC(name, T, builtin)                        \
  __HIP_ATOMIC_AT(name, T, builtin, __HIP_MEMORY_SCOPE_AGENT) \
  __HIP_ATOMIC_AT(name##_system, T, builtin, __HIP_MEMORY_SCOPE_SYSTEM)

#define __HIP_CAS_AT(name, T, scope)                                                                            \
  __HIP_DEVICE_FN T name(T* address, T expected, T value) {                                                     \
    __hip_atomic_compare_exchange_strong(address, &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope); \
    return expected;                                                                                            \
  }
#define __HIP_CAS(T)                                   \
  __HIP_CAS_AT(atomicCAS, T, __HIP_MEMORY_SCOPE_AGENT) \
  __HIP_CAS_AT(atomicCAS_system, T, __HIP_MEMORY_SCOPE_SYSTEM)

#define __HIP_MIN_MAX(T)                             \
  __HIP_ATOMIC(atomicMin, T, __hip_atomic_fetch_min) \
  __HIP_ATOMIC(atomicMax, T, __hip_atomic_fetch_max)

#define __HIP_ARITHMETIC(T)                          \
  __HIP_ATOMIC(atomicAdd, T, __hip_atomic_fetch_add) \
  __HIP_ATOMIC(atomicSub, T, __hip_atomic_fetch_sub) \
  __HIP_ATOMIC(atomicExch, T, __hip_atomic_exchange) \
  __HIP_CAS(T)

#define __HIP_INTEGER(T)                             \
  __HIP_ARITHMETIC(T)                                \
  __HIP_MIN_MAX(T)                                   \
  __HIP_ATOMIC(atomicAnd, T, __hip_atomic_fetch_and) \
  __HIP_ATOMIC(atomicOr, T, __hip_atomic_fetch_or)   \
  __HIP_ATOMIC(atomicXor, T, __hip_atomic_fetch_xor)

/* Stores `value` if `wins` holds between it and `old`, the number in memory. So a NaN is neither stored nor replaced.
 */
#define __HIP_EXTREME_AT(name, T, wins, scope)                                                                       \
  __HIP_DEVICE_FN T name(T* address, T value) {                                                                      \
    T old = __hip_atomic_load(address, __ATOMIC_RELAXED, scope);                                                     \
    while ((wins) &&                                                                                                 \
           !__hip_atomic_compare_exchange_strong(address, &old, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope)) { \
    }                                                                                                                \
    return old;                                                                                                      \
  }

/* AMD's atomicMin, and its atomicMax too, let -0 replace 0. With -munsafe-fp-atomics they are the unsafe forms. */
#ifdef __AMDGCN_UNSAFE_FP_ATOMICS__
#define __HIP_PLAIN_EXTREME(Name, T, op) \
  __HIP_DEVICE_FN T atomic##Name(T* address, T value) { return unsafeAtomic##Name(address, value); }
#else
#define __HIP_PLAIN_EXTREME(Name, T, op)                                                                  \
  __HIP_EXTREME_AT(atomic##Name, T, value op old || (value == 0 && old == 0 && __builtin_signbit(value)), \
                   __HIP_MEMORY_SCOPE_AGENT)
#endif

#define __HIP_EXTREME(Name, T, op)                                              \
  __HIP_PLAIN_EXTREME(Name, T, op)                                              \
  __HIP_EXTREME_AT(safeAtomic##Name, T, value op old, __HIP_MEMORY_SCOPE_AGENT) \
  __HIP_WRONG_ON_AMD("function returns the new value, not the old one")         \
  __HIP_EXTREME_AT(atomic##Name##_system, T, value op old, __HIP_MEMORY_SCOPE_SYSTEM)

/* On AMD the "unsafe" forms may fail on fine-grained memory. Here they are as good as the safe ones. */
#define __HIP_FLOATING(T)                                                             \
  __HIP_ARITHMETIC(T)                                                                 \
  __HIP_EXTREME(Min, T, <)                                                            \
  __HIP_EXTREME(Max, T, >)                                                            \
  __HIP_ATOMIC_AT(safeAtomicAdd, T, __hip_atomic_fetch_add, __HIP_MEMORY_SCOPE_AGENT) \
  __HIP_ATOMIC_AT(unsafeAtomicAdd, T, __hip_atomic_fetch_add, __HIP_MEMORY_SCOPE_AGENT)

__HIP_INTEGER(int)
__HIP_INTEGER(unsigned)
__HIP_INTEGER(unsigned long)
__HIP_INTEGER(unsigned long long)
__HIP_MIN_MAX(long long)
__HIP_CAS(unsigned short)

__HIP_EXTREME_AT(unsafeAtomicMin, float, value < old, __HIP_MEMORY_SCOPE_AGENT)
__HIP_EXTREME_AT(unsafeAtomicMax, float, value > old, __HIP_MEMORY_SCOPE_AGENT)
/* These GPUs have an instruction for doubles, which replaces a NaN. */
#if defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__) || defined(__gfx9_4_generic__)
__HIP_ATOMIC_AT(unsafeAtomicMin, double, __hip_atomic_fetch_min, __HIP_MEMORY_SCOPE_AGENT)
__HIP_ATOMIC_AT(unsafeAtomicMax, double, __hip_atomic_fetch_max, __HIP_MEMORY_SCOPE_AGENT)
#else
__HIP_EXTREME_AT(unsafeAtomicMin, double, value < old, __HIP_MEMORY_SCOPE_AGENT)
__HIP_EXTREME_AT(unsafeAtomicMax, double, value > old, __HIP_MEMORY_SCOPE_AGENT)
#endif
__HIP_FLOATING(float)
__HIP_FLOATING(double)

#undef __HIP_FLOATING
#undef __HIP_EXTREME
#undef __HIP_PLAIN_EXTREME
#undef __HIP_EXTREME_AT
#undef __HIP_INTEGER
#undef __HIP_ARITHMETIC
#undef __HIP_MIN_MAX
#undef __HIP_CAS
#undef __HIP_CAS_AT
#undef __HIP_ATOMIC
#undef __HIP_ATOMIC_AT

__HIP_DEVICE_FN void atomicAddNoRet(float* address, float value) { atomicAdd(address, value); }

/* Counts up to `limit`, then wraps to 0. */
__HIP_DEVICE_FN unsigned atomicInc(unsigned* address, unsigned limit) {
  return __builtin_amdgcn_atomic_inc32(address, limit, __ATOMIC_RELAXED, "agent");
}
/* Counts down to 0, then wraps to `limit`. */
__HIP_DEVICE_FN unsigned atomicDec(unsigned* address, unsigned limit) {
  return __builtin_amdgcn_atomic_dec32(address, limit, __ATOMIC_RELAXED, "agent");
}

#endif
