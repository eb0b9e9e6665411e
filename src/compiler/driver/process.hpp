// Child processes, and files that must not outlive a failed or interrupted run.
#pragma once

#include <llvm/Support/Program.h>

#include <optional>
#include <string>

#include "compiler/driver/command_line.hpp"

namespace rukh::driver {

/// From now on, a signal that ends this process first ends its children and removes the scoped files.
void clean_up_on_interrupts();

/// A file that is removed at the end of the scope or on a signal, unless it is kept.
class ScopedFile {
 public:
  explicit ScopedFile(std::string path);
  ScopedFile(const ScopedFile&) = delete;
  ScopedFile& operator=(const ScopedFile&) = delete;
  ~ScopedFile();

  /// A new, empty file in the temporary folder.
  static std::string temporary(llvm::StringRef extension);

  const std::string& path() const { return path_; }

  void keep() { kept_ = true; }

 private:
  std::string path_;
  bool kept_ = false;
};

std::string read_file(const std::string& path);
void write_file(const std::string& path, llvm::StringRef bytes);

/// A running program. No shell sees its words.
class Process {
 public:
  /// Its standard error goes to the file `errors`, if there is one.
  Process(const Words& command, Echo echo, const ScopedFile* errors = nullptr);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Waits for it to end. A crash is a Failure.
  bool succeeded();

  /// The same, for a program whose crash is an answer.
  bool survived_and_succeeded();

 private:
  int wait(std::string& problem);

  std::string program_;
  std::optional<ScopedFile> response_file_;
  std::optional<llvm::sys::ProcessInfo> running_;
};

}  // namespace rukh::driver
