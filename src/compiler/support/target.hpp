// What a translation unit's device code is compiled for.
#pragma once

#include <string>

#include "abi/gpus.hpp"

namespace rukh::compiler {

struct Target {
  std::string architecture{amd::kDefaultGpu};  ///< the AMD GPU that the program sees: a name in amd::kGpus
  std::string suffixes;                        ///< of its target ID, as in ":xnack+"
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

  const amd::Gpu& gpu() const { return *amd::find_gpu(architecture); }

  /// Whether the GPU has a feature of those that Clang's builtins ask for, such as "mai-insts".
  bool has(std::string_view feature) const;

  /// Whether the CPU gets vector code, with a thread in each SIMD lane, and not scalar code.
  bool vectorises() const { return opt_level != 0 && !scalar; }
};

}  // namespace rukh::compiler
