// Reading the settings, refusing some, and making launches and copies wait.
#include "runtime/core/settings.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "runtime/core/observer.hpp"
#include "runtime/core/program.hpp"
#include "runtime/core/stream.hpp"
#include "runtime/device/first_fault.hpp"
#include "runtime/seen_gpu.hpp"
#include "support/immortal.hpp"

namespace rukh::runtime {
namespace {

[[noreturn]] void refuse(const char* name, const std::string& reason) {
  report("%s is \"%s\", %s. Unset it.", name, std::getenv(name), reason.c_str());
  fail(hipErrorNotInitialized);
}

/// These take something away from AMD's device, or ask for something that only its runtime has.
void refuse_unsupported() {
  const auto refuse_if = [](bool asked, const char* name) {
    if (asked) refuse(name, "which Rukh does not support");
  };
  for (const char* name : {"GPU_ENABLE_COOP_GROUPS", "HIP_MEM_POOL_SUPPORT", "HIP_VMEM_MANAGE_SUPPORT",
                           "HSA_LOCAL_MEMORY_ENABLE", "ROC_ENABLE_LARGE_BAR"})
    refuse_if(number_setting(name, 1) == 0, name);
  for (const char* name : {"GPU_DUMP_CODE_OBJECT", "HSA_DISABLE_IMAGE"}) refuse_if(number_setting(name) != 0, name);
  for (const char* name : {"GPU_MAX_HEAP_SIZE", "GPU_SINGLE_ALLOC_PERCENT"})
    refuse_if(number_setting(name, 100) < 100, name);
  for (const char* name : {"HSA_TOOLS_LIB", "ROC_GLOBAL_CU_MASK"}) {
    const char* value = std::getenv(name);
    refuse_if(value && *value, name);
  }
}

/// The device is always what the program was built for. On AMD, a program does not run on any other.
void check_architecture() {
  if (!asked_gpu().empty() && !amd::is_target_id(asked_gpu())) refuse("RUKH_ARCH", "which is no GPU that Rukh knows");
  constexpr const char* kName = "HSA_OVERRIDE_GFX_VERSION";
  const char* value = std::getenv(kName);
  if (!value || !*value) return;
  std::string wanted = "gfx";
  for (int part = 0; part < 3; ++part) {
    char* end = nullptr;
    const unsigned long number = std::strtoul(value, &end, 10);
    wanted += part == 0 || number > 15 ? std::to_string(number) : std::string(1, "0123456789abcdef"[number]);
    value = *end == '.' ? end + 1 : end;
  }
  const std::string built = program_target().architecture;
  if (amd::find_gpu(built) != amd::find_gpu(wanted)) refuse(kName, "but this program's device is " + built);
}

/// A library's task stands for its kernels, and ROCm counts a fill as a copy.
class Serializer final : public Observer {
 public:
  static constexpr long kBefore = 1;
  static constexpr long kAfter = 2;

  AfterSubmit submitting(Stream& stream, device::Work& work) override {
    const bool computes = std::holds_alternative<device::Launch>(work) || std::holds_alternative<device::Task>(work);
    const bool moves = std::holds_alternative<device::Copy>(work) || std::holds_alternative<device::Fill>(work);
    const long when = everything | (computes ? kernels : moves ? copies : 0);
    if (when & kBefore) stream.queue().synchronize();
    return when & kAfter ? AfterSubmit([&stream] { stream.queue().synchronize(); }) : nullptr;
  }

  const long kernels = number_setting("AMD_SERIALIZE_KERNEL") | (number_setting("HIP_LAUNCH_BLOCKING") ? kAfter : 0);
  const long copies = number_setting("AMD_SERIALIZE_COPY");
  const long everything = number_setting("AMD_OCL_WAIT_COMMAND") ? kAfter : 0;
};

}  // namespace

long number_setting(const char* name, long usual) {
  const char* value = std::getenv(name);
  return !value ? usual : std::string_view(value) == "true" ? 1 : std::strtol(value, nullptr, 0);
}

void apply_settings() {
  refuse_unsupported();
  check_architecture();
  settings.hidden_free_bytes = static_cast<std::size_t>(std::max(0L, number_setting("HIP_HIDDEN_FREE_MEM"))) << 20;
  settings.first_heap_bytes = number_setting("HIP_INITIAL_DM_SIZE", settings.first_heap_bytes);
  settings.print_graphs = number_setting("DEBUG_HIP_GRAPH_DOT_PRINT") != 0;
  device::faults_may_be_survived = rocm().survives_faults && number_setting("HIP_SKIP_ABORT_ON_GPU_ERROR", 1) != 0;
  auto& serializer = immortal<Serializer>();
  if (serializer.kernels | serializer.copies | serializer.everything) add_observer(serializer);
}

}  // namespace rukh::runtime
