// Loads a peer, and runs OpenMP loops in its runtime.
#include "peer.hpp"

#include <dlfcn.h>

#include <cstdint>
#include <stdexcept>

namespace rukh::bench {
namespace {

void* open_library(const std::string& path, int flags) {
  void* library = dlopen(path.c_str(), RTLD_NOW | flags);
  if (!library) throw std::runtime_error(dlerror());
  return library;
}

}  // namespace

Peer::Peer(std::string name, const std::string& library) : name_(std::move(name)) {
  // MKL uses both of these without naming them. The peers' OpenMP runtimes have one soname, so they share a pool.
  open_library("libatomic.so.1", RTLD_GLOBAL);
  open_library(library.substr(0, library.rfind('/')) + "/libomp.so", RTLD_GLOBAL);
  library_ = open_library(library, RTLD_LOCAL);
}

void* Peer::address(const std::string& symbol) const { return dlsym(library_, symbol.c_str()); }

void Peer::parallel_ranges(int count, const std::function<void(int, int)>& range) const {
  using Parallel = void(void (*)(void*), void*, unsigned, unsigned);
  static auto* const parallel = reinterpret_cast<Parallel*>(dlsym(RTLD_DEFAULT, "GOMP_parallel"));
  static auto* const thread = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "omp_get_thread_num"));
  static auto* const threads = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "omp_get_num_threads"));
  auto body = [&] {
    const std::int64_t t = thread(), n = threads();
    range(count * t / n, count * (t + 1) / n);
  };
  parallel([](void* data) { (*static_cast<decltype(body)*>(data))(); }, &body, 0, 0);
}

}  // namespace rukh::bench
