// The meanings of the matrix instructions. Each is an intrinsic, whose name differs only in its punctuation.

#include <llvm/ADT/StringExtras.h>

#include <numeric>

#include "compiler/gcn/meanings.hpp"

namespace rukh::compiler::gcn {
namespace {

SmallVector<StringRef> parts_of(const Operation& o) { return SmallVector<StringRef>(split(o.name.drop_front(2), '_')); }

/// These instructions run in every lane, whatever exec says.
void set_product(Operation& o, Value* product) { o.wave.write(o.operand(0).first, product); }

/// v_mfma_f32_32x32x4_2b_bf16 is mfma.f32.32x32x4bf16.1k. The number of blocks follows from the shape, and only the
/// size of the factors tells that form from mfma.f32.32x32x4bf16.
std::pair<std::string, FunctionType*> find_mfma(Operation& o) {
  SmallVector<StringRef> parts = parts_of(o);
  erase_if(parts, [](StringRef part) { return isDigit(part.front()) && part.back() == 'b'; });
  const std::string shape = join(ArrayRef(parts).take_front(3), ".");
  const std::string types = join(drop_begin(parts, 3), ".");
  for (const std::string& name : {join(parts, "."), shape + types, shape + types + ".1k"}) {
    FunctionType* type = type_of_builtin(o.builder.getContext(), name);
    if (type && o.wave.bits_of(type->getParamType(0)) == 32 * o.operand(1).words) return {name, type};
  }
  throw Refusal{"Rukh has no meaning for this instruction"};
}

/// For doubles, the bits of blgp are written as `neg`.
void multiply_dense(Operation& o) {
  const auto [name, type] = find_mfma(o);
  set_product(
      o, o.call(name, type->getReturnType(),
                {o.read(1, type->getParamType(0)), o.read(2, type->getParamType(1)), o.read(3, type->getReturnType()),
                 o.builder.getInt32(o.constant("cbsz")), o.builder.getInt32(o.constant("abid")),
                 o.builder.getInt32(o.constant("blgp", o.constant("neg")))}));
}

void multiply_sparse(Operation& o) {
  const auto [name, type] = find_mfma(o);
  set_product(
      o, o.call(name, type->getReturnType(),
                {o.read(1, type->getParamType(0)), o.read(2, type->getParamType(1)), o.read(0, type->getReturnType()),
                 o.read(3, o.word), o.builder.getInt32(o.constant("cbsz")), o.builder.getInt32(o.constant("abid"))}));
}

/// To the intrinsic, two zeros mean that there are no scales. So a real scale gets a bit in a byte that it does not
/// use.
void multiply_scaled(Operation& o) {
  Type* sums = FixedVectorType::get(o.builder.getFloatTy(), o.operand(0).words);
  SmallVector<Value*> arguments;
  for (const unsigned position : {1, 2}) {
    SmallVector<int> words(8, static_cast<int>(o.operand(position).words));
    std::iota(words.begin(), words.begin() + o.operand(position).words, 0);
    Value* factor = o.read(position, o.words_of(position));
    arguments.push_back(o.builder.CreateShuffleVector(factor, Constant::getNullValue(factor->getType()), words));
  }
  arguments.append({o.read(3, sums), o.builder.getInt32(o.constant("cbsz")), o.builder.getInt32(o.constant("blgp"))});
  for (const unsigned side : {0, 1}) {
    const unsigned byte = 2 * o.bit("op_sel_hi", side) + o.bit("op_sel", side);
    Value* scale =
        o.count() > 4 ? o.builder.CreateOr(o.read(4 + side, o.word), 1U << 8 * (byte ^ 1)) : o.builder.getInt32(0);
    arguments.append({o.builder.getInt32(byte), scale});
  }
  set_product(o, o.call("mfma.scale.f32." + parts_of(o).end()[-2] + ".f8f6f4", sums, arguments));
}

Type* fragment_type(Operation& o, StringRef format, unsigned position) {
  Type* element = format == "f32"    ? o.builder.getFloatTy()
                  : format == "f16"  ? o.builder.getHalfTy()
                  : format == "bf16" ? o.builder.getInt16Ty()
                                     : o.word;
  const unsigned count = 32 * o.operand(position).words / element->getScalarSizeInBits();
  return count == 1 ? element : FixedVectorType::get(element, count);
}

/// The sparse form adds to its result, and has the indices of A in place of C.
void multiply_in_wave(Operation& o) {
  const SmallVector<StringRef> parts = parts_of(o);
  const bool is_sparse = parts[0] == "swmmac";
  const bool is_whole = parts[1] == "i32";
  Type* sums = fragment_type(o, parts[1], 0);
  SmallVector<Value*> arguments;
  for (const unsigned side : {0, 1}) {
    if (is_whole) arguments.push_back(o.builder.getInt1(o.bit("neg_lo", side)));
    arguments.push_back(o.read(1 + side, fragment_type(o, parts[3], 1 + side)));
  }
  arguments.push_back(o.read(is_sparse ? 0 : 3, sums));
  if (is_sparse) {
    const unsigned bits = (parts[2].ends_with("64") ? 1024 : 512) / o.wave.target.wave_size;
    arguments.push_back(o.builder.CreateLShr(o.read(3, o.word), bits * o.constant("index_key")));
  }
  const bool has_halves = !is_sparse && sums->getScalarSizeInBits() == 16;
  const bool high = has_halves && o.bit("op_sel", 2);
  if (is_whole || has_halves) arguments.push_back(o.builder.getInt1(is_whole ? o.has("clamp") : high));
  Value* product = o.call(join(parts, "."), sums, arguments);
  if (has_halves && o.wave.target.gpu().major() == 11) {  // which writes one half of each register
    const int count = static_cast<int>(member_count(sums));
    const auto from = [&](int i) { return (i % 2 == 1) == high ? i : count + i; };
    product = o.builder.CreateShuffleVector(product, o.read_old(0, sums), map_to_vector(seq(count), from));
  }
  set_product(o, product);
}

}  // namespace

ArrayRef<Meaning> matrix_meanings() {
  static const Meaning kMeanings[] = {
      {"v_mfma_.*_f8f6f4", multiply_scaled},
      {"v_mfma_[fi].*", multiply_dense},
      {"v_smfmac_.*", multiply_sparse},
      {"v_(wmma|swmmac)_.*", multiply_in_wave},
  };
  return kMeanings;
}

}  // namespace rukh::compiler::gcn
