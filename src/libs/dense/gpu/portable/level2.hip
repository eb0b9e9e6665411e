// Level 2 on the GPU. Each element of the result is summed by a fixed set of lanes, which the shape alone decides.
#include "libs/dense/gpu/portable/symv.hpp"
#include "libs/dense/gpu/portable/trsv.hpp"

namespace rukh::linalg::gpu {
namespace {

template <class T>
constexpr int kUpdatedColumns = sizeof(T) <= 8 ? 8 : 4;

/// A thread updates a group of columns in one row, which are all read before any is written. The grid starts at the
/// row, group and problem given. It has no loop, for which the compiler would keep more addresses than it has
/// registers.
template <class T>
__global__ void __launch_bounds__(kLevel2Threads) rank_update_kernel(RankUpdate<T> u, Index i, Index group, Index b) {
  constexpr int kWidth = kUpdatedColumns<T>;
  i += Index{blockIdx.x} * blockDim.x + threadIdx.x;
  b += Index{blockIdx.z} * blockDim.z + threadIdx.z;
  const Index left = (group + Index{blockIdx.y} * blockDim.y + threadIdx.y) * kWidth;
  const int first = at_most(kWidth, u.a.first_col(i) - left), end = at_most(kWidth, u.a.end_col(i) - left);
  const T alpha = u.alpha.get();
  if (i >= u.a.rows || b >= u.a.count || first >= end || alpha == T(0)) return;

  const Vector<const T> x = u.x[b], y = u.y[b];
  T *places[kWidth], entries[kWidth], factors[kWidth];
  places[0] = &u.a[b](i, left);
#pragma unroll
  for (int c = 0; c < kWidth; ++c) {
    if (c > 0) places[c] = places[c - 1] + u.a.step + u.a.growth * (left + c);
    const bool exists = c >= first && c < end;
    entries[c] = exists ? *places[c] : T(0);
    factors[c] = exists ? y[left + c] : T(0);
  }
  const T p = x[i], q = u.both ? y[i] : T(0);
#pragma unroll
  for (int c = 0; c < kWidth; ++c) {
    if (c < first || c >= end) continue;
    T change = p * (alpha * u.mirror(factors[c]));
    if (u.both) change += q * u.mirror(alpha * x[left + c]);
    const T sum = entries[c] + change;
    *places[c] = kIsComplex<T> && u.hermitian && i == left + c ? T(real(sum)) : sum;
  }
}

}  // namespace

template <class T>
void run_rank_update(Device device, const RankUpdate<T>& update) {
  const Index rows = update.a.rows, groups = ceil_div(update.a.cols, kUpdatedColumns<T>), count = update.a.count;
  // The threads of a block go to rows first, then to groups of columns, then to problems.
  const unsigned down = power_of_two(rows, kLevel2Threads), across = power_of_two(groups, kLevel2Threads / down);
  const dim3 block(down, across, std::min<Index>({count, kLevel2Threads / (down * across), 64}));
  const dim3 grid = capped_grid(ceil_div(rows, block.x), ceil_div(groups, block.y), ceil_div(count, block.z));
  for (Index b = 0; b < count; b += Index{grid.z} * block.z) {
    for (Index group = 0; group < groups; group += Index{grid.y} * block.y) {
      for (Index i = 0; i < rows; i += Index{grid.x} * block.x)
        launch(*device.gpu(), rank_update_kernel<T>, grid, block, update, i, group, b);
    }
  }
}

#define RUKH_INSTANTIATE(T)                                    \
  template void run_gemv(Device, const Gemv<T>&);              \
  template void run_rank_update(Device, const RankUpdate<T>&); \
  template void run_symv(Device, const Symv<T>&);              \
  template void run_trsv(Device, const Trsv<T>&);              \
  template void solve_triangle(Gpu&, const Trsv<T>&, Scalar<T>);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::gpu
