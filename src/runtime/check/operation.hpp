// The order of launches, copies and library calls, as streams, events and waits make it.
//
// Each stream has a vector clock. What any host thread has seen complete precedes all that is submitted later, since
// the checker cannot see how host threads synchronise. Running operations take their times from one counter, so a time
// names an operation and a block.
#pragma once

#include <hip/api/base.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "runtime/check/place.hpp"

namespace rukh::check {

using Time = std::uint32_t;
using StreamId = std::uint64_t;

/// For each stream, the number of its last operation that has happened.
using Clock = std::map<StreamId, std::uint64_t>;

struct Operation {
  const std::string* name;  ///< interned
  const Place* call;
  bool is_kernel = false;
  dim3 grid{};
  dim3 block{};

  StreamId stream = 0;
  std::uint64_t number = 0;  ///< in the order of submission
  Clock after{};
  std::atomic<std::uint64_t> seen_before = UINT64_MAX;  ///< the first number that was given out after the host saw it
  std::atomic<bool> finished = false;
  Time start = 0;
  Time horizon = 0;  ///< all that happened before this time precedes the operation

  [[nodiscard]] bool precedes(const Operation& later) const;
};

using OperationRef = std::shared_ptr<Operation>;

/// Who makes an access.
struct Actor {
  const Operation* operation;
  std::uint64_t block = 0;
  std::uint32_t thread = 0;

  [[nodiscard]] std::string text() const;
};

/// Times that one block has to itself.
struct Span {
  Time begin = 0;
  Time end = 0;
  Time block_start = 0;  ///< the block's first time, which identifies it
  std::uint64_t block = 0;
  OperationRef operation;
};

namespace order {

// On the host.
void submit(const OperationRef& operation, StreamId stream, int device);
void mark(StreamId stream, const void* marker);
void follow(StreamId stream, const void* marker, int device);
Clock clock_of(StreamId stream);
void saw(const Clock& clock);
void saw_marker(const void* marker);
Clock clock_of_device(int device);

// In the streams.
void start(const OperationRef& operation);
/// A stream has waited for a value in memory, which anything so far may have written.
void order_all_so_far();
/// `block_start` is 0 for a block's first span. The result is empty once time has run out.
Span reserve(const OperationRef& operation, std::uint64_t block, Time block_start, Time count);
/// None if that time precedes all that can still run.
std::optional<Span> span_at(Time time);

}  // namespace order
}  // namespace rukh::check
