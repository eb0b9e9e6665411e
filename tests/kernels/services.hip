// What kernels need of the host: printf, the heap, and atomics that race with its own. Also the arguments and variables
// that PTX cannot spell as AMD's code does.
#include <utility>
#include <vector>

#include "kernels/harness.hpp"

namespace rukh::test {
namespace {

__global__ void print_index() { printf("%06u %s\n", blockIdx.x * blockDim.x + threadIdx.x, "line"); }

KERNEL_TEST(Printf, LosesNoLine) {
  std::string wanted;
  for (int i = 0; i < 400 * 256; ++i) wanted += std::to_string(1'000'000 + i).substr(1) + " line\n";
  expect(printed_by([] { print_index<<<400, 256>>>(); }) == wanted, "every line arrives");
}

template <int... kIndex>
__global__ void print_all(const char* format, std::integer_sequence<int, kIndex...>) {
  printf(format, kIndex...);
}

__global__ void print_computed(const char* format) { printf(format, 257, 1UL << 40, -1L, 2.5, 2, "abc", "de"); }

/// On the device, as a string that the compiler has not seen.
Buffer<char> unseen(const std::string& text) {
  return {text.size() + 1, [&](int i) { return text[i]; }};
}

KERNEL_TEST(Printf, TakesAnyFormatAndAnyNumberOfArguments) {
  std::string wanted;
  for (int i = 0; i < 200; ++i) wanted += std::to_string(i) + ",";
  expect_text(printed_by([] {
                std::string format;
                for (int i = 0; i < 200; ++i) format += "%d,";
                print_all<<<1, 1>>>(unseen(format + "\n").data(), std::make_integer_sequence<int, 200>());
              }),
              wanted + "\n");
  expect_text(printed_by([] { print_computed<<<1, 1>>>(unseen("%hhd %zu %jd %.1Lf %% %.*s %3.1s %s %y\n").data()); }),
              "1 1099511627776 -1 2.5 % ab   d %s %y\n");
}

__global__ void print_from_everywhere(const char* long_text) {
  __shared__ char shared[2];
  shared[0] = opaque('s');
  shared[1] = 0;
  const char local[] = {opaque('l'), 'm'};
  const int length = printf("%s %.2s %s\n", shared, local, long_text);
  printf("then %d\n", length);
}

KERNEL_TEST(Printf, ReadsStringsOfAnyPlaceAndLength) {
  expect_text(printed_by([] { print_from_everywhere<<<1, 1>>>(unseen(std::string(5000, 'x')).data()); }),
              "s lm " + std::string(5000, 'x') + "\nthen 5006\n");
}

KERNEL_TEST(Heap, GrowsAndReusesItsBlocks) {
  for (const size_t bytes : {3000, 1 << 20, 100}) {
    const int count = bytes > 3000 ? 64 : 8192;
    const Buffer<int*> blocks = on_device<int*>(count / 64, 64, [=] __device__(int i) {
      auto* block = static_cast<int*>(malloc(bytes));
      if (block) block[0] = block[bytes / 4 - 1] = i;
      return block;
    });
    on_device(count / 64, 64, [=, blocks = blocks.data()] __device__(int i) {
      const int sum = blocks[i] ? blocks[i][0] + blocks[i][bytes / 4 - 1] : -1;
      free(blocks[i]);
      return sum;
    }).is([](int i) { return 2 * i; });
    check(hipDeviceSetLimit(hipLimitMallocHeapSize, 1 << 20));
  }
  on_device(1, 2, [] __device__(int i) {
    return opaque(malloc(opaque(size_t{1} << (50 + 13 * i)))) == nullptr;
  }).is_all(1);
}

struct Totals {
  unsigned sum;
  unsigned swapped;
  unsigned long long greatest;
  double real;
  unsigned char byte;
};

__managed__ Totals managed_totals;

__host__ __device__ void update(Totals* totals, unsigned long long number) {
  __atomic_fetch_add(&totals->sum, 3, __ATOMIC_RELAXED);
  __atomic_fetch_sub(&totals->sum, 1, __ATOMIC_SEQ_CST);
  __atomic_fetch_max(&totals->greatest, number, __ATOMIC_RELAXED);
  __atomic_fetch_add(&totals->real, 0.5, __ATOMIC_RELAXED);
  __atomic_fetch_add(&totals->byte, 1, __ATOMIC_RELAXED);
}

__host__ __device__ void add_by_swapping(unsigned* sum) {
  for (unsigned old = 0; !__atomic_compare_exchange_n(sum, &old, old + 1, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);) {
  }
}

__global__ void update_often(Totals* totals) {
  for (int i = 0; i < 100; ++i) update(totals, 1000 * i + threadIdx.x);
  add_by_swapping(&totals->swapped);
  atomicAdd(&totals->swapped, 1);  // of the device's scope
}

void race_with_host(Totals* totals) {
  *totals = {};
  update_often<<<1, 64>>>(totals);
  unsigned rounds = 0;
  for (; hipStreamQuery(nullptr) == hipErrorNotReady; ++rounds) {
    update(totals, 7);
    if (rounds % 1024 == 0) add_by_swapping(&totals->swapped);
  }
  const unsigned all = rounds + 6400;
  expect(totals->sum == 2 * all && totals->real == 0.5 * all && totals->byte == all % 256, "no addition is lost");
  expect(totals->swapped == (rounds + 1023) / 1024 + 128, "no swap is lost");
  expect(totals->greatest == 99'063, "the greatest stays");
}

KERNEL_TEST(SystemAtomics, LoseNoUpdateOfTheHost) {
  race_with_host(&managed_totals);
  for (const unsigned flags : {hipHostMallocDefault, hipHostMallocCoherent}) {
    char* pinned = nullptr;
    check(hipHostMalloc(&pinned, 40 << 20, flags));
    race_with_host(reinterpret_cast<Totals*>(pinned + (40 << 20)) - 1);
    check(hipHostFree(pinned));
  }
  std::vector<Totals> own(1);
  check(hipHostRegister(own.data(), sizeof own[0], hipHostRegisterDefault));
  race_with_host(own.data());
  check(hipHostUnregister(own.data()));

  // The device's own memory, perhaps where the pinned was.
  const Buffer<Totals> on_gpu(1 << 20);
  update_often<<<1, 64>>>(on_gpu.data());
  expect(on_gpu.read()[0].sum == 2 * 6400, "device memory is updated in place");
}

KERNEL_TEST(Subnormals, SurviveAtomicSums) {
  constexpr float kTiny = 0x1p-140F;
  const Buffer<float> sums(4096, [](int i) { return i == 1 ? kTiny : i == 2 ? -0.0F : i == 3 ? 0x1p-126F : 0; });
  on_device(2, 64, [sums = sums.data()] __device__(int i) {
    atomicAdd(sums, opaque(kTiny));
    atomicAdd(sums + 1, opaque(0.0F));
    atomicAdd(sums + 2, 0.0F);
    atomicAdd(sums + 3, -kTiny);
    atomicAdd(sums + 4, i % 2 == 0 ? 1 : kTiny);
    return 0;
  });
  sums.is([](int i) {
    return i == 0 ? 128 * kTiny : i == 1 ? kTiny : i == 3 ? 0x1p-126F - 128 * kTiny : i == 4 ? 64 : 0;
  });
}

template <int kCount, int kAlignment = 4>
struct alignas(kAlignment) Numbers {
  int at[kCount];
};

template <class T>
__global__ void pick(char before, T numbers, Numbers<0> /*none*/, int index, int* out) {
  *out += before + numbers.at[index];
}

template <int kCount, int kAlignment = 4>
void expect_passed() {
  const Buffer<int> out(1);
  Numbers<kCount, kAlignment> numbers{};
  for (int round = 1; round <= 3; ++round) {
    numbers.at[kCount - 1] = 100 * round;
    pick<<<1, 1>>>(char{1}, numbers, Numbers<0>{}, kCount - 1, out.data());
  }
  out.is_all(603);
}

KERNEL_TEST(Arguments, MayHaveAnySizeAndAlignment) {
  expect_passed<1>();
  expect_passed<1020>();
  expect_passed<1021>();
  expect_passed<20'000>();
  expect_passed<1, 128>();
  expect_passed<1, 4096>();
}

KERNEL_TEST(Arguments, MayBeWideIntegers) {
  on_device(1, 4, [wide = _BitInt(100){-3} << 70] __device__(int i) {
    return int(static_cast<_BitInt(77)>(static_cast<double>(wide * i)) >> 70);
  }).is([](int i) { return -3 * i; });
}

struct Link {
  const Link* next;
  int value;
};

extern __constant__ Link second_link;
__device__ Link first_link{&second_link, 1};
__constant__ Link second_link{&first_link, 2};
__device__ Link own_link{&own_link, 5};

KERNEL_TEST(Variables, MayPointAtEachOther) {
  on_device(1, 6, [] __device__(int i) {
    const Link* link = &first_link;
    while (i-- > 0) link = link->next;
    return link->value + own_link.next->next->value;
  }).is([](int i) { return 6 + i % 2; });
}

template <int kIndex>
alignas(8192) __constant__ int aligned_constant = kIndex;

template <int kIndex>
__device__ int through_aligned_shared() {
  alignas(16'384) __shared__ volatile int cell;
  *opaque(&cell) = kIndex;
  return cell;
}

template <int... kIndex>
__device__ int sum_of_constants() {
  return (aligned_constant<kIndex> + ...);
}

KERNEL_TEST(Variables, MayHaveAnyAlignment) {
  on_device(1, 1, [] __device__(int) { return sum_of_constants<1, 2, 3, 4, 5, 6, 7, 8, 9, 10>(); }).is_all(55);
  on_device(1, 1, [] __device__(int) {
    return through_aligned_shared<1>() + through_aligned_shared<2>() + through_aligned_shared<3>() +
           through_aligned_shared<4>();
  }).is_all(10);
}

KERNEL_TEST(Variables, InSharedMemoryHaveTheirAlignment) {
  on_device<Row<4>>(
      2, 64,
      [] __device__(int i) {
        alignas(2048) __shared__ int small[64];
        alignas(8192) __shared__ int large[64];
        alignas(4096) extern __shared__ int aligned_dynamic[];
        const unsigned t = threadIdx.x;
        small[t] = i;
        large[t] = 2 * i;
        aligned_dynamic[t] = 4 * i;
        __syncthreads();
        const auto offset = [](const int* start, unsigned alignment) {
          return int(opaque(uintptr_t(start)) % alignment);
        };
        return Row<4>{offset(small, 2048), offset(large, 8192), offset(aligned_dynamic, 4096),
                      small[t ^ 1] + large[t ^ 1] + aligned_dynamic[t ^ 1]};
      },
      64 * sizeof(int))
      .is([](int i) { return Row<4>{0, 0, 0, 7 * (i ^ 1)}; });
}

using Odd = _BitInt(100);

__host__ __device__ Odd tangle(Odd x, int depth) {
  return depth < 2 ? x : tangle(x * -3, depth - 1) / 5 - tangle(x + 1, depth - 2);
}

KERNEL_TEST(Arguments, OfARecursiveFunctionMayHaveAnOddWidth) {
  const auto high_bits = [] __host__
                         __device__(int i) { return int(tangle(Odd(i - 100) * (Odd(1) << 80), i % 6) >> 70); };
  expect_as_on_host(high_bits, 1);
}

}  // namespace
}  // namespace rukh::test
