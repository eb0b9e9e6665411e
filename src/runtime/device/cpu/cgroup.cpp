// Finds the folders of the process's groups, and takes the tightest limit on the way up from each.
#include "runtime/device/cpu/cgroup.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

namespace rukh::device::cpu {
namespace {

using std::string;

constexpr double kNone = std::numeric_limits<double>::infinity();

bool lists(const string& list, const string& word) { return (',' + list + ',').find(',' + word + ',') != string::npos; }

struct Mount {
  string point;
  string root;  ///< the group that appears at that point
};

/// Version 1 has a hierarchy for each controller. That of version 2 goes by the empty name.
Mount mount_of(const string& controller) {
  Mount mount{"/sys/fs/cgroup/" + controller, "/"};
  std::ifstream mounts("/proc/self/mountinfo");
  for (string line; std::getline(mounts, line);) {
    string skipped, root, point, type, options;
    std::istringstream fields(line);
    fields >> skipped >> skipped >> skipped >> root >> point;
    while (fields >> skipped && skipped != "-") continue;
    fields >> type >> skipped >> options;
    if (controller.empty() ? type == "cgroup2" : type == "cgroup" && lists(options, controller)) mount = {point, root};
  }
  return mount;
}

/// From the process's own group up to the highest that it can see.
std::vector<string> folders_of(const string& controller) {
  std::vector<string> folders;
  std::ifstream groups("/proc/self/cgroup");
  for (string number, controllers, group;
       std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, group);) {
    if (!lists(controllers, controller) || !group.starts_with('/')) continue;
    const Mount mount = mount_of(controller);
    if ((group + '/').starts_with(mount.root + '/')) group.erase(0, mount.root.size());
    for (; !group.empty(); group.erase(group.rfind('/'))) folders.push_back(mount.point + group);
    folders.push_back(mount.point);
  }
  return folders;
}

/// The file holds a number, or a quota and its period. "max" and -1 mean none.
double limit_in(const string& path) {
  std::ifstream file(path);
  double amount = 0;
  double period = 0;
  if (!(file >> amount) || amount <= 0) return kNone;
  return file >> period ? amount / period : amount;
}

}  // namespace

double cgroup_cores() {
  double least = kNone;
  for (const string& folder : folders_of("")) least = std::min(least, limit_in(folder + "/cpu.max"));
  for (const string& folder : folders_of("cpu")) {
    const double period = limit_in(folder + "/cpu.cfs_period_us");
    if (period != kNone) least = std::min(least, limit_in(folder + "/cpu.cfs_quota_us") / period);
  }
  return least;
}

double cgroup_memory_bytes() {
  double least = kNone;
  for (const string& folder : folders_of("")) least = std::min(least, limit_in(folder + "/memory.max"));
  for (const string& folder : folders_of("memory"))
    least = std::min(least, limit_in(folder + "/memory.limit_in_bytes"));
  return least;
}

}  // namespace rukh::device::cpu
