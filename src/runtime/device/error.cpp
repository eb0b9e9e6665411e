// Throwing statuses and writing messages.
#include "runtime/device/error.hpp"

#include <cxxabi.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <memory>

namespace rukh {

void fail(hipError_t status) { throw Error{status}; }

void report(const char* format, ...) {  // NOLINT(modernize-avoid-variadic-functions)
  std::va_list arguments;
  va_start(arguments, format);
  flockfile(stderr);
  std::fputs("rukh: ", stderr);
  std::vfprintf(stderr, format, arguments);
  std::fputc('\n', stderr);
  funlockfile(stderr);
  va_end(arguments);
}

std::string demangle(const char* name) {
  // Without the prefix, a kernel with C linkage that is called "f" would read as the type float.
  if (!std::string_view(name).starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

std::string coordinates(std::uint64_t index, dim3 size) {
  using std::to_string;
  return '(' + to_string(index % size.x) + ", " + to_string(index / size.x % size.y) + ", " +
         to_string(index / size.x / size.y) + ')';
}

}  // namespace rukh
