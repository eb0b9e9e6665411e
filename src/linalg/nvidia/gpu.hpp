// The GPU's primitives, as linalg/primitives.hpp specifies them. They queue kernels on a stream.
#pragma once

#include "linalg/primitives.hpp"

struct ihipStream_t;

namespace rukh::linalg {

/// A rocBLAS handle owns one of these for its lifetime.
class Gpu {
 public:
  static constexpr Index kTrsmBlock = 32;
  static constexpr Index kPanelWidth = 32;
  static constexpr std::size_t kScratchBytes = std::size_t{16} << 20;

  /// `ordinal` is the current device.
  explicit Gpu(int ordinal);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  ihipStream_t* stream() const { return stream_; }
  void set_stream(ihipStream_t* stream) { stream_ = stream; }

  /// kScratchBytes of device memory apart from the user's workspace, for partial sums. Any primitive may overwrite it.
  void* scratch() const { return scratch_; }

  template <class T>
  void copy(VectorsIn<T> x, Vectors<T> y);
  template <class T>
  void gemm(ScalarIn<T> alpha, MatricesIn<T> a, MatricesIn<T> b, ScalarIn<T> beta, Matrices<T> c,
            Fill fill = Fill::full);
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

 private:
  ihipStream_t* stream_ = nullptr;
  void* scratch_ = nullptr;
};

static_assert(Primitives<Gpu, double>);

}  // namespace rukh::linalg
