// The one list of cases, for both devices. names.hpp says how to read a name.
#pragma once

#include <string>
#include <vector>

namespace rukh::bench {

struct Group {
  const char* name;
  std::vector<std::string> cases;
};

/// The first group is what `rukh bench` runs.
std::vector<Group> dense_cases(bool gpu);

}  // namespace rukh::bench
