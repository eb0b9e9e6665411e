// One list of arguments for a routine, and the calls that Rukh and the peers make of it.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>

#include "dense/matrices.hpp"

namespace rukh::bench {

struct Argument {
  enum Kind {
    integer,
    option,     ///< a value of one of the enumerations of rocBLAS and rocSOLVER, which have none in common
    real_zero,  ///< a tolerance or a bound that is passed by value
    pointer,    ///< the same for every problem
    operand,    ///< a matrix for each problem, and then its step if it has one. A batch adds its stride.
    each,       ///< a number for each problem, with no stride
    result,     ///< the same, where BLAS returns it. It follows the size of a batch.
    workspace,  ///< an array for each thread or stream
  };

  Argument(std::integral auto number) : kind(integer), value(number) {}
  template <class Enumeration>
    requires std::is_enum_v<Enumeration>
  Argument(Enumeration choice) : kind(option), value(choice) {}
  Argument(const void* address) : kind(pointer), value(reinterpret_cast<Index>(address)) {}
  Argument(const Matrices& a, Kind use = operand) : kind(use), value(reinterpret_cast<Index>(a.at(0))), matrices(a) {}
  explicit Argument(Kind alone) : kind(alone), value(0) {}

  Kind kind;
  Index value;
  std::optional<Matrices> matrices;
  bool for_rukh = true, for_peers = true;
};
using Arguments = std::vector<Argument>;

/// An argument that BLAS and LAPACK do not have.
Argument ours(Argument argument);
/// One that only they have.
Argument theirs(Argument argument);
/// Without those of the other side.
Arguments for_rukh(Arguments arguments);
Arguments for_peers(Arguments arguments);

Arguments operator+(Arguments front, const Arguments& back);

/// The arguments of a strided batch form.
Arguments strided(const Arguments& arguments, int count);

/// A library's function with its arguments.
///
/// On x86-64 every integer or pointer argument takes one word, and a function ignores those past its last. So a call is
/// a fixed row of words, whatever the routine, and one problem's row is the one before plus the operands' strides.
/// Real numbers go in registers of their own, and all that we pass are zero.
class Call {
 public:
  /// Says how to pass an integer, an option or a zero, where that is not by its value.
  using Convention = std::function<std::optional<Index>(const Argument&)>;

  Call(void* function, Arguments arguments, const Convention& convention = {});

  /// Solves problem b in one slot of the workspace.
  template <class Result = int>
  Result operator()(Index b = 0, Index slot = 0) const {
    const auto pass = [&]<std::size_t... i>(std::index_sequence<i...>) {
      using Function = Result (*)(decltype(Index{i})..., double, double, double);
      return reinterpret_cast<Function>(function_)(words_[i] + b * per_problem_[i] + slot * per_slot_[i]..., 0, 0, 0);
    };
    return used_ <= kWords / 2 ? pass(std::make_index_sequence<kWords / 2>())
                               : pass(std::make_index_sequence<kWords>());
  }

 private:
  static constexpr std::size_t kWords = 32;
  using Row = std::array<Index, kWords>;

  void* function_;
  Arguments arguments_;  ///< owns the operands
  std::size_t used_ = 0;
  Row words_, per_problem_{}, per_slot_{};
};

}  // namespace rukh::bench
