// Waiting for other jobs, and the loop that algorithms use for their element-wise steps.
#include "linalg/cpu/parallel.hpp"

#include <thread>

#include "linalg/cpu/cpu.hpp"

namespace rukh::linalg {

void cpu::Progress::await(Index jobs) const {
  // Waits are short, unless there are more threads than cores. Then the job that we wait for needs this core.
  constexpr int kSpins = 256;
  for (Index spins = 0; count_.load(std::memory_order_acquire) < jobs; ++spins) {
    if (spins < kSpins)
      __builtin_ia32_pause();
    else
      std::this_thread::yield();
  }
}

void Cpu::parallel_for(Index jobs, const std::function<void(Index)>& job) {
  cpu::run_jobs(library::worker_count(), jobs, [&](Index i, int) { job(i); });
}

}  // namespace rukh::linalg
