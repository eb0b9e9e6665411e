// Idioms that differ in the shape of their blocks, and in the axis along which their addresses are consecutive.
#include "forms.hpp"

namespace rukh::bench {
namespace {

using In = const float*;
using Out = float*;

const auto kDifference = [](In a, In b, Out out, int x, int y, Sizes s) {
  const int i = y * s.width + x;
  out[i] = y > 0 ? a[i] - a[i - s.width] : b[i];
};

/// The second load must follow the first store.
const auto kTwoUpdates = [](In a, In b, Out out, int x, int y, Sizes s) {
  const int i = y * s.width + x;
  out[i] += a[i];
  out[s.count + i] += b[i];
};

/// Each round must follow the one before.
const auto kRounds = [](In a, In, Out out, int x, int y, Sizes s) {
  const int i = y * s.width + x;
  for (int plane = 0; plane < 4 * s.one; ++plane) out[plane * s.count + i] += a[plane * s.count + i];
};

const auto kPlainSum = [](In a, In b, Out out, Sizes s) {
  for (int i = 0; i < s.count; ++i) out[i] = a[i] + b[i];
};

const Idioms kBlockShapes{
    plane("blocks of 16 by 16", {16, 16}, kDifference),
    plane("blocks of 8 by 8", {8, 8}, kDifference),
    plane("blocks of 4 by 16", {4, 16}, kDifference),
    plane("blocks of 10 by 10", {10, 10}, kDifference),
    plane("blocks of 17 by 3", {17, 3}, kDifference),
    plane("blocks of 100", 100, kDifference),
    plane("two updates in blocks of 16 by 16", {16, 16}, kTwoUpdates, 2),
    plane("two updates in blocks of 8 by 8", {8, 8}, kTwoUpdates, 2),
    plane("two updates in blocks of 10 by 10", {10, 10}, kTwoUpdates, 2),
    plane("loop of updates in blocks of 10 by 10", {10, 10}, kRounds, 4),
    twins<float>(
        "rows along x, columns along y", {16, 16},
        [](Sizes s) { return dim3(blocks_for(s.height, 16), blocks_for(s.width, 16)); },
        [](In a, In b, Out out, Sizes s) {
          const int row = blockIdx.x * blockDim.x + threadIdx.x, column = blockIdx.y * blockDim.y + threadIdx.y;
          const int i = row * s.width + column;
          if (row < s.height && column < s.width) out[i] = a[i] + b[i];
        },
        kPlainSum),
    twins<float>(
        "strided loop in blocks of 1 by 256", {1, kBlock}, [](Sizes s) { return blocks_for(s.count, kBlock); },
        [](In a, In b, Out out, Sizes s) {
          const long stride = long{blockDim.y} * gridDim.x, end = s.count;
          for (long i = threadIdx.y + long{blockDim.y} * blockIdx.x; i < end; i = i < end - stride ? i + stride : end)
            out[i] = a[i] + b[i];
        },
        kPlainSum),
};

}  // namespace
}  // namespace rukh::bench
