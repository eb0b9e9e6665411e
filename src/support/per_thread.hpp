// A thread_local that is safe for workers.
#pragma once

#include <pthread.h>

#include <cstddef>
#include <new>
#include <utility>

namespace rukh {

/// The calling thread's own T, which ends with the thread. The library that uses this must never be unloaded.
///
/// Registering a thread_local's destructor takes the loader's lock, and a host thread holds that while it waits for the
/// workers from dlopen or dlclose. It takes nothing from the heap, since queued work has no status to report that in.
template <class T>
T& per_thread() {
  static thread_local constinit T* own = nullptr;
  if (!own) {
    static const pthread_key_t key = [] {
      pthread_key_t made{};
      pthread_key_create(&made, [](void*) { std::exchange(own, nullptr)->~T(); });
      return made;
    }();
    alignas(T) static thread_local constinit std::byte room[sizeof(T)]{};
    own = new (room) T;
    pthread_setspecific(key, own);
  }
  return *own;
}

}  // namespace rukh
