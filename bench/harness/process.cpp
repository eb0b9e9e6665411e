#include "harness/process.hpp"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <system_error>

namespace rukh::bench {
namespace {

std::vector<char*> null_terminated(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

std::filesystem::path this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::filesystem::path loaded_prefix() {
  Dl_info runtime{};
  if (dladdr(dlsym(RTLD_DEFAULT, "hipInit"), &runtime) == 0) throw std::runtime_error("no HIP runtime is loaded");
  return std::filesystem::canonical(runtime.dli_fname).parent_path().parent_path();
}

Library::Library(const std::string& file, bool global)
    : handle_(dlopen(file.c_str(), RTLD_NOW | (global ? RTLD_GLOBAL : RTLD_LOCAL))) {
  if (!handle_) throw std::runtime_error(dlerror());
}

void* Library::operator[](const std::string& symbol) const {
  void* const address = dlsym(handle_, symbol.c_str());
  if (!address) throw std::runtime_error(dlerror());
  return address;
}

pid_t start_process(const std::vector<std::string>& command, const Environment& settings, int input) {
  std::vector<std::string> variables;
  for (const auto& [name, value] : settings) variables.emplace_back(name).append("=").append(value);
  for (char** inherited = environ; *inherited; ++inherited) {
    const std::string variable = *inherited;
    if (!settings.contains(variable.substr(0, variable.find('=')))) variables.push_back(variable);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  pid_t process = 0;
  const int error = posix_spawn(&process, command[0].c_str(), &actions, nullptr, null_terminated(command).data(),
                                null_terminated(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), command[0]);
  return process;
}

Exit wait_for_process(pid_t process) {
  int status = -1;
  rusage usage{};
  wait4(process, &status, 0, &usage);
  return {status == 0, usage.ru_maxrss};
}

}  // namespace rukh::bench
