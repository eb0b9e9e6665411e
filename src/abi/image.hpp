// The kernel image: all that compiled code and the runtime know of each other.
//
// hipcc leaves one Image in each object that has device code, and the host code passes its address as the payload of
// __hipRegisterFatBinary. Users store those objects, so these layouts are permanent. A record that holds its own size
// may grow at its end, by members for which zero means what their absence did. In an array, each such record starts
// where the size of the one before it says. Any other change needs a new kFormatVersion, and the old one must still
// load.
#pragma once

#include <cstddef>
#include <cstdint>

#include "abi/fault.hpp"

namespace rukh::image {

struct Checks;
struct Spacing;

inline constexpr std::uint64_t kMagic = 0x474d495f484b5552;  // "RUKH_IMG"
inline constexpr std::uint32_t kFormatVersion = 2;

/// The x86-64 levels that CPU code is built for.
enum Isa : std::uint32_t { kIsaV2, kIsaV3, kIsaV4, kIsaCount };
/// An NVIDIA GPU, as a Machine's processor.
inline constexpr std::uint32_t kPtx = 16;

/// Some of a launch's blocks. Block (x, y, z) has the index x + grid[0] * (y + grid[1] * z).
struct Blocks {
  std::uint32_t grid[3];   ///< in blocks
  std::uint32_t block[3];  ///< in threads, at most 1024 in all
  std::uint32_t dynamic_shared_bytes;
  std::uint32_t stack_limit;  ///< hipLimitStackSize, as the program set it; the image applies its own floor
  std::uint64_t begin;
  std::uint64_t end;
};

/// Where a fault happened.
struct Position {
  std::uint32_t block[3];
  std::uint32_t thread[3];
};

/// The services of the thread that runs blocks. Each is given the Context that it was read from.
struct Context {
  std::uint64_t size;  ///< sizeof(Context) in the runtime

  /// The thread's working memory: shared memory, saved state and fiber stacks. It is page-aligned, has at least
  /// `bytes` bytes of any content, and stays valid until `run` returns. Requests reach a few hundred MiB of which
  /// little is touched. Called at most once in each `run`, so the usual case must be cheap. Does not return on failure.
  void* (*scratch)(Context*, std::uint64_t bytes);

  /// The block has been waiting for a while, perhaps for one that has not started or for another stream.
  void (*yield)(Context*);

  /// Device printf. Each argument is one word: an integer, a pointer, or the bits of a double.
  int (*print)(Context*, const char* format, const std::uint64_t* arguments, std::uint32_t count);

  /// Device malloc and free.
  void* (*allocate)(Context*, std::uint64_t bytes);
  void (*release)(Context*, void* memory);

  /// Reports the fault with the kernel's name and ends the process. `detail` may be null.
  void (*fail)(Context*, Fault, const Position*, const char* detail);

  /// Nanoseconds on a steady clock.
  std::uint64_t (*clock)(Context*);

  /// Waits for all blocks of a cooperative launch. Called once per block.
  void (*grid_barrier)(Context*);

  /// The __hip_multi_grid of a cooperative launch on several devices, or null.
  void* multi_grid;

  /// For a kernel with kChecked; see checks.hpp.
  Checks* checks;

  /// `run` keeps these current, for the report of a fault: the block's index, and the threads in it that run together.
  volatile std::uint64_t running_block;
  volatile std::uint32_t running_thread;
  volatile std::uint32_t running_width;

  /// How far this device's variables are from Storage::start.
  std::int64_t variable_offset;

  std::uint64_t cooperative;  ///< 1 if the launch is

  /// How `running_thread` counts. The block's x has changed places with this axis.
  volatile std::uint32_t running_axis;
  /// If not zero, a row has this many threads, which may be those of several blocks from `running_block` on. It is then
  /// padded to a multiple of `running_width`.
  volatile std::uint32_t running_row;

  /// If the end is not zero, the run is of one block of a kSliceable kernel, and only of about these of its threads.
  /// The kernel rounds the bounds as it needs, so that slices which cover the block run each thread once.
  std::uint32_t slice_begin;
  std::uint32_t slice_end;

  std::uint64_t apart;  ///< 1 if the launch is, by Kernel::spacing. It is the same for all of the launch's runs.
  /// The blocks of a row follow each other along this axis of the grid.
  volatile std::uint64_t running_grid_axis;
};

/// Completes `position`, which holds the running block, for the thread that has `number` in the count of
/// `running_thread`. The sides are the block's, after x has changed places. Padding stands for the row's last thread.
inline void locate_thread(const Context& context, std::uint32_t number, std::uint32_t side_x, std::uint32_t side_y,
                          Position& position) {
  const std::uint32_t length = context.running_row != 0 ? context.running_row : side_x;
  const std::uint32_t pitch = length + (context.running_row != 0 ? -length % context.running_width : 0);
  const std::uint32_t x = number % pitch < length ? number % pitch : length - 1;
  position.block[context.running_grid_axis] += x / side_x;
  position.thread[1] = number / pitch % side_y;
  position.thread[2] = number / pitch / side_y;
  position.thread[0] = position.thread[context.running_axis];
  position.thread[context.running_axis] = x % side_x;
}

/// The calling stack of `run` has at least this much room, whichever thread calls it.
inline constexpr std::size_t kRunStackBytes = std::size_t{64} << 20;

/// Runs the blocks. Unless the kernel has kMayWait, it may trade a few at each end with the runs before and after it,
/// so every block of the launch must be given to one. `arguments` is laid out by Kernel::arguments and aligned to
/// Kernel::argument_alignment. MXCSR must hold its default value.
using Run = void (*)(const void* arguments, const Blocks*, Context*);

struct Argument {
  std::uint32_t offset;
  std::uint32_t size;
};

enum KernelFlags : std::uint32_t {
  /// A block may wait for another one or for the host (it calls Context::yield or Context::grid_barrier). Hand such a
  /// kernel its blocks one at a time, and in index order once one has waited.
  kMayWait = 1U << 0,
  /// It recurses or has a dynamic alloca, so hipLimitStackSize matters.
  kDynamicStack = 1U << 1,
  /// It was built with --rukh-check.
  kChecked = 1U << 2,
  /// Nothing ties the waves of a block together, and its CPU code heeds Context::slice_end.
  kSliceable = 1U << 3,
  /// Its CPU code must be given blocks whose rows are laid end to end, so that y is 1. With the second flag z is 1 too.
  kFlatRows = 1U << 4,
  kFlatPlanes = 1U << 5,
  /// It reaches no variable that can change, so on NVIDIA it may run from any copy of its PTX.
  kPtxStateless = 1U << 8,
  /// Its PTX takes one pointer, to its arguments in device memory.
  kPtxArgumentsInMemory = 1U << 9,
  /// It asks whether its launch is cooperative. On NVIDIA, the size of its dynamic shared memory must be odd if so, and
  /// else even.
  kAsksIfCooperative = 1U << 10,
  /// Its PTX runs each wave of 64 as one warp. It must be launched with one row of 32 threads for each wave of the
  /// block, and takes a FoldedBlock after its own parameters.
  kPtxFolded = 1U << 11,
  /// It is folded, and has a faster entry for blocks whose first side is a multiple of 64.
  kPtxInRows = 1U << 12,
};

/// What that entry's name has after the other's.
inline constexpr const char* kPtxRowsSuffix = "$rows";

/// The block that the program has asked for.
struct FoldedBlock {
  static constexpr unsigned kInverseBits = 20;

  /// For any i below 1024, i / side is i * inverse_of(side) >> kInverseBits.
  static constexpr std::uint32_t inverse_of(std::uint32_t side) { return (1U << kInverseBits) / side + 1; }

  std::uint32_t sides[3];
  std::uint32_t last;         ///< the index of its last thread
  std::uint32_t inverses[2];  ///< of the first two sides
};

/// A 64-bit variable that PTX may have: how much of a thread's stack a kernel sets aside for its callees' dynamic
/// allocas. The runtime may raise it.
inline constexpr const char* kPtxSideStackBytes = "$rukh_side_stack_bytes";
inline constexpr std::uint64_t kUsualPtxSideStack = 2048;

/// A bit of Machine::needs: the code writes Context::running_axis and Context::running_row.
inline constexpr std::uint32_t kNeedsThreadLayout = 1;
/// It reads Context::slice_begin and Context::slice_end.
inline constexpr std::uint32_t kNeedsSlices = 2;
/// It reads Context::apart and writes Context::running_grid_axis, and its kernel may have kFlatRows.
inline constexpr std::uint32_t kNeedsApart = 4;
/// Its kernel has kPtxFolded.
inline constexpr std::uint32_t kNeedsFolding = 8;
/// The bits that this release knows.
inline constexpr std::uint32_t kKnownNeeds = kNeedsThreadLayout | kNeedsSlices | kNeedsApart | kNeedsFolding;

/// One compiled form of a kernel.
struct Machine {
  std::uint32_t size;
  std::uint32_t processor;  ///< an Isa, or kPtx
  /// A bit for each later addition that this form cannot run without: a service, a hook, or a way to launch it. A
  /// runtime passes over a form that has a bit which it does not know.
  std::uint32_t needs;
  /// Add this to the dynamic shared memory of a launch. It is not zero where the static variables exceed what PTX may
  /// declare, and were laid out at the start of the dynamic ones.
  std::uint32_t moved_shared_bytes;
  Run run;               ///< on a CPU
  const char* ptx_name;  ///< its entry in Image::ptx, which takes those arguments that have a size, one by one
};

struct Kernel {
  std::uint32_t size;
  std::uint32_t flags;        ///< KernelFlags
  const char* name;           ///< as given to __hipRegisterFunction
  const Argument* arguments;  ///< as on an AMD GPU
  const Machine* machines;    ///< the best first
  std::uint32_t argument_count;
  std::uint32_t machine_count;
  std::uint32_t argument_bytes;
  std::uint32_t argument_alignment;
  std::uint32_t static_shared_bytes;
  std::uint32_t private_bytes;  ///< a thread's fixed-size local variables
  std::uint32_t max_threads;    ///< from __launch_bounds__, else 1024
  std::uint32_t reserved;
  const Spacing* spacing;  ///< if it has a faster form for some launches; see spacing.hpp
};

enum VariableFlags : std::uint32_t {
  kConstant = 1U << 0,  ///< __constant__
  kReadOnly = 1U << 1,  ///< `address` must not be written
};

/// A __device__ or __constant__ variable. For a __managed__ variable `x` there is a pointer named `x`, which the
/// runtime must set before a kernel of the image runs.
struct Variable {
  std::uint32_t size;
  std::uint32_t flags;   ///< VariableFlags
  const char* name;      ///< as given to __hipRegisterVar
  const char* ptx_name;  ///< its name in Image::ptx
  void* address;         ///< on the CPU, perhaps in the Storage; null if there is no CPU code
  std::uint64_t bytes;
};

/// Unused memory on both sides of a Storage, for a kernel's small overrun to fall into.
inline constexpr std::uint64_t kStorageMarginBytes = 64 << 10;

/// The block of those variables of which each CPU device has its own, whether or not the host can name them. It starts
/// as zeros, and the runtime fills it, or a copy of it, before a kernel of the image runs.
struct Storage {
  void* start;
  std::uint64_t bytes;
  std::uint64_t alignment;
  const void* initial;  ///< the values of its first bytes
  std::uint64_t initial_bytes;
  const std::uint64_t* pointers;  ///< the offsets of those initial values that are addresses in the block
  std::uint64_t pointer_count;
};

enum ImageFlags : std::uint32_t {
  /// Part of Rukh's own libraries: it has no say in the choice of device or of the architecture that is reported.
  kLibrary = 1U << 0,
  /// Its kernels have kChecked, and `variables` also lists those that the host cannot name.
  kCheckedImage = 1U << 1,
};

struct Image {
  std::uint64_t magic;
  std::uint32_t version;
  std::uint32_t size;        ///< sizeof(Image) in the compiler that wrote it
  const char* architecture;  ///< "gfx1030" and the like
  std::uint32_t wave_size;
  std::uint32_t flags;  ///< ImageFlags
  std::uint32_t isas;   ///< bit i is set if there is CPU code for Isa i
  std::uint32_t kernel_count;
  std::uint32_t variable_count;
  std::uint32_t reserved;
  const Kernel* kernels;
  const Variable* variables;
  const char* ptx;  ///< ends with a zero byte; null if it was built for the CPU alone
  Storage storage;
};

}  // namespace rukh::image
