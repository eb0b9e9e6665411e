// Singletons that outlive everything else.
#pragma once

#include <cstddef>
#include <new>

namespace rukh {

/// An object that is never destroyed: a program may call HIP from its own destructors, at any point of its exit.
/// Each shared library that uses a T has its own.
template <class T>
T& immortal() {
  alignas(T) static std::byte storage[sizeof(T)];
  static T& object = *new (storage) T;
  return object;
}

}  // namespace rukh
