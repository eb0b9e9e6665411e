// The sentences of findings.
#pragma once

#include <sstream>
#include <string>

namespace rukh::check {

template <class... Part>
std::string join(const Part&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return std::move(text).str();
}

inline std::string counted(std::uint64_t count, const char* noun) {
  return join(count, ' ', noun, count == 1 ? "" : "s");
}

}  // namespace rukh::check
