#include "runtime/check/sarif.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>

#include "runtime/check/text.hpp"
#include "runtime/core/json.hpp"
#include "runtime/device/error.hpp"

namespace rukh::check {
namespace {

std::string uri_of(const std::string& path) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char c : path) {
    const bool plain = c < 128 && (std::isalnum(c) || std::strchr("/-._~", c));
    uri += plain ? std::string(1, static_cast<char>(c)) : std::string{'%', kDigits[c / 16], kDigits[c % 16]};
  }
  return uri;
}

/// In a message, brackets make links and braces stand for arguments.
std::string message(const std::string& text) {
  std::string plain;
  for (const char c : text) {
    if (std::strchr("[]\\", c)) plain += '\\';
    plain.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  return join(R"("message": {"text": )", runtime::json_string(plain), '}');
}

void write_result(std::ostream& file, Kind kind, const Finding& finding) {
  std::string text = finding.summary;
  std::string first;
  std::string others;
  int id = 0;
  for (const auto& [place, note] : finding.notes) {
    text += '\n' + note;
    if (!place || place->line().file.empty()) continue;
    std::string& list = first.empty() ? first : others;
    list += join(list.empty() ? "" : ", ", R"({"id": )", id++, ", ", message(note),
                 R"(, "physicalLocation": {"artifactLocation": {"uri": ")", uri_of(place->line().file),
                 R"("}, "region": {"startLine": )", place->line().number, "}}}");
  }
  file << R"({"ruleId": ")" << name_of(kind) << R"(", "level": "error", )" << message(text) << R"(, "locations": [)"
       << first << R"(], "relatedLocations": [)" << others << "]}";
}

}  // namespace

void write_sarif(const std::string& path, std::span<const std::pair<Kind, Finding>> results) {
  std::ofstream file(path);
  file << R"({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "Rukh", "rules": [)";
  for (const std::string_view name : kKindNames) {
    file << (name == kKindNames.front() ? "" : ", ") << R"({"id": ")" << name << R"("})";
  }
  file << R"(]}}, "results": [)";
  for (const auto& result : results) {
    file << (&result == results.data() ? "\n" : ",\n");
    write_result(file, result.first, result.second);
  }
  file << "]}]}\n";
  if (!file.flush()) report("cannot write the report %s: %s.", path.c_str(), std::strerror(errno));
}

}  // namespace rukh::check
