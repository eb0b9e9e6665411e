#include "compiler/driver/gpu_choice.hpp"

#include <llvm/ADT/StringExtras.h>

#include "abi/gpus.hpp"
#include "compiler/driver/amd_flags.hpp"

namespace rukh::driver {
namespace {

using namespace llvm;

std::string known_gpus() {
  return join(map_range(amd::kGpus, [](const amd::Gpu& gpu) { return StringRef(gpu.name); }), ", ");
}

/// How well code that was built for `id` suits a device: 0 if it would not run there, and most if it is made for it.
int suitability(StringRef id, StringRef device) {
  const amd::Gpu& built = *amd::find_gpu(id);
  if (!amd::find_gpu(device)->runs(built)) return 0;
  for (const StringRef suffix : drop_begin(split(id, ':'))) {
    if (device.contains(suffix.drop_back()) && !device.contains(suffix)) return 0;
  }
  return built.is_generic() ? 1 : 2;
}

}  // namespace

std::string choose_gpu(const Words& listed) {
  const std::string wanted(setting("RUKH_ARCH"));
  if (!wanted.empty() && !amd::is_target_id(wanted))
    throw Failure("RUKH_ARCH is '" + wanted + "'; unset it, or set it to one of " + known_gpus());
  Words known;
  for (const std::string& id : listed.empty() ? Words{"native"} : listed) {
    if (id == "native") known.emplace_back(wanted.empty() ? amd::kDefaultGpu : wanted);
    if (!amd::find_gpu(id)) continue;
    if (!amd::is_target_id(id))
      throw Failure("invalid target ID '" + id +
                    "'; it may end only in features that its GPU has, as in gfx90a:xnack+");
    known.push_back(id);
  }
  if (known.empty())
    throw Failure("Rukh cannot emulate " + join(listed, " or ") + "; use --offload-arch with one of " + known_gpus());
  if (wanted.empty()) return known.front();
  return *max_element(known, [&](StringRef a, StringRef b) { return suitability(a, wanted) < suitability(b, wanted); });
}

}  // namespace rukh::driver
