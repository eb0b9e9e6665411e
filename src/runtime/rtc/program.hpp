// What hipRTC's two kinds of handle stand for: a source to compile, and bitcode to link.
#pragma once

#include <map>
#include <mutex>

#include "runtime/rtc/toolchain.hpp"

namespace rukh::rtc {

struct Program {
  /// Whether `#include "name"` could find a header of this name.
  static bool is_header_name(const std::filesystem::path& name);

  /// Replaces the results of an earlier call. Returns false if the log has an error.
  bool compile(const Words& options);

  std::mutex mutex;
  std::string name;
  std::string source;
  std::map<std::filesystem::path, std::string> headers;
  std::map<std::string, std::string> lowered_names;  ///< by name expression
  std::string log;
  std::optional<std::string> product;
  bool is_bitcode = false;
};

struct Link {
  /// Returns false if the log has an error.
  bool complete();

  std::mutex mutex;
  Words inputs;
  std::string log;
  std::string code;
  char* error_log = nullptr;  ///< the caller's
  std::size_t error_log_bytes = 0;
};

}  // namespace rukh::rtc
