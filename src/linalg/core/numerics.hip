// ROCBLAS_CHECK_NUMERICS: looks through a call's operands for NaN, infinity and subnormal numbers.
#include <cstdio>

#include "linalg/core/call.hpp"
#include "linalg/for_each.hpp"

namespace rukh::linalg {
namespace {

enum Finding : std::uint8_t { nan, zero, infinity, subnormal, normal };

/// Enough about an element type to classify its bits.
struct Format {
  int part_bytes = 0;  ///< 0 for integers, which are never abnormal
  int fraction_bits = 0;

  RUKH_ANYWHERE Finding classify(const std::byte* part) const {
    const std::uint64_t bits = part_bytes == 2   ? *reinterpret_cast<const std::uint16_t*>(part)
                               : part_bytes == 4 ? *reinterpret_cast<const std::uint32_t*>(part)
                                                 : *reinterpret_cast<const std::uint64_t*>(part);
    const std::uint64_t all = ~std::uint64_t{0} >> (65 - 8 * part_bytes), size = bits & all;
    const std::uint64_t infinite = all >> fraction_bits << fraction_bits;
    return size > infinite              ? nan
           : size == infinite           ? infinity
           : size == 0                  ? zero
           : size >> fraction_bits == 0 ? subnormal
                                        : normal;
  }
};

Format format_of(rocblas_datatype type) {
  switch (type) {
    case rocblas_datatype_f16_r: return {2, 10};
    case rocblas_datatype_bf16_r: return {2, 7};
    case rocblas_datatype_f32_r:
    case rocblas_datatype_f32_c: return {4, 23};
    case rocblas_datatype_f64_r:
    case rocblas_datatype_f64_c: return {8, 52};
    default: return {};
  }
}

}  // namespace

void check_numerics(const Call& call, const Operand& operand, bool is_input, bool on_host) {
  const Format format = format_of(operand.type);
  if (format.part_bytes == 0) return;
  Handle& handle = call.handle();
  void* memory = nullptr;
  check(hipHostMalloc(&memory, normal * sizeof(int), hipHostMallocDefault));
  const Memory owned(memory);
  int* const found = static_cast<int*>(memory);
  std::fill_n(found, normal, 0);

  const Index bytes = operand.element_bytes;
  const Batch<const std::byte> start = operand.starts();
  const auto step = [=, shape = BandShape(operand.elements)](Index k, Index j, const std::byte* data) {
    const Index i = shape.first_row(j) + k;
    if (i >= shape.end_row(j)) return;
    const std::byte* const element = data + (i + shape.column_offset(j)) * bytes;
    const Finding re = format.classify(element), im = format.classify(element + bytes - format.part_bytes);
    for (const Finding finding : {re, im}) {
      if (finding != normal && (finding != zero || re == im)) __atomic_store_n(&found[finding], 1, __ATOMIC_RELAXED);
    }
  };
  const Extent elements{operand.elements.count, operand.elements.height(), operand.elements.cols};
  if (on_host) {
    for (Index b = 0; b < elements.count; ++b)
      detail::visit_tile(step, Fill::full, 0, elements.rows, 0, elements.cols, start[b]);
  } else {
    call.dispatch([=](auto& device) { for_each(device, elements, step, start); });
    handle.synchronize();
  }

  const unsigned mode = handle.numerics_checks;
  const bool abnormal =
      found[nan] || found[infinity] || (found[subnormal] && !(mode & rocblas_check_numerics_mode_only_nan_inf));
  if ((mode & rocblas_check_numerics_mode_info) || (abnormal && (mode & rocblas_check_numerics_mode_warn))) {
    std::fprintf(stderr, "Function name:\t%s :- %s :\t has_NaN %d has_zero %d has_Inf %d has_denorm %d\n",
                 call.entry().name, is_input ? "Input" : "Output", found[nan], found[zero], found[infinity],
                 found[subnormal]);
  }
  require(!abnormal || !(mode & rocblas_check_numerics_mode_fail), rocblas_status_check_numerics_fail);
}

}  // namespace rukh::linalg
