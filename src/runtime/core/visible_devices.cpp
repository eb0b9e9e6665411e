// Reading lists of devices.
#include "runtime/core/visible_devices.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "runtime/device/error.hpp"

namespace rukh::runtime {
namespace {

constexpr const char* kRocr = "ROCR_VISIBLE_DEVICES";
constexpr const char* kHip = "HIP_VISIBLE_DEVICES";
constexpr const char* kCuda = "CUDA_VISIBLE_DEVICES";

constinit bool driver_has_chosen = false;

/// Keeps a variable from getenv for a scope. Unlike unsetenv, this is safe beside threads that read the environment.
class Concealed {
 public:
  explicit Concealed(const char* name) {
    if (char* value = std::getenv(name)) replace(entry_ = value - std::strlen(name) - 1, stand_in);
  }
  Concealed(const Concealed&) = delete;
  Concealed& operator=(const Concealed&) = delete;
  ~Concealed() {
    if (entry_) replace(stand_in, entry_);
  }

 private:
  static void replace(const char* old_entry, char* new_entry) {
    for (char** entry = environ; *entry; ++entry) {
      if (*entry == old_entry) *entry = new_entry;
    }
  }

  static inline char stand_in[] = "RUKH_CONCEALED=";
  char* entry_ = nullptr;
};

/// As nvidia-smi writes it for a GPU, without the dashes. The bytes of a CPU device's are text, like those of AMD's.
std::string uuid_of(const device::Description& device) {
  if (device.kind == device::Kind::cpu) return {device.uuid.begin(), device.uuid.end()};
  std::string text;
  for (const unsigned char byte : device.uuid) text += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
  return text;
}

std::string plain(std::string text) {
  std::erase(text, '-');
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return text;
}

/// An ordinal, or "GPU-" and the start of a UUID. Only ROCr allows spaces and other bases. Negative if it names none.
long ordinal_of(std::string word, const device::Devices& devices, bool for_rocr) {
  if (for_rocr) word.erase(word.find_last_not_of(" \t") + 1).erase(0, word.find_first_not_of(" \t"));
  if (word.size() > 4 && plain(word.substr(0, 4)) == "gpu") {
    const auto named = [&](const auto& each) {
      return plain(uuid_of(each->description())).starts_with(plain(word.substr(4)));
    };
    const auto matches = std::ranges::count_if(devices, named);
    return matches == 0 || (matches > 1 && for_rocr) ? -1 : std::ranges::find_if(devices, named) - devices.begin();
  }
  char* end = nullptr;
  const long ordinal = std::strtol(word.c_str(), &end, 0);
  const bool whole = for_rocr ? !word.empty() && *end == '\0' : word == std::to_string(ordinal);
  return whole && ordinal < std::ssize(devices) ? ordinal : -1;
}

/// A list ends at the first word that names no device. ROCr's also ends at a repetition, which HIP's passes over.
device::Devices keep_listed(const char* name, device::Devices devices) {
  const char* setting = std::getenv(name);
  if (!setting) return devices;
  std::vector<long> ordinals;
  std::istringstream words(setting);
  for (std::string word; std::getline(words, word, ',');) {
    const long ordinal = ordinal_of(word, devices, name == kRocr);
    const bool repeated = std::ranges::count(ordinals, ordinal) != 0;
    if (ordinal < 0 || (repeated && name == kRocr)) break;
    if (!repeated) ordinals.push_back(ordinal);
  }
  device::Devices kept;
  for (const long ordinal : ordinals) kept.push_back(std::move(devices[ordinal]));
  if (!kept.empty()) return kept;
  report(
      "%s is \"%s\", and the devices are 0 to %zu. Change or unset it. RUKH_CPU_DEVICES sets the number of CPU "
      "devices.",
      name, setting, devices.size() - 1);
  fail(hipErrorNoDevice);
}

}  // namespace

device::Devices open_nvidia_devices(std::string& reason) {
  if (std::getenv(kRocr) || std::getenv(kHip)) {
    const Concealed concealed(kCuda);
    return device::open_nvidia_devices(reason);
  }
  device::Devices gpus = device::open_nvidia_devices(reason);
  driver_has_chosen = !gpus.empty();
  return gpus;
}

device::Devices keep_visible(device::Devices devices) {
  if (driver_has_chosen) return devices;
  return keep_listed(std::getenv(kHip) ? kHip : kCuda, keep_listed(kRocr, std::move(devices)));
}

}  // namespace rukh::runtime
