// The CPU device behind the Device interface. Several of them share the pool and the address space, and each has its
// own queues and its own memory budget.
#include "runtime/device/device.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>

#include "runtime/device/cpu/grid.hpp"
#include "runtime/device/cpu/machine.hpp"
#include "runtime/device/cpu/mapper.hpp"
#include "runtime/device/cpu/memory.hpp"
#include "runtime/device/cpu/timeline.hpp"
#include "runtime/device/cpu/variables.hpp"
#include "runtime/device/error.hpp"
#include "runtime/device/pages.hpp"
#include "runtime/device/shared_bytes.hpp"

namespace rukh::device::cpu {
namespace {

struct CpuMarker final : Marker {
  bool reached() override { return point.reached(); }
  void wait() override { point.timeline->wait(point.ticket); }
  float milliseconds_since(Marker& start) override {
    return std::chrono::duration<float, std::milli>(time - static_cast<CpuMarker&>(start).time).count();
  }

  Timeline::Point point{};
  Clock::time_point time;
};

class CpuQueue final : public Queue {
 public:
  explicit CpuQueue(Timelines& set) : set_(set), timeline_(set.take()) {}
  ~CpuQueue() override { set_.give_back(timeline_); }

  void submit(Work&& work) override { timeline_.append(std::move(work)); }

  std::shared_ptr<Marker> mark(bool timed) override {
    auto marker = std::make_shared<CpuMarker>();
    marker->point = timeline_.end();
    if (timed && marker->reached()) {
      marker->time = Clock::now();
    } else if (timed) {
      marker->point = timeline_.append(Timeline::Stamp{{marker, &marker->time}});
    }
    return marker;
  }

  void follow(Marker& marker) override {
    const Timeline::Point point = static_cast<CpuMarker&>(marker).point;
    if (point.timeline != &timeline_ && !point.reached()) timeline_.append(point);
  }

  bool idle() override { return timeline_.end().reached(); }
  void synchronize() override { timeline_.wait(timeline_.end().ticket); }

 private:
  Timelines& set_;
  Timeline& timeline_;
};

class CpuModule final : public Module {
 public:
  CpuModule(const image::Image& image, image::Isa isa, bool in_place, Budget& budget)
      : isa_(isa), variables_(image.storage, in_place), shared_bytes_(shared_bytes_of(image)), budget_(budget) {}

  std::unique_ptr<Function> function(const image::Kernel& kernel) override {
    return std::make_unique<Kernel>(kernel, isa_, variables_.offset(), shared_bytes_, budget_);
  }
  void* address(const image::Variable& variable) override { return variables_.address(variable); }
  void set_pointer(const image::Variable& variable, void* value) override {
    std::memcpy(address(variable), &value, sizeof value);
  }
  std::unique_ptr<Function> entry(const char*) override { fail(hipErrorNotFound); }

 private:
  image::Isa isa_;
  Variables variables_;
  std::uint32_t shared_bytes_;
  Budget& budget_;
};

Description describe(int ordinal) {
  Description description{
      .kind = Kind::cpu,
      .name = machine().processor,
      .uuid = {},
      .memory_bytes = machine().device_bytes,
      .large_bar = true,
      .multiprocessors = machine().workers,
      .threads_per_multiprocessor = kResidentThreads,
      .blocks_per_multiprocessor = kResidentBlocks,
      .shared_bytes_per_multiprocessor = kSharedBytes,
      .ptx_shared_bytes = 0,
      .most_blocks = {INT32_MAX, 65536, 65536},
      .most_threads = {kBlockThreads, kBlockThreads, kBlockThreads},
      .clock_khz = 1'000'000,         // a kernel's clocks count nanoseconds
      .memory_clock_khz = 1'600'000,  // nominal: two channels of DDR4-3200
      .memory_bus_bits = 128,
      .l2_bytes = static_cast<int>(std::max(0L, sysconf(_SC_LEVEL2_CACHE_SIZE))),
      .compute_capability = 0,
      .pci_domain = 0,
      .pci_bus = ordinal,
      .pci_device = 0,
  };
  const std::string uuid = "rukh-cpu-" + std::to_string(1'000'000 + ordinal);
  uuid.copy(description.uuid.data(), description.uuid.size());
  return description;
}

class CpuDevice final : public Device, Pager {
 public:
  explicit CpuDevice(int ordinal)
      : is_first_(ordinal == 0), description_(describe(ordinal)), budget_(description_.memory_bytes) {}

  [[nodiscard]] const Description& description() const override { return description_; }

  void* allocate(Space space, std::size_t bytes) override {
    void* memory = allocate_pages(budget_of(space), bytes);
    or_undo([&] { allocations().add(memory, bytes); }, [&] { release_pages(budget_of(space), memory, bytes); });
    return memory;
  }

  void release(Space space, void* memory, std::size_t bytes) override {
    release_vacant(memory, bytes);
    budget_of(space).give(bytes);
  }

  void vacate(void* memory, std::size_t bytes) override {
    madvise(memory, bytes, MADV_DONTNEED);
    budget_.give(bytes);
  }

  void occupy(std::size_t bytes) override { budget_.take(bytes); }

  void release_vacant(void* memory, std::size_t bytes) override {
    allocations().remove(memory);
    mapper_.unshare(memory, bytes);
    release_pages(memory, bytes);
  }

  std::size_t free_bytes() override { return budget_.left(); }
  Mapper& mapper() override { return mapper_; }
  Pager* pager() override { return this; }

  // Kernels reach all of the process's memory, wherever it is.
  void pin(void*, std::size_t) override {}
  void unpin(void*) override {}
  void prefetch(const void*, std::size_t, bool, Queue&) override {}
  [[nodiscard]] bool can_reach(const Device&) const override { return true; }
  void reach(Device&, bool) override {}
  void set_heap_bytes(std::size_t) override {}

  std::unique_ptr<Module> load(const image::Image& image) override {
    const unsigned usable = image.isas & ((2U << machine().isa) - 1);
    if (usable != 0) {
      return std::make_unique<CpuModule>(image, static_cast<image::Isa>(std::bit_width(usable) - 1), is_first_,
                                         budget_);
    }
    if (image.isas == 0) {
      report(
          "this program has no code for the CPU device. Rebuild it with --rukh-devices=cpu,nvidia, or run it on an "
          "NVIDIA GPU.");
    } else {
      const int level = 2 + static_cast<int>(machine().isa);
      report(
          "this program's kernels need x86-64-v%d, and this processor is x86-64-v%d. Rebuild it with --rukh-isa=v%d.",
          2 + std::countr_zero(image.isas), level, level);
    }
    fail(hipErrorNoBinaryForGpu);
  }

  std::unique_ptr<Module> load_ptx(const char*) override { fail(hipErrorNoBinaryForGpu); }

  std::unique_ptr<Queue> make_queue(int) override { return std::make_unique<CpuQueue>(timelines_); }

  void synchronize() override {
    for (const Timeline::Point point : timelines_.pending()) point.timeline->wait(point.ticket);
  }

  Markers mark_all() override {
    Markers markers;
    for (const Timeline::Point point : timelines_.pending()) {
      auto marker = std::make_shared<CpuMarker>();
      marker->point = point;
      markers.push_back(std::move(marker));
    }
    return markers;
  }

 private:
  /// Pinned and managed memory is the host's, and is bounded by its RAM.
  Budget& budget_of(Space space) {
    static Budget host(machine().ram_bytes);
    return space == Space::device ? budget_ : host;
  }

  bool is_first_;
  Description description_;
  Budget budget_;
  FileMapper mapper_{budget_};
  Timelines timelines_;
};

}  // namespace
}  // namespace rukh::device::cpu

rukh::device::Devices rukh::device::open_cpu_devices() {
  Devices devices;
  for (int ordinal = 0; ordinal < cpu::machine().devices; ++ordinal) {
    devices.push_back(std::make_unique<cpu::CpuDevice>(ordinal));
  }
  return devices;
}
