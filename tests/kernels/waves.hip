// Votes, shuffles and permutations, in full waves and under divergence.
#include "kernels/harness.hpp"

namespace rukh::test {
namespace {

using Mask = unsigned long long;
constexpr int kW = warpSize;

/// The lanes of thread i's wave for whose threads `predicate` holds.
template <class F>
Mask lanes_where(int i, F predicate) {
  Mask mask = 0;
  for (int lane = 0; lane < kW; ++lane) mask |= Mask(bool(predicate(i - i % kW + lane))) << lane;
  return mask;
}

KERNEL_TEST(Waves, SizeIsWhatTheRuntimeReports) {
  int size = 0;
  check(hipDeviceGetAttribute(&size, hipDeviceAttributeWarpSize, 0));
  on_device<Row<3>>(1, 128, [] __device__(int) {
    return Row<3>{warpSize, int(__popcll(__activemask())), int(__builtin_amdgcn_wavefrontsize())};
  }).is_all({size, size, size});
}

KERNEL_TEST(Waves, ShufflePastTheEnd) {
  on_device(4, 256, [] __device__(int i) { return __shfl_down(i, 16); }).is([](int i) {
    return i % kW + 16 < kW ? i + 16 : i;
  });
}

KERNEL_TEST(Waves, ShufflesOfEveryWidth) {
  for (int width = 1; width <= kW; width *= 2) {
    for (const int by : {0, 1, 5, kW - 1}) {
      on_device<Row<5>>(1, 2 * kW, [=] __device__(int i) {
        return Row<5>{__shfl(i, by, width), __shfl(i, 3 * i - by, width), __shfl_up(i, by, width),
                      __shfl_down(i, by, width), __shfl_xor(i, by, width)};
      }).is([=](int i) {
        const int at = i % width, group = i - at;
        return Row<5>{group + by % width, group + (3 * i - by + kW) % width, at >= by ? i - by : i,
                      at + by < width ? i + by : i, (i ^ by) < group + width ? i ^ by : i};
      });
    }
  }
}

KERNEL_TEST(Waves, RunOfShufflesInWholeAndPartialWaves) {
  constexpr int kThreads = 2 * kW + 21;
  constexpr int kAbsent = kW + 6;
  on_device<Row<7>>(1, kThreads, [] __device__(int i) {
    if (i == kAbsent) return Row<7>{};
    return Row<7>{__shfl_down(i, 16), __shfl_down(i, 3, 8), __shfl_up(i, 2),           __shfl_up(i, 1, 4),
                  __shfl_xor(i, 13),  __shfl(i, 6, 16),     __shfl(i, __lane_id() + 5)};
  }).is([](int i) {
    if (i == kAbsent) return Row<7>{};
    const auto from = [](int t) { return t < kThreads && t != kAbsent ? t : 0; };
    return Row<7>{from(i % kW + 16 < kW ? i + 16 : i),
                  from(i % 8 + 3 < 8 ? i + 3 : i),
                  from(i % kW >= 2 ? i - 2 : i),
                  from(i % 4 >= 1 ? i - 1 : i),
                  from(i ^ 13),
                  from(i - i % 16 + 6),
                  from(i - i % kW + (i + 5) % kW)};
  });
}

KERNEL_TEST(Waves, ShufflesOfEveryType) {
  on_device<Row<4, double>>(1, dim3(8, 16), [] __device__(int i) {
    return Row<4, double>{__shfl_xor(i * 0.5f, 9), __shfl_xor_sync(~0ull, i + 1e-9, 1),
                          double(__shfl_xor((long(i) << 33) - 1, 16)), double(__shfl_xor(short(-i), 2))};
  }).is([](int i) {
    return Row<4, double>{(i ^ 9) * 0.5, (i ^ 1) + 1e-9, double((long(i ^ 16) << 33) - 1), double(-(i ^ 2))};
  });
}

KERNEL_TEST(Waves, ShuffleInABranch) {
  on_device(1, 2 * kW, [] __device__(int) {
    const int lane = __lane_id();
    return lane < 20 ? __shfl(10 * lane, max(lane - 1, 0)) : -1;
  }).is([](int i) { return i % kW < 20 ? 10 * std::max(i % kW - 1, 0) : -1; });
}

KERNEL_TEST(Waves, VotesInAPartialWave) {
  on_device<Row<5, Mask>>(1, 150, [] __device__(int i) {
    return Row<5, Mask>{__ballot(mix(i) & 4), Mask(__any(i == 70)), Mask(__all(i != 3)),
                        __ballot_sync(0xf0f0ull, i & 1), __activemask()};
  }).is([](int i) {
    const Mask present = lanes_where(i, [](int t) { return t < 150; });
    return Row<5, Mask>{present & lanes_where(i, [](int t) { return mix(t) & 4; }), i / kW == 70 / kW, i >= kW,
                        present & 0xa0a0, present};
  });
}

__device__ __noinline__ Mask active_in_callee() { return __activemask(); }

KERNEL_TEST(Waves, LanesPartAndMeetAgain) {
  on_device<Row<3, Mask>>(2, 128, [] __device__(int i) {
    Row<3, Mask> seen{};
    if (mix(i) & 1) {
      if (mix(i) & 2) seen.at[0] = active_in_callee();
      seen.at[1] = __ballot(1);
    } else {
      seen.at[0] = ~__ballot(i & 1);
    }
    seen.at[2] = active_in_callee();
    return seen;
  }).is([](int i) {
    const Mask outer = lanes_where(i, [](int t) { return mix(t) & 1; }),
               inner = lanes_where(i, [](int t) { return mix(t) & 2; });
    const Mask all = ~0ull >> (64 - kW);
    if (mix(i) & 1) return Row<3, Mask>{mix(i) & 2 ? outer & inner : 0, outer, all};
    return Row<3, Mask>{~(~outer & lanes_where(i, [](int t) { return t & 1; })), 0, all};
  });
}

KERNEL_TEST(Waves, RoundsOfADivergentLoopDoNotMix) {
  on_device<Mask>(2, 128, [] __device__(int i) {
    Mask digest = 0;
    for (unsigned round = 0; round < mix(i) % 6; ++round) {
      if ((i + round) % 3 == 0) continue;
      digest = digest * 5 + __activemask();
    }
    return digest + __popcll(__activemask());
  }).is([](int i) {
    Mask digest = 0;
    for (unsigned round = 0; round < mix(i) % 6; ++round) {
      if ((i + round) % 3)
        digest = digest * 5 + lanes_where(i, [=](int t) { return round < mix(t) % 6 && (t + round) % 3; });
    }
    return digest + kW;
  });
}

// NVIDIA's compiler has no reason of its own to bring these lanes together.
KERNEL_TEST(Waves, LanesMeetWhileOthersLeave) {
  const auto leaves = [](int t, int round) { return mix(t + 200 * round) % 16 < 2; };
  on_device<Mask>(2, 128, [] __device__(int i) {
    Mask digest = 0;
    for (int round = 0; round < 4 + int(blockDim.x) / 64; ++round) {
      const unsigned way = mix(i + 200 * round) % 16;
      if (way % 2) {
        for (unsigned nap = 0; nap < way; ++nap) __builtin_amdgcn_s_sleep(1);
        if (way == 1) return digest;
      } else if (way == 0) {
        break;
      }
      digest = digest * 5 + __activemask();
    }
    return digest;
  }).is([=](int i) {
    Mask digest = 0, staying = ~0ull;
    for (int round = 0; round < 6 && !leaves(i, round); ++round) {
      staying &= lanes_where(i, [=](int t) { return !leaves(t, round); });
      digest = digest * 5 + staying;
    }
    return digest;
  });
}

__global__ void rotate_in_lock_step(int* out) {
  __shared__ volatile int ring[kW];
  ring[threadIdx.x] = threadIdx.x;
  const int mine = ring[threadIdx.x];
  ring[(threadIdx.x + 1) % kW] = mine;
  out[threadIdx.x] = ring[threadIdx.x];
}

KERNEL_TEST(Waves, LanesRunInLockStep) {
  const Buffer<int> out(kW);
  rotate_in_lock_step<<<1, kW>>>(out.data());
  out.is([](int t) { return (t + kW - 1) % kW; });
}

KERNEL_TEST(Waves, SyncwarpOrdersSharedMemory) {
  on_device(2, 128, [] __device__(int i) {
    __shared__ int board[128];
    for (int bit = 1; bit < kW; bit *= 2) {
      board[threadIdx.x] = i;
      __syncwarp();
      i += board[threadIdx.x ^ bit];
      __syncwarp();
    }
    return i;
  }).is([](int i) { return (i - i % kW) * kW + kW * (kW - 1) / 2; });
}

KERNEL_TEST(Waves, MatchAndReduce) {
  on_device<Row<5, Mask>>(1, 128, [] __device__(int i) {
    int same = -1, different = -1;
    const Mask half = 0xffffull << (__lane_id() & ~15);
    return Row<5, Mask>{__match_any_sync(~0ull, double(mix(i) % 5)), __match_all_sync(half, i / 16, &same) + same,
                        __match_all(i, &different) + different, Mask(__reduce_add_sync(half, i)),
                        __reduce_max_sync(~0ull, unsigned(i))};
  }).is([](int i) {
    return Row<5, Mask>{lanes_where(i, [=](int t) { return mix(t) % 5 == mix(i) % 5; }),
                        lanes_where(i, [=](int t) { return t / 16 == i / 16; }) + 1, 0, Mask(i / 16 * 256 + 120),
                        Mask(i | (kW - 1))};
  });
}

KERNEL_TEST(Waves, AmdBuiltins) {
  on_device<Row<8>>(1, 128, [] __device__(int i) {
    const int first_odd = i % 2 ? __builtin_amdgcn_readfirstlane(i) : -1;
    return Row<8>{__builtin_amdgcn_readlane(i, 7),
                  first_odd,
                  int(__mbcnt_hi(0x55555555, __mbcnt_lo(0x55555555, 0))),
                  __builtin_amdgcn_ds_permute((i + 3) % kW * 4, i),
                  __builtin_amdgcn_ds_swizzle(i, 0x041f),                      // Swap neighbours.
                  __builtin_amdgcn_mov_dpp(i, 0x1b, 0xf, 0xf, false),          // Reverse each quad.
                  __builtin_amdgcn_update_dpp(-1, i, 0x111, 0xf, 0xf, false),  // Shift each row right.
                  int(__popcll(__lanemask_lt()) * 100 + __popcll(__lanemask_gt()))};
  }).is([](int i) {
    const int lane = i % kW, first = i - lane;
    return Row<8>{
        first + 7,           i % 2 ? first + 1 : -1,    (lane + 1) / 2, first + (lane + kW - 3) % kW, i ^ 1, i ^ 3,
        i % 16 ? i - 1 : -1, lane * 100 + kW - 1 - lane};
  });
}

}  // namespace
}  // namespace rukh::test
