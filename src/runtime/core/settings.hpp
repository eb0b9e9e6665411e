// The environment variables of ROCm's runtime that change what a program sees, other than those that choose devices.
// The rest of them tune AMD's hardware, or are for OpenCL.
#pragma once

#include <cstddef>

namespace rukh::runtime {

struct Settings {
  std::size_t hidden_free_bytes = 0;       ///< HIP_HIDDEN_FREE_MEM
  std::size_t first_heap_bytes = 8 << 20;  ///< HIP_INITIAL_DM_SIZE
  bool print_graphs = false;               ///< DEBUG_HIP_GRAPH_DOT_PRINT
};

/// Valid once the runtime runs.
inline constinit Settings settings;

/// With the runtime's start. A setting that Rukh cannot follow is reported, and thrown as a status.
void apply_settings();

/// A variable as ROCm reads it: "true" is 1, and other text that is no number is 0.
long number_setting(const char* name, long usual = 0);

}  // namespace rukh::runtime
