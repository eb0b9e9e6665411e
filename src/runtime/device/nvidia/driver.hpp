// The part of NVIDIA's driver API that Rukh uses, declared here so that no CUDA toolkit is needed, and found in
// libcuda.so.1 at run time. Every function exists since CUDA 12.0. Device addresses are declared as pointers, which
// are passed exactly as the driver's 64-bit integers are.
#pragma once

#include <fpu_control.h>
#include <xmmintrin.h>

#include <array>
#include <cfenv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace rukh::device::nvidia {

using CUdevice = int;
using CUcontext = struct CUctx_st*;
using CUevent = struct CUevent_st*;
using CUfunction = struct CUfunc_st*;
using CUgraph = struct CUgraph_st*;
using CUgraphExec = struct CUgraphExec_st*;
using CUgraphNode = struct CUgraphNode_st*;
using CUlibrary = struct CUlib_st*;
using CUmodule = struct CUmod_st*;
using CUstorage = unsigned long long;  // CUmemGenericAllocationHandle
using CUipcHandle = std::array<char, 64>;
using CUstream = struct CUstream_st*;

/// Those that Rukh tells apart. Most of the others have the number of the HIP status of the same meaning.
enum Result : int {
  kSuccess = 0,
  kInvalidValue = 1,
  kDeinitialized = 4,
  kUnavailable = 46,
  kNoCompiler = 221,
  kNotFound = 500,
  kNotReady = 600,
  kIllegalAddress = 700,
  kAssert = 710,
  kHardwareStackError = 714,
  kIllegalInstruction = 715,
  kMisalignedAddress = 716,
  kInvalidAddressSpace = 717,
  kInvalidProgramCounter = 718,
  kLaunchFailed = 719,
  kNotSupported = 801,
};

enum class Attribute : int {
  max_block_z = 4,
  max_grid_x = 5,
  max_grid_y = 6,
  max_grid_z = 7,
  clock_rate = 13,
  multiprocessors = 16,
  compute_mode = 20,
  pci_bus = 33,
  pci_device = 34,
  memory_clock_rate = 36,
  memory_bus_width = 37,
  l2_bytes = 38,
  threads_per_multiprocessor = 39,
  pci_domain = 50,
  capability_major = 75,
  capability_minor = 76,
  shared_bytes_per_multiprocessor = 81,
  concurrent_managed_access = 89,
  shared_bytes_per_block_opt_in = 97,
  blocks_per_multiprocessor = 106,
};

enum class FunctionAttribute : int {
  max_threads = 0,
  static_shared_bytes = 1,
  local_bytes = 3,
  registers = 4,
  max_dynamic_shared_bytes = 8,
  non_portable_cluster_size_allowed = 14,
};

enum class Limit : int { stack = 0, heap = 2 };
enum class JitOption : int { error_log = 5, error_log_bytes = 6 };

inline constexpr int kSharedMode = 0;
inline constexpr unsigned kBlockingWaits = 4;
inline constexpr unsigned kStreamNonBlocking = 1;
inline constexpr unsigned kEventDisableTiming = 2;
inline constexpr unsigned kHostPortableAndMapped = 1 | 2;
inline constexpr unsigned kAttachGlobal = 1;
inline constexpr int kAdvisePreferredLocation = 3;
inline constexpr CUdevice kHost = -1;
inline constexpr int kHandleIsDescriptor = 1;
inline constexpr unsigned kLazyPeerAccess = 1;

/// CUmemLocation, of a device.
struct Location {
  int type = 1;
  CUdevice device;
};

/// CUmemAllocationProp, of plain device memory.
struct StorageProperties {
  int type = 1;
  int handle_types = 0;
  Location location;
  std::array<std::uint64_t, 2> unused{};
};

/// CUmemAccessDesc. The flags are 1 to read, and 3 to write too.
struct Access {
  Location location;
  int flags;
};

/// CUDA_MEMCPY3D, for addresses in the unified address space.
struct Copy3D {
  struct Side {
    std::array<std::size_t, 4> origin_and_level{};
    int memory_type = 4;  // CU_MEMORYTYPE_UNIFIED
    void* host = nullptr;
    void* address = nullptr;
    void* array = nullptr;
    void* reserved = nullptr;
    std::size_t pitch = 0;
    std::size_t height = 0;
  };

  Side src;
  Side dst;
  std::size_t width;
  std::size_t height;
  std::size_t depth;
};
static_assert(sizeof(Copy3D) == 200);

/// CUlaunchAttribute.
struct LaunchAttribute {
  enum Id : int { kCooperative = 2, kClusterSize = 4, kProgrammaticSerialization = 6 } id;
  alignas(8) std::array<unsigned, 16> value;
};
static_assert(sizeof(LaunchAttribute) == 72);

/// CUlaunchConfig.
struct LaunchConfig {
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned shared_bytes;
  CUstream stream;
  LaunchAttribute* attributes;
  unsigned attribute_count;
};
static_assert(sizeof(LaunchConfig) == 56);

/// CUDA_KERNEL_NODE_PARAMS_v1.
struct KernelNode {
  CUfunction function;
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned shared_bytes;
  void** addresses;
  void** extra;
};
static_assert(sizeof(KernelNode) == 56);

/// CUDA_MEMSET_NODE_PARAMS.
struct FillNode {
  void* start;
  std::size_t pitch;
  unsigned value;
  unsigned element_bytes;
  std::size_t elements;
  std::size_t rows;
};

// X(name, version suffix, parameters)
// clang-format off
#define RUKH_CUDA_FUNCTIONS(X) \
  X(cuInit, , unsigned) \
  X(cuDriverGetVersion, , int*) \
  X(cuGetErrorString, , Result, const char**) \
  X(cuDeviceGetCount, , int*) \
  X(cuDeviceGet, , CUdevice*, int) \
  X(cuDeviceGetName, , char*, int, CUdevice) \
  X(cuDeviceGetUuid, _v2, std::array<char, 16>*, CUdevice) \
  X(cuDeviceGetAttribute, , int*, Attribute, CUdevice) \
  X(cuDeviceTotalMem, _v2, std::size_t*, CUdevice) \
  X(cuDeviceCanAccessPeer, , int*, CUdevice, CUdevice) \
  X(cuDevicePrimaryCtxRetain, , CUcontext*, CUdevice) \
  X(cuDevicePrimaryCtxRelease, _v2, CUdevice) \
  X(cuDevicePrimaryCtxSetFlags, _v2, CUdevice, unsigned) \
  X(cuCtxCreate, _v2, CUcontext*, unsigned, CUdevice) \
  X(cuCtxGetCurrent, , CUcontext*) \
  X(cuCtxSetCurrent, , CUcontext) \
  X(cuCtxSynchronize, , void) \
  X(cuCtxSetLimit, , Limit, std::size_t) \
  X(cuCtxEnablePeerAccess, , CUcontext, unsigned) \
  X(cuCtxDisablePeerAccess, , CUcontext) \
  X(cuMemGetInfo, _v2, std::size_t*, std::size_t*) \
  X(cuMemAlloc, _v2, void**, std::size_t) \
  X(cuMemAllocManaged, , void**, std::size_t, unsigned) \
  X(cuMemFree, _v2, void*) \
  X(cuMemHostAlloc, , void**, std::size_t, unsigned) \
  X(cuMemFreeHost, , void*) \
  X(cuMemHostRegister, _v2, void*, std::size_t, unsigned) \
  X(cuMemHostUnregister, , void*) \
  X(cuMemAdvise, , const void*, std::size_t, int, CUdevice) \
  X(cuMemPrefetchAsync, , const void*, std::size_t, CUdevice, CUstream) \
  X(cuMemGetAddressRange, _v2, void**, std::size_t*, void*) \
  X(cuMemGetAllocationGranularity, , std::size_t*, const StorageProperties*, int) \
  X(cuMemAddressReserve, , void**, std::size_t, std::size_t, void*, unsigned long long) \
  X(cuMemAddressFree, , void*, std::size_t) \
  X(cuMemCreate, , CUstorage*, std::size_t, const StorageProperties*, unsigned long long) \
  X(cuMemRelease, , CUstorage) \
  X(cuMemMap, , void*, std::size_t, std::size_t, CUstorage, unsigned long long) \
  X(cuMemUnmap, , void*, std::size_t) \
  X(cuMemSetAccess, , void*, std::size_t, const Access*, std::size_t) \
  X(cuMemExportToShareableHandle, , int*, CUstorage, int, unsigned long long) \
  X(cuMemImportFromShareableHandle, , CUstorage*, std::intptr_t, int) \
  X(cuIpcGetMemHandle, , CUipcHandle*, void*) \
  X(cuIpcOpenMemHandle, _v2, void**, CUipcHandle, unsigned) \
  X(cuIpcCloseMemHandle, , void*) \
  X(cuMemcpyAsync, , void*, const void*, std::size_t, CUstream) \
  X(cuMemcpy3DAsync, _v2, const Copy3D*, CUstream) \
  X(cuMemsetD8Async, , void*, unsigned char, std::size_t, CUstream) \
  X(cuMemsetD16Async, , void*, unsigned short, std::size_t, CUstream) \
  X(cuMemsetD32Async, , void*, unsigned, std::size_t, CUstream) \
  X(cuMemsetD2D8Async, , void*, std::size_t, unsigned char, std::size_t, std::size_t, CUstream) \
  X(cuMemsetD2D16Async, , void*, std::size_t, unsigned short, std::size_t, std::size_t, CUstream) \
  X(cuMemsetD2D32Async, , void*, std::size_t, unsigned, std::size_t, std::size_t, CUstream) \
  X(cuModuleLoadDataEx, , CUmodule*, const void*, unsigned, const JitOption*, void**) \
  X(cuModuleUnload, , CUmodule) \
  X(cuLibraryLoadData, , CUlibrary*, const void*, const JitOption*, void**, unsigned, const int*, void**, unsigned) \
  X(cuLibraryGetModule, , CUmodule*, CUlibrary) \
  X(cuModuleGetFunction, , CUfunction*, CUmodule, const char*) \
  X(cuModuleGetGlobal, _v2, void**, std::size_t*, CUmodule, const char*) \
  X(cuFuncGetAttribute, , int*, FunctionAttribute, CUfunction) \
  X(cuFuncSetAttribute, , CUfunction, FunctionAttribute, int) \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor, , int*, CUfunction, int, std::size_t) \
  X(cuLaunchKernelEx, , const LaunchConfig*, CUfunction, void**, void**) \
  X(cuTensorMapEncodeTiled, , void*, int, unsigned, const void*, const long*, const long*, const unsigned*, \
    const unsigned*, int, int, int, int) \
  X(cuLaunchHostFunc, , CUstream, void (*)(void*), void*) \
  X(cuGraphCreate, , CUgraph*, unsigned) \
  X(cuGraphDestroy, , CUgraph) \
  X(cuGraphAddEmptyNode, , CUgraphNode*, CUgraph, const CUgraphNode*, std::size_t) \
  X(cuGraphAddKernelNode, , CUgraphNode*, CUgraph, const CUgraphNode*, std::size_t, const KernelNode*) \
  X(cuGraphAddMemcpyNode, , CUgraphNode*, CUgraph, const CUgraphNode*, std::size_t, const Copy3D*, CUcontext) \
  X(cuGraphAddMemsetNode, , CUgraphNode*, CUgraph, const CUgraphNode*, std::size_t, const FillNode*, CUcontext) \
  X(cuGraphKernelNodeSetAttribute, , CUgraphNode, LaunchAttribute::Id, const void*) \
  X(cuGraphInstantiateWithFlags, , CUgraphExec*, CUgraph, unsigned long long) \
  X(cuGraphExecDestroy, , CUgraphExec) \
  X(cuGraphUpload, , CUgraphExec, CUstream) \
  X(cuGraphLaunch, , CUgraphExec, CUstream) \
  X(cuStreamCreateWithPriority, , CUstream*, unsigned, int) \
  X(cuStreamDestroy, _v2, CUstream) \
  X(cuStreamQuery, , CUstream) \
  X(cuStreamSynchronize, , CUstream) \
  X(cuStreamWaitEvent, , CUstream, CUevent, unsigned) \
  X(cuStreamWaitValue32, _v2, CUstream, void*, std::uint32_t, unsigned) \
  X(cuStreamWaitValue64, _v2, CUstream, void*, std::uint64_t, unsigned) \
  X(cuStreamWriteValue32, _v2, CUstream, void*, std::uint32_t, unsigned) \
  X(cuStreamWriteValue64, _v2, CUstream, void*, std::uint64_t, unsigned) \
  X(cuEventCreate, , CUevent*, unsigned) \
  X(cuEventDestroy, _v2, CUevent) \
  X(cuEventRecord, , CUevent, CUstream) \
  X(cuEventQuery, , CUevent) \
  X(cuEventSynchronize, , CUevent) \
  X(cuEventElapsedTime, , float*, CUevent, CUevent)
// clang-format on

/// Sets aside the program's floating-point traps and rounding, which the driver's compiler and threads would inherit.
class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    fpu_control_t x87 = 0;
    _FPU_GETCW(x87);
    if (x87 != _FPU_DEFAULT) {
      std::fegetenv(&whole_.emplace());
      std::fesetenv(FE_DFL_ENV);
    }
    if (sse_is_changed()) _mm_setcsr(_MM_MASK_MASK);
  }
  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
  ~DefaultArithmetic() {
    if (whole_) std::fesetenv(&*whole_);
    if (sse_is_changed()) _mm_setcsr(sse_);
  }

 private:
  [[nodiscard]] bool sse_is_changed() const { return (sse_ & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK; }

  unsigned sse_ = _mm_getcsr();
  std::optional<std::fenv_t> whole_;
};

template <class Signature>
struct DriverFunction;

template <class... Parameters>
struct DriverFunction<Result(Parameters...)> {
  Result (*address)(Parameters...);

  Result operator()(Parameters... arguments) const {
    const DefaultArithmetic arithmetic;
    return address(arguments...);
  }
};

#define RUKH_DECLARE(name, suffix, ...) inline DriverFunction<Result(__VA_ARGS__)> name;
RUKH_CUDA_FUNCTIONS(RUKH_DECLARE)
#undef RUKH_DECLARE

/// Loads and starts the driver. Returns why that failed, or nothing.
std::string open_driver();

const char* describe(Result result);

/// Throws the HIP status for a failure. After a fault in a kernel it ends the process, as ROCm does.
[[noreturn]] void raise(Result result);

inline void check(Result result) {
  if (result != kSuccess) raise(result);
}

/// For waits and releases. At exit the driver may shut down before the program's destructors run, and by then it has
/// done both.
inline void check_unless_exiting(Result result) {
  if (result != kDeinitialized) check(result);
}

/// For the result of a query.
inline bool finished(Result query) {
  if (query == kNotReady) return false;
  check_unless_exiting(query);
  return true;
}

}  // namespace rukh::device::nvidia
