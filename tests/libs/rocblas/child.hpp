// For settings that the libraries read once in a process.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>
#include <string>

namespace rukh::test {

/// What a child process prints while it runs `body` with this setting.
inline void expect_stderr(const char* variable, const char* value, const std::function<void()>& body,
                          const std::string& text) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    setenv(variable, value, 1);
    body();
    std::exit(testing::Test::HasFailure());
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "^" + text + "$");
}

}  // namespace rukh::test
