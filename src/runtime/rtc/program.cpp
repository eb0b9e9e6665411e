// Turns a program or a link into files and a command line for hipcc.
#include "runtime/rtc/program.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "runtime/core/program.hpp"

namespace rukh::rtc {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kBlanks = " \t\r\n";

/// A directive that makes diagnostics name what follows. Any byte of the name stays text.
std::string starting_file(std::string_view name) {
  std::ostringstream text;
  text << "\n#line 1 \"" << std::oct;
  for (const unsigned char byte : name) text << '\\' << (byte >> 6) << (byte >> 3 & 7) << (byte & 7);
  return text.str() + "\"\n";
}

std::string with_name(std::string_view name, std::string_view source) {
  if (source.starts_with("\xef\xbb\xbf")) source.remove_prefix(3);  // a byte-order mark is legal only at the start
  return starting_file(name).append(source) + '\n';
}

/// See take_name_expressions in the compiler.
std::string address_of(std::string_view expression, std::size_t number) {
  expression.remove_prefix(std::min(expression.find_first_not_of(kBlanks), expression.size()));
  return starting_file("name expression") + "extern \"C\" __device__ const volatile void* const __rukh_name_" +
         std::to_string(number) + " __attribute__((used)) = (const volatile void*)(" +
         (expression.starts_with('&') ? "" : "&") + std::string(expression) + ");";
}

/// NVRTC's spellings, which programs keep, and flags that arrive with their value in one string.
void translate(std::string_view option, Words& words) {
  if (option.starts_with("--gpu-architecture=")) {
    words.push_back("--offload-arch" + std::string(option.substr(option.find('='))));
  } else if (option == "--fmad=false") {
    words.emplace_back("-ffp-contract=off");
  } else if (const std::size_t blank = option.find_first_of(kBlanks);
             option.starts_with('-') && blank != std::string_view::npos &&
             (blank == 2 || option.starts_with("-include ") || option.starts_with("-mllvm "))) {
    words.emplace_back(option.substr(0, blank));
    words.emplace_back(option.substr(std::min(option.find_first_not_of(kBlanks, blank), option.size())));
  } else if (!option.empty() && option != "--fmad=true" && option != "-hip-pch") {
    words.emplace_back(option);
  }
}

void add_options_from(const char* variable, Words& words) {
  const char* value = std::getenv(variable);
  std::istringstream options(value ? value : "");
  for (std::string option; options >> option;) translate(option, words);
}

/// With no device, hipcc's default stands.
void add_current_architecture(Words& words) {
  runtime::guard([&] { words.push_back("--offload-arch=" + runtime::program_target().architecture); });
}

}  // namespace

bool Program::is_header_name(const fs::path& name) {
  return name.is_relative() && name.has_filename() && name.filename() != "." && name.filename() != "..";
}

bool Program::compile(const Words& options) {
  product.reset();
  const Job job;

  // Deep enough that a name such as "../x.h" stays inside the job's folder.
  fs::path folder = "include";
  std::ptrdiff_t depth = 0;
  for (const auto& [header, _] : headers) depth = std::max(depth, std::count(header.begin(), header.end(), ".."));
  while (depth-- > 0) folder /= "in";
  fs::create_directories(job.path(folder));
  for (const auto& [header, text] : headers) job.write(folder / header, with_name(header.native(), text));

  std::string text = with_name(name, source);
  std::size_t number = 0;
  for (const auto& [expression, _] : lowered_names) text += address_of(expression, number++);

  Words words{"--genco",
              "-c",
              job.write("source.hip", text),
              "-include",
              "hip/amd_detail/rtc_prelude.h",
              "-I",
              job.path(folder),
              "--rukh-name-list=" + job.path("names").string()};
  for (const std::string& option : options) translate(option, words);
  add_options_from("HIPRTC_COMPILE_OPTIONS_APPEND", words);
  if (std::ranges::none_of(words, [](std::string_view word) { return word.starts_with("--offload-arch="); })) {
    add_current_architecture(words);
  }
  is_bitcode = std::ranges::find(words, "-fgpu-rdc") != words.end();
  product = job.run(words, log);
  if (!product) return false;

  std::istringstream names(read_file(job.path("names")).value_or(""));
  for (auto& [_, lowered] : lowered_names) std::getline(names, lowered);
  return true;
}

bool Link::complete() {
  const Job job;
  Words words{"--genco"};
  for (const std::string& input : inputs) words.push_back(job.write("input " + std::to_string(words.size()), input));
  add_options_from("HIPRTC_LINK_OPTIONS_APPEND", words);
  code = job.run(words, log).value_or("");
  return !code.empty();
}

}  // namespace rukh::rtc
