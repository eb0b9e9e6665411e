// What rocBLAS adds to a handle: its settings, its logs and its status codes.
#include "libs/dense/rules/handle.hpp"

#include <cstdlib>
#include <optional>

#include "libs/dense/rules/log.hpp"
#include "libs/dense/rules/solver_log.hpp"

namespace rukh::linalg {
namespace {

constexpr std::size_t kDefaultWorkspaceBytes = std::size_t{32} << 20;

std::optional<std::size_t> setting(const char* name) {
  const char* text = std::getenv(name);
  return text ? std::optional(std::strtoull(text, nullptr, 0)) : std::nullopt;
}

}  // namespace

RocblasHandle::RocblasHandle(std::size_t workspace_bytes, bool allows_atomics) {
  if (const auto fixed = setting("ROCBLAS_DEVICE_MEMORY_SIZE"))
    arena.allocate(*fixed, Arena::Owner::user_managed);
  else
    arena.allocate(workspace_bytes ? workspace_bytes : kDefaultWorkspaceBytes, Arena::Owner::managed);
  if (setting("ROCBLAS_DEFAULT_ATOMICS_MODE").value_or(allows_atomics) == 0) atomics_mode = rocblas_atomics_not_allowed;
  layers = setting("ROCBLAS_LAYER").value_or(0);
  numerics_checks = setting("ROCBLAS_CHECK_NUMERICS").value_or(0);
  open_logs(layers);
}

void RocblasHandle::log(const Entry& entry, std::span<const Argument> arguments, const std::function<void()>& work) {
  if (!entry.routine.is_blas && solver_log::active()) return solver_log::around(*this, entry, arguments, work);
  if (entry.routine.is_blas && layers != 0) log_call(*this, entry, arguments);
  work();
}

rocblas_status to_rocblas(Status status) {
  switch (status) {
    case Status::success: return rocblas_status_success;
    case Status::invalid_handle: return rocblas_status_invalid_handle;
    case Status::invalid_pointer: return rocblas_status_invalid_pointer;
    case Status::invalid_size: return rocblas_status_invalid_size;
    case Status::invalid_value: return rocblas_status_invalid_value;
    case Status::not_implemented: return rocblas_status_not_implemented;
    case Status::out_of_memory: return rocblas_status_memory_error;
    case Status::no_kernel_for_device: return rocblas_status_arch_mismatch;
    case Status::abnormal_number: return rocblas_status_check_numerics_fail;
    case Status::size_increased: return rocblas_status_size_increased;
    case Status::size_unchanged: return rocblas_status_size_unchanged;
    case Status::size_query_mismatch: return rocblas_status_size_query_mismatch;
    case Status::internal_error: break;
  }
  return rocblas_status_internal_error;
}

rocblas_status serve(const Entry& entry, rocblas_handle handle, std::span<const Argument> arguments) noexcept {
  return to_rocblas(enter(entry, handle, arguments));
}

}  // namespace rukh::linalg
