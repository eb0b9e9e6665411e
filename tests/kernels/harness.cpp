// Connects the kernel tests to GoogleTest.
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "kernels/report.hpp"

namespace rukh::test {
namespace {

class KernelTest : public testing::Test {
 public:
  explicit KernelTest(void (*body)()) : body_(body) {}
  void TestBody() override { body_(); }

 private:
  void (*body_)();
};

/// An element as 32-bit words, which suits most of the types that the tests compare.
std::string words_of(const char* element, size_t size) {
  std::vector<int> words((size + 3) / 4);
  std::memcpy(words.data(), element, size);
  return testing::PrintToString(words);
}

}  // namespace

bool add_test(const char* suite, const char* name, void (*body)(), Where where) {
  return testing::RegisterTest(suite, name, nullptr, nullptr, where.file_name(), where.line(),
                               [body]() -> testing::Test* { return new KernelTest(body); }) != nullptr;
}

void expect(bool condition, const char* claim, Where where) {
  if (!condition) ADD_FAILURE_AT(where.file_name(), where.line()) << claim;
}

void expect_text(const std::string& got, const std::string& wanted, Where where) {
  const testing::ScopedTrace trace(where.file_name(), where.line(), "");
  EXPECT_EQ(got, wanted);
}

void check(hipError_t status, Where where) {
  if (status == hipSuccess) return;
  throw std::runtime_error(
      (testing::Message() << where.file_name() << ':' << where.line() << ": " << hipGetErrorName(status)).GetString());
}

void finish(Where where) {
  check(hipGetLastError(), where);
  check(hipDeviceSynchronize(), where);
}

void expect_bits(const void* got, const void* wanted, size_t count, size_t size, Where where) {
  expect(count > 0, "there is something to compare", where);
  std::string first;
  size_t wrong = 0;
  for (size_t i = 0; i < count; ++i) {
    const char* a = static_cast<const char*>(got) + i * size;
    const char* b = static_cast<const char*>(wanted) + i * size;
    if (std::memcmp(a, b, size) != 0 && wrong++ < 3) {
      first += "\n  [" + std::to_string(i) + "] is " + words_of(a, size) + ", not " + words_of(b, size);
    }
  }
  if (wrong) ADD_FAILURE_AT(where.file_name(), where.line()) << wrong << " of " << count << " are wrong:" << first;
}

std::string printed_by(void (*launch)(), Where where) {
  testing::internal::CaptureStdout();
  launch();
  const hipError_t status = hipDeviceSynchronize();
  std::istringstream text(testing::internal::GetCapturedStdout());
  check(status, where);
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line + '\n');
  std::ranges::sort(lines);
  return std::accumulate(lines.begin(), lines.end(), std::string());
}

void expect_failure(void (*launch)(), const char* pattern) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(
      {
        dup2(STDERR_FILENO, STDOUT_FILENO);
        launch();
        std::exit(hipDeviceSynchronize() != hipSuccess);
      },
      pattern);
}

}  // namespace rukh::test
