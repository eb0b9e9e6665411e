// Shapes of divergent control flow, and what inactive lanes must not do.
#include "kernels/harness.hpp"

namespace rukh::test {
namespace {

KERNEL_TEST(ControlFlow, NestedLoopsWithManyExits) {
  expect_as_on_host([](int i) {
    unsigned sum = 0;
    int a = 0;
    for (; a < i % 9; ++a) {
      if (mix(i + a) % 5 == 0) continue;
      for (int b = 0;; ++b) {
        const unsigned r = mix(i * 64 + a * 8 + b);
        if (r % 4 == 0) break;
        if (r % 31 == 1) return sum + b;
        if (r % 37 == 2) goto done;
        sum = sum * 7 + r;
      }
    }
    sum += 1000;
  done:
    return sum ^ a;
  });
}

KERNEL_TEST(ControlFlow, LoopCounterDiffersByLaneAfterTheLoop) {
  expect_as_on_host([](int i) {
    int count = 0;
    while (mix(i * 100 + count) % 8 != 0) ++count;
    return count;
  });
}

KERNEL_TEST(ControlFlow, SwitchWithFallThrough) {
  expect_as_on_host([](int i) {
    unsigned x = i;
    for (int round = 0; round < 4; ++round) {
      switch (mix(x) % 9) {
        case 0: x += 5; [[fallthrough]];
        case 1: x *= 3; break;
        case 2: continue;
        case 5: x ^= 0x55; [[fallthrough]];
        case 7: x = mix(x); break;
        case 8: return x;
        default: x -= round;
      }
      ++x;
    }
    return ~x;
  });
}

KERNEL_TEST(ControlFlow, IrreducibleLoop) {
  expect_as_on_host([](int i) {
    unsigned x = i;
    int fuel = i % 13;
    if (i % 3 == 1) goto second;
    if (i % 3 == 2) goto third;
  first:
    x = mix(x);
    if (x & 4) goto third;
  second:
    x += 17;
    if (--fuel < 0) return x;
    if (x & 1) goto first;
  third:
    x *= 5;
    if (--fuel < 0) return x + 1;
    if (x & 2) goto second;
    goto first;
  });
}

KERNEL_TEST(ControlFlow, InactiveLanesDoNotTouchMemory) {
  const Buffer<int> data(100, [](int i) { return i + 1; });
  on_device(1, 100, [data = data.data(), none = opaque<int*>(nullptr)] __device__(int i) {
    int sum = 0;
    int* const maybe = mix(i) % 3 ? data + i : nullptr;
    if (maybe) sum += (*maybe)++;
    if (mix(i) == 0) *none = sum += *none;  // A uniform address, and no lane at all.
    const long far = i == 50 ? 0 : long(i + 1) << 36;
    if (mix(i) == mix(50)) sum += 1000 * (data[i + far] > 0);
    return sum;
  }).is([](int i) { return (mix(i) % 3 ? i + 1 : 0) + (i == 50 ? 1000 : 0); });
  data.is([](int i) { return i + 1 + (mix(i) % 3 != 0); });
}

KERNEL_TEST(ControlFlow, InactiveLanesDoNotDivide) {
  expect_as_on_host([zero = opaque(0)](int i) {
    const int divisor = i % 5 - 2, dividend = divisor == -1 ? INT32_MIN : i * 1000;
    long result = 0;
    if (divisor != 0 && divisor != -1) result = dividend / divisor + (long(dividend) << 20) % divisor;
    if (mix(i) == 0) result += 100 / zero;
    return result;
  });
}

/// The dividends are next to multiples of the divisors, which have every length.
template <class T>
void test_division() {
  using Bits = std::make_unsigned_t<T>;
  for (const T common : {T(3), T(~Bits(0) / 7), T(-5)}) {
    expect_as_on_host(
        [common](int i) {
          const auto number = [](unsigned seed) {
            return Bits(T(uint64_t{mix(seed)} << 32 | mix(~seed)) >> mix(seed + 1) % (8 * sizeof(T)));
          };
          const auto near_multiple = [&](T n) { return T(Bits(T(number(i + 9999) | 1) / n) * n + i % 3 - 1); };
          const T own = number(i) == 0 ? 1 : T(number(i)) == T(-1) && T(-1) < 0 ? 2 : T(number(i));
          const T a = i % 16 == 0 ? T(~Bits(0) << (i / 16 % 2 * (8 * sizeof(T) - 1))) : near_multiple(own);
          const T b = near_multiple(common);
          const T first = a / own, second = b / common;
          return Row<5, double>{double(first), double(Bits(first) % 1024), double(a % own), double(second),
                                double(b % common)};
        },
        10);
  }
}

KERNEL_TEST(ControlFlow, DividesExactly) {
  test_division<int>();
  test_division<unsigned>();
  test_division<long>();
  test_division<unsigned long>();
}

KERNEL_TEST(ControlFlow, DivisionByZeroDoesNotTrap) {
  on_device(1, 64, [zero = opaque(0), minus_one = opaque(-1)] __device__(int i) {
    opaque(i / zero + i % zero + (INT32_MIN + zero) / minus_one + long(i) / (i & zero));
    return i;
  }).is([](int i) { return i; });
}

KERNEL_TEST(ControlFlow, CoordinatesOfOddShapes) {
  const dim3 grid(3, 2, 2);
  for (const dim3 block : {dim3(1), dim3(7, 3), dim3(1, 37), dim3(5, 3, 7), dim3(33, 2, 3), dim3(1, 1, 64),
                           dim3(16, 16), dim3(8, 4, 4), dim3(64, 3), dim3(1024)}) {
    on_device<Row<9, unsigned>>(grid, block, [] __device__(int) {
      const dim3 size = blockDim;
      return Row<9, unsigned>{threadIdx.x,
                              threadIdx.y,
                              threadIdx.z,
                              blockIdx.x,
                              hipBlockIdx_y,
                              blockIdx.z,
                              size.x + 2048 * (size.y + 128 * size.z),
                              gridDim.x * 100 + gridDim.y * 10 + gridDim.z,
                              __lane_id()};
    }).is([&](unsigned i) {
      const unsigned size = block.x * block.y * block.z, t = i % size, b = i / size;
      return Row<9, unsigned>{t % block.x,
                              t / block.x % block.y,
                              t / block.x / block.y,
                              b % 3,
                              b / 3 % 2,
                              b / 6,
                              block.x + 2048 * (block.y + 128 * block.z),
                              322,
                              t % warpSize};
    });
  }
}

__global__ void __launch_bounds__(96) add_with_grid_stride(int* data, size_t n) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) data[i] += int(i) + 1;
}

KERNEL_TEST(ControlFlow, GridStrideLoopVisitsEachElementOnce) {
  for (const int n : {0, 1, 95, 672, 100003}) {
    const Buffer<int> data(n + 100);
    hipLaunchKernelGGL(add_with_grid_stride, 7, 96, 0, nullptr, data.data(), n);
    data.is([n](int i) { return i < n ? i + 1 : 0; });
  }
}

KERNEL_TEST(ControlFlow, NarrowIndicesWrapInsideAWave) {
  const Buffer<int> table(65536, [](int i) { return i; });
  on_device<Row<4>>(1, 128, [table = table.data(), start = opaque(0xffffffecu)] __device__(int i) {
    return Row<4>{table[uint8_t(i + start)], table[uint16_t(i + start)], (table + 128)[int8_t(i + 100)],
                  i >= 20 ? table[i + start] : -1};
  }).is([](int i) { return Row<4>{uint8_t(i - 20), uint16_t(i - 20), 128 + int8_t(i + 100), i >= 20 ? i - 20 : -1}; });
}

}  // namespace
}  // namespace rukh::test
