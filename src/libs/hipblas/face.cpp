#include "libs/hipblas/face.hpp"

#include <memory_resource>
#include <vector>

#include "libs/dense/rules/handle.hpp"

namespace rukh::linalg::face {
namespace {

struct Failure {
  hipblasStatus_t status;
};

hipblasStatus_t translate(rocblas_status status) {
  switch (status) {
    case rocblas_status_success:
    case rocblas_status_size_increased:
    case rocblas_status_size_unchanged: return HIPBLAS_STATUS_SUCCESS;
    case rocblas_status_invalid_handle: return HIPBLAS_STATUS_NOT_INITIALIZED;
    case rocblas_status_not_implemented: return HIPBLAS_STATUS_NOT_SUPPORTED;
    case rocblas_status_invalid_pointer:
    case rocblas_status_invalid_size:
    case rocblas_status_invalid_value: return HIPBLAS_STATUS_INVALID_VALUE;
    case rocblas_status_memory_error: return HIPBLAS_STATUS_ALLOC_FAILED;
    case rocblas_status_internal_error: return HIPBLAS_STATUS_INTERNAL_ERROR;
    default: return HIPBLAS_STATUS_UNKNOWN;
  }
}

/// A value such as HIPBLAS_FILL_MODE_FULL has a name, and so it is left for the routine to refuse.
rocblas_status enter_if_named(const Entry& entry, void* handle, std::span<const Argument> arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (const Enumeration* kind = entry.routine.parameters[i].enumeration)
      require_enum(arguments[i].value >= kind->first && arguments[i].value < kind->first + std::ssize(kind->letters));
  }
  return linalg::serve(entry, static_cast<rocblas_handle>(handle), arguments);
}

}  // namespace

void refuse(hipblasStatus_t status) { throw Failure{status}; }

void check(rocblas_status status) {
  if (translate(status) != HIPBLAS_STATUS_SUCCESS) refuse(translate(status));
}

hipblasStatus_t failure() noexcept {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure.status;
  } catch (...) {
    return translate(to_rocblas(current_failure()));
  }
}

rocblas_status attempt(const Entry& entry, void* handle, std::initializer_list<Argument> arguments) {
  const std::span<const Parameter> parameters = entry.routine.parameters;
  if (arguments.size() == parameters.size()) return enter_if_named(entry, handle, arguments);

  std::byte room[32 * sizeof(Argument)];
  std::pmr::monotonic_buffer_resource memory(room, sizeof room);
  std::pmr::vector<Argument> all(&memory);
  all.reserve(parameters.size());
  const Argument* given = arguments.begin();
  for (const Parameter& parameter : parameters) {
    const bool counts = parameter.kind == Parameter::count;
    const bool absent = parameter.kind == Parameter::stride
                            ? entry.form != Form::strided
                            : entry.form == Form::plain && (counts || parameter.kind == Parameter::pivot_stride);
    require(absent || given != arguments.end(), Status::internal_error);
    all.push_back(absent ? Argument(counts ? 1 : 0) : *given++);
  }
  require(given == arguments.end(), Status::internal_error);
  return enter_if_named(entry, handle, all);
}

void serve(const Entry& entry, void* handle, std::initializer_list<Argument> arguments) {
  check(attempt(entry, handle, arguments));
}

void create(void** handle) {
  if (!handle) refuse(HIPBLAS_STATUS_HANDLE_IS_NULLPTR);
  check(rocblas_create_handle(reinterpret_cast<rocblas_handle*>(handle)));
}

}  // namespace rukh::linalg::face
