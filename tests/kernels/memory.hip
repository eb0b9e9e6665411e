// Kernel arguments, and variables in each kind of memory.
#include "kernels/harness.hpp"

namespace rukh::test {
namespace {

struct alignas(32) Mixed {
  char tag;
  double weight;
  short counts[5];
  int3 where;
};

__global__ void take_mixed_arguments(char a, Mixed mixed, bool b, double4 c, short d, long* out) {
  mixed.counts[threadIdx.x % 5] += threadIdx.x;  // Each thread has its own copy.
  out[threadIdx.x] = a + mixed.tag + mixed.weight + mixed.counts[(threadIdx.x * 6) % 5] + mixed.where.z + b + c.w + d;
}

KERNEL_TEST(Memory, ArgumentsOfMixedAlignment) {
  const Buffer<long> out(70);
  take_mixed_arguments<<<1, 70>>>(-1, {2, 30, {0, 100, 200, 300, 400}, {0, 0, 5000}}, true, {0, 0, 0, 60000}, -7,
                                  out.data());
  out.is([](int i) { return 65025 + i % 5 * 100 + i; });
}

__constant__ int coefficients[4] = {1, 2, 3, 4};
__device__ long counter = 100;
__device__ long* counter_address = &counter;

KERNEL_TEST(Memory, ConstantVariableIsSetByTheHost) {
  const auto read = [] __device__(int i) { return coefficients[i % 4] * 10 + coefficients[3]; };
  on_device(1, 50, read).is([](int i) { return (i % 4 + 1) * 10 + 4; });
  const int tail[] = {7, 8};
  check(hipMemcpyToSymbol(HIP_SYMBOL(coefficients), tail, sizeof tail, 2 * sizeof(int)));
  on_device(1, 50, read).is([](int i) { return (i % 4 + (i % 4 < 2 ? 1 : 5)) * 10 + 8; });
}

KERNEL_TEST(Memory, DeviceVariablesKeepTheirValues) {
  for (const int launch : {1, 2}) {
    on_device(1, 1, [] __device__(int) {
      static int launches = 0;
      *counter_address += 5;
      return ++launches;
    }).is_all(launch);
  }
  long value = 0;
  check(hipMemcpyFromSymbol(&value, HIP_SYMBOL(counter), sizeof value));
  expect(value == 110, "both launches added to the variable");
}

KERNEL_TEST(Memory, StaticAndDynamicSharedDoNotOverlap) {
  on_device<Row<3>>(
      40, 100,
      [] __device__(int i) {
        __shared__ char bytes[101];
        __shared__ double4 aligned;
        extern __shared__ double dynamic[];
        HIP_DYNAMIC_SHARED(long, same_place)
        bytes[threadIdx.x] = char(i);
        dynamic[threadIdx.x * 50] = i;
        __syncthreads();
        const bool placed =
            opaque(uintptr_t(&aligned)) % 32 == 0 && opaque<void*>(dynamic) == opaque<void*>(same_place);
        return Row<3>{bytes[99 - threadIdx.x], int(dynamic[(99 - threadIdx.x) * 50]), placed};
      },
      5000 * sizeof(double))
      .is([](int i) {
        const int mirror = i - i % 100 + 99 - i % 100;
        return Row<3>{char(mirror), mirror, 1};
      });
}

KERNEL_TEST(Memory, OnePointerReachesEveryKindOfMemory) {
  const Buffer<int> global(90, [](int i) { return 2000 + i; });
  on_device<Row<3>>(1, 90, [global = global.data()] __device__(int i) {
    __shared__ int shared[90];
    int own = i;
    shared[i] = 1000 + i;
    int* const places[] = {&own, shared + i, global + i};
    int* const place = opaque(places[i % 3]);
    *place += 5;
    return Row<3>{own + shared[i] + global[i] + *place, __builtin_amdgcn_is_private(place),
                  __builtin_amdgcn_is_shared(place)};
  }).is([](int i) { return Row<3>{3010 + 4 * i + i % 3 * 1000, i % 3 == 0, i % 3 == 1}; });
}

KERNEL_TEST(Memory, MemcpyAndMemsetOfDifferentLengths) {
  expect_as_on_host([](int i) {
    Row<48, char> row;
    memset(&row, i, sizeof row);
    memset(row.at + 3, 'x', i % 40);
    memcpy(row.at + i % 7, "the quick brown fox jumps over it", i % 31);
    return row;
  });
}

KERNEL_TEST(Memory, AWordOfAPrivateArrayMayStartAtAnyByte) {
  int on_cpu = 0;
  check(hipDeviceGetAttribute(&on_cpu, hipDeviceAttributePageableMemoryAccess, 0));
  const int step = on_cpu ? 1 : 4;  // NVIDIA refuses a misaligned access
  on_device<unsigned>(1, 70, [step] __device__(int i) {
    unsigned words[8];
    for (int k = 0; k < 8; ++k) words[k] = 0x03020100 + 0x04040404 * k + 0x01010101 * i;
    const void* start = reinterpret_cast<char*>(words) + i * step % 28;
    return *static_cast<const unsigned*>(start);
  }).is([step](int i) { return 0x03020100U + 0x01010101U * (i + i * step % 28); });
}

KERNEL_TEST(Memory, VectorsLoadAndStore) {
  const auto quad = [](int i) { return make_float4(i, -i, 2 * i, 0.5f); };
  const auto triple = [](int i) { return make_uchar3(i, i + 1, i + 2); };
  const Buffer<float4> quads(150, quad);
  const Buffer<uchar3> triples(150, triple);
  on_device<double2>(1, 150, [quads = quads.data(), triples = triples.data()] __device__(int i) {
    const float4 q = __ldg(quads + i) * 2 + quads[149 - i];
    if (i % 2) triples[i] += 3;
    return make_double2(q.x + q.w, q.y * q.z);
  }).is([](int i) { return make_double2(i + 150.5, -2.0 * (i + 149) * (i + 149)); });
  triples.is([=](int i) { return triple(i + i % 2 * 3); });
}

}  // namespace
}  // namespace rukh::test
