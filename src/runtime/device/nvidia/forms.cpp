// This reads PTX as LLVM lays it out: only the braces around a function's body start a line.
#include "runtime/device/nvidia/forms.hpp"

#include "runtime/device/device.hpp"

namespace rukh::device::nvidia {

std::string with_forms(std::string_view ptx, const UnboundEntries& entries) {
  constexpr std::string_view kEntry = ".entry ";
  constexpr std::size_t kNowhere = std::string_view::npos;
  const auto take = [&](std::size_t size) {
    const std::string_view taken = ptx.substr(0, size);
    ptx.remove_prefix(taken.size());
    return taken;
  };
  std::string result;
  while (ptx.find(kEntry) != kNowhere) {
    result += take(ptx.find(kEntry) + kEntry.size());
    std::string name(take(ptx.find_first_of("( \t\n")));
    result += name;
    const auto entry = entries.find(name);
    const std::size_t bound = ptx.substr(0, ptx.find_first_of(";{")).find(".maxntid");
    if (entry == entries.end() || bound == kNowhere) continue;

    const std::string_view parameters = take(bound);
    const std::string_view directive = take(ptx.find('\n'));
    const std::uint32_t most = std::stoul(std::string(directive.substr(directive.find(' '))));
    const std::string_view body = take(ptx.find("\n}") + 2);
    result.append(parameters).append(body);
    for (const std::uint32_t threads : {kBlockThreads / 2, kBlockThreads}) {
      if (threads <= entry->second) continue;
      name = larger_form(name);
      result.append("\n.visible .entry " + name).append(parameters);
      result.append(".maxntid " + std::to_string(most * threads / kBlockThreads)).append(body);
    }
  }
  return result.append(ptx);
}

}  // namespace rukh::device::nvidia
