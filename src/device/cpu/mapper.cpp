// Reserving, mapping and sharing with mmap.
#include "device/cpu/mapper.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>

#include "device/cpu/pages.hpp"
#include "device/error.hpp"

namespace rukh::device::cpu {
namespace {

constexpr int kReadWrite = PROT_READ | PROT_WRITE;

class File {
 public:
  File(int descriptor, hipError_t otherwise) : descriptor_(descriptor) { require(descriptor >= 0, otherwise); }
  File(File&& other) noexcept : descriptor_(other.release()) {}
  ~File() {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  static File in_memory(std::size_t bytes) {
    File file(memfd_create("rukh", MFD_CLOEXEC), hipErrorOutOfMemory);
    require(ftruncate(file.descriptor_, static_cast<off_t>(bytes)) == 0, hipErrorOutOfMemory);
    return file;
  }

  [[nodiscard]] int descriptor() const { return descriptor_; }
  int release() { return std::exchange(descriptor_, -1); }

 private:
  int descriptor_;
};

struct stat status_of(int descriptor) {
  struct stat status{};
  require(fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode));
  return status;
}

/// At `address`, unless that is null.
std::byte* map_file(void* address, std::size_t bytes, int protection, const File& file, std::size_t offset = 0) {
  void* start = mmap(address, bytes, protection, MAP_SHARED | (address ? MAP_FIXED : 0), file.descriptor(),
                     static_cast<off_t>(offset));
  require(start != MAP_FAILED, hipErrorMapFailed);
  return static_cast<std::byte*>(start);
}

void make_anonymous(void* address, std::size_t bytes, int protection) {
  constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
  require(mmap(address, bytes, protection, kFlags, -1, 0) != MAP_FAILED, hipErrorUnmapFailed);
}

class FileStorage final : public Storage {
 public:
  /// Imported storage is on its exporter's budget, and costs nothing here.
  FileStorage(File file, Budget& budget, std::size_t cost) : file_(std::move(file)), budget_(budget), cost_(cost) {
    budget.take(cost);
  }
  ~FileStorage() override { budget_.give(cost_); }

  void map(void* address, std::size_t bytes) override {
    require(bytes <= static_cast<std::size_t>(status_of(file_.descriptor()).st_size));
    map_file(address, bytes, PROT_NONE, file_);
  }

  int export_descriptor() override { return File(dup(file_.descriptor()), hipErrorOperatingSystem).release(); }

 private:
  File file_;
  Budget& budget_;
  std::size_t cost_;
};

struct Whereabouts {
  std::int64_t process;
  std::int64_t descriptor;
  std::uint64_t device;  // with the inode, tells the file from a later one that has the same descriptor
  std::uint64_t inode;
  std::uint64_t offset;
  std::uint64_t bytes;
  std::array<std::uint64_t, 2> unused;
};

}  // namespace

std::size_t FileMapper::granularity() { return kPageBytes; }

void* FileMapper::reserve(std::size_t bytes, std::size_t alignment, void* hint) {
  alignment = std::max(alignment, kPageBytes);
  require(bytes <= SIZE_MAX - alignment, hipErrorOutOfMemory);
  void* area =
      mmap(hint, bytes + alignment - kPageBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(area != MAP_FAILED, hipErrorOutOfMemory);
  return trim_to_alignment(static_cast<std::byte*>(area), bytes, alignment);
}

void FileMapper::unreserve(void* address, std::size_t bytes) { munmap(address, bytes); }

std::unique_ptr<Storage> FileMapper::create_storage(std::size_t bytes, bool) {
  return std::make_unique<FileStorage>(File::in_memory(bytes), budget_, bytes);
}

std::unique_ptr<Storage> FileMapper::import_storage(int descriptor) {
  status_of(descriptor);
  return std::make_unique<FileStorage>(File(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), hipErrorInvalidValue), budget_, 0);
}

void FileMapper::protect(void* address, std::size_t bytes, bool readable, bool writable) {
  require(mprotect(address, bytes, writable ? kReadWrite : readable ? PROT_READ : PROT_NONE) == 0);
}

void FileMapper::unmap(void* address, std::size_t bytes) { make_anonymous(address, bytes, PROT_NONE); }

/// The allocation's contents move to a file, which is then mapped in their place.
Passport FileMapper::share(std::span<std::byte> allocation, std::size_t offset) {
  const std::lock_guard lock(mutex_);
  if (!shared_.contains(allocation.data())) {
    const std::size_t bytes = round_up(allocation.size(), kPageBytes);
    File file = File::in_memory(bytes);
    std::byte* copy = map_file(nullptr, bytes, kReadWrite, file);
    std::memcpy(copy, allocation.data(), allocation.size());
    munmap(copy, bytes);
    map_file(allocation.data(), bytes, kReadWrite, file);
    shared_[allocation.data()] = file.release();
  }
  const int descriptor = shared_[allocation.data()];
  const struct stat file = status_of(descriptor);
  return std::bit_cast<Passport>(
      Whereabouts{getpid(), descriptor, file.st_dev, file.st_ino, offset, allocation.size() - offset, {}});
}

void FileMapper::unshare(void* start, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto entry = shared_.extract(start);
  if (!entry) return;
  ::close(entry.mapped());
  make_anonymous(start, round_up(bytes, kPageBytes), kReadWrite);
}

std::span<std::byte> FileMapper::open(const Passport& passport, bool even_own) {
  const auto at = std::bit_cast<Whereabouts>(passport);
  require(even_own || at.process != getpid(), hipErrorInvalidContext);
  const std::string path = "/proc/" + std::to_string(at.process) + "/fd/" + std::to_string(at.descriptor);
  // A stale passport may lead to any other file of that process, so the file is identified before it is opened.
  struct stat status{};
  require(stat(path.c_str(), &status) == 0 && status.st_dev == at.device && status.st_ino == at.inode);
  const auto size = static_cast<std::size_t>(status.st_size);
  require(at.offset < size && at.bytes > 0 && at.bytes <= size - at.offset);
  const File file(::open(path.c_str(), O_RDWR | O_CLOEXEC), hipErrorInvalidValue);
  const std::size_t lead = at.offset % kPageBytes;
  return {map_file(nullptr, lead + at.bytes, kReadWrite, file, at.offset - lead) + lead, at.bytes};
}

void FileMapper::close(std::span<std::byte> opened) {
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(opened.data()) % kPageBytes;
  munmap(opened.data() - lead, lead + opened.size());
}

}  // namespace rukh::device::cpu
