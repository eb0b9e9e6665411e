// The compile suite: how long hipcc and hipRTC take. hipcc is that of the prefix whose runtime this program has loaded.
// Its peer is stock Clang, which compiles the same file for one AMD GPU.
#include <hip/hiprtc.h>

#include <fstream>
#include <sstream>

#include "harness/clock.hpp"
#include "harness/process.hpp"
#include "harness/suite.hpp"

namespace rukh::bench {
namespace {

const std::filesystem::path kSources = RUKH_BENCH_SOURCES;

std::string read_file(const std::filesystem::path& path) {
  const std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  return (std::ostringstream() << file.rdbuf()).str();
}

/// A cache of this process's own. A case fills it in its first call, which is not timed.
std::string own_cache() {
  static const struct Folder {
    std::filesystem::path path = std::filesystem::temp_directory_path() / ("rukh-bench-" + std::to_string(getpid()));
    ~Folder() { std::filesystem::remove_all(path); }
  } kCache;
  return kCache.path;
}

struct Input {
  const char* source;
  int length = 0;  ///< for a source that repeats a line
};

std::string object_from(std::vector<std::string> command, const Input& input, const std::string& cache) {
  const auto object = std::filesystem::temp_directory_path() / ("rukh-bench-" + std::to_string(getpid()) + ".o");
  if (input.length != 0) command.push_back("-DLENGTH=" + std::to_string(input.length));
  command.insert(command.end(), {"-std=c++20", "-O3", "-c", kSources / input.source, "-o", object});
  if (!wait_for_process(start_process(command, {{"RUKH_CACHE", cache}})).succeeded)
    throw std::runtime_error(command.front() + " failed");
  std::string code = read_file(object);
  std::filesystem::remove(object);
  return code;
}

// Both build an object for both devices.
std::string with_hipcc(const Input& input) { return object_from({loaded_prefix() / "bin/hipcc"}, input, own_cache()); }
std::string with_hipcc_alone(const Input& input) { return object_from({loaded_prefix() / "bin/hipcc"}, input, "off"); }

/// Clang's own choice of device libraries leaves out one that Debian's older release needs.
std::string with_clang(const Input& input) {
  std::vector<std::string> command{std::filesystem::path(RUKH_LLVM_BIN) / "clang++",
                                   "-x",
                                   "hip",
                                   "--offload-arch=gfx1030",
                                   "--rocm-path=" + loaded_prefix().string(),
                                   "--hip-version=6.3.0",
                                   std::string("--rocm-device-lib-path=") + RUKH_AMD_BITCODE,
                                   "-mcode-object-version=5",
                                   "-D__AMDGCN_WAVEFRONT_SIZE=32",
                                   "-D__HIP_PLATFORM_AMD__"};
  for (const char* library :
       {"hip", "ocml", "ockl", "oclc_daz_opt_off", "oclc_unsafe_math_off", "oclc_finite_only_off",
        "oclc_correctly_rounded_sqrt_on", "oclc_wavefrontsize64_off", "oclc_isa_version_1030", "oclc_abi_version_500"})
    command.push_back(std::string("--hip-device-lib=") + library + ".bc");
  return object_from(std::move(command), input, "off");
}

std::string with_hiprtc(const char* source, const std::string& cache) {
  setenv("RUKH_CACHE", cache.c_str(), 1);
  const auto require = [](hiprtcResult result) {
    if (result != HIPRTC_SUCCESS) throw std::runtime_error(hiprtcGetErrorString(result));
  };
  hiprtcProgram program = nullptr;
  require(hiprtcCreateProgram(&program, read_file(kSources / source).c_str(), "source.hip", 0, nullptr, nullptr));
  require(hiprtcCompileProgram(program, 0, nullptr));
  std::size_t size = 0;
  require(hiprtcGetCodeSize(program, &size));
  std::string code(size, 0);
  require(hiprtcGetCode(program, code.data()));
  require(hiprtcDestroyProgram(&program));
  return code;
}

std::string with_hiprtc_alone(const Input& input) { return with_hiprtc(input.source, "off"); }
std::string with_hiprtc_cached(const Input& input) { return with_hiprtc(input.source, own_cache()); }

using Compiler = std::string (*)(const Input& input);

struct CompileCase {
  const char *group, *name;
  Compiler compile;
  Compiler peer;
  Input input;
  const char* witness;  ///< text that the compiled code must hold
  bool is_slow = false;
};

constexpr Input kOneLine{"compile/inputs/one_line.hip"};

constexpr CompileCase kCases[] = {
    {"hipcc", "hipcc, no kernel", with_hipcc, with_clang, {"compile/inputs/no_kernel.hip"}, "ELF"},
    {"hipcc", "hipcc, one line", with_hipcc, with_clang, kOneLine, "scale"},
    {"hipcc", "hipcc, one line, no cache", with_hipcc_alone, with_clang, kOneLine, "scale"},
    {"hipcc", "hipcc, attention", with_hipcc, with_clang, {"compile/inputs/attention.hip"}, "scores", true},
    {"hipcc", "hipcc, quantised products", with_hipcc, with_clang, {"compile/inputs/quantised.hip"}, "product", true},
    {"hipcc", "hipcc, the kernel suite", with_hipcc, nullptr, {"kernels/kernels.hip"}, "black_scholes", true},
    {"growth", "50 math calls", with_hipcc, with_clang, {"compile/inputs/math_calls.hip", 50}, "rates", true},
    {"growth", "500 math calls", with_hipcc, with_clang, {"compile/inputs/math_calls.hip", 500}, "rates", true},
    {"growth", "50 moves", with_hipcc, with_clang, {"compile/inputs/accesses.hip", 50}, "moves", true},
    {"growth", "500 moves", with_hipcc, with_clang, {"compile/inputs/accesses.hip", 500}, "moves", true},
    {"growth", "50 cases", with_hipcc, with_clang, {"compile/inputs/cases.hip", 50}, "interpret", true},
    {"growth", "500 cases", with_hipcc, with_clang, {"compile/inputs/cases.hip", 500}, "interpret", true},
    {"hipRTC", "hipRTC, one line", with_hiprtc_alone, nullptr, kOneLine, "scale"},
    {"hipRTC", "hipRTC, one line, cached", with_hiprtc_cached, nullptr, kOneLine, "scale"},
};

std::vector<Listing> list(const Options& options) {
  std::vector<Listing> listed;
  for (const CompileCase& c : kCases) {
    if (!options.quick || !c.is_slow) listed.push_back({c.group, c.name});
  }
  return listed;
}

Race prepare(const std::string& name, const Options& options) {
  const CompileCase& c = *std::ranges::find(kCases, name, &CompileCase::name);
  const auto contender = [&c](const char* who, Compiler compile) {
    return Contender{who, [=, &c] { return time_on_host([&] { compile(c.input); }); },
                     [=, &c] { return compile(c.input).find(c.witness) != std::string::npos; }};
  };
  Race race{{.rounds = 2, .runs = 1}, {contender("Rukh", c.compile)}};
  if (c.peer && options.wants("clang")) race.contenders.push_back(contender("clang", c.peer));
  return race;
}

}  // namespace
}  // namespace rukh::bench

int main(int argc, char** argv) {
  using namespace rukh::bench;
  return run_suite(
      argc, argv, {"Times hipcc beside stock Clang's compile for AMD, and hipRTC.", list, prepare, nullptr, {"clang"}});
}
