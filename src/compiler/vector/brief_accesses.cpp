// Gathers and scatters as calls, for a kernel that would be too long with each written out lane by lane.
//
//   %v = call <16 x i16> @rukh.gather.16xi16.i32x2(i16 %active, ptr %base, <16 x i32> %index)
//
// The module gets one such function for each width, size of element and kind of index.

#include "compiler/vector/builder.hpp"

namespace rukh::compiler {
namespace {

/// Each lane's address is base + index * scale, or without a base the index itself. `data` is null for a gather.
Value* call_lanes(StrandBuilder& builder, Value* base, Value* index, uint64_t scale, Type* element, Value* data) {
  Type* index_type = index->getType()->getScalarType();
  SmallVector<Value*> arguments{builder.bits(builder.mask()),
                                base ? base : ConstantPointerNull::get(builder.getPtrTy()), index};
  if (data) arguments.push_back(data);
  std::string name;
  raw_string_ostream(name) << (data ? "rukh.scatter." : "rukh.gather.") << builder.width() << 'x' << *element << '.'
                           << *index_type << 'x' << scale;
  Module& module = *builder.GetInsertBlock()->getModule();
  if (Function* known = module.getFunction(name)) return builder.CreateCall(known, arguments);

  Type* result = data ? builder.getVoidTy() : builder.wide(element);
  Function* function =
      Function::Create(FunctionType::get(result, map_to_vector(arguments, std::mem_fn(&Value::getType)), false),
                       GlobalValue::InternalLinkage, name, module);
  function->setDoesNotThrow();
  function->addFnAttr(Attribute::NoInline);
  StrandBuilder inner(*function, {.width = builder.width(), .part = builder.width(), .machine = &builder.machine()});
  inner.set_mask(inner.CreateBitCast(function->getArg(0), builder.mask()->getType()));
  const auto one_lane = [&](ArrayRef<Value*> x) -> Leaves {
    Value* address = base ? inner.CreateGEP(ArrayType::get(inner.getInt8Ty(), scale), function->getArg(1), x[0]) : x[0];
    if (!data) return {inner.CreateAlignedLoad(element, address, Align(1))};
    inner.CreateAlignedStore(x[1], address, Align(1));
    return {};
  };
  const Leaves loaded =
      inner.for_each_lane(SmallVector<Value*>(make_pointer_range(drop_begin(function->args(), 2))), one_lane, true);
  inner.CreateRet(data ? nullptr : loaded.front());
  return builder.CreateCall(function, arguments);
}

/// Elements of one size share a function.
Type* as_bits(StrandBuilder& builder, Type* element) {
  return builder.getIntNTy(builder.data_layout().getTypeSizeInBits(element));
}

}  // namespace

Value* call_gather(StrandBuilder& builder, Value* base, Value* index, uint64_t scale, Type* element) {
  return builder.CreateBitOrPointerCast(call_lanes(builder, base, index, scale, as_bits(builder, element), nullptr),
                                        builder.wide(element));
}

void call_scatter(StrandBuilder& builder, Value* base, Value* index, uint64_t scale, Value* data) {
  Type* element = as_bits(builder, data->getType()->getScalarType());
  call_lanes(builder, base, index, scale, element, builder.CreateBitOrPointerCast(data, builder.wide(element)));
}

}  // namespace rukh::compiler
