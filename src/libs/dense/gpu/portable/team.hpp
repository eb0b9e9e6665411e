// The GPU's team for Teamwork, as base/step.hpp specifies it: a warp, a block, or several blocks that meet at a
// counter.
#pragma once

#include "libs/dense/gpu/portable/light_teams.hpp"
#include "libs/dense/gpu/portable/patience.hpp"

namespace rukh::linalg::gpu {

class Team {
 public:
  static constexpr int kWarp = 32, kLanes = 1;
  static constexpr bool kMakesRoundTrips = false;

  /// This thread's team in a launch of `blocks` blocks for each team. All the sizes are powers of two.
  __device__ Team(unsigned blocks, unsigned* counter)
      : block_(blockIdx.x & (blocks - 1)), blocks_(blocks), counter_(counter) {}

  template <class T>
  __device__ T* local() const {
    extern __shared__ double2 rukh_local[];
    return reinterpret_cast<T*>(rukh_local);
  }
  __device__ bool leader() const { return rank() == 0; }

  __device__ void sync() const {
    sync_nearby();
    if (blocks_ == 1) return;
    if (threadIdx.x == 0) meet(counter_, blocks_);
    __syncthreads();
  }

  template <class F>
  __device__ void each(Index n, F f) const {
    ElementwiseTeam{rank(), size(), false}.each(n, f);
    sync();
  }
  template <class F>
  __device__ void each(Index m, Index n, F f) const {
    ElementwiseTeam{rank(), size(), false}.each(m, n, f);
    sync();
  }
  template <class F>
  __device__ void spread(Index n, Index /*cost*/, F f) const {
#pragma unroll 1
    for (Index i = warp_number() * kWarp + member() % kWarp; i < n; i += size()) f(i);
    sync();
  }
  template <class F>
  __device__ void ranges(Index n, F f) const {
    spread(n, 0, [&](Index i) { f(i, i + 1); });
  }
  template <class F>
  __device__ void in_lanes(Index n, Index cost, F f) const {
    spread(n, cost, f);
  }
  template <class F>
  __device__ void once(F f) const {
    if (leader()) f();
    sync();
  }
  /// A grid splits into blocks, and a block into warps.
  template <class F>
  __device__ void split(Index n, Index /*cost*/, F f) const {
    const bool warps = blocks_ == 1;
#pragma unroll 1
    for (Index i = warps ? member() / kWarp : block_; i < n; i += warps ? members() / kWarp : blocks_)
      f(part(warps), i);
    sync();
  }
  template <class F>
  __device__ void split_finely(Index n, Index /*cost*/, F f) const {
#pragma unroll 1
    for (Index i = warp_number(); i < n; i += size() / kWarp) f(part(true), i);
    sync();
  }
  template <class F>
  __device__ void solo(F f) const {
    if (block_ == 0) f(part(is_warp_));
    if (blocks_ > 1) sync();
  }

  /// Each block of a grid computes the whole sum.
  template <class F>
  __device__ auto sum(Index n, F f) const {
    const auto result = sum_of(SumTeam::strided_total(member(), n, members(), f));
    sync();
    return result;
  }

  template <class T>
  __device__ T dot(Index n, const T* x, const T* y) const {
    return sum(n, [=](Index i) { return conj(x[i]) * y[i]; });
  }
  template <class T>
  __device__ void axpy(Index n, T alpha, const T* x, T* y) const {
    each(n, [=](Index i) { y[i] += alpha * x[i]; });
  }
  template <class T>
  __device__ void scale(Index n, T alpha, const T* x, T* y) const {
    each(n, [=](Index i) { y[i] = alpha * x[i]; });
  }
  template <class T>
  __device__ void subtract_outer(Matrix<T> a, const T* x, const T* y) const {
    each(a.rows, a.cols, [=](Index i, Index j) { a(i, j) -= x[i] * conj(y[j]); });
  }
  template <class T>
  __device__ void subtract_mirrored(Matrix<T> a, const T* x, const T* y) const {
    each(a.rows, a.cols, [=](Index i, Index j) {
      if (i >= j) a(i, j) = a(i, j) - x[i] * conj(y[j]) - y[i] * conj(x[j]);
    });
  }

  template <class T>
  __device__ void product(T* y, T alpha, Matrix<T> a, Matrix<T> x, bool onto) const {
    across(block_, blocks_, y, alpha, a.data, a.col_stride, a.rows, a.cols, x.data, x.row_stride, x.conjugate, onto,
           false);
  }
  template <class T>
  __device__ void dots(T* y, T alpha, Matrix<T> a, const T* x) const {
    if (a.cols <= blocks_) return dots_by_blocks(a.cols, a.rows, x, y, alpha, [=](int j) { return &a(0, j); });
    down(block_, blocks_, y, alpha, a.data, a.col_stride, a.rows, a.cols, x, false);
  }
  template <class T>
  __device__ void hemv(T* y, T alpha, Matrix<T> a, const T* x) const {
    down(block_, blocks_, y, alpha, a.data, a.col_stride, a.rows, a.cols, x, true);
    across(block_, blocks_, y, alpha, a.data, a.col_stride, a.rows, a.cols, x, 1, false, true, true);
  }

  // The rest is for the special forms.
  __device__ unsigned rank() const { return block_ * blockDim.x + member(); }
  __device__ unsigned size() const { return blocks_ * members(); }
  __device__ Team block() const { return part(false); }
  /// Whether this is block k, counting round and round.
  __device__ bool is_block(unsigned k) const { return (k & (blocks_ - 1)) == block_; }
  __device__ unsigned block_number() const { return block_; }
  __device__ unsigned blocks() const { return blocks_; }
  /// Consecutive numbers go to different blocks.
  __device__ unsigned warp_number() const { return member() / kWarp * blocks_ + block_; }

  /// Shows the other blocks what this one has stored, and a count that only grows. Such a team may not sync().
  __device__ void publish(unsigned count) const {
    __syncthreads();
    if (blocks_ == 1 || threadIdx.x != 0) return;
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
    *static_cast<volatile unsigned*>(counter_) = count;
  }
  /// Waits until the published count is at least `least`, and returns it.
  __device__ unsigned await(unsigned least) const {
    if (blocks_ == 1) return least;
    unsigned* const seen = exchange<unsigned>();
    __syncthreads();
    if (threadIdx.x == 0) {
      for (Patience patience; (*seen = *static_cast<volatile unsigned*>(counter_)) < least;) patience.wait();
      __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
    }
    __syncthreads();
    return *seen;
  }

  /// The sum of a value from each thread of a block or a warp. A barrier must follow before the next.
  template <class Sum>
  __device__ Sum sum_of(Sum own) const {
    own = warp_sum(own);
    if (members() == kWarp) return own;
    Sum* const sums = exchange<Sum>();
    const unsigned lane = threadIdx.x % kWarp;
    if (lane == 0) sums[threadIdx.x / kWarp] = own;
    __syncthreads();
    return warp_sum(lane < blockDim.x / kWarp ? sums[lane] : Sum{});
  }

  /// The sum over the lanes that lie a multiple of kSpacing apart.
  template <unsigned kSpacing = 1, class Sum>
  static __device__ Sum warp_sum(Sum value) {
#pragma unroll
    for (unsigned distance = kWarp / 2; distance >= kSpacing; distance /= 2)
      value = value + shuffled(value, threadIdx.x ^ distance);
    return shuffled(value, threadIdx.x % kSpacing);
  }

  /// y_k := alpha column(k)^H x, with a block for each k. They are the last blocks, which products give the least work.
  template <class T, class Column>
  __device__ void dots_by_blocks(int n, int m, const T* x, T* y, T alpha, Column column) const {
#pragma unroll 1
    for (int k = blocks_ - 1 - block_; k < n; k += blocks_) {
      const T* const own = column(k);
      const T sum = sum_of(strided_sum<T>(threadIdx.x, m, blockDim.x, [&](Index i) { return conj(own[i]) * x[i]; }));
      if (threadIdx.x == 0) y[k] = alpha * sum;
      __syncthreads();
    }
  }

 private:
  /// The elements of a product that a block computes together. The same block has them in every product.
  static constexpr int kTile = 16;
  template <class T>
  static constexpr int kInFlight = sizeof(T) <= 8 ? 8 : 4;

  __device__ unsigned member() const { return is_warp_ ? threadIdx.x % kWarp : threadIdx.x; }
  __device__ unsigned members() const { return is_warp_ ? kWarp : blockDim.x; }

  __device__ Team part(bool warp) const {
    Team result(1, nullptr);
    result.is_warp_ = warp;
    return result;
  }

  __device__ void sync_nearby() const {
    if (!is_warp_) return __syncthreads();
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
  }

  /// Waits until the counter reaches the next multiple of `blocks`.
  static __device__ __noinline__ void meet(unsigned* counter, unsigned blocks) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
    unsigned count = atomicAdd(counter, 1U) + 1;
    const unsigned goal = ((count - 1) | (blocks - 1)) + 1;
    for (Patience patience; static_cast<int>(count - goal) < 0; patience.wait())
      count = *static_cast<volatile unsigned*>(counter);
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
  }

  /// Shared memory for kTile values from each warp.
  template <class T>
  static __device__ T* exchange() {
    static_assert(sizeof(T) <= kTile * sizeof(double2));
    return static_cast<T*>(exchange_memory());
  }
  static __device__ void* exchange_memory() {
    __shared__ double2 memory[kMostTeamThreads / kWarp * kTile];
    return memory;
  }

  /// The sum of term(k) for k = first, first + step, ... below end, with several loads in flight.
  template <class T, class Term>
  static __device__ __forceinline__ T strided_sum(int first, int end, int step, Term term) {
    T sum = 0;
#pragma unroll 1
    for (Index k = first; k < end; k += kInFlight<T> * step) {
      T terms[kInFlight<T>];
#pragma unroll
      for (int u = 0; u < kInFlight<T>; ++u) terms[u] = term(std::min<Index>(k + u * step, end - 1));
#pragma unroll
      for (int u = 0; u < kInFlight<T>; ++u) sum += k + u * step < end ? terms[u] : T(0);
    }
    return sum;
  }

  /// A x, from the columns left of the diagonal alone if `lower`. kTile threads go down each column.
  template <class T>
  static __device__ __noinline__ void across(int block, int blocks, T* y, T alpha, const T* a, Index ld, int m, int n,
                                             const T* x, Index step, bool conjugate, bool onto, bool lower) {
    T* const sums = exchange<T>();
    const int row = threadIdx.x % kTile, lane = threadIdx.x / kTile, lanes = blockDim.x / kTile;
#pragma unroll 1
    for (Index first = block * kTile; first < m; first += blocks * kTile) {
      const Index i = first + row;
      T sum =
          strided_sum<T>(lane,
                         i >= m  ? 0
                         : lower ? i
                                 : n,
                         lanes, [&](Index j) { return a[i + j * ld] * (conjugate ? conj(x[j * step]) : x[j * step]); });
      sum += shuffled(sum, threadIdx.x ^ kTile);
      if (lane % 2 == 0) sums[lane / 2 * kTile + row] = sum;
      __syncthreads();
      if (lane == 0 && i < m) {
#pragma unroll 4
        for (int warp = 1; warp < lanes / 2; ++warp) sum += sums[warp * kTile + row];
        y[i] = onto ? y[i] + alpha * sum : alpha * sum;
      }
      __syncthreads();
    }
  }

  /// A^H x, from the diagonal down if `lower`. A warp goes down each column.
  template <class T>
  static __device__ __noinline__ void down(int block, int blocks, T* y, T alpha, const T* a, Index ld, int m, int n,
                                           const T* x, bool lower) {
    const int lane = threadIdx.x % kWarp;
#pragma unroll 1
    for (Index first = block * kTile; first < n; first += blocks * kTile) {
#pragma unroll 1
      for (Index j = first + threadIdx.x / kWarp; j < std::min<Index>(first + kTile, n); j += blockDim.x / kWarp) {
        const T* const column = a + j * ld;
        T sum = strided_sum<T>((lower ? j + 1 : 0) + lane, m, kWarp, [&](Index i) { return conj(column[i]) * x[i]; });
        if (lower && lane == 0) sum += real(column[j]) * x[j];
        sum = warp_sum(sum);
        if (lane == 0) y[j] = alpha * sum;
      }
    }
    __syncthreads();
  }

  unsigned block_, blocks_;
  unsigned* counter_;
  bool is_warp_ = false;
};

}  // namespace rukh::linalg::gpu
