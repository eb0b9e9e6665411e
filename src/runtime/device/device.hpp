// The back end of a device. It allocates, loads, runs and orders, and knows none of HIP's rules: those are in
// the core. Failures are thrown as rukh::Error. Every function may be called from any thread.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "abi/image.hpp"
#include "runtime/device/error.hpp"
#include "runtime/device/work.hpp"

namespace rukh::device {

/// A block's shared memory on most AMD GPUs. See shared_bytes_of.
inline constexpr std::uint32_t kSharedBytes = 64 << 10;
inline constexpr std::uint32_t kBlockThreads = 1024;

enum class Kind { cpu, nvidia };

struct Description {
  Kind kind;
  std::string name;
  std::array<char, 16> uuid;
  std::size_t memory_bytes;
  bool large_bar;  ///< the host can use all of Space::device
  bool concurrent_managed_access = true;
  int multiprocessors;
  int threads_per_multiprocessor;
  int blocks_per_multiprocessor;
  std::size_t shared_bytes_per_multiprocessor;
  std::size_t ptx_shared_bytes;  ///< a block's shared memory in a module from load_ptx
  dim3 most_blocks;              ///< the greatest grid
  dim3 most_threads;             ///< the greatest side of a block
  int clock_khz;                 ///< the rate of clock64()
  int memory_clock_khz;
  int memory_bus_bits;
  int l2_bytes;
  int compute_capability;  ///< NVIDIA: 10 * major + minor
  int pci_domain;
  int pci_bus;
  int pci_device;
  int cuda_version = 0;  ///< NVIDIA: the latest that its driver knows, as 1000 * major + 10 * minor
};

/// A kernel that is ready to launch on one device.
class Function {
 public:
  struct Attributes {
    std::uint32_t max_threads;
    std::uint32_t static_shared_bytes;
    std::uint32_t max_dynamic_shared_bytes;
    std::uint32_t private_bytes;
    std::uint32_t registers;
  };

  explicit Function(const Attributes& attributes) : attributes_(attributes) {}
  virtual ~Function() = default;

  [[nodiscard]] const Attributes& attributes() const { return attributes_; }

  /// How many such blocks a multiprocessor holds at once.
  [[nodiscard]] virtual int occupancy(std::uint32_t threads, std::uint32_t shared_bytes) const = 0;

  /// Larger blocks than this get slower code.
  [[nodiscard]] virtual std::uint32_t most_threads_at_full_speed() const { return attributes_.max_threads; }

  const char* name = "";  ///< mangled

 private:
  Attributes attributes_;
};

/// The best of a kernel's forms among those for the processors from `least` to `most`.
inline const image::Machine& best_machine(const image::Kernel& kernel, std::uint32_t least, std::uint32_t most) {
  for (const image::Machine& machine : std::span(kernel.machines, kernel.machine_count)) {
    if (machine.processor >= least && machine.processor <= most) return machine;
  }
  report("kernel %s needs a later release of Rukh. Use the one that built it, or rebuild it.", kernel.name);
  fail(hipErrorNoBinaryForGpu);
}

/// Code that is loaded on one device. It outlives its functions, and they outlive their launches.
class Module {
 public:
  virtual ~Module() = default;
  virtual std::unique_ptr<Function> function(const image::Kernel& kernel) = 0;
  virtual void* address(const image::Variable& variable) = 0;

  /// Stores a pointer in a variable, at once and in no queue.
  virtual void set_pointer(const image::Variable& variable, void* value) = 0;

  /// An entry of a module from load_ptx.
  virtual std::unique_ptr<Function> entry(const char* name) = 0;
};

/// A point in a queue. It may outlive the queue.
class Marker {
 public:
  virtual ~Marker() = default;
  virtual bool reached() = 0;
  virtual void wait() = 0;

  /// Waits without keeping a core busy.
  virtual void sleep() { wait(); }

  /// Both markers are timed and reached.
  virtual float milliseconds_since(Marker& start) = 0;
};

using Markers = std::vector<std::shared_ptr<Marker>>;

/// Pieces of work and the order among them, which a queue takes in one go. Its replays may outlast it.
class Bundle {
 public:
  struct Node {
    const Work* work = nullptr;             ///< null for a mere junction
    std::vector<std::size_t> dependencies;  ///< earlier nodes
  };

  virtual ~Bundle() = default;
};

/// Runs work in order, and independently of every other queue.
class Queue {
 public:
  virtual ~Queue() = default;
  virtual void submit(Work&& work) = 0;
  virtual void replay(const Bundle&) { fail(hipErrorNotSupported); }

  /// The point after all that has been submitted.
  virtual std::shared_ptr<Marker> mark(bool timed) = 0;

  /// Later work waits for the marker, which may belong to another device of the same kind.
  virtual void follow(Marker& marker) = 0;

  virtual bool idle() = 0;
  virtual void synchronize() = 0;
};

class Mapper;

enum class Space {
  device,
  pinned,   ///< host memory that kernels can reach
  managed,  ///< lives wherever it is used
};

/// Takes the memory from behind an allocation of Space::device, whose addresses stay. Its contents are lost.
class Pager {
 public:
  virtual ~Pager() = default;
  virtual void vacate(void* memory, std::size_t bytes) = 0;
  virtual void occupy(std::size_t bytes) = 0;  ///< undoes that, or throws hipErrorOutOfMemory
  virtual void release_vacant(void* memory, std::size_t bytes) = 0;
};

class Device {
 public:
  virtual ~Device() = default;
  [[nodiscard]] virtual const Description& description() const = 0;

  /// At least one byte, aligned to 256. Host and kernels use the same address.
  virtual void* allocate(Space space, std::size_t bytes) = 0;
  virtual void release(Space space, void* memory, std::size_t bytes) = 0;
  virtual std::size_t free_bytes() = 0;

  virtual Mapper& mapper() = 0;
  virtual Pager* pager() { return nullptr; }

  /// Lets kernels reach the program's own memory.
  virtual void pin(void* memory, std::size_t bytes) = 0;
  virtual void unpin(void* memory) = 0;

  /// A hint: moves managed memory to this device or to the host, in the order of `queue`.
  virtual void prefetch(const void* memory, std::size_t bytes, bool to_host, Queue& queue) = 0;

  /// Lets this device's kernels reach the peer's memory.
  [[nodiscard]] virtual bool can_reach(const Device& peer) const = 0;
  virtual void reach(Device& peer, bool enable) = 0;

  /// An image that this device cannot run is refused with a message.
  virtual std::unique_ptr<Module> load(const image::Image& image) = 0;
  virtual std::unique_ptr<Module> load_ptx(const char* ptx) = 0;

  /// A hint, before the device is first used: these images, which stay for good, are likely to be loaded.
  virtual void expect(std::span<const image::Image* const> /*images*/) {}

  /// Whether bundles save time here, and whether one can hold this work.
  [[nodiscard]] virtual bool has_bundles() const { return false; }
  [[nodiscard]] virtual bool can_bundle(const Work&) const { return false; }

  /// Null if it cannot be made now.
  virtual std::unique_ptr<Bundle> bundle(std::span<const Bundle::Node> /*nodes*/) { return nullptr; }

  /// `priority` is -1 (first), 0 or 1. The queue must be idle when it is destroyed.
  virtual std::unique_ptr<Queue> make_queue(int priority) = 0;

  /// Waits for every queue.
  virtual void synchronize() = 0;

  /// Points that come after all the work in every queue. A device that has none to give waits for that work instead.
  virtual Markers mark_all() {
    synchronize();
    return {};
  }

  /// Whether a thread that waits for the device, a queue or a marker must leave its core to others.
  virtual void sleep_in_waits(bool /*sleeps*/) {}

  /// Why the device cannot be used now, or nothing. One that `is_alone` is started in the asking.
  virtual std::string refusal(bool /*is_alone*/) { return ""; }

  /// The size of the heap behind malloc in kernels.
  virtual void set_heap_bytes(std::size_t bytes) = 0;

  /// Hand-built PTX, or one kernel in the PTX of a library's image.
  struct Source {
    const char* ptx;
    const image::Kernel* kernel = nullptr;
  };
  /// Compiles all of these side by side, so that loading them is quick.
  virtual void compile(std::span<const Source> /*sources*/) {}
};

using Devices = std::vector<std::unique_ptr<Device>>;

Devices open_cpu_devices();

/// If there are none, `reason` says why.
Devices open_nvidia_devices(std::string& reason);

}  // namespace rukh::device
