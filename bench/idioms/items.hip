// Idioms that differ in what a thread loads and stores: vectors, structs, runs of items, halves and bytes.
#include <hip/hip_fp16.h>

#include "forms.hpp"

namespace rukh::bench {
namespace {

struct Particle {
  float x, y, z, vx, vy, vz;
};

struct Record {
  int key, tag;
  double weight;
};

using Byte = unsigned char;

const Idioms kItems{
    flat("complex product",
         [](const float2* a, const float2* b, float2* out, int i, Sizes) {
           out[i] = {a[i].x * b[i].x - a[i].y * b[i].y, a[i].x * b[i].y + a[i].y * b[i].x};
         }),
    flat("float3", [](const float3* a, const float3* b, float3* out, int i, Sizes) { out[i] = a[i] * 2.0f + b[i]; }),
    flat("length of a float3", [](const float3* a, const float3*, float* out, int i,
                                  Sizes) { out[i] = a[i].x * a[i].x + a[i].y * a[i].y + a[i].z * a[i].z; }),
    flat("float4", [](const float4* a, const float4* b, float4* out, int i, Sizes) { out[i] = a[i] * 2.0f + b[i]; }),
    flat("float4 from a table",
         [](const float4* a, const float4* b, float* out, int i, Sizes) {
           const float4 item = b[static_cast<int>(a[i].x * 16 + a[i].y)];
           out[i] = item.x * item.y + item.z * item.w;
         }),
    flat("copy of float4", [](const float4* a, const float4*, float4* out, int i, Sizes) { out[i] = a[i]; }),
    flat<double>("double2",
                 [](const double2* a, const double2* b, double2* out, int i, Sizes) { out[i] = a[i] * b[i]; }),
    flat("struct of six floats",
         [](const Particle* a, const Particle*, Particle* out, int i, Sizes) {
           const Particle p = a[i];
           out[i] = {p.x + p.vx, p.y + p.vy, p.z + p.vz, p.vx, p.vy, p.vz - 1};
         }),
    flat<int>("two fields of a struct",
              [](const Record* a, const Record*, int* out, int i, Sizes) { out[i] = a[i].key * a[i].tag; }),
    flat(
        "four items each",
        [](const float* a, const float* b, float* out, int i, Sizes) {
          for (int k = 4 * i; k < 4 * i + 4; ++k) out[k] = a[k] + b[k];
        },
        4),
    flat(
        "sum of eight items",
        [](const float* a, const float*, float* out, int i, Sizes) {
          float sum = 0;
          for (int k = 0; k < 8; ++k) sum += a[8 * i + k];
          out[i] = sum;
        },
        8),
    flat<_Float16>("halves", [](const _Float16* a, const _Float16* b, _Float16* out, int i,
                                Sizes) { out[i] = static_cast<_Float16>(2.0f * a[i] + b[i]); }),
    flat_beside<_Float16>(
        "half2", [](const __half2* a, const __half2* b, __half2* out, int i, Sizes) { out[i] = __hadd2(a[i], b[i]); },
        [](const _Float16* a, const _Float16* b, _Float16* out, Sizes s) {
          for (int i = 0; i < 2 * s.count; ++i) out[i] = a[i] + b[i];
        }),
    flat<Byte>("bytes",
               [](const Byte* a, const Byte* b, Byte* out, int i, Sizes) { out[i] = std::min(a[i] * 20 + b[i], 255); }),
    flat<Byte>("grey from uchar4", [](const uchar4* a, const uchar4*, Byte* out, int i,
                                      Sizes) { out[i] = (77 * a[i].x + 150 * a[i].y + 29 * a[i].z) >> 8; }),
    flat<Byte>(
        "swap in packed RGB",
        [](const Byte* a, const Byte*, Byte* out, int i, Sizes) {
          const Byte red = a[3 * i], green = a[3 * i + 1], blue = a[3 * i + 2];
          out[3 * i] = blue, out[3 * i + 1] = green, out[3 * i + 2] = red;
        },
        3),
};

}  // namespace
}  // namespace rukh::bench
