// The order in which Cholesky, and LU without pivots, queue their kernels on a GPU. A panel's kernel takes the rows
// below and the columns beside it along, so there is no trsm.
#include "libs/dense/gpu/forms.hpp"
#include "libs/dense/gpu/tier.hpp"

namespace rukh::linalg::gpu {
namespace {

using namespace tuning::gpu;

template <class T>
class Elimination {
 public:
  Elimination(Gpu& gpu, const Unpivoted<T>& job) : gpu_(gpu), job_(job) {}

  /// While much of the matrix is left, a wide block is updated and factored beside the update of all beyond it.
  void run() const {
    const Index steps = job_.steps, first_block = is_large(0) ? kUnpivotedBlock : kWidth;
    if (std::max(job_.a.rows, job_.a.cols) > std::min(steps, kWidth))
      gpu_.zero(job_.tickets, job_.a.count * sizeof(unsigned));
    Index j = 0, next = std::min(first_block, steps);
    factor(j, next);
    for (; next < steps && is_large(next); j = std::exchange(next, std::min(next + kUnpivotedBlock, steps))) {
      const Index end = std::min(next + kUnpivotedBlock, steps);
      gpu_.meet();
      gpu_.aside([&] { update(j, next, next, end), factor(next, end); });
      update(j, next, end, steps);
    }
    if (j > 0) gpu_.meet();
    for (; next < steps; j = std::exchange(next, std::min(next + kWidth, steps)))
      update(j, next, next, steps), factor(next, std::min(next + kWidth, steps));
  }

 private:
  static constexpr Index kWidth = kUnpivotedWidth<T>;

  bool is_large(Index j) const {
    const double bytes = static_cast<double>(job_.a.rows - j) * (job_.a.cols - j) * job_.a.count * sizeof(T);
    return bytes / (job_.is_hermitian ? 2 : 1) > kUnpivotedCachedBytes;
  }

  /// Applies the steps from j to `done` to the columns from `first` to `end`, and for LU to those rows.
  void update(Index j, Index done, Index first, Index end) const {
    const Matrices<T> a = job_.a;
    const auto subtract = [&](Index i, Index k, Index rows, Index cols) {
      if (rows <= 0 || cols <= 0) return;
      const Matrices<T> u = job_.is_hermitian ? a.block(k, j, cols, done - j).adjoint() : a.block(j, k, done - j, cols);
      with_kernels<T>(gpu_, [&](auto tier) {
        tier.gemm(gpu_, false, T(-1), a.block(i, j, rows, done - j), u, T(1), a.block(i, k, rows, cols),
                  job_.is_hermitian ? Fill::lower : Fill::full);
      });
    };
    if (first == end) return;
    if (end == job_.steps) return subtract(first, first, a.rows - first, a.cols - first);
    subtract(first, first, a.rows - first, end - first);
    if (!job_.is_hermitian) subtract(first, end, end - first, a.cols - end);
  }

  void factor(Index j, Index end) const {
    if (end - j > kWidth) {
      const Index middle = j + split_point(end - j, kWidth);
      return factor(j, middle), update(j, middle, middle, end), factor(middle, end);
    }
    Unpivoted<T> panel = job_;
    panel.a = trailing(job_.a, j), panel.infos = job_.infos.trailing(j), panel.steps = end - j;
    panel.clear_infos = job_.clear_infos && j == 0;
    if (job_.is_hermitian && panel.a.rows == panel.steps && panel.a.count >= kSmallCholeskyCount)
      return factor_small_cholesky<T>(gpu_, {panel.a, panel.infos, panel.clear_infos});
    with_kernels<T>(gpu_, [&](auto tier) { tier.factor_unpivoted(gpu_, panel); });
  }

  Gpu& gpu_;
  Unpivoted<T> job_;
};

}  // namespace

template <class T>
void run_potrf(Device device, const Potrf<T>& step) {
  auto* const tickets = device.vectors<unsigned>(1).start.data;
  if (device.only_measures()) return;
  Elimination<T>(*device.gpu(), {{step.a, {}, step.infos, step.is_first}, true, step.a.rows, tickets}).run();
}

template <class T>
void factor_without_pivots(Gpu& gpu, const Getrf<T>& step) {
  const Index steps = std::min(step.a.rows, step.a.cols);
  auto* const tickets = static_cast<unsigned*>(gpu.scratch());
  Elimination<T>(gpu, {{step.a, {}, step.infos, step.clear_infos}, false, steps, tickets}).run();
}

#define RUKH_INSTANTIATE(T)                         \
  template void run_potrf(Device, const Potrf<T>&); \
  template void factor_without_pivots(Gpu&, const Getrf<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::gpu
