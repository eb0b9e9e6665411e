// Findings as a SARIF 2.1.0 log, which CI services show beside the source.
#pragma once

#include <span>

#include "runtime/check/findings.hpp"

namespace rukh::check {

void write_sarif(const std::string& path, std::span<const std::pair<Kind, Finding>> results);

}  // namespace rukh::check
