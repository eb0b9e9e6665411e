#include "runtime/device/cpu/dealer.hpp"

#include <algorithm>
#include <atomic>
#include <span>

namespace rukh::device::cpu {

// NOLINTNEXTLINE(*-member-init): a launch of a few microseconds cannot afford to clear the shares that it leaves unused
Dealer::Dealer(Range all, int members, std::uint64_t few)
    : count_(std::min<unsigned>(members, kMostShares)), few_(few) {
  std::uint64_t next = all.begin;
  for (unsigned number = 0; number < count_; ++number) {
    const std::uint64_t size = all.size() / count_ + (number < all.size() % count_ ? 1 : 0);
    shares_[number] = {next, next + size, false};
    next += size;
  }
}

unsigned Dealer::claim() {
  thread_local unsigned last = 0;
  for (unsigned tries = 0; tries < count_; ++tries) {
    const unsigned number = (last + tries) % count_;
    const std::atomic_ref claimed(shares_[number].claimed);
    if (claimed.exchange(true, std::memory_order_relaxed)) continue;
    if (tries != 0) last = number;
    return number;
  }
  return last % count_;
}

std::optional<std::uint64_t> Dealer::take_one(unsigned& share) {
  for (unsigned step = 0; step < count_; ++step, share = (share + 1) % count_) {
    const std::atomic_ref next(shares_[share].next);
    const std::uint64_t end = shares_[share].end;
    if (next.load(std::memory_order_relaxed) >= end) continue;
    if (const std::uint64_t item = next.fetch_add(1, std::memory_order_relaxed); item < end) return item;
  }
  return std::nullopt;
}

std::uint64_t Dealer::left() {
  std::uint64_t count = 0;
  for (Share& share : std::span(shares_).first(count_))
    count += share.end - std::min(share.end, std::atomic_ref(share.next).load(std::memory_order_relaxed));
  return count;
}

/// Ranges are long at first, and shrink so that the members finish together. The last few items of a share
/// are left to the member that has it.
Dealer::Range Dealer::take(unsigned number, bool is_own) {
  const std::atomic_ref next(shares_[number].next);
  const std::uint64_t end = shares_[number].end;
  const bool is_anothers = !is_own && std::atomic_ref(shares_[number].claimed).load(std::memory_order_relaxed);
  for (std::uint64_t begin = next.load(std::memory_order_relaxed); end - begin > (is_anothers ? few_ : 0);) {
    const std::uint64_t size = std::min(end - begin, std::max(few_ / 2 + 1, (end - begin) / 3));
    if (next.compare_exchange_weak(begin, begin + size, std::memory_order_relaxed)) return {begin, begin + size};
  }
  return {end, end};
}

}  // namespace rukh::device::cpu
