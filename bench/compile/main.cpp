// The compile suite: how long hipcc and hipRTC take. hipcc is that of the prefix whose runtime this program has loaded.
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

/// Builds an object for both devices.
std::string with_hipcc(const char* source) {
  const auto object = std::filesystem::temp_directory_path() / ("rukh-bench-" + std::to_string(getpid()) + ".o");
  const pid_t hipcc =
      start_process({loaded_prefix() / "bin/hipcc", "-std=c++20", "-O3", "-c", kSources / source, "-o", object});
  if (!wait_for_process(hipcc).succeeded) throw std::runtime_error("hipcc failed");
  std::string code = read_file(object);
  std::filesystem::remove(object);
  return code;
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

std::string with_hiprtc_alone(const char* source) { return with_hiprtc(source, "off"); }

/// The cache is filled in the first call, which is not timed.
std::string with_hiprtc_cached(const char* source) {
  static const struct Folder {
    std::filesystem::path path = std::filesystem::temp_directory_path() / ("rukh-bench-" + std::to_string(getpid()));
    ~Folder() { std::filesystem::remove_all(path); }
  } kCache;
  return with_hiprtc(source, kCache.path);
}

struct CompileCase {
  const char *group, *name;
  std::string (*compile)(const char* source);
  const char* source;
  const char* witness;  ///< text that the compiled code must hold
  bool is_slow = false;
};

constexpr CompileCase kCases[] = {
    {"hipcc", "hipcc, no kernel", with_hipcc, "compile/inputs/no_kernel.hip", "ELF"},
    {"hipcc", "hipcc, one line", with_hipcc, "compile/inputs/one_line.hip", "scale"},
    {"hipcc", "hipcc, the kernel suite", with_hipcc, "kernels/kernels.hip", "black_scholes", true},
    {"hipRTC", "hipRTC, one line", with_hiprtc_alone, "compile/inputs/one_line.hip", "scale"},
    {"hipRTC", "hipRTC, one line, cached", with_hiprtc_cached, "compile/inputs/one_line.hip", "scale"},
};

std::vector<Listing> list(const Options& options) {
  std::vector<Listing> listed;
  for (const CompileCase& c : kCases) {
    if (!options.quick || !c.is_slow) listed.push_back({c.group, c.name});
  }
  return listed;
}

Race prepare(const std::string& name, const Options&) {
  const CompileCase& c = *std::ranges::find(kCases, name, &CompileCase::name);
  const auto run = [&c] { return time_on_host([&] { c.compile(c.source); }); };
  const auto check = [&c] { return c.compile(c.source).find(c.witness) != std::string::npos; };
  return {{.rounds = 2, .runs = 1}, {{"Rukh", run, check}}};
}

}  // namespace
}  // namespace rukh::bench

int main(int argc, char** argv) {
  using namespace rukh::bench;
  return run_suite(argc, argv, {"Times hipcc and hipRTC, alone or beside a baseline.", list, prepare});
}
