// The AMD GPUs that a program can be built for: one table, for the compiler, the runtime and the tools.
//
// An image names its GPU by a target ID, such as "gfx90a:xnack+", so a row can never be removed. Which instructions a
// GPU has is left to LLVM; see compiler::Target::has.
#pragma once

#include <cstdint>
#include <string_view>

namespace rukh::amd {

/// A suffix of a target ID, which may be followed by + or -.
enum Suffix : std::uint32_t { kXnack = 1, kSramEcc = 2 };

struct Gpu {
  std::string_view name;
  /// The digits of the name, read as hexadecimal, so that later GPUs compare greater. A generic family has those of
  /// its first member.
  std::uint32_t version;
  std::string_view family;  ///< the generic target whose code runs on it too
  std::uint32_t suffixes = 0;
  std::uint32_t shared_bytes = 64 << 10;  ///< for one block

  [[nodiscard]] constexpr int major() const { return static_cast<int>((version >> 12) * 10 + (version >> 8 & 15)); }
  [[nodiscard]] constexpr int minor() const { return static_cast<int>(version >> 4 & 15); }
  /// Without -mwavefrontsize64.
  [[nodiscard]] constexpr unsigned wave_size() const { return major() == 9 ? 64 : 32; }
  [[nodiscard]] constexpr bool is_generic() const { return name == family; }
  /// Textures, surfaces and arrays.
  [[nodiscard]] constexpr bool has_images() const { return version < 0x940 || major() != 9; }
  /// Whether code that was built for `target` runs on this GPU.
  [[nodiscard]] constexpr bool runs(const Gpu& target) const { return target.name == name || target.name == family; }
};

inline constexpr Gpu kGpus[] = {
    {"gfx900", 0x900, "gfx9-generic", kXnack},
    {"gfx902", 0x902, "gfx9-generic", kXnack},
    {"gfx904", 0x904, "gfx9-generic", kXnack},
    {"gfx906", 0x906, "gfx9-generic", kXnack | kSramEcc},
    {"gfx908", 0x908, "", kXnack | kSramEcc},
    {"gfx909", 0x909, "gfx9-generic", kXnack},
    {"gfx90a", 0x90a, "", kXnack | kSramEcc},
    {"gfx90c", 0x90c, "gfx9-generic", kXnack},
    {"gfx942", 0x942, "gfx9-4-generic", kXnack | kSramEcc},
    {"gfx950", 0x950, "gfx9-4-generic", kXnack | kSramEcc, 160 << 10},
    {"gfx1010", 0x1010, "gfx10-1-generic", kXnack},
    {"gfx1011", 0x1011, "gfx10-1-generic", kXnack},
    {"gfx1012", 0x1012, "gfx10-1-generic", kXnack},
    {"gfx1013", 0x1013, "gfx10-1-generic", kXnack},
    {"gfx1030", 0x1030, "gfx10-3-generic"},
    {"gfx1031", 0x1031, "gfx10-3-generic"},
    {"gfx1032", 0x1032, "gfx10-3-generic"},
    {"gfx1033", 0x1033, "gfx10-3-generic"},
    {"gfx1034", 0x1034, "gfx10-3-generic"},
    {"gfx1035", 0x1035, "gfx10-3-generic"},
    {"gfx1036", 0x1036, "gfx10-3-generic"},
    {"gfx1100", 0x1100, "gfx11-generic"},
    {"gfx1101", 0x1101, "gfx11-generic"},
    {"gfx1102", 0x1102, "gfx11-generic"},
    {"gfx1103", 0x1103, "gfx11-generic"},
    {"gfx1150", 0x1150, "gfx11-generic"},
    {"gfx1151", 0x1151, "gfx11-generic"},
    {"gfx1152", 0x1152, "gfx11-generic"},
    {"gfx1153", 0x1153, "gfx11-generic"},
    {"gfx1200", 0x1200, "gfx12-generic"},
    {"gfx1201", 0x1201, "gfx12-generic"},
    {"gfx9-generic", 0x900, "gfx9-generic", kXnack},
    {"gfx9-4-generic", 0x942, "gfx9-4-generic", kXnack | kSramEcc},
    {"gfx10-1-generic", 0x1010, "gfx10-1-generic", kXnack},
    {"gfx10-3-generic", 0x1030, "gfx10-3-generic"},
    {"gfx11-generic", 0x1100, "gfx11-generic"},
    {"gfx12-generic", 0x1200, "gfx12-generic"},
};

inline constexpr std::string_view kDefaultGpu = "gfx1030";

/// The end of a target ID, from its first colon.
constexpr std::string_view suffixes_of(std::string_view id) {
  const std::size_t colon = id.find(':');
  return colon == std::string_view::npos ? std::string_view() : id.substr(colon);
}

/// The row of a target ID, or null. gfx940 and gfx941 were early forms of gfx942, which LLVM has dropped.
constexpr const Gpu* find_gpu(std::string_view id) {
  std::string_view name = id.substr(0, id.find(':'));
  if (name == "gfx940" || name == "gfx941") name = "gfx942";
  for (const Gpu& gpu : kGpus) {
    if (gpu.name == name) return &gpu;
  }
  return nullptr;
}

/// Whether a target ID names a row, and only suffixes that it has, each once.
constexpr bool is_target_id(std::string_view id) {
  const Gpu* gpu = find_gpu(id);
  if (!gpu) return false;
  std::uint32_t left = gpu->suffixes;
  for (std::string_view rest = suffixes_of(id); !rest.empty(); rest = suffixes_of(rest.substr(1))) {
    const std::string_view word = rest.substr(1, rest.find(':', 1) - 1);
    const std::uint32_t suffix = word == "xnack+" || word == "xnack-"       ? kXnack
                                 : word == "sramecc+" || word == "sramecc-" ? kSramEcc
                                                                            : 0U;
    if ((left & suffix) == 0) return false;
    left &= ~suffix;
  }
  return true;
}

}  // namespace rukh::amd
