// The other libraries' ways to solve a problem. They are loaded at run time, so the build needs none of them.
#pragma once

#include <array>

#include "dense/trial.hpp"
#include "harness/process.hpp"

namespace rukh::bench {

struct Way {
  std::string name;
  std::function<void()> solve;
};

/// For the peer "MKL" or "OpenBLAS", from the folder that RUKH_PEERS names. Each has finished when it returns.
std::vector<Way> cpu_ways(const std::string& peer, const Case& c, const Problem& problem);

/// Those of cuBLAS and cuSOLVER. Each only queues its work.
std::vector<Way> nvidia_ways(const Case& c, const Problem& problem);
/// Times a way of theirs by CUDA's own events, or until CUDA's own wait returns.
double time_with_cuda(const Way& way, Clock clock);

/// A peer's function with its arguments.
///
/// On x86-64 every integer or pointer argument takes one word, and a function ignores those past its last. So a call is
/// a fixed row of words, whatever the routine, and one problem's row is the one before plus the operands' strides.
class Call {
 public:
  /// `word_for` says how to pass an integer or an option.
  Call(void* function, Arguments arguments, const std::function<Index(const Argument&)>& word_for);

  /// Solves the problems from `first` to `end` in one slot of the workspace, and returns the last call's result.
  template <class Result = int>
  Result operator()(Index first = 0, Index end = 1, Index slot = 0) const {
    Row row;
    for (std::size_t i = 0; i < kWords; ++i) row[i] = words_[i] + first * per_problem_[i] + slot * per_slot_[i];
    Result result{};
    for (Index b = first; b < end; ++b) {
      result = std::apply([this](auto... w) { return call<Result>(function_, w...); }, row);
      for (std::size_t i = 0; i < kWords; ++i) row[i] += per_problem_[i];
    }
    return result;
  }

 private:
  static constexpr std::size_t kWords = 20;
  using Row = std::array<Index, kWords>;

  void* function_;
  Arguments arguments_;  ///< owns the operands
  Row words_, per_problem_{}, per_slot_{};
};

Arguments operator+(Arguments front, const Arguments& back);

/// The arguments of gemm's strided batch form: each matrix's stride follows its leading dimension, and the count is
/// last.
Arguments with_strides(const Arguments& arguments, int count);

}  // namespace rukh::bench
