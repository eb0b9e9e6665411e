// The functions that multiply matrices for a whole wave on a processor with vector registers. They are written when a
// module first needs them, and are never inlined, so that a kernel with many products stays short.
//
// They work on *tables*, which have a matrix's items in the order of their places. The table of A or B has floats or
// doubles, and leaves out the lanes that are not read. The last argument of each is the set of lanes that are present.
#pragma once

#include "compiler/matrix/product.hpp"

namespace rukh::compiler {

inline constexpr StringLiteral kTableRoutine = "rukh.matrix.tables.";

struct Routines {
  Module& module;
  Product product;
  unsigned register_bits;

  /// The type of the table of A or B.
  FixedVectorType* table_type(unsigned operand) const;

  /// (table, items, lanes): makes the table of A or B from one of the items as they are.
  Function* converter(unsigned operand) const;
  /// (table, pointers, offset, stride, lanes): makes it from each lane's pointer + offset + item * stride. The function
  /// suits that stride.
  Function* loader(unsigned operand, int64_t stride) const;
  /// (c, a, b, positions, lanes): turns C into D.
  Function* multiplier() const;

 private:
  Function* run_loader(unsigned operand) const;
  Function* row_loader(unsigned operand) const;
};

}  // namespace rukh::compiler
