#include "compiler/gcn/formulas.hpp"

#include <llvm/ADT/StringExtras.h>

namespace rukh::compiler::gcn {
namespace {

struct Format {
  Type* type;
  bool is_signed = false;
};

SmallVector<Format, 2> formats_in(Operation& o) {
  SmallVector<Format, 2> formats;
  for (const StringRef part : split(o.name, '_')) {
    unsigned bits = 0;
    if (part == "bf16") {
      formats.push_back({o.builder.getBFloatTy()});
    } else if (!StringRef("fiub").contains(part[0]) || part.drop_front().getAsInteger(10, bits)) {
      continue;
    } else if (part[0] == 'f') {
      formats.push_back({bits == 16   ? o.builder.getHalfTy()
                         : bits == 32 ? o.builder.getFloatTy()
                                      : o.builder.getDoubleTy()});
    } else {
      formats.push_back({o.builder.getIntNTy(bits), part[0] == 'i'});
    }
  }
  return formats;
}

class Evaluation {
 public:
  using Function = function_ref<Term(ArrayRef<Term>)>;

  Evaluation(Operation& operation, StringRef signature, unsigned traits)
      : o_(operation), signature_(signature), traits_(traits), formats_(formats_in(operation)) {}

  void run(Function function) {
    const size_t implied =
        signature_.count('D') + (o_.is_scalar() ? signature_.count('m') : 0) + (acts_on_exec_ ? 1 : 0);
    const unsigned results = o_.set_sources(signature_.size() - implied);
    Term result = compute(function, false);
    if (is_packed_) result = pair_of(result, compute(function, true));
    if (result.type()->isIntegerTy(1)) return set_truth(result.value, results);

    if (acts_on_exec_) {
      o_.write(0, o_.name.contains("saveexec") ? o_.wave.read(kExec, result.type()) : result.value);
      o_.wave.write(kExec, result.value);
    } else {
      o_.set_result(result.value);
    }
    if (o_.is_scalar() && result.flag) o_.wave.write(kScc, result.flag);
    if (results == 2) o_.write_bit(1, result.flag);
  }

 private:
  bool has(Traits trait) const { return (traits_ & trait) == trait; }

  Format format_of(char letter) const {
    switch (letter) {
      case 'S': return formats_.back();
      case 'w': return {o_.word};
      case 'k': return {o_.builder.getInt16Ty(), formats_.back().is_signed};
      case 'n': return {o_.builder.getIntNTy(std::min(formats_.back().type->getScalarSizeInBits(), 32U)), true};
      default: return formats_.front();
    }
  }

  Value* read(char letter, unsigned index, bool high) {
    const auto [type, is_signed] = format_of(letter);
    if (letter == 'm') return o_.is_scalar() ? o_.wave.read(kScc, o_.builder.getInt1Ty()) : o_.mask_source(index);
    if (letter == 'D' && is_packed_)
      return o_.builder.CreateExtractElement(o_.read(0, FixedVectorType::get(type, 2)), high);
    if (letter == 'D') return o_.old_result(type);
    if (acts_on_exec_ && index == 1) return o_.wave.read(kExec, type);
    if (has(kMixed)) return o_.mixed_source(index);
    return is_packed_ ? o_.packed_source(index, type, high) : o_.source(index, type, is_signed);
  }

  Term compute(Function function, bool high) {
    SmallVector<Term, 3> arguments;
    unsigned index = 0;
    for (const char letter : signature_) {
      Term argument(o_, read(letter, index, high), letter != 'm' && format_of(letter).is_signed);
      if (letter != 'D') ++index;
      if (letter == 'k') argument = argument.to(formats_.back().type, argument.is_signed);
      if (has(kExact) && letter != 'm' && !argument.is_real())
        argument = argument.to(o_.builder.getInt64Ty(), argument.is_signed);
      arguments.push_back(argument);
    }
    return finish(function(arguments));
  }

  Term finish(Term exact) {
    const auto [type, is_signed] = formats_.front();
    if (exact.type()->isIntegerTy(1)) return exact;
    if (exact.type()->isVectorTy()) return exact.type()->isFPOrFPVectorTy() ? finish_real(exact) : exact;
    const bool is_wider = has(kExact) && !exact.is_real() && exact.bits() > type->getScalarSizeInBits();
    if (is_wider && o_.has("clamp")) {
      const int64_t values = int64_t{1} << type->getScalarSizeInBits();
      const int64_t lowest = is_signed ? -values / 2 : 0;
      const Term limited = most(least(exact.to(exact.type(), true), lowest + values - 1), lowest);
      return limited.to(type, is_signed).with_flag(differ(limited, exact));
    }
    Term result = exact.to(type, is_signed);
    if (result.is_real()) result = finish_real(result);
    result.flag = exact.flag;
    if (is_wider && has(kCarries)) return result.with_flag(differ(exact, result));
    return has(kTestsZero) && o_.is_scalar() ? result.with_flag(differ(result, 0)) : result;
  }

  /// Before gfx10, v_cmpx writes a mask as well as exec.
  void set_truth(Value* truth, unsigned results) {
    if (o_.is_scalar()) return o_.wave.write(kScc, truth);
    o_.has("clamp");  // which asks for an exception on a NaN
    if (results == 0) return o_.wave.write_bit(kExec, o_.if_written(truth));
    o_.write_bit(0, truth);
    if (o_.name.starts_with("v_cmpx")) o_.wave.write_bit(kExec, o_.if_written(truth));
  }

  Operation& o_;
  const StringRef signature_;
  const unsigned traits_;
  const SmallVector<Format, 2> formats_;
  const bool is_packed_ = o_.name.starts_with("v_pk_");
  const bool acts_on_exec_ = o_.name.contains("exec_b");
};

}  // namespace

Meaning::Emit formula(Term (*function)(Term), StringRef signature, unsigned traits) {
  return [=](Operation& o) { Evaluation(o, signature, traits).run([=](ArrayRef<Term> x) { return function(x[0]); }); };
}

Meaning::Emit formula(Term (*function)(Term, Term), StringRef signature, unsigned traits) {
  return [=](Operation& o) {
    Evaluation(o, signature, traits).run([=](ArrayRef<Term> x) { return function(x[0], x[1]); });
  };
}

Meaning::Emit formula(Term (*function)(Term, Term, Term), StringRef signature, unsigned traits) {
  return [=](Operation& o) {
    Evaluation(o, signature, traits).run([=](ArrayRef<Term> x) { return function(x[0], x[1], x[2]); });
  };
}

Term finish_real(Term result) {
  Operation& o = *result.operation;
  // gfx12 has no IEEE mode, and there the meaning stays refused.
  if (o.wave.target.gpu().major() < 12 && (o.has("mul") || o.has("div")))
    o.warning =
        "its output modifier has no effect, because AMD ignores those in the IEEE mode that HIP's kernels run in";
  if (!o.has("clamp")) return result;
  Value* zero = Constant::getNullValue(result.type());
  Value* one = ConstantFP::get(result.type(), 1);
  Value* capped = o.builder.CreateSelect(o.builder.CreateFCmpOLT(result.value, one), result.value, one);
  return result.like(o.builder.CreateSelect(o.builder.CreateFCmpOGT(result.value, zero), capped, zero));
}

}  // namespace rukh::compiler::gcn
