// The vector forms of threadIdx. The scheduler knows those of a strand's first thread, and only if the strand is in
// rows.

#include "compiler/vector/values.hpp"

namespace rukh::compiler {
namespace {

using Position = std::array<Value*, 3>;

Value* block_size(StrandBuilder& builder, unsigned axis) {
  return call_primitive(builder, along(Primitive::block_dim_x, axis));
}

/// Each part starts where the one before it ends, or at the start of the next row.
Position start_in_rows(StrandBuilder& builder, unsigned part) {
  Position position;
  for (const unsigned axis : {0, 1, 2}) position[axis] = call_primitive(builder, along(Primitive::thread_x, axis));
  for (; part != 0; --part) {
    Value* step = builder.getInt32(builder.width());
    for (const unsigned axis : {0, 1}) {
      Value* next = builder.CreateAdd(position[axis], step);
      Value* wraps = builder.CreateICmpEQ(next, block_size(builder, axis));
      position[axis] = builder.CreateSelect(wraps, builder.getInt32(0), next);
      step = builder.CreateZExt(wraps, builder.getInt32Ty());
    }
    position[2] = builder.CreateAdd(position[2], step);
  }
  return position;
}

/// A block of one row has no next row for the idle lanes of its last strand to run into.
Value* row_length(StrandBuilder& builder) {
  Value* rows = builder.CreateMul(block_size(builder, 1), block_size(builder, 2));
  return builder.CreateSelect(builder.CreateICmpEQ(rows, builder.getInt32(1)), builder.getInt32(1024),
                              block_size(builder, 0));
}

/// Of one index or of a vector of them. They and the sizes are at most 1024, so a product with a reciprocal is exact.
Position position_at(StrandBuilder& builder, Value* index) {
  constexpr unsigned kFractionBits = 21;
  const auto like_index = [&](Value* size) { return index->getType()->isVectorTy() ? builder.splat(size) : size; };
  Position position;
  for (const unsigned axis : {0, 1}) {
    Value* size = axis == 0 ? row_length(builder) : block_size(builder, 1);
    Value* reciprocal =
        builder.CreateAdd(builder.CreateUDiv(builder.getInt32(1 << kFractionBits), size), builder.getInt32(1));
    Value* quotient = builder.CreateLShr(builder.CreateMul(index, like_index(reciprocal)), kFractionBits);
    position[axis] = builder.CreateSub(index, builder.CreateMul(quotient, like_index(size)));
    index = quotient;
  }
  position[2] = index;
  return position;
}

}  // namespace

Value* lanes_with_threads(StrandBuilder& builder) {
  const bool padded = builder.layout().padded;
  Value* threads = padded ? call_primitive(builder, Primitive::row_length) : block_size(builder, 0);
  if (!padded) {
    for (const unsigned axis : {1, 2}) threads = builder.CreateMul(block_size(builder, axis), threads);
  }
  Value* left =
      builder.CreateSub(threads, call_primitive(builder, padded ? Primitive::thread_x : Primitive::thread_index));
  return builder.CreateICmpSLT(builder.steps(builder.getInt32Ty(), 1), builder.splat(left));
}

std::optional<Coordinate> widen_coordinate(StrandBuilder& builder, Primitive primitive) {
  if (primitive < Primitive::thread_x || primitive > Primitive::thread_index) return std::nullopt;
  if (builder.layout().alone) return Coordinate{builder.getInt32(0)};
  const unsigned part = builder.part().value_or(0);
  const auto index = [&] {
    Value* first = call_primitive(builder, Primitive::thread_index);
    return part == 0 ? first : builder.CreateAdd(first, builder.getInt32(part * builder.width()));
  };
  if (primitive == Primitive::thread_index) return Coordinate{index()};
  const unsigned axis = static_cast<unsigned>(primitive) - static_cast<unsigned>(Primitive::thread_x);
  if (builder.layout().in_rows) {
    Value* first = start_in_rows(builder, part)[axis];
    // Told of the alignment, LLVM can settle much of what waves compute from their place in the block.
    return Coordinate{axis == 0 && builder.layout().is_wave() ? builder.CreateAnd(first, -builder.width()) : first};
  }

  const Position first = position_at(builder, index());
  const Position lanes =
      position_at(builder, builder.CreateAdd(builder.splat(index()), builder.steps(builder.getInt32Ty(), 1)));
  Value* end = builder.CreateAdd(first[0], builder.getInt32(builder.width()));
  Value* room = row_length(builder);
  if (axis == 2) {
    end = builder.CreateAdd(builder.CreateMul(first[1], room), end);
    room = builder.CreateMul(block_size(builder, 1), room);
  }
  return Coordinate{first[axis], builder.CreateICmpULE(end, room),
                    builder.CreateSub(lanes[axis], builder.splat(first[axis]))};
}

}  // namespace rukh::compiler
