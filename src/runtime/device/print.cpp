// Cuts a format into conversions, and hands each to snprintf with an argument of the right type.
#include "runtime/device/print.hpp"

#include <bit>
#include <cstdio>
#include <string>
#include <string_view>

#include "abi/format.hpp"

namespace rukh::device {
namespace {

template <class T>
void append(std::string& text, const std::string& conversion, T value) {
  const int length = std::snprintf(nullptr, 0, conversion.c_str(), value);
  if (length <= 0) return;
  const std::size_t start = text.size();
  text.resize(start + length);
  std::snprintf(&text[start], length + 1, conversion.c_str(), value);
}

using image::is_one_of;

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
    } else if (is_one_of(option, "ljztL")) {
      wide = true;
    } else {
      (option == 'h' ? narrow : conversion) += option;
    }
  }

  const std::uint64_t word = next();
  if (is_one_of(letter, "aAeEfFgG")) {
    append(text, conversion + letter, std::bit_cast<double>(word));
  } else if (letter == 's' && word == 0) {
    append(text, conversion + letter, "");
  } else if (is_one_of(letter, "sp")) {
    append(text, conversion + letter, reinterpret_cast<const char*>(word));
  } else if (letter == 'c') {
    append(text, conversion + letter, static_cast<int>(word));
  } else if (wide) {
    append(text, conversion + 'l' + letter, word);
  } else {
    append(text, conversion + narrow + letter, static_cast<int>(word));
  }
}

std::string format_words(const char* format, std::span<const std::uint64_t> arguments) {
  for (std::string text;;) {
    const auto [percent, letter, needed] = image::next_conversion(format);
    if (*letter == '\0') return text += format;
    text.append(format, percent);
    format = letter + 1;
    if (*letter == '%') {
      text += '%';
    } else if (needed != 0 && needed <= arguments.size()) {
      convert(text, {percent + 1, letter}, *letter, arguments);
    } else {
      text.append(percent, format);
    }
  }
}

}  // namespace

int print_words(const char* format, std::span<const std::uint64_t> arguments) {
  if (!format) return -1;
  const std::string text = format_words(format, arguments);
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
  return static_cast<int>(text.size());
}

}  // namespace rukh::device
