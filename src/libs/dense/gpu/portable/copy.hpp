// Copies vectors: 16 bytes at a time where both are dense and aligned, and otherwise by elements.
#pragma once

#include "libs/dense/gpu/portable/arithmetic.hpp"

namespace rukh::linalg::gpu {
namespace {

template <class T>
struct CopyKernel {
  struct Arguments {
    Vectors<const T> x;
    Vectors<T> y;
  };
  static constexpr int kThreads = 256, kResident = 8;
  static constexpr int kPackets = 2;  ///< for each thread
  static constexpr int kSpan = kThreads * kPackets * Packet<T>::kSize;

  template <int kCount, class U>
  static RUKH_DEVICE void move(const U* from, Index from_stride, U* to, Index to_stride, int size) {
    U held[kCount];
#pragma unroll
    for (int i = 0; i < kCount; ++i)
      if (const int at = thread_index() + i * kThreads; at < size) held[i] = from[at * from_stride];
#pragma unroll
    for (int i = 0; i < kCount; ++i)
      if (const int at = thread_index() + i * kThreads; at < size) to[at * to_stride] = held[i];
  }

  static RUKH_DEVICE void run(const Arguments& arguments, Index problem) {
    const auto& [x, y] = arguments;
    const Index first = Index{block_index()} * kSpan;
    const T* from = in_global_memory(&x[problem][first]);
    T* to = in_global_memory(&y[problem][first]);
    const int size = at_most(kSpan, y.size - first);
    const bool aligned = (reinterpret_cast<std::uintptr_t>(from) | reinterpret_cast<std::uintptr_t>(to)) % 16 == 0;
    using Bytes = unsigned __attribute__((ext_vector_type(4), may_alias));
    if (aligned && size == kSpan && x.stride == 1 && y.stride == 1)
      move<kPackets>(reinterpret_cast<const Bytes*>(from), 1, reinterpret_cast<Bytes*>(to), 1, kThreads * kPackets);
    else
      move<kSpan / kThreads>(from, x.stride, to, y.stride, size);
  }
};

}  // namespace

template <Tier tier, class T>
void TierKernels<tier, T>::copy(Gpu& gpu, Vectors<const T> x, Vectors<T> y) {
  using Kernel = CopyKernel<T>;
  const int threads = round_up(std::min<Index>(y.size, Kernel::kThreads), 32);
  launch_batch<Kernel>(gpu, {ceil_div(y.size, Kernel::kSpan), threads}, y.count, {x, y});
}

}  // namespace rukh::linalg::gpu
