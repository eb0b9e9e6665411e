#include "runtime/check/activation.hpp"

#include <cstdio>
#include <cstdlib>

#include "runtime/check/checker.hpp"
#include "runtime/core/observer.hpp"
#include "runtime/core/program.hpp"
#include "support/immortal.hpp"

namespace rukh::check {
namespace {

constinit std::atomic<bool> launched_checked = false;
constinit std::atomic<bool> launched_unchecked = false;

void report_nothing_checked() {
  static std::atomic_flag reported;
  if (reported.test_and_set()) return;
  report(
      "RUKH_CHECK is set, but none of the kernels that this program launches can be checked. Rebuild them with hipcc "
      "--rukh-check, or unset RUKH_CHECK.");
}

/// While RUKH_CHECK is set, a program must not seem to pass for want of checks.
class LaunchWatch final : public runtime::Observer {
  void preparing(const image::Kernel& kernel) override {
    if (!runtime::memory_is_checked()) {
      report_nothing_checked();
      fail(hipErrorNotSupported);
    }
    (kernel.flags & image::kChecked ? launched_checked : launched_unchecked) = true;
  }
};

class Activation final : public runtime::Tool {
  void runtime_started() override {
    if (const char* asked = std::getenv("RUKH_CHECK"); asked && *asked) runtime::add_observer(immortal<LaunchWatch>());
    if (runtime::program_target().image_flags & image::kCheckedImage && runtime::device_at(0).is_cpu()) start();
  }

  void loading(const image::Image& image) override {
    if (image.flags & image::kCheckedImage) start();
  }
};

[[gnu::constructor]] void add_tool() { runtime::tools().push_back(&immortal<Activation>()); }

}  // namespace

void require_some_checked() {
  if (launched_checked || !launched_unchecked) return;
  report_nothing_checked();
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace rukh::check
