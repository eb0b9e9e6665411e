// Appending to a timeline, running it, and waiting for it.
#include "runtime/device/cpu/timeline.hpp"

#include <algorithm>
#include <cstring>
#include <thread>
#include <utility>

#include "runtime/device/callback_lock.hpp"
#include "runtime/device/cpu/fault.hpp"
#include "runtime/device/cpu/grid.hpp"
#include "runtime/device/cpu/stack.hpp"
#include "runtime/device/cpu/transfer.hpp"
#include "runtime/device/first_fault.hpp"
#include "runtime/device/sanitizers.hpp"

namespace rukh::device::cpu {
namespace {

using namespace std::chrono_literals;

/// A submitter that is this far ahead waits, which bounds the memory of a timeline.
constexpr Timeline::Ticket kMostPending = 1 << 18;

/// How long a worker stays with an empty timeline. A host that waited for it is often about to submit more.
constexpr auto kLinger = 3us;

Kernel& kernel_of(const Launch& launch) { return static_cast<Kernel&>(*launch.function); }

bool holds(const WaitValue& wait) {
  const std::uint64_t word =
      wait.mask & (wait.bytes == 4 ? std::atomic_ref(*static_cast<std::uint32_t*>(wait.address)).load()
                                   : std::atomic_ref(*static_cast<std::uint64_t*>(wait.address)).load());
  switch (wait.condition) {
    case WaitValue::kAtLeast: return word >= wait.value;
    case WaitValue::kEqual: return word == wait.value;
    case WaitValue::kAnyBit: return (word & wait.value) != 0;
    default: return (~(word | wait.value) & wait.mask) != 0;
  }
}

struct Perform {
  void operator()(const Launch& launch) const { kernel_of(launch).run(launch); }
  void operator()(const Copy& copy) const { transfer(copy); }
  void operator()(const Fill& fill) const { transfer(fill); }

  void operator()(const Task& task) const {
    const InLibrary source;
    task.run();
  }

  void operator()(const Callback& callback) const {
    const Standing standing;
    const CallbackLock one_at_a_time;
    const sanitizers::Shown shown;
    callback.run();
    reset_floating_point();
  }

  void operator()(const WriteValue& write) const {
    if (write.bytes == 4) {
      std::atomic_ref(*static_cast<std::uint32_t*>(write.address)) = static_cast<std::uint32_t>(write.value);
    } else {
      std::atomic_ref(*static_cast<std::uint64_t*>(write.address)) = write.value;
    }
  }

  void operator()(const WaitValue& wait) const {
    if (!holds(wait)) {
      const Standing standing;
      bool polling = true;
      for (Spin spin(kSpinTime); !holds(wait) && !has_faulted();) {
        polling = polling && spin.again();
        if (!polling) std::this_thread::sleep_for(100us);
      }
    }
    sanitizers::acquire(wait.address);
    sanitizers::release();
  }
};

/// Whether the step might wait for something that the host thread would do next, or must not run on it.
bool needs_worker(const Timeline::Step& step) {
  const Work* work = std::get_if<Work>(&step);
  if (const Launch* launch = std::get_if<Launch>(work)) return kernel_of(*launch).may_wait();
  return std::get_if<Callback>(work) || std::get_if<WaitValue>(work);
}

bool is_bookkeeping(const Work& work) {
  const Task* task = std::get_if<Task>(&work);
  return task && task->bookkeeping;
}

bool is_brief(const Timeline::Step& step) {
  const Task* task = std::get_if<Task>(std::get_if<Work>(&step));
  return task && task->brief;
}

/// Moves a launch's arguments into `storage`, which keeps its capacity from one use to the next.
void keep_arguments(Launch& launch, std::vector<std::byte>& storage) {
  const std::size_t bytes = launch.arguments.size();
  if (bytes == 0) return;
  const std::size_t alignment = std::max(1U, kernel_of(launch).image().argument_alignment);
  std::size_t room = bytes + alignment - 1;
  if (storage.size() < room) storage.resize(room);
  void* start = storage.data();
  std::memcpy(std::align(alignment, bytes, start, room), launch.arguments.data(), bytes);
  launch.arguments = {static_cast<std::byte*>(start), bytes};
}

}  // namespace

Timeline::Timeline(Timelines& set) : set_(set), oldest_(new Entry), newest_(oldest_), last_run_(oldest_) {}

/// The entry of the last complete ticket is still in use, as the runner's link to the next.
std::unique_ptr<Timeline::Entry> Timeline::fresh_entry() {
  if (oldest_ticket_ == known_complete_) known_complete_ = completed_.load(std::memory_order_acquire);
  if (oldest_ticket_ == known_complete_) return std::make_unique<Entry>();
  ++oldest_ticket_;
  return std::unique_ptr<Entry>(std::exchange(oldest_, oldest_->next));
}

Timeline::Point Timeline::append(Step&& step) {
  Pool::get().require_worker();
  const bool brief = is_brief(step);
  std::unique_lock lock(lock_);
  std::unique_ptr<Entry> entry = fresh_entry();
  if (Launch* launch = std::get_if<Launch>(std::get_if<Work>(&step))) keep_arguments(*launch, entry->arguments);
  entry->step = std::move(step);
  newest_->next = entry.get();
  newest_ = entry.release();
  const Ticket ticket = submitted_.load(std::memory_order_relaxed) + 1;
  submitted_.store(ticket, std::memory_order_release);
  if (!std::exchange(listed_, true)) set_.list(*this);
  const bool was_scheduled = std::exchange(scheduled_, true);
  const bool far_ahead = ticket - known_complete_ > kMostPending;
  lock.unlock();

  if (!was_scheduled && !(brief && run_here(ticket))) Pool::get().post(*this);
  if (far_ahead && !Pool::on_worker()) sleep_until(ticket - kMostPending / 2);
  return {this, ticket};
}

/// The submitter's turn with a timeline that nobody else has. False if it gets no seat.
bool Timeline::run_here(Ticket ticket) {
  const Pool::Guest guest(Pool::get(), *this);
  if (guest.seated()) on_large_stack([&] { help(ticket); });
  return guest.seated();
}

/// Runs the next step. False if the timeline has been parked instead, and is no longer the caller's.
bool Timeline::advance() {
  Entry* entry = last_run_->next;
  if (const Work* work = std::get_if<Work>(&entry->step)) {
    if (!has_faulted() || is_bookkeeping(*work)) std::visit(Perform{}, *work);
  } else if (const Stamp* stamp = std::get_if<Stamp>(&entry->step)) {
    *stamp->time = Clock::now();
  } else if (const Point point = std::get<Point>(entry->step); point.timeline->park(*this, point.ticket)) {
    return false;
  }
  entry->step = {};  // what a task captured is released before anyone learns that it has finished
  last_run_ = entry;
  complete(completed_.load(std::memory_order_relaxed) + 1);
  return true;
}

bool Timeline::retire_if_empty() {
  if (!end().reached()) return false;
  const std::lock_guard lock(lock_);
  scheduled_ = !end().reached();
  return !scheduled_;
}

void Timeline::run() noexcept {
  Pool& pool = Pool::get();
  for (;;) {
    // After a brief task the next is likely to be one too, which its submitter can run only once the worker has left.
    const bool lingers = !is_brief(last_run_->next->step);
    if (!advance()) return;
    for (Spin spin(kLinger); lingers && end().reached() && !pool.has_offers() && spin.again();) continue;
    if (retire_if_empty()) return;
    // Timelines take turns when there are more of them than seats.
    if (pool.has_offers()) return pool.post(*this);
  }
}

/// A guest's turn with the timeline: up to its ticket, or to a step that it must leave to a worker.
void Timeline::help(Ticket ticket) {
  while (completed_.load(std::memory_order_relaxed) < ticket && !needs_worker(last_run_->next->step)) {
    if (!advance() || retire_if_empty()) return;
  }
  Pool::get().post(*this);
}

// A waiter sets the alarm and then reads `completed_`, and the runner does the reverse. Both use sequentially
// consistent operations, so at least one of them sees the other.

void Timeline::complete(Ticket ticket) {
  completed_ = ticket;
  if (ticket < alarm_) return;
  const std::lock_guard lock(waiting_mutex_);
  Ticket alarm = UINT64_MAX;
  for (Timeline** link = &first_follower_; *link;) {
    Timeline& follower = **link;
    if (follower.awaited_ <= ticket) {
      *link = follower.next_follower_;
      Pool::get().post(follower);
    } else {
      alarm = std::min(alarm, follower.awaited_);
      link = &follower.next_follower_;
    }
  }
  alarm_ = alarm;
  alarm_rang_.notify_all();
}

/// False if the ticket is already complete.
bool Timeline::park(Timeline& follower, Ticket ticket) {
  if (completed_ >= ticket) return false;
  const std::lock_guard lock(waiting_mutex_);
  alarm_ = std::min(alarm_.load(), ticket);
  if (completed_ >= ticket) return false;
  follower.awaited_ = ticket;
  follower.next_follower_ = std::exchange(first_follower_, &follower);
  return true;
}

void Timeline::sleep_until(Ticket ticket) {
  std::unique_lock lock(waiting_mutex_);
  alarm_rang_.wait(lock, [&] {
    if (completed_ >= ticket) return true;
    alarm_ = std::min(alarm_.load(), ticket);
    return completed_ >= ticket;
  });
}

void Timeline::wait(Ticket ticket) {
  const Point point{this, ticket};
  if (point.reached()) return;
  {
    Pool& pool = Pool::get();
    Pool::Guest guest(pool, *this);
    for (Spin spin(kSpinTime); !point.reached() && spin.again() && !guest.in_the_way();) {
      if (!guest.seated() || !pool.has_offers()) continue;
      if (guest.withdraw()) {
        on_large_stack([&] { help(ticket); });
        break;
      }
      if (guest.join()) spin.restart();
    }
  }
  if (!point.reached()) sleep_until(ticket);
}

Timeline& Timelines::take() {
  const std::lock_guard lock(lock_);
  return unused_ ? *std::exchange(unused_, unused_->next_unused_) : *new Timeline(*this);
}

void Timelines::give_back(Timeline& timeline) {
  const std::lock_guard lock(lock_);
  timeline.next_unused_ = std::exchange(unused_, &timeline);
}

void Timelines::list(Timeline& timeline) {
  const std::lock_guard lock(lock_);
  timeline.next_listed_ = std::exchange(listed_, &timeline);
}

// A submitter takes the two locks in the other order, so a timeline whose lock is taken just stays listed.
std::vector<Timeline::Point> Timelines::pending() {
  std::vector<Timeline::Point> ends;
  const std::lock_guard lock(lock_);
  for (Timeline** link = &listed_; *link;) {
    Timeline& timeline = **link;
    if (timeline.end().reached()) {
      if (const std::unique_lock own(timeline.lock_, std::try_to_lock); own && timeline.end().reached()) {
        timeline.listed_ = false;
        *link = timeline.next_listed_;
        continue;
      }
    }
    ends.push_back(timeline.end());
    link = &timeline.next_listed_;
  }
  return ends;
}

}  // namespace rukh::device::cpu
