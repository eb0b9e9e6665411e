namespace sum_into_fresh_memory {  // uninitialised
KERNEL(float* y) {
  y[threadIdx.x] += 1;  // !
}
CASE(sum_into_fresh_memory) {
  float* y = kBug ? unwritten<float>(64) : zeros<float>(64);  // note
  kernel<kBug><<<1, 64>>>(y);
  fetch(y, 64);  // note
}
}  // namespace sum_into_fresh_memory

namespace counter_not_cleared {  // uninitialised
KERNEL(int* count) {
  atomicAdd(count, 1);  // !
}
CASE(counter_not_cleared) {
  int* count = kBug ? unwritten<int>(1) : zeros<int>(1);
  kernel<kBug><<<2, 64>>>(count);
  fetch(count, 1);
}
}  // namespace counter_not_cleared

namespace wrong_half_of_a_swapped_word {  // uninitialised
KERNEL(const unsigned* x, int* y) {
  const unsigned swapped = __builtin_bswap32(*x);
  const unsigned low = __byte_perm(__funnelshift_r(swapped, swapped, 16), 0, kBug ? 0x4432 : 0x4410);
  if (low == 5) *y = 1;  // !
}
CASE(wrong_half_of_a_swapped_word) {
  unsigned* x = unwritten<unsigned>(1);  // note
  hipMemset(x, 1, 2);
  kernel<kBug><<<1, 1>>>(x, zeros<int>(1));
}
}  // namespace wrong_half_of_a_swapped_word

namespace upload_in_elements {  // uninitialised
KERNEL(const int* x, int* y) {
  if (x[threadIdx.x] > 0) y[threadIdx.x] = 1;  // !
}
CASE(upload_in_elements) {
  static const int host[64] = {};
  int* x = unwritten<int>(64);  // note
  hipMemcpy(x, host, kBug ? 64 : sizeof host, hipMemcpyHostToDevice);
  kernel<kBug><<<1, 64>>>(x, zeros<int>(64));
}
}  // namespace upload_in_elements

namespace index_not_uploaded {  // uninitialised
KERNEL(const unsigned* order, const float* x, float* y) {
  const unsigned from = order[threadIdx.x];  // note
  y[threadIdx.x] = x[from % 64];             // !
}
CASE(index_not_uploaded) {
  kernel<kBug><<<1, 64>>>(kBug ? unwritten<unsigned>(64) : zeros<unsigned>(64), zeros<float>(64), zeros<float>(64));
}
}  // namespace index_not_uploaded

namespace shared_tail_not_cleared {  // uninitialised
KERNEL(float* y, int n) {
  __shared__ float parts[64];  // note
  if (!kBug || threadIdx.x < n) parts[threadIdx.x] = threadIdx.x < n;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 64; ++k) sum += parts[k];
  if (threadIdx.x == 0) *y = sum;  // !
}
CASE(shared_tail_not_cleared) {
  float* y = zeros<float>(1);
  kernel<kBug><<<1, 64>>>(y, 50);
  fetch(y, 1);
}
}  // namespace shared_tail_not_cleared

namespace shared_left_by_the_last_block {  // uninitialised
KERNEL(int* y) {
  __shared__ int limit;
  if ((kBug ? global_index() : threadIdx.x) == 0) limit = 10;
  __syncthreads();
  if (threadIdx.x < limit) y[global_index()] = 1;  // !
}
CASE(shared_left_by_the_last_block) { kernel<kBug><<<4, 64>>>(zeros<int>(256)); }
}  // namespace shared_left_by_the_last_block

namespace accumulator {  // uninitialised
KERNEL(const float* x, float* y) {
  float sum;  // note
  if (!kBug) sum = 0;
  for (int k = 0; k < 8; ++k) sum += x[k];
  y[threadIdx.x] = sum;  // !
}
CASE(accumulator) {
  float* y = zeros<float>(64);
  kernel<kBug><<<1, 64>>>(zeros<float>(8), y);
  fetch(y, 64);
}
}  // namespace accumulator

namespace best_of_none {  // uninitialised
KERNEL(const float* x, int* votes) {
  int best;
  if (!kBug) best = 0;
  for (int k = 0; k < 8; ++k) {
    if (x[k] > 0) best = k;
  }
  atomicAdd(&votes[best & 7], 1);  // !
}
CASE(best_of_none) { kernel<kBug><<<1, 64>>>(zeros<float>(8), zeros<int>(8)); }
}  // namespace best_of_none

namespace member_left_out {  // uninitialised
struct Hit {
  float distance;
  bool found;
};
template <bool kBug>
__noinline__ __device__ Hit trace(float x) {
  Hit hit;
  hit.distance = x;
  if (!kBug || x > 0) hit.found = x > 0;
  return hit;
}
KERNEL(const float* x, float* y) {
  const Hit hit = trace<kBug>(x[threadIdx.x]);
  if (hit.found) y[threadIdx.x] = hit.distance;  // !
}
CASE(member_left_out) { kernel<kBug><<<1, 64>>>(zeros<float>(64), zeros<float>(64)); }
}  // namespace member_left_out

namespace private_counts {  // uninitialised
KERNEL(int* y) {
  int counts[4];  // note
  for (int k = kBug ? 1 : 0; k < 4; ++k) counts[k] = 0;
  for (int k = 0; k < 16; ++k) ++counts[(k + threadIdx.x) % 4];
  y[threadIdx.x] = counts[threadIdx.x % 4];  // !
}
CASE(private_counts) {
  int* y;
  hipHostMalloc(&y, 64 * sizeof(int));
  kernel<kBug><<<1, 64>>>(y);
}
}  // namespace private_counts

namespace shuffled_from_beyond_the_end {  // uninitialised
KERNEL(const float* x, float* y, int n) {
  float value;
  if (!kBug) value = 0;
  if (threadIdx.x < n) value = x[threadIdx.x];
  for (int step = warpSize / 2; step > 0; step /= 2) value += __shfl_down(value, step);
  if (threadIdx.x == 0) *y = value;  // !
}
CASE(shuffled_from_beyond_the_end) {
  float* y = zeros<float>(1);
  kernel<kBug><<<1, 64>>>(zeros<float>(20), y, 20);
  fetch(y, 1);
}
}  // namespace shuffled_from_beyond_the_end

namespace product_added_to_fresh_memory {  // uninitialised
CASE(product_added_to_fresh_memory) {
  rocblas_handle handle;
  rocblas_create_handle(&handle);
  const float alpha = 1, beta = kBug ? 1 : 0, *a = zeros<float>(64);
  float* c = unwritten<float>(64);  // note
  rocblas_sgemm(handle, rocblas_operation_none, rocblas_operation_none, 8, 8, 8, &alpha, a, 8, a, 8, &beta, c, 8);  // !
  fetch(c, 64);
}
}  // namespace product_added_to_fresh_memory

namespace padding_and_unused_copies {  // nothing
struct Record {
  char tag;
  double value;
  unsigned used : 3, spare : 9;
};
KERNEL(Record* records, const float* fresh, float* copy) {
  __shared__ Record staged[64];
  Record record;
  record.tag = 1;
  record.value = 2;
  record.used = 5;
  staged[threadIdx.x] = record;
  __syncthreads();
  if (staged[63 - threadIdx.x].used == 5) records[threadIdx.x] = staged[63 - threadIdx.x];
  copy[threadIdx.x] = fresh[threadIdx.x];
}
CASE(padding_and_unused_copies) {
  Record* records = unwritten<Record>(64);
  float* copy = unwritten<float>(64);
  kernel<kBug><<<1, 64>>>(records, unwritten<float>(64), copy);
  fetch(records, 64);
  fetch(copy, 64);
}
}  // namespace padding_and_unused_copies

namespace written_by_the_host {  // nothing
KERNEL(const int* pinned, const int* managed, const int* small, int* y) {
  if (*pinned + *managed + *small != 0) *y = 1;
}
CASE(written_by_the_host) {
  int *pinned, *managed, *small = unwritten<int>(1);
  hipHostMalloc(&pinned, sizeof(int));
  hipMallocManaged(&managed, sizeof(int));
  *small = 3;
  kernel<kBug><<<1, 1>>>(pinned, managed, small, zeros<int>(1));
}
}  // namespace written_by_the_host

namespace mask_never_cleared {  // uninitialised
KERNEL(unsigned* masks) {
  masks[threadIdx.x] |= 1u << threadIdx.x % 32;  // !
}
CASE(mask_never_cleared) {
  unsigned* masks = kBug ? unwritten<unsigned>(64) : zeros<unsigned>(64);
  kernel<kBug><<<1, 64>>>(masks);
  fetch(masks, 64);
}
}  // namespace mask_never_cleared

namespace sign_from_an_unwritten_flag {  // uninitialised
KERNEL(const bool* flags, float* y) {
  y[threadIdx.x] = flags[threadIdx.x] ? 1.0f : -1.0f;  // !
}
CASE(sign_from_an_unwritten_flag) {
  float* y = unwritten<float>(64);
  kernel<kBug><<<1, 64>>>(kBug ? unwritten<bool>(64) : zeros<bool>(64), y);
  fetch(y, 64);
}
}  // namespace sign_from_an_unwritten_flag

namespace printed_before_written {  // uninitialised
KERNEL(const int* x) {
  printf("%d\n", *x);  // !
}
CASE(printed_before_written) { kernel<kBug><<<1, 1>>>(kBug ? unwritten<int>(1) : zeros<int>(1)); }
}  // namespace printed_before_written

namespace written_by_the_host_after_copies {  // nothing
__global__ void copy(const int* x, int* y) { y[threadIdx.x] = x[threadIdx.x]; }
KERNEL(const int* a, const int* b, const int* c, int* y) {
  if (a[threadIdx.x] + b[threadIdx.x] + c[threadIdx.x] != 3) *y = 1;
}
CASE(written_by_the_host_after_copies) {
  int *a = unwritten<int>(64), *b = unwritten<int>(64), *c = unwritten<int>(64);
  hipMemcpy(b, a, 256, hipMemcpyDeviceToDevice);
  copy<<<1, 64>>>(a, c);
  hipDeviceSynchronize();
  for (int i = 0; i < 64; ++i) a[i] = b[i] = c[i] = 1;
  kernel<kBug><<<1, 64>>>(a, b, c, nullptr);
}
}  // namespace written_by_the_host_after_copies
