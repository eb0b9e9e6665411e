// What AMD's matrix instructions compute, from the formulas of its reference guides. It knows nothing of the compiler.
#pragma once

#include <string>

// The GPU whose instructions are tested, and the size of its waves.
#ifndef MATRIX_GPU
#define MATRIX_GPU 0x90a
#define MATRIX_WAVE 64
#endif

namespace rukh::test {

/// An instruction, with the constants that it is given.
struct MatrixForm {
  /// `builtin` is its name without __builtin_amdgcn_, and `arguments` is the text of its arguments.
  MatrixForm(int gpu, int wave, const std::string& builtin, const std::string& arguments);

  int gpu, wave;
  std::string a, b, sum;  ///< formats, such as "bf8"
  int side = 0, depth = 0, blocks = 1;
  bool sparse = false, scaled = false, unscaled = false;
  int cbsz = 0, abid = 0, blgp = 0, high_half = 0, scale_bytes[2] = {};
  bool clamps = false;

  struct Place {
    int lane, bit;
  };
  /// `matrix` is 'A' or 'B', and `line` its row or column. A sparse A has two items from the place of each fourth k on.
  Place factor_place(char matrix, int block, int line, int k) const;
  Place sum_place(int block, int row, int column) const;
  /// Of the two positions of a sparse A's group.
  Place index_place(int row, int k) const;
};

/// A wave's operands. The words of C are far apart and those of A and B together, as kernels usually read them.
struct MatrixRegisters {
  alignas(32) unsigned a[64][8], b[64][8];
  unsigned c[32][64];
  unsigned index[64], scale_a[64], scale_b[64];
};

/// Round 0 has small numbers, whose sums are exact in any order. The others multiply by a B of zeros and ones: round 1
/// an A of all finite numbers, and round 2 one with a few that are not.
inline constexpr int kMatrixRounds = 3;
MatrixRegisters draw_registers(const MatrixForm& form, int round);

/// Empty if `after` has D in the place of C.
std::string first_difference(const MatrixForm& form, const MatrixRegisters& before, const MatrixRegisters& after);

}  // namespace rukh::test
