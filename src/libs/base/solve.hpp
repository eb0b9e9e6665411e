// The end of every solver's routine: the size query, the pointers, the workspace, and then the work.
//
// A routine first checks the enumerators that it does not take and makes its views, which checks the sizes. Unlike in
// BLAS, an empty problem goes all the way, since it still has its `info` to set.
#pragma once

#include "libs/base/call.hpp"

namespace rukh::linalg {

/// An array argument. Only one without elements may be null, whatever the number of problems.
struct Needed {
  bool given;
  Operand operand;

  Needed(const Operand& array)
      : given(array.elements.start || array.elements.rows <= 0 || array.elements.cols <= 0), operand(array) {
    if (array.elements.count > 0) require_possible(array.elements.rows, array.elements.cols);
  }
  /// An argument that the routine may leave alone, or whose extent only the device knows.
  Needed(bool is_given) : given(is_given), operand(Vectors<float>{}) {}
};

/// An output of one element for each problem, which may be null in an empty batch.
template <class T>
Needed results(Vectors<T> x) {
  return x.count > 0 ? Needed(writes(x)) : Needed(true);
}
inline Needed results(const Call& call, Infos infos) {
  call.also_touches(infos.array.data, infos.array.bytes(1), infos.array.bytes(1), true);
  return infos.array.data || call.count() == 0;
}

/// The first `n` pivots of each problem.
inline Needed pivots_of(const Call& call, Pivots pivots, Index n, bool written) {
  call.also_touches(pivots.array.data, pivots.array.bytes(n), pivots.array.bytes(pivots.stride), written);
  return pivots || n == 0;
}

/// The workspace that `algorithm` takes for a group of so many problems.
Index workspace_bytes(const Call& call, Index problems, const std::function<void(Device device)>& algorithm);

/// Runs `algorithm` on groups of problems, each with its own part of the workspace. It is queued, so it must capture by
/// value, and it takes its share of each operand with `device(operand)`. Problems that may be solved `side_by_side`, in
/// the lanes of the CPU's vectors, come in groups that fill those.
void solve(Call& call, std::initializer_list<Needed> arguments, const std::function<void(Device device)>& algorithm,
           bool side_by_side = false);

}  // namespace rukh::linalg
