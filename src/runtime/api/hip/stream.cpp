// Entry points: streams and events.
#include "runtime/core/stream.hpp"

#include <algorithm>
#include <bit>

#include "runtime/api/hip/call.hpp"
#include "runtime/core/graph/recording.hpp"

using namespace rukh;
using namespace rukh::runtime;

hipError_t hipStreamCreate(hipStream_t* stream) { return hipStreamCreateWithPriority(stream, hipStreamDefault, 0); }

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned int flags) {
  return hipStreamCreateWithPriority(stream, flags, 0);
}

hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned int flags, int priority) {
  return api_call([&] {
    require(stream && (flags == hipStreamDefault || flags == hipStreamNonBlocking));
    *stream = create_stream(flags == hipStreamDefault ? Stream::Kind::blocking : Stream::Kind::non_blocking, priority);
  });
}

hipError_t hipExtStreamCreateWithCUMask(hipStream_t* stream, uint32_t words, const uint32_t* mask) {
  return api_call([&] {
    require(stream != nullptr, hipErrorInvalidHandle);
    require(words > 0 && mask);
    *stream = create_stream(Stream::Kind::blocking, 0, {mask, words});
  });
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return api_call([&] {
    require(stream && stream != hipStreamLegacy && stream != hipStreamPerThread, hipErrorInvalidHandle);
    destroy_stream(stream);
  });
}

hipError_t hipDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return api_call([&] {
    if (least) *least = kLastPriority;
    if (greatest) *greatest = kFirstPriority;
  });
}

hipError_t hipStreamGetPriority(hipStream_t stream, int* priority) {
  return api_call([&] { deref(priority) = resolve(stream)->priority(); });
}

hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t* device) {
  return api_call([&] { deref(device) = resolve(stream)->device().ordinal(); });
}

hipError_t hipStreamGetFlags(hipStream_t stream, unsigned int* flags) {
  return api_call([&] {
    require(stream && flags);
    *flags = resolve(stream)->kind() == Stream::Kind::non_blocking ? hipStreamNonBlocking : hipStreamDefault;
  });
}

hipError_t hipStreamGetId(hipStream_t stream, unsigned long long* id) {
  return api_call([&] { deref(id) = resolve(stream, hipErrorInvalidHandle)->id(); });
}

hipError_t hipStreamGetAttribute(hipStream_t stream, hipStreamAttrID attribute, hipStreamAttrValue* value) {
  return api_call([&] {
    const StreamRef found = resolve(stream, hipErrorInvalidHandle);
    switch (attribute) {
      case hipLaunchAttributeAccessPolicyWindow: deref(value).accessPolicyWindow = found->access_policy; break;
      case hipLaunchAttributeSynchronizationPolicy: deref(value).syncPolicy = found->waiting_policy; break;
      case hipLaunchAttributePriority: deref(value).priority = found->priority(); break;
      default: fail(hipErrorInvalidValue);
    }
  });
}

hipError_t hipStreamSetAttribute(hipStream_t stream, hipStreamAttrID attribute, const hipStreamAttrValue* value) {
  return api_call([&] {
    const StreamRef found = resolve(stream, hipErrorInvalidHandle);
    if (attribute == hipLaunchAttributeAccessPolicyWindow) {
      found->access_policy = deref(value).accessPolicyWindow;
      return;
    }
    require(attribute == hipLaunchAttributeSynchronizationPolicy);
    require(deref(value).syncPolicy >= hipSyncPolicyAuto && value->syncPolicy <= hipSyncPolicyBlockingSync);
    found->waiting_policy = value->syncPolicy;
  });
}

hipError_t hipStreamCopyAttributes(hipStream_t dst, hipStream_t src) {
  return api_call([&] {
    const StreamRef to = resolve(dst, hipErrorInvalidHandle);
    const StreamRef from = resolve(src, hipErrorInvalidHandle);
    to->access_policy = from->access_policy;
    to->waiting_policy = from->waiting_policy;
  });
}

int hipGetStreamDeviceId(hipStream_t stream) {
  int ordinal = -1;
  guard([&] { ordinal = resolve(stream)->device().ordinal(); });
  return ordinal;
}

hipError_t hipExtStreamGetCUMask(hipStream_t stream, uint32_t words, uint32_t* mask) {
  return api_call([&] {
    const StreamRef found = resolve(stream);
    const std::vector<std::uint32_t>& given = found->multiprocessor_mask;
    const std::uint32_t count = found->device().description().multiprocessors;
    require(mask && words >= (count + 31) / 32);
    const bool all = std::ranges::none_of(given, std::identity());
    std::fill_n(mask, words, 0);
    for (std::uint32_t i = 0; i < count; ++i) {
      const std::uint32_t bit = 1U << i % 32;
      if (all || (i / 32 < given.size() && given[i / 32] & bit)) mask[i / 32] |= bit;
    }
  });
}

hipError_t hipStreamQuery(hipStream_t stream) {
  return api_call([&] { return resolve(stream)->idle() ? hipSuccess : hipErrorNotReady; });
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return api_call([&] { wait_for(*resolve(stream)); });
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned int flags) {
  return api_call([&] {
    const auto awaited = resolve(event);
    const StreamRef waiting = resolve(stream, hipErrorInvalidHandle);
    const bool is_external = flags == hipEventWaitExternal && rocm().knows_hip_7_values;
    require(flags == hipEventWaitDefault || is_external);
    if (!is_external || !waiting->capturing()) return awaited->hold(*waiting);
    run_or_capture(Action::of(hipGraphNodeTypeWaitEvent, &hipGraphNodeParams::eventWait, {event}), *waiting);
  });
}

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data) {
  return api_call([&] {
    require(function != nullptr);
    run_or_capture(Action::of(hipGraphNodeTypeHost, &hipGraphNodeParams::host, {function, data}), *resolve(stream));
  });
}

hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void* data, unsigned int flags) {
  return api_call([&] {
    require(callback && flags == 0);
    resolve(stream)->submit(make_callback([=] { callback(stream, hipSuccess, data); }));
  });
}

hipError_t hipStreamWaitValue32(hipStream_t stream, void* pointer, uint32_t value, unsigned int flags, uint32_t mask) {
  return api_call([&] { resolve(stream)->submit(plan_wait(pointer, sizeof value, value, flags, mask)); });
}

hipError_t hipStreamWaitValue64(hipStream_t stream, void* pointer, uint64_t value, unsigned int flags, uint64_t mask) {
  return api_call([&] { resolve(stream)->submit(plan_wait(pointer, sizeof value, value, flags, mask)); });
}

hipError_t hipStreamWriteValue32(hipStream_t stream, void* pointer, uint32_t value, unsigned int) {
  return api_call([&] { resolve(stream)->submit(plan_write(pointer, sizeof value, value)); });
}

hipError_t hipStreamWriteValue64(hipStream_t stream, void* pointer, uint64_t value, unsigned int) {
  return api_call([&] { resolve(stream)->submit(plan_write(pointer, sizeof value, value)); });
}

hipError_t hipStreamBatchMemOp(hipStream_t stream, unsigned int count, hipStreamBatchMemOpParams* operations,
                               unsigned int flags) {
  return api_call([&] {
    run_or_capture(Action::from(hipBatchMemOpNodeParams{nullptr, count, operations, flags}), *resolve(stream));
  });
}

hipError_t hipEventCreate(hipEvent_t* event) { return hipEventCreateWithFlags(event, hipEventDefault); }

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned int flags) {
  return api_call([&] {
    constexpr unsigned kReleases = hipEventReleaseToDevice | hipEventReleaseToSystem | hipEventDisableSystemFence;
    require((flags & ~(kReleases | hipEventBlockingSync | hipEventDisableTiming | hipEventInterprocess)) == 0);
    require(std::popcount(flags & kReleases) <= 1 &&
            (!(flags & hipEventInterprocess) || flags & hipEventDisableTiming));
    require(event != nullptr);
    *event = create_event(flags);
  });
}

hipError_t hipEventDestroy(hipEvent_t event) {
  return api_call([&] {
    require(event != nullptr, hipErrorInvalidHandle);
    require(Events::remove(event) != nullptr, hipErrorContextIsDestroyed);
  });
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return api_call([&] { resolve(event)->record(*resolve(stream)); });
}

hipError_t hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream, unsigned int flags) {
  if (flags == hipEventRecordDefault) return hipEventRecord(event, stream);
  return api_call([&] {
    resolve(event);
    require(flags == hipEventRecordExternal);
    run_or_capture(Action::of(hipGraphNodeTypeEventRecord, &hipGraphNodeParams::eventRecord, {event}),
                   *resolve(stream));
  });
}

hipError_t hipEventQuery(hipEvent_t event) {
  return api_call([&] { return resolve(event)->reached() ? hipSuccess : hipErrorNotReady; });
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  return api_call([&] { wait_for(*resolve(event)); });
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  return api_call([&] {
    require(milliseconds != nullptr);
    return resolve(stop)->milliseconds_since(*resolve(start), *milliseconds);
  });
}
