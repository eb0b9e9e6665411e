#include "runtime/rtc/prelude.hpp"

#include <algorithm>
#include <ranges>

namespace rukh::rtc {
namespace {

/// Parsing these takes half the time of a small compile. Every name that one of them declares or overloads for a type
/// of the language holds one of its marks, which are separated by spaces.
struct Part {
  const char* header;
  std::string_view marks;
};

constexpr Part kParts[] = {
    {"hip/amd_detail/surface_functions.h", "surf"},
    {"hip/amd_detail/texture_functions.h", "tex1D tex2D tex3D texCubemap"},
    {"hip/hip_bfloat16.h", "bfloat16"},
    {"hip/hip_complex.h", "Complex hipC"},
    {"hip/hip_cooperative_groups.h", "cooperative_groups"},
    {"hip/hip_fp16.h",
     "half _Float16 __fp16 __ha __hb __hd __he __hf __hg __hig __his __hl __hm __hn __hs __low __ldc __clamp_01 "
     "h2 hceil hcos hexp hfloor hlog hrcp hrint hrsqrt hsin hsqrt htrunc"},
};

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Whether a name might come from elsewhere than the text, or be made of pieces.
bool may_hide_names(std::string_view text) {
  for (std::size_t at = 0; (at = text.find("include", at)) != std::string_view::npos; ++at) {
    if (!text.substr(at).starts_with("include <hip/") && !text.substr(at).starts_with("include \"hip/")) return true;
  }
  return contains(text, "##");
}

bool may_use(const Part& part, std::string_view text) {
  return std::ranges::any_of(part.marks | std::views::split(' '),
                             [&](const auto& mark) { return contains(text, {mark.begin(), mark.end()}); });
}

std::string including(std::string_view header) { return std::string("#include <").append(header) += ">\n"; }

std::string marked_as_prelude(const std::string& text) {
  return "#pragma clang system_header\n#define __RUKH_IN_PRELUDE\n" + text + "#undef __RUKH_IN_PRELUDE\n";
}

/// The options' macros are hidden from `text`, which may have the same words as names, unless they may be meant for it.
std::string without_macros(const Words& options, const std::string& text) {
  std::string hide;
  std::string restore;
  for (std::size_t i = 0; i < options.size(); ++i) {
    if (!options[i].starts_with("-D")) continue;
    const std::string macro = options[i] == "-D" && i + 1 < options.size() ? options[++i] : options[i].substr(2);
    const auto in_name = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
    const std::string name(macro.begin(), std::ranges::find_if_not(macro, in_name));
    if (name.empty() || name.starts_with('_') || name.starts_with("HIP_") || name == "NDEBUG") continue;
    hide.append("#pragma push_macro(\"").append(name).append("\")\n#undef ").append(name) += '\n';
    restore.append("#pragma pop_macro(\"").append(name) += "\")\n";
  }
  return hide + text + restore;
}

}  // namespace

std::string freestanding_prelude(const Request& request) {
  std::string given;
  for (const Words* texts : {&request.options, &request.sources}) {
    for (const std::string& text : *texts) given.append(text) += '\n';
  }
  const auto reaches_files = [](std::string_view option) {
    return option.starts_with("-I") || option.starts_with("-i") || option.starts_with('@');
  };
  const bool needs_all = may_hide_names(given) || std::ranges::any_of(request.options, reaches_files);
  std::string text = including("hip/rtc/prelude.h");
  for (const Part& part : kParts) {
    if (needs_all || may_use(part, given)) text += including(part.header);
  }
  return marked_as_prelude(without_macros(request.options, text));
}

std::string hosted_prelude() {
  std::string text =
      including("hip/hip_runtime.h") + including("hip/hip_bf16.h") + including("hip/hip_math_constants.h");
  for (const Part& part : kParts) text += including(part.header);
  return marked_as_prelude(text + "#define __HIPCC_RTC__ 1\n");  // last, as it makes the headers do without the library
}

std::string unseen_by_prelude(const std::filesystem::path& name, const std::string& text) {
  if (*name.begin() != "hip") return text;
  return "#ifdef __RUKH_IN_PRELUDE\n#include_next <" + name.native() + ">\n#else" + text + "\n#endif\n";
}

}  // namespace rukh::rtc
