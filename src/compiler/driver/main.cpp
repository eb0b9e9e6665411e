// hipcc: ROCm's compiler driver, for CPUs and NVIDIA GPUs.

#include <hip/hip_version.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/WithColor.h>

#include "compiler/driver/toolchain.hpp"

int main(int count, const char** words) {
  using namespace rukh::driver;
  const llvm::InitLLVM llvm_state(count, words);
  llvm::setBugReportMsg("This is a bug in Rukh's hipcc. Please report it with the source file and this backtrace.\n");
  try {
    const CommandLine line = read_command_line({words + 1, words + count});
    if (line.help) {
      llvm::outs() << kHelp;
      return 0;
    }
    if (line.version) {
      llvm::outs() << "HIP version: " << HIP_VERSION_MAJOR << '.' << HIP_VERSION_MINOR << '.' << HIP_VERSION_PATCH
                   << "-rukh" RUKH_VERSION "\n";
      llvm::outs().flush();
    }
    const std::string program = llvm::sys::fs::getMainExecutable(words[0], nullptr);
    return build(line, llvm::sys::path::parent_path(llvm::sys::path::parent_path(program)).str()) ? 0 : 1;
  } catch (const Failure& failure) {
    llvm::WithColor::error(llvm::errs(), "hipcc") << failure.what() << '\n';
    return 1;
  }
}
