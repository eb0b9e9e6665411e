#include "runtime/core/code_object.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <string>

#include "abi/code_object.hpp"
#include "runtime/device/error.hpp"

namespace rukh::runtime {
namespace {

using device::Descriptor;
using image::CodeObjectHeader;

/// The whole of a regular file, for reading.
class Mapping {
 public:
  explicit Mapping(int file) {
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) return;
    void* start = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (start != MAP_FAILED) bytes_ = {static_cast<const char*>(start), static_cast<std::size_t>(status.st_size)};
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() {
    if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
  }

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
};

/// Reads no further than the first byte that differs, as `bytes` may be a short string.
bool starts_with(const char* bytes, std::size_t most, std::string_view prefix) {
  return most >= prefix.size() && std::mismatch(prefix.begin(), prefix.end(), bytes).first == prefix.end();
}

bool is_for_amd(const char* bytes, std::size_t most) {
  constexpr std::size_t kMachine = offsetof(Elf64_Ehdr, e_machine);
  return starts_with(bytes, most, "__CLANG_OFFLOAD_BUNDLE__") || starts_with(bytes, most, "CCOB") ||
         (starts_with(bytes, most, ELFMAG) && most > kMachine &&
          static_cast<unsigned char>(bytes[kMachine]) == EM_AMDGPU);
}

[[noreturn]] void fail_as_damaged() {
  report("a code object is truncated or corrupt. Rebuild it.");
  fail(hipErrorInvalidImage);
}

/// Replaces the file's content. The kernel does the reading, so memory that ends too soon is an error and no fault.
void store(int file, const char* bytes, std::size_t count) {
  require(ftruncate(file, 0) == 0, hipErrorOutOfMemory);
  for (std::size_t done = 0; done < count;) {
    const ssize_t written = pwrite(file, bytes + done, count - done, static_cast<off_t>(done));
    if (written < 0 && errno == EFAULT) fail_as_damaged();
    require(written > 0, hipErrorOutOfMemory);
    done += written;
  }
}

bool has_debugger() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "TracerPid:") continue;
  return status >> word && word != "0";
}

/// Without a debugger it is closed once it is loaded. One that comes later opens its name all the same, and must not
/// get the program's next file, so its number is a high one.
Descriptor memory_file() {
  Descriptor file(memfd_create("rukh-code-object", MFD_CLOEXEC), hipErrorOutOfMemory);
  const int high = fcntl(file.get(), F_DUPFD_CLOEXEC, std::min(getdtablesize(), 1024) - 8);
  return high < 0 ? std::move(file) : Descriptor(high, hipErrorOutOfMemory);
}

/// For a name that it knows, dlopen returns the library that it has. So each path has a number spelt into it, in steps
/// that lead nowhere. A debugger opens the path too, so it cannot be in /proc/self.
std::string new_path_to(const Descriptor& file) {
  static std::atomic<std::uint64_t> count = 0;
  std::string path = "/proc/" + std::to_string(device::number_in_proc()) + "/fd/";
  for (std::uint64_t bits = count++; bits != 0; bits /= 2) path += bits % 2 != 0 ? "./" : "/";
  return path + std::to_string(file.get());
}

}  // namespace

CodeObject::CodeObject(File file) : CodeObject() {
  const int descriptor = open(file.path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  require(descriptor >= 0, errno == EMFILE || errno == ENFILE ? hipErrorOutOfMemory : hipErrorFileNotFound);
  const Mapping mapping(descriptor);
  close(descriptor);
  load(mapping.bytes().data(), mapping.bytes().size());
}

CodeObject::CodeObject(const void* memory) : CodeObject() { load(static_cast<const char*>(memory), SIZE_MAX); }

CodeObject::~CodeObject() {
  if (library_) dlclose(library_);
}

void CodeObject::load(const char* bytes, std::size_t most) {
  if (is_for_amd(bytes, most)) {
    report("a code object holds code for AMD GPUs, which Rukh cannot run. Rebuild it with Rukh's hipcc --genco.");
    fail(hipErrorNoBinaryForGpu);
  }
  require(starts_with(bytes, most, image::kCodeObjectMagic), hipErrorInvalidImage);
  Descriptor copy = memory_file();

  CodeObjectHeader header;
  store(copy.get(), bytes, std::min(most, sizeof header));
  if (pread(copy.get(), &header, sizeof header, 0) != sizeof header) fail_as_damaged();
  if (header.own_checksum != header.expected_checksum()) fail_as_damaged();
  if (header.version != image::kCodeObjectVersion) {
    report(
        "a code object is in format %u, and this runtime reads format %u. Use the release of Rukh that built it, or "
        "rebuild it.",
        header.version, image::kCodeObjectVersion);
    fail(hipErrorInvalidImage);
  }
  if (header.payload_bytes > most - sizeof header) fail_as_damaged();
  store(copy.get(), bytes + sizeof header, header.payload_bytes);
  if (const Mapping payload(copy.get());
      image::checksum(payload.bytes().data(), payload.bytes().size()) != header.payload_checksum) {
    fail_as_damaged();
  }

  library_ = dlopen(new_path_to(copy).c_str(), RTLD_NOW | RTLD_LOCAL);
  image_ = library_ ? static_cast<const image::Image*>(dlsym(library_, image::kImageSymbol)) : nullptr;
  if (!image_) {
    report("a code object cannot be loaded: %s", dlerror());
    fail(hipErrorSharedObjectInitFailed);
  }
  if (has_debugger()) for_debugger_.emplace(std::move(copy));
}

}  // namespace rukh::runtime
