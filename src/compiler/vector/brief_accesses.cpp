// Gathers and scatters as calls, for a kernel that would be too long with each written out lane by lane.
//
//   %v = call <16 x i16> @rukh.gather.16xi16.i32x2(i16 %active, ptr %base, <16 x i32> %index)
//
// The module gets one such function for each width, size of element and kind of index, and for each constant stride.
// It looks whether the addresses are consecutive, so its callers need no such test, and lose little by that.

#include "compiler/vector/builder.hpp"

namespace rukh::compiler {
namespace {

/// Each lane's address is base + index * scale, or without a base the index itself. `data` is null for a gather.
struct LaneAccess {
  Value* base;
  Value* index;
  uint64_t scale;
  Type* element;
  Value* data;
};

class BriefAccess {
 public:
  BriefAccess(StrandBuilder& builder, const LaneAccess& access)
      : builder_(builder), access_(access), size_(access.element->getIntegerBitWidth() / 8) {}

  Leaves write() {
    if (size_ % access_.scale != 0) return apart();
    Value* index =
        access_.base ? access_.index : builder_.CreatePtrToInt(access_.index, builder_.wide(builder_.getInt64Ty()));
    Type* type = index->getType()->getScalarType();
    const auto step = static_cast<int64_t>(size_ / access_.scale);
    if (isa<Constant>(index) && index != builder_.steps(type, step)) return apart();

    Value* lane = builder_.first_active_lane();
    Value* first = builder_.CreateExtractElement(index, lane);
    Value* origin =
        builder_.CreateSub(first, builder_.CreateMul(builder_.CreateTrunc(lane, type), ConstantInt::get(type, step)));
    Value* strays = builder_.active(
        builder_.CreateICmpNE(index, builder_.CreateAdd(builder_.splat(origin), builder_.steps(type, step))));
    Value* fits = builder_.CreateAnd(builder_.CreateNot(builder_.any(strays)),
                                     builder_.stays_in_range(first, step * builder_.width(), true));
    const bool masks = (builder_.machine().masked_sizes & size_) != 0;
    if (!masks) fits = builder_.CreateAnd(fits, builder_.all(builder_.mask()));
    const auto together = [&] {
      Value* start = builder_.CreateGEP(access_.element, address(builder_.CreateExtractElement(access_.index, lane)),
                                        builder_.CreateNeg(lane));
      return builder_.choose(
          masks ? builder_.all(builder_.mask()) : builder_.getTrue(), [&] { return whole(start); },
          [&] { return masked(start); });
    };
    return builder_.choose(fits, together, [&] { return apart(); }, true);
  }

 private:
  /// Of one lane, or of all.
  Value* address(Value* index) {
    return access_.base ? builder_.CreateGEP(ArrayType::get(builder_.getInt8Ty(), access_.scale), access_.base, index)
                        : index;
  }

  Leaves move(Value* pointer, Type* type, Value* data) {
    if (!data) return {builder_.CreateAlignedLoad(type, pointer, Align(1))};
    builder_.CreateAlignedStore(data, pointer, Align(1));
    return {};
  }

  Leaves whole(Value* start) { return move(start, builder_.wide(access_.element), access_.data); }

  Leaves masked(Value* start) {
    if (!access_.data)
      return {builder_.CreateMaskedLoad(builder_.wide(access_.element), start, Align(1), builder_.mask())};
    builder_.CreateMaskedStore(access_.data, start, Align(1), builder_.mask());
    return {};
  }

  Leaves apart() {
    const Machine& machine = builder_.machine();
    const auto each_lane = [&] {
      Leaves inputs{access_.index};
      if (access_.data) inputs.push_back(access_.data);
      const auto one = [&](ArrayRef<Value*> x) {
        return move(address(x[0]), access_.element, access_.data ? x[1] : nullptr);
      };
      return builder_.for_each_lane(inputs, one, true);
    };
    if (access_.data || (machine.gathered_sizes & size_) == 0) return each_lane();
    const auto instruction = [&] {
      return Leaves{builder_.CreateMaskedGather(builder_.wide(access_.element), address(access_.index), Align(1),
                                                builder_.mask())};
    };
    return builder_.choose(machine.fast_gathers ? builder_.getFalse() : builder_.all(builder_.mask()), each_lane,
                           instruction, true);
  }

  StrandBuilder& builder_;
  const LaneAccess access_;
  const uint64_t size_;
};

/// Of an index that is 0, stride, 2 * stride...
std::optional<int64_t> constant_stride(StrandBuilder& builder, Value* index) {
  const auto* second =
      isa<Constant>(index) ? dyn_cast_or_null<ConstantInt>(cast<Constant>(index)->getAggregateElement(1)) : nullptr;
  if (!second || index != builder.steps(second->getType(), second->getSExtValue())) return std::nullopt;
  return second->getSExtValue();
}

Value* call_lanes(StrandBuilder& builder, LaneAccess access) {
  const std::optional<int64_t> stride = constant_stride(builder, access.index);
  SmallVector<Value*> arguments{builder.bits(builder.mask())};
  if (access.base) arguments.push_back(access.base);
  if (!stride) arguments.push_back(access.index);
  if (access.data) arguments.push_back(access.data);
  std::string name;
  raw_string_ostream(name) << (access.data ? "rukh.scatter." : "rukh.gather.") << builder.width() << 'x'
                           << *access.element << '.' << *access.index->getType()->getScalarType() << 'x' << access.scale
                           << (stride ? ".by" + std::to_string(*stride) : "");
  Module& module = *builder.GetInsertBlock()->getModule();
  if (Function* known = module.getFunction(name)) return builder.CreateCall(known, arguments);

  Type* result = access.data ? builder.getVoidTy() : builder.wide(access.element);
  Function* function =
      Function::Create(FunctionType::get(result, map_to_vector(arguments, std::mem_fn(&Value::getType)), false),
                       GlobalValue::InternalLinkage, name, module);
  function->setDoesNotThrow();
  function->addFnAttr(Attribute::NoInline);
  StrandBuilder inner(*function, {.width = builder.width(), .part = builder.width(), .machine = &builder.machine()});
  Argument* next = function->arg_begin();
  inner.set_mask(inner.CreateBitCast(next++, builder.mask()->getType()));
  if (access.base) access.base = next++;
  if (!stride) access.index = inner.CreateFreeze(next++);
  if (access.data) access.data = next;
  const Leaves loaded = BriefAccess(inner, access).write();
  inner.CreateRet(access.data ? nullptr : loaded.front());
  return builder.CreateCall(function, arguments);
}

/// Elements of one size share a function.
Type* as_bits(StrandBuilder& builder, Type* element) {
  return builder.getIntNTy(builder.data_layout().getTypeSizeInBits(element));
}

}  // namespace

Value* call_gather(StrandBuilder& builder, Value* base, Value* index, uint64_t scale, Type* element) {
  return builder.CreateBitOrPointerCast(call_lanes(builder, {base, index, scale, as_bits(builder, element), nullptr}),
                                        builder.wide(element));
}

void call_scatter(StrandBuilder& builder, Value* base, Value* index, uint64_t scale, Value* data) {
  Type* element = as_bits(builder, data->getType()->getScalarType());
  call_lanes(builder, {base, index, scale, element, builder.CreateBitOrPointerCast(data, builder.wide(element))});
}

}  // namespace rukh::compiler
