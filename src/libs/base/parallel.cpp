// Waiting for other jobs, and the plain loop over jobs.
#include "libs/base/parallel.hpp"

#include <thread>

namespace rukh::linalg::cpu {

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

void parallel_for(Index jobs, const std::function<void(Index)>& job) {
  run_jobs(library::worker_count(), jobs, [&](Index i, int) { job(i); });
}

}  // namespace rukh::linalg::cpu
