#include "compiler/driver/clang.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/xxhash.h>

#include <future>
#include <list>
#include <set>

#include "abi/rocm.hpp"
#include "compiler/driver/amd_flags.hpp"
#include "compiler/driver/precompiled.hpp"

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
    Words flags = with_rocms_leniency(line_.compile);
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

  /// Those of the dependency file's rule.
  std::string make_targets() const {
    const auto quoted = [](StringRef name) {
      std::string text;
      for (const char c : name) text += std::string(c == '$' ? "$" : c == ' ' || c == '#' ? "\\" : "") + c;
      return text;
    };
    const Words flags = dependency_flags();
    Words targets;
    for (size_t i = 0; i < flags.size(); ++i) {
      const StringRef flag = StringRef(flags[i]).take_front(3);
      const std::string value = takes_value(flags[i]) ? flags[++i] : flags[i].substr(flag.size());
      if (flag == "-MT" || flag == "-MQ") targets.push_back(flag == "-MT" ? value : quoted(value));
    }
    return join(targets, " ");
  }

  /// Clang's driver gives the -M flags to the host pass alone.
  Words device_dependency_flags(const std::string& file) const {
    if (!writes_dependencies()) return {};
    Words flags{"-Xclang", "-dependency-file", "-Xclang", file, "-Xclang", "-MT", "-Xclang", "_"};
    if (is_contained(line_.dependencies, "-MD")) flags = flags + Words{"-Xclang", "-sys-header-deps"};
    return is_contained(line_.dependencies, "-MP") ? flags + Words{"-Xclang", "-MP"} : flags;
  }

  /// The flags of one pass.
  Parse parse(const Words& pass) const {
    const compiler::Target& target = line_.device.target;
    Words flags = clang() + Words{"--offload-arch=" + target.architecture + target.suffixes,
                                  "--no-offload-new-driver",
                                  "-nogpuinc",
                                  "-nogpulib",
                                  "-isystem",
                                  kCudaWrappers,
                                  "-Wno-option-ignored"};
    flags.emplace_back("-Wno-deprecated-attributes");  // ROCm's Clang still expects __device__ on deduction guides
    flags = flags +
            Words{"-fplugin=" + root_ + "/lib/rukh/device_plugin.so", "-include", "hip/amd_detail/lacking_builtins.h"};
    if (const std::string size = std::to_string(target.wave_size); front.major < 7)
      flags = flags + Words{"-D__AMDGCN_WAVEFRONT_SIZE=" + size, "-D__AMDGCN_WAVEFRONT_SIZE__=" + size};
    if (target.wave_size == 64) flags.emplace_back("-mwavefrontsize64");
    if (target.check) flags = flags + Words{"-D__RUKH_CHECK__", "-gline-tables-only"};
    if (line_.relocatable) flags.emplace_back("-fgpu-rdc");
    if (sys::Process::StandardErrHasColors()) flags.emplace_back("-fcolor-diagnostics");
    Words last;
    for (const char* host_only : {"-fcf-protection=none", "-fno-sanitize=all", "-fno-openmp-simd"})
      last = last + Words{"-Xarch_device", host_only};
    return {flags, with_rocms_leniency(line_.compile), last + Words{"-fno-lto", "-x", "hip"} + pass};
  }

  /// Both passes must agree on the translation unit's identity, which Clang hashes into names.
  Words command_of(const Parse& pass, const ScopedFile* precompiled = nullptr) const {
    SmallString<128> identity(source_.path);
    if (const std::error_code error = sys::fs::make_absolute(identity)) throw Failure(error.message());
    identity += join(Words{line_.device.target.architecture, product()} + line_.compile, "\n");
    Words flags = pass.own_flags + Words{"-cuid=" + utohexstr(xxh3_64bits(identity))};
    if (precompiled) {
      flags = flags + Words{"-include-pch", precompiled->path()};
    } else if (line_.wrapper_header) {
      flags = flags + Words{"-include", kWrapperHeader};
    }
    // ccache, which sets this variable for the compiler, can be told to overlook the headers of system folders.
    const std::string folder = setting("CCACHE_DISABLE").empty() ? "" : root_ + "/include/";
    return flags + Words{"-include", folder + "hip/amd_detail/compiler_caches.h"} + pass.users_flags + pass.last_flags +
           Words{source_.path};
  }

  /// A command that is printed must work on its own, so it gets no precompiled header.
  bool run_pass(const Words& pass, const Words& outputs, const ScopedFile* messages = nullptr) const {
    const ScopedFile headers(ScopedFile::temporary("pch"));
    const bool precompiled = line_.wrapper_header && line_.stop != Stop::preprocessed && line_.echo == Echo::none &&
                             precompile_headers(parse(pass), root_, source_.path, headers);
    return Process(command_of(parse(pass), precompiled ? &headers : nullptr) + outputs, line_.echo, messages)
        .succeeded();
  }

  bool run_host_pass(const std::string& output, const ScopedFile* messages = nullptr) const {
    Words outputs =
        dependency_flags() + stop_flag() + Words{"-o", output, "-fpass-plugin=" + root_ + "/lib/rukh/host_plugin.so"};
    if (is_contained(line_.compile, "-gsplit-dwarf=single"))
      outputs = outputs + Words{"-Xclang", "-split-dwarf-file", "-Xclang", product()};
    return run_pass({"--offload-host-only"}, outputs, messages);
  }

  /// The remark flag makes Clang record source lines, for Rukh's own diagnostics, even without -g.
  bool run_device_pass(const ScopedFile& bitcode, const ScopedFile& dependencies, const ScopedFile& messages) const {
    return run_pass({"--offload-device-only", "--no-gpu-bundle-output", "-emit-llvm", "-fno-builtin-printf"},
                    device_dependency_flags(dependencies.path()) +
                        Words{"-c", "-Xclang", "-disable-llvm-passes", "-Rpass-missed=rukh", "-o", bitcode.path()},
                    &messages);
  }

  /// Prints its diagnostics, and returns nothing if one is an error.
  std::optional<compiler::DeviceCode> compile_device_side(compiler::DeviceOutput output, const ScopedFile& dependencies,
                                                          Diagnostics& diagnostics) const {
    const ScopedFile bitcode(ScopedFile::temporary("bc"));
    const ScopedFile messages(ScopedFile::temporary("txt"));
    const bool parsed = run_device_pass(bitcode, dependencies, messages);
    diagnostics.print(read_file(messages.path()));
    if (!parsed) return std::nullopt;
    compiler::DeviceJob job = line_.device;
    job.output = output;
    return line_.stop == Stop::checked ? compiler::DeviceCode(1) : compiler::compile_device_code(bitcode.path(), job);
  }

  bool compile_hip(const std::string& output) const {
    if (line_.stop == Stop::preprocessed) {
      const bool done = line_.device_only
                            ? run_pass({"--offload-device-only"}, dependency_flags() + Words{"-E", "-o", output})
                            : run_host_pass(output);
      return done && (!prints_source() || append_for_caches(output));
    }
    if (line_.host_only || (!line_.device_only && line_.stop == Stop::assembly)) return run_host_pass(output);
    if (is_contained(line_.compile, "-emit-llvm") && !line_.device_only) {
      throw Failure("-emit-llvm needs -S or --offload-device-only");
    }

    ScopedFile product(output == "-" ? "" : output);
    const bool compiled = line_.device_only ? compile_device_only(output) : compile_both_sides(output);
    if (compiled) product.keep();
    return compiled;
  }

  bool compile_device_only(const std::string& output) const {
    Diagnostics diagnostics;
    const ScopedFile dependencies(ScopedFile::temporary("d"));
    const auto code = compile_device_side(device_code_, dependencies, diagnostics);
    if (!code) return false;
    if (writes_dependencies()) write_file(dependency_file(), make_targets() + read_file(dependencies.path()).substr(1));
    write_file(output, code->front());
    return true;
  }

  /// The output appears whole or not at all, even if hipcc is killed. Until then the host's half has a name that
  /// differs only in its extension, so that what Clang names after it (coverage notes, split DWARF) is right.
  bool compile_both_sides(const std::string& output) const {
    const bool links =
        line_.stop != Stop::checked && output != "-" && (sys::fs::is_regular_file(output) || !sys::fs::exists(output));
    const ScopedFile half(links ? output + (sys::path::has_extension(output) ? "-host" : ".host") : "");
    const ScopedFile messages(ScopedFile::temporary("txt"));
    const ScopedFile device_dependencies(ScopedFile::temporary("d"));
    std::future<bool> host = std::async(line_.echo == Echo::none ? std::launch::async : std::launch::deferred,
                                        [&] { return run_host_pass(links ? half.path() : output, &messages); });
    Diagnostics diagnostics;
    using enum compiler::DeviceOutput;
    const auto code =
        compile_device_side(device_code_ == object ? objects : device_code_, device_dependencies, diagnostics);
    const bool hosted = host.get();
    diagnostics.print(read_file(messages.path()));
    if (!code || !hosted) return false;
    if (writes_dependencies()) add_dependencies(dependency_file(), read_file(device_dependencies.path()));
    return !links || !sys::fs::exists(half.path()) || join_halves(half.path(), *code, output);
  }

  bool prints_source() const {
    const auto wants_other_text = [](StringRef flag) { return is_contained({"-M", "-MM", "-P", "-dM"}, flag); };
    return line_.stop == Stop::preprocessed && none_of(line_.compile + line_.dependencies, wants_other_text);
  }

  /// ccache knows a source by its preprocessed text, so that must hold what only the device sees, and what does not
  /// come from the command line. See compiler_caches.h.
  bool append_for_caches(const std::string& output) const {
    const ScopedFile text(ScopedFile::temporary("ii"));
    const bool both = !line_.host_only && !line_.device_only;
    if (both && !run_pass({"--offload-device-only"}, {"-E", "-w", "-o", text.path()})) return false;
    const compiler::Target& target = line_.device.target;
    const Words settings = Words{target.architecture, target.suffixes, std::to_string(target.isas)} + line_.appended;
    std::error_code error;
    raw_fd_ostream stream(output, error, sys::fs::OF_Append);
    if (error) throw Failure("cannot write " + output + ": " + error.message());
    stream << "#if 0 // hipcc's settings, and what the device sees\n"
           << xxh3_64bits(join(settings, "\n")) << '\n'
           << read_file(text.path()) << "#endif\n";
    return true;
  }

  bool join_halves(const std::string& host, const compiler::DeviceCode& code, const std::string& output) const {
    // CMake takes the first `ld` in the output of -v for the program's link, and looks there for the system's folders.
    Words command{kLinker, "-flavor", "gnu", "-r", "--threads=1", "-o", output, host};
    std::list<ScopedFile> files;
    for (const std::string& object : code)
      write_file(command.emplace_back(files.emplace_back(ScopedFile::temporary("o")).path()), object);
    return run(command);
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
