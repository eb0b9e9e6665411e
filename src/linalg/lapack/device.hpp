// What rocSOLVER's algorithms see of a device: its primitives and steps, and the workspace as a stack.
//
// The device is chosen at run time, so that an algorithm is compiled once. With no device at all nothing is computed,
// and running the algorithm only measures the workspace that it needs. So no algorithm may look at an address.
//
// A Device is passed by value. What a function takes from the workspace is thus free again when it returns.
#pragma once

#include "linalg/core/status.hpp"
#include "linalg/cpu/cpu.hpp"
#include "linalg/lapack/steps/move.hpp"
#include "linalg/lapack/views.hpp"
#include "linalg/nvidia/gpu.hpp"

namespace rukh::linalg {

/// Refuses a matrix of over 2^40 elements. No memory holds one, its size may wrap round, and measuring it takes long.
inline void require_possible(Index rows, Index cols) {
  require_sizes(static_cast<double>(rows) * static_cast<double>(cols) <= 0x1p40);
}

class Device {
 public:
  static constexpr Index kPanelWidth = std::min(Cpu::kPanelWidth, Gpu::kPanelWidth);

  /// Works on `count` problems from `first` on: on the GPU if there is one. With `peak`, it only measures.
  Device(Gpu* gpu, Index first, Index count, Workspace workspace, std::size_t* peak = nullptr)
      : gpu_(gpu), first_(first), count_(count), workspace_(workspace), peak_(peak) {}

  bool on_gpu() const { return gpu_ != nullptr; }
  bool only_measures() const { return peak_ != nullptr; }
  Index count() const { return count_; }

  /// The share of a call's operand that this device works on.
  template <class View>
  View operator()(View all) const {
    if constexpr (requires { all.from(0); })
      return all.from(first_);
    else
      return all.problems(first_, count_);
  }

  /// A column-major matrix of unknown content for each problem.
  template <class T>
  Matrices<T> matrices(Index rows, Index cols) {
    if (peak_) require_possible(rows, cols);
    // Columns that lie a power of two apart would compete for a few sets of the cache.
    const Index ld = rows * sizeof(T) % 1024 == 0 && cols > 1 ? rows + 128 / sizeof(T) : rows;
    T* const data = workspace_.take<T>(count_ * ld * cols);
    if (peak_) *peak_ = std::max(*peak_, workspace_.used());
    return {{data, nullptr, ld * cols}, count_, rows, cols, 1, ld};
  }
  template <class T>
  Vectors<T> vectors(Index size) {
    return column(matrices<T>(size, 1), 0);
  }

  template <class Step>
  void run(const Step& step) const {
    if (step.effort().breadth > 0) on_device([&](auto& device) { run_step(device, step); });
  }

  // The primitives of linalg/primitives.hpp, whose outputs may be empty here.
  template <class T>
  void gemm(ScalarIn<T> alpha, MatricesIn<T> a, MatricesIn<T> b, ScalarIn<T> beta, Matrices<T> c,
            Fill fill = Fill::full) const {
    if (!c.empty()) on_device([&](auto& device) { device.gemm(alpha, a, b, beta, c, fill); });
  }
  template <class T>
  void trsm(Fill fill, Diagonal diagonal, ScalarIn<T> alpha, MatricesIn<T> a, Matrices<T> b) const {
    if (!b.empty()) on_device([&](auto& device) { device.trsm(fill, diagonal, alpha, a, b); });
  }
  template <class T>
  void swap_rows(Matrices<T> a, Pivots pivots, Index steps, Order order) const {
    if (!a.empty()) on_device([&](auto& device) { device.swap_rows(a, pivots, steps, order); });
  }
  template <class T>
  void getrf_panel(Matrices<T> a, Pivots pivots, Infos infos) const {
    if (!a.empty()) on_device([&](auto& device) { device.getrf_panel(a, pivots, infos); });
  }

  /// Queues `work()` beside what follows on a GPU, until `meet`. It may use only steps of one block for each team.
  template <class Work>
  void aside(Work work) const {
    gpu_ && !peak_ ? gpu_->aside(work) : work();
  }
  /// All later work follows all earlier work, aside or not.
  void meet() const {
    if (gpu_ && !peak_) gpu_->meet();
  }

  /// to := from, in the part `fill`.
  template <class T>
  void copy(MatricesIn<T> from, Matrices<T> to, Fill fill = Fill::full) const {
    run(Copy<T>{from, to, {fill}});
  }
  template <class T>
  void copy(VectorsIn<T> from, Vectors<T> to) const {
    copy(as_column(from), as_column(to));
  }
  /// to := from, for a real `from`.
  template <class T>
  void widen(MatricesIn<Real<T>> from, Matrices<T> to) const {
    if (kIsComplex<T>) set_zero(to);
    copy(from, real_parts(to));
  }
  template <class T>
  void set_zero(Matrices<T> a) const {
    run(SetDiagonal<T>{a, T(0)});
  }
  template <class T>
  void set_zero(Vectors<T> x) const {
    set_zero(as_column(x));
  }
  template <class T>
  void set_identity(Matrices<T> a) const {
    run(SetDiagonal<T>{a, T(1)});
  }
  void clear(Infos infos) const { run(ClearInfos{infos, count_}); }

  /// A copy of A in the workspace, or of the matrix that a part of it stands for.
  template <class T>
  Matrices<std::remove_const_t<T>> copy_of(Matrices<T> a, Shape shape = {}) {
    using Element = std::remove_const_t<T>;
    const Matrices<Element> result = matrices<Element>(a.rows, a.cols);
    run(Copy<Element>{a, result, shape});
    return result;
  }

  /// A itself if it is plain, and otherwise a copy of its part `fill`, for `put_back` to return when the work is done.
  template <class T>
  Matrices<T> plain(Matrices<T> a, Fill fill = Fill::full) {
    return is_plain(a) ? a : copy_of(a, {fill});
  }
  template <class T>
  void put_back(Matrices<T> plain, Matrices<T> a, Fill fill = Fill::full) const {
    if (!is_plain(a)) copy(plain, a, fill);
  }

 private:
  template <class Work>
  void on_device(Work work) const {
    if (peak_) return;
    if (Cpu cpu; !gpu_) return work(cpu);
    work(*gpu_);
  }

  Gpu* gpu_;
  Index first_, count_;
  Workspace workspace_;
  std::size_t* peak_;
};

}  // namespace rukh::linalg
