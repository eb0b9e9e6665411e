namespace grids_of_two_devices {  // stream-race
KERNEL(int* x, int* y) {
  const auto all = cooperative_groups::this_multi_grid();
  x[all.thread_rank()] = 1;  // !
  if (!kBug) all.sync();
  y[all.thread_rank()] = x[all.size() - 1 - all.thread_rank()];  // !
}
CASE(grids_of_two_devices) {
  setenv("RUKH_CPU_DEVICES", "2", 1);
  int *x = zeros<int>(128), *y = zeros<int>(128);
  void* arguments[] = {&x, &y};
  hipLaunchParams grids[2];
  for (int device : {0, 1}) {
    hipSetDevice(device);
    grids[device] = {reinterpret_cast<void*>(kernel<kBug>), 1, 64, arguments, 0, nullptr};
    hipStreamCreate(&grids[device].stream);
  }
  hipLaunchCooperativeKernelMultiDevice(grids, 2, 0);
}
}  // namespace grids_of_two_devices

namespace upload_on_another_stream {  // stream-race
KERNEL(const int* x, int* y) {
  y[threadIdx.x] = x[threadIdx.x];  // !
}
CASE(upload_on_another_stream) {
  const hipStream_t copies = new_stream(), kernels = kBug ? new_stream() : copies;
  int* host;
  hipHostMalloc(&host, 256);
  int *x = zeros<int>(64), *y = zeros<int>(64);                 // note
  hipMemcpyAsync(x, host, 256, hipMemcpyHostToDevice, copies);  // !
  kernel<kBug><<<1, 64, 0, kernels>>>(x, y);
}
}  // namespace upload_on_another_stream

namespace download_on_the_null_stream {  // stream-race
KERNEL(int* y) {
  y[threadIdx.x] = 1;  // !
}
CASE(download_on_the_null_stream) {
  hipStream_t stream;
  hipStreamCreateWithFlags(&stream, kBug ? hipStreamNonBlocking : hipStreamDefault);
  int *y = zeros<int>(64), host[64];
  kernel<kBug><<<1, 64, 0, stream>>>(y);
  hipMemcpy(host, y, sizeof host, hipMemcpyDeviceToHost);  // !
}
}  // namespace download_on_the_null_stream

namespace event_recorded_too_early {  // stream-race
__global__ void produce(int* x) {
  x[threadIdx.x] = 1;  // !
}
__global__ void consume(const int* x, int* y) {
  y[threadIdx.x] = x[threadIdx.x];  // !
}
CASE(event_recorded_too_early) {
  const hipStream_t first = new_stream(), second = new_stream();
  int *x = zeros<int>(64), *y = zeros<int>(64);
  hipEvent_t produced;
  hipEventCreate(&produced);
  if (kBug) hipEventRecord(produced, first);
  produce<<<1, 64, 0, first>>>(x);
  if (!kBug) hipEventRecord(produced, first);
  hipStreamWaitEvent(second, produced);
  consume<<<1, 64, 0, second>>>(x, y);
}
}  // namespace event_recorded_too_early

namespace wait_for_the_wrong_stream {  // stream-race
KERNEL(int* total) {
  atomicAdd(total, 1);  // !
}
CASE(wait_for_the_wrong_stream) {
  const hipStream_t first = new_stream(), second = new_stream();
  int* total = zeros<int>(1);
  hipMemsetAsync(total, 1, sizeof(int), first);  // !
  hipStreamSynchronize(kBug ? second : first);
  kernel<kBug><<<1, 64, 0, second>>>(total);
}
}  // namespace wait_for_the_wrong_stream

namespace one_scratch_for_two_streams {  // stream-race
KERNEL(int* scratch, int chunk) {
  scratch[threadIdx.x] = chunk;  // !
}
CASE(one_scratch_for_two_streams) {
  int* scratch = zeros<int>(128);
  for (int chunk = 0; chunk < 2; ++chunk)
    kernel<kBug><<<1, 64, 0, new_stream()>>>(scratch + (kBug ? 0 : 64 * chunk), chunk + 1);
}
}  // namespace one_scratch_for_two_streams

namespace handle_on_the_null_stream {  // stream-race
KERNEL(float* x) {
  x[threadIdx.x] = 1;  // !
}
CASE(handle_on_the_null_stream) {
  rocblas_handle handle;
  rocblas_create_handle(&handle);
  const hipStream_t stream = new_stream();
  if (!kBug) rocblas_set_stream(handle, stream);
  float *x = zeros<float>(64), *y = zeros<float>(64);
  kernel<kBug><<<1, 64, 0, stream>>>(x);
  rocblas_scopy(handle, 64, x, 1, y, 1);  // !
}
}  // namespace handle_on_the_null_stream

namespace graph_on_another_stream {  // stream-race
__global__ void produce(int* x) {
  x[threadIdx.x] = 1;  // !
}
__global__ void consume(const int* x, int* y) {
  y[threadIdx.x] = x[threadIdx.x];  // !
}
CASE(graph_on_another_stream) {
  const hipStream_t first = new_stream(), second = kBug ? new_stream() : first;
  int *x = zeros<int>(64), *y = zeros<int>(64);
  hipGraph_t graph;
  hipStreamBeginCapture(first, hipStreamCaptureModeGlobal);
  produce<<<1, 64, 0, first>>>(x);
  hipStreamEndCapture(first, &graph);
  hipGraphExec_t executable;
  hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
  hipGraphLaunch(executable, first);
  consume<<<1, 64, 0, second>>>(x, y);
}
}  // namespace graph_on_another_stream

namespace interleaved_rows {  // nothing
KERNEL(float* a) { a[8 * threadIdx.x + 7] = 1; }
CASE(interleaved_rows) {
  rocblas_handle handle;
  rocblas_create_handle(&handle);
  rocblas_set_stream(handle, new_stream());
  float *a = zeros<float>(8 * 64), *x = zeros<float>(64);
  kernel<kBug><<<1, 64, 0, new_stream()>>>(a);
  rocblas_scopy(handle, 64, x, 1, a, 8);
}
}  // namespace interleaved_rows

namespace polled_stream {  // nothing
KERNEL(int* y) { ++y[threadIdx.x]; }
CASE(polled_stream) {
  int* y = zeros<int>(64);
  for (int round = 0; round < 3; ++round) {
    const hipStream_t stream = new_stream();
    kernel<kBug><<<1, 64, 0, stream>>>(y);
    while (hipStreamQuery(stream) != hipSuccess) {
    }
  }
}
}  // namespace polled_stream

namespace branches_of_a_graph {  // stream-race
__global__ void produce(int* x) {
  x[threadIdx.x] = 1;  // !
}
__global__ void consume(const int* x, int* y) {
  y[threadIdx.x] = x[threadIdx.x];  // !
}
CASE(branches_of_a_graph) {
  const hipStream_t trunk = new_stream(), branch = new_stream();
  int *x = zeros<int>(64), *y = zeros<int>(64), *z = zeros<int>(64);
  hipEvent_t fork, join;
  hipEventCreate(&fork);
  hipEventCreate(&join);
  hipStreamBeginCapture(trunk, hipStreamCaptureModeGlobal);
  if (kBug) hipEventRecord(fork, trunk);
  produce<<<1, 64, 0, trunk>>>(x);
  if (!kBug) hipEventRecord(fork, trunk);
  consume<<<1, 64, 0, trunk>>>(x, z);
  hipStreamWaitEvent(branch, fork);
  consume<<<1, 64, 0, branch>>>(x, y);
  hipEventRecord(join, branch);
  hipStreamWaitEvent(trunk, join);
  hipGraph_t graph;
  hipGraphExec_t executable;
  hipStreamEndCapture(trunk, &graph);
  hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
  for (int i = 0; i < 3; ++i) hipGraphLaunch(executable, trunk);
}
}  // namespace branches_of_a_graph

namespace norm_used_as_a_scalar_too_early {  // stream-race
CASE(norm_used_as_a_scalar_too_early) {
  float *x = zeros<float>(64), *y = zeros<float>(64), *norm = zeros<float>(1);
  rocblas_handle handle;
  rocblas_create_handle(&handle);
  rocblas_set_pointer_mode(handle, rocblas_pointer_mode_device);
  rocblas_set_stream(handle, new_stream());
  rocblas_snrm2(handle, 64, x, 1, norm);  // !
  if (kBug) rocblas_set_stream(handle, new_stream());
  rocblas_sscal(handle, 64, norm, y, 1);  // !
}
}  // namespace norm_used_as_a_scalar_too_early
