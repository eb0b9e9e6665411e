// The work of one CPU queue, in order, and the waits for it.
//
// Each entry gets the next ticket, so a point in a timeline is a number and waiting is comparing. While it has entries,
// a timeline is in exactly one place: posted in the pool, being run by one thread, or parked behind another timeline.
// Timelines are reused and never destroyed, so a point stays meaningful for ever.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <variant>
#include <vector>

#include "runtime/device/cpu/pool.hpp"
#include "runtime/device/work.hpp"

namespace rukh::device::cpu {

class Timelines;

class Timeline final : Job {
 public:
  using Ticket = std::uint64_t;

  struct Point {
    Timeline* timeline;
    Ticket ticket;

    [[nodiscard]] bool reached() const { return timeline->completed_.load(std::memory_order_acquire) >= ticket; }
  };

  /// Notes the time.
  struct Stamp {
    std::shared_ptr<Clock::time_point> time;
  };

  /// A Point is waited for.
  using Step = std::variant<std::monostate, Work, Point, Stamp>;

  explicit Timeline(Timelines& set);

  /// Returns the point after the step.
  Point append(Step&& step);

  Point end() { return {this, submitted_.load(std::memory_order_acquire)}; }

  /// Returns when the ticket is complete. The calling thread may do some of the work up to there.
  void wait(Ticket ticket);

 private:
  friend class Timelines;

  /// Entries form a list from the oldest, which is reused once it is complete, to the newest.
  struct alignas(64) Entry {
    Step step;
    Entry* next = nullptr;
    std::vector<std::byte> arguments;
  };

  void run() noexcept override;
  bool advance();
  bool retire_if_empty();
  void help(Ticket ticket);
  bool run_here(Ticket ticket);
  bool park(Timeline& follower, Ticket ticket);
  void complete(Ticket ticket);
  void sleep_until(Ticket ticket);
  std::unique_ptr<Entry> fresh_entry();

  // The submitting side.
  alignas(64) SpinLock lock_;
  bool scheduled_ = false;
  bool listed_ = false;
  Timelines& set_;
  Entry* oldest_;
  Entry* newest_;
  Ticket oldest_ticket_ = 0;
  Ticket known_complete_ = 0;

  alignas(64) std::atomic<Ticket> submitted_ = 0;

  // The running side.
  alignas(64) std::atomic<Ticket> completed_ = 0;
  std::atomic<Ticket> alarm_ = UINT64_MAX;  ///< the least ticket that a sleeper or a follower waits for
  Entry* last_run_;

  alignas(64) std::mutex waiting_mutex_;
  std::condition_variable alarm_rang_;
  Timeline* first_follower_ = nullptr;  ///< of those parked here. A list, since a worker must not run out of memory.

  // While this one is parked, under the other's mutex.
  Timeline* next_follower_ = nullptr;
  Ticket awaited_ = 0;

  // Under the set's lock.
  Timeline* next_listed_ = nullptr;
  Timeline* next_unused_ = nullptr;
};

/// A device's timelines. It lists those that have had work lately, so that the idle ones cost nothing.
class Timelines {
 public:
  Timeline& take();
  void give_back(Timeline& timeline);

  /// Points that come after all of the work that is not yet complete.
  std::vector<Timeline::Point> pending();

 private:
  friend class Timeline;

  void list(Timeline& timeline);

  SpinLock lock_;
  Timeline* listed_ = nullptr;
  Timeline* unused_ = nullptr;
};

}  // namespace rukh::device::cpu
