// rocBLAS's handle, which rocSOLVER shares, and how the exported functions of both enter the library.
#pragma once

#include <rocblas/internal/rocblas-enums.h>

#include <initializer_list>

#include "libs/base/handle.hpp"

namespace rukh::linalg {

class RUKH_LINALG_EXPORT RocblasHandle final : public Handle {
 public:
  /// On the current device, set up from the environment. A `workspace_bytes` of 0 asks for the default.
  RocblasHandle(std::size_t workspace_bytes, bool allows_atomics);

  static RocblasHandle& resolve(rocblas_handle name) { return static_cast<RocblasHandle&>(Handle::resolve(name)); }

  void log(const Entry& entry, std::span<const Argument> arguments, const std::function<void()>& work) override;
  bool inspects(const Routine& routine) const override { return numerics_checks != 0 && routine.is_blas; }
  void inspect(const Call& call, const Operand& operand, bool is_input, bool on_host) override;

  rocblas_atomics_mode atomics_mode = rocblas_atomics_allowed;
  rocblas_math_mode math_mode = rocblas_default_math;
  rocblas_performance_metric performance_metric = rocblas_default_performance_metric;
  unsigned layers = 0;           ///< of rocblas_layer_mode
  unsigned numerics_checks = 0;  ///< of rocblas_check_numerics_mode
};

RUKH_LINALG_EXPORT rocblas_status to_rocblas(Status status);

/// The body of an exported function that is no routine.
template <class Body>
rocblas_status serve(Body&& body) noexcept {
  return to_rocblas(guarded(body));
}

/// The body of an exported routine.
RUKH_LINALG_EXPORT rocblas_status serve(const Entry& entry, rocblas_handle handle,
                                        std::span<const Argument> arguments) noexcept;

inline rocblas_status serve(const Entry& entry, rocblas_handle handle, std::initializer_list<Argument> arguments) {
  return serve(entry, handle, std::span(arguments.begin(), arguments.size()));
}

}  // namespace rukh::linalg
