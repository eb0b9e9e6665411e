// Fills hipDeviceProp_t, and reads single attributes out of it.
#include "runtime/core/properties.hpp"

#include <hip/api/pool.h>

#include <algorithm>
#include <cstring>

#include "abi/gpus.hpp"
#include "runtime/core/memory.hpp"
#include "runtime/core/program.hpp"
#include "runtime/core/texture.hpp"

namespace rukh::runtime {
namespace {

template <std::size_t N>
void set(int (&sides)[N], const int (&values)[N]) {
  std::ranges::copy(values, sides);
}

void set_architecture(hipDeviceProp_t& p, const Target& target) {
  const std::string& name = target.architecture;
  name.copy(p.gcnArchName, sizeof p.gcnArchName - 1);
  p.major = amd::find_gpu(name)->major();
  p.minor = amd::find_gpu(name)->minor();
  p.warpSize = target.wave_size;

  hipDeviceArch_t& has = p.arch;
  has.hasGlobalInt32Atomics = has.hasSharedInt32Atomics = has.hasGlobalInt64Atomics = has.hasSharedInt64Atomics = 1;
  has.hasGlobalFloatAtomicExch = has.hasSharedFloatAtomicExch = has.hasFloatAtomicAdd = has.hasDoubles = 1;
  has.hasWarpVote = has.hasWarpBallot = has.hasWarpShuffle = has.hasThreadFenceSystem = has.has3dGrid = 1;
}

void set_array_limits(hipDeviceProp_t& p) {
  constexpr int kSide = kMostArraySide;
  constexpr int kDepth = kMostArrayDepth;
  p.maxTexture1D = p.maxTexture1DMipmap = p.maxSurface1D = kSide;
  p.maxTextureCubemap = p.maxSurfaceCubemap = kSide;
  p.maxTexture1DLinear = kMostLinearTexels;
  set(p.maxTextureCubemapLayered, {kSide, kDepth / 6 * 6});
  set(p.maxSurfaceCubemapLayered, {kSide, kDepth / 6 * 6});
  set(p.maxTexture2D, {kSide, kSide});
  set(p.maxTexture2DMipmap, {kSide, kSide});
  set(p.maxTexture2DGather, {kSide, kSide});
  set(p.maxTexture2DLinear, {kSide, kSide, 16 * kSide});
  set(p.maxTexture3D, {kSide, kSide, kDepth});
  set(p.maxTexture1DLayered, {kSide, kDepth});
  set(p.maxTexture2DLayered, {kSide, kSide, kDepth});
  set(p.maxSurface2D, {kSide, kSide});
  set(p.maxSurface3D, {kSide, kSide, kDepth});
  set(p.maxSurface1DLayered, {kSide, kDepth});
  set(p.maxSurface2DLayered, {kSide, kSide, kDepth});
}

std::int64_t attribute_of_hip_7(hipDeviceAttribute_t attribute) {
  require(rocm().knows_hip_7_values);
  switch (attribute) {
    case hipDeviceAttributeNumberOfXccs: return 1;
    case hipDeviceAttributeMaxAvailableVgprsPerThread: {
      // From gfx90a on, CDNA's vector and accumulation registers are one file.
      const amd::Gpu& gpu = *amd::find_gpu(program_target().architecture);
      return gpu.version == 0x90a || (gpu.major() == 9 && gpu.version >= 0x940) ? 512 : 256;
    }
    case hipDeviceAttributeHostNumaId:
    case hipDeviceAttributeDmaBufSupported:
    case hipDeviceAttributeGPUDirectRDMAWithHipVMMSupported:
    case hipDeviceAttributeHandleTypeFabricSupported:
    case hipDeviceAttributePciChipId:
    case hipDeviceAttributeExpertSchedMode:
    case hipDeviceAttributeMaxDynDataPrefetchRegions: return 0;
    default: fail(hipErrorInvalidValue);
  }
}

std::int64_t wide_attribute(const Device& device, hipDeviceAttribute_t attribute) {
  const hipDeviceProp_t p = properties_of(device);
  switch (attribute) {
    case hipDeviceAttributeEccEnabled: return p.ECCEnabled;
    case hipDeviceAttributeAccessPolicyMaxWindowSize: return p.accessPolicyMaxWindowSize;
    case hipDeviceAttributeAsyncEngineCount: return p.asyncEngineCount;
    case hipDeviceAttributeCanMapHostMemory: return p.canMapHostMemory;
    case hipDeviceAttributeCanUseHostPointerForRegisteredMem: return p.canUseHostPointerForRegisteredMem;
    case hipDeviceAttributeClockRate: return p.clockRate;
    case hipDeviceAttributeComputeMode: return p.computeMode;
    case hipDeviceAttributeComputePreemptionSupported: return p.computePreemptionSupported;
    case hipDeviceAttributeConcurrentKernels: return p.concurrentKernels;
    case hipDeviceAttributeConcurrentManagedAccess: return p.concurrentManagedAccess;
    case hipDeviceAttributeCooperativeLaunch: return p.cooperativeLaunch;
    case hipDeviceAttributeCooperativeMultiDeviceLaunch: return p.cooperativeMultiDeviceLaunch;
    case hipDeviceAttributeDeviceOverlap: return p.deviceOverlap;
    case hipDeviceAttributeDirectManagedMemAccessFromHost: return p.directManagedMemAccessFromHost;
    case hipDeviceAttributeGlobalL1CacheSupported: return p.globalL1CacheSupported;
    case hipDeviceAttributeHostNativeAtomicSupported: return p.hostNativeAtomicSupported;
    case hipDeviceAttributeIntegrated: return p.integrated;
    case hipDeviceAttributeIsMultiGpuBoard: return p.isMultiGpuBoard;
    case hipDeviceAttributeKernelExecTimeout: return p.kernelExecTimeoutEnabled;
    case hipDeviceAttributeL2CacheSize: return p.l2CacheSize;
    case hipDeviceAttributeLocalL1CacheSupported: return p.localL1CacheSupported;
    case hipDeviceAttributeLuid: return p.luid[0];
    case hipDeviceAttributeLuidDeviceNodeMask: return p.luidDeviceNodeMask;
    case hipDeviceAttributeComputeCapabilityMajor: return p.major;
    case hipDeviceAttributeComputeCapabilityMinor: return p.minor;
    case hipDeviceAttributeManagedMemory: return p.managedMemory;
    case hipDeviceAttributeMaxBlocksPerMultiProcessor: return p.maxBlocksPerMultiProcessor;
    case hipDeviceAttributeMaxBlockDimX: return p.maxThreadsDim[0];
    case hipDeviceAttributeMaxBlockDimY: return p.maxThreadsDim[1];
    case hipDeviceAttributeMaxBlockDimZ: return p.maxThreadsDim[2];
    case hipDeviceAttributeMaxGridDimX: return p.maxGridSize[0];
    case hipDeviceAttributeMaxGridDimY: return p.maxGridSize[1];
    case hipDeviceAttributeMaxGridDimZ: return p.maxGridSize[2];
    case hipDeviceAttributeMaxSurface1D: return p.maxSurface1D;
    case hipDeviceAttributeMaxSurface1DLayered: return p.maxSurface1DLayered[0];
    case hipDeviceAttributeMaxSurface2D: return p.maxSurface2D[0];
    case hipDeviceAttributeMaxSurface2DLayered: return p.maxSurface2DLayered[0];
    case hipDeviceAttributeMaxSurface3D: return p.maxSurface3D[0];
    case hipDeviceAttributeMaxSurfaceCubemap: return p.maxSurfaceCubemap;
    case hipDeviceAttributeMaxSurfaceCubemapLayered: return p.maxSurfaceCubemapLayered[0];
    case hipDeviceAttributeMaxTexture1DWidth: return p.maxTexture1D;
    case hipDeviceAttributeMaxTexture1DLayered: return p.maxTexture1DLayered[0];
    case hipDeviceAttributeMaxTexture1DLinear: return p.maxTexture1DLinear;
    case hipDeviceAttributeMaxTexture1DMipmap: return p.maxTexture1DMipmap;
    case hipDeviceAttributeMaxTexture2DWidth: return p.maxTexture2D[0];
    case hipDeviceAttributeMaxTexture2DHeight: return p.maxTexture2D[1];
    case hipDeviceAttributeMaxTexture2DGather: return p.maxTexture2DGather[0];
    case hipDeviceAttributeMaxTexture2DLayered: return p.maxTexture2DLayered[0];
    case hipDeviceAttributeMaxTexture2DLinear: return p.maxTexture2DLinear[0];
    case hipDeviceAttributeMaxTexture2DMipmap: return p.maxTexture2DMipmap[0];
    case hipDeviceAttributeMaxTexture3DWidth: return p.maxTexture3D[0];
    case hipDeviceAttributeMaxTexture3DHeight: return p.maxTexture3D[1];
    case hipDeviceAttributeMaxTexture3DDepth: return p.maxTexture3D[2];
    case hipDeviceAttributeMaxTexture3DAlt: return p.maxTexture3DAlt[0];
    case hipDeviceAttributeMaxTextureCubemap: return p.maxTextureCubemap;
    case hipDeviceAttributeMaxTextureCubemapLayered: return p.maxTextureCubemapLayered[0];
    case hipDeviceAttributeMaxThreadsDim: return p.maxThreadsDim[0];
    case hipDeviceAttributeMaxThreadsPerBlock: return p.maxThreadsPerBlock;
    case hipDeviceAttributeMaxThreadsPerMultiProcessor: return p.maxThreadsPerMultiProcessor;
    case hipDeviceAttributeMaxPitch: return p.memPitch;
    case hipDeviceAttributeMemoryBusWidth: return p.memoryBusWidth;
    case hipDeviceAttributeMemoryClockRate: return p.memoryClockRate;
    case hipDeviceAttributeMultiGpuBoardGroupID: return p.multiGpuBoardGroupID;
    case hipDeviceAttributeMultiprocessorCount: return p.multiProcessorCount;
    case hipDeviceAttributePageableMemoryAccess: return p.pageableMemoryAccess;
    case hipDeviceAttributePageableMemoryAccessUsesHostPageTables: return p.pageableMemoryAccessUsesHostPageTables;
    case hipDeviceAttributePciBusId: return p.pciBusID;
    case hipDeviceAttributePciDeviceId: return p.pciDeviceID;
    case hipDeviceAttributePciDomainID: return p.pciDomainID;
    case hipDeviceAttributePersistingL2CacheMaxSize: return p.persistingL2CacheMaxSize;
    case hipDeviceAttributeMaxRegistersPerBlock: return p.regsPerBlock;
    case hipDeviceAttributeMaxRegistersPerMultiprocessor: return p.regsPerMultiprocessor;
    case hipDeviceAttributeReservedSharedMemPerBlock: return p.reservedSharedMemPerBlock;
    case hipDeviceAttributeMaxSharedMemoryPerBlock: return p.sharedMemPerBlock;
    case hipDeviceAttributeSharedMemPerBlockOptin: return p.sharedMemPerBlockOptin;
    case hipDeviceAttributeSharedMemPerMultiprocessor: return p.sharedMemPerMultiprocessor;
    case hipDeviceAttributeSingleToDoublePrecisionPerfRatio: return p.singleToDoublePrecisionPerfRatio;
    case hipDeviceAttributeStreamPrioritiesSupported: return p.streamPrioritiesSupported;
    case hipDeviceAttributeSurfaceAlignment: return p.surfaceAlignment;
    case hipDeviceAttributeTccDriver: return p.tccDriver;
    case hipDeviceAttributeTextureAlignment: return p.textureAlignment;
    case hipDeviceAttributeTexturePitchAlignment: return p.texturePitchAlignment;
    case hipDeviceAttributeTotalConstantMemory: return p.totalConstMem;
    case hipDeviceAttributeTotalGlobalMem: return p.totalGlobalMem;
    case hipDeviceAttributeUnifiedAddressing: return p.unifiedAddressing;
    case hipDeviceAttributeWarpSize: return p.warpSize;
    case hipDeviceAttributeMemoryPoolsSupported: return p.memoryPoolsSupported;
    case hipDeviceAttributeHostRegisterSupported: return p.hostRegisterSupported;
    case hipDeviceAttributeMemoryPoolSupportedHandleTypes: return p.memoryPoolSupportedHandleTypes;
    case hipDeviceAttributeClockInstructionRate: return p.clockInstructionRate;
    case hipDeviceAttributeMaxSharedMemoryPerMultiprocessor: return p.maxSharedMemoryPerMultiProcessor;
    case hipDeviceAttributeCooperativeMultiDeviceUnmatchedFunc: return p.cooperativeMultiDeviceUnmatchedFunc;
    case hipDeviceAttributeCooperativeMultiDeviceUnmatchedGridDim: return p.cooperativeMultiDeviceUnmatchedGridDim;
    case hipDeviceAttributeCooperativeMultiDeviceUnmatchedBlockDim: return p.cooperativeMultiDeviceUnmatchedBlockDim;
    case hipDeviceAttributeCooperativeMultiDeviceUnmatchedSharedMem: return p.cooperativeMultiDeviceUnmatchedSharedMem;
    case hipDeviceAttributeIsLargeBar: return p.isLargeBar;
    case hipDeviceAttributeAsicRevision: return p.asicRevision;
    case hipDeviceAttributePhysicalMultiProcessorCount: return p.multiProcessorCount;
    case hipDeviceAttributeVirtualMemoryManagementSupported:
    case hipDeviceAttributeCanUseStreamWaitValue:
    case hipDeviceAttributeFineGrainSupport: return 1;
    case hipDeviceAttributeImageSupport: return program_target().has_textures;
    case hipDeviceAttributeWallClockRate: return 1'000'000;  // kHz: wall_clock64 counts nanoseconds
    default: return attribute_of_hip_7(attribute);
  }
}

}  // namespace

hipDeviceProp_t properties_of(const Device& device) {
  const device::Description& d = device.description();
  const auto set_shape = [](int (&sides)[3], dim3 shape) { set(sides, {int(shape.x), int(shape.y), int(shape.z)}); };
  hipDeviceProp_t p{};
  d.name.copy(p.name, sizeof p.name - 1);
  std::ranges::copy(d.uuid, p.uuid.bytes);
  p.pciDomainID = d.pci_domain;
  p.pciBusID = d.pci_bus;
  p.pciDeviceID = d.pci_device;
  const Target target = program_target();
  set_architecture(p, target);
  if (target.has_textures) set_array_limits(p);
  p.textureAlignment = p.texturePitchAlignment = p.surfaceAlignment = kPitchAlignment;

  p.multiProcessorCount = d.multiprocessors;
  p.maxThreadsPerMultiProcessor = d.threads_per_multiprocessor;
  p.maxBlocksPerMultiProcessor = d.blocks_per_multiprocessor;
  p.maxThreadsPerBlock = device::kBlockThreads;
  set_shape(p.maxThreadsDim, d.most_threads);
  set_shape(p.maxGridSize, d.most_blocks);
  p.regsPerBlock = p.regsPerMultiprocessor = 65536;
  p.clockRate = p.clockInstructionRate = d.clock_khz;
  p.singleToDoublePrecisionPerfRatio = 2;

  p.totalGlobalMem = d.memory_bytes;
  p.totalConstMem = p.memPitch = INT32_MAX;
  const std::size_t shared_bytes = amd::find_gpu(target.architecture)->shared_bytes;
  p.sharedMemPerBlock = p.sharedMemPerBlockOptin =
      device.is_cpu() ? shared_bytes : std::min(shared_bytes, d.ptx_shared_bytes);
  p.sharedMemPerMultiprocessor = p.maxSharedMemoryPerMultiProcessor =
      std::max(p.sharedMemPerBlock, d.shared_bytes_per_multiprocessor);
  p.memoryClockRate = d.memory_clock_khz;
  p.memoryBusWidth = d.memory_bus_bits;
  p.l2CacheSize = d.l2_bytes;
  p.accessPolicyMaxWindowSize = kMostPolicyWindowBytes;

  p.concurrentKernels = p.deviceOverlap = p.asyncEngineCount = p.streamPrioritiesSupported = p.cooperativeLaunch = 1;
  p.unifiedAddressing = p.canMapHostMemory = p.hostRegisterSupported = p.canUseHostPointerForRegisteredMem = 1;
  p.managedMemory = p.globalL1CacheSupported = p.localL1CacheSupported = 1;
  p.memoryPoolsSupported = p.ipcEventSupported = 1;
  p.memoryPoolSupportedHandleTypes = hipMemHandleTypePosixFileDescriptor;
  p.cooperativeMultiDeviceLaunch = device.is_cpu() || devices().size() == 1;
  p.cooperativeMultiDeviceUnmatchedFunc = p.cooperativeMultiDeviceUnmatchedSharedMem = p.cooperativeMultiDeviceLaunch;
  p.cooperativeMultiDeviceUnmatchedGridDim = p.cooperativeMultiDeviceUnmatchedBlockDim = p.cooperativeMultiDeviceLaunch;
  p.isLargeBar = d.large_bar;
  p.concurrentManagedAccess = d.concurrent_managed_access;
  p.hostNativeAtomicSupported = 1;
  p.directManagedMemAccessFromHost = device.is_cpu();
  p.pageableMemoryAccess = p.pageableMemoryAccessUsesHostPageTables = device.is_cpu();
  return p;
}

int attribute_of(const Device& device, hipDeviceAttribute_t attribute) {
  return static_cast<int>(std::min<std::int64_t>(wide_attribute(device, attribute), INT32_MAX));
}

Device& best_device(std::size_t memory_bytes, int multiprocessors, int clock_khz, int l2_bytes) {
  const auto score = [&](const std::unique_ptr<Device>& device) {
    const device::Description& has = device->description();
    return (has.memory_bytes >= memory_bytes) + (has.multiprocessors >= multiprocessors) +
           (has.clock_khz >= clock_khz) + (has.l2_bytes >= l2_bytes);
  };
  return **std::ranges::max_element(devices(), {}, score);
}

}  // namespace rukh::runtime
