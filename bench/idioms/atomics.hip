// Atomic updates, beside loops that need none.
#include "forms.hpp"

namespace rukh::bench {
namespace {

const Idioms kAtomics{
    flat_beside<int>(
        "atomic sum of ints", [](const int* a, const int*, int* out, int i, Sizes) { atomicAdd(out, a[i]); },
        [](const int* a, const int*, int* out, Sizes s) {
          for (int i = 0; i < s.count; ++i) *out += static_cast<unsigned>(a[i]);
        }),
    flat_beside(
        "atomic sum of floats",
        [](const float* a, const float* b, float* out, int i, Sizes) { atomicAdd(out, a[i] - b[i]); },
        [](const float* a, const float* b, float* out, Sizes s) {
          for (int i = 0; i < s.count; ++i) *out += a[i] - b[i];
        }),
    flat_beside<int>(
        "atomic maximum", [](const int* a, const int*, int* out, int i, Sizes) { atomicMax(out, a[i] * 100 - i); },
        [](const int* a, const int*, int* out, Sizes s) {
          for (int i = 0; i < s.count; ++i) *out = std::max(*out, a[i] * 100 - i);
        }),
    flat_beside(
        "atomic sum of each row",
        [](const float* a, const float*, float* out, int i, Sizes s) { atomicAdd(out + i / s.width, a[i]); },
        [](const float* a, const float*, float* out, Sizes s) {
          for (int y = 0; y < s.height; ++y) {
            for (int x = 0; x < s.width; ++x) out[y] += a[y * s.width + x];
          }
        }),
    flat_beside<int>(
        "atomic histogram",
        [](const int* a, const int* b, int* out, int i, Sizes) { atomicAdd(out + a[i] * 16 + b[i], 1); },
        [](const int* a, const int* b, int* out, Sizes s) {
          for (int i = 0; i < s.count; ++i) ++out[a[i] * 16 + b[i]];
        }),
    twins<int>(
        "atomic histogram by a grid-stride loop", kBlock, [](Sizes) { return 16; },
        [](const int* a, const int*, int* out, Sizes s) {
          for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < s.count; i += gridDim.x * blockDim.x)
            atomicAdd(out + a[i], 1);
        },
        [](const int* a, const int*, int* out, Sizes s) {
          for (int i = 0; i < s.count; ++i) ++out[a[i]];
        }),
    flat_beside<int>(
        "atomic maximum of each bin",
        [](const int* a, const int* b, int* out, int i, Sizes) { atomicMax(out + a[i], b[i] * 100 - i); },
        [](const int* a, const int* b, int* out, Sizes s) {
          for (int i = 0; i < s.count; ++i) out[a[i]] = std::max(out[a[i]], b[i] * 100 - i);
        }),
};

}  // namespace
}  // namespace rukh::bench
