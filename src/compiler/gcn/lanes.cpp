// The meanings of the instructions that move values between lanes, or between registers.

#include "compiler/gcn/meanings.hpp"

namespace rukh::compiler::gcn {
namespace {

/// This and the next two take no notice of exec.
void read_lane(Operation& o) { o.write(0, o.call("readlane", o.word, {o.read(1, o.word), o.read(2, o.word)})); }

void read_first_lane(Operation& o) {
  Value* value = o.read(1, o.word);
  if (o.wave.active() == o.builder.getTrue()) return o.write(0, o.call("readfirstlane", o.word, value));
  Value* lane =
      o.builder.CreateBinaryIntrinsic(Intrinsic::cttz, o.wave.read(kExec, o.wave.mask_type()), o.builder.getFalse());
  o.write(0, o.call("readlane", o.word, {value, o.builder.CreateTrunc(lane, o.word)}));
}

void write_lane(Operation& o) {
  Value* written = o.call("writelane", o.word, {o.read(1, o.word), o.read(2, o.word), o.read_old(0, o.word)});
  o.wave.write(o.operand(0).first, written);
}

void permute(Operation& o) {
  Value* address = o.builder.CreateAdd(o.read(1, o.word), o.number("offset"));
  o.write(0, o.call_if_active(o.name.contains("bpermute") ? "ds.bpermute" : "ds.permute", o.word,
                              {address, o.read(2, o.word)}));
}

void swizzle(Operation& o) {
  o.write(0, o.call_if_active("ds.swizzle", o.word, {o.read(1, o.word), o.number("offset")}));
}

/// op_sel holds "fetch inactive" and bound_ctrl.
void permute_rows(Operation& o) {
  SmallVector<Value*> arguments{o.read_old(0, o.word)};
  for (unsigned position = 1; position < o.count(); ++position) arguments.push_back(o.read(position, o.word));
  arguments.append({o.builder.getInt1(o.bit("op_sel", 0)), o.builder.getInt1(o.bit("op_sel", 1))});
  const StringRef stem = o.name.contains("x16") ? "permlanex16" : "permlane16";
  o.write(0, o.call_if_active(stem + (o.name.contains("var") ? ".var" : ""), o.word, arguments));
}

void swap_rows(Operation& o) {
  Value* both = o.call_if_active(
      o.name.contains("16") ? "permlane16.swap" : "permlane32.swap", StructType::get(o.word, o.word),
      {o.read(0, o.word), o.read(1, o.word), o.builder.getInt1(o.has("fi")), o.builder.getInt1(o.has("bound_ctrl"))});
  for (const unsigned position : {0, 1}) o.write(position, o.builder.CreateExtractValue(both, position));
}

void swap_halves_of_wave(Operation& o) {
  Value* value = o.read(1, o.word);
  o.write(0, o.wave.target.wave_size == 32 ? o.read_old(0, o.word) : o.call_if_active("permlane64", o.word, value));
}

void swap_registers(Operation& o) {
  Value* first = o.read(0, o.word);
  o.write(0, o.read(1, o.word));
  o.write(1, first);
}

/// One word of each source.
void move_pair(Operation& o) {
  o.has("op_sel_hi");
  Value* pair = PoisonValue::get(o.words_of(0));
  for (const unsigned index : {0, 1})
    pair = o.builder.CreateInsertElement(pair, o.packed_source(index, o.word, false), index);
  o.write(0, pair);
}

}  // namespace

ArrayRef<Meaning> lane_meanings() {
  static const Meaning kMeanings[] = {
      {"v_readlane_b32", read_lane},
      {"v_readfirstlane_b32", read_first_lane},
      {"v_writelane_b32", write_lane},
      {"ds_b?permute(_fi)?_b32", permute},
      {"ds_swizzle_b32", swizzle},
      {"v_permlanex?16(_var)?_b32", permute_rows},
      {"v_permlane(16|32)_swap_b32", swap_rows},
      {"v_permlane64_b32", swap_halves_of_wave},
      {"v_swap_b32", swap_registers},
      {"v_pk_mov_b32", move_pair},
  };
  return kMeanings;
}

}  // namespace rukh::compiler::gcn
