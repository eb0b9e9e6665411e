// Reads the processor, the cgroup's limits and the settings.
#include "runtime/device/cpu/machine.hpp"

#include <cpuid.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <string_view>

#include "runtime/device/cpu/cgroup.hpp"
#include "runtime/device/error.hpp"
#include "support/number.hpp"
#include "support/processor.hpp"

namespace rukh::device::cpu {
namespace {

std::string processor_name() {
  std::array<unsigned, 13> words{};  // 48 characters and a terminator
  for (unsigned leaf = 0; leaf < 3; ++leaf) {
    unsigned* word = &words[4 * leaf];
    __get_cpuid(0x80000002 + leaf, word, word + 1, word + 2, word + 3);
  }
  std::string name = reinterpret_cast<const char*>(words.data());
  name.erase(name.find_last_not_of(' ') + 1);
  name.erase(0, name.find_first_not_of(' '));
  return name.empty() ? "x86-64 processor" : name;
}

int usable_cores(const Affinity& affinity) {
  const long allowed = affinity.count() != 0 ? affinity.count() : sysconf(_SC_NPROCESSORS_ONLN);
  return static_cast<int>(std::min<double>(allowed, std::ceil(cgroup_cores())));
}

std::size_t usable_ram() {
  const long installed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return static_cast<std::size_t>(std::min<double>(installed, cgroup_memory_bytes()));
}

/// A number from 1 to `most`, which may end in one of `units`, each 1024 times the one before.
std::size_t setting(const char* name, std::size_t usual, std::size_t most, const char* expected,
                    std::string_view units = "") {
  const char* value = std::getenv(name);
  if (!value || !*value) return usual;
  if (const std::optional<std::size_t> number = parse_number(value, most, units)) return *number;
  report("%s is \"%s\". Set it to %s, or unset it.", name, value, expected);
  fail(hipErrorNotInitialized);
}

Machine inspect() {
  const Affinity affinity = Affinity::of_process();
  const int cores = usable_cores(affinity);
  const std::size_t ram = usable_ram();
  return {
      .processor = processor_name(),
      .isa = static_cast<image::Isa>(image::kIsaV2 + processor().level() - 2),
      .affinity = affinity,
      .cores = cores,
      .ram_bytes = ram,
      .workers = static_cast<int>(setting("RUKH_THREADS", cores, 1024, "a number from 1 to 1024")),
      .devices = static_cast<int>(setting("RUKH_CPU_DEVICES", 1, 64, "a number from 1 to 64")),
      .device_bytes =
          setting("RUKH_CPU_MEMORY", ram / 2, std::size_t{1} << 46, "a size of up to 64T, such as 512M or 8G", "KMGT"),
  };
}

}  // namespace

const Machine& machine() {
  static const Machine& kMachine = *new Machine(inspect());  // still needed by destructors that run at exit
  return kMachine;
}

}  // namespace rukh::device::cpu
