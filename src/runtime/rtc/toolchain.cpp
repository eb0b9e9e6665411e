#include "runtime/rtc/toolchain.hpp"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sstream>

#include "runtime/core/runtime.hpp"

namespace rukh::rtc {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLlvmFiles[] = {RUKH_LLVM_BIN "/clang++", RUKH_LLVM_BIN "/lld", RUKH_LLVM_LIBRARY};

fs::path find_prefix() {
  Dl_info library{};
  dladdr(reinterpret_cast<const void*>(&find_prefix), &library);
  std::error_code ignored;
  return fs::weakly_canonical(library.dli_fname, ignored).parent_path().parent_path();
}

// Found as the library loads, since its path may be relative to a folder that the program then leaves.
const fs::path& kPrefix = *new fs::path(find_prefix());

}  // namespace

fs::path prefix() { return kPrefix / runtime::rocm().root; }

std::optional<fs::path> missing_tool() {
  if (access(hipcc().c_str(), X_OK) != 0) return hipcc();
  for (const char* file : kLlvmFiles) {
    if (access(file, F_OK) != 0) return file;
  }
  return std::nullopt;
}

std::string llvm_identity() {
  std::string identity;
  for (const char* file : kLlvmFiles) {  // too large to read, and a package gives its files the same time everywhere
    struct stat status{};
    stat(file, &status);
    identity += std::to_string(status.st_size) + ' ' + std::to_string(status.st_mtime) + '\0';
  }
  for (const char* name :
       {"CCC_OVERRIDE_OPTIONS", "COMPILER_PATH", "CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "RUKH_ARCH"}) {
    const char* value = std::getenv(name);
    identity.append(value ? value : "") += '\0';
  }
  return identity;
}

Words folders_from_environment() {
  Words folders;
  for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    const char* value = std::getenv(name);
    std::istringstream list(value && *value ? value + std::string(":") : "");
    for (std::string folder; std::getline(list, folder, ':');) folders.push_back(folder.empty() ? "." : folder);
  }
  return folders;
}

bool is_system_header(const fs::path& file) {
  const std::string name = file.lexically_normal();
  return name.starts_with("/usr/include/") || name.starts_with("/usr/lib/gcc/") ||
         name.starts_with((fs::path(RUKH_LLVM_BIN).parent_path() / "").native());
}

}  // namespace rukh::rtc
