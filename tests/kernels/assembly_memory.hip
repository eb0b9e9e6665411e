// Inline assembly that loads, stores and updates memory.

#include "kernels/assembly.hpp"

namespace rukh::test {
namespace {

#if GPU >= 0x1200
#define BARRIER "s_wait_dscnt 0\n s_barrier_signal -1\n s_barrier_wait -1"
#define WAIT "s_wait_loadcnt 0\n s_wait_kmcnt 0\n s_wait_dscnt 0"
#define RETURNING " th:TH_ATOMIC_RETURN"
#define COHERENT " scope:SCOPE_DEV"
#else
#define BARRIER "s_waitcnt lgkmcnt(0)\n s_barrier"
#define WAIT "s_waitcnt vmcnt(0) & lgkmcnt(0)"
#define RETURNING SINCE_GFX10(" glc", " sc0")
#define COHERENT SINCE_GFX10(" glc dlc", " sc1")
#endif

__device__ u32 short_address(const void* pointer) { return u32(reinterpret_cast<uintptr_t>(pointer)); }

/// The offset is a constant only after inlining.
__device__ __forceinline__ u32 read_shared(u32 address, int offset) {
  u32 value;
  asm volatile("ds_read_b32 %0, %1 offset:%2" : "=v"(value) : "v"(address), "i"(offset) : "memory");
  return value;
}

__device__ Words4 descriptor(const void* start, u32 bytes) {
  const auto address = reinterpret_cast<u64>(start);
  return {u32(address), u32(address >> 32), bytes, SINCE_GFX10(0x31014000, 0x20000)};
}

}  // namespace

KERNEL_TEST(Assembly, SharedMemoryThroughPointers) {
  using Results = Row<7, u32>;
  on_device<Results>(2, 128, [] __device__(int i) {
    __shared__ u32 words[256];
    __shared__ u32 total;
    const int t = threadIdx.x;
    if (t == 0) total = 0;
    asm volatile("ds_write2_b32 %0, %1, %2 offset0:1"
                 :
                 : "v"(short_address(words + 2 * t)), "v"(mix(i)), "v"(i)
                 : "memory");
    asm volatile(BARRIER ::: "memory");
    asm volatile("ds_add_u32 %0, %1" : : "v"(short_address(&total)), "v"(t) : "memory");
    Words4 four;
    u32 byte = 0;
    asm volatile("ds_read_b128 %0, %2\n ds_read_i8 %1, %2 offset:6"
                 : "=&v"(four), "=&v"(byte)
                 : "v"(short_address(words + (63 - t / 2) * 4))
                 : "memory");
    u32 sum = 0;
#pragma unroll
    for (int k = 0; k < 3; ++k) {
      u32 value = read_shared(short_address(words), 8 * k);
      asm volatile(WAIT : "+v"(value));
      sum += value;
    }
    asm volatile(BARRIER : "+v"(four), "+v"(byte) : : "memory");
    return Results{four.x, four.y, four.z, four.w, byte, sum, total};
  }).is([](int i) {
    const u32 start = i - i % 128, other = start + 126 - i % 128 / 2 * 2;
    return Results{other,         mix(other), other + 1, mix(other + 1), u32(int8_t(mix(other) >> 16)),
                   3 * start + 3, 127 * 64};
  });
}

KERNEL_TEST(Assembly, SharedMemoryFromZero) {
  using Results = Row<2, u32>;
  on_device<Results>(2, 128, [] __device__(int i) {
    __shared__ u32 words[128];
    const u32 t = threadIdx.x;
    words[t] = mix(i);
    __syncthreads();
    u32 value = read_shared(4 * (127 - t), 0);
    u32 first = 0;
    asm volatile("ds_read_b32 %1, %2\n" WAIT : "+v"(value), "=v"(first) : "v"(0));
    value ^= first;
    // The lanes of a wave need no barrier.
    asm volatile(BARRIER "\n ds_write_b32 %0, %1\n" WAIT : : "v"(4 * t), "v"(i) : "memory");
    return Results{value, words[t ^ 1]};
  }).is([](int i) { return Results{mix(i ^ 127) ^ mix(i - i % 128), u32(i ^ 1)}; });
}

KERNEL_TEST(Assembly, SharedAddressesInOtherGuises) {
  using Results = Row<4, u32>;
  on_device<Results>(2, 128, [] __device__(int i) {
    __shared__ u32 words[128];
    words[threadIdx.x] = mix(i);
    __syncthreads();
    const u32* other = words + (threadIdx.x ^ 127);
    u32 punned = 0;
    __builtin_memcpy(&punned, &other, sizeof punned);
    Results seen{read_shared(short_address(other) & 0xffff, 0), read_shared(uint16_t(short_address(other)), 0),
                 read_shared(punned, 0), read_shared(short_address(other) - short_address(words), 0)};
    asm volatile(WAIT : "+v"(seen.at[0]), "+v"(seen.at[1]), "+v"(seen.at[2]), "+v"(seen.at[3]));
    return seen;
  }).is([](int i) { return Results{mix(i ^ 127), mix(i ^ 127), mix(i ^ 127), mix(i ^ 127)}; });
}

// Neither a pointer to global memory, nor another address that is made from a pointer, makes an offset a pointer.
KERNEL_TEST(Assembly, SharedOffsetsBesidePointers) {
  const Buffer<u32> aligned(4);
  using Results = Row<3, u32>;
  on_device<Results>(2, 128, [third = aligned.data() + 2] __device__(int) {
    __shared__ u32 words[128];
    const u32 t = threadIdx.x;
    asm volatile("ds_write_b32 %0, %1\n" BARRIER : : "v"(short_address(words + t)), "v"(127 - t) : "memory");
    Results seen{read_shared(4 * words[t], 0), read_shared(4 * __shfl_xor(t, 1), 0),
                 read_shared(short_address(third) % 16, 0)};
    asm volatile(WAIT : "+v"(seen.at[0]), "+v"(seen.at[1]), "+v"(seen.at[2]));
    return seen;
  }).is([](int i) { return Results{u32(i % 128), u32(127 - (i % 128 ^ 1)), 125}; });
}

KERNEL_TEST(Assembly, SharedAddressesThroughMemory) {
  on_device<u32>(2, 128, [] __device__(int i) {
    __shared__ u32 words[256];
    const u32 t = threadIdx.x;
    words[t] = mix(i);
    words[128 + t] = short_address(words + t);
    __syncthreads();
    u32 value = read_shared(words[255 - t], 0);
    asm volatile(WAIT : "+v"(value));
    return value;
  }).is([](int i) { return mix(i ^ 127); });
}

KERNEL_TEST(Assembly, GlobalMemory) {
  const Buffer<u32> words(1204, mix);
  const Buffer<u32> copies(600);
  using Results = Row<6, u32>;
  on_device<Results>(2, 150, [words = words.data(), copies = copies.data()] __device__(int i) {
    Words4 four;
    Words2 two;
    u32 half = 0, coherent = 0;
    asm volatile(
        "global_load_dwordx4 %0, %4, %5 offset:4\n global_load_sshort %1, %6, off offset:-2\n"
        "flat_load_dword %2, %6" COHERENT "\n s_load_dwordx2 %3, %5, 8"
        : "=&v"(four), "=&v"(half), "=&v"(coherent), "=&s"(two)
        : "v"(16 * i), "s"(words), "v"(words + i + 1));
    asm volatile(WAIT : "+v"(four), "+v"(half), "+v"(coherent), "+s"(two));
    asm volatile("global_store_dwordx2 %0, %1, off"
                 :
                 : "v"(copies + 2 * i), "v"(u64{four.z} << 32 | four.y)
                 : "memory");
    return Results{four.x, four.w, half, coherent, two.x, two.y};
  }).is([](int i) {
    return Results{mix(4 * i + 1), mix(4 * i + 4), u32(int(mix(i)) >> 16), mix(i + 1), mix(2), mix(3)};
  });
  copies.is([](int i) { return mix(i / 2 * 4 + 2 + i % 2); });
}

KERNEL_TEST(Assembly, Atomics) {
  const Buffer<u32> cells(303, [](int i) { return i < 3 ? 0 : i % 2; });
  on_device<u32>(2, 150, [cells = cells.data()] __device__(int i) {
    u32 old = 0;
    asm volatile(
        "global_atomic_add %1, %2, off\n global_atomic_smin %1, %3, off offset:4\n"
        "flat_atomic_inc %1, %4 offset:8\n global_atomic_cmpswap %0, %5, %6, off" RETURNING "\n" WAIT
        : "=&v"(old)
        : "v"(cells), "v"(i), "v"(100 - i), "v"(6), "v"(cells + 3 + i), "v"(Words2{77, 1})
        : "memory");
    return old;
  }).is([](int i) { return (i + 3) % 2; });
  cells.is([](int i) { return i == 0 ? 299 * 150 : i == 1 ? -199 : i == 2 ? 300 % 7 : i % 2 * 77; });
}

KERNEL_TEST(Assembly, BuffersAndTheirRanges) {
  const Buffer<u32> words(100, mix);
  const Buffer<u32> copies(128);
  using Results = Row<3, u32>;
  on_device<Results>(1, 128, [words = words.data(), copies = copies.data()] __device__(int i) {
    Words2 two;
    u32 byte = 0;
    asm volatile("buffer_load_dwordx2 %0, %2, %3, %4 offen offset:8\n buffer_load_ubyte %1, off, %3, %4 offset:5\n" WAIT
                 : "=&v"(two), "=&v"(byte)
                 : "v"(8 * i), "s"(descriptor(words, 400)), "s"(0));
    asm volatile("buffer_store_dword %0, %1, %2, %3 offen\n buffer_atomic_xor %1, %1, %2, %3 offen"
                 :
                 : "v"(mix(i)), "v"(4 * i), "s"(descriptor(copies, 280)), "s"(0)
                 : "memory");
    return Results{two.x, two.y, byte};
  }).is([](int i) { return Results{i < 49 ? mix(2 * i + 2) : 0, i < 49 ? mix(2 * i + 3) : 0, mix(1) >> 8 & 255}; });
  copies.is([](int i) { return i < 70 ? mix(i) ^ 4 * i : 0; });
}

#if GPU < 0x1100
KERNEL_TEST(Assembly, LoadsStraightToSharedMemory) {
  const Buffer<u32> words(256, mix);
  on_device<u32>(2, 128, [words = words.data()] __device__(int i) {
    __shared__ u32 staged[128];
    const u32 start = __builtin_amdgcn_readfirstlane(short_address(staged + threadIdx.x));
    asm volatile("s_mov_b32 m0, %0" : : "s"(start) : "memory");
    asm volatile("buffer_load_dword %0, %1, 0 offen lds" : : "v"(4 * i), "s"(descriptor(words, 1024)) : "memory");
    asm volatile(WAIT "\n s_barrier" ::: "memory");
    return staged[127 - threadIdx.x];
  }).is([](int i) { return mix(i ^ 127); });
}

KERNEL_TEST(Assembly, BuiltinThatLoadsToWhereM0Points) {
  using SharedPointer = __attribute__((address_space(3))) void*;
  const Buffer<u32> words(256, mix);
  on_device<u32>(2, 128, [words = words.data()] __device__(int i) {
    __shared__ u32 staged[2][128];
    const u32 start = __builtin_amdgcn_readfirstlane(short_address(staged[0] + threadIdx.x));
    const auto buffer = __builtin_amdgcn_make_buffer_rsrc(words, 0, 1024, descriptor(words, 0).w);
    asm volatile("s_mov_b32 m0, %0" : : "s"(start));
    __builtin_amdgcn_raw_ptr_buffer_load_lds(buffer, nullptr, 4, 4 * i, 0, 0, 0);
    __builtin_amdgcn_raw_ptr_buffer_load_lds(buffer, reinterpret_cast<SharedPointer>(uintptr_t{start + 512}), 4,
                                             4 * (i ^ 1), 0, 0, 0);
    asm volatile(WAIT "\n s_barrier" ::: "memory");
    return staged[0][127 - threadIdx.x] - staged[1][threadIdx.x];
  }).is([](int i) { return mix(i ^ 127) - mix(i ^ 1); });
}
#endif

KERNEL_TEST(Assembly, AddressesThatAreNotAligned) {
  const Buffer<uint8_t> bytes(2000, mix);
  on_device<u32>(1, 200, [bytes = bytes.data()] __device__(int i) {
    Words2 two;
    asm volatile("global_load_dwordx2 %0, %1, off\n" WAIT : "=v"(two) : "v"(bytes + 9 * i) : "memory");
    asm volatile("global_store_short %0, %1, off" : : "v"(bytes + 9 * i), "v"(0) : "memory");
    return two.y >> 24;
  }).is([](int i) { return mix(9 * i + 7) & 255; });
  bytes.is([](int i) { return i < 1800 && i % 9 < 2 ? 0 : uint8_t(mix(i)); });
}

}  // namespace rukh::test
