// A thread_local that is safe for workers.
#pragma once

#include <pthread.h>

#include <utility>

namespace rukh {

/// The calling thread's own T, which ends with the thread. The library that uses this must never be unloaded.
///
/// Registering a thread_local's destructor takes the loader's lock, and a host thread holds that while it waits for the
/// workers from dlopen or dlclose.
template <class T>
T& per_thread() {
  static thread_local constinit T* own = nullptr;
  if (!own) {
    static const pthread_key_t key = [] {
      pthread_key_t made{};
      pthread_key_create(&made, [](void*) { delete std::exchange(own, nullptr); });
      return made;
    }();
    own = new T;
    pthread_setspecific(key, own);
  }
  return *own;
}

}  // namespace rukh
