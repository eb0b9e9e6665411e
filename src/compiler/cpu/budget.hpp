// Decides how much code the bodies of a file's kernels may have. See budget.cpp.
#pragma once

#include "compiler/cpu/body.hpp"
#include "compiler/support/interface.hpp"
#include "compiler/support/target.hpp"

namespace rukh::compiler {

class Budget {
 public:
  /// Makes a body, at the brevity that its layout has.
  using Maker = function_ref<void(Body&)>;

  Budget(Module& module, const Target& target, const Interface& interface, const Machine& machine, Maker make);

  /// Makes the next body. One that is asked for in rows is followed by the kernel's other, unless it runs any launch.
  const Body& add(const Body& request);

  /// Makes bodies again, or drops them, until the file is within its budget.
  Bodies settle() &&;

 private:
  struct Account {
    Body request;
    Body body = request;
    uint64_t cost = 0;
    bool is_general() const { return !request.layout.in_rows; }
  };

  void make(Account& account, Brevity brevity);
  uint64_t gain_of_shortening(const Account& account) const;
  void drop_faster_bodies();

  Module& module_;
  const Machine& machine_;
  const Maker make_;
  uint64_t allowed_ = 0;
  uint64_t tolerated_ = 0;  ///< before a body is dropped
  uint64_t trifle_;         ///< a body that costs no more is left alone
  uint64_t length_ = 0;     ///< of all kernels, in instructions
  uint64_t length_so_far_ = 0;
  uint64_t spent_ = 0;
  uint64_t spent_on_general_ = 0;
  std::vector<Account> accounts_;
};

}  // namespace rukh::compiler
