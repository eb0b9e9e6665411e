// The meanings of the instructions that compute within one lane, scalar and vector alike. formulas.hpp has the
// notation.

#include "compiler/gcn/formulas.hpp"

namespace rukh::compiler::gcn {
namespace {

using T = Term;

T same(T a) { return a; }
T fused(T a, T b, T c) { return evaluate(Intrinsic::fma, {a, b, c}); }
/// The older multiply-add rounds twice, and has no subnormals.
T unfused(T a, T b, T c) { return flushed(flushed(flushed(a) * flushed(b)) + flushed(c)); }
/// In DirectX 9, zero times anything is zero.
T product_dx9(T a, T b) { return evaluate("fmul.legacy", {a, b}); }
T fused_dx9(T a, T b, T c) { return evaluate("fma.legacy", {a, b, c}); }
T unfused_dx9(T a, T b, T c) { return choose((flushed(a) == 0) | (flushed(b) == 0), flushed(c) + 0, unfused(a, b, c)); }
T minimum(T a, T b) { return choose(unordered(a, b), a + b, least(a, b)); }
T maximum(T a, T b) { return choose(unordered(a, b), a + b, most(a, b)); }
T ones(T a) { return evaluate(Intrinsic::ctpop, a); }
T bit_at(T model, T place) { return ((model & 0) + 1) << place; }
T narrowed(T a, unsigned bits, bool is_signed = false) { return a.to(a.operation->builder.getIntNTy(bits), is_signed); }
T low_half(T a) { return narrowed(a, 16); }
T high_half(T a) { return narrowed(a >> 16, 16); }
T to_half(T a) { return a.to(a.operation->builder.getHalfTy()); }
T to_float(T a) { return a.to(a.operation->builder.getFloatTy()); }
T to_bfloat16(T a) { return a.to(a.operation->builder.getBFloatTy()); }
T to_byte(T a) { return narrowed(least(most(narrowed(a, 16, true), 0), 255), 8); }
T as(T a, Type* type) { return a.like(a.operation->wave.reinterpret(a.value, type)); }
T round_half_up(T a) { return evaluate(Intrinsic::floor, a + a.like(ConstantFP::get(a.type(), 0.5))); }

T normalised(T a, T b) {
  Operation& o = *a.operation;
  Type* type = FixedVectorType::get(o.builder.getInt16Ty(), 2);
  return {o, o.call(o.name.contains("i16") ? "cvt.pknorm.i16" : "cvt.pknorm.u16", type,
                    {to_float(a).value, to_float(b).value})};
}

T multiply_add_wide(T a, T b, T c) {
  const T product = a * b;
  const T sum = product + c;
  return sum.with_flag(c.is_signed ? (sum < 0) ^ (((sum ^ product) & (sum ^ c)) < 0) : sum < c);
}

/// The second source has the field's start in its low half, and its width in its high half.
T scalar_field(T a, T place) {
  const T width = place >> 16 & 127;
  const T unused = a.bits() - least(width, a.bits());
  return choose(width == 0, 0, a >> place << unused >> unused);
}

T classify(T a, T classes) {
  return {*a.operation, a.operation->call("class", a.operation->builder.getInt1Ty(), {a.value, classes.value})};
}
T exponent_of(T a) { return {*a.operation, a.operation->call("frexp.exp", a.operation->word, a.value), true}; }

T look_up_bits(T a, T b, T c) {
  const auto word = [](T bits) { return narrowed(bits, 32); };
  return evaluate("bitop3", {word(a), word(b), word(c), a.like(a.operation->number("bitop3"))});
}

/// The first source is the one of the other two that is to be scaled.
T scale_for_division(T chosen, T denominator, T numerator) {
  Operation& o = *chosen.operation;
  const auto scale = [&](bool first) {
    Type* type = StructType::get(chosen.type(), o.builder.getInt1Ty());
    return o.call("div.scale", type, {numerator.value, denominator.value, o.builder.getInt1(first)});
  };
  Value* both = o.builder.CreateSelect((chosen == numerator).value, scale(true), scale(false));
  return chosen.like(o.builder.CreateExtractValue(both, 0)).with_flag({o, o.builder.CreateExtractValue(both, 1)});
}

T fused_for_division(T a, T b, T c) {
  return evaluate("div.fmas", {a, b, c, a.like(a.operation->wave.read_bit(kVcc))});
}

}  // namespace

ArrayRef<Meaning> arithmetic_meanings() {
  static const Meaning kMeanings[] = {
      // Moves and choices
      {"[sv]_mov_b[0-9]+|v_accvgpr_.*_b32", formula(same)},
      {"s_movk_i32", formula(same, "k")},
      {"s_cmov_b..", formula([](T old, T a, T scc) { return choose(scc, a, old); }, "DSm")},
      {"s_cmovk_i32", formula([](T old, T a, T scc) { return choose(scc, a, old); }, "Dkm")},
      {"s_cselect_b..", formula([](T a, T b, T scc) { return choose(scc, a, b); }, "SSm")},
      {"v_cndmask_b..", formula([](T a, T b, T bit) { return choose(bit, b, a); }, "SSm")},

      // Sums and products
      {"(s|v|v_pk)_add(_nc|_co)?_[fiu]..", formula([](T a, T b) { return a + b; }, "SS", kCarries)},
      {"(s|v|v_pk)_sub(_nc|_co)?_[fiu]..", formula([](T a, T b) { return a - b; }, "SS", kCarries)},
      {"v_subrev(_nc|_co)?_[fiu]..", formula([](T a, T b) { return b - a; }, "SS", kCarries)},
      {"[sv]_add(c|c_co|_co_ci)_u32", formula([](T a, T b, T carry) { return a + b + carry; }, "SSm", kCarries)},
      {"[sv]_sub(b|b_co|_co_ci)_u32", formula([](T a, T b, T borrow) { return a - b - borrow; }, "SSm", kCarries)},
      {"v_sub(brev_co|rev_co_ci)_u32", formula([](T a, T b, T borrow) { return b - a - borrow; }, "SSm", kCarries)},
      {"s_addk(_co)?_i32", formula([](T a, T b) { return a + b; }, "Dk", kCarries)},
      {"v_add3_u32", formula([](T a, T b, T c) { return a + b + c; })},
      {"v_sad_u32", formula([](T a, T b, T c) { return most(a, b) - least(a, b) + c; }, "SSS", kExact)},
      {"s_abs_i32", formula([](T a) { return most(a, 0 - a); }, "S", kTestsZero)},
      {"s_absdiff_i32", formula([](T a, T b) { return most(a - b, b - a); }, "SS", kTestsZero)},
      {"(s|v|v_pk)_mul(_lo)?_[fiu]..", formula([](T a, T b) { return a * b; })},
      {"s_mulk_i32", formula([](T a, T b) { return a * b; }, "Dk")},
      {"v_mul_[iu]32_[iu]24", formula([](T a, T b) { return a * b; }, "SS", kExact)},
      {"[sv]_mul_hi_[iu]32(_[iu]24)?", formula([](T a, T b) { return a * b >> 32; }, "SS", kExact)},
      {"v(_pk)?_mad(_legacy)?_[iu](16|32_[iu]..)", formula([](T a, T b, T c) { return a * b + c; }, "SSR", kExact)},
      {"v_mad(_co)?_[iu]64_[iu]32", formula(multiply_add_wide, "SSR", kExact)},
      {"v_mul_(legacy|dx9_zero)_f32", formula(product_dx9)},
      {"v_fma_(legacy|dx9_zero)_f32", formula(fused_dx9)},
      {"v_fmac_(legacy|dx9_zero)_f32", formula(fused_dx9, "SSD")},
      {"(s|v|v_pk)_fma(ak|mk)?_f..|v_fma_legacy_f16", formula(fused)},
      {"(s|v|v_pk)_fmac_f..", formula(fused, "SSD")},
      {"v_fma_mix(lo|hi)?_f..", formula(fused, "SSS", kMixed)},
      {"v_mad(ak|mk)?_f..|v_mad_legacy_f16", formula(unfused)},
      {"v_mad_legacy_f32", formula(unfused_dx9)},
      {"v_mac_legacy_f32", formula(unfused_dx9, "SSD")},
      {"v_mac_f..", formula(unfused, "SSD")},
      {"v_mad_mix(lo|hi)?_f..", formula(unfused, "SSS", kMixed)},

      // Extremes
      {"s_min_[iu]32", formula([](T a, T b) { return least(a, b).with_flag(a < b); })},
      {"s_max_[iu]32", formula([](T a, T b) { return most(a, b).with_flag(a >= b); })},
      {"(s|v|v_pk)_min(_num)?_[fiu]..", formula(least)},
      {"(s|v|v_pk)_max(_num)?_[fiu]..", formula(most)},
      {"v_min3(_num)?_[fiu]..", formula([](T a, T b, T c) { return least(least(a, b), c); })},
      {"v_max3(_num)?_[fiu]..", formula([](T a, T b, T c) { return most(most(a, b), c); })},
      {"v_minmax(_num)?_[fiu]..", formula([](T a, T b, T c) { return most(least(a, b), c); })},
      {"v_maxmin(_num)?_[fiu]..", formula([](T a, T b, T c) { return least(most(a, b), c); })},
      {"v_med3_[iu]..", formula([](T a, T b, T c) { return most(least(a, b), least(most(a, b), c)); })},
      {"v_med3(_num)?_f..", formula([](T a, T b, T c) { return evaluate("fmed3", {a, b, c}); })},
      {"(s|v|v_pk)_minimum_f..", formula(minimum)},
      {"(s|v|v_pk)_maximum_f..", formula(maximum)},
      {"v(_pk)?_minimum3_f..", formula([](T a, T b, T c) { return minimum(minimum(a, b), c); })},
      {"v(_pk)?_maximum3_f..", formula([](T a, T b, T c) { return maximum(maximum(a, b), c); })},
      {"v_minimummaximum_f..", formula([](T a, T b, T c) { return maximum(minimum(a, b), c); })},
      {"v_maximumminimum_f..", formula([](T a, T b, T c) { return minimum(maximum(a, b), c); })},

      // Logic. The forms that end in exec take it as their second source, and write it.
      {"[sv]_not_b..", formula([](T a) { return ~a; }, "S", kTestsZero)},
      {"[sv]_and(_saveexec)?_b..", formula([](T a, T b) { return a & b; }, "SS", kTestsZero)},
      {"[sv]_or(_saveexec)?_b..", formula([](T a, T b) { return a | b; }, "SS", kTestsZero)},
      {"[sv]_xor(_saveexec)?_b..", formula([](T a, T b) { return a ^ b; }, "SS", kTestsZero)},
      {"s_nand(_saveexec)?_b..", formula([](T a, T b) { return ~(a & b); }, "SS", kTestsZero)},
      {"s_nor(_saveexec)?_b..", formula([](T a, T b) { return ~(a | b); }, "SS", kTestsZero)},
      {"[sv]_xnor(_saveexec)?_b..", formula([](T a, T b) { return ~(a ^ b); }, "SS", kTestsZero)},
      {"s_and(n2|_not1)(_saveexec|_wrexec)?_b..", formula([](T a, T b) { return a & ~b; }, "SS", kTestsZero)},
      {"s_and(n1|_not0)(_saveexec|_wrexec)_b..", formula([](T a, T b) { return ~a & b; }, "SS", kTestsZero)},
      {"s_or(n2|_not1)(_saveexec)?_b..", formula([](T a, T b) { return a | ~b; }, "SS", kTestsZero)},
      {"s_or(n1|_not0)_saveexec_b..", formula([](T a, T b) { return ~a | b; }, "SS", kTestsZero)},
      {"v_or3_b32", formula([](T a, T b, T c) { return a | b | c; })},
      {"v_xor3_b32", formula([](T a, T b, T c) { return a ^ b ^ c; })},
      {"v_and_or_b32", formula([](T a, T b, T c) { return (a & b) | c; })},
      {"v_xad_u32", formula([](T a, T b, T c) { return (a ^ b) + c; })},
      {"v_bfi_b32", formula([](T a, T b, T c) { return (a & b) | (~a & c); })},
      {"v_bitop3_b..", formula(look_up_bits)},

      // Shifts, fields and counts of bits
      {"s_lshl_b..", formula([](T a, T b) { return a << b; }, "Sn", kTestsZero)},
      {"s_[la]shr_[bi]..", formula([](T a, T b) { return a >> b; }, "Sn", kTestsZero)},
      {"v(_pk)?_lshlrev_b..", formula([](T a, T b) { return b << a; }, "nS")},
      {"v(_pk)?_[la]shrrev_[bi]..", formula([](T a, T b) { return b >> a; }, "nS")},
      {"s_lshl[1-4]_add_u32",
       formula([](T a, T b) { return (a << (a.operation->name[6] - '0')) + b; }, "SS", kCarries)},
      {"v_lshl_add_u32", formula([](T a, T b, T c) { return (a << b) + c; })},
      {"v_lshl_add_u64", formula([](T a, T b, T c) { return (a << (b & 7)) + c; }, "SnS")},
      {"v_add_lshl_u32", formula([](T a, T b, T c) { return (a + b) << c; })},
      {"v_lshl_or_b32", formula([](T a, T b, T c) { return a << b | c; })},
      {"v_alignbit_b32", formula([](T a, T b, T c) { return evaluate(Intrinsic::fshr, {a, b, c}); })},
      {"v_bfe_[iu]32", formula([](T a, T b, T c) { return evaluate(a.is_signed ? "sbfe" : "ubfe", {a, b, c}); })},
      {"s_bfe_[iu]..", formula(scalar_field, "Sw", kTestsZero)},
      {"[sv]_bfm_b32", formula([](T a, T b) { return ((1 << a) - 1) << b; })},
      {"s_bfm_b64", formula([](T a, T b) { return ((1 << a) - 1) << b; }, "ww", kExact)},
      {"s_bitset0_b..", formula([](T old, T a) { return old & ~bit_at(old, a); }, "Dw")},
      {"s_bitset1_b..", formula([](T old, T a) { return old | bit_at(old, a); }, "Dw")},
      {"(s_brev|v_bfrev)_b..", formula([](T a) { return evaluate(Intrinsic::bitreverse, a); })},
      {"v_bcnt_u32_b32", formula([](T a, T b) { return ones(a) + b; })},
      {"s_bcnt1_i32_b..", formula(ones, "S", kTestsZero)},
      {"s_bcnt0_i32_b..", formula([](T a) { return ones(~a); }, "S", kTestsZero)},
      {"v_ffbl_b32|(s_ff1|[sv]_ctz)_i32_b..", formula(trailing_zeros)},
      {"s_ff0_i32_b..", formula([](T a) { return trailing_zeros(~a); })},
      {"v_ffbh_u32|(s_flbit|[sv]_clz)_i32_[bu]..", formula(leading_zeros)},
      {"(v_ffbh|s_flbit|[sv]_cls)_i32(_i64)?", formula([](T a) { return leading_zeros(a ^ a >> (a.bits() - 1)); })},
      {"s_wqm_b..", formula([](T a) { return evaluate("s.wqm", a); }, "S", kTestsZero)},
      {"s_quadmask_b..", formula([](T a) { return evaluate("s.quadmask", a); }, "S", kTestsZero)},

      // Comparisons
      {"s_cmpk_eq_.32", formula([](T a, T b) { return a == b; }, "Sk")},
      {"s_cmpk_lg_.32", formula(differ, "Sk")},
      {"s_cmpk_lt_.32", formula([](T a, T b) { return a < b; }, "Sk")},
      {"s_cmpk_le_.32", formula([](T a, T b) { return a <= b; }, "Sk")},
      {"s_cmpk_gt_.32", formula([](T a, T b) { return a > b; }, "Sk")},
      {"s_cmpk_ge_.32", formula([](T a, T b) { return a >= b; }, "Sk")},
      {"[sv]_cmpx?_eq_...", formula([](T a, T b) { return a == b; })},
      {"[sv]_cmpx?_(lg|ne)_...", formula(differ)},
      {"[sv]_cmpx?_lt_...", formula([](T a, T b) { return a < b; })},
      {"[sv]_cmpx?_le_...", formula([](T a, T b) { return a <= b; })},
      {"[sv]_cmpx?_gt_...", formula([](T a, T b) { return a > b; })},
      {"[sv]_cmpx?_ge_...", formula([](T a, T b) { return a >= b; })},
      {"[sv]_cmpx?_neq_...", formula([](T a, T b) { return ~(a == b); })},
      {"[sv]_cmpx?_nlg_...", formula([](T a, T b) { return ~differ(a, b); })},
      {"[sv]_cmpx?_nlt_...", formula([](T a, T b) { return ~(a < b); })},
      {"[sv]_cmpx?_nle_...", formula([](T a, T b) { return ~(a <= b); })},
      {"[sv]_cmpx?_ngt_...", formula([](T a, T b) { return ~(a > b); })},
      {"[sv]_cmpx?_nge_...", formula([](T a, T b) { return ~(a >= b); })},
      {"[sv]_cmpx?_u_...", formula(unordered)},
      {"[sv]_cmpx?_o_...", formula([](T a, T b) { return ~unordered(a, b); })},
      {"v_cmpx?_f_...", formula([](T a, T b) { return (a == b) & 0; })},
      {"v_cmpx?_(t|tru)_...", formula([](T a, T b) { return (a == b) | 1; })},
      {"v_cmpx?_class_...", formula(classify, "Sw")},
      {"s_bitcmp0_b..", formula([](T a, T b) { return (a >> b & 1) == 0; }, "Sw")},
      {"s_bitcmp1_b..", formula([](T a, T b) { return (a >> b & 1) == 1; }, "Sw")},

      // Functions of floats
      {"[sv]_floor_f..", formula([](T a) { return evaluate(Intrinsic::floor, a); })},
      {"[sv]_ceil_f..", formula([](T a) { return evaluate(Intrinsic::ceil, a); })},
      {"[sv]_trunc_f..", formula([](T a) { return evaluate(Intrinsic::trunc, a); })},
      {"[sv]_rndne_f..", formula([](T a) { return evaluate(Intrinsic::rint, a); })},
      {"v_fract_f..", formula([](T a) { return evaluate("fract", a); })},
      {"v(_s)?_rcp(_iflag)?_f..", formula([](T a) { return evaluate("rcp", a); })},
      {"v(_s)?_rsq_f..", formula([](T a) { return evaluate("rsq", a); })},
      {"v(_s)?_sqrt_f..", formula([](T a) { return evaluate("sqrt", a); })},
      {"v(_s)?_exp(_legacy)?_f..", formula([](T a) { return evaluate("exp2", a); })},
      {"v(_s)?_log(_legacy)?_f..", formula([](T a) { return evaluate("log", a); })},
      {"v_sin_f..", formula([](T a) { return evaluate("sin", a); })},
      {"v_cos_f..", formula([](T a) { return evaluate("cos", a); })},
      {"v_frexp_mant_f..", formula([](T a) { return evaluate("frexp.mant", a); })},
      {"v_frexp_exp_i.._f..", formula(exponent_of)},
      {"v_ldexp_f..", formula([](T a, T n) { return evaluate(Intrinsic::ldexp, {a, narrowed(n, 32)}); }, "Sn")},
      {"v_trig_preop_f64", formula([](T a, T n) { return evaluate("trig.preop", {a, n}); }, "Sn")},
      {"v_div_scale_f..", formula(scale_for_division)},
      {"v_div_fmas_f..", formula(fused_for_division)},
      {"v_div_fixup(_legacy)?_f..", formula([](T a, T b, T c) { return evaluate("div.fixup", {a, b, c}); })},

      // Conversions, and pairs
      {"[sv]_cvt_[fiu][0-9]+_(bf|[fiu])[0-9]+|s_sext_i32_i.*", formula(same)},
      {"v_cvt_f32_ubyte[0-3]", formula([](T a) { return a >> 8 * (a.operation->name.back() - '0') & 255; }, "w")},
      {"s_cvt_hi_f32_f16", formula([](T a) { return as(a >> 16, a.operation->builder.getHalfTy()); }, "w")},
      {"v_cvt_(flr|floor)_i32_f32", formula([](T a) { return evaluate(Intrinsic::floor, a); })},
      {"v_cvt_(rpi|nearest)_i32_f32", formula(round_half_up)},
      {"v_cvt_pk_f16_f32", formula([](T a, T b) { return pair_of(to_half(a), to_half(b)); })},
      {"v_cvt_pk_bf16_f32", formula([](T a, T b) { return pair_of(to_bfloat16(a), to_bfloat16(b)); })},
      {"v_cvt_pk_i16_f32", formula([](T a, T b) { return pair_of(narrowed(a, 16, true), narrowed(b, 16, true)); })},
      {"v_cvt_pk_u16_f32", formula([](T a, T b) { return pair_of(narrowed(a, 16), narrowed(b, 16)); })},
      {"v_cvt_pk_?norm_[iu]16_f..", formula(normalised)},
      {"v_cvt_norm_[iu]16_f16", formula([](T a) { return as(normalised(a, a), a.operation->word); })},
      {"v_sat_pk_u8_i16", formula([](T a) { return pair_of(to_byte(a), to_byte(a >> 16)); }, "w")},
      {"v_pack_b32_f16|s_pack_ll_b32_b16", formula(pair_of)},
      {"s_pack_lh_b32_b16", formula([](T a, T b) { return pair_of(low_half(a), high_half(b)); }, "ww")},
      {"s_pack_hl_b32_b16", formula([](T a, T b) { return pair_of(high_half(a), low_half(b)); }, "ww")},
      {"s_pack_hh_b32_b16", formula([](T a, T b) { return pair_of(high_half(a), high_half(b)); }, "ww")},
  };
  return kMeanings;
}

}  // namespace rukh::compiler::gcn
