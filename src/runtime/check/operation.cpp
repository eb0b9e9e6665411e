#include "runtime/check/operation.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>

#include "runtime/check/hand_offs.hpp"
#include "runtime/check/text.hpp"
#include "runtime/device/error.hpp"
#include "support/immortal.hpp"

namespace rukh::check {
namespace {

constexpr std::size_t kMostSpans = 1 << 22;

struct Stream {
  int device = 0;
  Clock clock;
  std::deque<OperationRef> unseen;
  std::uint64_t preceding = 0;  ///< how many of all the operations that ever started precede its next one
};

struct Order {
  std::mutex mutex;
  std::uint64_t next_number = 1;
  std::map<StreamId, Stream> streams;
  std::map<const void*, Clock> markers;

  Time now = 1;
  Time floor = 1;
  bool exhausted = false;
  std::deque<OperationRef> started;
  std::uint64_t forgotten = 0;  ///< how many started before those
  std::deque<Span> spans;

  void see(const Clock& clock) {
    for (const auto [id, number] : clock) {
      const auto stream = streams.find(id);
      if (stream == streams.end()) continue;
      // Another thread may have submitted more since the wait.
      std::deque<OperationRef>& unseen = stream->second.unseen;
      for (; !unseen.empty() && unseen.front()->number <= number && unseen.front()->finished; unseen.pop_front()) {
        unseen.front()->seen_before = next_number;
      }
    }
    forget();
  }

  /// Drops what precedes all that can still run.
  void forget() {
    const auto is_seen = [&](const Clock::value_type& entry) {
      const auto stream = streams.find(entry.first);
      return stream == streams.end() || stream->second.unseen.empty() ||
             stream->second.unseen.front()->number > entry.second;
    };
    std::uint64_t oldest = next_number;
    for (auto& [id, stream] : streams) {
      std::erase_if(stream.clock, is_seen);
      if (!stream.unseen.empty()) oldest = std::min(oldest, stream.unseen.front()->number);
    }
    std::erase_if(streams, [](const auto& entry) { return entry.second.clock.empty(); });
    for (; !started.empty() && started.front()->seen_before <= oldest; ++forgotten) started.pop_front();
    while (!spans.empty() && (started.empty() || spans.front().begin < started.front()->start)) spans.pop_front();
    if (!streams.empty()) return;
    markers.clear();
    hand_offs::clear();
  }
};

Order& state() { return immortal<Order>(); }

}  // namespace

bool Operation::precedes(const Operation& later) const {
  const auto known = later.after.find(stream);
  return seen_before <= later.number || (known != later.after.end() && known->second >= number);
}

std::string Actor::text() const {
  if (!operation->is_kernel) return *operation->name;
  return join("kernel ", *operation->name, ", block ", coordinates(block, operation->grid), ", thread ",
              coordinates(thread, operation->block));
}

namespace order {

void submit(const OperationRef& operation, StreamId id, int device) {
  const std::lock_guard lock(state().mutex);
  Stream& stream = state().streams[id];
  stream.device = device;
  operation->stream = id;
  operation->after = stream.clock;
  stream.clock[id] = operation->number = state().next_number++;
  stream.unseen.push_back(operation);
}

Clock clock_of(StreamId id) {
  const std::lock_guard lock(state().mutex);
  const auto stream = state().streams.find(id);
  return stream == state().streams.end() ? Clock() : stream->second.clock;
}

void mark(StreamId stream, const void* marker) {
  Clock clock = clock_of(stream);
  const std::lock_guard lock(state().mutex);
  state().markers[marker] = std::move(clock);
}

void follow(StreamId id, const void* marker, int device) {
  const std::lock_guard lock(state().mutex);
  Stream& stream = state().streams[id];
  stream.device = device;
  for (const auto [other, number] : state().markers[marker])
    stream.clock[other] = std::max(stream.clock[other], number);
}

void saw(const Clock& clock) {
  const std::lock_guard lock(state().mutex);
  state().see(clock);
}

void saw_marker(const void* marker) {
  const std::lock_guard lock(state().mutex);
  state().see(state().markers[marker]);
}

Clock clock_of_device(int device) {
  const std::lock_guard lock(state().mutex);
  Clock clock;
  for (const auto& [id, stream] : state().streams) {
    if (stream.device != device) continue;
    for (const auto [other, number] : stream.clock) clock[other] = std::max(clock[other], number);
  }
  return clock;
}

void start(const OperationRef& operation) {
  Order& all = state();
  const std::lock_guard lock(all.mutex);
  operation->start = all.now;
  all.started.push_back(operation);
  std::uint64_t& preceding = all.streams[operation->stream].preceding;
  preceding = std::max(preceding, all.forgotten);
  const auto next = [&]() -> const Operation& { return *all.started[preceding - all.forgotten]; };
  while (&next() != operation.get() && next().precedes(*operation)) ++preceding;
  operation->horizon = std::max(next().start, all.floor);
}

void order_all_so_far() {
  const std::lock_guard lock(state().mutex);
  state().floor = state().now;
}

Span reserve(const OperationRef& operation, std::uint64_t block, Time block_start, Time count) {
  Order& all = state();
  const std::lock_guard lock(all.mutex);
  if (count > UINT32_MAX - all.now) {
    if (!std::exchange(all.exhausted, true)) {
      report("the checker has seen 2^32 blocks, barriers and fences, and finds no races from here on.");
    }
    return {};
  }
  if (all.spans.size() == kMostSpans) all.spans.pop_front();
  const Time begin = std::exchange(all.now, all.now + count);
  return all.spans.emplace_back(Span{begin, all.now, block_start != 0 ? block_start : begin, block, operation});
}

std::optional<Span> span_at(Time time) {
  const std::lock_guard lock(state().mutex);
  const auto after = std::ranges::upper_bound(state().spans, time, {}, &Span::begin);
  return after == state().spans.begin() ? std::nullopt : std::optional(*std::prev(after));
}

}  // namespace order
}  // namespace rukh::check
