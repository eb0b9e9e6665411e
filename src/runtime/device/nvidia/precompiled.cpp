#include "runtime/device/nvidia/precompiled.hpp"

#include <future>
#include <map>
#include <mutex>
#include <vector>

#include "support/immortal.hpp"

namespace rukh::device::nvidia {
namespace {

/// A library belongs to no context.
class Libraries {
 public:
  CUlibrary find(std::string_view ptx) {
    const std::lock_guard lock(mutex_);
    const auto found = by_ptx_.find(ptx);
    return found == by_ptx_.end() ? nullptr : found->second;
  }

  // The driver may put the work off until a context asks for the module.
  void compile(const std::string& ptx) {
    CUlibrary library = find(ptx);
    CUmodule module = nullptr;
    if (!library && cuLibraryLoadData(&library, ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0) != kSuccess)
      return;
    if (cuLibraryGetModule(&module, library) != kSuccess) return;
    const std::lock_guard lock(mutex_);
    by_ptx_.emplace(ptx, library);
  }

 private:
  std::mutex mutex_;
  std::map<std::string, CUlibrary, std::less<>> by_ptx_;
};

}  // namespace

void precompile(std::span<const std::string> modules, const DriverContext& context, const DriverContext::IdleLock&) {
  std::vector<std::future<void>> jobs;
  for (const std::string& ptx : modules) {
    jobs.push_back(std::async(std::launch::async | std::launch::deferred, [&] {
      context.enter();
      immortal<Libraries>().compile(ptx);
    }));
  }
  for (std::future<void>& job : jobs) job.get();
}

CUmodule precompiled_module(std::string_view ptx) {
  CUmodule module = nullptr;
  if (CUlibrary library = immortal<Libraries>().find(ptx)) check(cuLibraryGetModule(&module, library));
  return module;
}

}  // namespace rukh::device::nvidia
