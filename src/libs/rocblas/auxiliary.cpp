// The exported functions for handles and their modes, and for facts about the library.
#include <hip/hip_runtime_api.h>
#include <rocblas/rocblas.h>

#include <array>
#include <cstdlib>
#include <string>
#include <utility>

#include "libs/dense/rules/log.hpp"
#include "libs/dense/rules/version.hpp"

using namespace rukh::linalg;

namespace {

thread_local std::size_t next_workspace_bytes = 0;

/// `read(handle)` gives a setting.
template <class T, class Read>
rocblas_status get(const char* function, rocblas_handle name, T* value, Read read) {
  return serve([&] {
    const RocblasHandle& handle = RocblasHandle::resolve(name);
    require_pointers(value != nullptr);
    *value = std::invoke(read, handle);
    trace(handle, function, *value);
  });
}

/// `setting` gets `stored`, if `value` is one of the enumerators.
template <class T, class Setting, class Stored>
rocblas_status set(const char* function, rocblas_handle name, T value, T greatest, Setting setting, Stored stored) {
  return serve([&] {
    RocblasHandle& handle = RocblasHandle::resolve(name);
    trace(handle, function, value);
    require_values(static_cast<unsigned>(value) <= greatest);
    handle.*setting = stored;
  });
}

}  // namespace

rocblas_status rocblas_create_handle(rocblas_handle* handle) {
  return serve([&] {
    require(handle != nullptr, Status::invalid_handle);
    auto made = std::make_unique<RocblasHandle>(std::exchange(next_workspace_bytes, 0), rukh::front.allows_atomics);
    *handle = static_cast<rocblas_handle>(Handle::adopt(std::move(made)));
    trace(RocblasHandle::resolve(*handle), "rocblas_create_handle");
  });
}

rocblas_status rocblas_destroy_handle(rocblas_handle handle) {
  return serve([&] {
    trace(RocblasHandle::resolve(handle), "rocblas_destroy_handle");
    Handle::destroy(handle);
  });
}

void rocblas_device_malloc_set_default_memory_size(size_t size) { next_workspace_bytes = size; }

rocblas_status rocblas_set_stream(rocblas_handle name, hipStream_t stream) {
  return serve([&] {
    RocblasHandle& handle = RocblasHandle::resolve(name);
    trace(handle, "rocblas_set_stream", stream);
    unsigned flags = 0;
    const bool implicit = stream == nullptr || stream == hipStreamLegacy || stream == hipStreamPerThread;
    require_values(implicit || hipStreamGetFlags(stream, &flags) == hipSuccess);
    handle.stream = stream;
  });
}

rocblas_status rocblas_get_stream(rocblas_handle handle, hipStream_t* stream) {
  return get(__func__, handle, stream, &RocblasHandle::stream);
}

rocblas_status rocblas_set_pointer_mode(rocblas_handle handle, rocblas_pointer_mode mode) {
  return set(__func__, handle, mode, rocblas_pointer_mode_device, &Handle::scalars_on_host,
             mode == rocblas_pointer_mode_host);
}

rocblas_status rocblas_get_pointer_mode(rocblas_handle handle, rocblas_pointer_mode* mode) {
  return get(__func__, handle, mode, [](const Handle& h) {
    return h.scalars_on_host ? rocblas_pointer_mode_host : rocblas_pointer_mode_device;
  });
}

rocblas_status rocblas_set_atomics_mode(rocblas_handle handle, rocblas_atomics_mode mode) {
  return set(__func__, handle, mode, rocblas_atomics_allowed, &RocblasHandle::atomics_mode, mode);
}

rocblas_status rocblas_get_atomics_mode(rocblas_handle handle, rocblas_atomics_mode* mode) {
  return get(__func__, handle, mode, &RocblasHandle::atomics_mode);
}

// As on an AMD GPU without xf32 instructions, asking for them succeeds and leaves the default in force.
rocblas_status rocblas_set_math_mode(rocblas_handle handle, rocblas_math_mode mode) {
  return serve([&] {
    trace(RocblasHandle::resolve(handle), "rocblas_set_math_mode", mode);
    require_values(mode == rocblas_default_math || mode == rocblas_xf32_xdl_math_op);
  });
}

rocblas_status rocblas_get_math_mode(rocblas_handle handle, rocblas_math_mode* mode) {
  return get(__func__, handle, mode, &RocblasHandle::math_mode);
}

rocblas_status rocblas_set_performance_metric(rocblas_handle handle, rocblas_performance_metric metric) {
  return set(__func__, handle, metric, rocblas_cu_efficiency_performance_metric, &RocblasHandle::performance_metric,
             metric);
}

rocblas_status rocblas_get_performance_metric(rocblas_handle handle, rocblas_performance_metric* metric) {
  return get(__func__, handle, metric, &RocblasHandle::performance_metric);
}

rocblas_status rocblas_set_start_stop_events(rocblas_handle name, hipEvent_t start, hipEvent_t stop) {
  return serve([&] {
    RocblasHandle& handle = RocblasHandle::resolve(name);
    handle.start_event = start;
    handle.stop_event = stop;
  });
}

rocblas_status rocblas_set_solution_fitness_query(rocblas_handle handle, double* fitness) {
  return serve([&] {
    RocblasHandle::resolve(handle);
    require(fitness == nullptr, Status::not_implemented);
  });
}

rocblas_pointer_mode rocblas_pointer_to_mode(void* pointer) {
  const rukh::library::KeepLastError keep;
  hipPointerAttribute_t attributes{};
  const bool on_device =
      hipPointerGetAttributes(&attributes, pointer) == hipSuccess && attributes.devicePointer == pointer;
  return on_device ? rocblas_pointer_mode_device : rocblas_pointer_mode_host;
}

const char* rocblas_status_to_string(rocblas_status status) {
  static constexpr std::array kNames = {
      "rocblas_status_success",         "rocblas_status_invalid_handle",      "rocblas_status_not_implemented",
      "rocblas_status_invalid_pointer", "rocblas_status_invalid_size",        "rocblas_status_memory_error",
      "rocblas_status_internal_error",  "rocblas_status_perf_degraded",       "rocblas_status_size_query_mismatch",
      "rocblas_status_size_increased",  "rocblas_status_size_unchanged",      "rocblas_status_invalid_value",
      "rocblas_status_continue",        "rocblas_status_check_numerics_fail", "rocblas_status_excluded_from_build",
      "rocblas_status_arch_mismatch"};
  return static_cast<unsigned>(status) < kNames.size() ? kNames[status] : "<undefined rocblas_status value>";
}

rocblas_status rocblas_get_version_string_size(size_t* size) { return version_size(rukh::front.rocblas_version, size); }

rocblas_status rocblas_get_version_string(char* buffer, size_t size) {
  return copy_version(rukh::front.rocblas_version, buffer, size);
}

void rocblas_initialize() {
  serve([] { check(hipInit(0)); });
}

void rocblas_abort() {
  serve(write_profile);
  std::abort();
}

// ROCm exports these two with no public prototype, and its own tools call them.

extern "C" ROCBLAS_EXPORT void rocblas_shutdown() { serve(write_profile); }

/// The AMD architecture that the program sees, without feature suffixes; empty if there is no device.
ROCBLAS_EXPORT std::string rocblas_internal_get_arch_name() {
  const rukh::library::KeepLastError keep;
  int device = 0;
  hipDeviceProp_t properties{};
  if (hipGetDevice(&device) != hipSuccess || hipGetDeviceProperties(&properties, device) != hipSuccess) return {};
  const std::string name = properties.gcnArchName;
  return name.substr(0, name.find(':'));
}
