#include "compiler/driver/command_line.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>

#include <cstdlib>

#include "image/image.hpp"

namespace rukh::driver {

const char* const kHelp = R"(usage: hipcc [flags] inputs...

Compiles HIP for x86-64 CPUs and NVIDIA GPUs. It takes Clang's flags, and these:

  --offload-arch=GPU        the AMD GPU that the program sees: gfx1030 (default) and gfx1100 have
                            waves of 32; gfx908, gfx90a and gfx942 have waves of 64 and run on the CPU
  --rukh-devices=cpu,nvidia which code to embed (default: both)
  --rukh-isa=v2,v3,v4       the x86-64 levels to embed (default: this machine's)
  --rukh-lanes              run threads one by one on the CPU, as -O0 does
  --rukh-check              build in the checker of memory errors and races; RUKH_CHECK controls it
  -Rpass-missed=rukh        name the lines that did not become plain vector code
  --genco                   write a code object, for hipModuleLoad
  -fgpu-rdc                 let device code use the functions and variables of other files
  --emit-static-lib         link the device code, and write an archive for any linker
  --offload-device-only -S  write the CPU's assembly, or PTX with --rukh-devices=nvidia
)";

namespace {

using namespace llvm;

struct Architecture {
  StringLiteral name;
  unsigned wave_size;
};

constexpr Architecture kArchitectures[] = {
    {"gfx1030", 32}, {"gfx1100", 32}, {"gfx908", 64}, {"gfx90a", 64}, {"gfx942", 64}};

// Clang's flags whose value may be the next word.
constexpr StringLiteral kTakesValue[] = {"-B",
                                         "-D",
                                         "-F",
                                         "-I",
                                         "-L",
                                         "-T",
                                         "-U",
                                         "-Xarch_device",
                                         "-Xarch_host",
                                         "-Xassembler",
                                         "-Xclang",
                                         "-Xlinker",
                                         "-Xoffload-linker",
                                         "-Xpreprocessor",
                                         "-e",
                                         "-idirafter",
                                         "-imacros",
                                         "-include",
                                         "-include-pch",
                                         "-iprefix",
                                         "-iquote",
                                         "-isysroot",
                                         "-isystem",
                                         "-ivfsoverlay",
                                         "-iwithprefix",
                                         "-iwithprefixbefore",
                                         "-l",
                                         "-mllvm",
                                         "-rpath",
                                         "-target",
                                         "-u",
                                         "-z",
                                         "--output",
                                         "--param",
                                         "--sysroot",
                                         "--serialize-diagnostics",
                                         "-MF",
                                         "-MJ",
                                         "-MQ",
                                         "-MT",
                                         "-o",
                                         "-x"};

constexpr StringLiteral kCxxExtensions[] = {".cpp", ".cc", ".cxx", ".c++", ".C", ".CPP"};
constexpr StringLiteral kHostExtensions[] = {".c", ".s", ".S", ".i", ".ii", ".ll", ".bc"};

// They concern an AMD tool chain, which Rukh has no use for.
constexpr StringLiteral kIgnoredPrefixes[] = {
    "--rocm-path=",       "--hip-path=", "--rocm-device-lib-path=", "--hip-link",    "--hip-device-lib-path=",
    "--offload-compress", "--hipcc-",    "-parallel-jobs=",         "--hip-version="};

unsigned native_isa() {
  if (__builtin_cpu_supports("x86-64-v4")) return image::kIsaV4;
  return __builtin_cpu_supports("x86-64-v3") ? image::kIsaV3 : image::kIsaV2;
}

/// The set, as bits, of the choices that a comma-separated list names.
unsigned choose(StringRef flag, StringRef list, ArrayRef<StringRef> choices) {
  unsigned chosen = 0;
  for (const StringRef word : split(list, ',')) {
    const auto* match = find(choices, word);
    if (match == choices.end()) break;
    chosen |= 1U << (match - choices.begin());
    if (word.end() == list.end()) return chosen;
  }
  throw Failure((flag + " takes a list of " + join(choices, ", ") + "; got '" + list + "'").str());
}

Words expand_response_files(ArrayRef<const char*> arguments, const char* more = nullptr) {
  BumpPtrAllocator memory;
  StringSaver saver(memory);
  SmallVector<const char*> words(arguments);
  if (more) cl::TokenizeGNUCommandLine(more, saver, words);
  if (Error error = cl::ExpansionContext(memory, cl::TokenizeGNUCommandLine).expandResponseFiles(words)) {
    throw Failure(toString(std::move(error)));
  }
  return {words.begin(), words.end()};
}

class Reader {
 public:
  /// Clang does not optimise unless it is asked to, and takes C++ for C++.
  explicit Reader(bool as_clang) {
    line_.as_clang = as_clang;
    if (as_clang) read({"-O0"}, true, false);
  }

  void read(const Words& words, bool for_compiling, bool for_linking) {
    for (size_t i = 0; i < words.size(); ++i) {
      StringRef word = words[i];
      if (word == "-" || !word.starts_with("-")) {
        add_input(word);
        continue;
      }
      Words flag{word.str()};
      if (takes_value(word)) {
        if (++i == words.size()) throw Failure("'" + word.str() + "' needs a value");
        flag.push_back(words[i]);
      }
      if (take(word, flag)) continue;
      if (for_compiling) append_range(line_.compile, flag);
      if (for_linking) append_range(line_.link, flag);
    }
  }

  const CommandLine& so_far() const { return line_; }

  CommandLine finish() {
    compiler::Target& target = line_.device.target;
    choose_architecture(target);
    if (target.check) devices_ = 1;
    target.isas = (devices_ & 1) != 0 ? isas_ : 0;
    target.nvidia = (devices_ & 2) != 0 && target.wave_size == 32;
    if (target.isas == 0 && !target.nvidia) {
      throw Failure("waves of 64 run on the CPU only; add cpu to --rukh-devices, or use --offload-arch=gfx1030");
    }
    if (line_.device_only && line_.stop == Stop::linked) {  // bitcode is then the device's, and ready to link
      erase_if(line_.sources, [](const Source& source) { return StringRef(source.path).ends_with(".bc"); });
    }
    if (line_.output && line_.stop != Stop::linked && line_.sources.size() > 1) {
      throw Failure("cannot specify -o when generating several output files");
    }
    return std::move(line_);
  }

 private:
  void add_input(StringRef path) {
    line_.has_inputs = true;
    const StringRef extension = sys::path::extension(path);
    std::string language = language_;
    if (language.empty() && is_contained(kCxxExtensions, extension)) language = "c++";
    if (language.empty() && (extension == ".hip" || extension == ".cu")) language = "hip";
    if (language == "cu" || (language == "c++" && !line_.as_clang)) language = "hip";
    // As with ROCm's hipcc, objects and libraries after `-x hip` are still linked.
    const bool binary = extension == ".o" || extension == ".a" || extension == ".so" || path.contains(".so.");
    if (!binary && (!language.empty() || is_contained(kHostExtensions, extension))) {
      line_.sources.push_back({path.str(), language, line_.link.size()});
    }
    line_.link.push_back(path.str());
  }

  void stop_at(Stop stop) { line_.stop = std::min(line_.stop, stop); }

  /// Notes what a flag means to hipcc. Returns true if Clang is not to see it.
  bool take(StringRef word, const Words& flag) {
    const auto value_of = [&](StringRef name) {
      return flag.size() > 1 ? flag[1] : word.drop_front(name.size()).str();
    };
    if (word.starts_with("-o") && !word.starts_with("-obj")) {
      line_.output = value_of("-o");
    } else if (word == "--output" || word.starts_with("--output=")) {
      line_.output = value_of("--output=");
    } else if (word.starts_with("-x")) {
      language_ = value_of("-x") == "none" ? "" : value_of("-x");
    } else if (word.starts_with("-MF")) {
      line_.dependency_file = value_of("-MF");
    } else if (word.starts_with("-M")) {
      if (word == "-M" || word == "-MM") stop_at(Stop::preprocessed);
      append_range(line_.dependencies, flag);
    } else if (word == "-c" || word == "-S" || word == "-E" || word == "-fsyntax-only") {
      stop_at(word == "-c"   ? Stop::object
              : word == "-S" ? Stop::assembly
              : word == "-E" ? Stop::preprocessed
                             : Stop::checked);
    } else if (word == "-mllvm") {
      return StringRef(flag[1]).ltrim('-').starts_with("amdgpu-");
    } else {
      return take_device_flag(word) || take_question(word);
    }
    return true;
  }

  bool take_question(StringRef word) {
    line_.verbose |= word == "-v";
    line_.version |= word == "--version";
    line_.help |= word == "--help" || word == "-h";
    return any_of(kIgnoredPrefixes, [&](StringRef prefix) { return word.starts_with(prefix); });
  }

  bool take_device_flag(StringRef word) {
    compiler::Target& target = line_.device.target;
    if (word.consume_front("--offload-arch=") || word.consume_front("--amdgpu-target=") ||
        word.consume_front("--cuda-gpu-arch=")) {
      for (const StringRef name : split(word.trim(), ',')) architectures_.push_back(name.split(':').first.str());
    } else if (word.consume_front("--rukh-devices=")) {
      devices_ = choose("--rukh-devices", word, {"cpu", "nvidia"});
    } else if (word.consume_front("--rukh-isa=")) {
      isas_ = choose("--rukh-isa", word, {"v2", "v3", "v4"});
    } else if (word == "--rukh-lanes") {
      target.lanes = true;
    } else if (word == "--rukh-check") {
      target.check = true;
    } else if (word == "--rukh-library") {
      target.library = true;
    } else if (word.consume_front("--rukh-name-list=")) {
      line_.device.name_list = word;
    } else if (word == "-fgpu-rdc" || word == "-fno-gpu-rdc") {
      line_.relocatable = word == "-fgpu-rdc";
    } else if (word == "--emit-static-lib") {
      line_.static_library = true;
    } else if (word.starts_with("--rukh-")) {
      throw Failure("unknown flag '" + word.str() + "'; see hipcc --help");
    } else if (word == "-mwavefrontsize64" || word == "-mno-wavefrontsize64") {
      wide_waves_ = word == "-mwavefrontsize64";
    } else if (word == "--offload-device-only" || word == "--cuda-device-only" || word == "--genco") {
      line_.device_only = true;
    } else if (word == "--offload-host-only" || word == "--cuda-host-only") {
      line_.host_only = true;
    } else {
      if (word == "-emit-llvm") line_.device.output = compiler::DeviceOutput::llvm_ir;
      if (word.consume_front("-Rpass-missed=")) line_.device.remarks = word;
      if (word.consume_front("-O") && word.getAsInteger(10, target.opt_level))
        target.opt_level = word == "fast" ? 3 : 2;
      target.opt_level = std::min(target.opt_level, 3U);
      return false;
    }
    return true;
  }

  void choose_architecture(compiler::Target& target) const {
    if (wide_waves_) target.wave_size = 64;
    if (architectures_.empty()) return;
    for (const std::string& name : architectures_) {
      if (name == "native") return;
      for (const Architecture& known : kArchitectures) {
        if (known.name != name) continue;
        target.architecture = name;
        target.wave_size = std::max(target.wave_size, known.wave_size);
        return;
      }
    }
    const auto names = map_range(kArchitectures, [](const Architecture& known) { return known.name; });
    throw Failure("Rukh cannot emulate " + join(architectures_, " or ") + "; use --offload-arch with one of " +
                  join(names, ", "));
  }

  CommandLine line_;
  std::string language_;
  Words architectures_;
  unsigned devices_ = 3;
  unsigned isas_ = 1U << native_isa();
  bool wide_waves_ = false;
};

}  // namespace

bool takes_value(std::string_view flag) { return is_contained(kTakesValue, StringRef(flag)); }

CommandLine read_command_line(const char* program, const std::vector<const char*>& arguments) {
  Reader reader(sys::path::filename(program).contains("clang"));
  reader.read(expand_response_files(arguments), true, true);
  if (!reader.so_far().sources.empty()) {
    reader.read(expand_response_files({}, std::getenv("HIPCC_COMPILE_FLAGS_APPEND")), true, false);
  }
  if (reader.so_far().stop == Stop::linked) {
    reader.read(expand_response_files({}, std::getenv("HIPCC_LINK_FLAGS_APPEND")), false, true);
  }
  return reader.finish();
}

}  // namespace rukh::driver
