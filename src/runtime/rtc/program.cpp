// Turns a program or a link into files and a command line for hipcc.
#include "runtime/rtc/program.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "runtime/core/program.hpp"
#include "runtime/rtc/job.hpp"
#include "runtime/rtc/memo.hpp"
#include "runtime/rtc/prelude.hpp"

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
  return "\n#pragma clang diagnostic ignored \"-Weverything\"" + starting_file("name expression") +
         "extern \"C\" __device__ const volatile void* const __rukh_name_" + std::to_string(number) +
         " __attribute__((used)) = (const volatile void*)(" + (expression.starts_with('&') ? "" : "&") +
         std::string(expression) + ");";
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

/// Writes the program's headers, and returns the flags by which they are found.
Words write_headers(const Program& program, const Job& job) {
  // Deep enough that a name such as "../x.h" stays inside the job's folder.
  fs::path folder = "include";
  std::ptrdiff_t depth = 0;
  for (const auto& [name, _] : program.headers) depth = std::max(depth, std::count(name.begin(), name.end(), ".."));
  while (depth-- > 0) folder /= "in";
  fs::create_directories(job.path(folder));
  for (const auto& [name, text] : program.headers) {
    job.write(folder / name, unseen_by_prelude(name, with_name(name.native(), text)));
  }
  return {"-I", job.path(folder)};
}

bool includes_headers(const Request& request) {
  const auto mentions = [](const std::string& text) { return text.find("include") != std::string::npos; };
  return std::ranges::any_of(request.sources, mentions) || std::ranges::any_of(request.options, mentions);
}

std::size_t count_errors(std::string_view log) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = log.find("error: ", at)) != std::string_view::npos; ++at) ++count;
  return count;
}

/// A source is first compiled as ROCm's hipRTC would, with no standard library. A header that it includes may need the
/// library, and gets it in a second run. If both fail, the log is that of the run that came closer.
Outcome run_compiler(const Program& program, const std::string& source, const Request& request) {
  const Job job;
  Words common = write_headers(program, job);
  common.insert(common.end(), {"--genco", "-c", job.write("source.hip", source), "-Wno-register"});
  if (is_repeatable(request)) std::ranges::copy(job.flags_to_list_headers(), std::back_inserter(common));
  common.insert(common.end(), request.options.begin(), request.options.end());

  // The distance is from success. The names are written once Clang has accepted the source.
  const auto attempt = [&](const std::string& name, const std::string& prelude, Words words) {
    words.insert(words.end(), {"-include", job.write(name + ".h", with_name("hiprtc_runtime.h", prelude)),
                               "--rukh-name-list=" + job.path(name).string()});
    words.insert(words.end(), common.begin(), common.end());
    Outcome outcome;
    outcome.product = job.run(words, outcome.log);
    const std::optional<std::string> names = job.read(name);
    outcome.lowered_names = names.value_or("");
    outcome.headers = job.headers_read();
    const std::tuple distance(!outcome.product, !names, count_errors(outcome.log));
    return std::pair(std::move(outcome), distance);
  };
  auto [freestanding, first_distance] = attempt("freestanding", freestanding_prelude(request), {"-nogpuinc"});
  if (freestanding.product || !includes_headers(request)) return std::move(freestanding);
  auto [hosted, second_distance] = attempt("hosted", hosted_prelude(), {});
  return std::move(second_distance < first_distance ? hosted : freestanding);
}

Outcome run_linker(const Request& request) {
  const Job job;
  Words words{"--genco"};
  for (const std::string& input : request.others) {
    words.push_back(job.write("input " + std::to_string(words.size()), input));
  }
  words.insert(words.end(), request.options.begin(), request.options.end());
  Outcome outcome;
  outcome.product = job.run(words, outcome.log);
  outcome.headers.emplace();
  return outcome;
}

}  // namespace

bool Program::is_header_name(const fs::path& name) {
  return name.is_relative() && name.has_filename() && name.filename() != "." && name.filename() != "..";
}

bool Program::compile(const Words& options) {
  product.reset();
  Request request;
  Words& words = request.options;
  for (const std::string& option : options) translate(option, words);
  add_options_from("HIPRTC_COMPILE_OPTIONS_APPEND", words);
  std::erase(words, "--offload-arch=native");
  if (std::ranges::none_of(words, [](std::string_view word) { return word.starts_with("--offload-arch="); })) {
    add_current_architecture(words);
  }
  is_bitcode = std::ranges::find(words, "-fgpu-rdc") != words.end();

  std::string& whole = request.sources.emplace_back(with_name(name, source));
  std::size_t number = 0;
  for (const auto& [expression, _] : lowered_names) whole += address_of(expression, number++);
  for (const auto& [header, text] : headers) {
    request.sources.push_back(text);
    request.others.push_back(header);
  }

  Outcome outcome = recall_or(request, [&] { return run_compiler(*this, request.sources[0], request); });
  log = std::move(outcome.log);
  product = std::move(outcome.product);
  if (!product) return false;
  std::istringstream names(outcome.lowered_names);
  for (auto& [_, lowered] : lowered_names) std::getline(names, lowered);
  return true;
}

bool Link::complete() {
  Request request{.options = {}, .sources = {}, .others = inputs};
  add_options_from("HIPRTC_LINK_OPTIONS_APPEND", request.options);
  Outcome outcome = recall_or(request, [&] { return run_linker(request); });
  log = std::move(outcome.log);
  code = std::move(outcome.product).value_or("");
  return !code.empty();
}

}  // namespace rukh::rtc
