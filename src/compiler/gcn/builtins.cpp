// The meanings of the instructions that are one of AMD's intrinsics, and take their types from it.
//
// A recipe has a letter for each of the intrinsic's parameters:
//
//   s   the next source              c   whether there is `clamp`
//   d   the old result               n   whether neg_lo calls the next source signed
//   0   op_sel from that bit on, or byte_sel: one bit for a truth value, and two for a number

#include <llvm/ADT/StringExtras.h>

#include "compiler/gcn/formulas.hpp"

namespace rukh::compiler::gcn {
namespace {

/// A dot product of floats negates by neg_lo and neg_hi.
Value* signed_source(Operation& o, unsigned index, Type* type) {
  Value* value = o.source(index, type);
  if (!o.name.starts_with("v_dot") || !type->isFPOrFPVectorTy()) return value;
  const bool low = o.bit("neg_lo", index);
  const bool high = o.bit("neg_hi", index);
  if (!type->isVectorTy()) return low ? o.builder.CreateFNeg(value) : value;
  const uint32_t signs = (low ? 0x8000 : 0) | (high ? 0x8000'0000 : 0);
  return o.wave.reinterpret(o.builder.CreateXor(o.wave.reinterpret(value, o.word), signs), type);
}

void call_by_recipe(Operation& o, StringRef recipe, std::string intrinsic) {
  if (intrinsic.empty()) intrinsic = join(split(o.name.drop_front(2), '_'), ".");
  FunctionType* type = type_of_builtin(o.builder.getContext(), intrinsic);
  if (!type || type->getNumParams() != recipe.size()) throw Refusal{"Rukh has no meaning for this instruction"};
  o.set_sources(recipe.count('s'));
  SmallVector<Value*> arguments;
  unsigned index = 0;
  for (const auto [letter, parameter] : zip(recipe, type->params())) {
    if (letter == 's') {
      arguments.push_back(signed_source(o, index++, parameter));
    } else if (letter == 'd') {
      arguments.push_back(o.read_old(0, parameter));
    } else if (letter == 'c' || letter == 'n') {
      arguments.push_back(o.builder.getInt1(letter == 'c' ? o.has("clamp") : o.bit("neg_lo", index)));
    } else {
      const uint64_t part = o.constant("byte_sel", o.constant("op_sel") >> (letter - '0'));
      arguments.push_back(ConstantInt::get(parameter, part & (parameter->isIntegerTy(1) ? 1 : 3)));
    }
  }
  const Term result(o, o.call(intrinsic, type->getReturnType(), arguments));
  o.set_result(result.type()->isFPOrFPVectorTy() && !recipe.contains('c') ? finish_real(result).value : result.value);
}

/// Without a name, the intrinsic is called as the instruction is.
Meaning::Emit recipe(StringRef letters, StringRef intrinsic = "") {
  return [=](Operation& o) { call_by_recipe(o, letters, intrinsic.str()); };
}

}  // namespace

ArrayRef<Meaning> builtin_meanings() {
  static const Meaning kMeanings[] = {
      {"v_perm_b32", recipe("sss", "perm")},
      {"v_alignbyte_b32", recipe("sss", "alignbyte")},
      {"v_lerp_u8", recipe("sss", "lerp")},
      {"v_(m?sad_u8|sad_hi_u8|sad_u16|m?qsad_.*|ashr_pk_.*|cvt_pk_u8_f32)", recipe("sss")},
      {"v_cubeid_f32", recipe("sss", "cubeid")},
      {"v_cubema_f32", recipe("sss", "cubema")},
      {"v_cubesc_f32", recipe("sss", "cubesc")},
      {"v_cubetc_f32", recipe("sss", "cubetc")},
      {"v_mbcnt_lo_u32_b32", recipe("ss", "mbcnt.lo")},
      {"v_mbcnt_hi_u32_b32", recipe("ss", "mbcnt.hi")},
      {"v_prng_b32|v_cvt_off_f32_i4", recipe("s")},
      {"s_bitreplicate_b64_b32", recipe("s", "s.bitreplicate")},

      {"v_dot2_f32_f16", recipe("sssc", "fdot2")},
      {"v_dot2(c|acc)_f32_f16", recipe("ssdc", "fdot2")},
      {"v_dot2_f32_bf16", recipe("sssc", "fdot2.f32.bf16")},
      {"v_dot2c_f32_bf16", recipe("ssdc", "fdot2c.f32.bf16")},
      {"v_dot2_f16_f16", recipe("sss", "fdot2.f16.f16")},
      {"v_dot2_bf16_bf16", recipe("sss", "fdot2.bf16.bf16")},
      {"v_dot2_i32_i16", recipe("sssc", "sdot2")},
      {"v_dot4_i32_i8", recipe("sssc", "sdot4")},
      {"v_dot8_i32_i4", recipe("sssc", "sdot8")},
      {"v_dot2c_i32_i16", recipe("ssdc", "sdot2")},
      {"v_dot4c_i32_i8", recipe("ssdc", "sdot4")},
      {"v_dot8c_i32_i4", recipe("ssdc", "sdot8")},
      {"v_dot2_u32_u16", recipe("sssc", "udot2")},
      {"v_dot4_u32_u8", recipe("sssc", "udot4")},
      {"v_dot8_u32_u4", recipe("sssc", "udot8")},
      {"v_dot4_i32_iu8", recipe("nsnssc", "sudot4")},
      {"v_dot8_i32_iu4", recipe("nsnssc", "sudot8")},
      {"v_dot4_f32_.*8", recipe("sss")},

      {"[sv]_cvt_pk_?rtz_f16_f32", recipe("ss", "cvt.pkrtz")},
      {"v_cvt_pk_i16_i32", recipe("ss", "cvt.pk.i16")},
      {"v_cvt_pk_u16_u32", recipe("ss", "cvt.pk.u16")},
      {"v_cvt(_pk)?_f32_(fp|bf)8", recipe("s0")},
      {"v_cvt_(pk|sr)_(fp|bf)8_f32", recipe("ssd2")},
      {"v_cvt_sr_b?f16_f32", recipe("dss2")},
      {"v_cvt_scalef32_f16_(fp|bf)8", recipe("dss02")},
      {"v_cvt_scalef32_(f32|pk_b?f(16|32))_(fp|bf)[48]", recipe("ss0")},
      {"v_cvt_scalef32_pk_(fp|bf)8_f32", recipe("dsss3")},
      {"v_cvt_scalef32_pk_(fp|bf)[48]_b?f16", recipe("dss2")},
      {"v_cvt_scalef32_(pk_fp4_f32|sr_(fp|bf)8_.*|sr_pk_fp4_.*)", recipe("dsss2")},
      {"v_cvt_scalef32_pk32_.*", recipe("ss")},
      {"v_cvt_scalef32_(2xpk16|sr_pk32)_.*", recipe("sss")},
  };
  return kMeanings;
}

}  // namespace rukh::compiler::gcn
