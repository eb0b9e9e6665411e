// hipcc's command line: which words are inputs, which are Rukh's own, and which go on to Clang.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "compiler/driver/device_code.hpp"

namespace rukh::driver {

using Words = std::vector<std::string>;

/// A problem with how hipcc was called, or with its surroundings.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Where the compiler stops. An earlier one wins over a later one.
enum class Stop { preprocessed, checked, assembly, object, linked };

/// Whether commands are printed before they run: as Clang's -v does, or as HIPCC_VERBOSE does.
enum class Echo { none, as_clang, as_hipcc };

/// What is asked of hipcc itself, in place of a build.
enum class Question { none, help, short_version, compile_flags, link_flags };

struct Source {
  std::string path;
  std::string language;  ///< "hip", or another name for -x, or empty to go by the extension
  size_t link_position;  ///< its word in CommandLine::link
};

struct CommandLine {
  Stop stop = Stop::linked;
  std::optional<std::string> output;
  std::vector<Source> sources;
  bool has_inputs = false;
  Words compile;       ///< flags for every compilation
  Words dependencies;  ///< the -M family, apart from -MF
  std::optional<std::string> dependency_file;
  Words link;      ///< all flags and inputs, in order
  Words appended;  ///< the words of HIPCC_COMPILE_FLAGS_APPEND
  compiler::DeviceJob device;
  bool relocatable = false;  ///< -fgpu-rdc
  bool static_library = false;
  bool device_only = false;
  bool host_only = false;
  bool as_clang = false;
  bool openmp_offload = false;  ///< Clang would send the target regions of C and C++ files to a GPU
  bool wrapper_header = true;
  bool links_runtime = true;
  bool adds_rpath = true;
  bool version = false;
  Question question = Question::none;
  Echo echo = Echo::none;
  bool prints_paths = false;
  bool prints_arguments = false;
};

/// Expands response files, and reads the environment variables of ROCm's hipcc. Under one of Clang's names, the program
/// has Clang's defaults, and of those variables reads only HIPCC_COMPILE_FLAGS_APPEND and HIPCC_LINK_FLAGS_APPEND.
CommandLine read_command_line(const char* program, const std::vector<const char*>& arguments);

/// Whether the next word is this flag's value.
bool takes_value(std::string_view flag);

inline Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

extern const char* const kHelp;

}  // namespace rukh::driver
