// The CPU device's Mapper. Storage is a piece of shared memory, and so is an allocation once it is shared.
#pragma once

#include <map>
#include <mutex>

#include "runtime/device/cpu/memory.hpp"
#include "runtime/device/cpu/shared_memory.hpp"

namespace rukh::device::cpu {

class FileMapper final : public Mapper {
 public:
  explicit FileMapper(Budget& budget) : budget_(budget) {}

  std::size_t granularity() override;
  void* reserve(std::size_t bytes, std::size_t alignment, void* hint) override;
  void unreserve(void* address, std::size_t bytes) override;
  std::unique_ptr<Storage> create_storage(std::size_t bytes, bool exportable) override;
  std::unique_ptr<Storage> import_storage(int descriptor) override;
  void protect(void* address, std::size_t bytes, bool readable, bool writable) override;
  void unmap(void* address, std::size_t bytes) override;
  IpcHandle share(std::span<std::byte> allocation, std::size_t offset) override;
  std::span<std::byte> open(const IpcHandle& ipc_handle, bool even_own) override;
  void close(std::span<std::byte> opened) override;

  /// Before an allocation is released: if it was shared, its pages become private again.
  void unshare(void* start, std::size_t bytes);

 private:
  Budget& budget_;
  std::mutex mutex_;
  std::map<void*, std::unique_ptr<Piece>> pieces_;  ///< behind each allocation that is shared, and each that is opened
};

}  // namespace rukh::device::cpu
