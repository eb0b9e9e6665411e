// The special forms that run on a tier of kernels: they choose the tier, and the order in which trsm and LU queue its
// kernels. Nothing here reads the device's memory or needs a workspace.
#include <hip/hip_runtime_api.h>

#include "libs/dense/gpu/forms.hpp"
#include "libs/dense/gpu/tier.hpp"
#include "libs/dense/steps.hpp"

namespace rukh::linalg::gpu {
namespace {

using namespace tuning::gpu;

template <Tier tier, class T>
class Schedule {
  using Kernels = TierKernels<tier, T>;
  static constexpr Index kSweep = sweep_limit(tier);

 public:
  /// With `may_slice`, gemm may cut long sums in the scratch memory.
  Schedule(Gpu& gpu, bool may_slice) : gpu_(gpu), may_slice_(may_slice) {}

  void copy(Vectors<const T> x, Vectors<T> y) const { Kernels::copy(gpu_, x, y); }

  void gemm(Scalar<T> alpha, Matrices<const T> a, Matrices<const T> b, Scalar<T> beta, Matrices<T> c,
            Fill fill = Fill::full) const {
    Kernels::gemm(gpu_, may_slice_, alpha, a, b, beta, c, fill);
  }

  // With gemm, these are what trsm_by_halves asks for. One sweep takes a small triangle.
  static constexpr Index kGrain = kSweep;
  static bool takes(Matrices<T> b) { return b.rows <= kSweep; }
  void solve(Fill fill, Diagonal diagonal, Scalar<T> alpha, Matrices<const T> a, Matrices<T> b) const {
    if (fill == Fill::upper) a = reversed(a), b = upside_down(b);
    Kernels::sweep(gpu_, {b, 0, static_cast<int>(b.rows), 0, 0, {}, Order::forward, a, diagonal, alpha});
  }

  void swap_rows(Matrices<T> a, Pivots pivots, Index begin, Index end, Order order) const {
    require_short_columns(a);
    for (Index done = 0; done < end - begin; done += kSweep) {
      const int count = std::min(kSweep, end - begin - done);
      const Index first = order == Order::forward ? begin + done : end - done - count;
      Kernels::sweep(gpu_, {a, first, count, a.cols, a.cols, pivots, order});
    }
  }

  /// Right-looking LU, by blocks within blocks. The whole batch advances together.
  void getrf(const Factorisation<T>& job) const {
    require_short_columns(job.a);
    if (Kernels::factor_small(gpu_, job)) return;
    const Index steps = std::min(job.a.rows, job.a.cols), width = steps >= kWideLuFrom ? kWideLuBlock : kLuBlock;
    if (TierTuning<tier>::kLuLooksAhead && steps > kLookAheadBlocks * width)
      factor_looking_ahead(job, width);
    else
      factor_blocks(job, width);
  }

 private:
  /// Kernels count rows in 32 bits.
  static void require_short_columns(Matrices<T> a) {
    if (a.rows > std::numeric_limits<int>::max()) throw DeviceError{hipErrorNotSupported};
  }

  /// The `width` columns from the diagonal entry j down.
  static Factorisation<T> panel_at(const Factorisation<T>& job, Index j, Index width) {
    return {job.a.block(j, j, job.a.rows - j, width), job.pivots.trailing(j), job.infos.trailing(j),
            job.clear_infos && j == 0};
  }

  /// Applies the factored panel at j to the columns [0, left) and [begin, end): all get its swaps, and the latter
  /// U12 = L11^-1 A12 and A22 -= L21 U12.
  void apply(const Factorisation<T>& job, Index j, Index width, Index left, Index begin, Index end) const {
    const Matrices<T> a = job.a.block(j, 0, job.a.rows - j, end);
    const Matrices<T> l11 = a.block(0, j, width, width), a12 = a.block(0, begin, width, end - begin);
    const Pivots pivots = job.pivots.trailing(j);
    if (!pivots) left = 0;
    if (left == 0 && begin == end) return;

    // The first sweep also solves; a wide panel's other swaps do not touch its rows.
    for (Index first = 0; first < width; first += kSweep) {
      const int count = std::min(kSweep, width - first);
      if (first == 0) {
        Kernels::sweep(gpu_, {a, 0, count, left, begin, pivots, Order::forward, l11});
      } else if (pivots) {
        Kernels::sweep(gpu_, {a, first, count, left, begin, pivots, Order::forward});
      }
    }
    if (begin == end) return;
    if (const Index rest = width - kSweep; rest > 0) {
      const Matrices<T> later = a12.row_range(kSweep, rest);
      gemm(T(-1), l11.block(kSweep, 0, rest, kSweep), a12.row_range(0, kSweep), T(1), later);
      trsm_by_halves(*this, Fill::lower, Diagonal::unit, Scalar<T>(1), trailing(l11, kSweep), later);
    }
    if (const Index below = a.rows - width; below > 0)
      gemm(T(-1), a.block(width, j, below, width), a12, T(1), a.block(width, begin, below, end - begin));
  }

  void factor_panel(const Factorisation<T>& job) const {
    const Index width = Kernels::panel_width(gpu_, job.a.rows), inner = kPanelsPerInnerBlock * width;
    if (job.a.cols <= width) return Kernels::factor_panel(gpu_, job);
    factor_blocks(job, job.a.cols > inner ? inner : width);
  }

  void factor_blocks(const Factorisation<T>& job, Index block) const {
    const Index steps = std::min(job.a.rows, job.a.cols);
    for (Index j = 0; j < steps; j += block) {
      const Index width = std::min(block, steps - j);
      factor_panel(panel_at(job, j, width));
      apply(job, j, width, j, j + width, job.a.cols);
    }
  }

  /// The side stream updates and factors the next block, while the user's stream updates the rest.
  void factor_looking_ahead(const Factorisation<T>& job, Index block) const {
    const Index steps = std::min(job.a.rows, job.a.cols);
    factor_panel(panel_at(job, 0, block));
    for (Index j = 0; j < steps; j += block) {
      const Index width = std::min(block, steps - j), next = j + width, rest = std::min(next + block, steps);
      gpu_.meet();
      if (next < steps) {
        gpu_.aside([&] {
          apply(job, j, width, 0, next, rest);
          factor_panel(panel_at(job, next, rest - next));
        });
      }
      apply(job, j, width, j, rest, job.a.cols);
    }
  }

  Gpu& gpu_;
  bool may_slice_;
};

/// Calls work(schedule) for the device's tier.
template <class T, class Work>
void in_tier(const Device& device, Work work, bool may_slice = true) {
  Gpu& gpu = *device.gpu();
  may_slice = may_slice && !gpu.is_aside();
  gpu.is_hopper() ? work(Schedule<Tier::hopper, T>(gpu, may_slice)) : work(Schedule<Tier::portable, T>(gpu, may_slice));
}

}  // namespace

template <class T>
void run_copy(Device device, const CopyVectors<T>& step) {
  in_tier<T>(device, [&](auto tier) { tier.copy(step.x, step.y); });
}

template <class T>
void run_gemm(Device device, const Gemm<T>& step) {
  in_tier<T>(device, [&](auto tier) { tier.gemm(step.alpha, step.a, step.b, step.beta, step.c, step.fill); });
}

template <class T>
void run_trsm(Device device, const Trsm<T>& step) {
  if (solve_by_columns(device, step)) return;
  in_tier<T>(device, [&](auto tier) { trsm_by_halves(tier, step.fill, step.diagonal, step.alpha, step.a, step.b); });
}

template <class T>
void run_swap_rows(Device device, const SwapRows<T>& step) {
  in_tier<T>(device, [&](auto tier) { tier.swap_rows(step.a, step.pivots, step.first, step.end, step.order); });
}

template <class T>
void run_getrf(Device device, const Getrf<T>& step) {
  Gpu& gpu = *device.gpu();
  if (!step.pivots && step.a.count <= kUnpivotedFew && std::max(step.a.rows, step.a.cols) > kUnpivotedFrom)
    return factor_without_pivots(gpu, step);
  gpu.scratch();  // for the letters of tall panels, which may run on the side stream
  const auto factor = [&](auto tier) { tier.getrf({step.a, step.pivots, step.infos, step.clear_infos}); };
  in_tier<T>(device, factor, /*may_slice=*/false);
}

template <class In, class Out, class S>
bool run_narrow_gemm(Device device, const NarrowGemm<In, Out, S>& step) {
  if (!device.gpu()->is_hopper()) return false;
  narrow_gemm_on_hopper(*device.gpu(), step);
  return true;
}

#define RUKH_INSTANTIATE(T)                                \
  template void run_copy(Device, const CopyVectors<T>&);   \
  template void run_gemm(Device, const Gemm<T>&);          \
  template void run_trsm(Device, const Trsm<T>&);          \
  template void run_swap_rows(Device, const SwapRows<T>&); \
  template void run_getrf(Device, const Getrf<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

using namespace letters;
#define RUKH_INSTANTIATE_NARROW(...) template bool run_narrow_gemm(Device, const __VA_ARGS__&);
RUKH_NARROW_GEMMS(RUKH_INSTANTIATE_NARROW)

}  // namespace rukh::linalg::gpu
