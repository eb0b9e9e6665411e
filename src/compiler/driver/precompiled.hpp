// Precompiled headers. Clang takes longer to parse what every HIP file includes than to compile most kernels, and each
// file is parsed twice. So the parsed headers are kept in RUKH_CACHE.
#pragma once

#include "compiler/driver/process.hpp"

namespace rukh::driver {

/// One of Clang's passes over a HIP file, apart from its input and outputs.
struct Parse {
  Words own_flags;    ///< Clang's path, and what hipcc adds
  Words users_flags;  ///< which follow those
  Words last_flags;   ///< hipcc's again, which say which pass it is
};

/// The header that Clang includes before every HIP file.
inline constexpr const char* kWrapperHeader = "__clang_hip_runtime_wrapper.h";

/// Writes a precompiled header to `file` that can take the place of kWrapperHeader in this pass over `source`. Returns
/// false if there is no cache, or if the flags might give the headers another meaning than they had when parsed.
bool precompile_headers(const Parse& parse, const std::string& root, const std::string& source, const ScopedFile& file);

}  // namespace rukh::driver
