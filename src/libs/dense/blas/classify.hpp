// Looks through an array for NaN, infinity, zeros and subnormal numbers.
#pragma once

#include "libs/base/operand.hpp"
#include "libs/base/step.hpp"

namespace rukh::linalg {

/// Sets found[kind] for each kind of number, but the normal one, that the operand holds. A complex number is zero only
/// if both of its parts are.
struct Classify {
  enum Kind : std::uint8_t { nan, zero, infinity, subnormal, normal };

  Operand operand;
  int* found;

  Elementwise effort() const { return {operand.elements.count, operand.elements.height() * operand.elements.cols}; }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const BandShape& shape = operand.elements;
    const std::byte* const data = operand.starts()[b];
    team.each(shape.height(), shape.cols, [&](Index k, Index j) {
      const Index i = shape.first_row(j) + k;
      if (i >= shape.end_row(j)) return;
      const std::byte* const element = data + (i + shape.column_offset(j)) * operand.element_bytes;
      const Kind re = kind_of(element), im = kind_of(element + operand.element_bytes - operand.format.bytes);
      for (const Kind kind : {re, im}) {
        if (kind != normal && (kind != zero || re == im)) __atomic_store_n(&found[kind], 1, __ATOMIC_RELAXED);
      }
    });
  }

  RUKH_ANYWHERE Kind kind_of(const std::byte* part) const {
    const auto [part_bytes, fraction_bits] = operand.format;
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

}  // namespace rukh::linalg
