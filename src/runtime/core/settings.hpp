// The environment variables of ROCm's runtime that change what a program sees, other than those that choose devices.
// The rest of them tune AMD's hardware, or are for OpenCL. And whether RUKH_CHECK has anything to act on.
#pragma once

#include <cstddef>

namespace rukh::runtime {

struct Settings {
  std::size_t hidden_free_bytes = 0;       ///< HIP_HIDDEN_FREE_MEM
  std::size_t first_heap_bytes = 8 << 20;  ///< HIP_INITIAL_DM_SIZE
  bool print_graphs = false;               ///< DEBUG_HIP_GRAPH_DOT_PRINT
  bool checks = false;                     ///< RUKH_CHECK asks for some
};

/// Valid once the runtime runs.
inline constinit Settings settings;

/// With the runtime's start. A setting that Rukh cannot follow is reported, and thrown as a status.
void apply_settings();

/// For a launch of one of the program's kernels, if checks were asked for. It is refused if none can be checked.
void note_launch(bool checked);

/// Fails the process, if checks were asked for and only unchecked kernels ran.
void require_some_checked();

/// A variable as ROCm reads it: "true" is 1, and other text that is no number is 0.
long number_setting(const char* name, long usual = 0);

}  // namespace rukh::runtime
