#include "dense/trial.hpp"

#include <dlfcn.h>

#include <cmath>
#include <cstring>

#include "harness/clock.hpp"

namespace rukh::bench {
namespace {

void require_success(int status) {
  if (status != rocblas_status_success) throw std::runtime_error(rocblas_status_to_string(rocblas_status(status)));
}

/// The exported function that solves the whole batch.
void* function_for(const Case& c) {
  std::size_t unused = 0;
  require_success(rocsolver_get_version_string_size(&unused));  // has the linker keep that library
  const std::string routine = c.type > Type::z ? "gemm_ex" : c.routine->name(c.type);
  const std::string name = (c.routine->has(Routine::solver) ? "rocsolver_" : "rocblas_") +
                           (routine.ends_with("_ex") ? routine : function_name(c.type, routine)) +
                           (c.count > 1 ? "_strided_batched" : "");
  void* const function = dlsym(RTLD_DEFAULT, name.c_str());
  if (!function) throw std::runtime_error("there is no " + name);
  return function;
}

/// The relative error that rounding may leave.
double usual_tolerance(const Case& c) {
  const double terms = std::max({c.m, c.n, c.k});
  return (c.routine->has(Routine::solver) ? std::min(30 * (terms + 1), 200 * std::sqrt(terms))
                                          : 64 * std::sqrt(terms)) *
         epsilon(c.type);
}

}  // namespace

Trial::Trial(const Case& c) : case_(c), problem_(c.routine->make(c)) {
  for (const Argument& argument : problem_.arguments) {
    if (argument.matrices && argument.matrices->is_output) outputs_.push_back(*argument.matrices);
  }
}

Contender Trial::rukh(Clock clock) {
  rocblas_handle created = nullptr;
  require_success(rocblas_create_handle(&created));
  const std::shared_ptr<_rocblas_handle> handle(created, rocblas_destroy_handle);
  const Arguments arguments = for_rukh(problem_.arguments);
  if (arguments.back().kind == Argument::result)
    require_success(rocblas_set_pointer_mode(created, rocblas_pointer_mode_device));
  const Call call(function_for(case_),
                  Arguments{created} + (case_.count > 1 ? strided(arguments, case_.count) : arguments));
  const auto enqueue = [call, handle] { require_success(call()); };
  Contender ours = contender("Rukh", [clock, enqueue, events = EventClock()] {
    if (clock == Clock::events) return events.time(enqueue);
    return time_queued(1, enqueue, [] { require(hipStreamSynchronize(nullptr)); });
  });
  ours.digest = [this] {
    std::size_t hash = 0;
    for (const Matrices& output : outputs_) hash = 31 * hash + output.digest();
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
    for (const Matrices& output : outputs_) output.poison();
    wait_for_device();
    run();
    return is_solved();
  };
  return {name, run, check};
}

void Trial::reset() const {
  for (const Matrices& output : outputs_) {
    if (!case_.gpu) {
      // hipMemcpy would wake Rukh's threads, which would then spin in a peer's turn.
      if (output.initial) std::memcpy(output.at(0), output.initial->at(0), output.bytes());
    } else if (output.initial) {
      require(hipMemcpy(output.at(0), output.initial->at(0), output.bytes(), hipMemcpyDefault));
    } else {
      output.poison();  // so that every run starts on a GPU that has just been busy
    }
  }
  if (case_.gpu) wait_for_device();
}

/// Of a batch it checks a sample, from the first problem to the last.
bool Trial::is_solved() const {
  const int samples = std::min(case_.count, 12);
  const double tolerance = problem_.tolerance > 0 ? problem_.tolerance : usual_tolerance(case_);
  for (Index sample = 0; sample < samples; ++sample) {
    const Index b = sample * (case_.count - 1) / std::max(samples - 1, 1);
    if (!std::ranges::all_of(problem_.checks, [&](const Equation& check) { return check.holds(b, tolerance); }))
      return false;
  }
  return true;
}

}  // namespace rukh::bench
