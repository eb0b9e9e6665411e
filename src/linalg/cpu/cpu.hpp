// The CPU's primitives, as linalg/primitives.hpp specifies them. They run inside a stream task.
#pragma once

#include <functional>

#include "linalg/narrow.hpp"
#include "linalg/primitives.hpp"

namespace rukh::linalg {

class Cpu {
 public:
  static constexpr Index kTrsmBlock = 32;
  static constexpr Index kPanelWidth = 16;

  /// Calls `job(i)` once for each i below `jobs`, on this thread and any idle workers. May nest.
  static void parallel_for(Index jobs, const std::function<void(Index)>& job);

  template <class T>
  void copy(VectorsIn<T> x, Vectors<T> y);
  template <class T>
  void gemm(ScalarIn<T> alpha, MatricesIn<T> a, MatricesIn<T> b, ScalarIn<T> beta, Matrices<T> c,
            Fill fill = Fill::full);
  template <class In, class Out, class S>
  bool narrow_gemm(const NarrowProduct<In, Out, S>& product);
  template <class T>
  void swap_rows(Matrices<T> a, Pivots pivots, Index steps, Order order);
  template <class T>
  void trsm_block(Fill fill, Diagonal diagonal, ScalarIn<T> alpha, MatricesIn<T> a, Matrices<T> b);
  template <class T>
  void trsm(Fill fill, Diagonal diagonal, ScalarIn<T> alpha, MatricesIn<T> a, Matrices<T> b);
  template <class T>
  void getrf_panel(Matrices<T> a, Pivots pivots, Infos infos);
  template <class T>
  void getrf(Matrices<T> a, Pivots pivots, Infos infos, Workspace workspace);
  template <class T>
  std::size_t getrf_workspace(Index rows, Index cols, Index count) const;
};

static_assert(Primitives<Cpu, double>);

}  // namespace rukh::linalg
