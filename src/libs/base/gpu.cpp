// The kernels that are loaded, and the events that tie a handle's streams together and order the uses of its scratch
// memory.
#include "libs/base/gpu.hpp"

#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <string_view>
#include <utility>

#include "libs/base/status.hpp"
#include "support/immortal.hpp"

namespace rukh::linalg {
namespace {

bool capturing(hipStream_t stream) {
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  return hipStreamIsCapturing(stream, &status) == hipSuccess && status != hipStreamCaptureStatusNone;
}

bool allows_hopper_kernels(const library::DeviceInfo& info) {
  const char* const kernels = std::getenv("RUKH_NVIDIA_KERNELS");
  const bool only_portable = kernels != nullptr && std::string_view(kernels) == "portable";
  // They are PTX 8.1, which came with CUDA 12.1, in driver 530.
  return info.compute_capability == 90 && info.cuda_version >= 12010 && !only_portable;
}

hipEvent_t made(hipEvent_t& event) {
  if (event == nullptr) check(hipEventCreateWithFlags(&event, hipEventDisableTiming));
  return event;
}

const void* key_of(const library::KernelCode& kernel) { return kernel.stub ? kernel.stub : kernel.ptx; }

class LoadedKernels {
 public:
  hipFunction_t find(int device, const library::KernelCode& kernel) {
    const std::shared_lock lock(mutex_);
    const auto found = functions_.find({key_of(kernel), device});
    return found == functions_.end() ? nullptr : found->second;
  }

  /// `device` is the current one.
  void load(int device, std::vector<library::KernelCode> kernels) {
    const std::scoped_lock turn(loading_);
    std::erase_if(kernels, [&](const library::KernelCode& kernel) { return find(device, kernel) != nullptr; });
    if (kernels.empty()) return;
    std::vector<hipFunction_t> functions(kernels.size());
    check(library::load_kernels(kernels, functions.data()));
    const std::scoped_lock lock(mutex_);
    for (std::size_t i = 0; i < kernels.size(); ++i) functions_[{key_of(kernels[i]), device}] = functions[i];
  }

 private:
  std::mutex loading_;
  std::shared_mutex mutex_;
  std::map<std::pair<const void*, int>, hipFunction_t> functions_;
};

}  // namespace

std::unique_ptr<Gpu> Gpu::open(int ordinal) {
  library::DeviceInfo info{};
  check(library::describe_device(ordinal, info));
  // The tests build a second library, in which the CPU device stands in for a GPU and runs its portable kernels.
  if (info.kind != library::DeviceKind::RUKH_GPU_KIND) return nullptr;
  return std::make_unique<Gpu>(ordinal, info);
}

Gpu::Gpu(int ordinal, const library::DeviceInfo& info)
    : ordinal_(ordinal), multiprocessors_(info.multiprocessors), is_hopper_(allows_hopper_kernels(info)) {
  check(hipMalloc(&scratch_, kScratchBytes + kStagingBytes));
}

Gpu::~Gpu() {
  for (hipEvent_t event : {handover_, main_reached_, side_reached_})
    if (event != nullptr) (void)hipEventDestroy(event);
  (void)hipFree(scratch_);
  if (side_stream_ != nullptr) (void)hipStreamDestroy(side_stream_);
}

void Gpu::set_stream(ihipStream_t* stream) {
  if (stream != stream_ && scratch_use_ == LastUse::this_stream) {
    // This fails if the old stream has been destroyed, which waited for its work.
    scratch_use_ = hipEventRecord(made(handover_), stream_) == hipSuccess ? LastUse::before_handover : LastUse::none;
    handover_captured_ = capturing(stream_);
  }
  stream_ = stream;
}

void Gpu::run(const std::function<void()>& algorithm) {
  missing_.clear();
  for (queued_ = 0;;) {
    asked_ = 0;
    algorithm();
    if (missing_.empty()) return;
    immortal<LoadedKernels>().load(ordinal_, std::exchange(missing_, {}));
  }
}

bool Gpu::is_due() {
  if (!missing_.empty() || asked_++ < queued_) return false;
  ++queued_;
  return true;
}

hipFunction_t Gpu::due(const library::KernelCode& kernel) {
  hipFunction_t function = immortal<LoadedKernels>().find(ordinal_, kernel);
  if (function == nullptr && std::ranges::count(missing_, key_of(kernel), key_of) == 0) missing_.push_back(kernel);
  return is_due() ? function : nullptr;
}

void Gpu::zero(void* memory, std::size_t bytes) {
  if (is_due()) check(hipMemsetAsync(memory, 0, bytes, stream_));
}

void* Gpu::scratch() {
  // Work in a graph and work outside it cannot wait for each other.
  if (scratch_use_ == LastUse::before_handover && capturing(stream_) == handover_captured_)
    check(hipStreamWaitEvent(stream_, handover_, 0));
  scratch_use_ = LastUse::this_stream;
  return scratch_;
}

ihipStream_t* Gpu::side_stream() {
  if (side_stream_ != nullptr) return side_stream_;
  int least = 0, greatest = 0;
  check(hipDeviceGetStreamPriorityRange(&least, &greatest));
  check(hipStreamCreateWithPriority(&side_stream_, hipStreamNonBlocking, greatest));
  return side_stream_;
}

void Gpu::aside(const std::function<void()>& work) {
  struct Restore {
    Gpu& gpu;
    ihipStream_t* stream;
    ~Restore() { gpu.stream_ = stream; }
  } const restore{*this, std::exchange(stream_, side_stream())};
  work();
}

void Gpu::meet() {
  if (!is_due()) return;
  hipStream_t side = side_stream();
  check(hipEventRecord(made(main_reached_), stream_));
  check(hipStreamWaitEvent(side, main_reached_, 0));
  check(hipEventRecord(made(side_reached_), side));
  check(hipStreamWaitEvent(stream_, side_reached_, 0));
}

}  // namespace rukh::linalg
