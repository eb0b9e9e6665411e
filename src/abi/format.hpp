// The syntax of printf's formats. A kernel on NVIDIA reads its format to find the strings that it must send, and the
// host reads it again to print, so both use this. It is compiled without a standard library.
#pragma once

namespace rukh::image {

/// From a percent sign to a letter, such as "%-*.3lld".
struct Conversion {
  const char* percent;
  const char* letter;  ///< the format's end, if there is no further conversion

  /// How many arguments it takes, of which the last is its value. None if it is malformed, "%%" or "%n".
  unsigned arguments;
};

inline bool is_one_of(char letter, const char* set) {
  while (*set != '\0' && *set != letter) ++set;
  return *set != '\0';
}

inline Conversion next_conversion(const char* format) {
  while (*format != '\0' && *format != '%') ++format;
  if (*format == '\0') return {format, format, 0};
  const char* letter = format + 1;
  unsigned stars = 0;
  for (; is_one_of(*letter, "-+ #0123456789.*hljztL"); ++letter) stars += *letter == '*';
  return {format, letter, is_one_of(*letter, "diouxXaAeEfFgGcsp") ? stars + 1 : 0};
}

}  // namespace rukh::image
