// How an exported function enters the library: it names its routine and hands over its arguments as plain words.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

#include "libs/base/status.hpp"

namespace rukh::linalg {

class Call;

/// A pointer, an integer, an enumerator, or the bits of a real number. Converting it would obey the caller's mode.
struct Argument {
  std::int64_t value;

  template <class T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  Argument(T integer) : value(integer) {}
  Argument(float real) : value(std::bit_cast<std::int32_t>(real)) {}
  Argument(double real) : value(std::bit_cast<std::int64_t>(real)) {}
  template <class T>
  Argument(T* pointer) : value(reinterpret_cast<std::intptr_t>(pointer)) {}

  template <class T>
  T as() const {
    if constexpr (std::is_pointer_v<T>)
      return reinterpret_cast<T>(value);
    else if constexpr (std::is_floating_point_v<T>)
      return std::bit_cast<T>(static_cast<std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>>(value));
    else
      return static_cast<T>(value);
  }
};

/// An enumeration of a library's interface, whose values run on from `first`.
struct Enumeration {
  std::int64_t first;
  std::string_view letters;                    ///< one for each value, as logs spell them
  std::int64_t allowed = std::ssize(letters);  ///< routines refuse the later values

  constexpr bool allows(std::int64_t value) const { return value >= first && value < first + allowed; }
};

/// A library's own number for an element type.
using TypeCode = int;

struct Parameter {
  enum Kind : std::uint8_t {
    enumerator,
    datatype,
    integer,
    scalar,
    pointer,
    array,
    stride,
    pivot_stride,  ///< which the _batched form has too
    count,
    real
  };
  Kind kind;
  const char* name;
  TypeCode type;                             ///< behind a pointer, unless another argument gives it
  const Enumeration* enumeration = nullptr;  ///< of an enumerator
};

/// An entry of a library's table, in one precision.
struct Routine {
  const char* family;
  TypeCode precision;
  TypeCode second_precision;  ///< the same, but for such routines as csscal
  bool is_blas;               ///< and not a solver, which may iterate, and has a log of its own
  bool answers_size_query;
  bool only_moves;                        ///< no element is computed from its old value
  std::span<const Parameter> parameters;  ///< of the strided form; the others pass strides of 0 and a count of 1
  void (*run)(Call& call, const Argument* arguments);
};

enum class Form : std::uint8_t { plain, batched, strided };

/// An exported function.
struct Entry {
  const char* name;
  const Routine& routine;
  Form form;
  bool wide;  ///< has 64-bit indices
};

/// The wrapper around every routine: it checks the handle and the enumerators, answers size queries, logs the call,
/// and turns every failure into a status.
Status enter(const Entry& entry, void* handle, std::span<const Argument> arguments) noexcept;

}  // namespace rukh::linalg
