// What a shared library of generated kernels offers the runner, and the memory that the kernels work on.
#pragma once

namespace rukh::differential {

constexpr unsigned kInputWords = 1 << 16;  ///< Any 16-bit index is in range.
constexpr unsigned kMostThreads = 1024;    ///< In a grid.
constexpr unsigned kRegions = 50;          ///< The output has this many regions of kMostThreads words.
constexpr unsigned kApproximate = 8;       ///< Results of transcendental functions, which nothing else depends on.
constexpr unsigned kMostParameters = 512;

struct Output {
  unsigned words[kRegions * kMostThreads];
  float approximate[kApproximate];
};

struct Kernel {
  /// Takes (const unsigned* in, Output* output, unsigned* words), where `words` is &output->words[1], and then as many
  /// of the parameters as it likes. Null ends the list.
  const void* function;
  unsigned id;
  unsigned grid[2], block[3];
  unsigned parameters[kMostParameters];
};

}  // namespace rukh::differential

extern "C" __attribute__((visibility("default"))) const rukh::differential::Kernel batch_kernels[];
