// Accesses through descriptors, and loads that go straight to shared memory.
#include <cstring>

#include "kernels/instructions/inputs.hpp"

namespace rukh::test {

using Descriptor = Vector<int, 4>;
using Pair16 = Vector<_Float16, 2>;

// As Composable Kernel declares them.
__device__ Vector<short, 2> load_shorts(Descriptor, int, int, int) __asm("llvm.amdgcn.raw.buffer.load.v2i16");
__device__ __int128 load_wide(Descriptor, int, int, int) __asm("llvm.amdgcn.raw.buffer.load.i128");
__device__ void store_short(short, Descriptor, int, int, int) __asm("llvm.amdgcn.raw.buffer.store.i16");
__device__ int load_record(Descriptor, int, int, int, int) __asm("llvm.amdgcn.struct.buffer.load.i32");
__device__ int load_scalar(Descriptor, int, int) __asm("llvm.amdgcn.s.buffer.load.i32");
__device__ int add_at(int, Descriptor, int, int, int) __asm("llvm.amdgcn.raw.buffer.atomic.add.i32");
__device__ int count_at(int, Descriptor, int, int, int) __asm("llvm.amdgcn.raw.buffer.atomic.inc.i32");
__device__ long least_at(long, Descriptor, int, int, int) __asm("llvm.amdgcn.raw.buffer.atomic.smin.i64");
__device__ int swap_at(int, int, Descriptor, int, int, int) __asm("llvm.amdgcn.raw.buffer.atomic.cmpswap.i32");
__device__ __attribute__((address_space(7))) int* buffer_pointer(void*, short, long,
                                                                 int) __asm("llvm.amdgcn.make.buffer.rsrc.p7.p0");

namespace {

constexpr int kRawBytes = GPU < 0x1000 ? 0x20000 : 0x31004000;

__host__ __device__ Descriptor describe(const void* base, int records, int flags = kRawBytes, int shape = 0) {
  const auto address = reinterpret_cast<unsigned long>(base);
  return {int(address), int(address >> 32) | shape << 16, records, flags};
}

unsigned char byte_at(int i) { return mix(i) | 1; }

/// What a load of at most a word gives, if the range ends at `end`.
unsigned loaded(unsigned offset, unsigned bytes, unsigned end) {
  unsigned word = 0;
  for (unsigned i = 0; i < bytes && 0UL + offset + bytes <= end; ++i) word |= byte_at(offset + i) << 8 * i;
  return word;
}

KERNEL_TEST(Buffers, LoadsAreInRangeWordByWord) {
  const Buffer<unsigned char> bytes(1001, byte_at);
  for (const int step : {16, 4, 7}) {
    for (const int start : {0, 200, 2000}) {
      on_device<Words<13>>(2, 160, [=, data = bytes.data()] __device__(int i) {
        const auto buffer = __builtin_amdgcn_make_buffer_rsrc(data, 0, 1001, kRawBytes);
        const int at = i % 50 == 3 ? -4 : i * step;
        const auto two = __builtin_amdgcn_raw_buffer_load_b64(buffer, at, start, 0);
        const auto three = __builtin_amdgcn_raw_buffer_load_b96(buffer, at, start, 2);
        const auto four = __builtin_amdgcn_raw_buffer_load_b128(buffer, at, start, 0);
        return Words<13>{__builtin_amdgcn_raw_buffer_load_b8(buffer, at, start, 0),
                         __builtin_amdgcn_raw_buffer_load_b16(buffer, at, start, 0),
                         __builtin_amdgcn_raw_buffer_load_b32(buffer, at, start, 17),
                         two[0],
                         two[1],
                         three[0],
                         three[1],
                         three[2],
                         four[0],
                         four[1],
                         four[2],
                         four[3]};
      }).is([=](int i) {
        if (i % 50 == 3) return Words<13>{};
        const auto word = [&](int n) { return loaded(start + i * step + 4 * n, 4, 1001); };
        return Words<13>{loaded(start + i * step, 1, 1001),
                         loaded(start + i * step, 2, 1001),
                         word(0),
                         word(0),
                         word(1),
                         word(0),
                         word(1),
                         word(2),
                         word(0),
                         word(1),
                         word(2),
                         word(3)};
      });
    }
  }
}

KERNEL_TEST(Buffers, StoresStopAtTheEnd) {
  for (const int shift : {0, 4, 3}) {
    const Buffer<unsigned char> bytes(4096);
    on_device(1, 100, [=, data = bytes.data()] __device__(int i) {
      const auto buffer = __builtin_amdgcn_make_buffer_rsrc(data + shift, 0, 24 + 40 * 70 + 10, kRawBytes);
      const unsigned word = 0x01010101 * (i + 1);
      __builtin_amdgcn_raw_buffer_store_b128(Vector<unsigned, 4>(word), buffer, 40 * i, 24, 0);
      __builtin_amdgcn_raw_buffer_store_b96(Vector<unsigned, 3>(word), buffer, 40 * i + 16, 24, 0);
      __builtin_amdgcn_raw_buffer_store_b32(word, buffer, 40 * i + 28, 24, 0);
      __builtin_amdgcn_raw_buffer_store_b16(word, buffer, 40 * i + 32, 24, 0);
      __builtin_amdgcn_raw_buffer_store_b8(word, buffer, 40 * i + 34, 24, 0);
      store_short(short(word), describe(data + shift, 24 + 40 * 70), 40 * i + 35, 24, 0);
      return 0;
    }).is_all(0);
    bytes.is([=](int i) {
      const int at = i - shift - 24;
      return at >= 0 && at < 40 * 70 + 8 && at % 40 < 37 ? at / 40 + 1 : 0;
    });
  }
}

__device__ Vector<short, 2> load_with_policy(Descriptor buffer, int offset, int policy) {
  return load_shorts(buffer, offset, 0, policy);
}

KERNEL_TEST(Buffers, DescriptorsOfFourWords) {
  const Buffer<unsigned char> bytes(512, byte_at);
  // The second names no format, and so has no range.
  for (const int flags : {kRawBytes, 0}) {
    on_device<Words<4>>(1, 64, [buffer = describe(bytes.data(), 200, flags)] __device__(int i) {
      const __int128 wide = load_wide(buffer, 16 * i, 0, 0);
      return Words<4>{cast_bits<unsigned>(load_with_policy(buffer, 4 * i, 0)), unsigned(wide), unsigned(wide >> 96),
                      unsigned(load_scalar(buffer, 8, 0))};
    }).is([=](int i) {
      const unsigned end = flags != 0 ? 200 : 0;
      return Words<4>{loaded(4 * i, 4, end), loaded(16 * i, 4, end), loaded(16 * i + 12, 4, end), loaded(8, 4, 200)};
    });
  }
}

KERNEL_TEST(Buffers, RecordsAreInRangeByTheirIndex) {
  const Buffer<int> numbers(4096, [](int i) { return i + 1; });
  const auto second_words = [](Descriptor buffer) {
    return on_device(1, kLanes, [=] __device__(int i) { return load_record(buffer, 2 * i, 4, 8, 0); });
  };
  constexpr int kByIndex = GPU < 0x1000 ? 0x20000 : 0x11004000;
  second_words(describe(numbers.data(), 20, kByIndex, 12)).is([](int i) { return 2 * i < 20 ? 6 * i + 4 : 0; });
  if constexpr (GPU >= 0x1100) {  // swizzled, in groups of 8 records
    second_words(describe(numbers.data(), 40, kByIndex, 12 | 0x4000)).is([](int i) {
      return 2 * i < 40 ? 2 * i / 8 * 24 + 8 + 2 * i % 8 + 3 : 0;
    });
  }
  on_device(1, kLanes,
            [buffer = describe(numbers.data(), 9999, GPU < 0x1000 ? 1 << 23 : kByIndex | 1 << 23, 16)]
            __device__(int) { return cast_bits<int>(load_shorts(buffer, 4, 0, 0)); })
      .is([](int lane) { return 4 * lane + 2; });
}

KERNEL_TEST(Buffers, AtomicsOutOfRangeDoNothing) {
  const Buffer<int> sums(4), counts(4), swapped(64);
  const Buffer<long> least(4);
  const Buffer<float> reals(4);
  const Buffer<Pair16> halves(4);
  on_device(1, 64,
            [sums = sums.data(), counts = counts.data(), swapped = swapped.data(), least = least.data(),
             reals = reals.data(), halves = halves.data()] __device__(int i) {
              const int at = i % 4 * 4;
              const int old = add_at(i, describe(sums, 12), at, 0, 0);
              count_at(4, describe(counts, 12), at, 0, 0);
              least_at(-i, describe(least, 28), 2 * at, 0, 0);
              swap_at(7, i % 2, describe(swapped, 100), 4 * i, 0, 0);
              __builtin_amdgcn_raw_ptr_buffer_atomic_fadd_f32(
                  0.5F, __builtin_amdgcn_make_buffer_rsrc(reals, 0, 12, kRawBytes), at, 0, 0);
              __builtin_amdgcn_raw_ptr_buffer_atomic_fadd_v2f16(
                  Pair16{1, 2}, __builtin_amdgcn_make_buffer_rsrc(halves, 0, 12, kRawBytes), at, 0, 0);
              return at == 12 ? old : 0;
            })
      .is_all(0);
  sums.is([](int i) { return i < 3 ? 480 + 16 * i : 0; });
  counts.is([](int i) { return i < 3 ? 16 % 5 : 0; });
  least.is([](int i) { return i < 3 ? -60 - i : 0; });
  swapped.is([](int i) { return i < 25 && i % 2 == 0 ? 7 : 0; });
  reals.is([](int i) { return i < 3 ? 8 : 0; });
  halves.is([](int i) { return i < 3 ? Pair16{16, 32} : 0; });
}

struct Window {
  int before;
  __amdgpu_buffer_rsrc_t buffer;
  int after;
};

[[gnu::noinline]] __device__ int look_through(const Window& window, int i) {
  return window.before + __builtin_amdgcn_raw_buffer_load_b32(window.buffer, 4 * i, 0, 0) + window.after;
}

KERNEL_TEST(Buffers, DescriptorsAreValues) {
  const Buffer<int> numbers(40, [](int i) { return i; });
  on_device<Row<2>>(1, 64, [data = numbers.data()] __device__(int i) {
    const Window window{100, __builtin_amdgcn_make_buffer_rsrc(data + i % 2, 0, 120, kRawBytes), 1000};
    return Row<2>{look_through(window, i), buffer_pointer(data, 0, 80, kRawBytes)[i]};
  }).is([](int i) { return Row<2>{1100 + (i < 30 ? i + i % 2 : 0), i < 20 ? i : 0}; });
}

#if GPU < 0x1000
/// Each lane passes its own place, but only the first lane's counts. The lanes read their places in reverse.
template <int Bytes, class F>
void expect_in_shared(F copy, unsigned end) {
  constexpr int kWords = Bytes <= 4 ? 1 : 4;
  const Buffer<unsigned char> bytes(4096, byte_at);
  on_device<Words<kWords>>(1, 128, [=, data = bytes.data()] __device__(int i) {
    __shared__ Words<kWords> places[132];
    places[i + 4] = {};
    __syncthreads();
    copy(data, 16 * (127 - i), (InShared<void>*)&places[i % 64 == 0 ? i : 0]);
    __builtin_amdgcn_s_waitcnt(0);
    __syncthreads();
    return places[127 - i + 16 / sizeof *places];
  }).is([=](int i) {
    Words<kWords> words{};
    for (int n = 0; 4 * n < Bytes; ++n) words.at[n] = loaded(16 * i + 16 + 4 * n, std::min(Bytes, 4), end);
    return words;
  });
}

KERNEL_TEST(Buffers, LoadsToSharedMemory) {
  constexpr int kGlobalBytes = GPU == 0x950 ? 12 : 4, kBufferBytes = GPU == 0x950 ? 16 : 2;
  expect_in_shared<kGlobalBytes>(
      [] __device__(unsigned char* data, int offset, InShared<void>* place) {
        __builtin_amdgcn_global_load_lds((InGlobal<void>*)(data + offset), place, kGlobalBytes, 16, 0);
      },
      4096);
  expect_in_shared<kBufferBytes>(
      [] __device__(unsigned char* data, int offset, InShared<void>* place) {
        const auto buffer = __builtin_amdgcn_make_buffer_rsrc(data, 0, 1000, kRawBytes);
        __builtin_amdgcn_raw_ptr_buffer_load_lds(buffer, place, kBufferBytes, offset, 0, 16, 0);
      },
      1000);
}
#endif

}  // namespace
}  // namespace rukh::test
