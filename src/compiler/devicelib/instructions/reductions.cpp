// Reductions and scans of a wave's active lanes, and reductions of a block. Floats are added in AMD's order.

#include "compiler/devicelib/ordering.hpp"
#include "compiler/devicelib/waves.hpp"

using namespace rukh::ordering;
using namespace rukh::waves;

namespace {

template <class T>
[[gnu::always_inline]] T value_in(T value, u32 lane) {
  u32 words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  for (u32& word : words) word = read(word, lane);
  __builtin_memcpy(&value, words, sizeof(T));
  return value;
}

template <class T>
constexpr bool kIsReal = T(0.5) != T(0);

template <class T>
constexpr T largest() {
  if constexpr (kIsReal<T>) {
    return T(__builtin_inf());
  } else {
    return T(~0UL >> (64 - 8 * sizeof(T) + (T(-1) < 0)));
  }
}

template <class T>
constexpr T smallest() {
  return -largest<T>() - 1;  // which wraps to zero if T has no sign
}

// An operation has an `identity`, and can `combine` two values.
#define RUKH_OPERATION(Name, start, result)       \
  template <class T>                              \
  struct Name {                                   \
    static constexpr T identity = start;          \
    static T combine(T a, T b) { return result; } \
  }
RUKH_OPERATION(Sum, T(-0.0), a + b);
RUKH_OPERATION(Difference, 0, a - b);
RUKH_OPERATION(Least, largest<T>(), __builtin_elementwise_min(a, b));
RUKH_OPERATION(Greatest, smallest<T>(), __builtin_elementwise_max(a, b));
RUKH_OPERATION(And, ~T(0), a& b);
RUKH_OPERATION(Or, 0, a | b);
RUKH_OPERATION(Xor, 0, a ^ b);

/// Combines the active lanes below `end`, one after another.
template <template <class> class Operation, class T>
T in_order(T value, u32 end = 64, T total = Operation<T>::identity) {
  const u64 active = __rukh_ballot(true);
#pragma nounroll
  for (u32 lane = 0; lane < __rukh_wave_size(); ++lane) {
    const T next = Operation<T>::combine(total, value_in(value, lane));
    total = (active >> lane & 1) != 0 && lane < end ? next : total;
  }
  return total;
}

bool is_whole_wave() { return __rukh_ballot(true) == ~0UL >> (64 - __rukh_wave_size()); }

/// A whole wave combines neighbours, then their pairs, and so on.
template <template <class> class Operation, class T>
T reduce(T value) {
  if (!is_whole_wave()) return in_order<Operation>(value);
#pragma unroll
  for (u32 distance = 1; distance < 64; distance *= 2) {
    if (distance < __rukh_wave_size()) value = Operation<T>::combine(value, value_in(value, __rukh_lane() ^ distance));
  }
  return value_in(value, 0);
}

/// A whole wave scans each row of 16 by doubling distances, and then passes on the totals of rows and of halves.
template <template <class> class Operation, class T>
T scan(T value, bool inclusive) {
  constexpr T kNothing = Operation<T>::identity == 0 ? 0 : Operation<T>::identity;  // not -0
  const u32 lane = __rukh_lane();
  if (!is_whole_wave()) return in_order<Operation>(value, lane + inclusive, kNothing);
#pragma unroll
  for (u32 distance = 1; distance < 64; distance *= 2) {
    if (distance >= __rukh_wave_size()) break;
    const T next =
        Operation<T>::combine(value, value_in(value, distance < 16 ? lane - distance : (lane & -distance) - 1));
    value = (distance < 16 ? lane % 16 >= distance : (lane & distance) != 0) ? next : value;
  }
  const T before = value_in(value, lane - 1);
  return inclusive ? value : lane == 0 ? kNothing : before;
}

[[clang::loader_uninitialized]] __attribute__((address_space(3))) u32 block_total;

template <class Update>
u32 reduce_block(u32 identity, Update update) {
  synchronise_block();  // the previous total has been read
  block_total = identity;
  synchronise_block();
  update();
  synchronise_block();
  return block_total;
}

}  // namespace

// The second operand only tells AMD's compiler how to go about it.
#define RUKH_REDUCE(name, T, suffix, ...) \
  RUKH_INTRINSIC("amdgcn.wave.reduce." #name "." #suffix, T, reduce_##name, (T value, u32)) { return __VA_ARGS__; }
#define RUKH_REDUCE_INTEGERS(Signed, Unsigned, suffix)         \
  RUKH_REDUCE(add, Unsigned, suffix, reduce<Sum>(value))       \
  RUKH_REDUCE(sub, Unsigned, suffix, -reduce<Sum>(value))      \
  RUKH_REDUCE(min, Signed, suffix, reduce<Least>(value))       \
  RUKH_REDUCE(max, Signed, suffix, reduce<Greatest>(value))    \
  RUKH_REDUCE(umin, Unsigned, suffix, reduce<Least>(value))    \
  RUKH_REDUCE(umax, Unsigned, suffix, reduce<Greatest>(value)) \
  RUKH_REDUCE(and, Unsigned, suffix, reduce<And>(value))       \
  RUKH_REDUCE(or, Unsigned, suffix, reduce<Or>(value))         \
  RUKH_REDUCE(xor, Unsigned, suffix, reduce<Xor>(value))
RUKH_REDUCE_INTEGERS(int, u32, i32)
RUKH_REDUCE_INTEGERS(long, u64, i64)
RUKH_REDUCE(fadd, float, f32, in_order<Sum>(value))
RUKH_REDUCE(fsub, float, f32, in_order<Difference>(value))
RUKH_REDUCE(fmin, float, f32, reduce<Least>(value))
RUKH_REDUCE(fmax, float, f32, reduce<Greatest>(value))

#define RUKH_OCKL(name, Operation, T)                                            \
  extern "C" T __ockl_wfred_##name(T value) { return reduce<Operation>(value); } \
  extern "C" T __ockl_wfscan_##name(T value, bool inclusive) { return scan<Operation>(value, inclusive); }
#define RUKH_OCKL_NUMBERS(suffix, T, Wrapping) \
  RUKH_OCKL(add_##suffix, Sum, Wrapping)       \
  RUKH_OCKL(min_##suffix, Least, T)            \
  RUKH_OCKL(max_##suffix, Greatest, T)
#define RUKH_OCKL_INTEGERS(suffix, T, Unsigned) \
  RUKH_OCKL_NUMBERS(suffix, T, Unsigned)        \
  RUKH_OCKL(and_##suffix, And, Unsigned)        \
  RUKH_OCKL(or_##suffix, Or, Unsigned)          \
  RUKH_OCKL(xor_##suffix, Xor, Unsigned)
RUKH_OCKL_NUMBERS(f16, _Float16, _Float16)
RUKH_OCKL_NUMBERS(f32, float, float)
RUKH_OCKL_NUMBERS(f64, double, double)
RUKH_OCKL_INTEGERS(i32, int, u32)
RUKH_OCKL_INTEGERS(u32, u32, u32)
RUKH_OCKL_INTEGERS(i64, long, u64)
RUKH_OCKL_INTEGERS(u64, u64, u64)

#define RUKH_OCKL_BLOCK(name, identity)                                                           \
  extern "C" u32 __ockl_wgred_##name##_i32(u32 value) {                                           \
    return reduce_block(identity, [&] {                                                           \
      __scoped_atomic_fetch_##name(&block_total, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP); \
    });                                                                                           \
  }
RUKH_OCKL_BLOCK(add, 0)
RUKH_OCKL_BLOCK(and, ~0U)
RUKH_OCKL_BLOCK(or, 0)
