// The lines keep the words that people search ROCm's log for.
#include "runtime/core/log.hpp"

#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <string>

#include "runtime/core/observer.hpp"
#include "runtime/core/settings.hpp"
#include "runtime/core/status.hpp"
#include "runtime/device/device.hpp"
#include "support/immortal.hpp"

namespace rukh::runtime::log {
namespace {

constexpr long kErrors = 1;
constexpr long kInformation = 3;

// Bits of AMD_LOG_MASK.
constexpr long kCalls = 0x1;
constexpr long kKernels = 0x80;

constinit std::FILE* file = nullptr;
constinit long mask = 0;

bool wanted(long bit) { return level >= kInformation && mask & bit; }

void write(long at_level, const char* first, const char* second, const char* third = "") {
  const long now = std::chrono::steady_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  std::fprintf(file, ":%ld:rukh: %ld us: [pid:%d tid:%d] %s%s%s\n", at_level, now, getpid(), gettid(), first, second,
               third);
  std::fflush(file);
}

class KernelNames final : public Observer {
  AfterSubmit submitting(Stream&, device::Work& work) override {
    if (const auto* launch = std::get_if<device::Launch>(&work))
      write(kInformation, "ShaderName : ", launch->function->name);
    return nullptr;
  }
};

}  // namespace

void start() {
  const long chosen = number_setting("AMD_LOG_LEVEL");
  if (chosen <= 0) return;
  const char* stem = std::getenv("AMD_LOG_LEVEL_FILE");
  const std::string path = stem && *stem ? stem + ('_' + std::to_string(getpid())) : "";
  file = path.empty() ? stderr : std::fopen(path.c_str(), "we");
  if (!file) {
    report("cannot write the log %s, which AMD_LOG_LEVEL_FILE names: %s.", path.c_str(), std::strerror(errno));
    fail(hipErrorNotInitialized);
  }
  mask = number_setting("AMD_LOG_MASK", -1);
  level = chosen;
  if (wanted(kKernels)) add_observer(immortal<KernelNames>());
}

void entering(const char* call) {
  if (wanted(kCalls)) write(kInformation, call, " ( )");
}

void leaving(const char* call, hipError_t status) {
  const bool failed = status != hipSuccess && status != hipErrorNotReady;
  if (failed || wanted(kCalls))
    write(failed ? kErrors : kInformation, call, ": Returned ", status_or_unknown(status).name);
}

}  // namespace rukh::runtime::log
