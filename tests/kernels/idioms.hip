// Accesses that vector code makes for many lanes at once. Each must still touch only what its threads would.
#include <sys/mman.h>

#include "kernels/harness.hpp"

namespace rukh::test {
namespace {

template <class F>
__global__ void each_below(int count, F function) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) function(i);
}

/// Items that end where an unmapped page begins. Only the CPU can reach them.
template <class T>
class AtEndOfPage {
 public:
  explicit AtEndOfPage(int count) : data(reinterpret_cast<T*>(pages_ + kPage) - count) {
    expect(mprotect(pages_ + kPage, kPage, PROT_NONE) == 0, "the second page is protected");
    for (size_t i = 0; i < count * sizeof(T); ++i) reinterpret_cast<unsigned char*>(data)[i] = i % 251;
  }
  AtEndOfPage(const AtEndOfPage&) = delete;
  ~AtEndOfPage() { munmap(pages_, 2 * kPage); }

 private:
  static constexpr size_t kPage = 4096;
  char* pages_ =
      static_cast<char*>(mmap(nullptr, 2 * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

 public:
  T* const data;
};

template <class T>
void test_records_at_end_of_page() {
  // The last record lacks its third field, which no thread touches.
  const auto swap = [](T* items, int i) {
    const T first = items[3 * i], second = items[3 * i + 1];
    items[3 * i] = second;
    items[3 * i + 1] = first + 1;
  };
  const auto turn = [](T* items, int i) {
    const T a = items[3 * i], b = items[3 * i + 1], c = items[3 * i + 2];
    items[3 * i] = b, items[3 * i + 1] = c, items[3 * i + 2] = a;
  };
  const auto test = [](auto work, int count, int items) {
    const AtEndOfPage<T> got(items), wanted(items);
    each_below<<<2, 64>>>(count, [work, data = got.data] __device__(int i) { work(data, i); });
    finish();
    for (int i = 0; i < count; ++i) work(wanted.data, i);
    expect_bits(got.data, wanted.data, items, sizeof(T), Where::current());
  };
  for (const int count : {1, 64, 77, 96}) {
    test(swap, count, 3 * count - 1);
    test(turn, count, 3 * count);
  }
}

KERNEL_TEST(Idioms, RecordsMayEndWhereMemoryDoes) {
  int on_cpu = 0;
  check(hipDeviceGetAttribute(&on_cpu, hipDeviceAttributePageableMemoryAccess, 0));
  if (!on_cpu) return;
  test_records_at_end_of_page<unsigned char>();
  test_records_at_end_of_page<unsigned>();
}

KERNEL_TEST(Idioms, RecordsUnderAConditionLeaveTheOthersAlone) {
  const auto start = [](int i) { return make_float3(i, -i, 0.5f * i); };
  const auto chosen = [](int i) { return i < 40 || (i < 90 && mix(i) % 3 == 0); };
  const Buffer<float3> points(128, start);
  const Buffer<float> scales(128, [](int i) { return i % 5; });
  each_below<<<2, 64>>>(128, [=, points = points.data(), scales = scales.data()] __device__(int i) {
    if (chosen(i)) points[i] = points[i] * scales[i] + make_float3(1, 2, 3);
  });
  points.is([=](int i) { return chosen(i) ? start(i) * float(i % 5) + make_float3(1, 2, 3) : start(i); });
}

KERNEL_TEST(Idioms, HalvesOfAWordKeepTheirPlaces) {
  struct alignas(4) Pair {
    _Float16 low, high;
  };
  const auto start = [](int i) { return Pair{_Float16(i), _Float16(-2 * i - 1)}; };
  const auto change = [](Pair pair) { return Pair{pair.high + _Float16(1), pair.low + _Float16(2)}; };
  const Buffer<Pair> pairs(128, start);
  each_below<<<2, 64>>>(100, [=, pairs = pairs.data()] __device__(int i) { pairs[i] = change(pairs[i]); });
  pairs.is([=](int i) { return i < 100 ? change(start(i)) : start(i); });
}

KERNEL_TEST(Idioms, StridesAndRowLengthsAreKnownOnlyAtRunTime) {
  const Buffer<int> in(400, [](int i) { return i; });
  for (const int stride : {1, 0, -1, 2}) {
    for (const int length : {1, 16, 37, -50}) {
      const auto index = [=](int i) { return 100 + (i - 20) / length + (i - 20) % length; };
      const Buffer<int> out(100);
      each_below<<<2, 64>>>(100, [=, in = in.data(), out = out.data()]
                            __device__(int i) { out[i] = 1000 * in[100 + i * stride] + in[index(i)]; });
      out.is([=](int i) { return 1000 * (100 + i * stride) + index(i); });
    }
  }
}

/// A part of each addend is lost to rounding, so the sum shows that they were added one at a time.
KERNEL_TEST(Idioms, FloatsAreAddedToOneAddressOneAtATime) {
  constexpr float kStart = 1 << 24;
  const Buffer<float> sum(1, [](int) { return kStart; });
  const Buffer<int> seen(100);
  each_below<<<2, 64>>>(100, [sum = sum.data(), seen = seen.data()]
                        __device__(int) { atomicAdd(seen + static_cast<int>(atomicAdd(sum, 2.5f) - kStart) / 2, 1); });
  sum.is_all(kStart + 200);
  seen.is_all(1);
}

}  // namespace
}  // namespace rukh::test
