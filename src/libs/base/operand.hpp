// The arrays that a call reads and writes, with their element type erased, for the checks that all routines share.
#pragma once

#include <limits>

#include "libs/base/band.hpp"
#include "libs/base/half.hpp"

namespace rukh::linalg {

/// How a real number, or each part of a complex one, is laid out in IEEE's way. Both are 0 for an integer.
struct Format {
  int bytes = 0;
  int fraction_bits = 0;
};

template <class T>
inline constexpr Format kFormat =
    std::is_floating_point_v<Real<T>> ? Format{sizeof(Real<T>), std::numeric_limits<Real<T>>::digits - 1} : Format{};
template <>
inline constexpr Format kFormat<Half>{2, 10};
template <>
inline constexpr Format kFormat<Bfloat16>{2, 7};

/// The same batch, with another element type.
template <class T, class U>
Batch<T> batch_cast(Batch<U> start) {
  return {reinterpret_cast<T*>(start.data), reinterpret_cast<T* const*>(start.pointers), start.stride, start.offset};
}

struct Operand {
  /// Whether an access happens. A scalar in device memory leaves that open.
  enum class Use : std::uint8_t { no, maybe, yes };

  Bands<const std::byte> elements;  ///< with offsets and strides in elements
  Format format;
  Index element_bytes;
  Use read = Use::yes;
  bool written = false;

  template <class T>
  explicit Operand(Bands<T> a)
      : elements{a, batch_cast<const std::byte>(a.start), a.count},
        format(kFormat<std::remove_const_t<T>>),
        element_bytes(sizeof(T)) {
    if (a.empty()) read = Use::no;
  }
  template <class T>
  explicit Operand(Vectors<T> x) : Operand(Bands<T>{BandShape::dense(1, x.size, x.stride), x.start, x.count}) {}
  template <class T>
  explicit Operand(Matrices<T> a, Fill fill = Fill::full)
      : Operand(Bands<T>{a.row_stride == 1 ? BandShape::dense(a.rows, a.cols, a.col_stride, fill)
                                           : BandShape::dense(a.cols, a.rows, a.row_stride, flipped(fill)),
                         a.start, a.count}) {}

  /// Where each problem starts, counted in bytes.
  constexpr Batch<const std::byte> starts() const {
    const Batch<const std::byte>& start = elements.start;
    return {start.data, start.pointers, start.stride * element_bytes, start.offset * element_bytes};
  }

  /// The operand is not read if `factor` is zero.
  template <class T>
  Operand times(Scalar<T> factor) const {
    Operand result = *this;
    result.read = std::min(read, !factor.known() ? Use::maybe : factor.get() == T(0) ? Use::no : Use::yes);
    return result;
  }
};

template <class... View>
Operand reads(View... view) {
  return Operand(view...);
}

template <class... View>
Operand updates(View... view) {
  Operand operand(view...);
  operand.written = !operand.elements.empty();
  return operand;
}

template <class... View>
Operand writes(View... view) {
  return updates(view...).times(Scalar<float>(0));
}

}  // namespace rukh::linalg
