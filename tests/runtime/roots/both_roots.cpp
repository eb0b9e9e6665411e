// both_roots MAJOR FIRST SECOND: loads a library of each root. They share memory, and both behave as the first's ROCm.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <initializer_list>

#include "plugin.hpp"

namespace {

void expect(bool holds, const char* what) {
  if (holds) return;
  std::printf("failed: %s\n", what);
  std::exit(1);
}

const Plugin* load(const char* path) {
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  expect(library != nullptr, dlerror());
  return static_cast<const Plugin*>(dlsym(library, "plugin"));
}

}  // namespace

int main(int count, char** arguments) {
  expect(count == 4, "three arguments");
  const int major = arguments[1][0] - '0';
  const Plugin* first = load(arguments[2]);
  const Plugin* second = load(arguments[3]);
  for (const Plugin* each : {second, first}) {
    expect(each->runtime_major() == major, "the version is the first's");
    expect(each->keeps_last_error() == (major == 7), "the last error follows the first's rule");
  }
  void* pair = first->allocate();
  expect(second->fill(pair, 0x12345678) && first->holds(pair, 0x12345678), "the second fills the first's memory");
  expect(first->fill(pair, 9) && second->holds(pair, 9), "the second reads what the first wrote");
}
