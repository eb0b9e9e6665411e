// For the commands and printers that rocgdb adds. The kernel has no barrier and no wave operation.
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp8.h>
#include <hip/hip_runtime.h>

__device__ __hip_fp8_e4m3 rounded(float x) {
  const __hip_fp8_e4m3 result = x;
  return result;
}

__global__ void count(float* out) {
  const int i = threadIdx.x;
  if (i >= 38) return;
  int steps = 0;
  for (int round = 0; round < i % 4; ++round) {
    steps += 10;
  }
  const __hip_bfloat16 quarter = i / 4 * -0.25f;
  out[i] = float(rounded(quarter)) + steps;
}

/// Each has every code of its type, beside the value that the headers give it.
template <class Narrow>
struct Codes {
  Narrow narrow[256];
  float wide[256];

  Codes() {
    for (int code = 0; code < 256; ++code) {
      narrow[code].__x = code;
      wide[code] = __half(narrow[code]);
    }
  }
};

Codes<__hip_fp8_e4m3> e4m3;
Codes<__hip_fp8_e5m2> e5m2;
Codes<__hip_fp8_e4m3_fnuz> e4m3_fnuz;
Codes<__hip_fp8_e5m2_fnuz> e5m2_fnuz;

struct {
  __half half = 0.5f;
  __hip_bfloat162 pair{1.5f, -3e38f};
  hip_bfloat16 older{256.0f};
  __bf16 builtin = 2.5f;
  __hip_fp8x4_e5m2 four = make_float4(1, 2, 3, -4);
} others;

int main() {
  float* out;
  if (hipMallocManaged(&out, 40 * sizeof(float))) return 1;
  count<<<1, 40>>>(out);
  if (hipDeviceSynchronize()) return 1;
  return out[37] != 7.75f;
}
