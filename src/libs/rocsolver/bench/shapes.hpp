// What rocsolver-bench knows of the routines beyond their table: how large each array is, and what it must hold.
#pragma once

#include <map>
#include <string_view>

#include "libs/base/scalar.hpp"

namespace rukh::bench {

using linalg::Index;

/// A routine's family, and its integers and enumerators by name.
struct Sizes {
  std::string_view family;
  std::map<std::string_view, Index> values;

  bool has(std::string_view name) const { return values.contains(name); }
  Index get(std::string_view name, Index otherwise) const { return has(name) ? values.at(name) : otherwise; }
};

/// What a size is if no flag gives it. The sizes before it among the parameters are known, and so are m and n.
Index default_size(const Sizes& sizes, std::string_view name);

struct Shape {
  Index rows, cols;
};
/// Of an array that has a leading dimension.
Shape matrix_shape(const Sizes& sizes, std::string_view name);
/// Enough for any other array.
Index vector_length(const Sizes& sizes);

/// Whether the routine takes this matrix as factors, as reflectors or as definite. One near the identity is all three.
bool is_near_identity(const Sizes& sizes, std::string_view name);

}  // namespace rukh::bench
