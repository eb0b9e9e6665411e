#include "runtime/rtc/inputs.hpp"

#include <climits>
#include <map>
#include <set>

#include "support/cache.hpp"

namespace rukh::rtc {
namespace {

namespace fs = std::filesystem;

// A record is LLVM's identity, and then two words for each file: its owner followed by its path, and its state.
enum Owner : char { kProgram = 'p', kRukh = 'r', kSystem = 's' };

// The beginnings of options.
constexpr std::string_view kUnrepeatable[] = {
    // They write files, or tell of the run itself.
    "-M", "-o", "--output", "-save-", "--save-", "-fsave-", "-ftime-", "-fproc-stat", "-foptimization-record",
    "-gsplit-dwarf", "--serialize", "--coverage", "-ftest-coverage", "-dependency-",
    // They lead to more options or files.
    "@", "--config", "-Wp,", "-Wl,", "-B", "-L", "-l", "--sysroot", "-isysroot", "--gcc-", "-resource-dir", "-iprefix",
    "-iwith", "-ivfs", "-include-pch", "-fmodule", "-fprofile-"};

constexpr std::string_view kJoinedToPath[] = {"-I", "-isystem", "-iquote", "-idirafter", "-include", "-imacros"};

/// The part of an option that may be a file or a folder. Taking too much for one costs only a look at the disk.
std::string_view path_in(std::string_view option) {
  if (!option.starts_with('-')) return option;
  for (const std::string_view flag : kJoinedToPath) {
    if (option.starts_with(flag)) return option.substr(flag.size());
  }
  const std::size_t equals = option.find('=');
  return equals == std::string_view::npos || option.starts_with("-D") ? "" : option.substr(equals + 1);
}

/// The digest of a file, or empty if there is nothing of that name.
std::string state_of(const fs::path& path) {
  if (access(path.c_str(), F_OK) != 0) return "";
  const std::optional<std::string> bytes = contents_of(path);
  return bytes ? digest(*bytes) : "no file";
}

bool tells_the_time(std::string_view text) {
  return std::ranges::any_of(std::initializer_list<std::string_view>{"__DATE__", "__TIME__", "__TIMESTAMP__"},
                             [&](std::string_view macro) { return text.find(macro) != std::string_view::npos; });
}

/// Adds what stands in quotes or angle brackets and may name a header, at once or through a macro.
void add_names_in_directive(std::string_view line, std::set<std::string>& names) {
  const bool includes = line.find("include") != std::string_view::npos;
  for (std::size_t start = 0; (start = line.find_first_of("\"<", start)) != std::string_view::npos;) {
    const bool quoted = line[start++] == '"';
    const std::string_view rest = line.substr(start, PATH_MAX);
    const std::size_t length = rest.find_first_of(quoted ? "\"" : "<>");
    if (length == std::string_view::npos || rest[length] == '<') continue;
    const std::string_view name = rest.substr(0, length);
    if (includes || name.find('.') != std::string_view::npos) names.emplace(name);
    start += length + 1;
  }
}

std::set<std::string> names_in(std::string_view text) {
  std::set<std::string> names;
  for (std::size_t start = 0; (start = text.find('#', start)) != std::string_view::npos;) {
    std::size_t end = text.find('\n', start);
    while (end != std::string_view::npos && (text[end - 1] == '\\' || text.substr(0, end).ends_with("\\\r"))) {
      end = text.find('\n', end + 1);
    }
    add_names_in_directive(text.substr(start, end - start), names);
    start = end;
  }
  return names;
}

/// What is left of a path inside a folder, or empty.
std::string inside(const fs::path& folder, const fs::path& path) {
  const std::string start = folder / "";
  return path.native().starts_with(start) ? path.native().substr(start.size()) : "";
}

/// A program may keep other files in the prefix, which may be /usr/local.
bool is_rukhs(const fs::path& file) {
  const std::string name = inside(prefix(), file);
  return name == "bin/hipcc" || name.starts_with("lib/rukh/") || name.starts_with("include/");
}

class Recorder {
 public:
  explicit Recorder(std::timespec began) : began_(began) {}

  void add_compiler() {
    add_file(hipcc());
    std::error_code ignored;
    for (const fs::path& file : fs::directory_iterator(prefix() / "lib/rukh", ignored)) {
      if (file.extension() == ".bc") add_file(file);
    }
  }

  void add_option(const std::string& option) {
    add_source('#' + option);
    const std::string path(path_in(option));
    if (path.empty()) return;
    std::error_code ignored;
    if (fs::is_regular_file(path, ignored)) add_file(path);
    names_.insert(path);
    add_folder(path);
  }

  void add_folder(const fs::path& folder) { folders_.insert(folder); }

  void add_source(std::string_view text) {
    usable_ &= !tells_the_time(text);
    names_.merge(names_in(text));
  }

  /// After the folders.
  void add_header(const fs::path& file) {
    const std::string text = add_file(file);
    if (owner_of(file) == kProgram) usable_ &= !tells_the_time(text);
    std::set<std::string> names = names_in(text);
    for (const std::string& name : names) add_absence(file.parent_path(), name, owner_of(file));
    names_.merge(names);
    for (const fs::path& folder : folders_) names_.insert(inside(folder, file));  // a macro may have spelt it
  }

  std::optional<Words> finish() {
    for (const std::string& name : names_) {
      for (const fs::path& folder : folders_) add_absence(folder, name, kProgram);
      for (const char* folder : {"/usr/local/include", "/usr/include"}) add_absence(folder, name, kSystem);
      add_absence(prefix() / "include", name, kRukh);
    }
    if (!usable_) return std::nullopt;
    Words record{llvm_identity()};
    for (const auto& [file, state] : states_) record.insert(record.end(), {file, state});
    return record;
  }

 private:
  [[nodiscard]] Owner owner_of(const fs::path& file) const {
    const auto holds = [&](const fs::path& folder) { return !inside(folder, file).empty(); };
    if (is_rukhs(file)) return kRukh;
    return is_system_header(file) && std::ranges::none_of(folders_, holds) ? kSystem : kProgram;
  }

  /// Rukh's files are recorded without the prefix, so that it can move.
  void add_state(const fs::path& path, Owner owner, std::string state) {
    const std::string name = owner == kRukh ? inside(prefix(), path) : "";
    states_[name.empty() ? char{owner == kRukh ? kSystem : owner} + path.native() : char{kRukh} + name] =
        std::move(state);
  }

  std::string add_file(const fs::path& file) {
    std::optional<std::string> bytes = contents_of(file);
    usable_ &= bytes && look_at(file);
    if (bytes) add_state(file, owner_of(file), digest(*bytes));
    return std::move(bytes).value_or("");
  }

  /// Records the first step of the path that leads nowhere, which stands for all names below it.
  void add_absence(const fs::path& folder, const fs::path& name, Owner owner) {
    if (name.empty()) return;
    fs::path path;
    for (const fs::path& step : folder / name) {
      path /= step;
      const auto [known, is_new] = exists_.try_emplace(path);
      if (is_new) known->second = look_at(path);
      if (!known->second) return add_state(path, owner, "");
    }
  }

  /// Returns whether it exists. Clang may have seen a file otherwise if it has changed since the run began.
  bool look_at(const fs::path& path) {
    struct stat status;
    if (stat(path.c_str(), &status) != 0) return false;
    const std::pair changed(status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    usable_ &= !S_ISREG(status.st_mode) || changed <= std::pair(began_.tv_sec, began_.tv_nsec);
    return true;
  }

  std::timespec began_;
  bool usable_ = true;
  std::set<fs::path> folders_;
  std::set<std::string> names_;
  std::map<std::string, bool> exists_;
  std::map<std::string, std::string> states_;
};

}  // namespace

bool is_repeatable(const Request& request) {
  return std::ranges::none_of(request.options, [](const std::string& option) {
    return std::ranges::any_of(kUnrepeatable, [&](std::string_view start) { return option.starts_with(start); });
  });
}

std::optional<Words> record_inputs(const Request& request, const Words& headers, std::timespec began) {
  Recorder recorder(began);
  recorder.add_compiler();
  for (const std::string& folder : folders_from_environment()) recorder.add_folder(folder);
  for (const std::string& option : request.options) recorder.add_option(option);
  for (const std::string& source : request.sources) recorder.add_source(source);
  for (const std::string& header : headers) recorder.add_header(header);
  return recorder.finish();
}

bool are_unchanged(const Words& inputs, bool can_compile) {
  if (inputs.empty() || (can_compile && inputs[0] != llvm_identity())) return false;
  for (std::size_t i = 1; i + 1 < inputs.size(); i += 2) {
    const char owner = inputs[i][0];
    const fs::path path = inputs[i].substr(1);
    if (owner == kSystem && !can_compile) continue;
    const std::string state = state_of(owner == kRukh ? prefix() / path : path);
    if (state != inputs[i + 1] && (can_compile || owner != kRukh || !state.empty())) return false;
  }
  return true;
}

}  // namespace rukh::rtc
