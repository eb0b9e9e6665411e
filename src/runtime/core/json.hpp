// Users' text in traces and reports.
#pragma once

#include <string>
#include <string_view>

namespace rukh::runtime {

/// With its quotes. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

}  // namespace rukh::runtime
