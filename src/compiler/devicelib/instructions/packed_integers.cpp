// Integers that are packed into a word: conversions to them, sums of their differences, and patterns of bits.

#include "compiler/devicelib/words.hpp"

using namespace rukh::words;

namespace {

/// x times `most`, to the nearest integer. NaN gives zero.
int normalised(float x, float least, float most) {
  constexpr float kRounder = 0x1.8p23F;
  const float rounded = __builtin_fmaf(__builtin_isnan(x) ? 0 : bounded(x, least, 1.0F), most, kRounder);
  return __builtin_bit_cast(int, rounded) - __builtin_bit_cast(int, kRounder);
}

u32 pack(u32 bits, u32 low, u32 high) { return (low & low_bits(bits)) | (high & low_bits(bits)) << bits; }

/// With `masked`, a field of the reference that is zero does not count.
u32 differences(u32 bits, u32 word, u32 reference, bool masked) {
  u32 sum = 0;
  for (u32 i = 0; i < 32 / bits; ++i) {
    const int a = static_cast<int>(field(word, bits, i)), b = static_cast<int>(field(reference, bits, i));
    sum += masked && b == 0 ? 0 : __builtin_abs(a - b);
  }
  return sum;
}

/// Adds the differences of a window of four bytes, at each of four places.
template <class T>
Vector<T, 4> sliding_differences(u64 bytes, u32 reference, Vector<T, 4> sums, bool masked) {
  for (int i = 0; i < 4; ++i) sums[i] += differences(8, bytes >> 8 * i, reference, masked);
  return sums;
}

int signed_24(int n) { return static_cast<int>(static_cast<u32>(n) << 8) >> 8; }
u32 unsigned_24(u32 n) { return n & 0xffffff; }

/// The lowest bit of each group of four says whether any is set.
u64 any_in_quads(u64 mask) { return (mask | mask >> 1 | mask >> 2 | mask >> 3) & 0x1111111111111111; }

using Shorts = Vector<unsigned short, 4>;

}  // namespace

RUKH_INTRINSIC("amdgcn.cvt.pknorm.i16", u32, pack_signed_norms, (float low, float high)) {
  return pack(16, normalised(low, -1, 32767), normalised(high, -1, 32767));
}
RUKH_INTRINSIC("amdgcn.cvt.pknorm.u16", u32, pack_unsigned_norms, (float low, float high)) {
  return pack(16, normalised(low, 0, 65535), normalised(high, 0, 65535));
}
RUKH_INTRINSIC("amdgcn.cvt.pk.i16", u32, pack_signed, (int low, int high)) {
  return pack(16, bounded(low, -32768, 32767), bounded(high, -32768, 32767));
}
RUKH_INTRINSIC("amdgcn.cvt.pk.u16", u32, pack_unsigned, (u32 low, u32 high)) {
  return pack(16, bounded(low, 0U, 65535U), bounded(high, 0U, 65535U));
}
RUKH_INTRINSIC("amdgcn.cvt.pk.u8.f32", u32, pack_byte, (float x, u32 byte, u32 old)) {
  return with_field(old, 8, byte, static_cast<int>(__builtin_roundevenf(x > 0 ? __builtin_fminf(x, 255) : 0)));
}
RUKH_INTRINSIC("amdgcn.cvt.off.f32.i4", float, sixteenths, (u32 word)) {
  return static_cast<float>(static_cast<int>(word << 28) >> 28) / 16;
}
RUKH_INTRINSIC("amdgcn.ashr.pk.i8.i32", u32, shift_to_signed, (int low, int high, u32 shift)) {
  return pack(8, bounded(low >> (shift & 31), -128, 127), bounded(high >> (shift & 31), -128, 127));
}
RUKH_INTRINSIC("amdgcn.ashr.pk.u8.i32", u32, shift_to_unsigned, (int low, int high, u32 shift)) {
  return pack(8, bounded(low >> (shift & 31), 0, 255), bounded(high >> (shift & 31), 0, 255));
}

/// The mean of each pair of bytes, which is rounded up if the third is odd.
RUKH_INTRINSIC("amdgcn.lerp", u32, lerp, (u32 a, u32 b, u32 up)) {
  return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & up & 0x01010101);
}

RUKH_INTRINSIC("amdgcn.sad.u8", u32, sad_u8, (u32 a, u32 b, u32 sum)) { return sum + differences(8, a, b, false); }
RUKH_INTRINSIC("amdgcn.sad.hi.u8", u32, sad_hi_u8, (u32 a, u32 b, u32 sum)) {
  return sum + (differences(8, a, b, false) << 16);
}
RUKH_INTRINSIC("amdgcn.sad.u16", u32, sad_u16, (u32 a, u32 b, u32 sum)) { return sum + differences(16, a, b, false); }
RUKH_INTRINSIC("amdgcn.msad.u8", u32, msad_u8, (u32 a, u32 b, u32 sum)) { return sum + differences(8, a, b, true); }
RUKH_INTRINSIC("amdgcn.qsad.pk.u16.u8", Shorts, qsad, (u64 bytes, u32 reference, Shorts sums)) {
  return sliding_differences<unsigned short>(bytes, reference, sums, false);
}
RUKH_INTRINSIC("amdgcn.mqsad.pk.u16.u8", Shorts, mqsad, (u64 bytes, u32 reference, Shorts sums)) {
  return sliding_differences<unsigned short>(bytes, reference, sums, true);
}
RUKH_INTRINSIC("amdgcn.mqsad.u32.u8", Words<4>, mqsad, (u64 bytes, u32 reference, Words<4> sums)) {
  return sliding_differences<u32>(bytes, reference, sums, true);
}

RUKH_INTRINSIC("amdgcn.mul.i24", long, mul_i24, (int a, int b)) { return long{signed_24(a)} * signed_24(b); }
RUKH_INTRINSIC("amdgcn.mul.u24", u64, mul_u24, (u32 a, u32 b)) { return u64{unsigned_24(a)} * unsigned_24(b); }
RUKH_INTRINSIC("amdgcn.mulhi.i24", u32, mulhi_i24, (int a, int b)) { return mul_i24(a, b) >> 32; }
RUKH_INTRINSIC("amdgcn.mulhi.u24", u32, mulhi_u24, (u32 a, u32 b)) { return mul_u24(a, b) >> 32; }

/// How many bits, from the top, are like the sign, or -1 if all are.
RUKH_INTRINSIC("amdgcn.sffbh.i32", int, sffbh, (int n)) { return __builtin_clzg(static_cast<u32>(n ^ n >> 31), -1); }

/// Bit 4a + 2b + c of the table is the result for the bits a, b and c.
RUKH_INTRINSIC("amdgcn.bitop3", u32, bitop3, (u32 a, u32 b, u32 c, u32 table)) {
  const auto choose = [](u32 by, u32 zero, u32 one) { return (zero & ~by) | (one & by); };
  const auto by_c = [&](u32 first) { return choose(c, -(table >> first & 1), -(table >> (first + 1) & 1)); };
  return choose(a, choose(b, by_c(0), by_c(2)), choose(b, by_c(4), by_c(6)));
}

RUKH_INTRINSIC("amdgcn.s.wqm", u64, whole_quads, (u64 mask)) { return any_in_quads(mask) * 15; }
RUKH_INTRINSIC("amdgcn.s.quadmask", u64, quad_mask, (u64 mask)) {
  u64 quads = 0;
  for (int i = 0; i < 16; ++i) quads |= any_in_quads(mask) >> 3 * i & u64{1} << i;
  return quads;
}
RUKH_INTRINSIC("amdgcn.s.bitreplicate", u64, double_bits, (u32 word)) {
  u64 doubled = 0;
  for (int i = 0; i < 32; ++i) doubled |= (word >> i & u64{1}) * 3 << 2 * i;
  return doubled;
}
