#include "compiler/driver/command_line.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>

#include "abi/image.hpp"
#include "compiler/driver/amd_flags.hpp"
#include "compiler/driver/gpu_choice.hpp"
#include "compiler/passes.hpp"
#include "support/processor.hpp"

namespace rukh::driver {

const char* const kHelp = R"(usage: hipcc [flags] inputs...

Compiles HIP for x86-64 CPUs and NVIDIA GPUs. It takes Clang's flags, and these:

  --offload-arch=GPU        the AMD GPU that the program sees, from gfx900 to gfx1201 (default: gfx1030);
                            of a list, the one that RUKH_ARCH names, or else the first
  --rukh-devices=cpu,nvidia which code to embed (default: both)
  --rukh-isa=v2,v3,v4       the x86-64 levels to embed (default: this machine's)
  --rukh-lanes              make scalar code for the CPU, which runs threads one by one, as -O0 does
  --rukh-check              build in the checker of memory errors and races; RUKH_CHECK controls it
  -Rpass-missed=rukh        name the lines that did not become plain vector code
  --rukh-long-kernel=N      scales the limits past which long kernels get a briefer form
  --rukh-print-after=PASS   print the device code's IR after a pass, a list of them, or all
  --rukh-time-trace=FILE    write how long each pass took on the device code, as -ftime-trace does
  --genco                   write a code object, for hipModuleLoad
  -fgpu-rdc                 let device code use the functions and variables of other files
  --emit-static-lib         link the device code, and write an archive for any linker
  --offload-device-only -S  write the CPU's assembly, or PTX with --rukh-devices=nvidia
)";

namespace {

using namespace llvm;

// Clang's flags whose value may be the next word, besides those that begin with -X.
constexpr StringLiteral kTakesValue[] = {
    // The preprocessor's.
    "-D", "-F", "-I", "-U", "-MF", "-MJ", "-MQ", "-MT", "-cxx-isystem", "-idirafter", "-imacros", "-include",
    "--include", "-include-pch", "-iprefix", "-iquote", "-isysroot", "-isystem", "-isystem-after", "-ivfsoverlay",
    "-iwithprefix", "-iwithprefixbefore", "-iwithsysroot",
    // The linker's.
    "-L", "-T", "-e", "-l", "-rpath", "-u", "-z",
    // Others.
    "-B", "-dumpdir", "-mllvm", "-mthread-model", "-o", "-resource-dir", "-target", "-x", "--config", "--output",
    "--param", "--serialize-diagnostics", "--sysroot"};

constexpr StringLiteral kCxxExtensions[] = {".cpp", ".cc", ".cxx", ".c++", ".C", ".CPP"};
constexpr StringLiteral kHostExtensions[] = {".c", ".s", ".S", ".i", ".ii", ".ll", ".bc"};

unsigned native_isa() { return image::kIsaV2 + processor().level() - 2; }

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

std::string pass_to_print(StringRef name) {
  const auto names = compiler::pass_names();
  if (name == "all" || is_contained(names, name)) return name.str();
  throw Failure("no pass is named '" + name.str() + "'; --rukh-print-after takes all, or some of these:\n  " +
                join(names, "\n  "));
}

Words expand_response_files(ArrayRef<const char*> arguments, std::string_view more = {}) {
  BumpPtrAllocator memory;
  StringSaver saver(memory);
  SmallVector<const char*> words(arguments);
  cl::TokenizeGNUCommandLine(more, saver, words);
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
    cxx_is_hip_ = !as_clang && setting("HIP_COMPILE_CXX_AS_HIP") != "0";
    if (as_clang) {
      read({"-O0"}, true, false);
      return;
    }
    refuse_unsupported_settings();
    unsigned verbosity = 0;
    to_integer(setting("HIPCC_VERBOSE"), verbosity);
    if (verbosity & 1) line_.echo = Echo::as_hipcc;
    line_.prints_paths = verbosity & 2;
    line_.prints_arguments = verbosity & 4;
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

  void read_appended_flags() {
    if (!line_.sources.empty()) line_.appended = expand_response_files({}, setting("HIPCC_COMPILE_FLAGS_APPEND"));
    read(line_.appended, true, false);
    if (line_.stop == Stop::linked) read(expand_response_files({}, setting("HIPCC_LINK_FLAGS_APPEND")), false, true);
  }

  CommandLine finish() {
    compiler::Target& target = line_.device.target;
    line_.openmp_offload = line_.as_clang && !architectures_.empty();
    choose_architecture(target);
    read_device_flags(target);
    if (target.check) devices_ = 1;
    target.isas = (devices_ & 1) != 0 ? isas_ : 0;
    target.nvidia = (devices_ & 2) != 0;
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
    if (language.empty() && is_contained(kCxxExtensions, extension)) language = cxx_is_hip_ ? "hip" : "c++";
    if (language == "cu" || (language.empty() && is_contained({".hip", ".cu", ".cuh"}, extension))) language = "hip";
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
    } else {
      return take_device_flag(word) || take_question(word) || take_runtime_flag(word) || note_flag(word, flag);
    }
    return true;
  }

  /// Returns true if the flag is of no use to Clang. One that reaches the device pass is kept for read_device_flags.
  bool note_flag(StringRef word, const Words& flag) {
    // Of the front end's own flags, only a target's feature concerns Rukh.
    const bool wrapped = word.starts_with("-Xarch_") || (word == "-Xclang" && flag[1].ends_with("wavefrontsize64"));
    const std::string inner = wrapped ? flag[1] : join(flag, "=");
    if (is_needless(inner)) return true;
    refuse_unsupported_flag(inner);
    if (inner.starts_with("--rukh-")) throw Failure("give '" + inner + "' without " + flag[0]);
    device_flags_.emplace_back(word.consume_front("-Xarch_") ? word : "device", inner);
    return is_contained({"-mwavefrontsize64", "-mno-wavefrontsize64", "-fgpu-sanitize", "-fno-gpu-sanitize"}, inner);
  }

  bool take_question(StringRef word) {
    if (word == "-v") line_.echo = Echo::as_clang;
    line_.version |= word == "--version";
    const Question question = StringSwitch<Question>(word)
                                  .Cases({"--help", "-h"}, Question::help)
                                  .Case("--short-version", Question::short_version)
                                  .Case("--cxxflags", Question::compile_flags)
                                  .Case("--ldflags", Question::link_flags)
                                  .Default(Question::none);
    if (question != Question::none) line_.question = question;
    return question != Question::none;
  }

  bool take_runtime_flag(StringRef word) {
    if (is_contained({"-nogpuinc", "-nohipwrapperinc", "-nocudainc", "--no-offload-inc"}, word)) {
      line_.wrapper_header = false;
    } else if (word == "-no-hip-rt") {
      line_.links_runtime = false;
    } else if (word == "-frtlib-add-rpath" || word == "-fno-rtlib-add-rpath") {
      line_.adds_rpath = word == "-frtlib-add-rpath";
    }
    return word == "-no-hip-rt";
  }

  void add_architectures(StringRef list) {
    for (const StringRef name : split(list.trim(), ',')) {
      if (!name.empty() && name != "gfx000") architectures_.push_back(name.str());
    }
  }

  bool take_device_flag(StringRef word) {
    compiler::Target& target = line_.device.target;
    if (word.consume_front("--offload-arch=") || word.consume_front("--amdgpu-target=") ||
        word.consume_front("--cuda-gpu-arch=")) {
      add_architectures(word);
    } else if (word.consume_front("--no-offload-arch=") || word.consume_front("--no-cuda-gpu-arch=")) {
      erase_if(architectures_, [&](StringRef id) { return word == "all" || is_contained(split(word, ','), id); });
    } else if (word.consume_front("--rukh-devices=")) {
      devices_ = choose("--rukh-devices", word, {"cpu", "nvidia"});
    } else if (word.consume_front("--rukh-isa=")) {
      isas_ = choose("--rukh-isa", word, {"v2", "v3", "v4"});
    } else if (word == "--rukh-lanes") {
      target.scalar = true;
    } else if (word == "--rukh-check") {
      target.check = true;
    } else if (word == "--rukh-library") {
      target.library = true;
    } else if (word.consume_front("--rukh-print-after=")) {
      for (const StringRef name : split(word, ',')) line_.device.print_after.push_back(pass_to_print(name));
    } else if (word.consume_front("--rukh-long-kernel=")) {
      if (word.getAsInteger(10, target.long_kernel) || target.long_kernel < 100)
        throw Failure("--rukh-long-kernel takes a number of at least 100; got '" + word.str() + "'");
    } else if (word.consume_front("--rukh-time-trace=")) {
      line_.device.time_trace = word;
    } else if (word.consume_front("--rukh-name-list=")) {
      line_.device.name_list = word;
    } else if (is_contained({"-fgpu-rdc", "-fno-gpu-rdc", "-fcuda-rdc", "-fno-cuda-rdc"}, word)) {
      line_.relocatable = !word.starts_with("-fno-");
    } else if (word == "--emit-static-lib") {
      line_.static_library = true;
    } else if (word.starts_with("--rukh-")) {
      throw Failure("unknown flag '" + word.str() + "'; see hipcc --help");
    } else if (is_contained({"--offload-device-only", "--cuda-device-only", "--genco"}, word)) {
      choose_sides(false, true);
    } else if (word == "--offload-host-only" || word == "--cuda-host-only") {
      choose_sides(true, false);
    } else if (word == "--offload-host-device" || word == "--cuda-compile-host-device") {
      choose_sides(true, true);
    } else {
      if (word == "-emit-llvm") line_.device.output = compiler::DeviceOutput::llvm_ir;
      if (word.consume_front("-Rpass-missed=")) line_.device.remarks = word;
      return false;
    }
    return true;
  }

  void choose_sides(bool host, bool device) {
    line_.host_only = !device;
    line_.device_only = !host;
  }

  void choose_architecture(compiler::Target& target) {
    if (architectures_.empty() && !line_.as_clang) add_architectures(setting("HCC_AMDGPU_TARGET"));
    const std::string id = target.library ? target.architecture : choose_gpu(architectures_);
    target.architecture = amd::find_gpu(id)->name;
    target.suffixes = amd::suffixes_of(id);
    target.wave_size = target.gpu().wave_size();
  }

  /// Clang's flags that Rukh's compiler must follow too. The last of each kind counts.
  void read_device_flags(compiler::Target& target) const {
    const Words names{"device", "amdgcn", target.architecture, target.architecture + target.suffixes};
    bool wide_waves = false;
    bool address_sanitizer = false;
    bool sanitize_device = true;
    for (const auto& [side, flag] : device_flags_) {
      if (!is_contained(names, side)) continue;
      StringRef word = flag;
      if (word == "-mwavefrontsize64" || word == "+wavefrontsize64") {
        wide_waves = true;
      } else if (word == "-mno-wavefrontsize64" || word == "-wavefrontsize64") {
        wide_waves = false;
      } else if (word == "-fgpu-sanitize" || word == "-fno-gpu-sanitize") {
        sanitize_device = word == "-fgpu-sanitize";
      } else if (word.consume_front("-fsanitize=")) {
        address_sanitizer |= is_contained(split(word, ','), "address");
      } else if (word.consume_front("-fno-sanitize=")) {
        address_sanitizer &= !is_contained(split(word, ','), "address") && word != "all";
      } else if (word.consume_front("-O")) {
        if (word.getAsInteger(10, target.opt_level)) target.opt_level = word == "fast" ? 3 : 2;
        target.opt_level = std::min(target.opt_level, 3U);
      }
    }
    if (wide_waves) target.wave_size = 64;
    // That is when AMD's compiler checks the kernels' accesses.
    target.check |= address_sanitizer && sanitize_device && StringRef(target.suffixes).contains(":xnack+");
  }

  CommandLine line_;
  std::string language_;
  Words architectures_;
  unsigned devices_ = 3;
  unsigned isas_ = 1U << native_isa();
  bool cxx_is_hip_;
  std::vector<std::pair<std::string, std::string>> device_flags_;  ///< each with the side or GPU that it is for
};

}  // namespace

bool takes_value(std::string_view flag) {
  return (flag.starts_with("-X") && flag.size() > 2 && !flag.starts_with("-Xclang=")) ||
         is_contained(kTakesValue, StringRef(flag));
}

CommandLine read_command_line(const char* program, const std::vector<const char*>& arguments) {
  Reader reader(sys::path::filename(program).contains("clang"));
  reader.read(expand_response_files(arguments), true, true);
  reader.read_appended_flags();
  return reader.finish();
}

}  // namespace rukh::driver
