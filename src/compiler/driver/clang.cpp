#include "compiler/driver/clang.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/xxhash.h>

#include <set>

#include "compiler/driver/amd_flags.hpp"
#include "compiler/driver/process.hpp"

namespace rukh::driver {
namespace {

using namespace llvm;

constexpr const char* kCudaWrappers = RUKH_CLANG_RESOURCES "/include/cuda_wrappers";
constexpr const char* kLinker = RUKH_LLVM_BIN "/lld";

std::string with_extension(StringRef path, StringRef extension) {
  SmallString<128> changed(path);
  sys::path::replace_extension(changed, extension);
  return changed.str().str();
}

/// Both of Clang's passes see all the code, and so give the same diagnostics. This prints each one once.
class Diagnostics {
 public:
  void print(StringRef text) {
    static const Regex kColour("\x1b\\[[0-9;]*m");
    static const Regex kSummary("^[0-9]+ (warning|error)s? .*generated");
    static const Regex kHeading("(^|: )(fatal error|error|warning|remark): ");
    std::string context;  // the "In file included from" lines, which belong to the heading below them
    bool repeated = false;
    for (const StringRef line : split(text, '\n')) {
      std::string plain = line.str();
      while (kColour.match(plain)) plain = kColour.sub("", plain);
      if (plain.empty() || kSummary.match(plain)) continue;
      context += line.str() + '\n';
      if (StringRef(plain).starts_with("In file included from ")) continue;
      if (kHeading.match(plain)) repeated = earlier_.contains(plain);
      if (kHeading.match(plain)) seen_.insert(plain);
      if (!repeated) errs() << context;
      context.clear();
    }
    if (errs().has_colors()) errs().resetColor();  // it may have been left to a line that was dropped
    earlier_ = seen_;
  }

 private:
  std::set<std::string> earlier_;
  std::set<std::string> seen_;
};

class SourceCompiler {
 public:
  SourceCompiler(const CommandLine& line, const std::string& root, const Source& source,
                 compiler::DeviceOutput device_code)
      : line_(line), root_(root), source_(source), device_code_(device_code) {}

  bool compile(const std::string& output) const {
    if (source_.path != "-" && !sys::fs::exists(source_.path)) throw Failure("no such file: '" + source_.path + "'");
    if (source_.language == "hip") return compile_hip(output);
    Words flags = line_.compile;
    if (source_.language != "c++")
      erase_if(flags, [](StringRef flag) { return flag.starts_with("-std=") && flag.contains("++"); });
    // Target regions would otherwise run on the host, with no message. This makes each an error.
    if (line_.openmp_offload) flags.emplace_back("-fopenmp-offload-mandatory");
    const std::string language =
        source_.language.empty() && StringRef(source_.path).ends_with(".c") ? "c" : source_.language;
    return run(clang() + flags + dependency_flags() + stop_flag() +
               Words{"-o", output, "-x", language.empty() ? "none" : language, source_.path});
  }

 private:
  bool run(const Words& command) const { return Process(command, line_.echo).succeeded(); }

  Words clang() const { return Words{kClang, "-Qunused-arguments", "-O3"} + header_flags(root_); }

  Words stop_flag() const {
    constexpr const char* kFlags[] = {"-E", "-fsyntax-only", "-S", "-c", "-c"};
    return {kFlags[static_cast<int>(line_.stop)]};
  }

  bool writes_dependencies() const {
    return line_.stop != Stop::preprocessed &&
           (is_contained(line_.dependencies, "-MD") || is_contained(line_.dependencies, "-MMD"));
  }

  /// What Clang would call the dependency file and its target, were it not compiling to a temporary object.
  std::string product() const { return product_of(line_, source_); }
  std::string dependency_file() const { return line_.dependency_file.value_or(with_extension(product(), "d")); }

  Words dependency_flags() const {
    if (!writes_dependencies() && !line_.dependency_file) return line_.dependencies;
    Words flags = line_.dependencies + Words{"-MF", dependency_file()};
    const auto names_target = [](StringRef flag) { return flag.starts_with("-MT") || flag.starts_with("-MQ"); };
    return !writes_dependencies() || any_of(flags, names_target) ? flags : flags + Words{"-MQ", product()};
  }

  /// Clang's driver gives the -M flags to the host pass alone, if there is one.
  Words device_dependency_flags(const std::string& file) const {
    if (line_.device_only) return dependency_flags();
    if (!writes_dependencies()) return {};
    Words flags{"-Xclang", "-dependency-file", "-Xclang", file, "-Xclang", "-MT", "-Xclang", "_"};
    if (is_contained(line_.dependencies, "-MD")) flags = flags + Words{"-Xclang", "-sys-header-deps"};
    return is_contained(line_.dependencies, "-MP") ? flags + Words{"-Xclang", "-MP"} : flags;
  }

  /// The flags of both passes. They must agree on the translation unit's identity, which Clang hashes into names.
  Words hip_flags() const {
    const compiler::Target& target = line_.device.target;
    SmallString<128> identity(source_.path);
    if (const std::error_code error = sys::fs::make_absolute(identity)) throw Failure(error.message());
    identity += join(Words{target.architecture, product()} + line_.compile, "\n");
    const std::string wave_size = std::to_string(target.wave_size);
    Words flags = clang() + Words{"--offload-arch=" + target.architecture + line_.features,
                                  "--no-offload-new-driver",
                                  "-nogpuinc",
                                  "-nogpulib",
                                  "-cuid=" + utohexstr(xxh3_64bits(identity)),
                                  "-D__AMDGCN_WAVEFRONT_SIZE=" + wave_size,
                                  "-D__AMDGCN_WAVEFRONT_SIZE__=" + wave_size,
                                  "-isystem",
                                  kCudaWrappers,
                                  "-Wno-option-ignored"};
    flags.emplace_back("-Wno-deprecated-attributes");  // ROCm's Clang still expects __device__ on deduction guides
    if (line_.wrapper_header) flags = flags + Words{"-include", "__clang_hip_runtime_wrapper.h"};
    // ccache, which sets this variable for the compiler, can be told to overlook the headers of system folders.
    const std::string folder = setting("CCACHE_DISABLE").empty() ? "" : root_ + "/include/";
    flags = flags + Words{"-include", folder + "hip/amd_detail/compiler_caches.h"};
    if (target.wave_size == 64) flags.emplace_back("-mwavefrontsize64");
    if (target.check) flags = flags + Words{"-D__RUKH_CHECK__", "-gline-tables-only"};
    if (line_.relocatable) flags.emplace_back("-fgpu-rdc");
    if (sys::Process::StandardErrHasColors()) flags.emplace_back("-fcolor-diagnostics");
    flags = flags + line_.compile;
    for (const char* host_only : {"-fcf-protection=none", "-fno-sanitize=all", "-fno-openmp-simd"})
      flags = flags + Words{"-Xarch_device", host_only};
    return flags + Words{"-fno-lto", "-x", "hip"};
  }

  /// The remark flag makes Clang record source lines, for Rukh's own diagnostics, even without -g.
  static Words device_pass(const std::string& bitcode) {
    return {"--offload-device-only", "--no-gpu-bundle-output", "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes",
            "-fno-builtin-printf",   "-Rpass-missed=rukh",     "-o", bitcode};
  }

  std::optional<std::string> compile_device_code(const ScopedFile& bitcode) const {
    compiler::DeviceJob job = line_.device;
    job.output = device_code_;
    return compiler::compile_device_code(bitcode.path(), job);
  }

  bool compile_hip(const std::string& output) const {
    const Words flags = hip_flags();
    Words host_pass = dependency_flags() + stop_flag() + Words{"-o", output};
    if (!line_.device_only) host_pass.push_back("-fpass-plugin=" + root_ + "/lib/rukh/host_plugin.so");
    const bool host_text = !line_.device_only && line_.stop == Stop::assembly;
    if (line_.host_only || line_.stop == Stop::preprocessed || host_text) {
      return run(flags + host_pass +
                 Words{line_.device_only ? "--offload-device-only" : "--offload-host-only", source_.path}) &&
             (!prints_source() || append_for_caches(flags, output));
    }
    if (is_contained(line_.compile, "-emit-llvm") && !line_.device_only) {
      throw Failure("-emit-llvm needs -S or --offload-device-only");
    }

    ScopedFile object(output == "-" ? "" : output);
    const ScopedFile bitcode(ScopedFile::temporary("bc"));
    const ScopedFile messages(ScopedFile::temporary("txt"));
    const ScopedFile device_dependencies(ScopedFile::temporary("d"));
    Diagnostics diagnostics;
    const bool parsed = Process(flags + device_dependency_flags(device_dependencies.path()) +
                                    device_pass(bitcode.path()) + Words{source_.path},
                                line_.echo, &messages)
                            .succeeded();
    diagnostics.print(read_file(messages.path()));
    if (!parsed) return false;

    // The host pass writes the real output, so that what Clang names after it (coverage notes, split DWARF) is right.
    std::optional<Process> host;
    if (!line_.device_only)
      host.emplace(flags + host_pass + Words{"--offload-host-only", source_.path}, line_.echo, &messages);
    const std::optional<std::string> code = line_.stop == Stop::checked ? "" : compile_device_code(bitcode);
    const bool hosted = !host || host->succeeded();
    if (host) diagnostics.print(read_file(messages.path()));
    if (!code || !hosted) return false;

    if (line_.device_only) {
      write_file(output, *code);
    } else if (line_.stop != Stop::checked && sys::fs::is_regular_file(output) && !add_to_object(output, *code)) {
      return false;
    }
    if (writes_dependencies() && host) add_dependencies(dependency_file(), read_file(device_dependencies.path()));
    object.keep();
    return true;
  }

  bool prints_source() const {
    const auto wants_other_text = [](StringRef flag) { return is_contained({"-M", "-MM", "-P", "-dM"}, flag); };
    return line_.stop == Stop::preprocessed && none_of(line_.compile + line_.dependencies, wants_other_text);
  }

  /// ccache knows a source by its preprocessed text, so that must hold what only the device sees, and what does not
  /// come from the command line. See compiler_caches.h.
  bool append_for_caches(const Words& flags, const std::string& output) const {
    const ScopedFile text(ScopedFile::temporary("ii"));
    const bool both = !line_.host_only && !line_.device_only;
    if (both && !run(flags + Words{"-E", "-w", "--offload-device-only", "-o", text.path(), source_.path})) return false;
    const compiler::Target& target = line_.device.target;
    const Words settings = Words{target.architecture, line_.features, std::to_string(target.isas)} + line_.appended;
    std::error_code error;
    raw_fd_ostream stream(output, error, sys::fs::OF_Append);
    if (error) throw Failure("cannot write " + output + ": " + error.message());
    stream << "#if 0 // hipcc's settings, and what the device sees\n"
           << xxh3_64bits(join(settings, "\n")) << '\n'
           << read_file(text.path()) << "#endif\n";
    return true;
  }

  bool add_to_object(const std::string& object, StringRef code) const {
    const ScopedFile device(ScopedFile::temporary("o"));
    write_file(device.path(), code);
    // CMake takes the first `ld` in the output of -v for the program's link, and looks there for the system's folders.
    return run({kLinker, "-flavor", "gnu", "-r", "--threads=1", "-o", object, object, device.path()});
  }

  /// The device pass may have read headers that the host pass did not. They join the host's rule, since ccache renames
  /// the target of the first rule only.
  static void add_dependencies(const std::string& path, StringRef device_rule) {
    if (!sys::fs::is_regular_file(path)) return;
    const std::string host_rule = read_file(path);
    const auto [targets, host_files] = StringRef(host_rule).split(": ");
    size_t end = device_rule.find('\n');
    while (end != StringRef::npos && device_rule[end - 1] == '\\') end = device_rule.find('\n', end + 1);
    const StringRef phony_rules = device_rule.substr(end);
    write_file(path, (targets + device_rule.slice(1, end) + " \\\n  " + host_files + phony_rules).str());
  }

  const CommandLine& line_;
  const std::string& root_;
  const Source& source_;
  compiler::DeviceOutput device_code_;
};

}  // namespace

Words header_flags(const std::string& root) { return {"-D__HIP_PLATFORM_AMD__=1", "-isystem", root + "/include"}; }

std::string product_of(const CommandLine& line, const Source& source) {
  if (line.output) return *line.output;
  if (line.stop <= Stop::checked) return "-";
  const bool ir = line.device.output == compiler::DeviceOutput::llvm_ir;
  const bool unit = line.device_only && (ir || line.relocatable);
  const char* binary = unit ? "bc" : line.device_only ? "hipfb" : "o";
  return with_extension(sys::path::filename(source.path), line.stop != Stop::assembly ? binary : ir ? "ll" : "s");
}

bool compile(const CommandLine& line, const std::string& root, const Source& source, compiler::DeviceOutput device_code,
             const std::string& output) {
  if (source.path != "-" || source.language != "hip")
    return SourceCompiler(line, root, source, device_code).compile(output);

  // Each pass reads the source.
  const ScopedFile copy(ScopedFile::temporary("hip"));
  write_file(copy.path(), "#line 1 \"<stdin>\"\n" + read_file("/dev/stdin"));
  CommandLine from_here = line;
  from_here.compile = Words{"-iquote", "."} + line.compile;
  return SourceCompiler(from_here, root, {copy.path(), source.language, 0}, device_code).compile(output);
}

}  // namespace rukh::driver
