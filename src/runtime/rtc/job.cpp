#include "runtime/rtc/job.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <span>

#include "support/cache.hpp"

namespace rukh::rtc {
namespace {

namespace fs = std::filesystem;

/// The child gets the default for every signal: it could not wait for its own children with SIGCHLD ignored.
pid_t spawn(Words& command, const fs::path& log) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  std::string no_cache = "RUKH_CACHE=off";  // the result is kept whole, with a list of the headers that were read
  std::vector<char*> environment{no_cache.data()};
  for (char** setting = environ; *setting; ++setting) {
    // ROCm's hipRTC reads none of hipcc's settings, such as HIPCC_VERBOSE and HIP_PLATFORM.
    const std::string_view name = *setting;
    if (!name.starts_with("HIP") && !name.starts_with("HCC_") && !name.starts_with("RUKH_CACHE="))
      environment.push_back(*setting);
  }
  environment.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  sigset_t signals;
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);

  pid_t child = 0;
  const int error = posix_spawn(&child, words[0], &files, &attributes, words.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  return child;
}

/// The words of a rule for make, without its escapes.
Words words_of_rule(std::string_view rule) {
  Words words(1);
  for (; !rule.empty(); rule.remove_prefix(1)) {
    if (rule.starts_with("\\ ") || rule.starts_with("\\#") || rule.starts_with("$$")) {
      rule.remove_prefix(1);
      words.back() += rule[0];
    } else if (rule[0] == ' ' || rule[0] == '\n' || rule.starts_with("\\\n")) {
      words.emplace_back();
    } else {
      words.back() += rule[0];
    }
  }
  std::erase(words, "");
  return words;
}

}  // namespace

Job::Job() {
  if (const std::optional<fs::path> tool = missing_tool()) {
    throw std::system_error(ENOENT, std::generic_category(),
                            "this code is not in the cache (RUKH_CACHE), and to compile it needs " + tool->string());
  }
  std::string name = fs::absolute(fs::temp_directory_path() / "hiprtc-XXXXXX");
  if (!mkdtemp(name.data())) throw std::system_error(errno, std::generic_category(), "cannot create " + name);
  folder_ = fs::canonical(name);
}

Job::~Job() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Job::write(const fs::path& name, std::string_view bytes) const {
  const fs::path file = path(name);
  fs::create_directories(file.parent_path());
  if (!(std::ofstream(file, std::ios::binary) << bytes << std::flush)) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
  }
  return file;
}

std::optional<std::string> Job::read(const fs::path& name) const { return contents_of(path(name)); }

std::optional<std::string> Job::run(Words arguments, std::string& log) const {
  arguments.insert(arguments.begin(), {hipcc(), "-o", path("product")});
  // The program may reap its children itself, so the status tells nothing. hipcc writes its product only on success.
  const pid_t child = spawn(arguments, path("log"));
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  log = read("log").value_or("");
  return read("product");
}

Words Job::flags_to_list_headers() const {
  return {"-Xclang", "-dependency-file", "-Xclang", path("headers"), "-Xclang",
          "-MT",     "-Xclang",          "_",       "-Xclang",       "-sys-header-deps"};
}

std::optional<Words> Job::headers_read() const {
  const Words rule = words_of_rule(read("headers").value_or(""));
  if (rule.empty()) return std::nullopt;
  Words headers;
  const std::string own = folder_ / "";
  for (const std::string& file : std::span(rule).subspan(1)) {
    const std::string header = file.starts_with(own) ? fs::path(file).lexically_normal().native() : file;
    if (!header.starts_with(own)) headers.push_back(header);
  }
  return headers;
}

}  // namespace rukh::rtc
