#include "compiler/driver/toolchain.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/xxhash.h>

#include <deque>
#include <set>

#include "compiler/driver/process.hpp"

namespace rukh::driver {
namespace {

using namespace llvm;

constexpr const char* kClang = RUKH_LLVM_BIN "/clang++";
constexpr const char* kCudaWrappers = RUKH_CLANG_RESOURCES "/include/cuda_wrappers";
constexpr const char* kLinker = RUKH_LLVM_BIN "/ld.lld";

Words operator+(Words words, const Words& more) {
  append_range(words, more);
  return words;
}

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

class Toolchain {
 public:
  Toolchain(const CommandLine& line, std::string root) : line_(line), root_(std::move(root)) {}

  bool build() const {
    if (!line_.has_inputs) return run(Words{kClang} + line_.link);  // a question such as -dumpmachine, or a mistake
    if (line_.stop == Stop::linked) return link();
    if (line_.sources.empty()) throw Failure("no source files to compile");
    const auto failed = [&](const Source& source) {
      return !compile(source, line_.output.value_or(default_output(source)));
    };
    return count_if(line_.sources, failed) == 0;
  }

 private:
  bool run(const Words& command) const { return Process(command, line_.verbose).succeeded(); }

  std::string default_output(const Source& source) const {
    if (line_.stop <= Stop::checked) return "-";
    const bool ir = line_.device.output == compiler::DeviceOutput::llvm_ir;
    return with_extension(sys::path::filename(source.path), line_.stop != Stop::assembly ? "o" : ir ? "ll" : "s");
  }

  bool link() const {
    Words inputs = line_.link;
    std::deque<ScopedFile> objects;
    bool compiled = true;
    for (const Source& source : line_.sources) {
      inputs[source.link_position] = objects.emplace_back(ScopedFile::temporary("o")).path();
      compiled &= compile(source, objects.back().path());
    }
    const std::string libraries = root_ + "/lib";
    return compiled &&
           run(Words{kClang, "-Qunused-arguments", "-O3", "-fuse-ld=lld", "-o", line_.output.value_or("a.out")} +
               inputs + Words{"-L" + libraries, "-lamdhip64", "-Xlinker", "-rpath", "-Xlinker", libraries});
  }

  Words clang() const {
    return {kClang, "-Qunused-arguments", "-O3", "-D__HIP_PLATFORM_AMD__=1", "-isystem", root_ + "/include"};
  }

  Words stop_flag() const {
    constexpr const char* kFlags[] = {"-E", "-fsyntax-only", "-S", "-c", "-c"};
    return {kFlags[static_cast<int>(line_.stop)]};
  }

  bool writes_dependencies() const {
    return line_.stop != Stop::preprocessed &&
           (is_contained(line_.dependencies, "-MD") || is_contained(line_.dependencies, "-MMD"));
  }

  /// What Clang would call the dependency file and its target, were it not compiling to a temporary object.
  std::string product(const Source& source) const { return line_.output.value_or(default_output(source)); }
  std::string dependency_file(const Source& source) const {
    return line_.dependency_file.value_or(with_extension(product(source), "d"));
  }

  Words dependency_flags(const Source& source) const {
    if (!writes_dependencies() && !line_.dependency_file) return line_.dependencies;
    Words flags = line_.dependencies + Words{"-MF", dependency_file(source)};
    const auto names_target = [](StringRef flag) { return flag.starts_with("-MT") || flag.starts_with("-MQ"); };
    return !writes_dependencies() || any_of(flags, names_target) ? flags : flags + Words{"-MQ", product(source)};
  }

  /// Clang's driver gives the -M flags to the host pass alone.
  Words device_dependency_flags(const std::string& file) const {
    if (!writes_dependencies()) return {};
    Words flags{"-Xclang", "-dependency-file", "-Xclang", file, "-Xclang", "-MT", "-Xclang", "_"};
    if (is_contained(line_.dependencies, "-MD")) flags = flags + Words{"-Xclang", "-sys-header-deps"};
    return is_contained(line_.dependencies, "-MP") ? flags + Words{"-Xclang", "-MP"} : flags;
  }

  bool compile(const Source& source, const std::string& output) const {
    if (source.path != "-" && !sys::fs::exists(source.path)) throw Failure("no such file: '" + source.path + "'");
    if (source.language == "hip") return compile_hip(source, output);
    Words flags = line_.compile;
    erase_if(flags, [](StringRef flag) { return flag.starts_with("-std=") && flag.contains("++"); });
    const std::string language =
        source.language.empty() && StringRef(source.path).ends_with(".c") ? "c" : source.language;
    return run(clang() + flags + dependency_flags(source) + stop_flag() +
               Words{"-o", output, "-x", language.empty() ? "none" : language, source.path});
  }

  /// The flags of both passes. They must agree on the translation unit's identity, which Clang hashes into names.
  Words hip_flags(const Source& source) const {
    const compiler::Target& target = line_.device.target;
    SmallString<128> identity(source.path);
    if (const std::error_code error = sys::fs::make_absolute(identity)) throw Failure(error.message());
    identity += join(Words{target.architecture, product(source)} + line_.compile, "\n");
    const std::string wave_size = std::to_string(target.wave_size);
    Words flags = clang() + Words{"--offload-arch=" + target.architecture,
                                  "--no-offload-new-driver",
                                  "-nogpuinc",
                                  "-nogpulib",
                                  "-cuid=" + utohexstr(xxh3_64bits(identity)),
                                  "-D__AMDGCN_WAVEFRONT_SIZE=" + wave_size,
                                  "-D__AMDGCN_WAVEFRONT_SIZE__=" + wave_size,
                                  "-isystem",
                                  kCudaWrappers,
                                  "-include",
                                  "__clang_hip_runtime_wrapper.h",
                                  "-Wno-option-ignored"};
    if (target.wave_size == 64) flags.emplace_back("-mwavefrontsize64");
    if (sys::Process::StandardErrHasColors()) flags.emplace_back("-fcolor-diagnostics");
    return flags + line_.compile + Words{"-fno-lto", "-x", "hip"};
  }

  /// The remark flag makes Clang record source lines, for Rukh's own diagnostics, even without -g.
  static Words device_pass(const std::string& bitcode) {
    return {"--offload-device-only", "--no-gpu-bundle-output", "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes",
            "-fno-builtin-printf",   "-Rpass-missed=rukh",     "-o", bitcode};
  }

  std::optional<std::string> compile_device_code(const ScopedFile& bitcode) const {
    compiler::DeviceJob job = line_.device;
    job.target.bitcode_folder = root_ + "/lib/rukh";
    if (!line_.device_only) {
      job.output = compiler::DeviceOutput::object;
    } else if (job.output == compiler::DeviceOutput::object) {
      job.output = compiler::DeviceOutput::assembly;
    }
    return compiler::compile_device_code(bitcode.path(), std::move(job));
  }

  bool compile_hip(const Source& source, const std::string& output) const {
    const Words flags = hip_flags(source);
    Words host_pass = dependency_flags(source) + stop_flag() + Words{"-o", output};
    const bool host_text = !line_.device_only && line_.stop == Stop::assembly;
    if (line_.host_only || line_.stop == Stop::preprocessed || host_text) {
      return run(flags + host_pass +
                 Words{line_.device_only ? "--offload-device-only" : "--offload-host-only", source.path});
    }
    if (source.path == "-") throw Failure("HIP source cannot be read from standard input, as it is compiled twice");
    if (is_contained(line_.compile, "-emit-llvm") && line_.stop != Stop::assembly) throw Failure("-emit-llvm needs -S");

    ScopedFile object(output == "-" ? "" : output);
    const ScopedFile bitcode(ScopedFile::temporary("bc"));
    const ScopedFile messages(ScopedFile::temporary("txt"));
    const ScopedFile device_dependencies(ScopedFile::temporary("d"));
    Diagnostics diagnostics;
    const bool parsed = Process(flags + device_dependency_flags(device_dependencies.path()) +
                                    device_pass(bitcode.path()) + Words{source.path},
                                line_.verbose, &messages)
                            .succeeded();
    diagnostics.print(read_file(messages.path()));
    if (!parsed) return false;

    // The host pass writes the real output, so that what Clang names after it (coverage notes, split DWARF) is right.
    std::optional<Process> host;
    if (!line_.device_only)
      host.emplace(flags + host_pass + Words{"--offload-host-only", source.path}, line_.verbose, &messages);
    const std::optional<std::string> code = line_.stop == Stop::checked ? "" : compile_device_code(bitcode);
    const bool hosted = !host || host->succeeded();
    if (host) diagnostics.print(read_file(messages.path()));
    if (!code || !hosted) return false;

    if (line_.device_only) {
      write_file(output, *code);
    } else if (line_.stop != Stop::checked && sys::fs::is_regular_file(output) && !add_to_object(output, *code)) {
      return false;
    }
    if (writes_dependencies()) add_dependencies(dependency_file(source), read_file(device_dependencies.path()));
    object.keep();
    return true;
  }

  bool add_to_object(const std::string& object, StringRef code) const {
    const ScopedFile device(ScopedFile::temporary("o"));
    write_file(device.path(), code);
    return run({kLinker, "-r", "--threads=1", "-o", object, object, device.path()});
  }

  /// A second rule for the same targets, as the device pass may have read headers that the host pass did not.
  static void add_dependencies(const std::string& path, StringRef device_rule) {
    if (!sys::fs::is_regular_file(path)) return;
    const std::string host_rule = read_file(path);
    write_file(path, host_rule + host_rule.substr(0, host_rule.find(": ")) + device_rule.drop_front().str());
  }

  const CommandLine& line_;
  std::string root_;
};

}  // namespace

bool build(const CommandLine& line, const std::string& root) { return Toolchain(line, root).build(); }

}  // namespace rukh::driver
