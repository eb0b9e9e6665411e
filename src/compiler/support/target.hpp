// What a translation unit's device code is compiled for.
#pragma once

#include <string>

namespace rukh::compiler {

struct Target {
  std::string architecture = "gfx1030";  ///< the AMD GPU that the program sees
  unsigned wave_size = 32;
  unsigned opt_level = 3;
  unsigned isas = 0;  ///< bit i asks for CPU code for image::Isa i
  bool nvidia = true;
  bool scalar = false;           ///< --rukh-lanes: run threads one by one on the CPU, whatever opt_level is
  bool check = false;            ///< build in the checker
  bool library = false;          ///< image::kLibrary
  unsigned long_kernel = 16000;  ///< scales each limit on the length of vector code
  std::string unit;              ///< the hash by which Clang tells translation units apart
  std::string bitcode_folder;

  /// Whether the CPU gets vector code, with a thread in each SIMD lane, and not scalar code.
  bool vectorises() const { return opt_level != 0 && !scalar; }
};

}  // namespace rukh::compiler
