#include "libs/rocsolver/bench/shapes.hpp"

#include <rocsolver/rocsolver.h>

#include <algorithm>

namespace rukh::bench {
namespace {

Index rows_of(const Sizes& sizes) { return sizes.get("m", sizes.get("n", sizes.get("nb", 0))); }
Index cols_of(const Sizes& sizes) { return sizes.get("n", rows_of(sizes)); }

/// The order of the matrix that a routine applies from one side.
Index order_of(const Sizes& sizes) {
  return sizes.get("side", 0) == rocblas_side_right ? cols_of(sizes) : rows_of(sizes);
}

Shape reflectors(const Sizes& sizes) {
  const Index order = order_of(sizes), k = std::min(sizes.get("k", order), order);
  const bool by_rows = sizes.family.ends_with("lq") || sizes.get("storev", 0) == rocblas_row_wise;
  return by_rows ? Shape{k, order} : Shape{order, k};
}

Shape singular_vectors(const Sizes& sizes, bool left) {
  const Index length = left ? rows_of(sizes) : cols_of(sizes),
              svect = sizes.get(left ? "left_svect" : "right_svect", 0);
  const Index count = svect == rocblas_svect_all        ? length
                      : svect == rocblas_svect_singular ? std::min(rows_of(sizes), cols_of(sizes))
                                                        : 0;
  return left || sizes.family.ends_with("notransv") ? Shape{count > 0 ? length : 0, count} : Shape{count, length};
}

}  // namespace

Index default_size(const Sizes& sizes, std::string_view name) {
  if (name == "k") return sizes.has("side") ? order_of(sizes) : std::min(rows_of(sizes), cols_of(sizes));
  if (name == "max_sweeps") return 100;
  if (name == "nblocks") return 4;
  if (name == "nb") return sizes.get("n", 128);
  const bool is_order = name == "nrhs" || name == "iu" || name == "k2" || name == "nu" || name == "nv" || name == "nc";
  return is_order ? std::min(rows_of(sizes), cols_of(sizes)) : 1;
}

Shape matrix_shape(const Sizes& sizes, std::string_view name) {
  const Index m = rows_of(sizes), n = cols_of(sizes), k = sizes.get("k", 0);
  if (sizes.has("nblocks")) return {m, sizes.get("nblocks", 0) * (name == "X" ? sizes.get("nrhs", 0) : m)};
  if (sizes.has("nrhs") && name != "A") return {std::max(m, n), sizes.get("nrhs", 0)};
  if (sizes.family == "bdsqr")
    return name == "U" ? Shape{sizes.get("nu", 0), n} : Shape{n, sizes.get(name == "V" ? "nv" : "nc", 0)};
  if (sizes.has("left_svect") && name != "A") return singular_vectors(sizes, name == "U");
  if (name == "V" || (name == "A" && sizes.family.starts_with("orm"))) return reflectors(sizes);
  if (name == "T") return {k, k};
  if (name == "X" || name == "W") return {m, k};
  if (name == "Y") return {n, k};
  return {sizes.family == "bdsvdx" ? 2 * n : std::max(m, sizes.get("k2", 0)), n};
}

Index vector_length(const Sizes& sizes) { return std::max({rows_of(sizes), cols_of(sizes), sizes.get("k2", 0)}) + 1; }

bool is_near_identity(const Sizes& sizes, std::string_view name) {
  const auto starts = [&](std::string_view prefix) { return sizes.family.starts_with(prefix); };
  if (sizes.has("itype")) return name == "B";
  if (sizes.has("nblocks")) return true;
  const bool takes_factors =
      std::ranges::any_of(std::initializer_list<std::string_view>{"po", "or", "larf", "getrs", "getri", "getrf_npvt",
                                                                  "gecon", "sytrs", "trtri"},
                          starts);
  return takes_factors && (name == "A" || name == "V");
}

}  // namespace rukh::bench
