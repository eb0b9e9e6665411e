// hipcc: ROCm's compiler driver, for CPUs and NVIDIA GPUs.

#include <hip/hip_version.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/WithColor.h>

#include "compiler/driver/process.hpp"
#include "compiler/driver/toolchain.hpp"

int main(int count, const char** words) {
  using namespace rukh::driver;
  const llvm::InitLLVM llvm_state(count, words);
  llvm::setBugReportMsg("This is a bug in Rukh's hipcc. Please report it with the source file and this backtrace.\n");
  clean_up_on_interrupts();
  try {
    const CommandLine line = read_command_line(words[0], {words + 1, words + count});
    if (line.help) {
      llvm::outs() << kHelp;
      return 0;
    }
    const std::string version = llvm::formatv("{}.{}.{}", HIP_VERSION_MAJOR, HIP_VERSION_MINOR, HIP_VERSION_PATCH);
    if (line.version && !line.as_clang) {
      llvm::outs() << "HIP version: " << version << "-rukh" RUKH_VERSION "\n";
      llvm::outs().flush();
    }
    const std::string program = llvm::sys::fs::getMainExecutable(words[0], nullptr);
    const std::string root = llvm::sys::path::parent_path(llvm::sys::path::parent_path(program)).str();
    if (line.verbose) llvm::errs() << "Found HIP installation: " << root << ", version " << version << '\n';
    return build(line, root) ? 0 : 1;
  } catch (const Failure& failure) {
    llvm::WithColor::error(llvm::errs(), "hipcc") << failure.what() << '\n';
    return 1;
  }
}
