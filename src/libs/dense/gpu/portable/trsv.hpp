// The solve with a triangular matrix in any storage, in one launch.
//
// A block takes a ticket for the next few unknowns of a problem, subtracts the share of the earlier ones as their
// letters arrive, solves its own triangle, and sends the result. It waits only for lower tickets, which running blocks
// hold. Unknowns are numbered in the order of their solution, so that M is lower triangular here.
#pragma once

#include "libs/dense/gpu/forms.hpp"
#include "libs/dense/gpu/portable/dialect.hpp"
#include "libs/dense/gpu/portable/letter.hpp"

namespace rukh::linalg::gpu {
namespace {

/// The unknowns that a block solves for. Their triangle takes at most 33 KiB of shared memory.
template <class T>
constexpr int kTrsvOrder = sizeof(T) <= 8 ? 64 : 32;
constexpr int kTrsvLanes = 4;

/// Null where every problem is one triangle.
template <class T>
struct TrsvMail {
  unsigned* tickets;
  Letter<T>* letters;
  unsigned ring;  ///< the blocks after which a problem's letters are used again; more than M's band reaches back
};

/// All that does not depend on x is done before the wait, so the triangle's rows are divided by their diagonal elements
/// in advance.
template <class T>
__global__ void __launch_bounds__(kTrsvOrder<T>* kTrsvLanes)
    trsv_kernel(bool forward, Diagonal diagonal, Scalar<T> alpha, Operator<T> m, Vectors<T> xs, TrsvMail<T> mail) {
  constexpr int kSize = kTrsvOrder<T>, kShare = kSize / kTrsvLanes, kHeight = kSize / 32;
  __shared__ T triangle[kSize][kSize];  // by columns
  __shared__ T sums[kTrsvLanes][kSize];
  __shared__ unsigned ticket;
  const int row = threadIdx.x, lane = threadIdx.y;
  const bool transposed = m.form == m.transposed;
  if (row == 0 && lane == 0) ticket = mail.tickets ? atomicAdd(mail.tickets, 1U) : blockIdx.x;
  __syncthreads();

  const unsigned b = ticket % static_cast<unsigned>(xs.count), step = ticket / static_cast<unsigned>(xs.count);
  const Index n = xs.size, first = Index{step} * kSize, i = first + row, reach = std::max(m.a.below, m.a.above);
  const auto place = [&](Index k) { return forward ? k : n - 1 - k; };
  const Vector<T> x = xs[b];
  const T scale = alpha.get();
  if (scale == T(0)) {
    if (lane == 0 && i < n) x[place(i)] = 0;
    return;
  }
  const Band<const T> a = m.a[b];
  const auto letters = [&](unsigned of) { return mail.letters + (Index{b} * mail.ring + of % mail.ring) * kSize; };
  const auto conjugated = [&](T value) { return m.conjugate ? conj(value) : value; };
  // A thread's share of the columns from j on, which lies in one row or column of A. Returns which of those exist.
  T elements[kShare];
  const auto fetch = [&](Index j) __attribute__((always_inline)) {
    const Index direction = forward ? 1 : -1;
    const T* element = transposed ? &a(place(j), place(i)) : &a(place(i), place(j));
    Index hop = transposed ? direction : a.column_offset(place(j) + direction) - a.column_offset(place(j));
    const int begin = at_most(kShare, i - reach - j), end = i < n ? at_most(kShare, i - j) : 0;
#pragma unroll
    for (int k = 0; k < kShare; ++k, element += hop, hop += transposed ? 0 : a.growth)
      elements[k] = k >= begin && k < end ? *element : T(0);
    return std::pair(begin, end);
  };
  const bool divides = diagonal == Diagonal::stored && i < n;
  const T pivot = divides ? conjugated(a(place(i), place(i))) : T(1);
  T value = lane == 0 && i < n ? scaled(scale, x[place(i)]) : T(0);
  fetch(first + lane * kShare);
  const Divisor<T> divisor = Divisor<T>::of(pivot);
#pragma unroll
  for (int k = 0; k < kShare; ++k)
    triangle[lane * kShare + k][row] = divides ? divisor.divide(conjugated(elements[k])) : conjugated(elements[k]);

#pragma unroll 1
  for (unsigned earlier = std::max<Index>(0, first - std::max<Index>(reach, 1)) / kSize; earlier < step; ++earlier) {
    const auto [begin, end] = fetch(Index{earlier} * kSize + lane * kShare);
    const T unknown = letters(earlier)[lane * kShare + row % kShare].receive(earlier + 1);
    T parts[2] = {};
#pragma unroll
    for (int k = 0; k < kShare; ++k) {
      const T factor = shuffle<32>(unknown, k);
      if (k >= begin && k < end) parts[k % 2] = multiply_add(conjugated(elements[k]), factor, parts[k % 2]);
    }
    value -= parts[0] + parts[1];
  }
  sums[lane][row] = divides ? divisor.divide(value) : value;
  __syncthreads();
  if (lane > 0 || row >= 32) return;

  // Every later block waits for this part, and one warp's shuffles are quicker than the block's barriers.
  const int size = std::min<Index>(kSize, n - first), band = std::min<Index>(kSize, reach);
  T values[kHeight];
#pragma unroll
  for (int h = 0, k = row; h < kHeight; ++h, k += 32) values[h] = (sums[0][k] + sums[1][k]) + (sums[2][k] + sums[3][k]);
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
        const T unknown = shuffle<32>(values[h], (start + k) % 32);
#pragma unroll
        for (int g = h; g < kHeight; ++g) {
          const int below = 32 * g + row - start - k;
          if (below > 0 && below <= band) values[g] = multiply_add(-factors[k][g], unknown, values[g]);
        }
      }
    }
    if (first + kSize < n) letters(step)[32 * h + row].send(values[h], step + 1);
    if (32 * h + row < size) x[place(i + 32 * h)] = values[h];
  }
}

}  // namespace

template <class T>
void solve_triangle(Gpu& gpu, const Trsv<T>& step, Scalar<T> alpha) {
  constexpr Index kMostBlocks = 1 << 20, kOrder = kTrsvOrder<T>, kTicketBytes = 128;
  constexpr Index kSpareLetters = 256;  // blocks' worth, so that not all who wait look at the same ones
  const auto& [fill, diagonal, m, x] = step;
  const Index steps = ceil_div(x.size, kOrder), ring = std::min(steps - 1, m.a.height() / kOrder + kSpareLetters);
  const Index bytes = ring * kOrder * sizeof(Letter<T>);
  const Index group = ring == 0 ? kMostBlocks : (Gpu::kScratchBytes - kTicketBytes) / bytes;
  if (group == 0) throw DeviceError{hipErrorNotSupported};  // no memory holds such a matrix
  auto* const scratch = static_cast<std::byte*>(gpu.scratch());
  const TrsvMail<T> mail{ring > 0 ? reinterpret_cast<unsigned*>(scratch) : nullptr,
                         reinterpret_cast<Letter<T>*>(scratch + kTicketBytes), static_cast<unsigned>(ring)};
  for (Index first = 0; first < x.count; first += group) {
    const Index count = std::min(group, x.count - first);
    if (ring > 0) gpu.zero(scratch, kTicketBytes + count * bytes);
    // A launch holds no more than kMostBlocks, and the tickets run on from one to the next.
    for (Index left = steps * count; left > 0; left -= kMostBlocks) {
      launch(gpu, trsv_kernel<T>, std::min(left, kMostBlocks), dim3(kOrder, kTrsvLanes),
             (fill == Fill::lower) == (m.form == m.plain), diagonal, alpha,
             {m.a.problems(first, count), m.form, m.conjugate}, x.problems(first, count), mail);
    }
  }
}

template <class T>
void run_trsv(Device device, const Trsv<T>& step) {
  solve_triangle(*device.gpu(), step, Scalar<T>(1));
}

}  // namespace rukh::linalg::gpu
