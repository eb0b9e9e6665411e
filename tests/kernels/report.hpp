// What the kernel tests need of GoogleTest. They are compiled many times over, so they do not include it.
#pragma once

#include <hip/hip_runtime_api.h>

#include <source_location>
#include <string>

namespace rukh::test {

using Where = std::source_location;

bool add_test(const char* suite, const char* name, void (*body)(), Where where = Where::current());

void expect(bool condition, const char* claim, Where where = Where::current());
void expect_text(const std::string& got, const std::string& wanted, Where where = Where::current());
/// Ends the test unless `status` is success.
void check(hipError_t status, Where where = Where::current());
/// Checks the last launch, and waits for it.
void finish(Where where = Where::current());

/// Compares the bits of two arrays of `count` elements of `size` bytes.
void expect_bits(const void* got, const void* wanted, size_t count, size_t size, Where where);

/// What `launch` and its kernels print, with the lines sorted.
std::string printed_by(void (*launch)(), Where where = Where::current());
/// In a process of its own, `launch` must end in an abort or an error status, and print something like `pattern`.
void expect_failure(void (*launch)(), const char* pattern);

}  // namespace rukh::test

#define KERNEL_TEST(suite, name)                                                                              \
  void suite##_##name();                                                                                      \
  [[maybe_unused]] const bool suite##_##name##_added = ::rukh::test::add_test(#suite, #name, suite##_##name); \
  void suite##_##name()
