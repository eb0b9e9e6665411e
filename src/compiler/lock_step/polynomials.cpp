#include "compiler/lock_step/polynomials.hpp"

#include <llvm/IR/PatternMatch.h>

#include "abi/spacing.hpp"
#include "compiler/support/interface.hpp"
#include "compiler/support/primitives.hpp"

namespace rukh::compiler {
namespace {

// A value that is deeper or longer than this stays an unknown.
constexpr unsigned kMostLevels = 32;
constexpr size_t kMostProducts = 32, kHighestDegree = 8;

Polynomial just(uint64_t number) { return number == 0 ? Polynomial{} : Polynomial{{{{}, number}}}; }
Polynomial just(Unknown unknown) { return {{{{unknown}, 1}}}; }

void add_product(Polynomial& sum, const Polynomial::Product& product, uint64_t factor) {
  sum.factors[product] += factor;
  if (sum.factors[product] == 0) sum.factors.erase(product);
}

Polynomial plus(Polynomial a, const Polynomial& b) {
  for (const auto& [product, factor] : b.factors) add_product(a, product, factor);
  a.exact_bits = std::min(a.exact_bits, b.exact_bits);
  return a;
}

Polynomial times(const Polynomial& a, const Polynomial& b) {
  Polynomial result{{}, std::min(a.exact_bits, b.exact_bits)};
  for (const auto& [left, p] : a.factors) {
    for (const auto& [right, q] : b.factors) {
      Polynomial::Product product;
      std::ranges::merge(left, right, std::back_inserter(product));
      add_product(result, product, p * q);
    }
  }
  return result;
}

Polynomial times(const Polynomial& a, uint64_t number) {
  Polynomial result = times(a, just(number));
  result.exact_bits = std::min<unsigned>(64, a.exact_bits + countr_zero(number));
  return result;
}

Polynomial low_bits(Polynomial a, unsigned bits) {
  a.exact_bits = std::min(a.exact_bits, bits);
  return a;
}

std::optional<Polynomial> substituted(const Polynomial& plain, const std::map<Unknown, Polynomial>& values) {
  Polynomial result{{}, plain.exact_bits};
  for (const auto& [product, factor] : plain.factors) {
    Polynomial term = just(1);
    for (const Unknown unknown : product) {
      const auto value = values.find(unknown);
      term = times(term, value == values.end() ? just(unknown) : value->second);
      if (term.factors.size() > kMostProducts) return std::nullopt;
    }
    result = plus(result, times(term, factor));
  }
  return result;
}

Unknown side_along(unsigned axis) { return {Unknown::Kind::launch, image::side_number(axis)}; }

bool is_of_launch(const Polynomial& polynomial) {
  return all_of(make_first_range(polynomial.factors), [](const Polynomial::Product& product) {
    return product.empty() || product.back().kind == Unknown::Kind::launch;
  });
}

}  // namespace

Polynomials::Polynomials(Function& kernel, const DominatorTree& dominators, const LoopInfo& loops)
    : layout_(kernel.getDataLayout()), dominators_(dominators), loops_(loops), arguments_(lay_out_arguments(kernel)) {}

std::optional<uint32_t> Polynomials::place_of(const Value* value) const {
  if (const auto* argument = dyn_cast<Argument>(value)) {
    if (argument->hasPointeeInMemoryValueAttr()) return std::nullopt;
    return arguments_[argument->getArgNo()].offset;
  }
  const auto* load = dyn_cast<LoadInst>(value);
  if (!load || !load->isSimple()) return std::nullopt;
  APInt offset(64, 0);
  const auto* holder =
      dyn_cast<Argument>(load->getPointerOperand()->stripAndAccumulateConstantOffsets(layout_, offset, true));
  if (!holder || !holder->hasByRefAttr() || !holder->hasNoAliasAttr() || !holder->onlyReadsMemory())
    return std::nullopt;
  const image::Argument place = arguments_[holder->getArgNo()];
  const uint64_t start = offset.getLimitedValue(place.size);
  if (start + layout_.getTypeStoreSize(load->getType()) > place.size) return std::nullopt;
  return place.offset + start;
}

bool Polynomials::is_common(const Value* value, unsigned depth) const {
  if (isa<ConstantInt>(value) || place_of(value)) return true;
  const auto* step = dyn_cast<Instruction>(value);
  if (!step || depth == 0) return false;
  if (const Primitive primitive = primitive_of(*step); primitive != Primitive::none)
    return primitive >= Primitive::block_x && primitive <= Primitive::grid_dim_z;
  const auto* extreme = dyn_cast<MinMaxIntrinsic>(step);
  return (extreme || isa<BinaryOperator, CastInst, CmpInst, SelectInst, FreezeInst>(step)) &&
         all_of(extreme ? extreme->args() : step->operands(), [&](const Value* v) { return is_common(v, depth - 1); });
}

Unknown Polynomials::unknown_for(const Value* value) {
  using Kind = Unknown::Kind;
  const auto* call = dyn_cast<CallInst>(value);
  for (const unsigned axis : {0, 1, 2}) {
    const auto is = [&](Primitive x) { return call && primitive_of(*call) == along(x, axis); };
    if (is(Primitive::thread_x)) return {Kind::thread, axis};
    if (is(Primitive::block_x)) return {Kind::block, axis};
    if (is(Primitive::block_dim_x)) return side_along(axis);
    if (is(Primitive::grid_dim_x)) return {Kind::launch, image::side_number(3 + axis)};
  }
  const uint64_t bits = layout_.getTypeSizeInBits(value->getType());
  if (const auto place = place_of(value); place && (bits == 32 || bits == 64))
    return {Kind::launch, image::argument_number(*place, bits / 8)};
  return {is_common(value) ? Kind::block : Kind::other, ids_.try_emplace(value, 3 + ids_.size()).first->second};
}

std::optional<Polynomial> Polynomials::expand(const Value* value, unsigned depth) {
  using namespace PatternMatch;
  const auto inner = [&](const Value* operand) { return of(operand, depth + 1); };
  const auto is_wide = [](const Value* v) { return v->getType()->isIntegerTy(32) || v->getType()->isIntegerTy(64); };
  if (const auto* address = dyn_cast<GetElementPtrInst>(value)) {
    SmallMapVector<Value*, APInt, 4> indices;
    APInt constant(64, 0);
    if (!address->collectOffset(layout_, 64, indices, constant) || !all_of(make_first_range(indices), is_wide))
      return std::nullopt;
    Polynomial sum = plus(inner(address->getPointerOperand()), just(constant.getZExtValue()));
    for (const auto& [index, size] : indices) sum = plus(sum, times(inner(index), size.getZExtValue()));
    return sum;
  }
  if (!is_wide(value)) return std::nullopt;
  const Value* a = nullptr;
  const Value* b = nullptr;
  const APInt* number = nullptr;
  if (match(value, m_APInt(number))) return just(number->getSExtValue());
  if (match(value, m_CombineOr(m_ZExtOrSExt(m_Value(a)), m_Trunc(m_Value(a)))))
    return is_wide(a) ? std::optional(inner(a)) : std::nullopt;
  if (match(value, m_AddLike(m_Value(a), m_Value(b)))) return plus(inner(a), inner(b));
  if (match(value, m_Sub(m_Value(a), m_Value(b)))) return plus(inner(a), times(inner(b), -1));
  if (match(value, m_Not(m_Value(a)))) return plus(just(-1), times(inner(a), -1));
  if (match(value, m_Mul(m_Value(a), m_APInt(number)))) return times(inner(a), number->getSExtValue());
  if (match(value, m_Mul(m_Value(a), m_Value(b)))) return times(inner(a), inner(b));
  if (match(value, m_Shl(m_Value(a), m_APInt(number))) && number->ult(32))
    return times(inner(a), uint64_t{1} << number->getZExtValue());
  // LLVM's ways to extend the low half of a 64-bit value.
  if (match(value, m_And(m_Value(a), m_SpecificInt(UINT32_MAX)))) return low_bits(inner(a), 32);
  if (match(value, m_AShr(m_Shl(m_Value(a), m_SpecificInt(32)), m_APInt(number))) && number->ule(32))
    return times(low_bits(inner(a), 32), uint64_t{1} << (32 - number->getZExtValue()));
  return std::nullopt;
}

Polynomial Polynomials::of(const Value* value, unsigned depth) {
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  std::optional<Polynomial> result = depth < kMostLevels ? expand(value, depth) : std::nullopt;
  const auto is_high = [](const auto& term) { return term.first.size() > kHighestDegree; };
  if (!result || result->factors.size() > kMostProducts || any_of(result->factors, is_high))
    result = just(unknown_for(value));
  return known_[value] = low_bits(*result, layout_.getTypeSizeInBits(value->getType()));
}

Polynomial Polynomials::of_access(const Value* address, const BasicBlock& block) {
  Polynomial plain = of(address);
  const auto moves = [&](const PHINode& phi) {
    return ids_.contains(&phi) && any_of(make_first_range(plain.factors), [&](const Polynomial::Product& product) {
             return is_contained(product, unknown_for(&phi));
           });
  };
  const Loop* loop = loops_.getLoopFor(&block);
  while (loop && none_of(loop->getHeader()->phis(), moves)) loop = loop->getParentLoop();
  if (!loop || !loop->getLoopPredecessor() || !loop->getLoopLatch() ||
      !dominators_.dominates(&block, loop->getLoopLatch()))
    return plain;
  std::map<Unknown, Polynomial> counters;
  for (const PHINode& phi : loop->getHeader()->phis()) {
    if (!moves(phi)) continue;
    const Polynomial next = of(phi.getIncomingValueForBlock(loop->getLoopLatch()));
    const Polynomial step = plus(next, times(of(&phi), -1));
    if (!is_of_launch(step)) continue;
    const Polynomial start = of(phi.getIncomingValueForBlock(loop->getLoopPredecessor()));
    counters[unknown_for(&phi)] = plus(start, times(step, just(Unknown{Unknown::Kind::round})));
  }
  return substituted(plain, counters).value_or(plain);
}

bool Polynomials::is_expanded(const Value* value) { return of(value).factors != just(unknown_for(value)).factors; }

bool Polynomials::is_small(const Value* value) {
  const Polynomial polynomial = of(value);
  if (polynomial.factors.size() != 1 || polynomial.factors.begin()->second != 1) return false;
  const Polynomial::Product& product = polynomial.factors.begin()->first;
  size_t found = 0;
  for (const unsigned axis : {0, 1, 2})
    found += is_contained(product, side_along(axis)) || is_contained(product, Unknown{Unknown::Kind::thread, axis});
  return found == product.size();
}

bool Polynomials::is_same_when_flat(const Value* value, unsigned axes) {
  Polynomial place, side = just(1);
  std::map<Unknown, Polynomial> flat;
  for (const unsigned axis : seq(axes)) {
    const Unknown coordinate{Unknown::Kind::thread, axis};
    place = plus(place, times(side, just(coordinate)));
    side = times(side, just(side_along(axis)));
    flat[coordinate] = just(0);
    flat[side_along(axis)] = just(1);
  }
  flat[{Unknown::Kind::thread, 0}] = place;
  flat[side_along(0)] = side;
  const std::optional<Polynomial> result = substituted(of(value), flat);
  return result && result->factors == of(value).factors;
}

}  // namespace rukh::compiler
