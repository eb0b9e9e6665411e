namespace reduction_without_barrier {  // race
KERNEL(float* y) {
  __shared__ float sums[256];  // note
  sums[threadIdx.x] = threadIdx.x;
  __syncthreads();
  for (int half = 128; half > 0; half /= 2) {
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];  // !
    if (!kBug) __syncthreads();
  }
  if (threadIdx.x == 0) *y = sums[0];
}
CASE(reduction_without_barrier) { kernel<kBug><<<1, 256>>>(zeros<float>(1)); }
}  // namespace reduction_without_barrier

namespace tile_refilled_too_soon {  // race
KERNEL(const float* a, float* y) {
  __shared__ float tile[16][16];
  float sum = 0;
  for (int t = 0; t < 2; ++t) {
    tile[threadIdx.y][threadIdx.x] = a[t] + t;  // !
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += tile[k][threadIdx.x];  // !
    if (!kBug) __syncthreads();
  }
  y[threadIdx.y * 16 + threadIdx.x] = sum;
}
CASE(tile_refilled_too_soon) { kernel<kBug><<<1, dim3(16, 16)>>>(zeros<float>(2), zeros<float>(256)); }
}  // namespace tile_refilled_too_soon

namespace pivot_overwritten {  // race
KERNEL(float* y) {
  __shared__ float pivot;
  if (threadIdx.x == 0) pivot = 9;
  __syncthreads();
  const float root = sqrtf(pivot);  // !
  if (!kBug) __syncthreads();
  if (threadIdx.x == 0) pivot = root;  // !
  y[threadIdx.x] = root;
}
CASE(pivot_overwritten) { kernel<kBug><<<1, 1024>>>(zeros<float>(1024)); }
}  // namespace pivot_overwritten

namespace shared_histogram {  // race
KERNEL() {
  __shared__ int bins[8];
  if (threadIdx.x < 8) bins[threadIdx.x] = 0;
  __syncthreads();
  if (kBug) ++bins[threadIdx.x % 8];  // !
  if (!kBug) atomicAdd(&bins[threadIdx.x % 8], 1);
}
CASE(shared_histogram) { kernel<kBug><<<1, 128>>>(); }
}  // namespace shared_histogram

namespace counter_cleared_late {  // race
KERNEL(int* y) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;  // !
  if (!kBug) __syncthreads();
  atomicAdd(&count, 1);  // !
  __syncthreads();
  y[threadIdx.x] = count;
}
CASE(counter_cleared_late) { kernel<kBug><<<1, 128>>>(zeros<int>(128)); }
}  // namespace counter_cleared_late

namespace scan_in_place {  // race
KERNEL(int* y) {
  y[threadIdx.x] = 1;
  for (int step = 1; step < 128; step *= 2) {
    __syncthreads();
    const int left = threadIdx.x >= step ? y[threadIdx.x - step] : 0;  // !
    if (!kBug) __syncthreads();
    y[threadIdx.x] += left;  // !
  }
}
CASE(scan_in_place) { kernel<kBug><<<1, 128>>>(zeros<int>(128)); }
}  // namespace scan_in_place

namespace wave_without_volatile {  // lock-step
KERNEL(int* y) {
  __shared__ int memory[64];
  std::conditional_t<kBug, int, volatile int>* sums = memory;
  memory[threadIdx.x] = threadIdx.x;
  __syncthreads();
  if (threadIdx.x >= 16) return;
  for (int half = 16; half > 0; half /= 2) sums[threadIdx.x] = sums[threadIdx.x] + sums[threadIdx.x + half];  // !
  if (threadIdx.x == 0) *y = sums[0];
}
CASE(wave_without_volatile) { kernel<kBug><<<1, 64>>>(zeros<int>(1)); }
}  // namespace wave_without_volatile

namespace barrier_skipped_by_half_a_wave {  // lock-step
KERNEL(int* y) {
  if (!kBug || threadIdx.x % 2 == 0) __syncthreads();
  y[threadIdx.x] = 1;
  __syncthreads();  // !
}
CASE(barrier_skipped_by_half_a_wave) { kernel<kBug><<<1, 128>>>(zeros<int>(128)); }
}  // namespace barrier_skipped_by_half_a_wave

namespace lanes_store_at_once {  // race
KERNEL(int* y) {
  for (int k = 0; k < 16; ++k) y[kBug ? k : (threadIdx.x + k) % 16] = threadIdx.x;  // !
}
CASE(lanes_store_at_once) { kernel<kBug><<<1, 16>>>(zeros<int>(16)); }
}  // namespace lanes_store_at_once

namespace one_lane_speaks_for_its_wave {  // race
KERNEL(int* parts, unsigned* done, int* y) {
  parts[global_index()] = blockIdx.x + 1;  // !
  unsigned place = 0;
  if (threadIdx.x == 3) {
    if (!kBug) __threadfence();
    place = atomicAdd(done, 1);
  }
  if (__shfl(place, 3) == gridDim.x - 1) y[threadIdx.x] = parts[threadIdx.x * 17];  // !
}
CASE(one_lane_speaks_for_its_wave) { kernel<kBug><<<16, 16>>>(zeros<int>(256), zeros<unsigned>(1), zeros<int>(16)); }
}  // namespace one_lane_speaks_for_its_wave

namespace syncwarp_between_waves {  // race
KERNEL(int* y) {
  y[threadIdx.x] = threadIdx.x + 1;  // !
  __syncwarp();
  y[128 + threadIdx.x] = y[threadIdx.x ^ (kBug ? 64 : 16)];  // !
}
CASE(syncwarp_between_waves) { kernel<kBug><<<1, 128>>>(zeros<int>(256)); }
}  // namespace syncwarp_between_waves

namespace total_of_blocks {  // race
KERNEL(float* total) {
  if (threadIdx.x != 0) return;
  if (kBug) *total += 1;  // !
  if (!kBug) atomicAdd(total, 1);
}
CASE(total_of_blocks) { kernel<kBug><<<8, 64>>>(zeros<float>(1)); }
}  // namespace total_of_blocks

namespace barrier_taken_for_the_grids {  // race
KERNEL(int* x, int* y) {
  const int i = global_index();
  x[i] = i + 1;  // !
  kBug ? __syncthreads() : cooperative_groups::this_grid().sync();
  y[i] = x[(i + 64) % 128];  // !
}
CASE(barrier_taken_for_the_grids) {
  int *x = zeros<int>(128), *y = zeros<int>(128);
  void* arguments[] = {&x, &y};
  if (kBug) kernel<kBug><<<2, 64>>>(x, y);
  if (!kBug) hipLaunchCooperativeKernel(kernel<kBug>, 2, 64, arguments, 0, nullptr);
}
}  // namespace barrier_taken_for_the_grids

namespace stencil_in_place {  // race
KERNEL(const float* x, float* y) {
  const int i = global_index() + 1;
  const float mean = (x[i - 1] + x[i + 1]) / 2;  // !
  __syncthreads();
  y[i] = mean + 1;  // !
}
CASE(stencil_in_place) {
  float* x = zeros<float>(258);
  kernel<kBug><<<4, 64>>>(x, kBug ? x : zeros<float>(258));
}
}  // namespace stencil_in_place

namespace bits_of_one_word {  // race
KERNEL(unsigned* visited) {
  if (kBug) visited[threadIdx.x / 32] |= 1u << threadIdx.x % 32;  // !
  if (!kBug) atomicOr(&visited[threadIdx.x / 32], 1u << threadIdx.x % 32);
}
CASE(bits_of_one_word) { kernel<kBug><<<1, 64>>>(zeros<unsigned>(2)); }
}  // namespace bits_of_one_word

namespace index_without_the_block {  // race
KERNEL(int* y) {
  y[kBug ? threadIdx.x : global_index()] = blockIdx.x;  // !
}
CASE(index_without_the_block) { kernel<kBug><<<4, 64>>>(zeros<int>(256)); }
}  // namespace index_without_the_block

namespace last_block_without_fence {  // race
KERNEL(int* parts, unsigned* done, int* total) {
  __shared__ bool last;
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = blockIdx.x + 1;  // !
    if (!kBug) __threadfence();
    last = atomicInc(done, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (last && threadIdx.x < gridDim.x) atomicAdd(total, parts[threadIdx.x]);  // !
}
CASE(last_block_without_fence) { kernel<kBug><<<16, 64>>>(zeros<int>(16), zeros<unsigned>(1), zeros<int>(1)); }
}  // namespace last_block_without_fence

namespace counter_reset_too_soon {  // race
KERNEL(int* tickets) {
  __shared__ int next;
  if (threadIdx.x == 0) next = 0;
  __syncthreads();
  const int ticket = atomicAdd(&next, 1);  // !
  tickets[threadIdx.x] = ticket;
  if (kBug ? threadIdx.x == 0 : ticket == blockDim.x - 1) next = 0;  // !
}
CASE(counter_reset_too_soon) { kernel<kBug><<<1, 128>>>(zeros<int>(128)); }
}  // namespace counter_reset_too_soon

namespace base_read_among_updates {  // race
KERNEL(int* count, int* ranks) {
  const int base = *count;  // !
  if (!kBug) __syncthreads();
  ranks[threadIdx.x] = atomicAdd(count, 1) - base;  // !
}
CASE(base_read_among_updates) { kernel<kBug><<<1, 128>>>(zeros<int>(1), zeros<int>(128)); }
}  // namespace base_read_among_updates

namespace lock_with_a_blocks_fence {  // race
KERNEL(int* lock, int* total) {
  if (threadIdx.x != 0) return;
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  ++*total;  // !
  kBug ? __threadfence_block() : __threadfence();
  atomicExch(lock, 0);
}
CASE(lock_with_a_blocks_fence) { kernel<kBug><<<8, 64>>>(zeros<int>(1), zeros<int>(1)); }
}  // namespace lock_with_a_blocks_fence

namespace flag_before_data {  // race
KERNEL(int* data, int* ready, int* y) {
  if (threadIdx.x == 0) {
    if (!kBug) *data = 5;
    __threadfence();
    atomicExch(ready, 1);
    if (kBug) *data = 5;  // !
  } else if (threadIdx.x == 64) {
    while (atomicAdd(ready, 0) == 0) {
    }
    *y = *data;  // !
  }
}
CASE(flag_before_data) { kernel<kBug><<<1, 128>>>(zeros<int>(1), zeros<int>(1), zeros<int>(1)); }
}  // namespace flag_before_data

namespace same_value {  // nothing
KERNEL(int* changed) {
  __shared__ int any;
  any = 1;
  *changed = 1;
  __syncthreads();
  if (any != 1) __builtin_trap();
}
CASE(same_value) { kernel<kBug><<<16, 128>>>(zeros<int>(1)); }
}  // namespace same_value

namespace neighbouring_bytes {  // nothing
KERNEL(char* text) { text[threadIdx.x * gridDim.x + blockIdx.x] = threadIdx.x + blockIdx.x; }
CASE(neighbouring_bytes) { kernel<kBug><<<7, 64>>>(zeros<char>(7 * 64)); }
}  // namespace neighbouring_bytes

namespace loop_around_compare_and_swap {  // nothing
KERNEL(int* product) {
  int old = *product, assumed;
  do {
    assumed = old;
    old = atomicCAS(product, assumed, 3u * assumed + 1);
  } while (old != assumed);
}
CASE(loop_around_compare_and_swap) { kernel<kBug><<<8, 64>>>(zeros<int>(1)); }
}  // namespace loop_around_compare_and_swap

namespace tiles_that_meet {  // nothing
KERNEL(int* y) {
  __shared__ int slots[128];
  const auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());
  if (threadIdx.x / 8 % 3 == 0) return;
  slots[threadIdx.x] = threadIdx.x;
  tile.sync();
  y[threadIdx.x] = slots[threadIdx.x ^ 5] + tile.shfl_xor(slots[threadIdx.x], 1) + tile.any(threadIdx.x == 9);
}
CASE(tiles_that_meet) { kernel<kBug><<<1, 128>>>(zeros<int>(128)); }
}  // namespace tiles_that_meet

namespace barrier_in_each_branch {  // barrier
KERNEL(int* y) {
  if (threadIdx.x < 64) {
    y[threadIdx.x] = 1;
    if (kBug) __syncthreads();  // !
  } else {
    y[threadIdx.x] = 2;
    if (kBug) __syncthreads();  // !
  }
  if (!kBug) __syncthreads();
}
CASE(barrier_in_each_branch) { kernel<kBug><<<1, 128>>>(zeros<int>(128)); }
}  // namespace barrier_in_each_branch

namespace barrier_in_a_ragged_loop {  // barrier
KERNEL(int* y, int n) {
  for (int i = threadIdx.x; (kBug ? i : i - threadIdx.x) < n; i += blockDim.x) {
    if (i < n) y[i] = i;
    __syncthreads();  // !
  }
  __syncthreads();  // !
}
CASE(barrier_in_a_ragged_loop) { kernel<kBug><<<1, 128>>>(zeros<int>(192), 192); }
}  // namespace barrier_in_a_ragged_loop

namespace barrier_under_the_guard {  // barrier
KERNEL(int* y, int n) {
  const bool inside = threadIdx.x < n;
  if (!kBug || inside) __syncthreads();  // !
  y[threadIdx.x] = inside;
  __syncthreads();  // !
}
CASE(barrier_under_the_guard) { kernel<kBug><<<1, 128>>>(zeros<int>(128), 64); }
}  // namespace barrier_under_the_guard

namespace full_mask_under_a_guard {  // barrier
KERNEL(int* y, int n) {
  const unsigned long long inside = __ballot_sync(~0ull, threadIdx.x < n);
  if (threadIdx.x < n) y[threadIdx.x] = __shfl_sync(kBug ? ~0ull : inside, 1, 0);  // !
}
CASE(full_mask_under_a_guard) { kernel<kBug><<<1, 64>>>(zeros<int>(64), 20); }
}  // namespace full_mask_under_a_guard

namespace mask_of_the_other_half {  // barrier
KERNEL(int* y) {
  if (threadIdx.x < 16) __syncwarp(kBug ? 0xffff0000ull : 0xffffull);  // !
  __syncthreads();
  y[threadIdx.x] = 1;
}
CASE(mask_of_the_other_half) { kernel<kBug><<<1, 64>>>(zeros<int>(64)); }
}  // namespace mask_of_the_other_half

namespace exit_before_a_barrier {  // nothing
KERNEL(int* y, int n) {
  __shared__ int values[128];
  values[threadIdx.x] = threadIdx.x;
  if (threadIdx.x >= n) return;
  __syncthreads();
  y[threadIdx.x] = values[127 - threadIdx.x];
}
CASE(exit_before_a_barrier) { kernel<kBug><<<1, 128>>>(zeros<int>(128), 70); }
}  // namespace exit_before_a_barrier

namespace slot_read_before_it_is_claimed {  // race
KERNEL(int* count, int* list) {
  int slot = 0;
  if (kBug) slot = *count;                                              // !
  kBug ? void(atomicAdd(count, 1)) : void(slot = atomicAdd(count, 1));  // !
  if (!kBug) list[slot] = threadIdx.x;
}
CASE(slot_read_before_it_is_claimed) { kernel<kBug><<<1, 128>>>(zeros<int>(1), zeros<int>(128)); }
}  // namespace slot_read_before_it_is_claimed

namespace counter_reset_too_early {  // race
KERNEL() {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  atomicAdd(&count, 1);  // !
  if (!kBug) __syncthreads();
  if (threadIdx.x == 0) count = 0;  // !
}
CASE(counter_reset_too_early) { kernel<kBug><<<1, 128>>>(); }
}  // namespace counter_reset_too_early

namespace one_barrier_reached_two_ways {  // barrier
__device__ __noinline__ void step() {
  __syncthreads();  // !
}
KERNEL(int* y) {
  if (kBug && threadIdx.x < 64) {
    step();  // note
    y[threadIdx.x] = 1;
  } else {
    y[threadIdx.x] = 2;
    step();  // note
  }
}
CASE(one_barrier_reached_two_ways) { kernel<kBug><<<1, 128>>>(zeros<int>(128)); }
}  // namespace one_barrier_reached_two_ways

namespace many_locks {  // nothing
KERNEL(int* locks, int* sums, int buckets) {
  for (int i = global_index(); i < 4 * buckets; i += gridDim.x * blockDim.x) {
    const int bucket = (i * 2654435761u >> 8) % buckets;
    for (bool done = false; !done;) {
      done = atomicCAS(locks + bucket, 0, 1) == 0;
      if (!done) continue;
      __threadfence();
      ++sums[bucket];
      __threadfence();
      atomicExch(locks + bucket, 0);
    }
  }
}
CASE(many_locks) { kernel<kBug><<<4, 64>>>(zeros<int>(5000), zeros<int>(5000), 5000); }
}  // namespace many_locks
