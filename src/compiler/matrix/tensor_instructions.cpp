// use_tensor_cores: turns the products that arrange_for_tensor_cores has left into `mma` instructions, and its
// rearrangements into shuffles.
//
// It follows fold_waves. A thread then holds two lanes of a wave of 64, which differ in the highest bit of the lane. So
// the layouts stay as they are, and that bit just numbers a thread's items.

#include <llvm/IR/IntrinsicsNVPTX.h>

#include "compiler/matrix/tensor_cores.hpp"
#include "compiler/support/code_generator.hpp"

namespace rukh::compiler {
namespace {

/// A thread's registers of one operand, in the order of their places.
using Words = SmallVector<Value*, 16>;

/// A call for one lane, or a folded one for two: (on, operands..., on, operands...).
class WarpCall {
 public:
  explicit WarpCall(CallInst& call) : call_(call), builder_(&call), halves_(call.getType()->isStructTy() ? 2 : 1) {}

  IRBuilderBase& builder() { return builder_; }

  Words operand(unsigned index) {
    Words words;
    for (const unsigned half : seq(halves_)) {
      Value* items = call_.getArgOperand(halves_ == 1 ? index : half * call_.arg_size() / 2 + 1 + index);
      const unsigned count = items->getType()->getPrimitiveSizeInBits() / 32;
      if (items->getType()->getScalarSizeInBits() != 32)
        items = builder_.CreateBitCast(items, FixedVectorType::get(builder_.getInt32Ty(), count));
      words.resize(count * halves_);
      for (const uint64_t word : seq(count)) words[word * halves_ + half] = builder_.CreateExtractElement(items, word);
    }
    return words;
  }

  void finish(const Words& words) {
    Value* result = PoisonValue::get(call_.getType());
    for (const unsigned half : seq(halves_)) {
      Value* items = PoisonValue::get(halves_ == 1 ? call_.getType() : call_.getType()->getStructElementType(0));
      for (const uint64_t word : seq(words.size() / halves_))
        items = builder_.CreateInsertElement(items, words[word * halves_ + half], word);
      result = halves_ == 1 ? items : builder_.CreateInsertValue(result, items, half);
    }
    replace(call_, result);
  }

 private:
  CallInst& call_;
  IRBuilder<> builder_;
  unsigned halves_;
};

/// A bit that must go from the registers to the threads changes places with one that must go the other way. Each thread
/// swaps its registers so that all offer different ones to each shuffle, and afterwards swaps them back.
void write_rearrangement(CallInst& call) {
  SmallVector<StringRef> name;
  call.getCalledFunction()->getName().drop_front(kRearrange.size()).split(name, '.');
  std::string from = name[1].str();
  const StringRef to = name[2];
  WarpCall warp(call);
  IRBuilderBase& builder = warp.builder();
  Words words = warp.operand(0);
  Value* thread = builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {});
  const auto items = [](StringRef layout) { return layout.substr(kWarpBits); };
  const auto swap_if = [&](size_t thread_bit, size_t item_bit) {
    Value* swaps = builder.CreateIsNotNull(builder.CreateAnd(thread, 1U << thread_bit));
    words = map_to_vector<16>(
        seq(words.size()), [&](size_t i) { return builder.CreateSelect(swaps, words[i ^ 1U << item_bit], words[i]); });
  };
  const auto select = [&](StringRef layout, StringRef wanted) {
    words = map_to_vector<16>(seq(1U << items(wanted).size()),
                              [&](unsigned i) { return words[move_bits(i, items(wanted), items(layout))]; });
  };

  // Where a bit of the thread names nothing, both sides have all the items, and each can offer half.
  std::string arriving = bits_in(to.take_front(kWarpBits), items(from));
  if (const size_t spare = from.find('_'); spare < kWarpBits) {
    const char bit = arriving.back();
    arriving.pop_back();
    swap_if(spare, items(from).find(bit));
    std::string halved = bits_not_in(from, StringRef(&bit, 1));
    halved[spare] = bit;
    select(from, halved);
    from = halved;
  }
  const std::string kept = bits_not_in(from, "_");
  select(from, kept);
  from = kept;

  const std::string leaving = bits_in(StringRef(from).take_front(kWarpBits), items(to));
  std::string moved = from, threads = to.take_front(kWarpBits).str();
  for (const auto [in, out] : zip_equal(arriving, leaving)) {
    swap_if(from.find(out), items(from).find(in));
    moved[from.find(in)] = threads[threads.find(in)] = out;
  }
  const StringRef senders = StringRef(from).take_front(kWarpBits);
  Value* source = move_bits(builder, thread, threads, senders);
  for (auto [index, word] : enumerate(words))
    word = read_thread(builder, word, builder.CreateXor(source, move_bits(index, items(moved), senders)));
  for (const auto [in, out] : zip_equal(arriving, leaving)) swap_if(to.find(in), items(moved).find(out));
  select(moved, to);
  warp.finish(words);
}

Intrinsic::ID instruction_for(const Product& product) {
  using namespace Intrinsic;
  if (!product.a.number->is_integer())
    return product.a.number->kind == Number::Kind::bfloat ? nvvm_mma_m16n8k8_row_col_bf16
                                                          : nvvm_mma_m16n8k8_row_col_f32_f32;
  const auto is_signed = [](const Factor& factor) { return factor.number->kind == Number::Kind::signed_integer; };
  if (is_signed(product.b)) return is_signed(product.a) ? nvvm_mma_m8n8k16_row_col_s8 : nvvm_mma_m8n8k16_row_col_s8_u8;
  return is_signed(product.a) ? nvvm_mma_m8n8k16_row_col_u8_s8 : nvvm_mma_m8n8k16_row_col_u8;
}

void write_product(CallInst& call) {
  const Product product = product_of(call);
  WarpCall warp(call);
  IRBuilderBase& builder = warp.builder();
  Function* instruction = Intrinsic::getOrInsertDeclaration(call.getModule(), instruction_for(product));
  const StringRef packed = bits_in_word(*product.a.number);
  const auto registers = [&](StringRef layout) { return bits_not_in(layout.substr(kWarpBits), packed); };
  const std::string a_layout = registers(product.a.layout), b_layout = registers(product.b.layout),
                    d_layout = registers(product.d);
  const Words a = warp.operand(0), b = warp.operand(1);
  Words d = warp.operand(2);

  // One instruction has two rows for each thread, and for floats also two columns.
  const std::string columns = product.a.number->is_integer() ? "" : "s", sums = product.a.layout[2] + columns;
  const std::string steps = bits_not_in(d_layout, sums) + bits_in(kSumBits, a_layout);
  for (const unsigned step : seq(1U << steps.size())) {
    const auto places = [&](StringRef own, StringRef layout) {
      return map_to_vector(seq(1U << own.size()),
                           [&](unsigned i) { return move_bits(step, steps, layout) | move_bits(i, own, layout); });
    };
    SmallVector<Value*, 8> arguments;
    for (const unsigned place : places(columns, b_layout)) arguments.push_back(b[place]);
    arguments.push_back(a[move_bits(step, steps, a_layout)]);
    for (const unsigned place : places(sums, d_layout)) arguments.push_back(d[place]);
    for (auto [argument, parameter] : zip_equal(arguments, instruction->args()))
      argument = builder.CreateBitCast(argument, parameter.getType());
    Value* results = builder.CreateCall(instruction, arguments);
    for (const auto [index, place] : enumerate(places(sums, d_layout)))
      d[place] = builder.CreateExtractValue(results, index);
  }
  warp.finish(d);
}

}  // namespace

Value* read_thread(IRBuilderBase& builder, Value* value, Value* source) {
  return move_words(builder, value, [&](Value* word) {
    return builder.CreateIntrinsic(Intrinsic::nvvm_shfl_sync_idx_i32,
                                   {builder.getInt32(~0U), word, source, builder.getInt32(31)});
  });
}

void use_tensor_cores(Module& module) {
  FunctionSet changed;
  for (Function* function : SmallVector<Function*>(make_pointer_range(module))) {
    const bool rearranges = function->getName().starts_with(kRearrange);
    if (!rearranges && primitive_of(function) != Primitive::matrix) continue;
    for (CallInst* call : calls_to(function)) {
      changed.insert(call->getFunction());
      rearranges ? write_rearrangement(*call) : write_product(*call);
    }
    function->eraseFromParent();
  }
  for (Function* function : changed) run_llvm_passes(*function, "instsimplify,early-cse");
}

}  // namespace rukh::compiler
