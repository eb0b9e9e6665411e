/* The short vectors char1 to double4, their make_ functions and, in C++, their element-wise operators. */
#ifndef HIP_INCLUDE_HIP_AMD_DETAIL_HIP_VECTOR_TYPES_H
#define HIP_INCLUDE_HIP_AMD_DETAIL_HIP_VECTOR_TYPES_H

#include <hip/api/qualifiers.h>

#ifdef __cplusplus
extern "C++" {

namespace __hip {
template <bool Condition, class T = void>
struct enable_if {};
template <class T>
struct enable_if<true, T> {
  using type = T;
};
/* Well formed when a `From` converts implicitly to a `To`. */
template <class To>
__host__ __device__ void accept(To);
template <class T>
__host__ __device__ T&& some();
template <class From, class To>
using if_converts = decltype(accept<To>(some<From>()));

/* indices_below<__n>::type is indices<0, ..., __n - 1>. */
template <unsigned... __i>
struct indices {};
template <unsigned __n, unsigned... __i>
struct indices_below : indices_below<__n - 1, __n - 1, __i...> {};
template <unsigned... __i>
struct indices_below<0, __i...> {
  using type = indices<__i...>;
};

__HIP_FN constexpr bool all_hold() { return true; }
template <class... __others>
__HIP_FN constexpr bool all_hold(bool first, __others... __rest) {
  return first && all_hold(__rest...);
}
}  // namespace __hip

/* The elements, by name and as the compiler's own vector `data`. Three elements have no padding, so they are an array.
   Libraries such as rocWMMA specialise this for other types and lengths, with `data` and the same constructors. */
template <class T, unsigned __n>
struct HIP_vector_base;

template <class T>
struct HIP_vector_base<T, 1> {
  typedef T Native_vec_ __attribute__((vector_size(sizeof(T))));
  __extension__ union {
    T x;
    Native_vec_ data;
  };
  HIP_vector_base() = default;
  __HIP_FN constexpr explicit HIP_vector_base(T __x) : x(__x) {}
  __HIP_FN constexpr T __get(unsigned) const { return x; }
};

template <class T>
struct HIP_vector_base<T, 2> {
  typedef T Native_vec_ __attribute__((vector_size(2 * sizeof(T))));
  __extension__ union {
    struct {
      T x, y;
    };
    Native_vec_ data;
  };
  HIP_vector_base() = default;
  __HIP_FN constexpr explicit HIP_vector_base(T __x) : x(__x), y(__x) {}
  __HIP_FN constexpr HIP_vector_base(T __x, T __y) : x(__x), y(__y) {}
  __HIP_FN constexpr T __get(unsigned i) const { return i == 0 ? x : y; }
};

template <class T>
struct HIP_vector_base<T, 3> {
  typedef T Native_vec_[3];
  __extension__ union {
    struct {
      T x, y, z;
    };
    Native_vec_ data;
  };
  HIP_vector_base() = default;
  __HIP_FN constexpr explicit HIP_vector_base(T __x) : x(__x), y(__x), z(__x) {}
  __HIP_FN constexpr HIP_vector_base(T __x, T __y, T __z) : x(__x), y(__y), z(__z) {}
  __HIP_FN constexpr T __get(unsigned i) const { return i == 0 ? x : i == 1 ? y : z; }
};

template <class T>
struct alignas(4 * sizeof(T)) HIP_vector_base<T, 4> {
  typedef T Native_vec_ __attribute__((vector_size(4 * sizeof(T))));
  __extension__ union {
    struct {
      T x, y, z, w;
    };
    Native_vec_ data;
  };
  HIP_vector_base() = default;
  __HIP_FN constexpr explicit HIP_vector_base(T __x) : x(__x), y(__x), z(__x), w(__x) {}
  __HIP_FN constexpr HIP_vector_base(T __x, T __y, T __z, T __w) : x(__x), y(__y), z(__z), w(__w) {}
  __HIP_FN constexpr T __get(unsigned i) const { return i == 0 ? x : i == 1 ? y : i == 2 ? z : w; }
};

#define __HIP_BINARY_OPERATORS(F) \
  F(+, +=, __plus)                \
  F(-, -=, __minus)               \
  F(*, *=, __times)               \
  F(/, /=, __over)                \
  F(%, %=, __modulo) F(&, &=, __both) F(|, |=, __either) F(^, ^=, __differ) F(<<, <<=, __left) F(>>, >>=, __right)

namespace __hip {
template <class T, unsigned __n, class = typename indices_below<__n>::type>
struct elementwise;

template <class T, unsigned __n, unsigned... __i>
struct elementwise<T, __n, indices<__i...>> {
  using __base = HIP_vector_base<T, __n>;

  /* A constant expression cannot read `data` where it has set the names. */
  template <class __own>
  __HIP_FN static constexpr auto at(const __own& a, int i) -> decltype(a.__get(i)) {
    return a.__get(i);
  }
  __HIP_FN static constexpr T at(const __base& a, long i) { return a.data[i]; }

  __HIP_FN static constexpr __base __negated(const __base& a) { return __base(T(-at(a, int(__i)))...); }
  __HIP_FN static constexpr __base __inverted(const __base& a) { return __base(T(~at(a, int(__i)))...); }
  __HIP_FN static constexpr bool __equal(const __base& a, const __base& b) {
    return all_hold(at(a, int(__i)) == at(b, int(__i))...);
  }
#define __HIP_EACH(op, assign, name)                                        \
  __HIP_FN static constexpr __base name(const __base& a, const __base& b) { \
    return __base(T(at(a, int(__i)) op at(b, int(__i)))...);                \
  }
  __HIP_BINARY_OPERATORS(__HIP_EACH)
#undef __HIP_EACH
};
}  // namespace __hip

template <class T, unsigned __n>
struct HIP_vector_type : HIP_vector_base<T, __n> {
  using value_type = T;
  using __base = HIP_vector_base<T, __n>;

  HIP_vector_type() = default;
  __HIP_FN constexpr explicit HIP_vector_type(const __base& elements) : __base(elements) {}

  /* One value for all elements. */
  template <class U, class = __hip::if_converts<U, T>>
  __HIP_FN constexpr explicit HIP_vector_type(U all) : __base(T(all)) {}

  template <class... U, class = typename __hip::enable_if<(__n > 1) && sizeof...(U) == __n>::type>
  __HIP_FN constexpr HIP_vector_type(U... elements) : __base(T(elements)...) {}

  __HIP_FN T& operator[](decltype(sizeof 0) i) { return reinterpret_cast<T*>(this)[i]; }
  __HIP_FN const T& operator[](decltype(sizeof 0) i) const { return reinterpret_cast<const T*>(this)[i]; }

  __HIP_FN HIP_vector_type& operator++() noexcept { return *this += 1; }
  __HIP_FN HIP_vector_type& operator--() noexcept { return *this -= 1; }
  __HIP_FN HIP_vector_type operator++(int) {
    const HIP_vector_type old = *this;
    ++*this;
    return old;
  }
  __HIP_FN HIP_vector_type operator--(int) {
    const HIP_vector_type old = *this;
    --*this;
    return old;
  }

  __HIP_FN constexpr HIP_vector_type operator-() const {
    return HIP_vector_type(__hip::elementwise<T, __n>::__negated(*this));
  }
  __HIP_FN constexpr HIP_vector_type operator~() const {
    return HIP_vector_type(__hip::elementwise<T, __n>::__inverted(*this));
  }

#define __HIP_ASSIGNING(op, assign, name)                                       \
  __HIP_FN HIP_vector_type& operator assign(const HIP_vector_type& b) {         \
    return *this = HIP_vector_type(__hip::elementwise<T, __n>::name(*this, b)); \
  }                                                                             \
  template <class U, class = __hip::if_converts<U, T>>                          \
  __HIP_FN HIP_vector_type& operator assign(U b) {                              \
    return *this assign HIP_vector_type(b);                                     \
  }
  __HIP_BINARY_OPERATORS(__HIP_ASSIGNING)
#undef __HIP_ASSIGNING
};

/* Templates, so that a program's own `float4 operator+(float4, float4)` wins over them. */
#define __HIP_BINARY(op, assign, name)                                                                          \
  template <class T, unsigned __n, class __result = HIP_vector_type<T, __n>>                                    \
  __HIP_FN constexpr __result operator op(const HIP_vector_type<T, __n>& a, const HIP_vector_type<T, __n>& b) { \
    return __result(__hip::elementwise<T, __n>::name(a, b));                                                    \
  }                                                                                                             \
  template <class T, unsigned __n, class U, class = __hip::if_converts<U, T>>                                   \
  __HIP_FN constexpr HIP_vector_type<T, __n> operator op(const HIP_vector_type<T, __n>& a, U b) {               \
    return operator op /* not <<< */<T, __n>(a, HIP_vector_type<T, __n>(b));                                    \
  }                                                                                                             \
  template <class T, unsigned __n, class U, class = __hip::if_converts<U, T>>                                   \
  __HIP_FN constexpr HIP_vector_type<T, __n> operator op(U a, const HIP_vector_type<T, __n>& b) {               \
    return operator op /* not <<< */<T, __n>(HIP_vector_type<T, __n>(a), b);                                    \
  }
__HIP_BINARY_OPERATORS(__HIP_BINARY)
#undef __HIP_BINARY
#undef __HIP_BINARY_OPERATORS

template <class T, unsigned __n>
__HIP_FN constexpr bool operator==(const HIP_vector_type<T, __n>& a, const HIP_vector_type<T, __n>& b) {
  return __hip::elementwise<T, __n>::__equal(a, b);
}
template <class T, unsigned __n, class U, class = __hip::if_converts<U, T>>
__HIP_FN constexpr bool operator==(const HIP_vector_type<T, __n>& a, U b) {
  return a == HIP_vector_type<T, __n>(b);
}
template <class T, unsigned __n, class U, class = __hip::if_converts<U, T>>
__HIP_FN constexpr bool operator==(U a, const HIP_vector_type<T, __n>& b) {
  return HIP_vector_type<T, __n>(a) == b;
}
template <class T, unsigned __n>
__HIP_FN constexpr bool operator!=(const HIP_vector_type<T, __n>& a, const HIP_vector_type<T, __n>& b) {
  return !(a == b);
}
template <class T, unsigned __n, class U, class = __hip::if_converts<U, T>>
__HIP_FN constexpr bool operator!=(const HIP_vector_type<T, __n>& a, U b) {
  return !(a == b);
}
template <class T, unsigned __n, class U, class = __hip::if_converts<U, T>>
__HIP_FN constexpr bool operator!=(U a, const HIP_vector_type<T, __n>& b) {
  return !(a == b);
}

/* The make_ functions are templates only so that a program pays for instantiating just the vectors that it uses. */
#define __HIP_VECTORS(name, T)                                     \
  using name##1 = HIP_vector_type<T, 1>;                           \
  using name##2 = HIP_vector_type<T, 2>;                           \
  using name##3 = HIP_vector_type<T, 3>;                           \
  using name##4 = HIP_vector_type<T, 4>;                           \
  template <class __result = name##1>                              \
  __HIP_FN constexpr __result make_##name##1(T x) {                \
    return __result(x);                                            \
  }                                                                \
  template <class __result = name##2>                              \
  __HIP_FN constexpr __result make_##name##2(T x, T y) {           \
    return __result(x, y);                                         \
  }                                                                \
  template <class __result = name##3>                              \
  __HIP_FN constexpr __result make_##name##3(T x, T y, T z) {      \
    return __result(x, y, z);                                      \
  }                                                                \
  template <class __result = name##4>                              \
  __HIP_FN constexpr __result make_##name##4(T x, T y, T z, T w) { \
    return __result(x, y, z, w);                                   \
  }

#else

#define __HIP_VECTORS(name, T)                                                  \
  typedef struct {                                                              \
    T x;                                                                        \
  } name##1;                                                                    \
  typedef struct __align__(2 * sizeof(T)) {                                     \
    T x, y;                                                                     \
  } name##2;                                                                    \
  typedef struct {                                                              \
    T x, y, z;                                                                  \
  } name##3;                                                                    \
  typedef struct __align__(4 * sizeof(T)) {                                     \
    T x, y, z, w;                                                               \
  } name##4;                                                                    \
  __HIP_FN name##1 make_##name##1(T x) { return (name##1){x}; }                 \
  __HIP_FN name##2 make_##name##2(T x, T y) { return (name##2){x, y}; }         \
  __HIP_FN name##3 make_##name##3(T x, T y, T z) { return (name##3){x, y, z}; } \
  __HIP_FN name##4 make_##name##4(T x, T y, T z, T w) { return (name##4){x, y, z, w}; }

#endif

__HIP_VECTORS(char, char)
__HIP_VECTORS(uchar, unsigned char)
__HIP_VECTORS(short, short)
__HIP_VECTORS(ushort, unsigned short)
__HIP_VECTORS(int, int)
__HIP_VECTORS(uint, unsigned int)
__HIP_VECTORS(long, long)
__HIP_VECTORS(ulong, unsigned long)
__HIP_VECTORS(longlong, long long)
__HIP_VECTORS(ulonglong, unsigned long long)
__HIP_VECTORS(float, float)
__HIP_VECTORS(double, double)
#undef __HIP_VECTORS

#ifdef __cplusplus
}
#endif

#endif
