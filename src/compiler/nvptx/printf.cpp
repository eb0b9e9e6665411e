// adapt_printf_formats: rewrites a printf with a constant format into one that NVIDIA's driver prints as C does.
//
//   printf("%zu %hhd %ld", i64 %a, i32 %b, i32 %c)    =>    printf("%llu %d %lld", %a, sext (trunc %b), sext %c)
//
// The driver knows no length but h, l and ll. It also finds each argument by the sizes that the format names, whereas
// on AMD every argument takes eight bytes, and one of the wrong width does no harm to the next.

#include <llvm/Analysis/ValueTracking.h>

#include "compiler/nvptx/nvptx.hpp"

namespace rukh::compiler {
namespace {

void adapt(CallInst& call, StringRef format) {
  IRBuilder<> builder(&call);
  std::string adapted;
  unsigned next = 1;
  const auto resize = [&](unsigned read_bits, bool is_signed) {
    const unsigned index = next++;
    if (index >= call.arg_size() || !call.getArgOperand(index)->getType()->isIntegerTy()) return;
    Value* value = builder.CreateSExtOrTrunc(call.getArgOperand(index), builder.getIntNTy(read_bits));
    call.setArgOperand(index, builder.CreateIntCast(value, builder.getIntNTy(std::max(read_bits, 32U)), is_signed));
  };

  for (size_t percent = 0; (percent = format.find('%')) != StringRef::npos;) {
    const size_t length_at = format.find_first_not_of("-+ #0123456789.*", percent + 1);
    const size_t letter_at = format.find_first_not_of("hljztL", length_at);
    if (letter_at == StringRef::npos) break;
    const StringRef length = format.slice(length_at, letter_at);
    const char letter = format[letter_at];
    for (size_t stars = format.slice(percent, length_at).count('*'); stars > 0; --stars) resize(32, true);
    adapted += format.take_front(length_at);
    if (StringRef("diouxX").contains(letter)) {
      const unsigned bits = length.empty() ? 32 : length == "h" ? 16 : length == "hh" ? 8 : 64;
      if (bits == 64) adapted += "ll";
      resize(bits, letter == 'd' || letter == 'i');
    } else if (letter == 'c') {
      resize(32, true);
    } else if (letter != '%') {
      ++next;
    }
    adapted += letter == 'F' ? 'f' : letter;
    format = format.drop_front(letter_at + 1);
  }
  call.setArgOperand(0, builder.CreateGlobalString(adapted + format.str()));
}

}  // namespace

void adapt_printf_formats(Module& module) {
  for (CallInst* call : calls_to(module.getFunction("printf"))) {
    if (StringRef format; getConstantStringInfo(call->getArgOperand(0), format)) adapt(*call, format);
  }
}

}  // namespace rukh::compiler
