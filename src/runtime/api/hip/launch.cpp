// Entry points: launches, and the attributes and occupancy of kernels.
#include "runtime/core/launch.hpp"

#include <hip/api/additions.h>
#include <hip/api/launch.h>
#include <hip/api/module.h>
#include <hip/hip_ext.h>

#include <algorithm>
#include <tuple>

#include "runtime/api/hip/call.hpp"
#include "runtime/core/kernel_properties.hpp"
#include "runtime/core/multi_device.hpp"

using namespace rukh;
using namespace rukh::runtime;

namespace {

KernelRef kernel_of(hipFunction_t function) { return Functions::get(function, hipErrorInvalidHandle); }

/// As in ROCm, a block shrinks to a grid that is smaller, and a HIP kernel's last block must be whole.
Shape in_blocks(dim3 threads, dim3 block, size_t shared_bytes) {
  require(threads.x && threads.y && threads.z);
  require(block.x && block.y && block.z, hipErrorInvalidConfiguration);
  require(std::uint64_t{block.x} * block.y <= device::kBlockThreads / block.z, block_too_large());
  block = {std::min(block.x, threads.x), std::min(block.y, threads.y), std::min(block.z, threads.z)};
  require(threads.x % block.x == 0 && threads.y % block.y == 0 && threads.z % block.z == 0);
  return {{threads.x / block.x, threads.y / block.y, threads.z / block.z}, block, shared_bytes};
}

/// The other attributes are hints.
bool cooperative(const hipLaunchAttribute* attributes, unsigned count) {
  require(attributes || count == 0);
  bool asked = false;
  for (const hipLaunchAttribute& one : std::span(attributes, count)) {
    switch (one.id) {
      case hipLaunchAttributeCooperative: asked = one.val.cooperative != 0; break;
      case hipLaunchAttributeAccessPolicyWindow:
      case hipLaunchAttributePriority: break;
      case hipLaunchAttributeIgnore:
      case hipLaunchAttributeMemSyncDomainMap:
      case hipLaunchAttributeMemSyncDomain: require(rocm().knows_hip_7_values); break;
      case hipLaunchAttributeClusterDimension: {
        require(rocm().knows_hip_7_values);
        const auto [x, y, z] = one.val.clusterDim;
        require(x == 1 && y == 1 && z == 1, hipErrorInvalidClusterSize);
        break;
      }
      default: fail(hipErrorInvalidValue);
    }
  }
  return asked;
}

DeviceLaunch part_of(const hipLaunchParams& p, bool cooperative) {
  return {find_kernel(p.func), {p.gridDim, p.blockDim, p.sharedMem, cooperative}, p.args, p.stream};
}

DeviceLaunch part_of(const hipFunctionLaunchParams& p, bool cooperative) {
  const Shape shape{
      {p.gridDimX, p.gridDimY, p.gridDimZ}, {p.blockDimX, p.blockDimY, p.blockDimZ}, p.sharedMemBytes, cooperative};
  return {Functions::get(p.function, hipErrorInvalidHandle), shape, p.kernelParams, p.hStream};
}

template <class Params>
void launch_all(const Params* params, std::int64_t count, unsigned flags, bool cooperative) {
  require(params != nullptr);
  launch_on_devices(count, flags, cooperative, [=](std::int64_t i) { return part_of(params[i], cooperative); });
}

int pick(const hipFuncAttributes& a, hipFunction_attribute attribute) {
  // In the order of hipFunction_attribute.
  const std::array values{a.maxThreadsPerBlock,
                          int(a.sharedSizeBytes),
                          int(a.constSizeBytes),
                          int(a.localSizeBytes),
                          a.numRegs,
                          a.ptxVersion,
                          a.binaryVersion,
                          a.cacheModeCA,
                          a.maxDynamicSharedSizeBytes,
                          a.preferredShmemCarveout};
  require(static_cast<unsigned>(attribute) < values.size());
  return values[attribute];
}

/// A hipFunction_attribute that can be set has the value of its hipFuncAttribute.
void check_preference(const hipFuncAttributes& known, int attribute, int value) {
  require(attribute == hipFuncAttributeMaxDynamicSharedMemorySize
              ? value >= 0 && value <= known.maxDynamicSharedSizeBytes
              : attribute == hipFuncAttributePreferredSharedMemoryCarveout && value >= -1 && value <= 100);
}

hipFuncAttributes attributes_on(hipDevice_t device, hipKernel_t kernel) {
  return attributes_of(*Functions::get(kernel, hipErrorInvalidHandle), device_at(device));
}

void check_occupancy_flags(unsigned flags) { require(flags <= hipOccupancyDisableCachingOverride); }

void best_shape(int* grid_size, int* block_size, const KernelRef& kernel, size_t shared_bytes, int limit) {
  require(grid_size && block_size);
  std::tie(*grid_size, *block_size) = fullest_shape(*kernel, shared_bytes, limit);
}

}  // namespace

hipError_t hipLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                           hipStream_t stream) {
  return api_call([&] { launch(find_kernel(stub), {grid, block, shared_bytes}, {arguments}, stream); });
}

hipError_t hipExtLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                              hipStream_t stream, hipEvent_t start, hipEvent_t stop, int) {
  return api_call([&] { launch(find_kernel(stub), {grid, block, shared_bytes}, {arguments}, stream, start, stop); });
}

hipError_t hipLaunchCooperativeKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                                      unsigned int shared_bytes, hipStream_t stream) {
  return api_call([&] { launch(find_kernel(stub), {grid, block, shared_bytes, true}, {arguments}, stream); });
}

hipError_t hipLaunchKernelExC(const hipLaunchConfig_t* config, const void* stub, void** arguments) {
  return api_call([&] {
    require(config != nullptr, hipErrorInvalidConfiguration);
    const auto& [grid, block, shared_bytes, stream, attributes, count] = *config;
    launch(find_kernel(stub), {grid, block, shared_bytes, cooperative(attributes, count)}, {arguments}, stream);
  });
}

hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG* config, hipFunction_t function, void** arguments,
                                void** extra) {
  return api_call([&] {
    const HIP_LAUNCH_CONFIG& c = deref(config);
    const Shape shape{{c.gridDimX, c.gridDimY, c.gridDimZ},
                      {c.blockDimX, c.blockDimY, c.blockDimZ},
                      c.sharedMemBytes,
                      cooperative(c.attrs, c.numAttrs)};
    launch(kernel_of(function), shape, {arguments, extra}, c.hStream);
  });
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned int grid_x, unsigned int grid_y, unsigned int grid_z,
                                 unsigned int block_x, unsigned int block_y, unsigned int block_z,
                                 unsigned int shared_bytes, hipStream_t stream, void** arguments, void** extra) {
  return api_call([&] {
    const KernelRef kernel = kernel_of(function);
    if (rocm().refuses_as_cuda) {
      require(grid_x && grid_y && grid_z && block_x && block_y && block_z);
      require(std::uint64_t{block_x} * block_y <= device::kBlockThreads / block_z);
    }
    launch(kernel, {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes}, {arguments, extra}, stream);
  });
}

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned int grid_x, unsigned int grid_y,
                                            unsigned int grid_z, unsigned int block_x, unsigned int block_y,
                                            unsigned int block_z, unsigned int shared_bytes, hipStream_t stream,
                                            void** arguments) {
  return api_call([&] {
    launch(kernel_of(function), {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, true},
           {arguments}, stream);
  });
}

hipError_t hipExtModuleLaunchKernel(hipFunction_t function, uint32_t threads_x, uint32_t threads_y, uint32_t threads_z,
                                    uint32_t block_x, uint32_t block_y, uint32_t block_z, size_t shared_bytes,
                                    hipStream_t stream, void** arguments, void** extra, hipEvent_t start,
                                    hipEvent_t stop, uint32_t) {
  return api_call([&] {
    launch(kernel_of(function), in_blocks({threads_x, threads_y, threads_z}, {block_x, block_y, block_z}, shared_bytes),
           {arguments, extra}, stream, start, stop);
  });
}

hipError_t hipHccModuleLaunchKernel(hipFunction_t function, uint32_t threads_x, uint32_t threads_y, uint32_t threads_z,
                                    uint32_t block_x, uint32_t block_y, uint32_t block_z, size_t shared_bytes,
                                    hipStream_t stream, void** arguments, void** extra, hipEvent_t start,
                                    hipEvent_t stop) {
  return hipExtModuleLaunchKernel(function, threads_x, threads_y, threads_z, block_x, block_y, block_z, shared_bytes,
                                  stream, arguments, extra, start, stop);
}

// Earlier headers declared those two with C++ linkage.
#define RUKH_MANGLED(name, tail)                                                           \
  [[gnu::alias(#name), gnu::visibility("default")]] decltype(name) name##_mangled __asm__( \
      "_Z24" #name "P18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_" tail)
RUKH_MANGLED(hipExtModuleLaunchKernel, "j");
RUKH_MANGLED(hipHccModuleLaunchKernel, "");
#undef RUKH_MANGLED

hipError_t hipExtLaunchMultiKernelMultiDevice(hipLaunchParams* params, int count, unsigned int flags) {
  return api_call([&] { launch_all(params, count, flags, false); });
}

hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams* params, int count, unsigned int flags) {
  return api_call([&] { launch_all(params, count, flags, true); });
}

hipError_t hipModuleLaunchCooperativeKernelMultiDevice(hipFunctionLaunchParams* params, unsigned int count,
                                                       unsigned int flags) {
  return api_call([&] { launch_all(params, count, flags, true); });
}

// These two do not start the runtime: if that failed, the launch would be skipped and nothing would say so.

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, hipStream_t stream) {
  return configurations.push({{grid, block, shared_bytes}, stream}) ? hipSuccess
                                                                    : returning(hipErrorInvalidConfiguration);
}

hipError_t __hipPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, hipStream_t* stream) {
  const Configuration* top = configurations.pop();
  if (!top) return returning(hipErrorMissingConfiguration);
  *grid = top->shape.grid;
  *block = top->shape.block;
  *shared_bytes = top->shape.shared_bytes;
  *stream = top->stream;
  return hipSuccess;
}

hipError_t hipConfigureCall(dim3 grid, dim3 block, size_t shared_bytes, hipStream_t stream) {
  return returning(__hipPushCallConfiguration(grid, block, shared_bytes, stream));
}

hipError_t hipSetupArgument(const void* argument, size_t bytes, size_t offset) {
  return api_call([&] { stage_argument(argument, bytes, offset); });
}

hipError_t hipLaunchByPtr(const void* stub) {
  return api_call([&] { launch_staged(stub); });
}

hipError_t hipGetFuncBySymbol(hipFunction_t* function, const void* stub) {
  return api_call([&] { deref(function) = Program::handle_of(find_kernel(stub)); });
}

const char* hipKernelNameRef(hipFunction_t function) {
  const KernelRef kernel = Functions::find(function);
  return kernel ? kernel->name() : nullptr;
}

const char* hipKernelNameRefByPtr(const void* stub, hipStream_t) {
  const char* name = nullptr;
  guard([&] { name = find_kernel(stub)->name(); });
  return name;
}

hipError_t hipFuncGetAttributes(hipFuncAttributes* attributes, const void* stub) {
  return api_call([&] {
    require(attributes != nullptr);
    *attributes = attributes_of(*find_kernel(stub));
  });
}

hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute, hipFunction_t function) {
  return api_call([&] {
    require(value != nullptr);
    *value = pick(attributes_of(*kernel_of(function)), attribute);
  });
}

hipError_t hipKernelGetAttribute(int* value, hipFunction_attribute attribute, hipKernel_t kernel, hipDevice_t device) {
  return api_call([&] { deref(value) = pick(attributes_on(device, kernel), attribute); });
}

// As on AMD GPUs, every kernel may use all of a block's shared memory, so these preferences are only checked.

hipError_t hipFuncSetAttribute(const void* stub, hipFuncAttribute attribute, int value) {
  return api_call([&] { check_preference(attributes_of(*find_kernel(stub)), attribute, value); });
}

hipError_t hipKernelSetAttribute(hipFunction_attribute attribute, int value, hipKernel_t kernel, hipDevice_t device) {
  return api_call([&] { check_preference(attributes_on(device, kernel), attribute, value); });
}

hipError_t hipFuncSetCacheConfig(const void* stub, hipFuncCache_t config) {
  return api_call([&] {
    find_kernel(stub);
    require(static_cast<unsigned>(config) <= hipFuncCachePreferEqual);
  });
}

hipError_t hipFuncSetSharedMemConfig(const void* stub, hipSharedMemConfig config) {
  return api_call([&] {
    find_kernel(stub);
    require(static_cast<unsigned>(config) <= hipSharedMemBankSizeEightByte);
  });
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* stub, int block_size,
                                                        size_t shared_bytes) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, stub, block_size, shared_bytes,
                                                               hipOccupancyDefault);
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* stub, int block_size,
                                                                 size_t shared_bytes, unsigned int flags) {
  return api_call([&] {
    check_occupancy_flags(flags);
    deref(blocks) = active_blocks(*find_kernel(stub), block_size, shared_bytes);
  });
}

hipError_t hipOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, const void* stub, int blocks,
                                                    int block_size) {
  return api_call([&] { deref(shared_bytes) = spare_shared_bytes(*find_kernel(stub), blocks, block_size); });
}

hipError_t hipOccupancyMaxPotentialBlockSize(int* grid_size, int* block_size, const void* stub, size_t shared_bytes,
                                             int block_size_limit) {
  return api_call([&] { best_shape(grid_size, block_size, find_kernel(stub), shared_bytes, block_size_limit); });
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t function, int block_size,
                                                              size_t shared_bytes) {
  return hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, block_size, shared_bytes,
                                                                     hipOccupancyDefault);
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, hipFunction_t function,
                                                                       int block_size, size_t shared_bytes,
                                                                       unsigned int flags) {
  return api_call([&] {
    check_occupancy_flags(flags);
    deref(blocks) = active_blocks(*Functions::get(function, hipErrorInvalidValue), block_size, shared_bytes);
  });
}

hipError_t hipModuleOccupancyMaxPotentialBlockSize(int* grid_size, int* block_size, hipFunction_t function,
                                                   size_t shared_bytes, int block_size_limit) {
  return hipModuleOccupancyMaxPotentialBlockSizeWithFlags(grid_size, block_size, function, shared_bytes,
                                                          block_size_limit, hipOccupancyDefault);
}

hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int* grid_size, int* block_size, hipFunction_t function,
                                                            size_t shared_bytes, int block_size_limit,
                                                            unsigned int flags) {
  return api_call([&] {
    check_occupancy_flags(flags);
    best_shape(grid_size, block_size, Functions::get(function, hipErrorInvalidValue), shared_bytes, block_size_limit);
  });
}
