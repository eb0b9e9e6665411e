// The names that generated kernels use. Every operation here is defined for all its arguments. It includes no standard
// C++ header, and the tester leaves out Clang's wrapper too, since they would cost more than a batch's kernels.
#pragma once

#include <hip/amd_detail/atomics.h>
#include <hip/amd_detail/barriers.h>
#include <hip/amd_detail/wave.h>
#include <hip/hip_runtime_api.h>

#include "batch.hpp"

using namespace rukh::differential;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using i8 = signed char;

extern "C" __device__ float __ocml_sin_f32(float), __ocml_cos_f32(float), __ocml_tanh_f32(float);

// The variables of every generated function. s and j are the same in all threads of a block.
#define VARIABLES                                                                                       \
  u32 u0 = 0, u1 = 1, u2 = 2, u3 = 3, s0 = p0, s1 = p1, i0 = 0, i1 = 0, i2 = 0, j0 = 0, j1 = 0, j2 = 0; \
  u64 w0 = 0;                                                                                           \
  float f0 = 1, f1 = 2;                                                                                 \
  double d0 = 3;                                                                                        \
  u32 own[8] = {}, lent[4] = {}

struct alignas(16) Quad {
  u32 a, b, c, d;
};
struct Triple {
  u32 a, b, c;
};

#define OUT(region) (output->words + (region) * kMostThreads)

#define HELPER static __device__ inline

HELPER u32 mix(u32 x) {
  x *= 0x2c1b3c6d;
  return x ^ x >> 15;
}
HELPER u32 quotient(u32 a, u32 b) { return b ? a / b : a; }
HELPER u32 signed_remainder(int a, int b) { return b == 0 || b == -1 ? a : a % b; }
HELPER u64 wide_quotient(u64 a, u64 b) { return b ? a / b : a; }
HELPER u64 wide_remainder(long a, long b) { return b == 0 || b == -1 ? a : a % b ^ a / b; }
HELPER u32 load_below(const u32* in, u32 index, u32 limit) { return index < limit ? in[index] : index; }
/// Any short is an index into this.
HELPER const u32* centre(const u32* in) { return in + kInputWords / 2; }
HELPER int clamp(int x, int least, int most) { return x < least ? least : x > most ? most : x; }
HELPER u32 previous(u32 i) { return i > 0 ? i - 1 : 0; }
HELPER float lesser(float a, float b) { return a < b ? a : b; }
template <class T>
HELPER u32 saturated(T x) {
  return int(x);
}
HELPER float from_bits(u32 x) { return __builtin_bit_cast(float, x); }
HELPER u32 bits(float x) { return x != x ? ~0u : __builtin_bit_cast(u32, x); }
HELPER u64 bits(double x) { return x != x ? ~0ull : __builtin_bit_cast(u64, x); }
HELPER u32 fold(u64 x) { return u32(x) ^ u32(x >> 32) * 3; }

template <class Record>
HELPER u32 sum_of(const Record& record) {
  return record.a + 3 * record.c;
}

/// Each half of a word is changed by itself, as with a half2.
HELPER u32 add_to_halves(u32 word, u16 addend) {
  const u16 low = u16(word) * 3 + addend, high = u16(word >> 16) * 3 + addend;
  return u32(high) << 16 | low;
}

// These work on the run of kLength items that has the number `run`.
template <int kLength, class T>
HELPER u32 sum_of_run(const T* items, int run) {
  u32 sum = 0;
  for (int k = 0; k < kLength; ++k) sum = sum * 3 + items[run * kLength + k];
  return sum;
}
template <int kLength, class T, class Index>
HELPER void store_run(T* items, Index run, u32 first, u32 step) {
  for (int k = kLength - 1; k >= 0; --k) items[run * kLength + k] = first + k * step;
}
template <int kLength, class T, class Index>
HELPER void scale_run(T* to, const T* from, Index run, T factor) {
  T items[kLength];
  for (int k = 0; k < kLength; ++k) items[k] = from[run * kLength + k] * factor + k;
  for (int k = 0; k < kLength; ++k) to[run * kLength + k] = items[k];
}

// What a shuffle reads from an inactive lane is unspecified, so these drop it.
template <class T>
HELPER T if_active(T value, u32 lane) {
  return __activemask() >> lane & 1 ? value : T(7);
}
template <class T>
HELPER T shuffle(T value, u32 lane) {
  return if_active(__shfl(value, lane), lane % warpSize);
}
HELPER u32 shuffle_xor(u32 value, int mask) { return if_active(__shfl_xor(value, mask), __lane_id() ^ mask); }
HELPER u32 shuffle_up(u32 value, u32 delta, int width) {
  return if_active(__shfl_up(value, delta, width), __hip::lane_up(delta, width));
}
HELPER u32 shuffle_down(u32 value, u32 delta, int width) {
  return if_active(__shfl_down(value, delta, width), __hip::lane_down(delta, width));
}
HELPER u32 rank(u64 mask) { return __mbcnt_hi(mask >> 32, __mbcnt_lo(mask, 0)); }

HELPER __noinline__ u32 exchange(u32* board, u32 mine, u32 value, u32 theirs) {
  board[mine] = value;
  __syncthreads();
  value = board[theirs];
  __syncthreads();
  return value;
}

// What follows is for lock-step kernels.

using any_u16 [[gnu::may_alias]] = u16;
using any_u64 [[gnu::may_alias]] = u64;

// AMD's compiler gives an address in shared memory 32 bits only when it optimises.
#ifdef __OPTIMIZE__
using Wrapping = u32;
#else
using Wrapping = int;
#endif

// Part of the condition of every wait. Nothing can stop a kernel on a GPU, so there it gives up after TRIES rounds.
#ifdef TRIES
#define PATIENT (++tries < TRIES)
#else
#define PATIENT true
#endif

alignas(8) static __device__ u32 tables[4][kMostThreads];

template <class T>
HELPER T* hidden(T* volatile pointer) {
  return pointer;
}
HELPER u32 least(u32 a, u32 b) { return a < b ? a : b; }
HELPER u32* either(u32 which, u32* one, u32* other) { return which ? one : other; }
HELPER u64 widened(u32 x) { return u64(~x) << 32 | x; }
HELPER __noinline__ u32 peek(const volatile u32* flag) { return *flag; }
HELPER __noinline__ void peek_into(u32* seen, u32* flag) { *seen = __atomic_load_n(flag, __ATOMIC_RELAXED); }
HELPER __noinline__ void await(const volatile u32* flag, u32 goal) {
  [[maybe_unused]] u32 tries = 0;
  while (*flag != goal && PATIENT) {
  }
}
