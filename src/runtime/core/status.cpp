#include "runtime/core/status.hpp"

#include <algorithm>
#include <iterator>

#include "runtime/core/runtime.hpp"

namespace rukh::runtime {
namespace {

#define RUKH_STATUS(name, text) {name, #name, text}
constexpr Status kStatuses[] = {
    RUKH_STATUS(hipSuccess, "no error"),
    RUKH_STATUS(hipErrorInvalidValue, "invalid argument"),
    RUKH_STATUS(hipErrorOutOfMemory, "out of memory"),
    RUKH_STATUS(hipErrorNotInitialized, "initialization error"),
    RUKH_STATUS(hipErrorDeinitialized, "driver shutting down"),
    RUKH_STATUS(hipErrorProfilerDisabled, "the profiler is disabled"),
    RUKH_STATUS(hipErrorProfilerNotInitialized, "the profiler is not initialized"),
    RUKH_STATUS(hipErrorProfilerAlreadyStarted, "the profiler has already started"),
    RUKH_STATUS(hipErrorProfilerAlreadyStopped, "the profiler has already stopped"),
    RUKH_STATUS(hipErrorInvalidConfiguration, "invalid configuration argument"),
    RUKH_STATUS(hipErrorInvalidPitchValue, "invalid pitch argument"),
    RUKH_STATUS(hipErrorInvalidSymbol, "invalid device symbol"),
    RUKH_STATUS(hipErrorInvalidDevicePointer, "invalid device pointer"),
    RUKH_STATUS(hipErrorInvalidMemcpyDirection, "invalid direction for a copy"),
    RUKH_STATUS(hipErrorInsufficientDriver, "the driver is too old"),
    RUKH_STATUS(hipErrorMissingConfiguration, "the launch has no configuration"),
    RUKH_STATUS(hipErrorPriorLaunchFailure, "an earlier launch failed"),
    RUKH_STATUS(hipErrorInvalidDeviceFunction, "invalid device function"),
    RUKH_STATUS(hipErrorNoDevice, "no device was found"),
    RUKH_STATUS(hipErrorInvalidDevice, "invalid device ordinal"),
    RUKH_STATUS(hipErrorInvalidImage, "invalid kernel image"),
    RUKH_STATUS(hipErrorInvalidContext, "invalid device context"),
    RUKH_STATUS(hipErrorContextAlreadyCurrent, "the context is already current"),
    RUKH_STATUS(hipErrorMapFailed, "mapping failed"),
    RUKH_STATUS(hipErrorUnmapFailed, "unmapping failed"),
    RUKH_STATUS(hipErrorArrayIsMapped, "the array is mapped"),
    RUKH_STATUS(hipErrorAlreadyMapped, "the resource is already mapped"),
    RUKH_STATUS(hipErrorNoBinaryForGpu, "the program has no code for this device"),
    RUKH_STATUS(hipErrorAlreadyAcquired, "the resource is already acquired"),
    RUKH_STATUS(hipErrorNotMapped, "the resource is not mapped"),
    RUKH_STATUS(hipErrorNotMappedAsArray, "the resource is not mapped as an array"),
    RUKH_STATUS(hipErrorNotMappedAsPointer, "the resource is not mapped as a pointer"),
    RUKH_STATUS(hipErrorECCNotCorrectable, "uncorrectable memory error"),
    RUKH_STATUS(hipErrorUnsupportedLimit, "the device has no such limit"),
    RUKH_STATUS(hipErrorContextAlreadyInUse, "the context is already in use"),
    RUKH_STATUS(hipErrorPeerAccessUnsupported, "these devices cannot be peers"),
    RUKH_STATUS(hipErrorInvalidKernelFile, "invalid kernel file"),
    RUKH_STATUS(hipErrorInvalidGraphicsContext, "invalid graphics context"),
    RUKH_STATUS(hipErrorInvalidSource, "invalid kernel source"),
    RUKH_STATUS(hipErrorFileNotFound, "file not found"),
    RUKH_STATUS(hipErrorSharedObjectSymbolNotFound, "shared object symbol not found"),
    RUKH_STATUS(hipErrorSharedObjectInitFailed, "a shared object did not initialize"),
    RUKH_STATUS(hipErrorOperatingSystem, "a system call failed"),
    RUKH_STATUS(hipErrorInvalidHandle, "invalid resource handle"),
    RUKH_STATUS(hipErrorIllegalState, "the operation is not allowed in this state"),
    RUKH_STATUS(hipErrorNotFound, "named symbol not found"),
    RUKH_STATUS(hipErrorNotReady, "device not ready"),
    RUKH_STATUS(hipErrorIllegalAddress, "a kernel accessed an illegal address"),
    RUKH_STATUS(hipErrorLaunchOutOfResources, "the launch needs too many resources"),
    RUKH_STATUS(hipErrorLaunchTimeOut, "the launch timed out"),
    RUKH_STATUS(hipErrorPeerAccessAlreadyEnabled, "peer access is already enabled"),
    RUKH_STATUS(hipErrorPeerAccessNotEnabled, "peer access is not enabled"),
    RUKH_STATUS(hipErrorSetOnActiveProcess, "cannot be set while the device is active"),
    RUKH_STATUS(hipErrorContextIsDestroyed, "context is destroyed"),
    RUKH_STATUS(hipErrorAssert, "an assertion failed in a kernel"),
    RUKH_STATUS(hipErrorHostMemoryAlreadyRegistered, "the memory is already registered"),
    RUKH_STATUS(hipErrorHostMemoryNotRegistered, "the memory is not registered"),
    RUKH_STATUS(hipErrorLaunchFailure, "unspecified launch failure"),
    RUKH_STATUS(hipErrorCooperativeLaunchTooLarge, "too many blocks for a cooperative launch"),
    RUKH_STATUS(hipErrorNotSupported, "operation not supported"),
    RUKH_STATUS(hipErrorStreamCaptureUnsupported, "not allowed while a stream is capturing"),
    RUKH_STATUS(hipErrorStreamCaptureInvalidated, "an earlier error invalidated the capture"),
    RUKH_STATUS(hipErrorStreamCaptureMerge, "this would merge two captures"),
    RUKH_STATUS(hipErrorStreamCaptureUnmatched, "the capture did not begin in this stream"),
    RUKH_STATUS(hipErrorStreamCaptureUnjoined, "a stream of the capture was not joined"),
    RUKH_STATUS(hipErrorStreamCaptureIsolation, "this would cross the boundary of a capture"),
    RUKH_STATUS(hipErrorStreamCaptureImplicit, "the null stream would depend on a capturing stream"),
    RUKH_STATUS(hipErrorCapturedEvent, "the event was recorded in a capture"),
    RUKH_STATUS(hipErrorStreamCaptureWrongThread, "the capture began in another thread"),
    RUKH_STATUS(hipErrorGraphExecUpdateFailure, "the executable graph cannot be updated so"),
    RUKH_STATUS(hipErrorInvalidChannelDescriptor, "invalid channel descriptor"),
    RUKH_STATUS(hipErrorInvalidTexture, "invalid texture"),
    RUKH_STATUS(hipErrorUnknown, "unknown error"),
    RUKH_STATUS(hipErrorRuntimeMemory, "the runtime ran out of memory"),
    RUKH_STATUS(hipErrorRuntimeOther, "the runtime failed"),
};

constexpr Status kStatusesOfHip7[] = {
    RUKH_STATUS(hipErrorInvalidResourceType, "invalid type of resource"),
    RUKH_STATUS(hipErrorInvalidResourceConfiguration, "invalid configuration of a resource"),
    RUKH_STATUS(hipErrorStreamDetached, "the stream's execution context has been destroyed"),
    RUKH_STATUS(hipErrorInvalidClusterSize, "invalid size of a cluster"),
};

const Status* find_in(std::span<const Status> statuses, hipError_t value) {
  const auto status = std::ranges::find(statuses, value, &Status::value);
  return status == statuses.end() ? nullptr : &*status;
}

}  // namespace

const Status* find_status(hipError_t value) {
  const Status* status = find_in(kStatuses, value);
  return status || !rocm().knows_hip_7_values ? status : find_in(kStatusesOfHip7, value);
}

const Status& status_or_unknown(hipError_t value) {
  const Status* status = find_status(value);
  return *(status ? status : find_status(hipErrorUnknown));
}

}  // namespace rukh::runtime
