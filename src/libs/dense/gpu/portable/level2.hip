// Level 2 on the GPU. Each element of the result is summed by a fixed set of lanes, which the shape alone decides.
#include "libs/dense/gpu/portable/launch.hpp"
#include "libs/dense/gpu/portable/step_kernel.hpp"

namespace rukh::linalg::gpu {
namespace {

using namespace tuning::gpu;

constexpr int kThreads = 256;

/// A block computes some elements of M x with several lanes each. threadIdx.x runs down the columns of A, so it counts
/// the elements in the plain form and the lanes in the transposed. With gridDim.y above 1, that many blocks share each
/// element and leave their sums in `partial`.
template <class T>
__global__ void __launch_bounds__(kThreads)
    gemv_kernel(Scalar<T> alpha, Operator<T> m, Vectors<const T> xs, Scalar<T> beta, Vectors<T> ys, T* partial) {
  __shared__ T sums[kThreads];
  const bool transposed = m.form == m.transposed;
  const unsigned lane = transposed ? threadIdx.x : threadIdx.y, lanes = transposed ? blockDim.x : blockDim.y;
  const unsigned slot = transposed ? threadIdx.y : threadIdx.x, slots = transposed ? blockDim.y : blockDim.x;
  const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x, next_lane = transposed ? 1 : blockDim.x;
  const Index all_lanes = lanes * gridDim.y, own_lane = blockIdx.y * lanes + lane;  // both powers of two
  const T scale = alpha.get();

  for (Index b = blockIdx.z; b < ys.count; b += gridDim.z) {
    for (Index base = Index{blockIdx.x} * slots; base < ys.size; base += Index{gridDim.x} * slots) {
      const Index out = base + slot;
      T sum = 0;
      if (out < ys.size && scale != T(0)) {
        const Band<const T> a = m.a[b];
        const Index first = transposed ? a.first_row(out) : a.first_col(out),
                    end = transposed ? a.end_row(out) : a.end_col(out);
        Index k = first + ((own_lane - first) & (all_lanes - 1));
        const T* element = transposed ? &a(k, out) : &a(out, k);
        const T* x = &xs[b][k];
        Index hop = transposed ? all_lanes : a.column_offset(k + all_lanes) - a.column_offset(k);
        const Index growth = transposed ? 0 : a.growth * all_lanes * all_lanes, x_hop = xs.stride * all_lanes;
        const auto fetch = [&](T& entry, T& factor) {
          entry = *element, factor = *x;
          element += hop, hop += growth, x += x_hop;
        };
        const auto add = [&](T entry, T factor) { sum += (m.conjugate ? conj(entry) : entry) * factor; };
        // Each round adds what the one before has fetched. Left to itself, ptxas waits for each load in turn.
        constexpr int kInFlight = sizeof(T) <= 8 ? 8 : 4;
        T entries[kInFlight] = {}, factors[kInFlight] = {};
#pragma unroll 1
        for (; k + (kInFlight - 1) * all_lanes < end; k += kInFlight * all_lanes) {
#pragma unroll
          for (int u = 0; u < kInFlight; ++u) add(entries[u], factors[u]), fetch(entries[u], factors[u]);
        }
#pragma unroll
        for (int u = 0; u < kInFlight; ++u) {
          add(entries[u], factors[u]);
          entries[u] = factors[u] = 0;
          if (k + u * all_lanes < end) fetch(entries[u], factors[u]);
        }
#pragma unroll
        for (int u = 0; u < kInFlight; ++u) add(entries[u], factors[u]);
      }
      for (unsigned half = lanes / 2; half > 0; half /= 2) {
        if (lane >= half && lane < 2 * half) sums[thread] = sum;
        __syncthreads();
        if (lane < half) sum += sums[thread + half * next_lane];
      }
      __syncthreads();
      if (lane != 0 || out >= ys.size) continue;
      if (gridDim.y == 1)
        ys[b][out] = blend(scale, sum, beta.get(), ys[b][out]);
      else
        partial[(b * gridDim.y + blockIdx.y) * ys.size + out] = sum;
    }
  }
}

/// y := alpha (the sum of the columns of `parts`) + beta y
template <class T>
struct AddParts {
  Scalar<T> alpha;
  Matrices<T> parts;
  Scalar<T> beta;
  Vectors<T> ys;

  Elementwise effort() const { return {ys.count, ys.size, parts.cols}; }
  __device__ void operator()(ElementwiseTeam team, Index b) const {
    team.each(ys.size, [&, sums = parts[b], y = ys[b]](Index i) {
      T sum = 0;
      for (Index part = 0; part < sums.cols; ++part) sum += sums(i, part);
      y[i] = blend(alpha.get(), sum, beta.get(), y[i]);
    });
  }
};

template <class T>
__device__ T exchanged(T value, int distance) {
  if constexpr (kIsComplex<T>)
    return {__shfl_xor(value.re, distance), __shfl_xor(value.im, distance)};
  else
    return __shfl_xor(value, distance);
}

template <class T>
__device__ T broadcast(T value, int lane) {
  if constexpr (kIsComplex<T>)
    return {__shfl(value.re, lane), __shfl(value.im, lane)};
  else
    return __shfl(value, lane);
}

/// `value`, held to the range from 0 to `most`.
constexpr int within(Index value, int most) { return value < 0 ? 0 : value > most ? most : value; }

constexpr int kTile = 128;

/// The sums of A x and A^T x over each square tile of some columns of A.
template <class T>
struct TileSums {
  Index first;          ///< of those columns
  Matrices<T> of_rows;  ///< a column for each column of tiles
  Matrices<T> of_cols;  ///< a column for each row of tiles
};

/// A block reads one tile, once for both products. A lane has four rows, and its warp takes four columns at a time.
template <class T>
__global__ void __launch_bounds__(kThreads)
    mirrored_kernel(Scalar<T> alpha, Operator<T> m, Vectors<const T> xs, TileSums<T> sums) {
  constexpr int kWarps = kThreads / 32, kHeight = kTile / 32, kWidth = 4;
  __shared__ T row_sums[kWarps][kTile], factors[kTile];
  const int lane = threadIdx.x, warp = threadIdx.y, thread = warp * 32 + lane;
  const Index b = blockIdx.z, top = Index{blockIdx.x} * kTile, left = sums.first + Index{blockIdx.y} * kTile;
  if (alpha.get() == T(0) || top >= m.a.end_row(left + kTile - 1) || top + kTile <= m.a.first_row(left)) return;
  const Band<const T> a = m.a[b];
  const Vector<const T> x = xs[b];
  if (thread < kTile) factors[thread] = left + thread < a.cols ? x[left + thread] : T(0);
  T own[kHeight], across[kHeight] = {};
#pragma unroll
  for (int r = 0; r < kHeight; ++r) own[r] = top + lane + 32 * r < a.rows ? x[top + lane + 32 * r] : T(0);
  __syncthreads();

#pragma unroll 1
  for (int col = warp * kWidth; col < kTile; col += kWarps * kWidth) {
    T elements[kWidth][kHeight], down[kWidth] = {};
    int first[kWidth], end[kWidth];
    const auto exists = [&](int r, int c) { return 32 * r >= first[c] && 32 * r < end[c]; };
#pragma unroll
    for (int c = 0; c < kWidth; ++c) {
      const Index j = left + col + c;
      first[c] = within(a.first_row(j) - top, kTile) - lane;
      end[c] = j < a.cols ? within(a.end_row(j) - top, kTile) - lane : 0;
      const T* const column = &a(top + lane, j);
#pragma unroll
      for (int r = 0; r < kHeight; ++r) elements[c][r] = exists(r, c) ? column[32 * r] : T(0);
    }
    __builtin_amdgcn_wave_barrier();  // or ptxas waits for each load in turn
#pragma unroll
    for (int c = 0; c < kWidth; ++c) {
      const T factor = factors[col + c];
#pragma unroll
      for (int r = 0; r < kHeight; ++r) {
        if (!exists(r, c)) continue;
        across[r] += elements[c][r] * factor;
        down[c] += (m.conjugate ? conj(elements[c][r]) : elements[c][r]) * own[r];
      }
    }
    // The first two exchanges also deal the columns out, each to eight lanes.
#pragma unroll
    for (int half = kWidth / 2; half > 0; half /= 2) {
      const bool later = lane & 8 * half;
#pragma unroll
      for (int c = 0; c < half; ++c) {
        const T low = down[c], high = down[c + half];
        down[c] = (later ? high : low) + exchanged(later ? low : high, 8 * half);
      }
    }
#pragma unroll
    for (int distance = 4; distance > 0; distance /= 2) down[0] += exchanged(down[0], distance);
    if (lane % 8 == 0) sums.of_cols[b](left - sums.first + col + lane / 8, blockIdx.x) = down[0];
  }
#pragma unroll
  for (int r = 0; r < kHeight; ++r) row_sums[warp][lane + 32 * r] = across[r];
  __syncthreads();
  if (thread >= kTile) return;
  T sum = 0;
#pragma unroll
  for (const auto& part : row_sums) sum += part[thread];
  sums.of_rows[b](top + thread, blockIdx.y) = sum;
}

/// y += alpha times the sums of the tiles that `mirrored_kernel` has read.
template <class T>
struct AddTiles {
  Scalar<T> alpha;
  BandShape shape;
  TileSums<T> sums;
  Vectors<T> ys;

  Elementwise effort() const { return {ys.count, ys.size, sums.of_rows.cols + sums.of_cols.cols}; }
  __device__ void operator()(ElementwiseTeam team, Index b) const {
    const T scale = alpha.get();
    if (scale == T(0)) return;
    const Index first = sums.first, cols = sums.of_cols.rows;
    team.each(ys.size, [&](Index i) {
      T sum = 0;
      const auto add_tiles = [&](Matrix<T> tiles, Index row, Index begin, Index end) {
#pragma unroll 16
        for (Index tile = begin / kTile, last = begin < end ? ceil_div(end, kTile) : 0; tile < last; ++tile)
          sum += tiles(row, tile);
      };
      add_tiles(sums.of_rows[b], i, std::max<Index>(shape.first_col(i) - first, 0),
                std::min(shape.end_col(i) - first, cols));
      if (i >= first && i < first + cols) add_tiles(sums.of_cols[b], i - first, shape.first_row(i), shape.end_row(i));
      ys[b][i] += scale * sum;
    });
  }
};

/// y += alpha (A + A^T) x, for as many columns at a time as have room for their sums. False if that is too few to pay.
template <class T>
bool add_mirrored(Gpu& gpu, Scalar<T> alpha, Operator<T> m, Vectors<const T> x, Vectors<T> y) {
  const Index tiles = ceil_div(y.size, kTile), size = tiles * kTile;
  const Index group = std::min<Index>(tiles, Gpu::kScratchBytes / sizeof(T) / (2 * size * y.count));
  if (m.a.height() < std::max<Index>(y.size / 2, kSymvOnceFrom) || group == 0) return false;
  T* const scratch = static_cast<T*>(gpu.scratch());
  for (Index done = 0; done < tiles; done += group) {
    const Index across = std::min(group, tiles - done);
    const TileSums<T> sums{done * kTile, Matrices<T>::packed(scratch, y.count, size, across),
                           Matrices<T>::packed(scratch + y.count * size * across, y.count, across * kTile, tiles)};
    launch(gpu, mirrored_kernel<T>, dim3(tiles, across, y.count), dim3(32, kThreads / 32), alpha, m, x, sums);
    run_kernel(gpu, AddTiles<T>{alpha, m.a, sums, y});
  }
  return true;
}

template <class T>
constexpr int kUpdatedColumns = sizeof(T) <= 8 ? 8 : 4;

/// A thread updates a group of columns in one row, which are all read before any is written. The grid starts at the
/// row, group and problem given. It has no loop, for which the compiler would keep more addresses than it has
/// registers.
template <class T>
__global__ void __launch_bounds__(kThreads) rank_update_kernel(RankUpdate<T> u, Index i, Index group, Index b) {
  constexpr int kWidth = kUpdatedColumns<T>;
  i += Index{blockIdx.x} * blockDim.x + threadIdx.x;
  b += Index{blockIdx.z} * blockDim.z + threadIdx.z;
  const Index left = (group + Index{blockIdx.y} * blockDim.y + threadIdx.y) * kWidth;
  const int first = within(u.a.first_col(i) - left, kWidth), end = within(u.a.end_col(i) - left, kWidth);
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

/// The unknowns that a block of trsv_kernel solves for. Their triangle takes at most 33 KiB of shared memory.
template <class T>
constexpr int kOrder = sizeof(T) <= 8 ? 64 : 32;
constexpr int kLanes = 4;

/// A value that another block has stored.
template <class T>
__device__ T published(const T& value) {
  const volatile auto* parts = reinterpret_cast<const volatile Real<T>*>(&value);
  if constexpr (kIsComplex<T>)
    return {parts[0], parts[1]};
  else
    return parts[0];
}

/// One launch solves the whole system. A block takes a ticket for the next kOrder unknowns of a problem, subtracts the
/// share of the earlier ones as `counters[1 + problem]` announces them, solves its own triangle, and announces that.
/// It waits only for lower tickets, which running blocks hold. Without counters, every problem is one triangle.
///
/// Unknowns are numbered in the order of their solution, so that M is lower triangular here. All that does not depend
/// on x is done before the wait, so the triangle's rows are divided by their diagonal elements in advance.
template <class T>
__global__ void __launch_bounds__(kOrder<T>* kLanes)
    trsv_kernel(bool forward, Diagonal diagonal, Operator<T> m, Vectors<T> xs, unsigned* counters) {
  constexpr int kSize = kOrder<T>, kShare = kSize / kLanes;
  __shared__ T triangle[kSize][kSize];  // by columns
  __shared__ T solved[kSize], sums[kLanes][kSize];
  __shared__ unsigned ticket, announced;
  const int row = threadIdx.x, lane = threadIdx.y;
  const bool leader = row == 0 && lane == 0, transposed = m.form == m.transposed;
  if (leader) ticket = counters ? atomicAdd(counters, 1U) : blockIdx.x, announced = 0;
  __syncthreads();

  const Index n = xs.size, b = ticket % static_cast<unsigned>(xs.count),
              step = ticket / static_cast<unsigned>(xs.count);
  const Index first = step * kSize, i = first + row, reach = std::max(m.a.below, m.a.above);
  const auto place = [&](Index k) { return forward ? k : n - 1 - k; };
  const Band<const T> a = m.a[b];
  const Vector<T> x = xs[b];
  const auto exists = [&](Index j) { return i < n && j < i && i - j <= reach; };
  const auto element = [&](Index j) {
    const T value = transposed ? a(place(j), place(i)) : a(place(i), place(j));
    return m.conjugate ? conj(value) : value;
  };
  const bool divides = diagonal == Diagonal::stored && i < n;
  const T pivot = divides ? element(i) : T(1);
  T value = lane == 0 && i < n ? x[place(i)] : T(0);
#pragma unroll 4
  for (int k = lane * kShare; k < (lane + 1) * kShare; ++k)
    triangle[k][row] = exists(first + k) ? element(first + k) : T(0);
#pragma unroll 1
  for (int k = lane * kShare; divides && k < (lane + 1) * kShare; ++k) triangle[k][row] /= pivot;

#pragma unroll 1
  for (Index earlier = std::max<Index>(0, first - std::max<Index>(reach, 1)) / kSize; earlier < step; ++earlier) {
    const Index j = earlier * kSize + lane * kShare;
    T elements[kShare];
#pragma unroll
    for (int k = 0; k < kShare; ++k) elements[k] = exists(j + k) ? element(j + k) : T(0);
    if (leader && announced <= earlier) {
      unsigned seen = 0;
      while (seen <= earlier) seen = *static_cast<volatile unsigned*>(&counters[1 + b]);
      announced = seen;
      __threadfence();
    }
    __syncthreads();
    if (lane == 0) solved[row] = published(x[place(earlier * kSize + row)]);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kShare; ++k) {
      if (exists(j + k)) value -= elements[k] * solved[lane * kShare + k];
    }
  }
  sums[lane][row] = value;
  __syncthreads();
  if (lane == 0) {
    value = (sums[0][row] + sums[1][row]) + (sums[2][row] + sums[3][row]);
    solved[row] = divides ? value / pivot : value;
  }
  __syncthreads();
  if (lane > 0 || row >= 32) return;

  // Every later block waits for this part, and one warp's shuffles are quicker than the block's barriers.
  constexpr int kHeight = kSize / 32;
  const int size = std::min<Index>(kSize, n - first), band = std::min<Index>(kSize, reach);
  T values[kHeight];
#pragma unroll
  for (int h = 0; h < kHeight; ++h) values[h] = solved[32 * h + row];
#pragma unroll
  for (int h = 0; h < kHeight; ++h) {
#pragma unroll 1
    for (int start = 32 * h; start < std::min(32 * h + 32, size - 1); start += kShare) {
      T factors[kShare][kHeight];
#pragma unroll
      for (int k = 0; k < kShare; ++k) {
#pragma unroll
        for (int g = h; g < kHeight; ++g) factors[k][g] = triangle[start + k][32 * g + row];
      }
#pragma unroll
      for (int k = 0; k < kShare; ++k) {
        const T unknown = broadcast(values[h], (start + k) % 32);
#pragma unroll
        for (int g = h; g < kHeight; ++g) {
          const int below = 32 * g + row - start - k;
          if (below > 0 && below <= band) values[g] -= factors[k][g] * unknown;
        }
      }
    }
    if (32 * h + row < size) x[place(i + 32 * h)] = values[h];
  }
  if (!counters) return;
  __threadfence();
  __builtin_amdgcn_wave_barrier();
  if (leader) atomicExch(&counters[1 + b], static_cast<unsigned>(step + 1));
}

}  // namespace

template <class T>
void run_gemv(Device device, const Gemv<T>& step) {
  const auto& [alpha, m, x, beta, y] = step;
  Gpu& gpu = *device.gpu();
  if (m.form == m.mirrored) {
    if (beta.known_to_be(T(1)) && add_mirrored(gpu, alpha, m, x, y)) return;
    run_gemv<T>(device, {alpha, {m.a, m.plain}, x, beta, y});
    return run_gemv<T>(device, {alpha, {m.a, m.transposed, m.conjugate}, x, T(1), y});
  }
  static_assert(2 * kGemvBlocks * kThreads * sizeof(T) <= Gpu::kScratchBytes);
  const bool transposed = m.form == m.transposed;
  const Index terms = transposed ? m.a.height() : m.a.width();
  const Index lanes = transposed ? power_of_two(terms / 4, terms < kGemvLongColumn ? 32 : kThreads)
                                 : power_of_two(terms / 8, kThreads / power_of_two(y.size, 32));
  const Index slots = power_of_two(y.size, kThreads / lanes), blocks = ceil_div(y.size, slots);
  const Index parts =
      power_of_two(std::min(kGemvBlocks / (blocks * y.count), terms / (lanes * kGemvTermsPerLane)), kGemvMostParts);
  T* const partial = static_cast<T*>(gpu.scratch());
  launch(gpu, gemv_kernel<T>, capped_grid(blocks, parts, y.count), transposed ? dim3(lanes, slots) : dim3(slots, lanes),
         alpha, m, x, beta, y, partial);
  if (parts > 1) run_kernel(gpu, AddParts<T>{alpha, Matrices<T>::packed(partial, y.count, y.size, parts), beta, y});
}

template <class T>
void run_rank_update(Device device, const RankUpdate<T>& update) {
  const Index rows = update.a.rows, groups = ceil_div(update.a.cols, kUpdatedColumns<T>), count = update.a.count;
  // The threads of a block go to rows first, then to groups of columns, then to problems.
  const unsigned down = power_of_two(rows, kThreads), across = power_of_two(groups, kThreads / down);
  const dim3 block(down, across, std::min<Index>({count, kThreads / (down * across), 64}));
  const dim3 grid = capped_grid(ceil_div(rows, block.x), ceil_div(groups, block.y), ceil_div(count, block.z));
  for (Index b = 0; b < count; b += Index{grid.z} * block.z) {
    for (Index group = 0; group < groups; group += Index{grid.y} * block.y) {
      for (Index i = 0; i < rows; i += Index{grid.x} * block.x)
        launch(*device.gpu(), rank_update_kernel<T>, grid, block, update, i, group, b);
    }
  }
}

template <class T>
void run_trsv(Device device, const Trsv<T>& step) {
  const auto& [fill, diagonal, m, x] = step;
  Gpu& gpu = *device.gpu();
  constexpr Index kMostBlocks = 1 << 20;
  static_assert((1 + kMostBlocks) * sizeof(unsigned) <= Gpu::kScratchBytes);
  const Index steps = ceil_div(x.size, kOrder<T>), group = std::max<Index>(1, kMostBlocks / steps);
  auto* const counters = steps > 1 ? static_cast<unsigned*>(gpu.scratch()) : nullptr;
  for (Index first = 0; first < x.count; first += group) {
    const Index count = std::min(group, x.count - first);
    if (counters) check(hipMemsetAsync(counters, 0, (1 + count) * sizeof(unsigned), gpu.stream()));
    // A launch holds no more than kMostBlocks, and the tickets run on from one to the next.
    for (Index left = steps * count; left > 0; left -= kMostBlocks) {
      launch(gpu, trsv_kernel<T>, std::min(left, kMostBlocks), dim3(kOrder<T>, kLanes),
             (fill == Fill::lower) == (m.form == m.plain), diagonal, {m.a.problems(first, count), m.form, m.conjugate},
             x.problems(first, count), counters);
    }
  }
}

#define RUKH_INSTANTIATE(T)                                    \
  template void run_gemv(Device, const Gemv<T>&);              \
  template void run_rank_update(Device, const RankUpdate<T>&); \
  template void run_trsv(Device, const Trsv<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::gpu
