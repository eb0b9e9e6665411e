// Idioms in which each thread has a loop, a look-up or a division of its own.
#include "forms.hpp"

namespace rukh::bench {
namespace {

using Byte = unsigned char;
constexpr int kRow = 40;

const Idioms kLoops{
    flat<int>(
        "sum of a row",
        [](const int* a, const int*, int* out, int i, Sizes s) {
          int sum = 0;
          for (int k = 0; k < kRow * s.one; ++k) sum += a[i * kRow * s.one + k];
          out[i] = sum;
        },
        kRow),
    flat(
        "product of a row",
        [](const float* a, const float* b, float* out, int i, Sizes s) {
          float sum = 0;
          for (int k = 0; k < kRow * s.one; ++k) sum += a[i * kRow * s.one + k] * b[k];
          out[i] = sum;
        },
        kRow),
    flat(
        "update of a row",
        [](const float* a, const float*, float* out, int i, Sizes s) {
          for (int k = 0; k < kRow * s.one; ++k) out[i * kRow * s.one + k] += a[i * kRow * s.one + k];
        },
        kRow),
    flat<Byte>(
        "hash of a row",
        [](const Byte* a, const Byte*, unsigned* out, int i, Sizes s) {
          unsigned hash = 1;
          for (int k = 0; k < kRow * s.one; ++k) hash = (hash ^ a[i * kRow * s.one + k]) * 16777619;
          out[i] = hash;
        },
        kRow),
    flat<Byte>("bytes from a table",
               [](const Byte* a, const Byte* b, Byte* out, int i, Sizes) {
                 if (b[i] != 0) out[i] = b[a[i]];
               }),
    flat<long>("64-bit remainder",
               [](const long* a, const long* b, long* out, int i, Sizes s) { out[i] = (a[i] << 40 | b[i]) % s.count; }),
};

}  // namespace
}  // namespace rukh::bench
