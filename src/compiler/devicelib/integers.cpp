// AMD's builtins for bit fields, bytes and dot products.

#include "compiler/devicelib/primitives.hpp"

using Half2 [[clang::ext_vector_type(2)]] = _Float16;
using Short2 [[clang::ext_vector_type(2)]] = short;
using Ushort2 [[clang::ext_vector_type(2)]] = unsigned short;

namespace {

u64 join(u32 high, u32 low) { return u64{high} << 32 | low; }

/// Element `i` of a word of `bits`-wide elements, signed or not as T is.
template <class T>
long element(T word, int bits, int i) {
  return static_cast<T>(static_cast<u32>(word) << (32 - bits * (i + 1))) >> (32 - bits);
}

template <class Sum, class A, class B>
Sum dot(int bits, A a, B b, Sum start, bool saturate) {
  long sum = start;
  for (int i = 0; i < 32 / bits; ++i) sum += element(a, bits, i) * element(b, bits, i);
  constexpr long kLeast = __is_signed(Sum) ? -(1L << 31) : 0;
  constexpr long kMost = kLeast + (1L << 32) - 1;
  return static_cast<Sum>(!saturate ? sum : sum < kLeast ? kLeast : sum > kMost ? kMost : sum);
}

int mixed_dot(int bits, bool a_signed, u32 a, bool b_signed, u32 b, int start, bool saturate) {
  const auto with = [&](auto first) {
    return b_signed ? dot(bits, first, static_cast<int>(b), start, saturate) : dot(bits, first, b, start, saturate);
  };
  return a_signed ? with(static_cast<int>(a)) : with(a);
}

float half_dot(Half2 a, Half2 b, float start, bool clamp) {
  const float sum = __builtin_fmaf(a.y, b.y, __builtin_fmaf(a.x, b.x, start));
  return clamp ? __builtin_fminf(__builtin_fmaxf(sum, 0), 1) : sum;
}

u32 select_byte(u64 bytes, u32 selector) {
  if (selector < 8) return bytes >> 8 * selector & 0xff;
  if (selector < 12) return (bytes >> (16 * (selector - 8) + 15) & 1) * 0xff;  // the sign of a 16-bit half
  return selector == 12 ? 0 : 0xff;
}

}  // namespace

RUKH_INTRINSIC("amdgcn.ubfe.i32", u32, ubfe, (u32 word, u32 offset, u32 width)) {
  return word >> (offset & 31) & ((1U << (width & 31)) - 1);
}
RUKH_INTRINSIC("amdgcn.sbfe.i32", int, sbfe, (int word, u32 offset, u32 width)) {
  const u32 unused = -width & 31;
  return unused == 0 ? 0 : static_cast<int>(static_cast<u32>(word >> (offset & 31)) << unused) >> unused;
}
RUKH_INTRINSIC("amdgcn.alignbyte", u32, alignbyte, (u32 high, u32 low, u32 bytes)) {
  return join(high, low) >> 8 * (bytes & 3);
}
RUKH_INTRINSIC("amdgcn.perm", u32, perm, (u32 high, u32 low, u32 selectors)) {
  u32 result = 0;
  for (int shift = 0; shift < 32; shift += 8)
    result |= select_byte(join(high, low), selectors >> shift & 0xff) << shift;
  return result;
}

RUKH_INTRINSIC("amdgcn.sdot2", int, sdot2, (Short2 a, Short2 b, int start, bool saturate)) {
  return dot(16, __builtin_bit_cast(int, a), __builtin_bit_cast(int, b), start, saturate);
}
RUKH_INTRINSIC("amdgcn.udot2", u32, udot2, (Ushort2 a, Ushort2 b, u32 start, bool saturate)) {
  return dot(16, __builtin_bit_cast(u32, a), __builtin_bit_cast(u32, b), start, saturate);
}
RUKH_INTRINSIC("amdgcn.sdot4", int, sdot4, (int a, int b, int start, bool clamp)) { return dot(8, a, b, start, clamp); }
RUKH_INTRINSIC("amdgcn.udot4", u32, udot4, (u32 a, u32 b, u32 start, bool clamp)) { return dot(8, a, b, start, clamp); }
RUKH_INTRINSIC("amdgcn.sdot8", int, sdot8, (int a, int b, int start, bool clamp)) { return dot(4, a, b, start, clamp); }
RUKH_INTRINSIC("amdgcn.udot8", u32, udot8, (u32 a, u32 b, u32 start, bool clamp)) { return dot(4, a, b, start, clamp); }
RUKH_INTRINSIC("amdgcn.sudot4", int, sudot4, (bool a_signed, u32 a, bool b_signed, u32 b, int start, bool clamp)) {
  return mixed_dot(8, a_signed, a, b_signed, b, start, clamp);
}
RUKH_INTRINSIC("amdgcn.sudot8", int, sudot8, (bool a_signed, u32 a, bool b_signed, u32 b, int start, bool clamp)) {
  return mixed_dot(4, a_signed, a, b_signed, b, start, clamp);
}
RUKH_INTRINSIC("amdgcn.fdot2", float, fdot2, (Half2 a, Half2 b, float start, bool clamp)) {
  return half_dot(a, b, start, clamp);
}
extern "C" float __ockl_fdot2(Half2 a, Half2 b, float start, bool clamp) { return half_dot(a, b, start, clamp); }
