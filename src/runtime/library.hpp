// What the runtime offers to Rukh's own libraries beyond the HIP API. The core's library, rukh_core, exports it.
// It changes freely, since the libraries of one prefix are always built together.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

struct ihipStream_t;
struct ihipModuleSymbol_t;

#pragma GCC visibility push(default)
namespace rukh::library {

// Functions that return an int return a hipError_t. None of them touches the caller's last error.

enum class DeviceKind { cpu, nvidia };

struct DeviceInfo {
  DeviceKind kind;
  int compute_capability;              ///< NVIDIA: 10 * major + minor
  int multiprocessors;                 ///< the CPU device: its workers
  std::size_t shared_bytes_per_block;  ///< the most that a kernel of hand-built PTX may ask for
  int cuda_version;                    ///< NVIDIA: the latest that its driver knows, as 1000 * major + 10 * minor
};

int describe_device(int ordinal, DeviceInfo& info);

/// Restores the calling thread's last HIP error when it goes out of scope.
class KeepLastError {
 public:
  KeepLastError();
  KeepLastError(const KeepLastError&) = delete;
  KeepLastError& operator=(const KeepLastError&) = delete;
  ~KeepLastError();

 private:
  int saved_;
};

/// Shows a routine in the trace while it is in scope, and names the tasks that the thread submits after it.
class TracedCall {
 public:
  explicit TracedCall(const char* routine);
  TracedCall(const TracedCall&) = delete;
  TracedCall& operator=(const TracedCall&) = delete;
  ~TracedCall();

 private:
  bool traced_;
};

/// The CPU device: queues `task` on the stream, as a kernel would be. A graph may run it many times. One that is
/// `brief`, too short to be worth a trip to another core, may have run by the time that this returns.
int submit(ihipStream_t* stream, std::function<void()> task, bool brief = false);

/// The number of workers of the CPU device.
int worker_count();

/// Inside a task: calls `work(data, 0)`, and `work(data, slot)` on each idle worker that joins before that call
/// returns, with distinct slots below `most`. Returns when all those calls have. No worker is certain to join, so
/// `work` takes its jobs from a shared queue and waits only for jobs that another call has already taken. May nest.
void share(int most, void (*work)(void* data, int slot), void* data);

/// A kernel of a library's image, or the one kernel of a module of hand-built PTX.
struct KernelCode {
  const void* stub = nullptr;
  const char* ptx = nullptr;
  const char* entry = nullptr;
};

/// Loads them on the current device for good, and stores a handle for each. NVIDIA's driver compiles them side by side.
int load_kernels(std::span<const KernelCode> kernels, ihipModuleSymbol_t** functions);

struct PtxLaunch {
  unsigned blocks_x;
  unsigned blocks_y;
  unsigned threads;
  unsigned shared_bytes;
  unsigned cluster;       ///< blocks in a cluster, along x; 0 or 1 for none
  bool overlap;           ///< the kernel may start before the one ahead of it ends (programmatic stream serialization)
  bool cooperative;       ///< all its blocks run at once
  const void* arguments;  ///< the kernel's one parameter
  std::size_t argument_bytes;
};

/// The NVIDIA device: launches a kernel of hand-built PTX.
int launch_ptx(ihipModuleSymbol_t* function, ihipStream_t* stream, const PtxLaunch& launch);

/// What Hopper's tensor copy engine knows of an array. Its content is the driver's affair.
struct alignas(128) TensorMap {
  unsigned char bytes[128];
};

/// A batch of column-major matrices, to be copied in boxes of 128 bytes from each of `box_columns` columns.
struct Tensor {
  const void* start;
  long element_bytes;  ///< 1 or 2
  long sizes[3];       ///< rows, columns and matrices
  long strides[2];     ///< in bytes, from one column, and one matrix, to the next
  unsigned box_columns;
};

/// The NVIDIA device. Boxes arrive with the 128-byte swizzle, and with zeros where they overhang.
int map_tensor(TensorMap& map, const Tensor& tensor);

/// Memory that a library call touches: `count` runs of `bytes` bytes, `stride` bytes apart, from `start + offset`.
struct Operand {
  enum Use {
    read,
    written,
    updated,  ///< each element is computed from its old value
  };

  const void* start;
  bool indirect;  ///< `start` is where the pointer lies, in the device's memory
  std::ptrdiff_t offset;
  std::size_t bytes;
  std::size_t count;
  std::ptrdiff_t stride;
  Use use;
};

/// Whether an observer checks memory, and so there is any reason to call `announce`.
bool observed();

/// Tells the observer of the operands of the work that `routine` is about to queue.
int announce(ihipStream_t* stream, const char* routine, std::span<const Operand> operands);

}  // namespace rukh::library
#pragma GCC visibility pop
