namespace no_guard_in_last_block {  // out-of-bounds
KERNEL(float* y, int n) {
  const int i = global_index();
  if (kBug || i < n) y[i] = 1;  // !
}
CASE(no_guard_in_last_block) {
  float* y = zeros<float>(1000);  // note
  kernel<kBug><<<4, 256>>>(y, 1000);
}
}  // namespace no_guard_in_last_block

namespace guard_off_by_one {  // out-of-bounds
KERNEL(const double* x, double* y, int n) {
  const int i = global_index();
  if (kBug ? i <= n : i < n) y[i] = x[i];  // !
}
CASE(guard_off_by_one) { kernel<kBug><<<2, 64>>>(zeros<double>(100), zeros<double>(128), 100); }
}  // namespace guard_off_by_one

namespace size_in_elements {  // out-of-bounds
KERNEL(int* y) {
  y[threadIdx.x] = 7;  // !
}
CASE(size_in_elements) {
  int* y;
  hipMalloc(&y, kBug ? 64 : 64 * sizeof(int));  // note
  kernel<kBug><<<1, 64>>>(y);
}
}  // namespace size_in_elements

namespace left_neighbour {  // out-of-bounds
KERNEL(const float* x, float* y) {
  const int i = global_index();
  if (!kBug && i == 0) return;
  y[i] = x[i] - x[i - 1];  // !
}
CASE(left_neighbour) { kernel<kBug><<<2, 64>>>(zeros<float>(128), zeros<float>(128)); }
}  // namespace left_neighbour

namespace no_room_for_terminator {  // out-of-bounds
KERNEL(char* text, int length) {
  for (int i = 0; i < length; ++i) text[i] = 'a';
  text[length] = 0;  // !
}
CASE(no_room_for_terminator) { kernel<kBug><<<1, 1>>>(zeros<char>(kBug ? 13 : 14), 13); }
}  // namespace no_room_for_terminator

namespace rows_for_columns {  // out-of-bounds
KERNEL(float* a, int rows, int columns) {
  a[threadIdx.y * (kBug ? rows : columns) + threadIdx.x] = 1;  // !
}
CASE(rows_for_columns) { kernel<kBug><<<1, dim3(8, 16)>>>(zeros<float>(8 * 16), 16, 8); }
}  // namespace rows_for_columns

namespace far_into_another_allocation {  // out-of-bounds
KERNEL(int* y, long stride) {
  y[threadIdx.x * stride] = 1;  // !
}
CASE(far_into_another_allocation) { kernel<kBug><<<1, 2>>>(zeros<int>(64), kBug ? 1L << 32 : 32); }
}  // namespace far_into_another_allocation

namespace vector_load_of_tail {  // out-of-bounds
KERNEL(const float* x, float* y, int n) {
  const int i = threadIdx.x;
  if (4 * i + (kBug ? 0 : 3) >= n) return;
  const float4 v = reinterpret_cast<const float4*>(x)[i];  // !
  y[i] = v.x + v.w;
}
CASE(vector_load_of_tail) { kernel<kBug><<<1, 32>>>(zeros<float>(102), zeros<float>(32), 102); }
}  // namespace vector_load_of_tail

namespace tile_without_halo {  // out-of-bounds
KERNEL(const float* x, float* y) {
  __shared__ float tile[kBug ? 64 : 65];  // note
  tile[threadIdx.x] = x[threadIdx.x];
  if (threadIdx.x == 0) tile[blockDim.x] = 0;  // !
  __syncthreads();
  y[threadIdx.x] = tile[threadIdx.x + 1];  // !
}
CASE(tile_without_halo) { kernel<kBug><<<1, 64>>>(zeros<float>(64), zeros<float>(64)); }
}  // namespace tile_without_halo

namespace one_shared_array_into_the_next {  // out-of-bounds
KERNEL(int* y) {
  __shared__ int keys[32], values[128];
  values[threadIdx.x] = 1;
  if (kBug || threadIdx.x < 32) keys[threadIdx.x] = 2;  // !
  __syncthreads();
  y[threadIdx.x] = keys[threadIdx.x % 32] + values[threadIdx.x];
}
CASE(one_shared_array_into_the_next) { kernel<kBug><<<1, 128>>>(zeros<int>(128)); }
}  // namespace one_shared_array_into_the_next

namespace dynamic_shared_in_elements {  // out-of-bounds
KERNEL() {
  extern __shared__ float buffer[];
  buffer[threadIdx.x] = 1;  // !
}
CASE(dynamic_shared_in_elements) { kernel<kBug><<<2, 64, kBug ? 64 : 64 * sizeof(float)>>>(); }
}  // namespace dynamic_shared_in_elements

namespace private_loop_too_long {  // out-of-bounds
KERNEL(float* y) {
  float sums[4];                                            // note
  for (int k = 0; kBug ? k <= 4 : k < 4; ++k) sums[k] = k;  // !
  y[threadIdx.x] = sums[threadIdx.x % 4];
}
CASE(private_loop_too_long) { kernel<kBug><<<1, 64>>>(zeros<float>(64)); }
}  // namespace private_loop_too_long

namespace private_array_in_callee {  // out-of-bounds
__noinline__ __device__ void clear(int* list, int count) {
  for (int k = 0; k < count; ++k) list[k] = 0;  // !
}
KERNEL(int* y) {
  int list[6];  // note
  clear(list, kBug ? sizeof list : 6);
  y[threadIdx.x] = list[threadIdx.x % 6];
}
CASE(private_array_in_callee) { kernel<kBug><<<1, 64>>>(zeros<int>(64)); }
}  // namespace private_array_in_callee

namespace variable_length_array {  // out-of-bounds
KERNEL(int* y) {
  const int degree = threadIdx.x % 5 + 1;
  int terms[kBug ? degree : degree + 1];
  for (int k = 0; k <= degree; ++k) terms[k] = k;  // !
  y[threadIdx.x] = terms[0];
}
CASE(variable_length_array) { kernel<kBug><<<1, 64>>>(zeros<int>(64)); }
}  // namespace variable_length_array

namespace constant_table {                                                     // out-of-bounds
__constant__ int days[12] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};  // note
KERNEL(int* y) {
  const int month = threadIdx.x + 1;
  y[threadIdx.x] = days[kBug ? month : month - 1];  // !
}
CASE(constant_table) { kernel<kBug><<<1, 12>>>(zeros<int>(12)); }
}  // namespace constant_table

namespace signed_char_as_bin {  // out-of-bounds
__device__ unsigned bins[256];
KERNEL(char first) {
  const char c = first + threadIdx.x;
  atomicAdd(&bins[kBug ? c : static_cast<unsigned char>(c)], 1);  // !
}
CASE(signed_char_as_bin) { kernel<kBug><<<1, 64>>>(100); }
}  // namespace signed_char_as_bin

namespace malloc_of_a_pointers_size {  // out-of-bounds
struct Node {
  long key, value;
};
KERNEL() {
  Node* node = static_cast<Node*>(malloc(kBug ? sizeof node : sizeof *node));  // note
  node->key = 1;
  node->value = 2;  // !
  free(node);
}
CASE(malloc_of_a_pointers_size) { kernel<kBug><<<1, 4>>>(); }
}  // namespace malloc_of_a_pointers_size

namespace optional_output_is_null {  // out-of-bounds
KERNEL(int* count) {
  if (kBug || count) *count = 1;  // !
}
CASE(optional_output_is_null) { kernel<kBug><<<1, 1>>>(nullptr); }
}  // namespace optional_output_is_null

namespace library_increment {  // out-of-bounds
CASE(library_increment) {
  rocblas_handle handle;
  rocblas_create_handle(&handle);
  float* x = zeros<float>(100);                                       // note
  rocblas_scopy(handle, 100, x, kBug ? 2 : 1, zeros<float>(100), 1);  // !
}
}  // namespace library_increment

namespace read_after_free {  // use-after-free
KERNEL(const int* x, int* y) {
  y[threadIdx.x] = x[threadIdx.x];  // !
}
CASE(read_after_free) {
  int* x = zeros<int>(64);  // note
  if (kBug) hipFree(x);     // note
  kernel<kBug><<<1, 64>>>(x, zeros<int>(64));
}
}  // namespace read_after_free

namespace owner_passed_by_value {  // use-after-free
struct Buffer {
  float* data = zeros<float>(64);
  ~Buffer() { hipFree(data); }  // note
};
KERNEL(float* y) {
  y[threadIdx.x] = 1;  // !
}
CASE(owner_passed_by_value) {
  const auto launch = [](std::conditional_t<kBug, Buffer, Buffer&> buffer) { kernel<kBug><<<1, 64>>>(buffer.data); };
  static Buffer& buffer = *new Buffer;
  launch(buffer);
  kernel<kBug><<<1, 64>>>(buffer.data);
}
}  // namespace owner_passed_by_value

namespace pointer_kept_over_growth {  // use-after-free
KERNEL(int** rows) {
  rows[0][threadIdx.x] = 1;  // !
}
CASE(pointer_kept_over_growth) {
  int** rows = zeros<int*>(1);
  int* row = zeros<int>(64);
  hipMemcpy(rows, &row, sizeof row, hipMemcpyHostToDevice);
  hipFree(row);  // note
  row = zeros<int>(64);
  if (!kBug) hipMemcpy(rows, &row, sizeof row, hipMemcpyHostToDevice);
  kernel<kBug><<<1, 64>>>(rows);
}
}  // namespace pointer_kept_over_growth

namespace pinned_after_free {  // use-after-free
KERNEL(int* status) {
  *status = 1;  // !
}
CASE(pinned_after_free) {
  int* status;
  hipHostMalloc(&status, sizeof(int));  // note
  if (kBug) hipHostFree(status);        // note
  kernel<kBug><<<1, 1>>>(status);
}
}  // namespace pinned_after_free

namespace pool_after_free {  // use-after-free
KERNEL(int* y) {
  y[threadIdx.x] = 1;  // !
}
CASE(pool_after_free) {
  const hipStream_t stream = new_stream();
  int *first, *second;
  hipMallocAsync(&first, 256, stream);  // note
  hipFreeAsync(first, stream);          // note
  hipMallocAsync(&second, 256, stream);
  kernel<kBug><<<1, 64, 0, stream>>>(kBug ? first : second);
}
}  // namespace pool_after_free

namespace managed_after_free {  // use-after-free
KERNEL(int* total) {
  atomicAdd(total, 1);  // !
}
CASE(managed_after_free) {
  int* total;
  hipMallocManaged(&total, sizeof(int));
  for (int round = 0; round < 2; ++round) {
    kernel<kBug><<<1, 64>>>(total);
    if (kBug && round == 0) hipFree(total);  // note
  }
}
}  // namespace managed_after_free

namespace next_of_a_deleted_node {  // use-after-free
struct Node {
  Node* next;
};
KERNEL() {
  for (Node* node = new Node{new Node{nullptr}}; node;) {
    Node* next = kBug ? nullptr : node->next;
    delete node;                      // note
    node = kBug ? node->next : next;  // !
  }
}
CASE(next_of_a_deleted_node) { kernel<kBug><<<1, 2>>>(); }
}  // namespace next_of_a_deleted_node

namespace vector_at_an_offset {  // misaligned
KERNEL(const float* row, float* y) {
  const float4 v = reinterpret_cast<const float4*>(row)[threadIdx.x];  // !
  y[threadIdx.x] = v.x + v.w;
}
CASE(vector_at_an_offset) { kernel<kBug><<<1, 8>>>(zeros<float>(128) + (kBug ? 33 : 36), zeros<float>(8)); }
}  // namespace vector_at_an_offset

namespace doubles_after_a_header {  // misaligned
KERNEL(char* packet) {
  reinterpret_cast<double*>(packet + (kBug ? 4 : 8))[threadIdx.x] = 1;  // !
}
CASE(doubles_after_a_header) { kernel<kBug><<<1, 64>>>(zeros<char>(1024)); }
}  // namespace doubles_after_a_header

namespace carved_shared_memory {  // misaligned
KERNEL() {
  extern __shared__ double pool[];
  char* flags = reinterpret_cast<char*>(pool);
  float* values = reinterpret_cast<float*>(flags + (kBug ? blockDim.x : (blockDim.x + 3) / 4 * 4));
  values[threadIdx.x] = 1;  // !
}
CASE(carved_shared_memory) { kernel<kBug><<<1, 50, 512>>>(); }
}  // namespace carved_shared_memory

namespace wide_atomic_on_a_pair {  // misaligned
KERNEL(int* fields) {
  atomicAdd(reinterpret_cast<unsigned long long*>(fields + (kBug ? 1 : 2)), 1);  // !
}
CASE(wide_atomic_on_a_pair) { kernel<kBug><<<1, 64>>>(zeros<int>(4)); }
}  // namespace wide_atomic_on_a_pair

namespace word_from_bytes {  // misaligned
KERNEL(unsigned* y) {
  alignas(4) char bytes[16] = {};
  const char* cursor = bytes + threadIdx.x;
  if (kBug) y[threadIdx.x] = *reinterpret_cast<const unsigned*>(cursor);  // !
  if (!kBug) memcpy(&y[threadIdx.x], cursor, 4);
}
CASE(word_from_bytes) { kernel<kBug><<<1, 8>>>(zeros<unsigned>(8)); }
}  // namespace word_from_bytes

namespace vector_data {  // host-pointer
KERNEL(const float* x, float* y) {
  y[threadIdx.x] = x[threadIdx.x];  // !
}
CASE(vector_data) {
  static const std::vector<float> x(64);
  kernel<kBug><<<1, 64>>>(kBug ? x.data() : zeros<float>(64), zeros<float>(64));
}
}  // namespace vector_data

namespace result_on_the_stack {  // host-pointer
KERNEL(int* found) {
  *found = 1;  // !
}
CASE(result_on_the_stack) {
  int found = 0;
  kernel<kBug><<<1, 1>>>(kBug ? &found : zeros<int>(1));
  hipDeviceSynchronize();
}
}  // namespace result_on_the_stack

namespace shallow_copy {  // host-pointer
struct Matrix {
  float* data;
};
KERNEL(Matrix* matrix) {
  matrix->data[threadIdx.x] = 1;  // !
}
CASE(shallow_copy) {
  const Matrix matrix{kBug ? new float[64] : zeros<float>(64)};
  Matrix* copy = unwritten<Matrix>(1);
  hipMemcpy(copy, &matrix, sizeof matrix, hipMemcpyHostToDevice);
  kernel<kBug><<<1, 64>>>(copy);
}
}  // namespace shallow_copy

namespace unregistered_too_soon {  // host-pointer
KERNEL(int* y) {
  y[threadIdx.x] = 1;  // !
}
CASE(unregistered_too_soon) {
  static int y[64];
  hipHostRegister(y, sizeof y, hipHostRegisterDefault);
  if (kBug) hipHostUnregister(y);
  kernel<kBug><<<1, 64>>>(y);
}
}  // namespace unregistered_too_soon

namespace captured_by_reference {  // host-pointer
template <class Body>
__global__ void for_each(Body body) {
  body(threadIdx.x);
}
CASE(captured_by_reference) {
  struct Scale {
    std::conditional_t<kBug, const float&, float> factor;
    float* y;
    __device__ void operator()(int i) const { y[i] = factor; }  // !
  };
  const float factor = 2;
  for_each<<<1, 64>>>(Scale{factor, zeros<float>(64)});
  hipDeviceSynchronize();
}
}  // namespace captured_by_reference

namespace lost_in_a_loop {  // leak
CASE(lost_in_a_loop) {
  float* scratch = nullptr;
  for (int step = 0; step < 3; ++step) {
    if (!kBug) hipFree(scratch);
    hipMalloc(&scratch, 256);  // !
  }
  hipFree(scratch);
}
}  // namespace lost_in_a_loop

namespace pinned_after_early_return {  // leak
CASE(pinned_after_early_return) {
  void* staging;
  hipHostMalloc(&staging, 256);  // !
  if (kBug) return;
  hipHostFree(staging);
}
}  // namespace pinned_after_early_return

namespace pool_memory_kept {  // leak
CASE(pool_memory_kept) {
  void* scratch;
  hipMallocAsync(&scratch, 256, nullptr);  // !
  if (!kBug) hipFreeAsync(scratch, nullptr);
}
}  // namespace pool_memory_kept

namespace pointers_outside_their_object {  // nothing
__noinline__ __device__ float one_based(const float* before, int i) { return before[i]; }
KERNEL(const float* before, const float* end, float* y) {
  float own[2] = {1, 2};
  y[threadIdx.x] = before[threadIdx.x + 1] + end[-1] + one_based(own - 1, 1 + threadIdx.x % 2);
}
CASE(pointers_outside_their_object) {
  kernel<kBug><<<1, 64>>>(zeros<float>(64) - 1, zeros<float>(8) + 8, zeros<float>(64));
}
}  // namespace pointers_outside_their_object

namespace too_few_pivots {  // out-of-bounds
CASE(too_few_pivots) {
  rocblas_handle handle;
  rocblas_create_handle(&handle);
  int *pivots = unwritten<int>(kBug ? 7 : 8), *info = unwritten<int>(1);  // note
  rocsolver_sgetrf(handle, 8, 8, zeros<float>(64), 8, pivots, info);      // !
}
}  // namespace too_few_pivots

namespace info_on_the_host {  // host-pointer
CASE(info_on_the_host) {
  rocblas_handle handle;
  rocblas_create_handle(&handle);
  int on_host = 0, *info = kBug ? &on_host : unwritten<int>(1);
  rocsolver_spotrf(handle, rocblas_fill_lower, 8, zeros<float>(64), 8, info);  // !
  hipDeviceSynchronize();
}
}  // namespace info_on_the_host

namespace textures_and_managed_variables {  // nothing
__managed__ char letter;
__managed__ float fetched[256];
KERNEL(hipTextureObject_t texture, hipSurfaceObject_t surface) {
  fetched[threadIdx.x] = tex1Dfetch<float>(texture, threadIdx.x) + letter;
  surf1Dwrite(1.0f, surface, threadIdx.x * sizeof(float));
}
CASE(textures_and_managed_variables) {
  const hipChannelFormatDesc format = hipCreateChannelDesc<float>();
  hipResourceDesc resource{hipResourceTypeLinear};
  resource.res.linear = {zeros<float>(32), format, 128};
  const hipTextureDesc sampler{};
  hipTextureObject_t texture;
  hipCreateTextureObject(&texture, &resource, &sampler, nullptr);
  resource = {hipResourceTypeArray};
  hipMallocArray(&resource.res.array.array, &format, 32, 0, hipArraySurfaceLoadStore);
  hipSurfaceObject_t surface;
  hipCreateSurfaceObject(&surface, &resource);
  kernel<kBug><<<1, 32>>>(texture, surface);
}
}  // namespace textures_and_managed_variables
