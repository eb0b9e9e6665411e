// Numbers and sizes as settings give them.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace rukh {

/// A number from 1 to `most`. It may end in one of `units`, which stand for 1024 and its powers.
inline std::optional<std::size_t> parse_number(std::string_view text, std::size_t most, std::string_view units = "") {
  const std::size_t unit = text.empty() ? std::string_view::npos : units.find(text.back());
  const std::size_t shift = unit == std::string_view::npos ? 0 : 10 * (unit + 1);
  const char* first = text.data();
  const char* last = first + text.size() - (shift ? 1 : 0);
  std::size_t number = 0;
  if (std::from_chars(first, last, number).ptr != last || number < 1 || number > most >> shift) return std::nullopt;
  return number << shift;
}

}  // namespace rukh
