// A hipRTC program, for tests.
#pragma once

#include <hip/hiprtc.h>

#include "runtime/modules/module.hpp"

/// Run by hand too, the tests leave the user's cache alone.
inline const int kCacheIsOffUnlessNamed = setenv("RUKH_CACHE", "off", 0);

using Ints = std::vector<int>;
using Strings = std::vector<const char*>;

#define EXPECT_RTC(call, result) EXPECT_STREQ(hiprtcGetErrorString(call), "HIPRTC_" #result)

class Program {
 public:
  explicit Program(const char* source, const char* name = nullptr, Strings headers = {}, Strings names = {}) {
    EXPECT_RTC(hiprtcCreateProgram(&program_, source, name, headers.size(), headers.data(), names.data()), SUCCESS);
  }
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() { EXPECT_RTC(hiprtcDestroyProgram(&program_), SUCCESS); }

  operator hiprtcProgram() const { return program_; }

  hiprtcResult compile(Strings options = {}) const {
    return hiprtcCompileProgram(program_, options.size(), options.data());
  }

  [[nodiscard]] std::string log() const { return get(hiprtcGetProgramLogSize, hiprtcGetProgramLog); }
  [[nodiscard]] std::string code() const { return get(hiprtcGetCodeSize, hiprtcGetCode); }
  [[nodiscard]] std::string bitcode() const { return get(hiprtcGetBitcodeSize, hiprtcGetBitcode); }

  /// What its kernel `f` leaves in one element.
  [[nodiscard]] int value() const { return Module(code().data()).run("f", {0})[0]; }

  const char* lowered(const char* expression) const {
    const char* name = "";
    EXPECT_RTC(hiprtcGetLoweredName(program_, expression, &name), SUCCESS);
    return name;
  }

 private:
  std::string get(decltype(hiprtcGetCodeSize) size_of, decltype(hiprtcGetCode) bytes_of) const {
    std::size_t size = 0;
    EXPECT_RTC(size_of(program_, &size), SUCCESS);
    std::string bytes(size, '?');
    EXPECT_RTC(bytes_of(program_, bytes.data()), SUCCESS);
    return bytes;
  }

  hiprtcProgram program_ = nullptr;
};
