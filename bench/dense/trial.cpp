#include "dense/trial.hpp"

#include <algorithm>
#include <cstring>

#include "dense/names.hpp"
#include "harness/clock.hpp"

namespace rukh::bench {

Trial::Trial(const Case& c) : case_(c), problem_(find_routine(c.type, c.routine)->make(c)) {}

Contender Trial::rukh(Clock clock) {
  rocblas_handle created = nullptr;
  require(rocblas_create_handle(&created));
  const std::shared_ptr<_rocblas_handle> handle(created, rocblas_destroy_handle);
  const auto enqueue = [this, handle] { require(problem_.call(handle.get())); };
  Contender ours = contender("Rukh", [clock, enqueue, events = EventClock()] {
    if (clock == Clock::events) return events.time(enqueue);
    return time_queued(1, enqueue, [] { require(hipStreamSynchronize(nullptr)); });
  });
  ours.digest = [this] {
    std::size_t hash = 0;
    for (const Matrices& output : problem_.outputs) hash = 31 * hash + output.digest();
    return hash;
  };
  return ours;
}

Contender Trial::contender(const std::string& name, const std::function<double()>& timed_call) {
  const auto run = [trial = shared_from_this(), timed_call] {
    trial->reset();
    return timed_call();
  };
  const auto check = [this, run] {
    for (const Matrices& output : problem_.outputs) output.poison();
    wait_for_device();
    run();
    return is_solved();
  };
  return {name, run, check};
}

void Trial::reset() const {
  const Matrices& output = problem_.outputs[0];
  const std::optional<Matrices>& initial = problem_.initial;
  if (!case_.gpu) {
    // hipMemcpy would wake Rukh's threads, which would then spin in a peer's turn.
    if (initial) std::memcpy(output, *initial, output.bytes());
    return;
  }
  // Writing the output in any case makes every run start on a GPU that has just been busy.
  initial ? require(hipMemcpy(output, *initial, output.bytes(), hipMemcpyDefault)) : output.poison();
  wait_for_device();
}

/// Of a large batch it checks a sample, from the first problem to the last.
bool Trial::is_solved() {
  const int samples = std::min(case_.count, 50);
  for (Index sample = 0; sample < samples; ++sample) {
    const int b = sample * (case_.count - 1) / std::max(samples - 1, 1);
    if (!expected_.contains(b)) expected_[b] = problem_.expected(b);
    if (!close(problem_.found(b), expected_[b], problem_.tolerance)) return false;
  }
  return true;
}

}  // namespace rukh::bench
