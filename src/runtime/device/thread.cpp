#include "runtime/device/thread.hpp"

#include <pthread.h>

#include <csignal>
#include <initializer_list>

namespace rukh::device {

int start_thread(void* (*body)(void*), void* data, std::size_t stack_bytes) {
  sigset_t blocked;
  sigset_t callers;
  sigfillset(&blocked);
  for (const int own : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPIPE, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP})
    sigdelset(&blocked, own);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread;
  pthread_sigmask(SIG_SETMASK, &blocked, &callers);
  const int error = pthread_create(&thread, &attributes, body, data);
  pthread_sigmask(SIG_SETMASK, &callers, nullptr);
  pthread_attr_destroy(&attributes);
  return error;
}

}  // namespace rukh::device
