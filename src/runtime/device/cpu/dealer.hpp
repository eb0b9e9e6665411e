// Deals a count of items out to the members of a team, in ranges or one at a time.
//
// Each member has a share, which it works through in order before it helps with the others'. A thread asks for the
// share that it had last time. So when kernels walk the same arrays again and again, each core finds its part of them
// in its own cache, and the members touch no common word until they run out of work.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace rukh::device::cpu {

class Dealer {
 public:
  struct Range {
    std::uint64_t begin = 0, end = 0;
    [[nodiscard]] std::uint64_t size() const { return end - begin; }
  };

  /// `few` items take about as long as it costs to move work to another core. It may be 0.
  Dealer(Range all, int members, std::uint64_t few);

  /// Calls `work` with one range after another, until all have been dealt.
  template <class Work>
  void serve(Work work) {
    const unsigned own = claim();
    for (unsigned step = 0; step < count_; ++step) {
      const unsigned share = (own + step) % count_;
      for (Range range; (range = take(share, step == 0)).size() != 0;) work(range);
    }
  }

  /// The share in which the calling member should start.
  unsigned claim();

  /// The next item of that share, or of the first one after it that has any. From share 0, it is the least of all.
  std::optional<std::uint64_t> take_one(unsigned& share);

  /// How many items have not been dealt.
  [[nodiscard]] std::uint64_t left();

 private:
  /// Further members start in a share that another has.
  static constexpr unsigned kMostShares = 128;

  struct alignas(64) Share {
    std::uint64_t next, end;
    bool claimed;
  };

  Range take(unsigned number, bool is_own);

  const unsigned count_;
  const std::uint64_t few_;
  std::array<Share, kMostShares> shares_;  ///< only the first `count_` are set
};

}  // namespace rukh::device::cpu
