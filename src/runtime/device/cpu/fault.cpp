#include "runtime/device/cpu/fault.hpp"

#include <sched.h>
#include <sys/mman.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "runtime/device/error.hpp"
#include "runtime/device/first_fault.hpp"

namespace rukh::device::cpu {
namespace {

struct sigaction earlier_segv;
struct sigaction earlier_bus;

constinit std::atomic<unsigned> replacements = 0;

/// A writer's signal may arrive only when its pages have been replaced, so it gets one more try.
bool may_be_late() {
  static thread_local constinit unsigned seen = 0;
  const unsigned now = replacements;
  return std::exchange(seen, now) != now;
}

std::string describe(const FaultSource& source, const siginfo_t& info) {
  // The processor gives no address for one that is misaligned or outside the address space.
  char address[48] = "a misaligned or impossible address";
  if (info.si_code != SI_KERNEL)
    std::snprintf(address, sizeof address, "address 0x%lx", reinterpret_cast<unsigned long>(info.si_addr));
  return source.whereabouts() + ": a memory fault at " + address + ". hipcc --rukh-check -g finds the line.";
}

void on_fault(int number, siginfo_t* info, void* state) {
  if (number == SIGSEGV && info->si_code == SEGV_ACCERR && may_be_late()) return;
  const bool sent = info->si_code <= 0;
  const FaultSource* source = sent ? nullptr : std::exchange(FaultSource::current, nullptr);
  if (source && source->way_out && would_survive_fault()) {
    note_fault(hipErrorIllegalAddress, describe(*source, *info), true);
    pthread_sigmask(SIG_SETMASK, &static_cast<ucontext_t*>(state)->uc_sigmask, nullptr);
    siglongjmp(*source->way_out, 1);
  }
  if (source) report("%s", describe(*source, *info).c_str());
  struct sigaction& kept = number == SIGSEGV ? earlier_segv : earlier_bus;
  const struct sigaction earlier = kept;
  if (earlier.sa_flags & SA_RESETHAND) kept = {};
  pthread_sigmask(SIG_BLOCK, &earlier.sa_mask, nullptr);
  if (earlier.sa_flags & SA_SIGINFO) return earlier.sa_sigaction(number, info, state);
  if (earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN) return earlier.sa_handler(number);
  if (const auto last_words = before_fatal_fault.load()) last_words();
  if (source) std::abort();  // as ROCm does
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

// The program may have put a handler of its own above `on_fault`, so this takes the signal for itself. A real fault in
// that time is repeated until the usual handler is back.
void holding_writers(void* pages, std::size_t bytes, const std::function<void()>& replace) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  watch_for_faults();
  struct sigaction retry{};
  struct sigaction usual{};
  retry.sa_handler = [](int) { sched_yield(); };
  retry.sa_flags = SA_ONSTACK;
  sigaction(SIGSEGV, &retry, &usual);
  const auto let_go = [&] {
    mprotect(pages, bytes, PROT_READ | PROT_WRITE);
    ++replacements;
    sigaction(SIGSEGV, &usual, nullptr);
  };
  const auto hold_and_replace = [&] {
    require(mprotect(pages, bytes, PROT_READ) == 0, hipErrorOutOfMemory);
    replace();
  };
  or_undo(hold_and_replace, let_go);
  let_go();
}

}  // namespace rukh::device::cpu
