// The accesses of work that is no checked kernel: copies, fills and library calls.
#pragma once

#include <span>

#include "runtime/check/races.hpp"
#include "runtime/check/unwritten.hpp"
#include "runtime/device/work.hpp"
#include "runtime/library.hpp"

namespace rukh::check {

/// The work is added just before it runs, in its stream, and `finish` comes just after it.
class Transfers {
 public:
  explicit Transfers(const OperationRef& operation) : block_(operation) { block_.start(0, 1); }

  void add(const device::Copy& copy);
  void add(const device::Fill& fill);
  void add(const device::WriteValue& write);
  void add(std::span<const library::Operand> operands);

  /// Freeing is a write to all of it.
  void add_free(const RegionRef& region);

  void finish();

 private:
  /// None for ordinary memory, which only a copy may use, and after a finding.
  std::optional<unwritten::Part> locate(const void* start, std::size_t bytes, bool writes, bool may_be_ordinary);
  RaceCheck race_check(const unwritten::Part& part, bool writes);
  void write(const unwritten::Part& part, const std::byte* value, std::size_t period);

  Block block_;
  std::vector<RegionRef> regions_;
  std::vector<std::pair<RaceCheck, unwritten::Part>> writes_;  ///< to be recorded once their values are there
};

}  // namespace rukh::check
