// A device's address space in detail: ranges and storage that are made apart and then mapped together, and allocations
// that another process maps.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>

namespace rukh::device {

/// Device memory that has no address. It outlives its mappings.
class Storage {
 public:
  virtual ~Storage() = default;

  /// Maps its first bytes in a reserved range, with no access yet.
  virtual void map(void* address, std::size_t bytes) = 0;

  /// A new file descriptor, which is the caller's to close.
  virtual int export_descriptor() = 0;
};

/// Names an allocation to another process.
using IpcHandle = std::array<char, 64>;

class Mapper {
 public:
  virtual ~Mapper() = default;

  /// Every size and address below is a multiple of this.
  virtual std::size_t granularity() = 0;

  /// `alignment` is 0 or a power of two.
  virtual void* reserve(std::size_t bytes, std::size_t alignment, void* hint) = 0;
  virtual void unreserve(void* address, std::size_t bytes) = 0;

  virtual std::unique_ptr<Storage> create_storage(std::size_t bytes, bool exportable) = 0;
  virtual std::unique_ptr<Storage> import_storage(int descriptor) = 0;

  virtual void protect(void* address, std::size_t bytes, bool readable, bool writable) = 0;
  virtual void unmap(void* address, std::size_t bytes) = 0;

  /// For an allocation in Space::device, which kernels may be using. The other process gets the part from `offset` on.
  virtual IpcHandle share(std::span<std::byte> allocation, std::size_t offset) = 0;

  /// `even_own` allows an IPC handle of this very process, if the device can.
  virtual std::span<std::byte> open(const IpcHandle& ipc_handle, bool even_own) = 0;
  virtual void close(std::span<std::byte> opened) = 0;
};

}  // namespace rukh::device
