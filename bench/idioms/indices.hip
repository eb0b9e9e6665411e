// Idioms that differ in how a thread finds its floats: guards, strides, divisions and edges.
#include "forms.hpp"

namespace rukh::bench {
namespace {

using In = const float*;
using Out = float*;

const Idioms kIndices{
    flat("bounds guard", [](In a, In, Out out, int i, Sizes) { out[i] = 2 * a[i] + 1; }),
    flat("update in place", [](In a, In b, Out out, int i, Sizes) { out[i] += a[i] * b[i]; }),
    flat("store under a condition",
         [](In a, In b, Out out, int i, Sizes) {
           if (a[i] > 7) out[i] = b[i];
         }),
    flat("run-time stride of 1", [](In a, In, Out out, int i, Sizes s) { out[i * s.one] = 2 * a[i * s.one] + 1; }),
    flat(
        "run-time stride of 2", [](In a, In, Out out, int i, Sizes s) { out[i] = a[i * (s.one + 1)] + 1; }, 2),
    flat("reversed", [](In a, In, Out out, int i, Sizes s) { out[i] = a[s.count - 1 - i]; }),
    flat("each item twice", [](In a, In b, Out out, int i, Sizes) { out[i] = a[i / 2] + b[i]; }),
    flat("small table", [](In a, In b, Out out, int i, Sizes) { out[i] = b[static_cast<int>(a[i])]; }),
    flat_beside(
        "row and column from a division",
        [](In a, In b, Out out, int i, Sizes s) { out[i] = a[i] * b[i / s.width] + b[i % s.width]; },
        [](In a, In b, Out out, Sizes s) {
          for (int y = 0; y < s.height; ++y) {
            for (int x = 0; x < s.width; ++x) out[y * s.width + x] = a[y * s.width + x] * b[y] + b[x];
          }
        }),
    flat("channel from a remainder", [](In a, In b, Out out, int i, Sizes) { out[i] = a[i] + b[i % 3]; }),
    flat("wrapped by a remainder",
         [](In a, In, Out out, int i, Sizes s) { out[i] = a[(i + 1) % s.count] - a[(i + s.count - 1) % s.count]; }),
    flat("clamped filter",
         [](In a, In b, Out out, int i, Sizes s) {
           float sum = 0;
           for (int d = -3 * s.one; d <= 3 * s.one; ++d) sum += b[d + 3] * a[std::clamp(i + d, 0, s.count - 1)];
           out[i] = sum;
         }),
    plane("stencil of the interior", {32, 8},
          [](In a, In, Out out, int x, int y, Sizes s) {
            const int i = y * s.width + x;
            if (x > 0 && y > 0 && x < s.width - 1 && y < s.height - 1)
              out[i] = a[i - 1] + a[i + 1] + a[i - s.width] + a[i + s.width] - 4 * a[i];
          }),
    plane("wide stencil, unsigned index", {32, 8},
          [](In a, In, Out out, int x, int y, Sizes s) {
            if (y < 2 || y >= s.height - 2) return;
            const unsigned row = s.width, i = y * row + x;
            float sum = a[i];
            for (unsigned d = 1; d <= 2; ++d) sum += a[i - d] + a[i + d] + a[i - d * row] + a[i + d * row];
            out[i] = sum;
          }),
    plane("stencil with clamped edges", {16, 16},
          [](In a, In, Out out, int x, int y, Sizes s) {
            const auto at = [&](int u, int v) {
              return a[std::clamp(v, 0, s.height - 1) * s.width + std::clamp(u, 0, s.width - 1)];
            };
            out[y * s.width + x] = at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1) - 4 * at(x, y);
          }),
    plane("blur with zero edges", {16, 16},
          [](In a, In, Out out, int x, int y, Sizes s) {
            float sum = 0;
            for (int v = y - 1; v <= y + 1; ++v) {
              for (int u = x - 1; u <= x + 1; ++u)
                sum += u >= 0 && u < s.width && v >= 0 && v < s.height ? a[v * s.width + u] : 0;
            }
            out[y * s.width + x] = sum;
          }),
    twins<float>(
        "grid-stride loop", kBlock, [](Sizes) { return 16; },
        [](In a, In b, Out out, Sizes s) {
          for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < s.count; i += gridDim.x * blockDim.x)
            out[i] = a[i] + b[i];
        },
        [](In a, In b, Out out, Sizes s) {
          for (int i = 0; i < s.count; ++i) out[i] = a[i] + b[i];
        }),
};

}  // namespace
}  // namespace rukh::bench
