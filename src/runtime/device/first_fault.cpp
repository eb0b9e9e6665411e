#include "runtime/device/first_fault.hpp"

#include <sys/resource.h>

#include <cstdlib>
#include <mutex>

#include "runtime/device/error.hpp"

namespace rukh::device {

bool would_survive_fault() {
  rlimit core{};
  return faults_may_be_survived && getrlimit(RLIMIT_CORE, &core) == 0 && core.rlim_cur == 0;
}

void note_fault(hipError_t status, const std::string& message, bool survives) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (!has_faulted() || !survives) report("%s", message.c_str());
  if (!survives) std::abort();
  if (!has_faulted()) first_fault = status;
}

}  // namespace rukh::device
