#include "dense/peers.hpp"

namespace rukh::bench {

Call::Call(void* function, Arguments arguments, const std::function<Index(const Argument&)>& word_for)
    : function_(function), arguments_(std::move(arguments)) {
  words_.fill(1);  // Fortran passes the lengths of its strings last
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    const Argument& argument = arguments_[i];
    const bool is_value = argument.kind == Argument::integer || argument.kind == Argument::option;
    words_.at(i) = is_value ? word_for(argument) : argument.value;
    if (const auto& a = argument.matrices)
      (argument.kind == Argument::workspace ? per_slot_ : per_problem_)[i] = a->at(1) - a->at(0);
  }
}

Arguments operator+(Arguments front, const Arguments& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

Arguments with_strides(const Arguments& arguments, int count) {
  Arguments strided;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    strided.push_back(arguments[i]);
    if (i > 0 && arguments[i - 1].matrices) strided.emplace_back(arguments[i - 1].matrices->stride);
  }
  return strided + Arguments{count};
}

}  // namespace rukh::bench
