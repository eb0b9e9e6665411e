// Memory that can be mapped twice, and in other processes.
//
// A descriptor for each piece would soon use up the process's limit. So pieces are ranges of one file in memory, and a
// process holds one descriptor for each file that it uses. Whoever holds a piece has a read lock on its range, and the
// last to let go gives the pages back. Ranges are never used again, so a stale name cannot lead to a newer piece.
#pragma once

#include <memory>

#include "runtime/device/mapper.hpp"

namespace rukh::device::cpu {

class SharedFile;

/// It must outlive its mappings.
class Piece {
 public:
  /// What an IPC handle names.
  struct Part {
    std::unique_ptr<Piece> piece;
    std::size_t offset;
    std::size_t bytes;
  };

  /// Whole pages of zeros. Only `exportable` pieces lie in a file that other processes are told of.
  static std::unique_ptr<Piece> create(std::size_t bytes, bool exportable);

  /// `even_own` allows an IPC handle of this very process.
  static Part open(const IpcHandle& ipc_handle, bool even_own);

  /// From a descriptor that `export_descriptor` made, in any process. It stays the caller's.
  static std::unique_ptr<Piece> import(int descriptor);

  Piece(std::shared_ptr<SharedFile> file, std::size_t place, std::size_t bytes);
  Piece(const Piece&) = delete;
  Piece& operator=(const Piece&) = delete;
  ~Piece();

  [[nodiscard]] std::size_t size() const { return bytes_; }

  void store(std::span<const std::byte> contents) const;

  /// In place of whatever is at `address`.
  void map(void* address, std::size_t offset, std::size_t bytes, int protection) const;

  /// Valid while this process holds the piece.
  [[nodiscard]] IpcHandle ipc_handle(std::size_t offset, std::size_t bytes) const;

  /// A new descriptor, which holds the piece until it is closed.
  [[nodiscard]] int export_descriptor() const;

 private:
  std::shared_ptr<SharedFile> file_;
  std::size_t place_;
  std::size_t bytes_;
};

}  // namespace rukh::device::cpu
