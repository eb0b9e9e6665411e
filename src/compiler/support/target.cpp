#include "compiler/support/target.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/TargetParser.h>
#include <llvm/TargetParser/Triple.h>

namespace rukh::compiler {

bool Target::has(std::string_view feature) const {
  llvm::StringMap<bool> features;
  if (wave_size == 64) features["wavefrontsize64"] = true;
  llvm::AMDGPU::fillAMDGPUFeatureMap(gpu().name, llvm::Triple("amdgcn-amd-amdhsa"), features);
  return features.lookup(feature);
}

}  // namespace rukh::compiler
