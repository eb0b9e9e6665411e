// A precompiled header must change nothing but the time. Clang checks little of that, so this file does.
//
// The key is the front end's command, as Clang's driver would give it. It leaves out the user's own macros and folders
// of headers, or no two projects would share an entry. In their place the entry lists every word of the files that were
// parsed, and every header that those ask for. A macro that is not among the words, and a folder that has none of the
// headers, cannot have made a difference. The entry also has each file's size and time.

#include "compiler/driver/precompiled.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/StringSaver.h>

#include "support/cache.hpp"

namespace rukh::driver {
namespace {

using namespace llvm;

constexpr const char* kRuntimeHeader = "hip/hip_runtime.h";
constexpr size_t kUsualBytes = 12 << 20;

/// Flags that read or write other files, print what is parsed, or pass on flags that might.
constexpr const char* kUnfitFlags =
    "^-(Wp,|W(error=)?system-headers|gmodules|f.*(module|pch|plugin|trace|report|macro|include|sanitize-|list|stats))";
/// Flags that concern only diagnostics or the linker.
constexpr const char* kIdleFlags = "^-([WRlL].*|w|pedantic.*|frandom-seed=.*|Xlinker)$";
/// Flags that may change what the headers mean, and are whole in the key.
constexpr const char* kKeyedFlags =
    "^-([Ofgm].*|-?std=.*|stdlib=.*|pthread|pipe|-gcc-.*|-gpu-max-threads.*|[DU](_.*|NDEBUG.*))$";

/// It makes no difference whether these come before or after hip_runtime.h.
constexpr const char* kStandardHeaders =
    "^([a-z_]+|(assert|ctype|errno|float|limits|math|std(arg|bool|def|int|io|lib)|string|(sys/)?time|unistd)\\.h)$";

struct SortedFlags {
  Words keyed;
  Words macros;   ///< the names of those that are not keyed
  Words folders;  ///< of headers
};

std::optional<SortedFlags> sort_flags(const Words& flags) {
  const Regex unfit(kUnfitFlags), idle(kIdleFlags), keyed(kKeyedFlags);
  SortedFlags sorted;
  for (size_t i = 0; i < flags.size(); ++i) {
    const std::string& name = flags[i];
    const std::string value = takes_value(name) ? flags[++i] : "";
    const std::string joined = name == "-Xlinker" ? name : name + value;
    StringRef flag = joined;
    if (unfit.match(flag)) return std::nullopt;
    if (idle.match(flag)) continue;
    if (keyed.match(flag)) {
      append_range(sorted.keyed, value.empty() ? Words{name} : Words{name, value});
    } else if (flag.consume_front("-D") || flag.consume_front("-U")) {
      sorted.macros.emplace_back(flag.take_until([](char c) { return c == '=' || c == '(' || c == ' '; }));
    } else if (flag.consume_front("-I") || name == "-isystem" || name == "-iquote") {
      sorted.folders.emplace_back(value.empty() ? flag : value);
    } else {
      return std::nullopt;
    }
  }
  return sorted;
}

bool has_header(const Words& folders, StringRef header) {
  return any_of(folders, [&](const std::string& folder) { return sys::fs::is_regular_file(folder + "/" + header); });
}

/// Whether nothing but comments and standard headers comes before the source includes hip_runtime.h.
bool starts_with_runtime(const std::string& source, const Words& folders) {
  const Regex include("^#[ \t]*include[ \t]*(<([^>\n]*)>|\"hip/hip_runtime.h\")"), standard(kStandardHeaders);
  if (has_header(folders, kRuntimeHeader)) return false;
  const std::string whole = contents_of(source).value_or("");
  for (StringRef text = whole;;) {
    text = text.ltrim();
    const StringRef line = text.take_until([](char c) { return c == '\n'; });
    SmallVector<StringRef> parts;
    if (line.rtrim().ends_with("\\")) return false;
    if (text.consume_front("/*")) {
      text = text.split("*/").second;
    } else if (text.starts_with("//")) {
      text = text.drop_front(line.size());
    } else if (include.match(line, &parts) && standard.match(parts[2]) && !has_header(folders, parts[2])) {
      text = text.drop_front(parts[0].size());
    } else {
      // In quotes, the name is first looked for beside the source.
      const bool beside = sys::fs::exists(std::filesystem::path(source).replace_filename("hip").string());
      return !parts.empty() && (parts[2] == kRuntimeHeader || (parts[1].starts_with('"') && !beside));
    }
  }
}

std::string stamp_of(StringRef path) {
  sys::fs::file_status status;
  if (sys::fs::status(path, status)) return "none";
  return std::to_string(status.getSize()) + '@' +
         std::to_string(status.getLastModificationTime().time_since_epoch().count());
}

/// As the driver prints them with -###, and as Clang lists the files that it has read.
Words split_into_words(StringRef text) {
  BumpPtrAllocator memory;
  StringSaver saver(memory);
  SmallVector<const char*> words;
  cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

/// The stamps of the compiler and of the system's folders tell when a package has come or gone.
std::optional<std::string> key_of(const Words& command) {
  const ScopedFile printed(ScopedFile::temporary("txt"));
  if (!Process(command + Words{"-###"}, Echo::none, &printed).succeeded()) return std::nullopt;
  std::string key = "precompiled headers 1\n" + read_file(printed.path());
  const Words words = split_into_words(key);
  for (auto [flag, value] : zip(words, drop_begin(words))) {
    if (StringRef(flag).ends_with("isystem") || flag == "-I") key += stamp_of(value) + '\n';
    if (value == "-cc1") key += stamp_of(flag) + '\n';
  }
  return key;
}

/// An entry of the cache. Each list has a line for each member, and the parts are joined by zero bytes.
struct Entry {
  explicit Entry(StringRef bytes) {
    for (StringRef* list : {&files, &words, &headers}) std::tie(*list, bytes) = bytes.split('\0');
    parsed = bytes;
  }

  StringRef files;  ///< a stamp, a space and a path
  StringRef words;
  StringRef headers;
  StringRef parsed;
};

std::string as_list(const StringSet<>& members) { return '\n' + join(members.keys(), "\n") + '\n'; }

std::string describe_inputs(const Words& paths) {
  StringSet<> files, words, headers;
  const auto in_word = [](char c) { return isAlnum(c) || c == '_'; };
  for (const std::string& path : paths) {
    files.insert(stamp_of(path) + ' ' + path);
    const std::string whole = contents_of(path).value_or("");
    for (StringRef text = whole; !(text = text.drop_until(in_word)).empty();) {
      const StringRef word = text.take_while(in_word);
      words.insert(word);
      text = text.drop_front(word.size());
      if (!word.contains("include")) continue;
      if (const StringRef rest = text.ltrim(" \t("); rest.starts_with('<') || rest.starts_with('"'))
        headers.insert(rest.slice(1, rest.find_first_of(">\"\n", 1)));
    }
  }
  return as_list(files) + '\0' + as_list(words) + '\0' + as_list(headers) + '\0';
}

std::optional<std::string> make_entry(const Words& command, const ScopedFile& file) {
  const ScopedFile inputs(ScopedFile::temporary("d"));
  const ScopedFile messages(ScopedFile::temporary("txt"));
  Words outputs{"-o", file.path()};
  for (const char* flag : {"-dependency-file", inputs.path().c_str(), "-MT", "_", "-sys-header-deps"})
    outputs = outputs + Words{"-Xclang", flag};
  if (!Process(command + outputs, Echo::none, &messages).succeeded()) return std::nullopt;
  Words paths = split_into_words(StringRef(read_file(inputs.path())).split(':').second);
  erase_if(paths, [](StringRef path) { return path.trim().empty(); });
  // A path that is relative, or that make spells otherwise than a shell, could not be checked.
  if (!all_of(paths, [](StringRef path) { return path.starts_with('/') && sys::fs::exists(path); }))
    return std::nullopt;
  return describe_inputs(paths) + read_file(file.path());
}

bool is_current(const Entry& entry) {
  return all_of(split(entry.files.trim('\n'), '\n'), [](StringRef line) {
    const auto [stamp, path] = line.split(' ');
    return stamp == stamp_of(path);
  });
}

bool can_affect(const SortedFlags& flags, const Entry& entry) {
  return any_of(flags.macros, [&](const std::string& macro) { return entry.words.contains('\n' + macro + '\n'); }) ||
         any_of(split(entry.headers, '\n'), [&](StringRef header) { return has_header(flags.folders, header); });
}

}  // namespace

bool precompile_headers(const Parse& parse, const std::string& root, const std::string& source,
                        const ScopedFile& file) {
  const std::optional<Cache> cache = Cache::open();
  std::optional<SortedFlags> flags = sort_flags(parse.users_flags);
  if (!cache || !flags) return false;
  erase_if(flags->folders, [&](const std::string& folder) { return sys::fs::equivalent(folder, root + "/include"); });

  Words command = parse.own_flags + flags->keyed + parse.last_flags + Words{"-include", kWrapperHeader};
  if (starts_with_runtime(source, flags->folders)) command = command + Words{"-include", kRuntimeHeader};
  command = command + Words{"-c",
                            "-w",
                            "-fno-color-diagnostics",
                            "-ffile-compilation-dir=.",
                            "-Xclang",
                            "-emit-pch",
                            root + "/include/hip/amd_detail/compiler_caches.h"};
  const std::optional<std::string> key = key_of(command + Words{"-o", "-"});
  if (!key) return false;

  std::optional<std::string> bytes = cache->get(*key);
  if (!bytes || !is_current(Entry(*bytes))) {
    // Where nothing can be kept, it is quicker to parse the headers in the usual way.
    if (cache->make_room(kUsualBytes)) return false;
    bytes = make_entry(command, file);
    if (!bytes) return false;
    std::ignore = cache->put(*key, *bytes);
  }
  const Entry entry(*bytes);
  if (can_affect(*flags, entry)) return false;
  write_file(file.path(), entry.parsed);
  return true;
}

}  // namespace rukh::driver
