#include "compiler/matrix/routines.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

namespace rukh::compiler {
namespace {

/// So many terms of a sum are written out in each round of its loop.
constexpr unsigned kUnrolledTermBits = 3;

std::string table_layout(const Factor& factor) { return bits_not_in(factor.layout, "_"); }

unsigned lanes_read(const Product& product, const Factor& factor) {
  return product.wave_size >> StringRef(factor.layout).count('_');
}

class RoutineBuilder : public IRBuilder<> {
 public:
  explicit RoutineBuilder(Function& function)
      : IRBuilder(BasicBlock::Create(function.getContext(), "", &function)), function_(function) {}

  Value* argument(unsigned index) const { return function_.getArg(index); }
  Value* lanes() const { return argument(function_.arg_size() - 1); }
  static FixedVectorType* vector(Type* element, unsigned count) { return FixedVectorType::get(element, count); }

  Value* at(Type* type, Value* table, Value* place) {
    return CreateInBoundsGEP(type->getScalarType(), table, CreateZExt(place, getInt64Ty()));
  }
  Value* read(Type* type, Value* table, unsigned place = 0) {
    return CreateAlignedLoad(type, at(type, table, getInt32(place)), Align());
  }
  void write(Value* value, Value* table, unsigned place = 0) {
    CreateAlignedStore(value, at(value->getType(), table, getInt32(place)), Align());
  }
  Value* new_table(Type* type) {
    BasicBlock& entry = function_.getEntryBlock();
    AllocaInst* table = IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
    table->setAlignment(Align(8));
    return table;
  }

  void repeat(unsigned count, function_ref<void(Value*)> round) {
    write_loop(*this, count, {}, [&](Value* counter, const Carried&) {
      round(counter);
      return Carried();
    });
  }

  void choose(Value* condition, function_ref<void()> usual, function_ref<void()> otherwise) {
    const auto new_block = [&] { return BasicBlock::Create(getContext(), "", &function_); };
    const std::array sides{new_block(), new_block()};
    BasicBlock* after = new_block();
    CreateCondBr(condition, sides[0], sides[1], MDBuilder(getContext()).createLikelyBranchWeights());
    for (const auto [side, write_side] : zip(sides, std::array{usual, otherwise})) {
      SetInsertPoint(side);
      write_side();
      CreateBr(after);
    }
    SetInsertPoint(after);
  }

  /// Whether the first `count` lanes are all present.
  Value* are_present(unsigned count) { return CreateIsNull(CreateNot(CreateTrunc(lanes(), getIntNTy(count)))); }
  void if_any_absent(unsigned count, function_ref<void()> body) {
    choose(are_present(count), [] {}, body);
  }

  /// In a table for `count` lanes, gives each place of an absent lane the item that `other` returns for it.
  void fill_absent(Value* table, FixedVectorType* type, unsigned count, function_ref<Value*(Value*)> other) {
    repeat(type->getNumElements(), [&](Value* place) {
      Value* present =
          CreateTrunc(CreateLShr(lanes(), CreateZExt(CreateAnd(place, count - 1), getInt64Ty())), getInt1Ty());
      Value* own = at(type, table, place);
      write(CreateSelect(present, read(type->getElementType(), own), other(place)), own);
    });
  }

  void copy(Value* to, Value* from, Type* type) {
    CreateMemCpy(to, Align(), from, Align(), function_.getDataLayout().getTypeStoreSize(type));
  }

 private:
  Function& function_;
};

Function* routine(Module& module, const Twine& name, unsigned pointers, unsigned integers,
                  function_ref<void(RoutineBuilder&)> body) {
  const std::string full_name = (kTableRoutine + name).str();
  if (Function* known = module.getFunction(full_name)) return known;
  LLVMContext& context = module.getContext();
  SmallVector<Type*> parameters(pointers, PointerType::getUnqual(context));
  parameters.append(integers, Type::getInt64Ty(context));
  Function* function = Function::Create(FunctionType::get(Type::getVoidTy(context), parameters, false),
                                        GlobalValue::InternalLinkage, full_name, module);
  function->setDoesNotThrow();
  function->setWillReturn();
  function->addFnAttr(Attribute::NoInline);
  RoutineBuilder builder(*function);
  body(builder);
  builder.CreateRetVoid();
  return function;
}

std::string name_for(const Product& product, unsigned operand) {
  const Factor& factor = product.factor(operand);
  return (factor.number->name + "." + Twine(lanes_read(product, factor)) + "x" + Twine(product.items(factor.layout)))
      .str();
}

/// Transposes each square of 4 by 4 elements that four vectors form side by side.
std::array<Value*, 4> transpose_squares(IRBuilderBase& builder, const std::array<Value*, 4>& rows) {
  const int count = member_count(rows[0]->getType());
  const auto mix = [&](Value* a, Value* b, std::array<int, 4> picks) {
    const auto source = [&](int i) { return i / 4 * 4 + picks[i % 4] % 4 + picks[i % 4] / 4 * count; };
    return builder.CreateShuffleVector(a, b, map_to_vector(seq(count), source));
  };
  std::array<Value*, 4> pairs{}, columns{};
  for (const int i : seq(4))
    pairs[i] = mix(rows[i / 2 * 2], rows[i / 2 * 2 + 1], i % 2 == 0 ? std::array{0, 4, 1, 5} : std::array{2, 6, 3, 7});
  for (const int i : seq(4))
    columns[i] = mix(pairs[i / 2], pairs[i / 2 + 2], i % 2 == 0 ? std::array{0, 1, 4, 5} : std::array{2, 3, 6, 7});
  return columns;
}

/// Keeps the sums of a few rows of D in registers, and adds to each an item of A times a row of B. Sums of bytes are
/// exact in floats.
class TileMultiplier {
 public:
  TileMultiplier(const Routines& routines, RoutineBuilder& builder)
      : product_(routines.product),
        builder_(builder),
        a_(table_layout(product_.a)),
        b_(table_layout(product_.b)),
        row_(RoutineBuilder::vector(routines.table_type(0)->getElementType(), 1U << bits_in(kColumnBits, b_).size())) {
    const unsigned sums = routines.register_bits == 512 ? 16 : 8;  // half of the registers
    const unsigned for_row = divideCeil(row_->getPrimitiveSizeInBits().getFixedValue(), routines.register_bits);
    const std::string rows = bits_in((kRowBits + kBlockBits).str(), product_.d);
    rows_ = StringRef(rows).take_front(Log2_32(std::max(sums / for_row, 1U)));
    tiles_ = rows.substr(rows_.size());
  }

  void write() {
    builder_.repeat(1U << tiles_.size(), [&](Value* tile) { write_tile(tile); });
  }

 private:
  void write_tile(Value* tile) {
    Value* c = builder_.at(row_, builder_.argument(0), move_bits(builder_, tile, tiles_, product_.d));
    const auto place_of = [&](unsigned row) { return move_bits(row, rows_, product_.d); };
    Carried sums = map_to_vector<16>(seq(1U << rows_.size()), [&](unsigned row) {
      return product_.a.number->is_integer() ? Constant::getNullValue(row_) : builder_.read(row_, c, place_of(row));
    });
    const std::string terms = product_.terms();
    const StringRef unrolled = StringRef(terms).take_front(kUnrolledTermBits),
                    rounds = StringRef(terms).substr(unrolled.size());
    sums = write_loop(builder_, 1U << rounds.size(), sums, [&](Value* round, const Carried& before) {
      const auto start_in = [&](StringRef layout) {
        return builder_.CreateAdd(move_bits(builder_, tile, tiles_, layout),
                                  move_bits(builder_, round, rounds, layout));
      };
      return add_terms({start_in(a_), start_in(b_), start_in(product_.a.layout)}, unrolled, before);
    });
    for (auto [row, sum] : enumerate(sums)) {
      if (product_.a.number->is_integer()) {
        Type* words = VectorType::getInteger(row_);
        sum = builder_.CreateAdd(builder_.CreateFPToSI(sum, words), builder_.read(words, c, place_of(row)));
      }
      builder_.write(sum, c, place_of(row));
    }
  }

  /// From those places on, in the tables of A, of B and of the positions.
  Carried add_terms(std::array<Value*, 3> starts, StringRef terms, Carried sums) {
    Value* a = builder_.at(row_, builder_.argument(1), starts[0]);
    Value* b = builder_.at(row_, builder_.argument(2), starts[1]);
    for (const unsigned term : seq(1U << terms.size())) {
      for (auto [row, sum] : enumerate(sums)) {
        const auto place_in = [&](StringRef layout) {
          return move_bits(row, rows_, layout) | move_bits(term, terms, layout);
        };
        Value* chosen = b;
        if (product_.is_sparse()) {
          Type* byte = builder_.getInt8Ty();
          Value* k =
              builder_.read(byte, builder_.at(byte, builder_.argument(3), starts[2]), place_in(product_.a.layout));
          chosen = builder_.at(row_, b, move_bits(builder_, builder_.CreateZExt(k, builder_.getInt32Ty()), "01", b_));
        }
        Value* scalar = builder_.read(row_->getElementType(), a, place_in(a_));
        Value* factor = builder_.CreateVectorSplat(row_->getNumElements(), scalar);
        sum = product_.a.number->add_term(builder_, factor, builder_.read(row_, chosen, place_in(b_)), sum);
      }
    }
    return sums;
  }

  const Product& product_;
  RoutineBuilder& builder_;
  const std::string a_, b_;
  FixedVectorType* row_;
  std::string rows_, tiles_;  ///< the layouts of the counters of a tile's rows, and of the tiles
};

}  // namespace

FixedVectorType* Routines::table_type(unsigned operand) const {
  const Factor& factor = product.factor(operand);
  return FixedVectorType::get(factor.number->real_type(module.getContext()), 1U << table_layout(factor).size());
}

Function* Routines::converter(unsigned operand) const {
  const Factor& factor = product.factor(operand);
  const std::string name = "convert." + name_for(product, operand) + "." + std::to_string(product.wave_size);
  return routine(module, name, 2, 1, [&](RoutineBuilder& builder) {
    FixedVectorType* table = table_type(operand);
    const unsigned count = lanes_read(product, factor);
    Type* given = RoutineBuilder::vector(factor.number->item_type(module.getContext()), count);
    builder.repeat(product.items(factor.layout), [&](Value* item) {
      Value* from = builder.at(given, builder.argument(1), builder.CreateShl(item, product.lane_bits()));
      builder.write(factor.number->widen(builder, builder.read(given, from), table->getElementType()),
                    builder.at(table, builder.argument(0), builder.CreateShl(item, Log2_32(count))));
    });
    builder.if_any_absent(count, [&] {
      builder.fill_absent(builder.argument(0), table, count,
                          [&](Value*) { return ConstantFP::getZero(table->getElementType()); });
    });
  });
}

Function* Routines::loader(unsigned operand, int64_t stride) const {
  const Factor& factor = product.factor(operand);
  const bool has_runs = product.items(factor.layout) >= 4 && table_type(operand)->getElementType()->isFloatTy() &&
                        8 * stride == factor.number->item_type(module.getContext())->getScalarSizeInBits();
  return has_runs ? run_loader(operand) : row_loader(operand);
}

/// For items that lie apart. The same item of neighbouring lanes then mostly lies in one row of memory.
Function* Routines::row_loader(unsigned operand) const {
  const Factor& factor = product.factor(operand);
  return routine(module, "load_rows." + name_for(product, operand), 2, 3, [&](RoutineBuilder& builder) {
    const unsigned count = lanes_read(product, factor), group = register_bits / 32;
    FixedVectorType* table = table_type(operand);
    Type* item = factor.number->item_type(module.getContext());
    FixedVectorType* row = RoutineBuilder::vector(item, group);
    Value* zero = builder.new_table(item);
    builder.write(Constant::getNullValue(item), zero);
    builder.repeat(count / group, [&](Value* round) {
      Value* first = builder.CreateShl(round, Log2_32(group));
      Value* own = builder.at(builder.getPtrTy(), builder.argument(1), first);
      Value* pointers = builder.CreateFreeze(builder.read(RoutineBuilder::vector(builder.getPtrTy(), group), own));
      Value* start = builder.CreateExtractElement(pointers, uint64_t{0});
      Value* present = builder.CreateLShr(builder.lanes(), builder.CreateZExt(first, builder.getInt64Ty()));
      const auto for_items = [&](function_ref<Value*(Value*)> read) {
        builder.repeat(product.items(factor.layout), [&](Value* number) {
          Value* offset = builder.CreateMul(builder.CreateZExt(number, builder.getInt64Ty()), builder.argument(3));
          Value* items = read(builder.CreateAdd(offset, builder.argument(2)));
          Value* place = builder.CreateAdd(builder.CreateShl(number, Log2_32(count)), first);
          builder.write(factor.number->widen(builder, items, table->getElementType()),
                        builder.at(table, builder.argument(0), place));
        });
      };
      const auto in_row = [&](Value* offset) { return builder.read(row, builder.CreatePtrAdd(start, offset)); };
      const auto one_by_one = [&](Value* offset) {
        Value* items = PoisonValue::get(row);
        for (const uint64_t lane : seq(group)) {
          Value* address = builder.CreatePtrAdd(builder.read(builder.getPtrTy(), own, lane), offset);
          address = builder.CreateSelect(builder.CreateIsNull(builder.CreateAnd(present, 1U << lane)), zero, address);
          items = builder.CreateInsertElement(items, builder.read(item, address), lane);
        }
        return items;
      };
      Value* neighbours =
          builder.CreateGEP(item, start, builder.CreateStepVector(RoutineBuilder::vector(builder.getInt64Ty(), group)));
      Value* fitting = builder.CreateBitCast(builder.CreateICmpEQ(pointers, neighbours), builder.getIntNTy(group));
      fitting = builder.CreateAnd(fitting, builder.CreateTrunc(present, fitting->getType()));
      builder.choose(
          builder.CreateIsNull(builder.CreateNot(fitting)), [&] { for_items(in_row); }, [&] { for_items(one_by_one); });
    });
  });
}

/// For items that lie together. It takes four each from as many lanes as a register has floats, and transposes them.
Function* Routines::run_loader(unsigned operand) const {
  const Factor& factor = product.factor(operand);
  return routine(module, "load_runs." + name_for(product, operand), 2, 3, [&](RoutineBuilder& builder) {
    const unsigned count = lanes_read(product, factor), items = product.items(factor.layout),
                   group = register_bits / 32;
    Type* item = factor.number->item_type(module.getContext());
    Type* quad = builder.getIntNTy(4 * item->getScalarSizeInBits());
    Value* offset = builder.argument(2);

    FixedVectorType* pointers_type = RoutineBuilder::vector(builder.getPtrTy(), count);
    Value* mended = builder.new_table(pointers_type);
    Value* zeros = builder.new_table(RoutineBuilder::vector(item, items));
    builder.if_any_absent(count, [&] {
      builder.write(Constant::getNullValue(RoutineBuilder::vector(item, items)), zeros);
      builder.copy(mended, builder.argument(1), pointers_type);
      Value* to_zeros = builder.CreatePtrAdd(zeros, builder.CreateNeg(offset));
      builder.fill_absent(mended, pointers_type, count, [&](Value*) { return to_zeros; });
    });
    Value* pointers = builder.CreateSelect(builder.are_present(count), builder.argument(1), mended);

    builder.repeat(count / group, [&](Value* round) {
      Value* first = builder.CreateShl(round, Log2_32(group));
      Value* own = builder.at(pointers_type, pointers, first);
      Value* table = builder.at(builder.getFloatTy(), builder.argument(0), first);
      const auto sources = map_to_vector(seq(group), [&](unsigned lane) {
        return builder.CreatePtrAdd(builder.read(builder.getPtrTy(), own, lane), offset);
      });
      for (const unsigned number : seq(items / 4)) {
        std::array<Value*, 4> rows{};
        for (auto [row, floats] : enumerate(rows)) {
          Value* quads = PoisonValue::get(RoutineBuilder::vector(quad, group / 4));
          for (const uint64_t i : seq(group / 4))
            quads = builder.CreateInsertElement(quads, builder.read(quad, sources[4 * i + row], number), i);
          quads = builder.CreateBitCast(quads, RoutineBuilder::vector(item, group));
          floats = factor.number->widen(builder, quads, builder.getFloatTy());
        }
        for (const auto [column, floats] : enumerate(transpose_squares(builder, rows)))
          builder.write(floats, table, (4 * number + column) * count);
      }
    });
  });
}

Function* Routines::multiplier() const {
  return routine(module, "multiply." + product.name(), 4, 1, [&](RoutineBuilder& builder) {
    FixedVectorType* type = RoutineBuilder::vector(table_type(0)->getElementType(), 1U << product.d.size());
    Value* before = builder.new_table(type);
    builder.if_any_absent(product.wave_size, [&] { builder.copy(before, builder.argument(0), type); });
    TileMultiplier(*this, builder).write();
    builder.if_any_absent(product.wave_size, [&] {
      builder.fill_absent(builder.argument(0), type, product.wave_size, [&](Value* place) {
        return builder.read(type->getElementType(), builder.at(type, before, place));
      });
    });
  });
}

}  // namespace rukh::compiler
