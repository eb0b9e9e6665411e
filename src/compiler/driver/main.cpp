// hipcc: ROCm's compiler driver, for CPUs and NVIDIA GPUs.

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/TimeProfiler.h>
#include <llvm/Support/WithColor.h>

#include "abi/rocm.hpp"
#include "compiler/driver/clang.hpp"
#include "compiler/driver/process.hpp"
#include "compiler/driver/toolchain.hpp"

using namespace rukh::driver;

namespace {

std::string hip_version() {
  const int version = rukh::front.hip_version;
  return llvm::formatv("{}.{}.{}", version / 10'000'000, version / 100'000 % 100, version % 100'000);
}
std::string full_version() { return hip_version() + "-rukh" RUKH_VERSION; }

std::string answer(const CommandLine& line, const std::string& root) {
  switch (line.question) {
    case Question::short_version: return full_version() + '\n';
    case Question::compile_flags: return llvm::join(header_flags(root), " ") + '\n';
    case Question::link_flags: return llvm::join(runtime_link_flags(line, root), " ") + '\n';
    default: return kHelp;
  }
}

/// What --version, -v and HIPCC_VERBOSE print before any work.
void introduce(const CommandLine& line, const std::string& root, const std::vector<const char*>& arguments) {
  llvm::raw_ostream& out = llvm::outs();
  if (line.prints_paths) {
    out << llvm::formatv(
        "HIP_PATH={0}\nHIP_PLATFORM=amd\nHIP_COMPILER=clang\nHIP_RUNTIME=rocclr\nROCM_PATH={0}\n"
        "HIP_CLANG_PATH={0}/lib/llvm/bin\nHIP_INCLUDE_PATH={0}/include\nHIP_LIB_PATH={0}/lib\n",
        root);
  }
  if (line.prints_arguments)
    out << "hipcc-args: " << llvm::join(Words(arguments.begin(), arguments.end()), " ") << '\n';
  if (line.version && !line.as_clang) out << "HIP version: " << full_version() << '\n';
  out.flush();
  if (line.echo == Echo::as_clang)
    llvm::errs() << "Found HIP installation: " << root << ", version " << hip_version() << '\n';
}

}  // namespace

int main(int count, const char** words) {
  const llvm::InitLLVM llvm_state(count, words);
  llvm::setBugReportMsg("This is a bug in Rukh's hipcc. Please report it with the source file and this backtrace.\n");
  clean_up_on_interrupts();
  try {
    const std::vector<const char*> arguments(words + 1, words + count);
    const CommandLine line = read_command_line(words[0], arguments);
    const std::string program = llvm::sys::fs::getMainExecutable(words[0], nullptr);
    const std::string root = llvm::sys::path::parent_path(llvm::sys::path::parent_path(program)).str();
    if (line.question != Question::none) {
      llvm::outs() << answer(line, root);
      return 0;
    }
    introduce(line, root, arguments);
    const std::string& trace = line.device.time_trace;
    if (!trace.empty()) llvm::timeTraceProfilerInitialize(500, "hipcc");
    const bool built = build(line, root);
    if (llvm::Error error = trace.empty() ? llvm::Error::success() : llvm::timeTraceProfilerWrite(trace, ""))
      throw Failure(toString(std::move(error)));
    return built ? 0 : 1;
  } catch (const std::runtime_error& failure) {
    llvm::WithColor::error(llvm::errs(), "hipcc") << failure.what() << '\n';
    return 1;
  }
}
