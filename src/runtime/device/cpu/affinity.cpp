// OpenMP binds the main thread to one core, GCC's as early as in its library's constructor. Two things remember the
// other cores: the mask that this library saw as it was loaded, and, if that was later still, OpenMP's places.
#include "runtime/device/cpu/affinity.hpp"

#include <dlfcn.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

namespace rukh::device::cpu {
namespace {

constinit Affinity first_seen{};

using Recall = const Affinity* (*)();
const Affinity* recall() { return &first_seen; }

// The loader calls a resolver before any library's constructor, and so before this library may call another.
extern "C" [[clang::disable_sanitizer_instrumentation]] Recall rukh_note_affinity() {
  long call = SYS_sched_getaffinity;
  asm volatile("syscall" : "+a"(call) : "D"(0), "S"(sizeof first_seen), "d"(&first_seen) : "rcx", "r11", "memory");
  return &recall;
}

[[gnu::ifunc("rukh_note_affinity")]] const Affinity* at_load();

void add_places(void* openmp, Affinity& affinity) {
  const auto places = reinterpret_cast<int (*)()>(dlsym(openmp, "omp_get_num_places"));
  const auto size_of = reinterpret_cast<int (*)(int)>(dlsym(openmp, "omp_get_place_num_procs"));
  const auto cores_of = reinterpret_cast<void (*)(int, int*)>(dlsym(openmp, "omp_get_place_proc_ids"));
  if (!places || !size_of || !cores_of) return;
  for (int place = places(); place-- > 0;) {
    std::vector<int> cores(size_of(place));
    cores_of(place, cores.data());
    for (const int core : cores) CPU_SET_S(core, sizeof affinity.mask, affinity.mask.data());
  }
}

}  // namespace

Affinity Affinity::of_process() {
  Affinity affinity{};
  sched_getaffinity(0, sizeof affinity.mask, affinity.mask.data());
  if (std::ranges::none_of(std::array{"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"}, std::getenv))
    return affinity;
  CPU_OR_S(sizeof affinity.mask, affinity.mask.data(), affinity.mask.data(), at_load()->mask.data());
  for (const char* name : {"libgomp.so.1", "libomp.so.5", "libomp.so", "libiomp5.so"}) {
    void* openmp = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (!openmp) continue;
    add_places(openmp, affinity);
    dlclose(openmp);
  }
  return affinity;
}

}  // namespace rukh::device::cpu
