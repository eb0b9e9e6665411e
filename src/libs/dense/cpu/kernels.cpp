// Finds the processor's instruction set and cache, once for the process.
#include "libs/dense/cpu/kernels.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "libs/dense/cpu/vector_kernels.hpp"
#include "support/processor.hpp"

namespace rukh::linalg::cpu {
namespace {

Level supported_level() { return static_cast<Level>(processor().level() - 2); }

Level allowed_level() {
  const char* setting = std::getenv("RUKH_LINALG_ISA");
  const std::string_view name = setting ? setting : "";
  if (name == "v2") return Level::v2;
  if (name == "v3") return Level::v3;
  if (name != "v4" && !name.empty())
    std::fprintf(stderr, "rukh: ignoring RUKH_LINALG_ISA=%s: set it to v2, v3 or v4, or unset it\n", setting);
  return Level::v4;
}

}  // namespace

Level highest_level() { return std::min(supported_level(), allowed_level()); }

template <class T>
const Kernels<T>& kernels() {
  static const Kernels<T> table = at_chosen_level([](auto level) { return kernels_for<T, level.value>(); });
  return table;
}

template <class T>
const VectorKernels<T>& vector_kernels() {
  static const VectorKernels<T> table =
      at_chosen_level([](auto level) { return vector_kernels_for<T, level.value>(); });
  return table;
}

Index level2_bytes() {
  static const Index bytes = std::clamp<Index>(sysconf(_SC_LEVEL2_CACHE_SIZE), 256 << 10, 2 << 20);
  return bytes;
}

#define RUKH_INSTANTIATE(T)             \
  template const Kernels<T>& kernels(); \
  template const VectorKernels<T>& vector_kernels();
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
