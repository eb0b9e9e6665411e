#include "compiler/support/primitives.hpp"

#include <llvm/IR/ConstantRange.h>

namespace rukh::compiler {
namespace {

constexpr StringLiteral kPrefix = "__rukh_";

enum class Effect {
  none,
  hidden,    ///< has an effect, but on no memory that the program sees
  meeting,   ///< hidden, and convergent
  ordering,  ///< convergent, and may change any memory
  any,
  terminates,
};

struct Row {
  StringLiteral name;
  StringLiteral type;  ///< the result and then the parameters: v(oid), b(ool), i(32), l(64), p(ointer), . for more
  Effect effect;
  uint32_t least = 0;  ///< the range of the result, if `limit` is not zero
  uint32_t limit = 0;
};

// In the order of the enumeration.
constexpr Row kRows[] = {
    {"", "v", Effect::any},
    {"thread_x", "i", Effect::none, 0, 1024},
    {"thread_y", "i", Effect::none, 0, 1024},
    {"thread_z", "i", Effect::none, 0, 1024},
    {"thread_index", "i", Effect::none, 0, 1024},
    {"block_x", "i", Effect::none},
    {"block_y", "i", Effect::none},
    {"block_z", "i", Effect::none},
    {"block_dim_x", "i", Effect::none, 1, 1025},
    {"block_dim_y", "i", Effect::none, 1, 1025},
    {"block_dim_z", "i", Effect::none, 1, 1025},
    {"grid_dim_x", "i", Effect::none},
    {"grid_dim_y", "i", Effect::none},
    {"grid_dim_z", "i", Effect::none},
    {"lane", "i", Effect::none, 0, 64},
    {"is_shared", "bp", Effect::none},
    {"is_private", "bp", Effect::none},
    {"multi_grid", "p", Effect::none},
    {"cooperative", "b", Effect::none},
    {"barrier", "v", Effect::ordering},
    {"wave_sync", "v", Effect::ordering},
    {"ballot", "lb", Effect::meeting},
    {"shuffle", "iii", Effect::meeting},
    {"matrix", "v.", Effect::meeting},
    {"clock", "l", Effect::hidden},
    {"sleep", "vi", Effect::hidden},
    {"print", "ippi", Effect::any},
    {"allocate", "pl", Effect::hidden},
    {"release", "vp", Effect::any},
    {"trap", "vii", Effect::terminates},
    {"assert_fail", "vppipi", Effect::terminates},
    {"grid_barrier", "v", Effect::any},
    {"anchor", "v", Effect::meeting},
    {"lock_step", "v", Effect::ordering},
    {"arguments", "p", Effect::none},
    {"shared_memory", "p", Effect::none},
    {"side_stacks", "p", Effect::none},
    {"side_stack_bytes", "l", Effect::none},
    {"frame", "p", Effect::none},
    {"carried", "p", Effect::none},
    {"row_length", "i", Effect::none, 1, 1U << 31},
    {"column", "i", Effect::none},
    {"span_start", "i", Effect::none, 0, 1U << 31},
    {"poll", "v", Effect::ordering},
    {"take_turns", "vi", Effect::ordering},
    {"check_stack", "v", Effect::hidden},
    {"meet", "liiii", Effect::ordering},
    {"enter", "vi", Effect::hidden},
    {"leave", "v", Effect::hidden},
    {"may_defer", "b", Effect::none},
    {"defer_to_tally", "pip", Effect::any},
    {"defer_to_log", "pipi", Effect::any},
    {"deferred_window", "pi", Effect::any},
    {"defer_to_bins", "vippl", Effect::any},
    {"miss_window", "villi", Effect::any},
    {"checks", "p", Effect::none},
    {"dynamic_shared_bytes", "l", Effect::none},
    {"name_lanes", "vl", Effect::meeting},
    {"query", "lip", Effect::none},
    {"hook", "li.", Effect::any},
};
static_assert(std::size(kRows) == static_cast<size_t>(Primitive::hook) + 1);

const Row& row_of(Primitive primitive) { return kRows[static_cast<size_t>(primitive)]; }

Type* type_of(char letter, LLVMContext& context) {
  switch (letter) {
    case 'b': return Type::getInt1Ty(context);
    case 'i': return Type::getInt32Ty(context);
    case 'l': return Type::getInt64Ty(context);
    case 'p': return PointerType::getUnqual(context);
    default: return Type::getVoidTy(context);
  }
}

void describe_effect(Function& function, Effect effect) {
  function.setDoesNotThrow();
  if (effect == Effect::terminates) {
    function.setDoesNotReturn();
    function.addFnAttr(Attribute::Cold);
    return;
  }
  function.setWillReturn();
  if (effect == Effect::meeting || effect == Effect::ordering) function.setConvergent();
  if (effect == Effect::hidden || effect == Effect::meeting) function.setOnlyAccessesInaccessibleMemory();
  if (effect == Effect::none) {
    function.setDoesNotAccessMemory();
    function.setSpeculatable();
    function.setNoSync();
    function.addRetAttr(Attribute::NoUndef);
  }
}

}  // namespace

Primitive primitive_of(const Function* function) {
  if (!function || !function->isDeclaration()) return Primitive::none;
  StringRef name = function->getName();
  if (!name.consume_front(kPrefix)) return Primitive::none;
  if (name.starts_with("matrix.")) return Primitive::matrix;
  const Row* row = find_if(kRows, [&](const Row& candidate) { return candidate.name == name; });
  return row == std::end(kRows) ? Primitive::none : static_cast<Primitive>(row - kRows);
}

StringRef name_of(Primitive primitive) { return row_of(primitive).name; }

bool is_pure(Primitive primitive) { return row_of(primitive).effect == Effect::none; }

bool is_wave_operation(Primitive primitive) {
  return is_contained(
      {Primitive::wave_sync, Primitive::ballot, Primitive::shuffle, Primitive::matrix, Primitive::lock_step},
      primitive);
}

Function* declare(Module& module, Primitive primitive) {
  const Row& row = row_of(primitive);
  LLVMContext& context = module.getContext();
  SmallVector<Type*> parameters;
  for (char letter : row.type.drop_front().rtrim('.')) parameters.push_back(type_of(letter, context));
  auto* type = FunctionType::get(type_of(row.type.front(), context), parameters, row.type.ends_with("."));
  auto* function = cast<Function>(module.getOrInsertFunction((kPrefix + row.name).str(), type).getCallee());
  describe_primitive(*function);
  return function;
}

void describe_primitive(Function& function) {
  const Primitive primitive = primitive_of(&function);
  const Row& row = row_of(primitive);
  function.setAttributes({});
  describe_effect(function, row.effect);
  if (primitive == Primitive::take_turns) function.addFnAttr(Attribute::NoMerge);  // its rank must stay a constant
  if (row.limit) function.addRangeRetAttr(ConstantRange(APInt(32, row.least), APInt(32, row.limit)));
}

void describe_primitives(Module& module) {
  for (Function& function : module) {
    if (primitive_of(&function) != Primitive::none) describe_primitive(function);
  }
}

CallInst* call_primitive(IRBuilderBase& builder, Primitive primitive, ArrayRef<Value*> arguments) {
  return builder.CreateCall(declare(*builder.GetInsertBlock()->getModule(), primitive), arguments);
}

SmallVector<CallInst*> calls_to(Module& module, Primitive primitive) {
  return calls_to(module.getFunction((kPrefix + name_of(primitive)).str()));
}

}  // namespace rukh::compiler
