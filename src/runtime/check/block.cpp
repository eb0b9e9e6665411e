#include "runtime/check/block.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>
#include <utility>

#include "runtime/check/settings.hpp"

namespace rukh::check {
namespace {

constexpr Time kLongestSpan = 1 << 16;

}  // namespace

Block::Block(OperationRef operation)
    : operation_(std::move(operation)), trusts_lock_step_(!settings().wants(Kind::lock_step)) {}

void Block::start(std::uint64_t index, std::uint32_t wave_size) {
  const dim3 size = operation_->block;
  index_ = index;
  wave_size_ = wave_size;
  threads_.assign(size.x * size.y * size.z, {});
  waves_.resize((threads() + wave_size - 1) / wave_size);  // their meetings are all past
  for (Wave& wave : waves_) {
    wave.for_block = wave.for_device = {};
    wave.known = 0;
  }
  start_step();
  barriers_ = 0;
  fenced_ = learned_ = false;
  spans_.clear();
  start_ = 0;
  reserve(std::exchange(ticks_, 0) + 1);  // as many as the last block took
  start_ = barrier_ = now_;
}

void Block::reserve(Time count) {
  if (!settings().wants_races()) return;
  const Span span = order::reserve(operation_, index_, start_, std::min(count, kLongestSpan));
  spans_.emplace_back(span.begin, span.end);
  now_ = span_start_ = span.begin;
  span_end_ = span.end;
}

void Block::tick() {
  if (now_ == 0) return;
  ++ticks_;
  if (++now_ == span_end_) reserve(ticks_ + 4);
}

bool Block::owned(Time time) const {
  return time < std::prev(std::ranges::upper_bound(spans_, time, {}, &std::pair<Time, Time>::first))->second;
}

Time Block::last_meeting(std::uint32_t other, std::uint32_t thread) const {
  const Wave& wave = wave_of(thread);
  return std::max(wave.all_met, wave.met.empty() ? 0 : wave.met[thread % wave_size_ * wave_size_ + other % wave_size_]);
}

bool Block::follows_operation_at(Time time) {
  if (time >= operation_->start) return false;
  auto& [asked, follows] = verdicts_[time % verdicts_.size()];
  if (std::exchange(asked, time) != time) {
    const std::optional<Span> span = order::span_at(time);
    follows = !span || span->operation->precedes(*operation_);
  }
  return follows;
}

bool Block::has_been_handed(const hand_offs::Access& access, std::uint32_t thread) {
  Thread& self = threads_[thread];
  const hand_offs::Knowledge known = wave_of(thread).known;
  if (known == 0) return false;
  if (self.handed == std::pair(access.time, access.thread)) return true;
  const std::lock_guard lock(hand_offs::mutex());
  const bool same_block = access.block_start == start_;
  if (!hand_offs::comes_just_after(self.acquired, access, same_block) &&
      !hand_offs::knows_of(known, access, same_block)) {
    return false;
  }
  if (!access.word) self.handed = {access.time, access.thread};
  return true;
}

void Block::share_knowledge() {
  std::vector<hand_offs::Knowledge> parts;
  for (const Wave& wave : waves_) parts.push_back(wave.known);
  std::ranges::sort(parts, std::greater());
  parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
  const std::lock_guard lock(hand_offs::mutex());
  const hand_offs::Knowledge all = std::accumulate(parts.begin(), parts.end(), 0U, hand_offs::combine);
  for (Wave& wave : waves_) wave.known = all;
}

bool Block::has_just_stored(std::uint32_t thread, std::uint32_t tag, const std::byte* start) const {
  return std::find(stores_.rbegin(), stores_.rend(), Store{thread, tag, start}) != stores_.rend();
}

std::optional<std::uint32_t> Block::gather_wave(std::uint32_t thread, std::uint64_t lanes) {
  const std::uint32_t first = thread - thread % wave_size_;
  std::optional<std::uint32_t> skipper;
  for (std::uint32_t lane = 0; lane < std::min(wave_size_, threads() - first); ++lane) {
    Thread& member = threads_[first + lane];
    const bool present = (lanes >> lane & 1) != 0;
    member.barriers += !present;
    if (std::exchange(member.skipped_barrier, !present) && present && !skipper) skipper = first + lane;
  }
  return skipper;
}

bool Block::pass_barrier(std::uint32_t thread) {
  if (++threads_[thread].barriers <= barriers_) return false;
  ++barriers_;
  tick();
  barrier_ = now_;
  // Often the threads that wrote make the fence, and another then raises the flag.
  if (std::exchange(fenced_, false)) {
    for (Wave& wave : waves_) wave.for_block = wave.for_device = {now_, now_};
  }
  if (std::exchange(learned_, false)) share_knowledge();
  return true;
}

// The lowest lane runs first after a meeting, and does this for all.
void Block::meet(std::uint32_t thread, std::uint64_t lanes) {
  const std::uint32_t first = thread - thread % wave_size_;
  if (thread != first + std::countr_zero(lanes) || std::has_single_bit(lanes) || trusts_lock_step_) return;
  tick();
  std::vector<std::uint32_t> group;
  for (std::uint64_t rest = lanes; rest != 0; rest &= rest - 1) group.push_back(first + std::countr_zero(rest));

  Wave& wave = wave_of(thread);
  if (group.size() == std::min(wave_size_, threads() - first)) {
    wave.all_met = now_;
    return;
  }
  wave.met.resize(wave_size_ * wave_size_);
  const auto row = [&](std::uint32_t member) {
    return std::span(&wave.met[(member - first) * wave_size_], wave_size_);
  };
  const std::span<Time> joined = row(thread);
  for (const std::uint32_t member : group) {
    std::ranges::transform(joined, row(member), joined.begin(), std::ranges::max);
    joined[member - first] = now_;
  }
  for (const std::uint32_t member : std::span(group).subspan(1)) std::ranges::copy(joined, row(member).begin());
}

void Block::fence(std::uint32_t thread, bool beyond_block) {
  tick();
  Wave& wave = wave_of(thread);
  wave.for_block = {now_, barrier_};
  if (!beyond_block) return;
  wave.for_device = wave.for_block;
  fenced_ = true;
}

void Block::release(std::uint32_t thread, const void* address) {
  const Wave& wave = wave_of(thread);
  hand_offs::release(address, {start_, thread, wave.for_block, wave.for_device}, now_, wave.known);
}

void Block::acquire(std::uint32_t thread, const void* address) {
  Thread& self = threads_[thread];
  const hand_offs::Knowledge latest = hand_offs::latest(address);
  if (latest == 0 || std::exchange(self.acquired, latest) == latest) return;
  wave_of(thread).known = hand_offs::combine(wave_of(thread).known, latest);
  learned_ = true;
}

}  // namespace rukh::check
