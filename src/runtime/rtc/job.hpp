// One run of the prefix's hipcc, as a child process and in a folder of its own. A crash there is only an error here.
#pragma once

#include "runtime/rtc/toolchain.hpp"

namespace rukh::rtc {

/// Its members throw std::system_error where the system fails them.
class Job {
 public:
  Job();
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  [[nodiscard]] std::filesystem::path path(const std::filesystem::path& name) const { return folder_ / name; }

  /// Returns the file's path.
  std::string write(const std::filesystem::path& name, std::string_view bytes) const;

  [[nodiscard]] std::optional<std::string> read(const std::filesystem::path& name) const;

  /// Returns what hipcc made, if it succeeded, and sets `log` to what it said.
  std::optional<std::string> run(Words arguments, std::string& log) const;

  /// With these among its arguments, a run leaves the list for `headers_read`.
  [[nodiscard]] Words flags_to_list_headers() const;

  /// Those outside the job's folder.
  [[nodiscard]] std::optional<Words> headers_read() const;

 private:
  std::filesystem::path folder_;
};

}  // namespace rukh::rtc
