// Values that blocks send to each other through device memory.
//
// Each 32 bits travel in one word with the number of their round, so whoever sees that number has the value. That takes
// one trip to the cache and back, where a flag behind a fence takes three.
#pragma once

#include "libs/dense/gpu/portable/arithmetic.hpp"
#include "libs/dense/gpu/portable/patience.hpp"

namespace rukh::linalg::gpu {
namespace {

/// It is zero before the launch, and rounds count from 1. It may be sent again once all have received it.
template <class T>
class Letter {
 public:
  RUKH_DEVICE void send(T value, unsigned round) {
    const auto parts = __builtin_bit_cast(Parts, value);
#pragma unroll
    for (int n = 0; n < kCount; ++n) {
      Words words;
#pragma unroll
      for (int w = 0; w < kWidth; ++w) words[w] = std::uint64_t{round} << 32 | parts.part[n][w];
      in_global_memory(this)->words_[n] = words;
    }
  }

  /// Whether it has come. `value` is then what was sent.
  RUKH_DEVICE bool open(T& value, unsigned round) const {
    Parts parts;
    bool has_come = true;
#pragma unroll
    for (int n = 0; n < kCount; ++n) {
      const Words words = in_global_memory(this)->words_[n];
#pragma unroll
      for (int w = 0; w < kWidth; ++w) parts.part[n][w] = words[w], has_come &= words[w] >> 32 == round;
    }
    value = __builtin_bit_cast(T, parts);
    return has_come;
  }

  RUKH_DEVICE T receive(unsigned round) const {
    T value;
    for (Patience patience; !open(value, round);) patience.wait();
    return value;
  }

  /// This one and another, in the time of one.
  RUKH_DEVICE void receive(T& value, const Letter& other, T& other_value, unsigned round) const {
    for (Patience patience; int{open(value, round)} + int{other.open(other_value, round)} < 2;) patience.wait();
  }

 private:
  static constexpr int kWidth = sizeof(T) % 8 == 0 ? 2 : 1, kCount = sizeof(T) / 4 / kWidth;
  using Words = std::uint64_t __attribute__((ext_vector_type(kWidth)));
  struct Parts {
    unsigned part[kCount][kWidth];
  };

  volatile Words words_[kCount];
};

/// Queues a kernel whose `grid.blocks` for each problem send each other letters. They lie in the scratch memory, where
/// each problem has `bytes` for them. arguments(first, mail) are those for the problems from `first` on.
template <class Kernel, Tier tier, class Arguments>
void launch_with_mail(Gpu& gpu, Grid grid, Index problems, Index bytes, Arguments arguments) {
  if (grid.blocks == 1) return launch_batch<Kernel>(gpu, grid, problems, arguments(0, nullptr));
  grid.cooperative = true;
  const Index group = std::min<Index>(resident_blocks<tier>(gpu) / grid.blocks, Gpu::kScratchBytes / bytes);
  for (Index first = 0; first < problems; first += group) {
    const Index count = std::min(group, problems - first);
    gpu.zero(gpu.scratch(), count * bytes);
    launch_batch<Kernel>(gpu, grid, count, arguments(first, static_cast<std::byte*>(gpu.scratch())));
  }
}

}  // namespace
}  // namespace rukh::linalg::gpu
