// multiply_by_shuffles: the primitive's plainest form, for scalar code and for what NVIDIA's tensor cores cannot do.
//
// Each form of it becomes a function with a loop over the terms of the sums. In each round every lane offers one item
// of A and one of B, and reads those that its own sums need. The checker follows unwritten values through it exactly.

#include "compiler/matrix/matrix.hpp"
#include "compiler/matrix/product.hpp"

namespace rukh::compiler {
namespace {

class ShuffledProduct {
 public:
  ShuffledProduct(Function& function, const Product& product)
      : function_(function),
        product_(product),
        builder_(BasicBlock::Create(function.getContext(), "", &function)),
        lane_(call_primitive(builder_, Primitive::lane)) {}

  void write() {
    Value* matrix = function_.getArg(2);
    const Carried first = map_to_vector<16>(seq<uint64_t>(product_.items(product_.d)),
                                            [&](uint64_t item) { return builder_.CreateExtractElement(matrix, item); });
    const Carried sums = write_loop(builder_, 1U << product_.terms().size(), first,
                                    [&](Value* term, const Carried& before) { return add_terms(term, before); });
    for (const auto [item, sum] : enumerate(sums)) matrix = builder_.CreateInsertElement(matrix, sum, item);
    builder_.CreateRet(matrix);
  }

 private:
  Carried add_terms(Value* term, Carried sums) {
    term_ = term;
    for (const auto [item, sum] : enumerate(sums)) {
      Value* a = fetch(0, item);
      Value* b = fetch(1, item);
      for (unsigned k = 1; k < 4 && product_.is_sparse(); ++k)
        b = builder_.CreateSelect(builder_.CreateICmpEQ(fetch(3, item), builder_.getInt8(k)), fetch(1, item, k), b);
      a = product_.a.number->widen(builder_, a, sum->getType());
      b = product_.b.number->widen(builder_, b, sum->getType());
      sum = product_.a.number->add_term(builder_, a, b, sum);
    }
    return sums;
  }

  /// What the term of one of the lane's sums needs of an argument. `k` is added to the term's own.
  Value* fetch(unsigned argument, unsigned item, unsigned k = 0) {
    const StringRef layout = (argument == 1 ? product_.b : product_.a).layout;
    const unsigned fixed = move_bits(item * product_.wave_size, product_.d, layout) | move_bits(k, kSumBits, layout);
    Value*& known = fetched_[{argument, fixed}];
    if (known) return known;
    Value* place = builder_.CreateOr(move_bits(builder_, term_, product_.terms(), layout), fixed);
    Value* offered =
        builder_.CreateExtractElement(function_.getArg(argument), builder_.CreateLShr(place, product_.lane_bits()));
    Value* own = move_bits(builder_, lane_, StringRef(product_.d).take_front(product_.lane_bits()), layout);
    return known =
               read_lane(builder_, offered, builder_.CreateOr(builder_.CreateAnd(place, product_.wave_size - 1), own));
  }

  Function& function_;
  const Product& product_;
  IRBuilder<> builder_;
  Value* lane_;
  Value* term_ = nullptr;
  DenseMap<std::pair<unsigned, unsigned>, Value*> fetched_;
};

}  // namespace

SmallVector<CallInst*> products_in(Function& function) {
  SmallVector<CallInst*> calls = all<CallInst>(function);
  erase_if(calls, [](const CallInst* call) { return !is_call_to<Primitive::matrix>(*call); });
  return calls;
}

void multiply_by_shuffles(CallInst& call) {
  const Product product = product_of(call);
  const std::string name = "rukh.matrix.by_shuffles." + product.name();
  Function* function = call.getModule()->getFunction(name);
  if (!function) {
    function = Function::Create(call.getFunctionType(), GlobalValue::InternalLinkage, name, call.getModule());
    function->setConvergent();
    function->setDoesNotThrow();
    ShuffledProduct(*function, product).write();
  }
  call.setCalledFunction(function);
}

void multiply_all_by_shuffles(Module& module) {
  for (Function* function : SmallVector<Function*>(make_pointer_range(module))) {
    if (primitive_of(function) != Primitive::matrix) continue;
    for (CallInst* call : calls_to(function)) multiply_by_shuffles(*call);
    function->eraseFromParent();
  }
}

}  // namespace rukh::compiler
