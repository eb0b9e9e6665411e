// AMD's builtins for bit fields, bytes and dot products.

#include "compiler/devicelib/words.hpp"

using namespace rukh::words;

namespace {

u64 join(u32 high, u32 low) { return u64{high} << 32 | low; }

/// Element `i` of a word of `bits`-wide elements.
int element(bool is_signed, u32 word, int bits, int i) {
  return is_signed ? static_cast<int>(word << (32 - bits * (i + 1))) >> (32 - bits)
                   : static_cast<int>(field(word, bits, i));
}

u32 add_products(bool a_signed, u32 a, bool b_signed, u32 b, u32 sum) {
  for (int i = 0; i < 4; ++i) sum += element(a_signed, a, 8, i) * element(b_signed, b, 8, i);
  return sum;
}

}  // namespace

// Both devices have instructions for these; see cpu/x86_bytes.cpp.

// Each adds the products of four bytes to a sum, which wraps round. In the mixed form, those of `a` have the sign.
RUKH_REPLACEABLE u32 __rukh_dot_signed(u32 a, u32 b, u32 sum) { return add_products(true, a, true, b, sum); }
RUKH_REPLACEABLE u32 __rukh_dot_mixed(u32 a, u32 b, u32 sum) { return add_products(true, a, false, b, sum); }
RUKH_REPLACEABLE u32 __rukh_dot_unsigned(u32 a, u32 b, u32 sum) { return add_products(false, a, false, b, sum); }

/// Each byte of `selectors` is below 8, and chooses a byte.
RUKH_REPLACEABLE u32 __rukh_pick_bytes(u32 high, u32 low, u32 selectors) {
  u32 result = 0;
  for (int i = 0; i < 4; ++i)
    result |= field((selectors >> 8 * i & 4) != 0 ? high : low, 8, selectors >> 8 * i) << 8 * i;
  return result;
}

namespace {

u32 dot_bytes(bool a_signed, u32 a, bool b_signed, u32 b, u32 sum) {
  if (a_signed == b_signed) return a_signed ? __rukh_dot_signed(a, b, sum) : __rukh_dot_unsigned(a, b, sum);
  return __rukh_dot_mixed(a_signed ? a : b, a_signed ? b : a, sum);
}

template <class Sum>
Sum add(Sum start, long products, bool saturate) {
  constexpr long kLeast = __is_signed(Sum) ? -(1L << 31) : 0;
  return static_cast<Sum>(saturate ? bounded(start + products, kLeast, kLeast + (1L << 32) - 1) : start + products);
}

template <class Sum>
Sum dot2(u32 a, u32 b, Sum start, bool saturate) {
  const auto product = [&](int i) {
    return long{element(__is_signed(Sum), a, 16, i)} * element(__is_signed(Sum), b, 16, i);
  };
  return add(start, product(0) + product(1), saturate);
}

template <class Sum>
Sum dot4(bool a_signed, u32 a, bool b_signed, u32 b, Sum start, bool saturate) {
  const auto sum = static_cast<Sum>(dot_bytes(a_signed, a, b_signed, b, saturate ? 0 : start));
  return saturate ? __builtin_elementwise_add_sat(start, sum) : sum;
}

/// Each half of a byte is taken as the upper one, and so as 16 times its value.
template <class Sum>
Sum dot8(bool a_signed, u32 a, bool b_signed, u32 b, Sum start, bool saturate) {
  constexpr u32 kUpper = 0xf0f0f0f0;
  const u32 lower = dot_bytes(a_signed, a << 4 & kUpper, b_signed, b << 4 & kUpper, 0);
  const Sum sum = static_cast<Sum>(dot_bytes(a_signed, a & kUpper, b_signed, b & kUpper, lower)) >> 8;
  return saturate ? __builtin_elementwise_add_sat(start, sum) : static_cast<Sum>(static_cast<u32>(start) + sum);
}

float half_dot(Pair<_Float16> a, Pair<_Float16> b, float start, bool clamp) {
  const float sum = __builtin_fmaf(a.y, b.y, __builtin_fmaf(a.x, b.x, start));
  return clamp ? __builtin_fminf(__builtin_fmaxf(sum, 0), 1) : sum;
}

/// What a selector from 8 on gives: the sign of a 16-bit half in all bits, zeros, or ones.
u32 special_byte(u32 high, u32 low, u32 selector) {
  const u32 sign = ((selector & 2) != 0 ? high : low) >> (16 * (selector & 1) + 15) & 1;
  return (selector < 12 ? sign : selector != 12) * 0xff;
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
  u32 result = __rukh_pick_bytes(high, low, selectors & 0x07070707);
  if ((selectors & 0xf8f8f8f8) == 0) [[likely]]
    return result;
  for (u32 i = 0; i < 4; ++i) {
    const u32 selector = field(selectors, 8, i);
    if (selector >= 8) result = with_field(result, 8, i, special_byte(high, low, selector));
  }
  return result;
}

RUKH_INTRINSIC("amdgcn.sdot2", int, sdot2, (u32 a, u32 b, int start, bool clamp)) { return dot2(a, b, start, clamp); }
RUKH_INTRINSIC("amdgcn.udot2", u32, udot2, (u32 a, u32 b, u32 start, bool clamp)) { return dot2(a, b, start, clamp); }

#define RUKH_DOTS(dot)                                                                  \
  RUKH_INTRINSIC("amdgcn.s" #dot, int, s##dot, (u32 a, u32 b, int start, bool clamp)) { \
    return dot(true, a, true, b, start, clamp);                                         \
  }                                                                                     \
  RUKH_INTRINSIC("amdgcn.u" #dot, u32, u##dot, (u32 a, u32 b, u32 start, bool clamp)) { \
    return dot(false, a, false, b, start, clamp);                                       \
  }                                                                                     \
  RUKH_INTRINSIC("amdgcn.su" #dot, int, su##dot,                                        \
                 (bool a_signed, u32 a, bool b_signed, u32 b, int start, bool clamp)) { \
    return dot(a_signed, a, b_signed, b, start, clamp);                                 \
  }
RUKH_DOTS(dot4)
RUKH_DOTS(dot8)

RUKH_INTRINSIC("amdgcn.fdot2", float, fdot2, (Pair<_Float16> a, Pair<_Float16> b, float start, bool clamp)) {
  return half_dot(a, b, start, clamp);
}
extern "C" float __ockl_fdot2(Pair<_Float16> a, Pair<_Float16> b, float start, bool clamp) {
  return half_dot(a, b, start, clamp);
}
