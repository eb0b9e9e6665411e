// The flags of rocblas-bench and rocsolver-bench that give a routine's arguments.
#pragma once

#include <fmt/format.h>
#include <rocblas/rocblas.h>

#include <array>
#include <charconv>
#include <map>
#include <stdexcept>
#include <string>

#include "libs/base/entry.hpp"

namespace rukh::bench {

/// The flags that were given, with their values.
using Options = std::map<std::string, std::string>;

template <class T>
T number_option(const Options& options, const std::string& flag, T otherwise) {
  const auto found = options.find(flag);
  if (found == options.end()) return otherwise;
  const std::string& text = found->second;
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size())
    throw std::runtime_error(fmt::format("{} takes a number, not {:?}", flag, text));
  return value;
}

inline std::int64_t letter_option(const Options& options, const std::string& flag,
                                  const linalg::Enumeration& enumeration) {
  const auto [first, letters, allowed] = enumeration;
  const auto found = options.find(flag);
  if (found == options.end()) return first;
  const std::size_t place =
      found->second.size() == 1 ? letters.find(static_cast<char>(std::toupper(found->second[0]))) : letters.npos;
  if (place == letters.npos)
    throw std::runtime_error(
        fmt::format("{} takes one of {}, not {:?}", flag, fmt::join(letters, ", "), found->second));
  return first + static_cast<std::int64_t>(place);
}

inline void check(rocblas_status status) {
  if (status != rocblas_status_success) throw std::runtime_error(rocblas_status_to_string(status));
}

/// What a library's function for its version string writes.
inline std::string version(rocblas_status (*get_string)(char* text, std::size_t room)) {
  std::array<char, 64> text{};
  check(get_string(text.data(), text.size()));
  return text.data();
}

}  // namespace rukh::bench
