// ROCBLAS_CHECK_NUMERICS: reports on the NaN, infinite and subnormal numbers among a call's operands, and refuses them.
#include <hip/hip_runtime_api.h>

#include <cstdio>

#include "libs/base/call.hpp"
#include "libs/dense/blas/classify.hpp"
#include "libs/dense/rules/handle.hpp"

namespace rukh::linalg {

void RocblasHandle::inspect(const Call& call, const Operand& operand, bool is_input, bool on_host) {
  using enum Classify::Kind;
  if (operand.format.bytes == 0) return;
  void* memory = nullptr;
  check(hipHostMalloc(&memory, normal * sizeof(int), hipHostMallocDefault));
  const Memory owned(memory);
  int* const found = static_cast<int*>(memory);
  std::fill_n(found, normal, 0);

  const Classify step{operand, found};
  if (on_host) {
    run_on_host(step);
  } else {
    call.dispatch([=](Device device) { device.run(step); });
    synchronize();
  }

  const unsigned mode = numerics_checks;
  const bool abnormal =
      found[nan] || found[infinity] || (found[subnormal] && !(mode & rocblas_check_numerics_mode_only_nan_inf));
  if ((mode & rocblas_check_numerics_mode_info) || (abnormal && (mode & rocblas_check_numerics_mode_warn))) {
    std::fprintf(stderr, "Function name:\t%s :- %s :\t has_NaN %d has_zero %d has_Inf %d has_denorm %d\n",
                 call.entry().name, is_input ? "Input" : "Output", found[nan], found[zero], found[infinity],
                 found[subnormal]);
  }
  require(!abnormal || !(mode & rocblas_check_numerics_mode_fail), Status::abnormal_number);
}

}  // namespace rukh::linalg
