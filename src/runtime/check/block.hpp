// The order among the threads of one running block: barriers, meetings of a wave's lanes, and fences.
//
// The block has one clock, which ticks at each of these, and every access bears its time. So a barrier orders all times
// before it. A wave runs in lock-step, so its accesses are all in order, and its lanes share their fences and what they
// have learned. Only for findings of the kind lock-step does a wave whose lanes meet in groups need vector clocks.
//
// A copy is a block of one thread.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "runtime/check/hand_offs.hpp"

namespace rukh::check {

class Block {
 public:
  explicit Block(OperationRef operation);

  void start(std::uint64_t index, std::uint32_t wave_size);

  [[nodiscard]] const Operation& operation() const { return *operation_; }
  [[nodiscard]] Actor actor(std::uint32_t thread) const { return {operation_.get(), index_, thread}; }
  [[nodiscard]] std::uint32_t threads() const { return threads_.size(); }
  [[nodiscard]] std::uint32_t wave_size() const { return wave_size_; }
  [[nodiscard]] bool same_wave(std::uint32_t a, std::uint32_t b) const { return (a ^ b) < wave_size_; }

  /// 0 if time has run out.
  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] Time last_barrier() const { return barrier_; }
  [[nodiscard]] bool owns(Time time) const {
    return time >= span_start_ ? time <= now_ : time >= start_ && owned(time);
  }

  /// Whether an access of this block, by thread `other`, is before all that `thread` does now. Hand-offs do not count.
  [[nodiscard]] bool orders(Time time, std::uint32_t other, std::uint32_t thread) const {
    return other == thread || time < barrier_ ||
           (same_wave(other, thread) && (trusts_lock_step_ || time < last_meeting(other, thread)));
  }
  /// Whether the operation that had this time is an earlier one.
  bool follows_operation_at(Time time);
  bool has_been_handed(const hand_offs::Access& access, std::uint32_t thread);

  /// A wave's lanes have met, and now run one after another until they meet again: that is a step.
  void start_step() { stores_.clear(); }
  void note_store(std::uint32_t thread, std::uint32_t tag, const std::byte* start) {
    if (stores_.size() < kMostStores) stores_.push_back({thread, tag, start});
  }
  /// Whether the thread has made that store in this step, and so at the same instant as the running lane on a GPU.
  [[nodiscard]] bool has_just_stored(std::uint32_t thread, std::uint32_t tag, const std::byte* start) const;

  /// Before pass_barrier, for the lanes that have come to it. The others stay with their wave. Returns one that has
  /// come to this barrier and skipped an earlier one.
  std::optional<std::uint32_t> gather_wave(std::uint32_t thread, std::uint64_t lanes);
  /// Each thread says so afterwards. Returns true for the first.
  bool pass_barrier(std::uint32_t thread);
  void meet(std::uint32_t thread, std::uint64_t lanes);
  void fence(std::uint32_t thread, bool beyond_block);

  [[nodiscard]] bool has_fenced(std::uint32_t thread) const { return wave_of(thread).for_block.wave != 0; }
  [[nodiscard]] bool has_just_fenced(std::uint32_t thread) const { return wave_of(thread).for_block.wave >= barrier_; }

  /// These need hand_offs::mutex.
  void release(std::uint32_t thread, const void* address);
  void acquire(std::uint32_t thread, const void* address);

 private:
  struct Thread {
    std::uint32_t barriers = 0;
    bool skipped_barrier = false;
    hand_offs::Knowledge acquired = 0;
    std::pair<Time, std::uint32_t> handed;  ///< the last access that the graph was found to order
  };

  struct Wave {
    hand_offs::Fence for_block;
    hand_offs::Fence for_device;
    hand_offs::Knowledge known = 0;
    Time all_met = 0;
    std::vector<Time> met;  ///< for each lane, the latest time of each lane that it has heard of
  };

  static constexpr std::size_t kMostStores = 4096;

  struct Store {
    std::uint32_t thread;
    std::uint32_t tag;
    const std::byte* start;

    bool operator==(const Store&) const = default;
  };

  Wave& wave_of(std::uint32_t thread) { return waves_[thread / wave_size_]; }
  [[nodiscard]] const Wave& wave_of(std::uint32_t thread) const { return waves_[thread / wave_size_]; }
  void tick();
  void reserve(Time count);
  [[nodiscard]] bool owned(Time time) const;
  [[nodiscard]] Time last_meeting(std::uint32_t other, std::uint32_t thread) const;
  void share_knowledge();

  OperationRef operation_;
  std::uint64_t index_ = 0;
  std::uint32_t wave_size_ = 1;
  std::vector<Thread> threads_;
  std::vector<Wave> waves_;
  std::vector<Store> stores_;  ///< of this step
  bool trusts_lock_step_;

  Time start_ = 0;
  Time barrier_ = 0;
  Time now_ = 0;
  Time span_start_ = 0;
  Time span_end_ = 0;
  Time ticks_ = 0;
  std::vector<std::pair<Time, Time>> spans_;

  std::uint32_t barriers_ = 0;
  bool fenced_ = false;   ///< some thread has, for the device, since the last barrier
  bool learned_ = false;  ///< some thread has acquired something since then
  std::array<std::pair<Time, bool>, 256> verdicts_{};
};

}  // namespace rukh::check
