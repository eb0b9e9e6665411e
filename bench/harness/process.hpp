// This process's files and libraries, and the processes that it starts.
#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace rukh::bench {

std::filesystem::path this_program();

/// The prefix whose runtime this process has loaded.
std::filesystem::path loaded_prefix();

/// A library that is loaded at run time, so that the build does not need it. It stays loaded.
class Library {
 public:
  /// A `global` one gives its symbols to those that are loaded later.
  explicit Library(const std::string& file, bool global = false);

  /// Throws if there is no such symbol.
  void* operator[](const std::string& symbol) const;

 private:
  void* handle_;
};

/// Calls a library's function, which must take arguments of just these types.
template <class Result = void, class... Arguments>
Result call(void* function, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

/// Variables that a new process gets, over those of this one.
using Environment = std::map<std::string, std::string>;

pid_t start_process(const std::vector<std::string>& command, const Environment& settings = {},
                    int input = STDIN_FILENO);

struct Exit {
  bool succeeded;
  long peak_kilobytes;
};

Exit wait_for_process(pid_t process);

}  // namespace rukh::bench
