// Memory that will be needed soon. Kernels fetch it a few lines at a time between their arithmetic, so that a stream
// from memory and the work on what came before it overlap.
#pragma once

#include <cstdint>

#include "libs/base/parallel.hpp"
#include "libs/base/view.hpp"

namespace rukh::linalg::cpu {

class Lookahead {
 public:
  Lookahead() = default;

  template <class T>
  explicit Lookahead(Matrix<T> a) {
    if (a.rows <= 0 || a.cols <= 0) return;
    if (a.row_stride != 1) a = a.transposed();
    if (a.col_stride >= 0 &&
        a.col_stride <= a.rows + kCacheLine / Index{sizeof(T)}) {  // the gaps are not worth skipping
      a.rows += (a.cols - 1) * a.col_stride;
      a.cols = 1;
    }
    next_ = reinterpret_cast<std::uintptr_t>(a.data);
    const Index stride = a.col_stride * sizeof(T);
    const Index skew = stride % kCacheLine == 0 ? next_ % kCacheLine : kCacheLine - sizeof(T);
    run_ = left_in_run_ = ceil_div(a.rows * sizeof(T) + skew, kCacheLine);
    gap_ = stride - run_ * kCacheLine;
    left_ = run_ * a.cols;
  }

  bool pending() const { return left_ > 0; }

  /// Sets the pace at which `calls` calls of `advance` fetch all that is left.
  void spread_over(Index calls) { pace_ = pending() ? ceil_div(left_, calls > 0 ? calls : 1) : 0; }

  [[gnu::always_inline]] void advance() {
    if (!pending()) return;
    Lookahead local = *this;
    for (Index line = pace_; line > 0; --line) local.fetch_line();
    next_ = local.next_;
    left_in_run_ = local.left_in_run_;
    left_ -= pace_;
  }

  void finish() {
    for (; left_ > 0; --left_) fetch_line();
  }

  /// For a kernel that keeps its own pace. It goes on past the end, to where further columns would be.
  [[gnu::always_inline]] void fetch_line() {
    __builtin_prefetch(reinterpret_cast<const void*>(next_), 0, 2);
    const bool last = --left_in_run_ == 0;
    next_ += __builtin_unpredictable(last) ? kCacheLine + gap_ : kCacheLine;
    left_in_run_ = __builtin_unpredictable(last) ? run_ : left_in_run_;
  }

 private:
  std::uintptr_t next_ = 0;
  Index left_ = 0, left_in_run_ = 0, run_ = 0, pace_ = 0;  // in cache lines
  Index gap_ = 0;                                          // in bytes, from the end of one run to the next
};

}  // namespace rukh::linalg::cpu
