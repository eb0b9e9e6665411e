#include "runtime/rtc/job.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>

namespace rukh::rtc {
namespace {

namespace fs = std::filesystem;

/// Beside the folder of this library.
fs::path find_hipcc() {
  Dl_info library{};
  dladdr(reinterpret_cast<const void*>(&find_hipcc), &library);
  std::error_code ignored;
  return fs::weakly_canonical(library.dli_fname, ignored).parent_path().parent_path() / "bin/hipcc";
}

// Found as the library loads, since its path may be relative to a folder that the program then leaves.
const fs::path& kHipcc = *new fs::path(find_hipcc());

/// The child gets the default for every signal: it could not wait for its own children with SIGCHLD ignored.
pid_t spawn(Words& command, const fs::path& log) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  std::vector<char*> environment;
  for (char** setting = environ; *setting; ++setting) {
    // ROCm's hipRTC reads none of hipcc's settings, such as HIPCC_VERBOSE and HIP_PLATFORM.
    if (!std::string_view(*setting).starts_with("HIP")) environment.push_back(*setting);
  }
  environment.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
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

}  // namespace

std::optional<std::string> read_file(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return std::nullopt;
  const std::ifstream file(path, std::ios::binary);
  return file ? std::optional((std::ostringstream() << file.rdbuf()).str()) : std::nullopt;
}

Job::Job() {
  std::string name = fs::absolute(fs::temp_directory_path() / "hiprtc-XXXXXX");
  if (!mkdtemp(name.data())) throw std::system_error(errno, std::generic_category(), "cannot create " + name);
  folder_ = name;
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

std::optional<std::string> Job::run(Words arguments, std::string& log) const {
  arguments.insert(arguments.begin(), {kHipcc, "-o", path("product")});
  // The program may reap its children itself, so the status tells nothing. hipcc writes its product only on success.
  const pid_t child = spawn(arguments, path("log"));
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  log = read_file(path("log")).value_or("");
  return read_file(path("product"));
}

}  // namespace rukh::rtc
