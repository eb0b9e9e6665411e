// Waiting for other jobs, and sharing out ranges.
#include "libs/base/parallel.hpp"

#include <thread>

namespace rukh::linalg::cpu {
namespace {

/// A loop whose ranges are dealt into stretches. A stretch's owner takes ranges from its front, and helpers from its
/// back.
class Stretches {
 public:
  using Run = void (*)(const void* job, Index first, Index length, int slot);

  Stretches(int threads, const Cut& cut, const void* job, Run run)
      : cut_(cut), job_(job), run_(run), count_(std::min(threads, kMost)) {
    for (int i = 0; i < count_; ++i) states_[i].word = 0;
  }

  void work(int slot) {
    // The stretch that this thread had last time, or else the next one that has no owner.
    static thread_local int home = 0;
    int own = home % count_;
    for (int tried = 0; tried < count_ && (state(own).fetch_or(kOwned, kRelaxed) & kOwned) != 0; ++tried)
      home = own = (own + 1) % count_;
    for (int i = 0; i < count_; ++i) take_all((own + i) % count_, i == 0 ? kFront : kBack, slot);
  }

 private:
  static constexpr int kMost = 64;
  // A stretch's state is one word, which counts the ranges that were asked for from each end.
  static constexpr Index kFront = 1, kBack = Index{1} << 30, kOwned = kBack * kBack;
  static constexpr std::memory_order kRelaxed = std::memory_order_relaxed;
  struct alignas(kCacheLine) State {
    Index word;
  };

  std::atomic_ref<Index> state(int stretch) { return std::atomic_ref(states_[stretch].word); }

  void take_all(int stretch, Index side, int slot) {
    const Index first = cut_.pieces * stretch / count_, end = cut_.pieces * (stretch + 1) / count_;
    const auto from_front = [](Index word) { return word % kBack; };
    const auto from_back = [](Index word) { return word % kOwned / kBack; };
    const auto left = [&](Index word) { return end - first - from_front(word) - from_back(word); };
    for (Index seen = 0; (seen = left(state(stretch).load(kRelaxed))) > 0;) {
      // The owner takes half of what is left, since each helper's look makes it fetch the word again.
      const Index asked = side == kFront ? (seen + 1) / 2 : 1;
      const Index word = state(stretch).fetch_add(asked * side, kRelaxed), got = std::min(asked, left(word));
      const Index start = cut_.first(side == kFront ? first + from_front(word) : end - 1 - from_back(word));
      if (got > 0) run_(job_, start, std::min(got * cut_.length, cut_.size - start), slot);
    }
  }

  const Cut cut_;
  const void* const job_;
  const Run run_;
  const int count_;
  State states_[kMost];
};

}  // namespace

void Progress::await(Index jobs) const {
  // Waits are short, unless there are more threads than cores. Then the job that we wait for needs this core.
  constexpr int kSpins = 256;
  for (Index spins = 0; count_.load(std::memory_order_acquire) < jobs; ++spins) {
    if (spins < kSpins)
      __builtin_ia32_pause();
    else
      std::this_thread::yield();
  }
}

void share_ranges(int threads, const Cut& cut, const void* job, Stretches::Run run) {
  threads = static_cast<int>(std::min<Index>(threads, cut.pieces));
  Stretches stretches(threads, cut, job, run);
  library::share(threads, [](void* data, int slot) { static_cast<Stretches*>(data)->work(slot); }, &stretches);
}

}  // namespace rukh::linalg::cpu
