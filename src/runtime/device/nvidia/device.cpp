// An NVIDIA GPU behind the Device interface.
#include "runtime/device/device.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <future>
#include <map>
#include <string_view>
#include <utility>

#include "runtime/device/error.hpp"
#include "runtime/device/nvidia/driver_graph.hpp"
#include "runtime/device/nvidia/host_pages.hpp"
#include "runtime/device/nvidia/library_module.hpp"
#include "runtime/device/nvidia/mapper.hpp"
#include "runtime/device/nvidia/memory.hpp"
#include "runtime/device/nvidia/module.hpp"
#include "runtime/device/nvidia/precompiled.hpp"
#include "runtime/device/nvidia/queue.hpp"
#include "runtime/device/shared_bytes.hpp"

namespace rukh::device::nvidia {
namespace {

/// The target of all PTX that hipcc writes.
constexpr int kLeastCapability = 75;

/// Once so much PTX has been loaded ahead of need, the rest waits for its first use.
constexpr std::size_t kMostEarlyPtxBytes = std::size_t{4} << 20;

bool large_bar_setting() {
  const char* setting = std::getenv("RUKH_LARGE_BAR");
  const std::string_view choice = setting ? setting : "";
  if (choice.empty() || choice == "0" || choice == "1") return choice == "1";
  report("RUKH_LARGE_BAR is \"%s\". Set it to 0 or 1, or unset it.", setting);
  fail(hipErrorNotInitialized);
}

int attribute_of(CUdevice device, Attribute attribute) {
  int value = 0;
  check(cuDeviceGetAttribute(&value, attribute, device));
  return value;
}

Description describe_gpu(CUdevice device) {
  const auto get = [&](Attribute attribute) { return attribute_of(device, attribute); };
  std::array<char, 256> name{};
  std::array<char, 16> uuid{};
  std::size_t memory = 0;
  check(cuDeviceGetName(name.data(), name.size() - 1, device));
  check(cuDeviceGetUuid(&uuid, device));
  check(cuDeviceTotalMem(&memory, device));
  int version = 0;
  check(cuDriverGetVersion(&version));
  return {
      .kind = Kind::nvidia,
      .name = name.data(),
      .uuid = uuid,
      .memory_bytes = memory,
      .large_bar = large_bar_setting(),
      .concurrent_managed_access = get(Attribute::concurrent_managed_access) != 0,
      .multiprocessors = get(Attribute::multiprocessors),
      .threads_per_multiprocessor = get(Attribute::threads_per_multiprocessor),
      .blocks_per_multiprocessor = get(Attribute::blocks_per_multiprocessor),
      .shared_bytes_per_multiprocessor = static_cast<std::size_t>(get(Attribute::shared_bytes_per_multiprocessor)),
      .ptx_shared_bytes = static_cast<std::size_t>(get(Attribute::shared_bytes_per_block_opt_in)),
      .most_blocks = dim3(get(Attribute::max_grid_x), get(Attribute::max_grid_y), get(Attribute::max_grid_z)),
      .most_threads = dim3(kBlockThreads, kBlockThreads, get(Attribute::max_block_z)),
      .clock_khz = get(Attribute::clock_rate),
      .memory_clock_khz = get(Attribute::memory_clock_rate),
      .memory_bus_bits = get(Attribute::memory_bus_width),
      .l2_bytes = get(Attribute::l2_bytes),
      .compute_capability = 10 * get(Attribute::capability_major) + get(Attribute::capability_minor),
      .pci_domain = get(Attribute::pci_domain),
      .pci_bus = get(Attribute::pci_bus),
      .pci_device = get(Attribute::pci_device),
      .cuda_version = version,
  };
}

template <class Load>
std::unique_ptr<Module> explaining_refusal(Load load) try {
  return load();
} catch (const RefusedPtx& refused) {
  report("NVIDIA's driver refused a program's PTX: %s. Update the driver, or run with RUKH_DEVICE=cpu. Its log:\n%s",
         describe(refused.result), refused.log.c_str());
  throw;
}

class GpuDevice final : public Device {
 public:
  explicit GpuDevice(CUdevice device) : description_(describe_gpu(device)), gpu_(device) {}

  [[nodiscard]] const Description& description() const override { return description_; }

  void* allocate(Space space, std::size_t bytes) override {
    load_expected();
    return memory_.allocate(space, bytes);
  }

  void release(Space space, void* memory, std::size_t bytes) override { memory_.release(space, memory, bytes); }
  std::size_t free_bytes() override { return memory_.free_bytes(); }
  Mapper& mapper() override { return *mapper_; }

  void pin(void* memory, std::size_t bytes) override {
    gpu_.enter();
    check(cuMemHostRegister(memory, bytes, kHostPortableAndMapped));
    or_undo([&] { add_host_pages(memory, bytes); }, [&] { cuMemHostUnregister(memory); });
  }

  void unpin(void* memory) override {
    remove_host_pages(memory);
    gpu_.enter();
    check_unless_exiting(cuMemHostUnregister(memory));
  }

  void prefetch(const void* memory, std::size_t bytes, bool to_host, Queue& queue) override {
    gpu_.enter();
    // Only a hint, which some systems cannot follow.
    CUstream stream = static_cast<StreamQueue&>(queue).stream();
    cuMemPrefetchAsync(memory, bytes, to_host ? kHost : gpu_.device(), stream);
    gpu_.primary().note_work(stream);
  }

  [[nodiscard]] bool can_reach(const Device& peer) const override {
    int can = 0;
    check(cuDeviceCanAccessPeer(&can, gpu_.device(), static_cast<const GpuDevice&>(peer).gpu_.device()));
    return can != 0;
  }

  void reach(Device& peer, bool enable) override {
    CUcontext other = static_cast<GpuDevice&>(peer).gpu_.primary().handle();
    gpu_.enter();
    check(enable ? cuCtxEnablePeerAccess(other, 0) : cuCtxDisablePeerAccess(other));
  }

  void expect(std::span<const image::Image* const> images) override { expected_.assign(images.begin(), images.end()); }

  std::unique_ptr<Module> load(const image::Image& image) override {
    load_expected();
    if (image.ptx && image.flags & image::kLibrary) return load_library(image);
    const auto early = early_.find(image.ptx);
    const bool is_loaded = early != early_.end() && early->second.valid();
    if (image.ptx) return explaining_refusal([&] { return is_loaded ? early->second.get() : load_image(image); });
    report(
        "this program has no code for NVIDIA GPUs. Rebuild it with --rukh-devices=cpu,nvidia, or run it with "
        "RUKH_DEVICE=cpu.");
    fail(hipErrorNoBinaryForGpu);
  }

  std::unique_ptr<Module> load_ptx(const char* ptx) override {
    load_expected();
    return explaining_refusal(
        [&] { return load_module(gpu_, description_, ptx, nullptr, description_.ptx_shared_bytes); });
  }

  void compile(std::span<const Source> sources) override {
    load_expected();
    std::vector<std::string> modules;
    for (const auto& [ptx, kernel] : sources) modules.push_back(kernel ? ptx_for_kernel(ptx, *kernel) : ptx);
    const Gpu::IdleContext idle = gpu_.find_idle_context(false);
    precompile(modules, idle.context, idle.idle_lock);
  }

  [[nodiscard]] bool has_bundles() const override { return true; }
  [[nodiscard]] bool can_bundle(const Work& work) const override { return DriverGraph::can_hold(work); }

  std::unique_ptr<Bundle> bundle(std::span<const Bundle::Node> nodes) override try {
    return std::make_unique<DriverGraph>(gpu_.primary(), nodes);
  } catch (const Error&) {
    return nullptr;
  }

  std::unique_ptr<Queue> make_queue(int priority) override {
    load_expected();
    gpu_.primary().keep_room_for_streams();
    return std::make_unique<StreamQueue>(gpu_, priority);
  }

  void synchronize() override { wait_for_all_queues(gpu_); }

  Markers mark_all() override { return mark_all_queues(gpu_); }

  void set_heap_bytes(std::size_t bytes) override {
    // Only PTX from images of version 1 uses the driver's heap, which cannot change once it is in use.
    gpu_.enter();
    cuCtxSetLimit(Limit::heap, bytes);
  }

  void sleep_in_waits(bool sleeps) override { gpu_.sleep_in_waits(sleeps); }

  // A context on each of many GPUs would be wasted, and a GPU that all may share refuses one only when it is full.
  std::string refusal(bool is_alone) override {
    if (!is_alone && attribute_of(gpu_.device(), Attribute::compute_mode) == kSharedMode) return "";
    const Result result = gpu_.probe(is_alone);
    if (is_alone && result == kSuccess) load_expected();
    return result == kSuccess ? "" : description_.name + " cannot be used (" + describe(result) + ")";
  }

 private:
  std::unique_ptr<Module> load_image(const image::Image& image) {
    const std::size_t shared_bytes = std::min<std::size_t>(shared_bytes_of(image), description_.ptx_shared_bytes);
    return load_module(gpu_, description_, image.ptx, &image, shared_bytes);
  }

  std::unique_ptr<Module> load_library(const image::Image& image) {
    const std::size_t shared_bytes = std::min<std::size_t>(kSharedBytes, description_.ptx_shared_bytes);
    return load_by_kernels(image.ptx, [=, this, &image](const char* ptx) {
      return explaining_refusal([&] { return load_module(gpu_, description_, ptx, &image, shared_bytes); });
    });
  }

  /// Takes the driver's compile out of the first launch. It comes before the first queue, so there is no work to wait
  /// for. A failure is kept for the image's first use.
  void load_expected() {
    std::call_once(loading_expected_, [&] {
      gpu_.enter();
      gpu_.scratch().borrow(Space::pinned, kMostStagedBytes);  // or the first small copy would take milliseconds
      std::size_t bytes = 0;
      for (const image::Image* image : expected_) {
        if (!image->ptx || image->kernel_count == 0 || bytes >= kMostEarlyPtxBytes) continue;
        bytes += std::strlen(image->ptx);
        (early_[image->ptx] = std::async(std::launch::deferred, [this, image] { return load_image(*image); })).wait();
      }
    });
  }

  Description description_;
  Gpu gpu_;
  Memory memory_{gpu_, description_};
  std::unique_ptr<Mapper> mapper_ = make_mapper(gpu_, memory_);
  std::vector<const image::Image*> expected_;
  std::once_flag loading_expected_;
  std::map<const char*, std::future<std::unique_ptr<Module>>> early_;  ///< by their PTX
};

}  // namespace
}  // namespace rukh::device::nvidia

rukh::device::Devices rukh::device::open_nvidia_devices(std::string& reason) {
  using namespace nvidia;
  Devices devices;
  reason = open_driver();
  if (!reason.empty()) return devices;
  int count = 0;
  check(cuDeviceGetCount(&count));
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    CUdevice device = 0;
    check(cuDeviceGet(&device, ordinal));
    auto gpu = std::make_unique<GpuDevice>(device);
    if (gpu->description().compute_capability >= kLeastCapability) devices.push_back(std::move(gpu));
  }
  if (devices.empty()) reason = "there is no NVIDIA GPU of compute capability 7.5 or later";
  return devices;
}
