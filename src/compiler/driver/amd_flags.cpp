#include "compiler/driver/amd_flags.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Twine.h>
#include <llvm/Support/CommandLine.h>

#include <cstdlib>

namespace rukh::driver {
namespace {

using namespace llvm;

// Both tables hold the beginnings of flags.
constexpr StringLiteral kNeedless[] = {
    // Where AMD's tools, headers and libraries are.
    "--rocm-path=", "--hip-path=", "--rocm-device-lib-path=", "--hip-device-lib-path=", "--hip-version=",
    "--offload-inc", "--offloadlib", "--offload-arch-tool=", "--amdgpu-arch-tool=",
    // How they are run.
    "--hipcc-", "-parallel-jobs=", "--offload-jobs=", "--hip-link", "--offload-link", "--offload-new-driver",
    "-foffload-lto", "-use-staticlib", "-use-sharedlib", "--offload=amdgcn", "--offload-targets=amdgcn",
    // What they write.
    "--offload-compress", "--no-offload-compress", "--gpu-bundle-output",
    "-mcode-object-version=", "--amdhsa-code-object-version=", "-mprintf-kind=",
    // How AMD's code generator is tuned.
    "-mllvm=-amdgpu-", "-mllvm=--amdgpu-", "-famd-opt", "-fno-amd-opt", "-gheterogeneous-dwarf",
    "-gno-heterogeneous-dwarf", "-fopenmp-runtimelib=", "-fopenmp-target-fast", "-fno-openmp-target-fast",
    // What Clang has dropped since ROCm's.
    "-mevex512", "-freroll-loops", "-fno-reroll-loops", "-frelaxed-template-template-args",
    "-fno-relaxed-template-template-args", "-Wenum-constexpr-conversion", "-Wno-enum-constexpr-conversion",
    "-Wno-error=enum-constexpr-conversion", "-Wno-binding-in-condition", "-Wno-fixed-enum-extension",
    "-Wno-generic-type-extension"};

// ROCm 6.3 has Clang 18, to which these are no errors.
constexpr StringLiteral kNewErrors[] = {"-Wno-deprecated-ofast", "-Wno-missing-template-arg-list-after-template-kw",
                                        "-Wno-strict-primary-template-shadow", "-Wno-error=extraneous-template-head",
                                        "-Wno-error=underlying-atomic-qualifier-ignored"};

// Nor is all of these groups, unless -Werror makes it so.
constexpr StringLiteral kStricterWarnings[] = {"incompatible-pointer-types", "parentheses"};

// Clang 18 has none of these, so they cannot break a build with -Werror there. They are on by default or with -Wextra,
// or else common with -Weverything.
constexpr StringLiteral kNewWarnings[] = {"alloc-size",
                                          "array-compare",
                                          "c++-keyword",
                                          "cast-function-type-mismatch",
                                          "character-conversion",
                                          "dangling-assignment",
                                          "dangling-assignment-gsl",
                                          "dangling-capture",
                                          "default-const-init",
                                          "deprecated-declarations-switch-case",
                                          "deprecated-literal-operator",
                                          "deprecated-missing-comma-variadic-parameter",

                                          "enum-compare-typo",
                                          "explicit-specialization-storage-class",
                                          "friend-enum",
                                          "gcc-install-dir-libstdcxx",
                                          "implicit-enum-enum-cast",
                                          "ms-bitfield-padding",
                                          "nontrivial-memcall",
                                          "nrvo",
                                          "overriding-complex-range",
                                          "tentative-definition-array",
                                          "underlying-cv-qualifier-ignored",
                                          "uninitialized-const-pointer",
                                          "unique-object-duplication",
                                          "unnecessary-virtual-specifier",
                                          "unsafe-buffer-usage-in-libc-call",
                                          "unterminated-string-initialization"};

/// LLVM's options only tune it, and differ from one release or fork to the next.
bool is_unknown_to_llvm(StringRef flag) {
  return flag.consume_front("-mllvm=") && !cl::getRegisteredOptions().contains(flag.ltrim('-').split('=').first);
}

struct Refusal {
  StringLiteral flag;
  StringLiteral reason;
};

constexpr StringLiteral kOnlyHip = "Rukh compiles only HIP kernels for the device";
constexpr StringLiteral kOnlyAmd = "Rukh compiles HIP as for an AMD GPU; choose one with --offload-arch";

constexpr Refusal kRefusals[] = {
    {"--hipstdpar", kOnlyHip},
    {"-fopenmp-targets=amdgcn", kOnlyHip},
    {"-fopenmp-targets=nvptx", kOnlyHip},
    {"-fsycl", kOnlyHip},
    {"--offload=", kOnlyAmd},
    {"--offload-targets=", kOnlyAmd},
    {"-foffload-via-llvm", "kernels are launched through HIP's runtime only"},
    {"-fhip-emit-relocatable", "Rukh makes no machine code for AMD GPUs; use -fgpu-rdc"},
    {"--hip-device-lib=", "Rukh links its own device library; use -fgpu-rdc to add device functions"},
    {"--gpu-instrument-lib=", "Rukh does not instrument device functions"},
};

}  // namespace

bool is_needless(std::string_view flag) {
  return is_unknown_to_llvm(flag) || any_of(kNeedless, [&](StringRef start) { return flag.starts_with(start); });
}

Words with_rocms_leniency(const Words& flags) {
  Words first(std::begin(kNewErrors), std::end(kNewErrors));
  const bool strict = is_contained(flags, "-Werror");
  for (const StringRef group : strict ? ArrayRef(kNewWarnings) : ArrayRef(kStricterWarnings))
    first.push_back("-Wno-error=" + group.str());
  // Clang 18 counts a dropped value of a [[nodiscard]] type as an unused result.
  if (is_contained(flags, "-Wno-unused-result") || is_contained(flags, "-Wno-error=unused-result"))
    first.emplace_back("-Wno-error=unused-value");
  return first + flags;
}

void refuse_unsupported_flag(std::string_view flag) {
  for (const Refusal& refusal : kRefusals) {
    if (flag.starts_with(refusal.flag))
      throw Failure(("'" + Twine(flag) + "' is not supported: " + refusal.reason).str());
  }
}

void refuse_unsupported_settings() {
  if (const StringRef platform = setting("HIP_PLATFORM"); !is_contained({"", "amd", "hcc"}, platform)) {
    throw Failure("HIP_PLATFORM is '" + platform.str() + "'; unset it, as Rukh is the platform 'amd' on every device");
  }
  if (setting("HIP_CLANG_HCC_COMPAT_MODE") == "1")
    throw Failure("HIP_CLANG_HCC_COMPAT_MODE is not supported; unset it");
}

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

}  // namespace rukh::driver
