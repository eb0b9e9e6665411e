// A contender in a process of its own.
//
// Two builds of Rukh cannot share a process, since their libraries have the same names. So each gets a worker: a
// suite's program, started with --serve, which sets up cases and takes turns when it is asked to. It sleeps in between,
// and its times include none of the asking.
#pragma once

#include "harness/options.hpp"
#include "harness/process.hpp"
#include "harness/race.hpp"

namespace rukh::bench {

class Worker {
 public:
  Worker(std::string name, const std::string& program, const Options& options, const Environment& settings = {});
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  std::string device_name() const { return ask("device"); }
  std::string prefix() const { return ask("prefix"); }

  /// Sets a case up in each worker, in place of the one before. The race has as many rounds as that case asks for.
  static Race race(const std::string& case_name, const std::vector<const Worker*>& workers);

  /// Ends the process.
  Exit finish();

 private:
  std::string ask(const std::string& request) const;

  std::string name_;
  int socket_ = -1;
  pid_t process_ = 0;
};

/// The name of this process's device.
std::string device_name();

/// The worker's side: answers requests until they end. Of each race, it runs the first contender.
void serve(const std::function<Race(const std::string& case_name)>& prepare);

}  // namespace rukh::bench
