// Reserving, mapping and sharing with mmap.
#include "runtime/device/cpu/mapper.hpp"

#include <cstdint>

#include "runtime/device/cpu/fault.hpp"
#include "runtime/device/error.hpp"
#include "runtime/device/pages.hpp"

namespace rukh::device::cpu {
namespace {

constexpr int kReadWrite = PROT_READ | PROT_WRITE;

void make_anonymous(void* address, std::size_t bytes, int protection) {
  constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
  require(mmap(address, bytes, protection, kFlags, -1, 0) != MAP_FAILED, hipErrorUnmapFailed);
}

class FileStorage final : public Storage {
 public:
  /// Imported storage is on its exporter's budget, and costs nothing here.
  FileStorage(std::unique_ptr<Piece> piece, Budget& budget, std::size_t cost)
      : piece_(std::move(piece)), budget_(budget), cost_(cost) {
    budget.take(cost);
  }
  ~FileStorage() override { budget_.give(cost_); }

  void map(void* address, std::size_t bytes) override {
    require(bytes <= piece_->size());
    piece_->map(address, 0, bytes, PROT_NONE);
  }

  int export_descriptor() override { return piece_->export_descriptor(); }

 private:
  std::unique_ptr<Piece> piece_;
  Budget& budget_;
  std::size_t cost_;
};

}  // namespace

std::size_t FileMapper::granularity() { return kPageBytes; }

void* FileMapper::reserve(std::size_t bytes, std::size_t alignment, void* hint) {
  void* start = reserve_apart(bytes, alignment, 0, hint);
  require(start != nullptr, hipErrorOutOfMemory);
  return start;
}

void FileMapper::unreserve(void* address, std::size_t bytes) { unmap_apart(address, bytes); }

std::unique_ptr<Storage> FileMapper::create_storage(std::size_t bytes, bool exportable) {
  return std::make_unique<FileStorage>(Piece::create(bytes, exportable), budget_, bytes);
}

std::unique_ptr<Storage> FileMapper::import_storage(int descriptor) {
  return std::make_unique<FileStorage>(Piece::import(descriptor), budget_, 0);
}

void FileMapper::protect(void* address, std::size_t bytes, bool readable, bool writable) {
  require(mprotect(address, bytes, writable ? kReadWrite : readable ? PROT_READ : PROT_NONE) == 0);
}

void FileMapper::unmap(void* address, std::size_t bytes) { make_anonymous(address, bytes, PROT_NONE); }

/// The allocation's contents move to a piece, which is then mapped in their place.
IpcHandle FileMapper::share(std::span<std::byte> allocation, std::size_t offset) {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Piece>& piece = pieces_[allocation.data()];
  if (!piece) {
    std::unique_ptr<Piece> made = Piece::create(allocation.size(), true);
    holding_writers(allocation.data(), made->size(), [&] {
      made->store(allocation);
      made->map(allocation.data(), 0, made->size(), kReadWrite);
    });
    piece = std::move(made);
  }
  return piece->ipc_handle(offset, allocation.size() - offset);
}

void FileMapper::unshare(void* start, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (const auto entry = pieces_.extract(start)) make_anonymous(start, round_up(bytes, kPageBytes), kReadWrite);
}

std::span<std::byte> FileMapper::open(const IpcHandle& ipc_handle, bool even_own) {
  Piece::Part part = Piece::open(ipc_handle, even_own);
  const std::size_t lead = part.offset % kPageBytes;
  std::byte* start = map_apart(lead + part.bytes);
  require(start != nullptr, hipErrorOutOfMemory);
  const std::lock_guard lock(mutex_);
  const auto enter = [&] {
    part.piece->map(start, part.offset - lead, lead + part.bytes, kReadWrite);
    pieces_[start] = std::move(part.piece);
  };
  or_undo(enter, [&] { unmap_apart(start, lead + part.bytes); });
  return {start + lead, part.bytes};
}

void FileMapper::close(std::span<std::byte> opened) {
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(opened.data()) % kPageBytes;
  const std::lock_guard lock(mutex_);
  unmap_apart(opened.data() - lead, lead + opened.size());
  pieces_.erase(opened.data() - lead);
}

}  // namespace rukh::device::cpu
