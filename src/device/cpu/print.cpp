// Cuts a format into conversions, and hands each to snprintf with an argument of the right type.
#include "device/cpu/print.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>

namespace rukh::device::cpu {
namespace {

template <class T>
void append(std::string& text, const std::string& conversion, T value) {
  const int length = std::snprintf(nullptr, 0, conversion.c_str(), value);
  if (length <= 0) return;
  const std::size_t start = text.size();
  text.resize(start + length);
  std::snprintf(&text[start], length + 1, conversion.c_str(), value);
}

bool contains(std::string_view set, char letter) { return set.find(letter) != std::string_view::npos; }

/// `options` lies between the percent sign and `letter`. Takes its arguments from the front of `words`.
void convert(std::string& text, std::string_view options, char letter, std::span<const std::uint64_t>& words) {
  const auto next = [&] {
    const std::uint64_t word = words.front();
    words = words.subspan(1);
    return word;
  };

  std::string conversion = "%";
  bool wide = false;
  std::string narrow;
  for (const char option : options) {
    if (option == '*') {
      const int number = static_cast<int>(next());
      if (number < 0 && conversion.back() == '.') {
        conversion.pop_back();  // a negative precision counts as none
      } else {
        conversion += std::to_string(number);
      }
    } else if (contains("ljztL", option)) {
      wide = true;
    } else {
      (option == 'h' ? narrow : conversion) += option;
    }
  }

  const std::uint64_t word = next();
  if (contains("aAeEfFgG", letter)) {
    append(text, conversion + letter, std::bit_cast<double>(word));
  } else if (letter == 's' && word == 0) {
    append(text, conversion + letter, "");
  } else if (contains("sp", letter)) {
    append(text, conversion + letter, reinterpret_cast<const char*>(word));
  } else if (letter == 'c') {
    append(text, conversion + letter, static_cast<int>(word));
  } else if (wide) {
    append(text, conversion + 'l' + letter, word);
  } else {
    append(text, conversion + narrow + letter, static_cast<int>(word));
  }
}

}  // namespace

std::string format_words(std::string_view format, std::span<const std::uint64_t> arguments) {
  std::string text;
  for (;;) {
    const std::size_t percent = format.find('%');
    const std::size_t end = format.find_first_not_of("-+ #0123456789.*hljztL", percent + 1);
    if (percent == std::string_view::npos || end == std::string_view::npos) return text += format;

    text += format.substr(0, percent);
    const std::string_view options = format.substr(percent + 1, end - percent - 1);
    const char letter = format[end];
    const std::size_t needed = 1 + std::ranges::count(options, '*');
    if (letter == '%') {
      text += '%';
    } else if (contains("diouxXaAeEfFgGcsp", letter) && arguments.size() >= needed) {
      convert(text, options, letter, arguments);
    } else {
      text += format.substr(percent, end + 1 - percent);
    }
    format.remove_prefix(end + 1);
  }
}

}  // namespace rukh::device::cpu
