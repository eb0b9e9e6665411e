#include "compiler/driver/process.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>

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

}  // namespace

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
  const auto buffer = MemoryBuffer::getFile(path);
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

Process::Process(const Words& command, bool verbose, const ScopedFile* errors) : program_(command.front()) {
  if (verbose) errs() << quoted(command) << '\n';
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
}

Process::~Process() {
  if (running_) sys::Wait(*running_, std::nullopt);
}

bool Process::succeeded() {
  std::string problem;
  const int status = sys::Wait(*std::exchange(running_, std::nullopt), std::nullopt, &problem).ReturnCode;
  if (status < 0) throw Failure(program_ + ": " + problem);
  return status == 0;
}

}  // namespace rukh::driver
