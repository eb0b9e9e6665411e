#include "device/cpu/fault.hpp"

#include <csignal>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "device/error.hpp"

namespace rukh::device::cpu {
namespace {

struct sigaction earlier_segv;
struct sigaction earlier_bus;

void on_fault(int number, siginfo_t* info, void* state) {
  const bool sent = info->si_code <= 0;
  const Suspect* suspect = sent ? nullptr : std::exchange(Suspect::current, nullptr);
  if (suspect) {
    // The processor gives no address for one that is misaligned or outside the address space.
    const std::string place = suspect->whereabouts();
    if (info->si_code == SI_KERNEL) {
      report("%s: a memory fault at a misaligned or impossible address. hipcc --rukh-check -g finds the line.",
             place.c_str());
    } else {
      report("%s: a memory fault at address 0x%lx. hipcc --rukh-check -g finds the line.", place.c_str(),
             reinterpret_cast<unsigned long>(info->si_addr));
    }
  }
  struct sigaction& kept = number == SIGSEGV ? earlier_segv : earlier_bus;
  const struct sigaction earlier = kept;
  if (earlier.sa_flags & SA_RESETHAND) kept = {};
  pthread_sigmask(SIG_BLOCK, &earlier.sa_mask, nullptr);
  if (earlier.sa_flags & SA_SIGINFO) return earlier.sa_sigaction(number, info, state);
  if (earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN) return earlier.sa_handler(number);
  if (const auto last_words = before_fatal_fault.load()) last_words();
  if (suspect) std::abort();  // as ROCm does
  sigaction(number, &earlier, nullptr);
  if (sent) std::raise(number);
}

}  // namespace

void watch_for_faults() {
  static std::once_flag installed;
  std::call_once(installed, [] {
    struct sigaction action{};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &action, &earlier_segv);
    sigaction(SIGBUS, &action, &earlier_bus);
  });
}

}  // namespace rukh::device::cpu
