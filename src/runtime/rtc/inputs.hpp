// The files on which a run of hipcc depended, so that its result is used again only while they are as they were.
//
// They are the compiler's own files, the headers that Clang read, the files that options name, and the places where a
// header was not found: a file that appears there would hide the one that was read, or change a __has_include. Clang
// does not tell where it looked, so every name that a directive holds is tried in every folder that an option may mean.
#pragma once

#include <ctime>

#include "runtime/rtc/toolchain.hpp"

namespace rukh::rtc {

/// What the caller gives to one compile or link.
struct Request {
  Words options;
  Words sources;  ///< all text that the preprocessor sees
  Words others;   ///< names, bitcode and anything else
};

/// False if an option has other effects than on the result, or names its inputs in a way that is not followed here.
bool is_repeatable(const Request& request);

/// The files and their states, for `are_unchanged`. `headers` are those on disk that Clang read. Nothing if the result
/// depends on the time, or if a file changed after the run `began`.
std::optional<Words> record_inputs(const Request& request, const Words& headers, std::timespec began);

/// On a machine that cannot compile, the compiler and the system's headers may be absent.
bool are_unchanged(const Words& inputs, bool can_compile);

}  // namespace rukh::rtc
