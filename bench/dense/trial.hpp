// A case that is ready to run. Its contenders share the operands, and the way to reset and to check them.
#pragma once

#include "dense/problem.hpp"

namespace rukh::bench {

enum class Clock { host, events };

class Trial : public std::enable_shared_from_this<Trial> {
 public:
  explicit Trial(const Case& c);

  const Problem& problem() const { return problem_; }
  const std::vector<Matrices>& outputs() const { return outputs_; }

  Contender rukh(Clock clock);
  /// `timed_call` solves the problems, waits for them, and returns the seconds that it took.
  Contender contender(const std::string& name, const std::function<double()>& timed_call);

 private:
  void reset() const;
  bool is_solved() const;

  Case case_;
  Problem problem_;
  std::vector<Matrices> outputs_;
};

}  // namespace rukh::bench
