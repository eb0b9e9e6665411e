// What a program's own sanitizer must be told, since Rukh's libraries are not built with it.
//
// ThreadSanitizer sees their calls of memcpy and free, but not the atomics that order those, and so would report races
// that are none. It is told to look away from Rukh's code, and is given the order between the program's threads and
// its callbacks.
#pragma once

#include <cstddef>

extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __asan_poison_memory_region(const volatile void*, std::size_t);
[[gnu::weak, gnu::visibility("default")]] void __asan_unpoison_memory_region(const volatile void*, std::size_t);
[[gnu::weak, gnu::visibility("default")]] void __tsan_acquire(void*);
[[gnu::weak, gnu::visibility("default")]] void __tsan_release(void*);
[[gnu::weak, gnu::visibility("default")]] void AnnotateIgnoreWritesBegin(const char*, int);
[[gnu::weak, gnu::visibility("default")]] void AnnotateIgnoreWritesEnd(const char*, int);
}

namespace rukh::sanitizers {

inline void forbid(const void* memory, std::size_t bytes) {
  if (__asan_poison_memory_region) __asan_poison_memory_region(memory, bytes);
}

inline void allow(const void* memory, std::size_t bytes) {
  if (__asan_unpoison_memory_region) __asan_unpoison_memory_region(memory, bytes);
}

/// Whether the program has ThreadSanitizer, and Rukh has not.
inline bool finding_races() { return !__has_feature(thread_sanitizer) && __tsan_acquire; }

/// Stands for all queues at once, so that there may be more order than is real, but never less.
inline constinit char queues = 0;

/// What the calling thread has done comes before whatever follows a later `acquire`.
inline void release() {
  if (finding_races()) __tsan_release(&queues);
}

/// `word` may also be an atomic of the program's.
inline void acquire(void* word = &queues) {
  if (finding_races()) __tsan_acquire(word);
}

/// For a scope, hides the thread's reads and writes from ThreadSanitizer, or inside such a scope shows them again.
template <bool kHide>
class Scope {
 public:
  Scope() { hide(kHide); }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() { hide(!kHide); }

 private:
  static void hide(bool on) {
    if (finding_races()) (on ? AnnotateIgnoreWritesBegin : AnnotateIgnoreWritesEnd)("", 0);
  }
};

using Hidden = Scope<true>;
using Shown = Scope<false>;

}  // namespace rukh::sanitizers
