#include "dense/call.hpp"

#include <algorithm>

namespace rukh::bench {

Argument ours(Argument argument) {
  argument.for_peers = false;
  return argument;
}

Argument theirs(Argument argument) {
  argument.for_rukh = false;
  return argument;
}

Arguments for_rukh(Arguments arguments) {
  std::erase_if(arguments, [](const Argument& a) { return !a.for_rukh; });
  return arguments;
}

Arguments for_peers(Arguments arguments) {
  std::erase_if(arguments, [](const Argument& a) { return !a.for_peers; });
  return arguments;
}

Arguments operator+(Arguments front, const Arguments& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

Arguments strided(const Arguments& arguments, int count) {
  Arguments all;
  for (const Argument& argument : arguments) {
    all.push_back(argument);
    if (argument.kind == Argument::operand) all.emplace_back(argument.matrices->size);
  }
  all.emplace(std::ranges::find(all, Argument::result, &Argument::kind), count);
  return all;
}

Call::Call(void* function, Arguments arguments, const Convention& convention)
    : function_(function), arguments_(std::move(arguments)) {
  words_.fill(1);  // Fortran passes the lengths of its strings last
  const auto add = [&](const Argument& argument) {
    const bool is_value = argument.kind <= Argument::real_zero;
    const std::optional<Index> word = is_value && convention ? convention(argument) : std::nullopt;
    if (word || argument.kind != Argument::real_zero) words_.at(used_++) = word.value_or(argument.value);
  };
  for (const Argument& argument : arguments_) {
    add(argument);
    const auto& a = argument.matrices;
    if (!a) continue;
    (argument.kind == Argument::workspace ? per_slot_ : per_problem_)[used_ - 1] = a->at(1) - a->at(0);
    if (a->step != 0) add(a->step);
  }
  used_ += std::ranges::count(arguments_, Argument::option, &Argument::kind);
}

}  // namespace rukh::bench
