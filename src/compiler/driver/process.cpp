#include "compiler/driver/process.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

namespace rukh::driver {
namespace {

using namespace llvm;

std::string quoted(ArrayRef<std::string> words) {
  std::string text;
  raw_string_ostream stream(text);
  for (const std::string& word : words) {
    sys::printArg(stream << ' ', word, true);
  }
  return text;
}

/// At most Clang's two passes run at a time.
std::atomic<pid_t> children[2];
std::atomic<bool> interrupted = false;

void replace_child(pid_t old, pid_t child) {
  for (std::atomic<pid_t>& place : children) {
    if (pid_t expected = old; place.compare_exchange_strong(expected, child)) return;
  }
}

/// The children must end first, or they would write the files again.
void on_interrupt(int number) {
  interrupted = true;
  for (std::atomic<pid_t>& child : children) {
    if (const pid_t running = child.exchange(0)) {
      kill(running, number);
      waitpid(running, nullptr, 0);
    }
  }
  sys::RunInterruptHandlers();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void clean_up_on_interrupts() {
  for (const int number : {SIGHUP, SIGINT, SIGTERM}) std::signal(number, on_interrupt);
}

ScopedFile::ScopedFile(std::string path) : path_(std::move(path)) { sys::RemoveFileOnSignal(path_); }

ScopedFile::~ScopedFile() {
  if (!kept_ && sys::fs::is_regular_file(path_)) std::remove(path_.c_str());
  sys::DontRemoveFileOnSignal(path_);
}

std::string ScopedFile::temporary(StringRef extension) {
  SmallString<128> path;
  if (const std::error_code error = sys::fs::createTemporaryFile("hipcc", extension, path)) {
    throw Failure("cannot create a temporary file: " + error.message() + "; check TMPDIR");
  }
  return path.str().str();
}

std::string read_file(const std::string& path) {
  const auto buffer = MemoryBuffer::getFileAsStream(path);
  if (!buffer) throw Failure("cannot read " + path + ": " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

void write_file(const std::string& path, StringRef bytes) {
  Error error = writeToOutput(path, [&](raw_ostream& stream) {
    stream << bytes;
    return Error::success();
  });
  if (error) throw Failure("cannot write " + toString(std::move(error)));
}

Process::Process(const Words& command, Echo echo, const ScopedFile* errors) : program_(command.front()) {
  if (echo == Echo::as_clang) errs() << quoted(command) << '\n';
  if (echo == Echo::as_hipcc) (outs() << "hipcc-cmd:" << quoted(command) << '\n').flush();
  SmallVector<StringRef> words(command.begin(), command.end());
  std::string reference;
  if (!sys::commandLineFitsWithinSystemLimits(program_, words)) {
    response_file_.emplace(ScopedFile::temporary("rsp"));
    write_file(response_file_->path(), quoted(ArrayRef(command).drop_front()));
    reference = "@" + response_file_->path();
    words = {program_, reference};
  }
  std::optional<StringRef> streams[3];
  if (errors) streams[2] = errors->path();
  std::string problem;
  bool failed = false;
  const sys::ProcessInfo info = sys::ExecuteNoWait(program_, words, std::nullopt, streams, 0, &problem, &failed);
  if (failed) throw Failure("cannot run " + program_ + " (" + problem + "); Rukh needs Clang 22 and lld 22 to compile");
  running_ = info;
  replace_child(0, info.Pid);
}

Process::~Process() {
  if (!running_) return;
  sys::Wait(*running_, std::nullopt);
  replace_child(running_->Pid, 0);
}

int Process::wait(std::string& problem) {
  const int status = sys::Wait(*running_, std::nullopt, &problem).ReturnCode;
  replace_child(std::exchange(running_, std::nullopt)->Pid, 0);
  while (interrupted) pause();  // another thread is ending the process
  return status;
}

bool Process::succeeded() {
  std::string problem;
  const int status = wait(problem);
  if (status < 0) throw Failure(program_ + ": " + problem);
  return status == 0;
}

bool Process::survived_and_succeeded() {
  std::string problem;
  return wait(problem) == 0;
}

}  // namespace rukh::driver
