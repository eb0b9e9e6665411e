// The device memory that a handle keeps for its calls' workspace.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "libs/base/status.hpp"
#include "libs/base/workspace.hpp"

namespace rukh::linalg {

/// Makes a device current for a scope.
class RUKH_LINALG_EXPORT OnDevice {
 public:
  explicit OnDevice(int ordinal);
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice();

 private:
  int previous_ = 0;
  bool switched_;
};

/// Frees device or pinned memory, which waits for the work that may use it.
struct RUKH_LINALG_EXPORT FreeMemory {
  void operator()(void* memory) const;
};
using Memory = std::unique_ptr<void, FreeMemory>;

/// The library manages the memory, or allocates as much as the user says, or is given the user's own.
class RUKH_LINALG_EXPORT Arena {
 public:
  enum class Owner : std::uint8_t { managed, user_managed, user_owned };

  explicit Arena(int ordinal) : ordinal_(ordinal) {}

  Owner owner() const { return owner_; }
  std::size_t size() const { return size_; }

  /// What a routine's answer to a size query adds, so that a user's workspace may start at any address.
  static constexpr std::size_t kSlack = Workspace::kAlignment;

  /// Each drops the present memory first. With no bytes, the arena is managed and empty.
  void allocate(std::size_t bytes, Owner owner);
  void adopt(void* memory, std::size_t bytes);

  /// `bytes` past what is on loan, valid until the next call. A managed arena grows to exactly that and the slack.
  Workspace reserve(std::size_t bytes, bool capturing);

  /// Sets `bytes` aside until they are repaid, in any order.
  std::byte* lend(std::size_t bytes, bool capturing);
  void repay(const std::byte* loan);

  bool querying() const { return querying_; }
  void start_query();
  /// Counts a call's need towards the query in progress.
  Status measure(std::size_t bytes);
  std::size_t stop_query();

 private:
  /// What is not on loan, after a managed arena has grown to `bytes`.
  std::span<std::byte> unused(std::size_t bytes, bool capturing);

  int ordinal_;
  Owner owner_ = Owner::managed;
  Memory allocation_;
  bool captured_ = false;        ///< a graph may use the present memory
  std::vector<Memory> retired_;  ///< former allocations that graphs may use
  std::byte* memory_ = nullptr;
  std::size_t size_ = 0;
  std::vector<std::span<std::byte>> loans_;  ///< by address
  bool querying_ = false;
  std::size_t most_queried_ = 0;
};

}  // namespace rukh::linalg
